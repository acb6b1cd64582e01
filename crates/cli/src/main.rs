//! The command line: arguments, terminal output, and choosing a back end.

mod allocator;
mod args;
mod cluster;
mod commands;
mod delegated;
mod exit;
mod files;
mod following;
mod git_state;
mod opener;
mod operations;
mod remote;
mod rewrite;
mod session;
mod ui;

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut cli = args::Cli::read();
    if matches!(
        cli.command,
        args::Command::Serve(_) | args::Command::Controller(_)
    ) {
        allocator::restart_to_free_promptly();
    }
    // Only here: the commands that the demo runs must never reach someone's server.
    cli.global.usual_server = env::var(args::SERVER_VARIABLE).ok();
    cli.global.usual_state = env::var_os(args::STATE_VARIABLE);
    commands::run(cli).into()
}
