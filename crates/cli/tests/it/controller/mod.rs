//! Towpath on a real API server: custom resources, controllers, the chart and `--context`.

mod chart;
mod chart_rights;
mod children;
mod conditions;
mod crd_rules;
mod crds;
mod kubectl;
mod leases;
mod manifests;
pub(crate) mod migrating;
mod replicas;
mod requests;
mod serving;
pub(crate) mod support;
mod tenancy;
mod walk;
