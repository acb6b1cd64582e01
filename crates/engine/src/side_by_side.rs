//! Works on several Stages at once, for a command.

use std::thread;

use parking_lot::Mutex;
use towpath_net::Scope;

use crate::STACK;

/// The results are in the order of `tasks`. Whoever shows progress tells those apart by the names of
/// their threads.
pub(crate) fn side_by_side<T: Sync, R: Send>(
    tasks: &[T],
    most_at_once: usize,
    name_of: impl Fn(&T) -> &str + Sync,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let (queue, results) = (Mutex::new(tasks.iter().enumerate()), Mutex::new(Vec::new()));
    let secrets = Scope::current();
    let work = |task| {
        let _secrets = secrets.enter();
        work(task)
    };
    let take_tasks = || {
        let next = || queue.lock().next();
        while let Some((place, task)) = next() {
            let result = match tasks.len() {
                1 => work(task),
                _ => on_thread(name_of(task), || work(task)),
            };
            results.lock().push((place, result));
        }
    };
    thread::scope(|scope| {
        for _ in 1..tasks.len().min(most_at_once) {
            // With fewer threads it only takes longer.
            thread::Builder::new().spawn_scoped(scope, take_tasks).ok();
        }
        take_tasks();
    });
    let mut results = results.into_inner();
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}

fn on_thread<R: Send>(name: &str, work: impl Fn() -> R + Sync) -> R {
    thread::scope(|scope| {
        let builder = thread::Builder::new().name(name.to_owned());
        match builder.stack_size(STACK).spawn_scoped(scope, &work) {
            Ok(thread) => (thread.join()).unwrap_or_else(|it| std::panic::resume_unwind(it)),
            Err(_) => work(),
        }
    })
}
