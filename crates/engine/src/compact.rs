//! Loads manifests so that the memory which that takes can be given back.

use std::{io, thread};

use towpath_model::Manifests;

use crate::STACK;

/// Loading leaves its result scattered among far more garbage, whose pages could then never be given
/// back. Threads have pages of their own, so one loads and another makes a compact copy.
pub fn load_compactly(
    in_use: &Manifests,
    load: impl FnOnce() -> Manifests + Send,
) -> io::Result<Manifests> {
    on_own_thread(|| {
        let manifests = load();
        on_own_thread(|| manifests.compacted(in_use))
    })?
}

fn on_own_thread<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    thread::scope(|scope| {
        let thread = (thread::Builder::new().stack_size(STACK)).spawn_scoped(scope, work)?;
        Ok((thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
