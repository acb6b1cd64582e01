use schemars::JsonSchema;
use serde::Deserialize;
use towpath_edit::{Editor, Format, Missing, Path, Value};
use towpath_model::data::Data;

use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};

/// Changes values in a file, and no other byte. Of several documents, it changes the first.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Update {
    /// The file.
    path: String,
    /// The changes, made in order.
    updates: Vec<Assignment>,
}

#[derive(Deserialize, JsonSchema)]
struct Assignment {
    /// A value's path, such as `image.tag`. As in Kargo, only `json-update` adds one that is missing.
    key: String,
    /// Its new value.
    value: Data,
}

pub(super) fn run(format: Format, config: Update, cx: &mut Context<'_>) -> Outcome {
    if config.updates.is_empty() {
        return Err(Halt::failed("`updates` is empty"));
    }
    let mut edits = Vec::new();
    let mut message = format!("Updated {}\n", config.path);
    for Assignment { key, value } in &config.updates {
        edits.push((
            Path::parse(key).map_err(Halt::failed)?,
            to_write(key, value)?,
        ));
        let shown = value
            .text()
            .map_or_else(|| value.to_value().to_text(), str::to_owned);
        message += &format!("\n- {key}: {shown}");
    }

    let place = cx.workspace.locate(&config.path)?;
    let in_file = |error| Halt::in_file(&place, error);
    let mut editor = Editor::new(format, &cx.workspace.read_text(&place)?).map_err(in_file)?;
    let missing = if format == Format::Json {
        Missing::Create
    } else {
        Missing::Refuse
    };
    if !editor
        .set_all(0, &edits, missing)
        .map_err(in_file)?
        .is_empty()
    {
        cx.workspace.write(&place, editor.into_text())?;
    }
    Ok(Done::default().output("commitMessage", message.into()))
}

/// Nil is what a misspelt variable gives, and it must not blank or remove a value in production.
pub(super) fn to_write(name: &str, value: &Data) -> Result<Value, Halt> {
    if value.has_computed_nil() {
        return Err(Halt::inside(format!(
            "the expression for `{name}` gave nil"
        )));
    }
    Ok(value.to_edit())
}
