//! One module for each command, or for a few that share their output.

mod apply;
mod audit;
mod backup;
mod controller;
mod demo;
mod diff;
mod doctor;
mod edit;
mod explain;
mod functions;
mod gates;
mod get;
mod health;
mod history;
mod init;
mod login;
mod manifests;
mod migrate;
mod plan;
mod previews;
mod promote;
mod refresh;
mod rollback;
mod run;
mod serve;
mod set_image;
mod shell;
mod status;
mod steps;
mod subst;
mod test;
mod token;
mod verify;
mod wait;
mod webhooks;

use std::sync::{Arc, OnceLock};

use towpath_engine::Question;

use crate::args::{Cli, Command, Skip};
use crate::exit::{Error, Exit};
use crate::session::Session;
use crate::ui::Ui;

type Ended = Result<Exit, Error>;

pub(crate) fn run(
    Cli {
        command,
        mut global,
    }: Cli,
) -> Exit {
    let is_named = global.names_a_place();
    let chosen =
        (global.choose_server(&command)).and_then(|()| global.choose_state(&command, is_named));
    let chosen = global.choose_format(&command).and(chosen);
    let session = Session {
        ui: Arc::new(Ui::new(global.output)),
        is_serving: matches!(command, Command::Serve(_)),
        connected: OnceLock::new(),
        global,
    };
    let ended = chosen.and_then(|()| dispatch(command, &session));
    let ui = &session.ui;
    let exit = ended.unwrap_or_else(|error| {
        match error.exit {
            Exit::NotFinished => ui.waiting(&error),
            _ => ui.error(&error),
        }
        error.exit
    });
    ui.print_page();
    if ui.has_lost_output() {
        ui.error("cannot write to standard output");
        return Exit::Failed;
    }
    exit
}

fn dispatch(command: Command, session: &Session) -> Ended {
    match command {
        Command::Demo(arguments) => demo::run(session, arguments),
        Command::Init(arguments) => init::run(session, &arguments),
        Command::Manifests(command) => manifests::run(session, command),
        Command::Migrate(arguments) => migrate::run(session, &arguments),
        Command::Test(arguments) => test::run(session, &arguments),
        Command::Doctor => doctor::run(session),
        Command::Refresh { warehouse, explain } => {
            refresh::run(session, warehouse.as_deref(), explain)
        }
        Command::Status => status::run(session),
        Command::Explain {
            stage,
            freight: about,
            offline,
        } => explain::run(
            session,
            &Question {
                stage,
                about,
                offline,
            },
        ),
        Command::Diff { left, right } => diff::run(session, &left, &right),
        Command::Get { kind, name } => get::run(session, kind.into(), name.as_deref()),
        Command::Plan { target, skip } => plan::run(session, &target.into_request(skip)),
        Command::Promote {
            target,
            skip,
            yes,
            wait,
        } => promote::run(session, target.into_request(skip), yes, wait),
        Command::Rollback(arguments) => rollback::run(session, arguments),
        Command::Adopt { target } => promote::adopt(session, &target.into_request(Skip::default())),
        Command::Run {
            skip,
            wait,
            keeping,
        } => run::run(session, &skip.steps, wait, &keeping),
        Command::Approve(arguments) => gates::approve(session, arguments),
        Command::Pause { stage, reason } => gates::pause(session, &stage, &reason),
        Command::Resume { stage } => gates::resume(session, &stage),
        Command::Abort { stage } => gates::abort(session, &stage),
        Command::Verify { stage, abort, .. } if abort => verify::abort(session, &stage),
        Command::Verify { stage, wait, .. } => verify::run(session, &stage, wait),
        Command::History { stage, logs } => history::run(session, &stage, logs),
        Command::Serve(arguments) => serve::run(session, *arguments),
        Command::Controller(arguments) => controller::run(session, *arguments),
        Command::Login(arguments) => login::run(session, arguments),
        Command::Token(command) => token::run(session, command),
        Command::Audit(arguments) => audit::run(session, &arguments),
        Command::Webhooks => webhooks::run(session),
        Command::Apply => apply::apply(session),
        Command::Delete(arguments) => apply::delete(session, arguments),
        Command::Backup(arguments) => backup::back_up(session, arguments),
        Command::Restore(arguments) => backup::restore(session, arguments),
        Command::Steps(command) => steps::run(session, command),
        Command::Edit(command) => edit::run(&session.ui, command),
        Command::SetImage(arguments) => set_image::run(&session.ui, arguments),
        Command::Fn(command) => functions::run(session, command),
        Command::Completions { shell } => shell::completions(&session.ui, shell),
        Command::Man { dir } => shell::man_pages(&dir),
        Command::Subst(arguments) => subst::run(&session.ui, arguments),
    }
}
