use std::env;
use std::time::Duration;

use towpath_server::{
    Home, KubernetesOptions, LoadError, Options, OwnOptions, Server, UpkeepOptions,
};
use towpath_steps::Person;

use super::Ended;
use crate::args::{KEY_VARIABLE, Serve};
use crate::exit::{Error, Exit};
use crate::files::Watched;
use crate::opener;
use crate::session::Session;

pub(super) fn run(session: &Session, arguments: Serve) -> Ended {
    Serve::check_flags(session.global.is_on_cluster)?;
    arguments.reconciling.telemetry.start_logging();
    let tenancy = arguments.reconciling.tenancy.tenancy(&session.global)?;
    let (home, tenancy) = match session.global.is_on_cluster {
        true => (
            on_kubernetes(session, &arguments)?,
            session.in_cluster_tenancy(tenancy),
        ),
        false => (on_its_own(session, &arguments)?, tenancy),
    };
    let options = Options {
        listen: arguments.listen,
        listening: arguments.listening.options(session.state_folder()),
        access: arguments.access.options()?,
        grace: Duration::from_secs(arguments.reconciling.grace),
        tenancy,
        home,
    };
    // The server loads the manifests, along with those that were applied to it.
    let engine = session.engine_on(session.no_manifests())?;
    let engine = engine.on_behalf_of(Person::towpath());
    let server = Server::start(engine, options).map_err(|error| not_started(session, error))?;
    if let Some(token) = &server.first_token {
        (session.ui).print(format!("Admin token, shown only this once: {token}"));
    }
    if let Some(fingerprint) = &server.fingerprint {
        (session.ui).print(format!("Self-signed certificate, SHA-256: {fingerprint}"));
    }
    session.ui.print(format!("Serving on {}", server.url));
    if arguments.open {
        opener::open(&server.url);
    }
    server.run().map_err(Error::failed)?;
    Ok(Exit::Done)
}

fn on_its_own(session: &Session, arguments: &Serve) -> Result<Home, Error> {
    if arguments.access.has_provider_but_no_grant() {
        return Err(Error::invalid(
            "--oidc-issuer needs a --grant, or nobody could sign in through it",
        ));
    }
    Ok(Home::Own(Box::new(OwnOptions {
        workers: arguments.reconciling.workers,
        metrics_stages: arguments.reconciling.telemetry.metrics_stages,
        upkeep: UpkeepOptions {
            source: Box::new(Watched(session.manifest_paths())),
            project: session.global.project.clone(),
            keys: arguments.key.keys(&session.state_folder())?,
            state_folder: session.state_folder(),
            retention: arguments.reconciling.keeping.retention(),
        },
    })))
}

fn on_kubernetes(session: &Session, arguments: &Serve) -> Result<Home, Error> {
    let refusals = [
        (
            arguments.in_cluster && session.global.context.is_some(),
            "give only one of --in-cluster and --context",
        ),
        (
            arguments.in_cluster && env::var_os("KUBERNETES_SERVICE_HOST").is_none(),
            "--in-cluster is for a pod; elsewhere give --context NAME",
        ),
        (
            env::var_os(KEY_VARIABLE).is_some(),
            "a server on Kubernetes needs no key; unset TOWPATH_KEY",
        ),
        (
            arguments.listening.would_sign_its_own(arguments.listen),
            "a server on Kubernetes makes no certificate, since its replicas need the same; give \
             --tls-cert and --tls-key, or --behind-proxy",
        ),
    ];
    if let Some((_, why)) = refusals.iter().find(|it| it.0) {
        return Err(Error::invalid(why));
    }
    Ok(Home::Kubernetes(KubernetesOptions {
        cluster: session.cluster()?,
        installation: session.installation(),
        reviews: arguments.reviews(),
    }))
}

fn not_started(session: &Session, error: towpath_server::Error) -> Error {
    match &error {
        towpath_server::Error::Load(LoadError::Invalid(diagnostics)) => {
            diagnostics.iter().for_each(|it| session.ui.diagnostic(it));
            Error::invalid(error)
        }
        towpath_server::Error::Load(LoadError::Unreadable(_)) => Error::invalid(error),
        _ => Error::failed(error),
    }
}
