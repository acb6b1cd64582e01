//! What each step does.

mod archives;
mod files;
mod git;
mod render;
