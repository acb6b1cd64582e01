//! What the steps do in a rollback. Nothing is edited or rendered: where the Stage would commit its
//! changes, the earlier ones are undone instead. The rest of its road stays as it is.

mod blame;
mod files;
mod restore;

use std::sync::LazyLock;

use towpath_expr::Value;

use super::commit::{self, GitCommit};
use super::push::{self, GitPush};
use super::tag::{self, GitTag};
use crate::context::Context;
use crate::definition::{Definition, Effects};
use crate::job::Job;
use crate::outcome::{Done, Outcome};
use crate::outside::{Reader, Writer};

pub(crate) enum Role {
    Runs(&'static Definition),
    /// It may be meant to read what a step that is left out would have made.
    RunsIfItCan(&'static Definition),
    /// With what it gives to later steps all the same.
    LeftOut(Value),
}

static STAND_INS: LazyLock<[Definition; 4]> = LazyLock::new(|| {
    [
        Definition::reads("git-commit", commit),
        Definition::writes("git-push", push).needing("git"),
        Definition::writes("github-push", |config, cx, outside| {
            super::github_push::run_with(push, config, cx, outside)
        }),
        Definition::reads("git-tag", tag).needing("git"),
    ]
});

pub(crate) fn role(job: &Job<'_>, step: &'static Definition) -> Role {
    if job.spec.rollback.is_none() {
        return Role::Runs(step);
    }
    if let Some(stand_in) = STAND_INS.iter().find(|it| it.name == step.name) {
        return Role::Runs(stand_in);
    }
    match step.name {
        "compose-output" | "fail" => Role::Runs(step),
        name if name.ends_with("-parse") => Role::RunsIfItCan(step),
        "kustomize-build" | "helm-template" | "helm-update-chart" | "http-download"
        | "oci-download" | "set-freight-alias" => Role::LeftOut(outputs_of(job, step)),
        _ if step.effects == Effects::Workspace => Role::LeftOut(outputs_of(job, step)),
        _ => Role::Runs(step),
    }
}

fn outputs_of(job: &Job<'_>, step: &Definition) -> Value {
    Value::map(step.outputs.iter().map(|(name, _)| match *name {
        "commitMessage" => (*name, Value::verbatim(job.rollback_title())),
        _ => (*name, Value::verbatim("")),
    }))
}

fn commit(config: GitCommit, cx: &mut Context<'_>, outside: &mut Reader<'_>) -> Outcome {
    let overruled = restore::run(&config.path, true, cx, outside)?;
    let message = message(cx, &overruled);
    let done = commit::run(GitCommit { message, ..config }, cx)?;
    Ok(match overruled.is_empty() {
        true => done,
        false => Done {
            message: format!("overruled {}", overruled.join("; ")),
            ..done
        },
    })
}

fn push(mut config: GitPush, cx: &mut Context<'_>, outside: &mut Writer<'_>) -> Outcome {
    let record = outside.reader.record();
    let has_begun = record.may_have_written();
    let has_landed = record
        .push
        .as_ref()
        .is_some_and(|push| push.landed.is_some());
    let checkout = cx.workspace.checkout(&config.path)?;
    if let Some(name) = &config.tag {
        return match cx.workspace.tag(&checkout.mirror, name) {
            Some(_) => push::run(config, cx, outside),
            None => Ok(Done::skipped("a rollback makes no new tag")),
        };
    }
    // A Stage that moves a branch to the Freight's commit has no git-commit to do this in.
    if !has_landed {
        let overruled = restore::run(&config.path, false, cx, &mut outside.reader)?;
        let (path, message) = (config.path.clone(), message(cx, &overruled));
        commit::run(
            GitCommit {
                path,
                message,
                author: None,
            },
            cx,
        )?;
    }

    let checkout = cx.workspace.checkout(&config.path)?;
    let branch = push::target_branch(&config, &checkout, cx)?;
    if checkout.head == checkout.base && !has_begun {
        // What is checked out has not been through the Stage's edits, so it must not be pushed.
        let tip = outside
            .reader
            .ask_for_tip(&checkout.mirror, &branch)?
            .or(checkout.head);
        return Ok(Done::saying("nothing to push")
            .output(
                "commit",
                Value::verbatim(tip.map(|id| id.to_string()).unwrap_or_default()),
            )
            .output("branch", Value::verbatim(branch)));
    }
    // A rollback is a new commit on top of whatever others have pushed.
    config.force &= checkout.branch != Some(branch);
    push::run(config, cx, outside)
}

/// Only a tag that is meant to move follows a rollback.
fn tag(config: GitTag, cx: &mut Context<'_>, outside: &mut Reader<'_>) -> Outcome {
    if config.force {
        return tag::run(config, cx, outside);
    }
    let head = cx.workspace.checkout(&config.path)?.head;
    let commit = Value::verbatim(head.map(|id| id.to_string()).unwrap_or_default());
    Ok(Done::skipped("a rollback makes no new tag").output("commit", commit))
}

fn message(cx: &Context<'_>, overruled: &[String]) -> String {
    let Some((title, rollback)) = cx.rollback() else {
        return String::new();
    };
    let list = |heading: &str, items: &[String]| {
        let lines: String = items.iter().map(|item| format!("\n- {item}")).collect();
        (!items.is_empty()).then(|| format!("{heading}:{lines}"))
    };
    let paragraphs = [
        Some(title),
        Some(rollback.reason.clone()).filter(|reason| !reason.is_empty()),
        list("This undoes", &rollback.promotions),
        list("It overrules", overruled),
    ];
    paragraphs
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n\n")
}
