use schemars::JsonSchema;
use serde::Deserialize;

use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};

/// Merges YAML files into one, keeping the first one's comments and layout. Maps are merged, a later
/// list or scalar replaces an earlier, and a later null removes the key.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct YamlMerge {
    /// The layers, the lowest first.
    in_files: Vec<String>,
    /// The file to write.
    out_file: String,
    /// Pass over layers that do not exist.
    #[serde(default)]
    ignore_missing_files: bool,
}

pub(super) fn run(config: YamlMerge, cx: &mut Context<'_>) -> Outcome {
    if config.in_files.is_empty() {
        return Err(Halt::failed("`inFiles` is empty"));
    }
    let (mut names, mut layers) = (Vec::new(), Vec::new());
    for name in &config.in_files {
        let place = cx.workspace.locate(name)?;
        if !config.ignore_missing_files || cx.workspace.get(&place)?.is_some() {
            layers.push(cx.workspace.read_text(&place)?);
            names.push(name);
        }
    }
    let merged =
        towpath_patch::merge_yaml_layers(&layers.iter().map(String::as_str).collect::<Vec<_>>())
            .map_err(|(layer, error)| {
                Halt::in_file(names.get(layer).unwrap_or(&&config.out_file), error)
            })?;
    cx.workspace
        .write(&cx.workspace.locate(&config.out_file)?, merged)?;

    let list: String = names.iter().map(|name| format!("\n- {name}")).collect();
    Ok(Done::default().output(
        "commitMessage",
        format!("Merged YAML files into {}\n{list}", config.out_file).into(),
    ))
}
