//! The allocator, and how a long-running process sets it up.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

const PURGE_DELAY: &str = "MIMALLOC_PURGE_DELAY";

/// Unlike the C library's, it gives back what a server has used to load its manifests.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// By default, freed memory stays for a second, in which a server's many threads each take pages of
/// it that they never fill. That was two fifths of a controller's heap.
///
/// The setting is read before `main`, and has no safe interface, so the program takes its own place.
/// This returns only if the variable is set already, or if that fails, which costs only memory.
pub(crate) fn restart_to_free_promptly() {
    let mut arguments = env::args_os();
    if env::var_os(PURGE_DELAY).is_none()
        && let (Ok(program), Some(name)) = (env::current_exe(), arguments.next())
    {
        let mut again = Command::new(program);
        _ = again
            .arg0(name)
            .args(arguments)
            .env(PURGE_DELAY, "0")
            .exec();
    }
}
