use std::path::Path;

use serde_json::{Value, json};
use towpath_model::{Manifests, Phase, did_you_mean, load};
use towpath_steps::{Catalog, Definition, Effects, Field};

use super::Ended;
use crate::args::StepsCommand;
use crate::exit::{Error, Exit};
use crate::files;
use crate::session::Session;
use crate::ui::{BOLD, Line, NAME, Table, Ui};

const REFERENCE_HEAD: &str = "\
# Steps

<!-- Written by `cargo xtask generate` from the steps' config structs. -->

[Promotions](promotions.md) tells how steps run. Every path is relative to the workspace.
`towpath steps describe NAME` prints the same as this page, and with `-o json` a JSON Schema.
";

pub(super) fn run(session: &Session, command: StepsCommand) -> Ended {
    let ui = &*session.ui;
    match command {
        StepsCommand::Run { file, dir } => return run_file(session, &file, &dir),
        StepsCommand::List => ui.result(
            &Catalog.all().iter().map(summary).collect::<Vec<_>>(),
            || list(ui),
        )?,
        StepsCommand::Describe { name } => {
            let step = Catalog.get(&name).ok_or_else(|| {
                let hint = did_you_mean(&name, Catalog.all().iter().map(|step| step.name));
                Error::invalid(format!("there is no step `{name}`{hint}"))
            })?;
            let mut data = summary(step);
            data["outputs"] = step.outputs.iter().copied().collect();
            data["schema"] = step.schema().clone();
            ui.result(&data, || describe(ui, step))?;
        }
        StepsCommand::Reference => ui.print_raw(
            &Catalog
                .all()
                .iter()
                .map(section)
                .fold(REFERENCE_HEAD.to_owned(), |page, section| page + &section),
        ),
    }
    Ok(Exit::Done)
}

fn run_file(session: &Session, file: &Path, folder: &Path) -> Ended {
    if !folder.is_dir() {
        return Err(Error::invalid(format!(
            "{} is not a folder",
            folder.display()
        )));
    }
    let steps = session.accept(load::step_list(&files::read(file)?, &Catalog))?;
    // Only manifests that were asked for: steps must run the same wherever they are started.
    let manifests = if session.global.files.is_empty() {
        Manifests::default()
    } else {
        session.accept(session.load()?)?
    };
    let status = session.runtime(manifests)?.run_steps(&steps, folder)?;
    session.ui.result(&json!({"phase": status.phase, "message": status.message, "steps": status.steps, "outputs": status.outputs}), || {})?;
    if status.phase == Phase::Succeeded {
        Ok(Exit::Done)
    } else {
        Err(Error::failed(status.message))
    }
}

fn summary(step: &Definition) -> Value {
    json!({"name": step.name, "description": step.description(), "effects": step.effects, "program": step.program})
}

fn effects(step: &Definition) -> &'static str {
    match step.effects {
        Effects::Workspace => "workspace",
        Effects::ReadsOutside => "reads outside",
        Effects::WritesOutside => "writes outside",
    }
}

fn needs(step: &Definition) -> String {
    let program = step
        .program
        .map(|program| format!(" Needs `{program}`."))
        .unwrap_or_default();
    format!("Effects: {}.{program}", effects(step))
}

fn kind(field: &Field) -> String {
    format!(
        "{}{}",
        field.kind,
        if field.required { ", required" } else { "" }
    )
}

fn list(ui: &Ui) {
    let mut table = Table::new(&["STEP", "EFFECTS", "DOES"]);
    for step in Catalog.all() {
        let description = step.description();
        let first_sentence = description
            .split(". ")
            .next()
            .unwrap_or_default()
            .trim_end_matches('.');
        table.row([
            Line::styled(BOLD, step.name),
            effects(step).into(),
            first_sentence.into(),
        ]);
    }
    table.print(ui);
}

fn describe(ui: &Ui, step: &Definition) {
    ui.print(Line::styled(BOLD, step.name).plain(format!(
        "\n{}\n{}\n",
        step.description(),
        needs(step)
    )));
    let mut table = Table::new(&["CONFIG", "TYPE", "MEANING"]);
    for field in step.fields() {
        table.row([
            Line::styled(NAME, &field.name),
            kind(&field).into(),
            field.description.into(),
        ]);
    }
    table.print(ui);
    for (name, meaning) in step.outputs {
        ui.print(
            Line::from("Output ")
                .then(NAME, name)
                .plain(format!(": {meaning}")),
        );
    }
}

/// The step's part of the reference page.
fn section(step: &Definition) -> String {
    let table = |head: &str, rows: Vec<String>| {
        if rows.is_empty() {
            String::new()
        } else {
            format!("\n{head}{}", rows.concat())
        }
    };
    let fields = step.fields().into_iter().map(|field| {
        format!(
            "| `{}` | {} | {} |\n",
            field.name,
            kind(&field),
            field.description
        )
    });
    let outputs = step
        .outputs
        .iter()
        .map(|(name, meaning)| format!("| `{name}` | {meaning} |\n"));
    format!(
        "\n## {}\n\n{}\n\n{}\n{}{}",
        step.name,
        step.description(),
        needs(step),
        table(
            "| config | type | meaning |\n|---|---|---|\n",
            fields.collect()
        ),
        table("| output | meaning |\n|---|---|\n", outputs.collect()),
    )
}
