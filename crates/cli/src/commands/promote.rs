use jiff::Timestamp;
use serde::Serialize;
use towpath_engine::{Address, HistoryEntry, Plan, Request};
use towpath_model::decide::Wanted;
use towpath_model::{Phase, Trigger};
use towpath_server::wire::Code;

use super::{Ended, history, plan, previews, verify, wait};
use crate::exit::{Error, Exit};
use crate::operations::Operations;
use crate::session::Session;
use crate::ui::{BOLD, GOOD, Line, NAME, NOTICE, Ui};

pub(super) fn run(session: &Session, mut request: Request, yes: bool, waits: bool) -> Ended {
    let (operations, ui) = (
        previews::operations_for(session, &request.stage)?,
        &*session.ui,
    );
    if yes || !ui.can_ask() {
        return conclude(&*operations, ui, operations.promote(&request)?, waits);
    }
    let promotion = until_fresh(ui, || {
        ask(ui, operations.plan(&request)?, &mut request)?;
        operations.promote(&request)
    })?;
    conclude(&*operations, ui, promotion, waits)
}

/// Asks again if the answer took so long that the diff has changed.
pub(super) fn until_fresh(
    ui: &Ui,
    mut ask_and_act: impl FnMut() -> Result<HistoryEntry, Error>,
) -> Result<HistoryEntry, Error> {
    loop {
        match ask_and_act() {
            Err(stale) if stale.code == Some(Code::StalePlan) => ui.warn(stale),
            outcome => return outcome,
        }
    }
}

/// Leaves `request` naming the Freight and the plan that were shown.
fn ask(ui: &Ui, shown: Plan, request: &mut Request) -> Result<(), Error> {
    // The question is useless without the diff, and standard output may be going elsewhere.
    plan::print(&ui.to_standard_error(), &shown);
    if let Some(error) = plan::obstacle(&shown) {
        return Err(error);
    }
    if !ui.confirm(&format!("\nPromote {} to {}?", shown.freight, shown.stage)) {
        return Err(Error::failed("nothing was promoted"));
    }
    request.wanted = Wanted {
        freight: Some(shown.freight.name),
        ..Wanted::default()
    };
    request.expected_plan = Some(shown.fingerprint);
    Ok(())
}

pub(super) fn adopt(session: &Session, request: &Request) -> Ended {
    let operations = session.operations()?;
    conclude(&*operations, &session.ui, operations.adopt(request)?, false)
}

/// Verifies what a promotion has brought, rolls it back if policy says so, and reports all that.
pub(super) fn conclude(
    operations: &dyn Operations,
    ui: &Ui,
    promotion: HistoryEntry,
    waits: bool,
) -> Ended {
    let promotion = see_through(operations, ui, promotion, waits)?;
    let has_failed = matches!(promotion.phase, Phase::Failed | Phase::Errored)
        || (promotion.verification.iter()).any(|it| it.verification.phase.is_failure());
    let address = Address::new(&promotion.project, &promotion.stage);
    let failure = promotion.started_at.filter(|_| has_failed);
    let rollback = auto_rollback(operations, ui, &address, failure, waits)?;
    let both = || [&promotion].into_iter().chain(&rollback);
    let result = WithRollback {
        result: &promotion,
        auto_rollback: rollback.as_ref(),
    };
    ui.result(&result, || {
        both().for_each(|it| print_with_verification(ui, it))
    })?;
    Ok(both()
        .map(|it| report_with_verification(ui, it))
        .fold(Exit::Done, Exit::max))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WithRollback<'a, T> {
    #[serde(flatten)]
    pub(super) result: &'a T,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) auto_rollback: Option<&'a HistoryEntry>,
}

