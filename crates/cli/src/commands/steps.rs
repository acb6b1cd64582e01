use std::path::Path;

use serde_json::{Value, json};
use towpath_model::{Phase, Step, decide, did_you_mean, load};
use towpath_steps::{Catalog, Description, Effects, Field, function_reference};

use super::Ended;
use crate::args::StepsCommand;
use crate::exit::{Error, Exit};
use crate::files;
use crate::session::Session;
use crate::ui::{BOLD, Line, NAME, Table, Ui};

const REFERENCE_HEAD: &str = "\
# Steps

<!-- Written by `cargo xtask generate` from the steps' config structs. -->

[Promotions](reference/promotions.md) tells how steps run. Every path is relative to the workspace.
`towpath steps describe NAME` prints the same as this page, and with `-o json` a JSON Schema.
";

pub(super) fn run(session: &Session, command: StepsCommand) -> Ended {
    let ui = &*session.ui;
    match command {
        StepsCommand::Run { file, dir } => return run_file(session, &file, &dir),
        StepsCommand::List => {
            let all = all_steps(session);
            ui.result(&Vec::from_iter(all.iter().map(summary)), || list(ui, &all))?;
        }
        StepsCommand::Describe { name } => {
            let all = all_steps(session);
            let step = all.iter().rfind(|it| it.name == name).ok_or_else(|| {
                let hint = did_you_mean(&name, all.iter().map(|step| &step.name));
                Error::invalid(format!("there is no step `{name}`{hint}"))
            })?;
            let mut data = summary(step);
            data["outputs"] = step.outputs.iter().cloned().collect();
            data["schema"] = step.schema.clone();
            ui.result(&data, || describe(ui, step))?;
        }
        StepsCommand::Functions => ui.print_raw(&functions_page()?),
        StepsCommand::Reference => ui.print_raw(
            &Catalog
                .all()
                .iter()
                .map(|step| section(&step.into()))
                .fold(REFERENCE_HEAD.to_owned(), |page, section| page + &section),
        ),
    }
    Ok(Exit::Done)
}

fn functions_page() -> Result<String, Error> {
    let parts = [
        function_reference().map_err(Error::failed)?,
        decide::condition_reference(),
        towpath_engine::router_reference(),
        towpath_server::receiver_reference(),
    ];
    Ok(parts.concat())
}

/// The built-in ones, and then any of the manifests. A fault in those is for `validate` to report.
fn all_steps(session: &Session) -> Vec<Description> {
    let manifests = session.load().map(|it| it.value).unwrap_or_default();
    let built_in = Catalog.all().iter().map(Description::from);
    (built_in.chain(manifests.custom_steps().map(Description::from))).collect()
}

fn run_file(session: &Session, file: &Path, folder: &Path) -> Ended {
    if !folder.is_dir() {
        return Err(Error::invalid(format!(
            "{} is not a folder",
            folder.display()
        )));
    }
    let manifests = session.given_manifests()?;
    let steps = session.accept(load::step_list(&files::read(file)?, &Catalog, &manifests))?;
    let status = session.runtime(manifests)?.run_steps(&steps, folder)?;
    session.ui.result(&json!({"phase": status.phase, "message": status.message, "steps": status.steps, "outputs": status.outputs}), || {})?;
    let lacks = |step: &Step| (status.message).contains(&format!("no step `{}`", step.uses));
    match status.phase {
        Phase::Succeeded => Ok(Exit::Done),
        _ if steps.iter().any(lacks) => Err(Error::failed(format!(
            "{}\n`steps run` knows a CustomStep only if `-f` names its manifest",
            status.message
        ))),
        _ => Err(Error::failed(status.message)),
    }
}

fn summary(step: &Description) -> Value {
    json!({"name": step.name, "description": step.description, "effects": step.effects, "program": step.program, "module": step.module})
}

fn effects(step: &Description) -> &'static str {
    match step.effects {
        Effects::Workspace => "workspace",
        Effects::ReadsOutside => "reads outside",
        Effects::WritesOutside => "writes outside",
    }
}

fn needs(step: &Description) -> String {
    let program = match (&step.program, &step.module) {
        (Some(program), _) => format!(" Needs `{program}`."),
        (None, Some(module)) => format!(" Runs the module `{module}`."),
        (None, None) => String::new(),
    };
    format!("Effects: {}.{program}", effects(step))
}

fn kind(field: &Field) -> String {
    format!(
        "{}{}",
        field.kind,
        if field.required { ", required" } else { "" }
    )
}

fn list(ui: &Ui, all: &[Description]) {
    let mut table = Table::new(&["STEP", "EFFECTS", "DOES"]);
    for step in all {
        let first_sentence = step
            .description
            .split(". ")
            .next()
            .unwrap_or_default()
            .trim_end_matches('.');
        table.row([
            Line::styled(BOLD, &step.name),
            effects(step).into(),
            first_sentence.into(),
        ]);
    }
    table.print(ui);
}

fn describe(ui: &Ui, step: &Description) {
    ui.print(Line::styled(BOLD, &step.name).plain(format!(
        "\n{}\n{}\n",
        step.description,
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
    for (name, meaning) in &step.outputs {
        ui.print(
            Line::from("Output ")
                .then(NAME, name)
                .plain(format!(": {meaning}")),
        );
    }
}

/// The step's part of the reference page.
fn section(step: &Description) -> String {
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
        step.description,
        needs(step),
        table(
            "| config | type | meaning |\n|---|---|---|\n",
            fields.collect()
        ),
        table("| output | meaning |\n|---|---|\n", outputs.collect()),
    )
}
