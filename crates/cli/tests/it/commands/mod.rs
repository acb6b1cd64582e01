//! The commands, their output and their exit codes.

mod basics;
mod diff;
mod doctor;
mod explain;
mod init;
mod migrate;
pub(crate) mod terminal;
mod test;
mod tools;
