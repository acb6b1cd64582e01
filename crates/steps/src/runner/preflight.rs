//! Before an outside write: could the rest of the promotion run?

use towpath_model::{Step, StepRecord, StepStatus, did_you_mean};

use super::outputs::Outputs;
use super::scope::Scope;
use crate::builtin::Catalog;
use crate::definition::Definition;
use crate::job::Job;

/// What stands in the way of the steps after the one at `position`, supposing that none fails.
pub(super) fn obstacle(
    job: &Job<'_>,
    position: usize,
    records: &[StepRecord],
    outputs: &Outputs,
) -> Option<String> {
    let (mut records, mut outputs) = (records[..position].to_vec(), outputs.clone());
    for step in &job.spec.steps[position..] {
        let is_left_out = job.spec.skip_steps.iter().any(|name| step.answers_to(name));
        // A condition that is unknown, or faulty, may yet turn out true.
        let may_run = !is_left_out
            && Scope::new(job, step, &records, &outputs).should_run() != Ok(Some(false));
        let mut status = StepStatus::Skipped;
        if may_run {
            match runnable(step) {
                Ok(definition) => outputs.add(
                    step,
                    towpath_expr::Value::Unknown,
                    definition.speaks_for_task,
                ),
                Err(lack) => {
                    return Some(format!(
                        "stopped before writing anything, as a later step cannot run: {lack}"
                    ));
                }
            }
            status = StepStatus::Deferred;
        }
        records.push(StepRecord {
            alias: step.alias.clone(),
            status,
            ..StepRecord::default()
        });
    }
    None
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
