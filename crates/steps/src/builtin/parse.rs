use schemars::JsonSchema;
use serde::Deserialize;
use towpath_edit::Format;
use towpath_expr::{Expression, Value, Variables};
use towpath_model::data::Data;

use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};

/// Reads values from a file, each as an output. Of several documents, it reads the first.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Parse {
    /// The file.
    path: String,
    /// What to read.
    outputs: Vec<Output>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Output {
    /// What later steps call it.
    name: String,
    /// An expression without `${{ }}`, in which the file's top-level keys are variables.
    from_expression: String,
}

pub(super) fn run(format: Format, config: Parse, cx: &mut Context<'_>) -> Outcome {
    if config.outputs.is_empty() {
        return Err(Halt::failed("`outputs` is empty"));
    }
    let place = cx.workspace.locate(&config.path)?;
    let documents = towpath_edit::read(format, &cx.workspace.read_text(&place)?)
        .map_err(|error| Halt::in_file(&place, error))?;
    let Some(Data::Map(keys)) = documents.first().map(Data::from) else {
        return Err(Halt::inside(format!("{place} does not hold a map")));
    };
    let variables = Variables::new(cx.now(), keys.iter().map(|(key, data)| (key, read(data))));

    config
        .outputs
        .iter()
        .try_fold(Done::default(), |done, output| {
            let value = Expression::parse(&output.from_expression)
                .and_then(|expression| expression.evaluate(&variables));
            let value = value.map_err(|error| {
                Halt::inside(format!(
                    "cannot read `{}` from {place}: {error}",
                    output.name
                ))
            })?;
            Ok(done.output(&output.name, value))
        })
}

/// A number that would not print back the same, such as the version `1.10`, is read as its text.
fn read(data: &Data) -> Value {
    match data {
        Data::Number(text)
            if data.to_value().to_text() != *text && !text.contains(['_', 'x', 'o', 'b']) =>
        {
            text.as_str().into()
        }
        Data::List(items) => items.iter().map(read).collect::<Vec<_>>().into(),
        Data::Map(map) => Value::map(map.iter().map(|(key, item)| (key, read(item)))),
        scalar => scalar.to_value(),
    }
}
