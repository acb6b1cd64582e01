//! Many Pipelines of five stages, and the registry that they watch.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use towpath_testkit::stand_in::Request;
use towpath_testkit::{Daemon, Image, Registry, StandIn};

use super::pipelines::PIPELINE;

pub(super) const STAGES: [&str; 5] = ["dev", "qa", "perf", "staging", "prod"];
/// Two polls of every Warehouse, and one stocktaking.
const REST: Duration = Duration::from_mins(10);

pub(super) struct Fleet {
    /// A real registry with one image, which answers under every name.
    registry: StandIn,
}

impl Fleet {
    pub(super) fn new() -> Self {
        let real = Arc::new(Registry::crane());
        real.push("acme/service", &Image::new("2.1.0"));
        let registry = StandIn::start(move |request| {
            let name = (request.target.split('/')).find(|it| it.starts_with("service-"));
            let target = request.target.replace(name.unwrap_or("service"), "service");
            real.relay(&Request {
                target,
                ..request.clone()
            })
        });
        Self { registry }
    }

    /// `count` copies of `pipeline`.
    pub(super) fn manifests(&self, pipeline: &str, count: usize) -> String {
        let pipeline = pipeline.replace("registry.example", &self.registry.host());
        ((0..count).map(|n| pipeline.replace("NAME", &format!("service-{n}")))).collect()
    }

    /// With the same Stages, which promote by themselves and push nothing.
    pub(super) fn pushless(&self, count: usize) -> String {
        let head = PIPELINE.split("  template:").next().unwrap_or_default();
        let stages = STAGES.map(|it| format!("name: {it}")).join(", ");
        let template = "{autoPromote: true, steps: [uses: compose-output]}";
        let pipeline = format!("{head}  template: {template}\n  stages: [{stages}]\n");
        self.manifests(&pipeline, count)
    }

    /// Leaves `daemon` alone. Returns the part of a core that it has used, in percent, and the number
    /// of its requests for tags, of which each Warehouse must make one.
    pub(super) fn rest(&self, warehouses: usize, daemon: &Daemon) -> Result<(f64, usize)> {
        eprintln!("leaving it alone for {} minutes", REST.as_secs() / 60);
        self.registry.take_requests();
        let percent = daemon.rest(REST);
        let requests = self.registry.take_requests();
        let polls = (requests
            .iter()
            .filter(|it| it.path().ends_with("/tags/list")))
        .count();
        ensure!(polls >= warehouses, "every Warehouse must have been polled");
        Ok((percent, polls))
    }
}
