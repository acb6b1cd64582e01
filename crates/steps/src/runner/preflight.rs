//! Before an outside write: could the rest of the promotion run?

use towpath_expr::Value;
use towpath_model::{Step, StepRecord, StepStatus, did_you_mean};

use super::agenda::{Agenda, Turn, Verdict};
use super::past::Past;
use super::scope::Scope;
use crate::builtin::rollback::Role;
use crate::builtin::{Catalog, signs};
use crate::definition::Definition;
use crate::job::Job;

/// What stands in the way of the steps after `current`, supposing that none fails.
pub(super) fn obstacle(
    job: &Job<'_>,
    current: &Turn<'_>,
    mut agenda: Agenda<'_>,
    mut past: Past,
    records: &[StepRecord],
) -> Option<String> {
    past.outputs.add(&current.alias, Value::Unknown, false);
    past.add(current, StepStatus::Deferred);
    while let Some(turn) = agenda.next(&mut past, records) {
        // A condition that is unknown, or faulty, may yet turn out true.
        let verdict = Scope::new(job, &turn, &past).verdict();
        if turn.is_left_out(job) || matches!(verdict, Verdict::Skip(_)) {
            past.add(&turn, StepStatus::Skipped);
            continue;
        }
        if let Some(Role::LeftOut(_)) = turn.role(job) {
            past.outputs.add(&turn.alias, Value::Unknown, false);
            past.add(&turn, StepStatus::Succeeded);
            continue;
        }
        match runnable(turn.step).and_then(|step| can_sign(job, step).map(|()| step)) {
            Ok(definition) => {
                (past.outputs).add(&turn.alias, Value::Unknown, definition.speaks_for_task)
            }
            Err(lack) => {
                return Some(format!(
                    "stopped before writing anything, as a later step cannot run: {lack}"
                ));
            }
        }
        past.add(&turn, StepStatus::Deferred);
    }
    None
}

fn can_sign(job: &Job<'_>, step: &Definition) -> Result<(), String> {
    let uses = step.name;
    if matches!(uses, "git-commit" | "git-tag")
        && signs(&job.spec.steps, job.remotes)?
        && towpath_process::find("gpg").is_none()
    {
        return Err(format!(
            "{uses} needs the program `gpg` to sign, which is not on PATH"
        ));
    }
    Ok(())
}

/// The step's definition, if it has one and its program is installed.
pub(super) fn runnable(step: &Step) -> Result<&'static Definition, String> {
    let uses = &step.uses;
    let Some(definition) = Catalog.get(uses) else {
        let hint = did_you_mean(uses, Catalog.all().iter().map(|definition| definition.name));
        let advice = if hint.is_empty() {
            format!("; `--skip-step {uses}` leaves it out")
        } else {
            hint
        };
        return Err(format!("there is no step `{uses}`{advice}"));
    };
    match definition.program {
        Some(program) if towpath_process::find(program).is_none() => Err(format!(
            "{uses} needs the program `{program}`, which is not on PATH"
        )),
        _ => Ok(definition),
    }
}
