//! What holds for every store, and state in git.

mod backups;
mod formats;
mod git;