/// `failure` is when the promotion or verification began, if it has failed.
pub(super) fn auto_rollback(
    operations: &dyn Operations,
    ui: &Ui,
    address: &Address,
    failure: Option<Timestamp>,
    waits: bool,
) -> Result<Option<HistoryEntry>, Error> {
    let Some(since) = failure else {
        return Ok(None);
    };
    let rollback = operations.auto_rollback_since(address, since)?;
    rollback
        .map(|it| see_through(operations, ui, it, waits))
        .transpose()
}

fn see_through(
    operations: &dyn Operations,
    ui: &Ui,
    mut promotion: HistoryEntry,
    waits: bool,
) -> Result<HistoryEntry, Error> {
    if waits {
        promotion = wait::until_ended(operations, ui, promotion)?;
    }
    operations.then_verify(promotion, verify::patience(waits))
}

pub(super) fn print_with_verification(ui: &Ui, promotion: &HistoryEntry) {
    print_success(ui, promotion);
    promotion
        .verification
        .iter()
        .for_each(|it| verify::print_success(ui, it));
}

pub(super) fn report_with_verification(ui: &Ui, promotion: &HistoryEntry) -> Exit {
    let exit = report_trouble(ui, promotion);
    let exits = promotion
        .verification
        .iter()
        .map(|it| verify::report_trouble(ui, it));
    exits.fold(exit, Exit::max)
}

pub(super) fn print_success(ui: &Ui, promotion: &HistoryEntry) {
    if promotion.phase != Phase::Succeeded {
        return;
    }
    let has_written = promotion.steps.iter().any(|step| step.write.is_some());
    let (verb, preposition, outcome) =
        match (promotion.trigger, history::pushes(promotion).join(", ")) {
            (_, pushes) if promotion.rollback.is_some() => {
                let pushes = Some(pushes).filter(|it| !it.is_empty());
                (
                    "Rolled back to ",
                    " in ",
                    format!(": {}", pushes.unwrap_or("nothing was pushed".to_owned())),
                )
            }
            (Trigger::Adopt, _) => ("Adopted ", " in ", String::new()),
            (Trigger::Teardown, _) => ("Tore down ", " in ", String::new()),
            (_, pushes) if pushes.is_empty() && has_written => ("Promoted ", " to ", String::new()),
            (_, pushes) if pushes.is_empty() => {
                ("Promoted ", " to ", ": nothing was pushed".to_owned())
            }
            (_, pushes) => ("Promoted ", " to ", format!(": {pushes}")),
        };
    let line = Line::styled(GOOD, verb)
        .then(NAME, &promotion.freight)
        .plain(preposition);
    ui.print(line.then(BOLD, &promotion.stage).plain(outcome));
    if let Some(rollback) = &promotion.rollback {
        if rollback.landings.is_empty() && promotion.steps.iter().any(|it| it.uses == "git-push") {
            ui.warn(format!(
                "no file has changed, since what this undoes had pushed nothing; to write the \
                 earlier version, run `towpath promote {} --freight {}`",
                promotion.stage, promotion.freight.spec.alias
            ));
        }
        plan::rollback_notes(&promotion.stage, rollback)
            .into_iter()
            .for_each(|line| ui.note(line));
    } else if promotion.holds_auto_promotion {
        ui.note(Line::styled(
            NOTICE,
            format!(
                "Auto-promotion is held until `towpath resume {0}`, or `towpath promote {0}` takes the newest.",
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
        Phase::Succeeded if message.is_empty() => {}
 Phase::Succeeded => ui.warn(format!("in {stage}, {message}")),
        Phase::Running => ui.warn(format!(
            "the promotion of {freight} to {stage} is not finished: {message}\n`towpath run` takes it up again"
        )),
        _ if promotion.rollback.is_some() => ui.error(format!("cannot roll {stage} back to {freight}: {message}")),
        _ if promotion.trigger == Trigger::Teardown => ui.error(format!("cannot tear down {stage}: {message}")),
        _ => ui.error(format!("cannot promote {freight} to {stage}: {message}")),
    }
    promotion.phase.into()
}
