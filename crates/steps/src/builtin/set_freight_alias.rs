use schemars::JsonSchema;
use serde::Deserialize;
use towpath_model::StateChange;

use crate::context::Context;
use crate::job::holds_secret;
use crate::outcome::{Done, Halt, Outcome};
use crate::outside::Writer;

const LONGEST_ALIAS: usize = 253;

/// Gives Freight another alias.
#[derive(Deserialize, JsonSchema)]
pub(super) struct SetFreightAlias {
    /// The Freight's name, such as `${{ ctx.targetFreight.name }}`.
    name: String,
    /// One word, which no other Freight in the project has.
    alias: String,
}

pub(super) fn run(
    config: SetFreightAlias,
    cx: &mut Context<'_>,
    outside: &mut Writer<'_>,
) -> Outcome {
    let SetFreightAlias { name, alias } = config;
    let is_word = !alias.contains(|c: char| c.is_whitespace() || c.is_control());
    if !is_word || !(1..=LONGEST_ALIAS).contains(&alias.len()) {
        return Err(Halt::failed(format!(
            "an alias is 1 to {LONGEST_ALIAS} characters with no spaces"
        )));
    }
    if holds_secret(&alias.as_str().into()) {
        return Err(Halt::failed(
            "`alias` holds a secret, and aliases are stored and shown",
        ));
    }
    let Some(before) = outside.reader.alias(&name)? else {
        return Err(Halt::failed(format!("there is no Freight named `{name}`")));
    };
    match outside.reader.freight_called(&alias)? {
        _ if before == alias => Ok(Done::skipped("it has that alias already")),
        Some(other) if other != name => Err(Halt::failed(format!(
            "the alias `{alias}` belongs to the Freight {other}"
        ))),
        _ => {
            let change = StateChange::Alias {
                freight: name,
                before,
                after: alias,
            };
            outside.change_state(cx.workspace, vec![change])
        }
    }
}
