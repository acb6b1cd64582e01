use std::sync::Arc;
use std::time::Duration;

use towpath_controller::{Controller, Election};
use towpath_engine::Engine;
use towpath_model::Shard;
use towpath_server::{Monitor, MonitorOptions};
use towpath_steps::Person;

use super::Ended;
use crate::args;
use crate::exit::{Error, Exit};
use crate::session::Session;

pub(super) fn run(session: &Session, arguments: args::Controller) -> Ended {
    arguments.reconciling.telemetry.start_logging();
    let tenancy = arguments.reconciling.tenancy.tenancy(&session.global)?;
    let store = session.cluster_store()?;
    let election = Election {
        leases: (store.leases().clone()).lasting(Duration::from_secs(arguments.lease_duration)),
        shard: Shard {
            name: arguments.shard,
            is_also_default: arguments.default_shard,
        },
    };
    let store = Arc::new(store.with_leases(election.leases.clone()));
    let engine = Engine::new(session.runtime(session.no_manifests())?, store)?
        .on_behalf_of(Person::towpath())
        .hosting(session.in_cluster_tenancy(tenancy))
        .keeping(arguments.reconciling.keeping.retention());
    let monitor = Monitor::start(&MonitorOptions {
        listen: arguments.listen,
        workers: arguments.reconciling.workers,
        metrics_stages: arguments.reconciling.telemetry.metrics_stages,
    });
    let monitor = monitor.map_err(Error::failed)?;
    let controller = Controller {
        cluster: session.cluster()?,
        installation: session.installation(),
        engine,
        host: monitor.host(),
    };
    session.ui.print(format!("Listening on {}", monitor.url));
    let grace = Duration::from_secs(arguments.reconciling.grace);
    let served = monitor.attend(move |stop| controller.serve(&election, stop, grace));
    (served.map_err(Error::failed)?).map_err(Error::failed)?;
    Ok(Exit::Done)
}
