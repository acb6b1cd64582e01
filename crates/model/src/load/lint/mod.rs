//! What only shows once all resources are in: names that nothing defines, and Freight that cannot
//! flow. The missing part may be in files that were not given, so most of these are warnings.

mod analysis;
mod expressions;
mod flow;
mod names;
mod receivers;
mod recipes;

use std::collections::HashSet;

use super::kind::Kind;
use super::loader::Loader;

pub(super) fn check(loader: &Loader<'_>) {
    let loaded = || loader.sources.iter().filter(|source| source.is_loaded);
    let names = names::Names::new(loader);
    let mut reported = HashSet::new();
    for source in loaded() {
        names.check(source);
        receivers::check(&loader.manifests, source);
        if source.kind == Kind::Stage {
            recipes::check(loader, source, &mut reported);
            analysis::stage(loader, source);
        } else if source.kind.is_analysis() {
            analysis::template(source);
        }
    }
    // After the Stages, which can say more about the same faults.
    for source in loaded().filter(|source| source.kind != Kind::Stage) {
        recipes::check(loader, source, &mut reported);
    }
    for project in loader.manifests.projects.values() {
        flow::check(loader, project);
    }
}
