//! The commands, their output and their exit codes.

mod basics;
mod diff;
mod explain;
mod migrate;
mod test;
mod tools;
