use schemars::JsonSchema;
use serde::Deserialize;
use towpath_edit::yaml::Editor;
use towpath_edit::{Missing, Path, Value};
use towpath_model::data::Data;

use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};

/// Changes values in the first document of a YAML file, and no other byte.
#[derive(Deserialize, JsonSchema)]
pub(super) struct YamlUpdate {
    /// The file.
    path: String,
    /// The changes, made in order.
    updates: Vec<Update>,
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    /// The path of a value that exists, such as `image.tag`.
    key: String,
    /// Its new value.
    value: Data,
}

pub(super) fn run(config: YamlUpdate, cx: &mut Context<'_>) -> Outcome {
    if config.updates.is_empty() {
        return Err(Halt::failed("`updates` is empty"));
    }
    let mut edits = Vec::new();
    let mut message = format!("Updated {}\n", config.path);
    for Update { key, value } in &config.updates {
        // Nil is what a misspelt variable gives, and it must not blank a value in production.
        if matches!(value, Data::Computed(computed) if computed.own == Data::Null) {
            return Err(Halt::inside(format!("the expression for `{key}` gave nil")));
        }
        edits.push((Path::parse(key).map_err(Halt::failed)?, to_edit(value)));
        let shown = value
            .text()
            .map_or_else(|| value.to_value().to_text(), str::to_owned);
        message += &format!("\n- {key}: {shown}");
    }

    let place = cx.workspace.locate(&config.path)?;
    let in_file = |error| Halt::in_file(&place, &error);
    let mut editor = Editor::new(&cx.workspace.read_text(&place)?).map_err(in_file)?;
    if !editor
        .set_all(0, &edits, Missing::Refuse)
        .map_err(in_file)?
        .is_empty()
    {
        cx.workspace.write(&place, editor.into_text())?;
    }
    Ok(Done::default().output("commitMessage", message.into()))
}

fn to_edit(data: &Data) -> Value {
    match data {
        Data::Null => Value::Null,
        Data::Bool(flag) => Value::Bool(*flag),
        Data::Number(text) => Value::Number(text.clone()),
        Data::String(text) | Data::Verbatim(text) => Value::String(text.clone()),
        Data::List(items) => Value::List(items.iter().map(to_edit).collect()),
        Data::Map(map) => Value::Map(
            map.iter()
                .map(|(key, item)| (key.clone(), to_edit(item)))
                .collect(),
        ),
        Data::Computed(computed) if matches!(computed.own, Data::List(_) | Data::Map(_)) => {
            to_edit(&computed.own)
        }
        Data::Computed(computed) => Value::Computed {
            text: computed.text.clone(),
            typed: Box::new(to_edit(&computed.typed)),
            own: Box::new(to_edit(&computed.own)),
        },
    }
}
