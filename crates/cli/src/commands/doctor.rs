use towpath_engine::{Check, Verdict};
use towpath_model::Manifests;

use super::Ended;
use crate::exit::Exit;
use crate::session::Session;
use crate::ui::{BAD, DIM, GOOD, Line};

pub(super) fn run(session: &Session) -> Ended {
    let ui = &session.ui;
    let manifests = if session.has_manifests() {
        session.accept(session.load()?)?
    } else {
        Manifests::default()
    };
    ui.spin(&Line::from("Checking"));
    let mut checks = session.runtime(manifests)?.doctor();
    let state = session.state_folder();
    if state.exists() {
        let opened = session.open_store().map(|_| state.display().to_string());
        checks.push(Check::new(
            "state",
            opened.map_err(|error| error.to_string()),
        ));
    }

    ui.result(&checks, || {
        for Check {
            subject,
            verdict,
            detail,
        } in &checks
        {
            let (style, mark) = match verdict {
                Verdict::Ok => (GOOD, "✓ "),
                Verdict::Note => (DIM, "- "),
                Verdict::Problem => (BAD, "✗ "),
            };
            ui.print(
                Line::styled(style, mark)
                    .plain(subject)
                    .then(DIM, format!("  {detail}")),
            );
        }
    })?;
    if !session.has_manifests() {
        ui.note("With manifests (-f), their repositories and credentials are checked too.");
    }
    Ok(Exit::failed_if(
        checks.iter().any(|check| check.verdict == Verdict::Problem),
    ))
}
