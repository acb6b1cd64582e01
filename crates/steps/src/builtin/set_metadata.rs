use schemars::JsonSchema;
use serde::Deserialize;
use towpath_model::data::Data;
use towpath_model::{Metadata, MetadataHolder, StateChange};

use crate::context::Context;
use crate::job::holds_secret;
use crate::outcome::{Halt, Outcome};
use crate::outside::Writer;

/// Metadata is stored with its holder, which has to fit into one Kubernetes object.
const LARGEST_METADATA: usize = 256 << 10;

/// Attaches values to Stages and Freight, for `stageMetadata()` and `freightMetadata()`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct SetMetadata {
    /// None is made unless all can be.
    updates: Vec<Update>,
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    /// What holds the values.
    kind: MetadataHolder,
    /// Its name, such as `${{ ctx.targetFreight.name }}`.
    name: String,
    /// The keys to set, to values of any type; others stay. A secret is refused.
    #[schemars(with = "Metadata")]
    values: Data,
}

pub(super) fn run(config: SetMetadata, cx: &mut Context<'_>, outside: &mut Writer<'_>) -> Outcome {
    if config.updates.is_empty() {
        return Err(Halt::failed("`updates` is empty"));
    }
    let mut changes = Vec::new();
    for (index, Update { kind, name, values }) in config.updates.into_iter().enumerate() {
        let after =
            read(&values).map_err(|halt| halt.within(format!("updates[{index}].values")))?;
        let Some(mut before) = outside.reader.metadata(kind, &name)? else {
            return Err(Halt::failed(format!("there is no {kind} named `{name}`")));
        };
        let kept = before.iter().filter(|(key, _)| !after.contains_key(*key));
        let sizes = kept
            .chain(&after)
            .map(|(key, value)| key.len() + value.to_string().len());
        if sizes.sum::<usize>() > LARGEST_METADATA {
            return Err(Halt::failed(format!(
                "the metadata of the {kind} {name} would be larger than the limit of 256 KiB"
            )));
        }
        before.retain(|key, _| after.contains_key(key));
        changes.push(StateChange::Metadata {
            kind,
            name,
            before,
            after,
        });
    }
    outside.change_state(cx.workspace, changes)
}

fn read(values: &Data) -> Result<Metadata, Halt> {
    if values.has_computed_nil() {
        return Err(Halt::failed("an expression gave nil"));
    }
    let values = match values.to_value().to_json() {
        serde_json::Value::Object(values) if !values.is_empty() => values,
        _ => return Err(Halt::failed("expected a map with at least one key")),
    };
    let checked = values.into_iter().map(|(key, value)| {
        if holds_secret(&value) || holds_secret(&key.as_str().into()) {
            return Err(Halt::failed(format!(
                "`{key}` holds a secret, and metadata is stored and shown"
            )));
        }
        Ok((key, value))
    });
    checked.collect()
}
