use towpath_engine::StageError;

use super::{Ended, promote, refresh};
use crate::exit::Exit;
use crate::session::Session;

pub(super) fn run(session: &Session, skip_steps: &[String]) -> Ended {
    let (report, ui) = (session.engine()?.run(skip_steps)?, &*session.ui);
    ui.result(&report, || {
        report
            .refreshes
            .iter()
            .for_each(|refresh| refresh::print_outcome(ui, refresh));
        for warehouse in &report.not_due {
            ui.print(format!(
                "{warehouse}: its interval has not passed; `towpath refresh` looks now"
            ));
        }
        report
            .promotions
            .iter()
            .for_each(|promotion| promote::print_success(ui, promotion));
        if report.promotions.is_empty() && report.errors.is_empty() {
            ui.print("No promotion is due; `towpath status` shows what is waiting.");
        }
    })?;

    for StageError { stage, error, .. } in &report.stuck {
        ui.warn(format!(
            "{stage} is stuck: {error}; `towpath promote {stage}` tries again"
        ));
    }
    let mut exit = refresh::report_errors(ui, &report.refreshes);
    for promotion in &report.promotions {
        exit = exit.max(promote::report_trouble(ui, promotion));
    }
    for failure in &report.errors {
        ui.error(format!(
            "cannot promote to {}: {}",
            failure.stage, failure.error
        ));
        exit = Exit::Failed;
    }
    Ok(exit)
}
