//! Pipelines: what they expand to, and how they promote.

mod expansion;
mod promoting;

fn pipeline(name: &str, spec: &str) -> String {
    crate::support::resource("Pipeline", name, spec).replace("kargo.akuity.io", "towpath.dev")
}
