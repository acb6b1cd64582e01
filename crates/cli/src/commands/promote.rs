use towpath_engine::{HistoryEntry, Request};
use towpath_model::decide::Wanted;
use towpath_model::{Phase, Trigger};

use super::{Ended, history, plan};
use crate::exit::{Error, Exit};
use crate::session::Session;
use crate::ui::{BOLD, GOOD, Line, NAME, NOTICE, Ui};

pub(super) fn run(session: &Session, mut request: Request, yes: bool) -> Ended {
    let (engine, ui) = (session.engine()?, &*session.ui);
    if !yes && ui.can_ask() {
        let plan = engine.plan(&request)?;
        // The question is useless without the diff, and standard output may be going elsewhere.
        plan::print(&ui.to_standard_error(), &plan);
        if let Some(error) = plan.error {
            return Err(Error::failed(error));
        }
        if !ui.confirm(&format!("\nPromote {} to {}?", plan.freight, plan.stage)) {
            return Err(Error::failed("nothing was promoted"));
        }
        request.wanted = Wanted {
            freight: Some(plan.freight.name),
            ..Wanted::default()
        };
    }
    conclude(ui, &engine.promote(&request)?)
}

pub(super) fn adopt(session: &Session, request: &Request) -> Ended {
    conclude(&session.ui, &session.engine()?.adopt(request)?)
}

fn conclude(ui: &Ui, promotion: &HistoryEntry) -> Ended {
    ui.result(promotion, || print_success(ui, promotion))?;
    Ok(report_trouble(ui, promotion))
}

pub(super) fn print_success(ui: &Ui, promotion: &HistoryEntry) {
    if promotion.phase != Phase::Succeeded {
        return;
    }
    let (verb, preposition, outcome) =
        match (promotion.trigger, history::pushes(promotion).join(", ")) {
            (Trigger::Adopt, _) => ("Adopted ", " in ", String::new()),
            (_, pushes) if pushes.is_empty() => {
                ("Promoted ", " to ", ": nothing needed pushing".to_owned())
            }
            (_, pushes) => ("Promoted ", " to ", format!(": {pushes}")),
        };
    let line = Line::styled(GOOD, verb)
        .then(NAME, &promotion.freight)
        .plain(preposition);
    ui.print(line.then(BOLD, &promotion.stage).plain(outcome));
    if promotion.holds_auto_promotion {
        ui.note(Line::styled(
            NOTICE,
            format!(
                "Auto-promotion is held until `towpath promote {}` takes the newest.",
                promotion.stage
            ),
        ));
    }
}

pub(super) fn report_trouble(ui: &Ui, promotion: &HistoryEntry) -> Exit {
    let HistoryEntry {
        freight,
        stage,
        message,
        ..
    } = promotion;
    match promotion.phase {
        Phase::Succeeded => {}
        Phase::Running => ui.warn(format!(
            "the promotion of {freight} to {stage} is not finished: {message}\n`towpath run` takes it up again"
        )),
        _ => ui.error(format!("cannot promote {freight} to {stage}: {message}")),
    }
    promotion.phase.into()
}
