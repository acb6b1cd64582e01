//! The commands, their output and their exit codes.

mod basics;
mod diff;
mod explain;
mod init;
mod migrate;
mod terminal;
mod test;
mod tools;
