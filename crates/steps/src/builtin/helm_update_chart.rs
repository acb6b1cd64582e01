use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use towpath_edit::{Editor, Format, Missing, Path, Value};
use towpath_model::data::Data;

use super::chart_dependencies::{Chart, Dependency, dependencies};
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::outside::Reader;

/// Sets the versions of a chart's dependencies. Then, as `helm dependency update` does, it renews
/// `Chart.lock` and the archives in `charts`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct HelmUpdateChart {
    /// The chart's folder.
    path: String,
    /// With none, each dependency goes to the highest version in its range.
    #[serde(default)]
    charts: Vec<ChartVersion>,
}

#[derive(Deserialize, JsonSchema)]
struct ChartVersion {
    /// Exactly as in `Chart.yaml`.
    repository: String,
    /// Exactly as in `Chart.yaml`.
    name: String,
    /// The version or range to write there.
    version: String,
}

pub(super) fn run(
    config: HelmUpdateChart,
    cx: &mut Context<'_>,
    outside: &mut Reader<'_>,
) -> Outcome {
    let before = Chart::read(cx.workspace, &config.path)?;
    let mut edits = Vec::new();
    for ChartVersion {
        repository,
        name,
        version,
    } in &config.charts
    {
        let is_meant =
            |it: &Dependency| it.field("name") == name && it.field("repository") == repository;
        let positions: Vec<_> = (0..)
            .zip(&before.dependencies)
            .filter(|(_, it)| is_meant(it))
            .map(|(at, _)| at)
            .collect();
        if positions.is_empty() {
            return Err(Halt::inside(format!(
                "{}/Chart.yaml has no dependency {name} from {repository}",
                before.folder
            )));
        }
        let path = |at| Path::root().key("dependencies").index(at).key("version");
        edits.extend(
            positions
                .into_iter()
                .map(|at| (path(at), Value::from(version.as_str()))),
        );
    }
    edit(cx, &before, "Chart.yaml", &edits)?;

    let chart = Chart::read(cx.workspace, &config.path)?;
    let versions = chart.newest_versions(cx.workspace, outside.remotes())?;
    chart.fetch(&versions, cx.workspace, outside.remotes())?;
    let old_lock = chart.lock(cx.workspace)?.unwrap_or_default();
    write_lock(cx, &chart, &versions, &old_lock)?;

    let pins = dependencies(&old_lock);
    let mut message = format!("Updated chart dependencies for {}\n", config.path);
    for (dependency, new) in before.dependencies.iter().zip(&versions) {
        let old = pins
            .iter()
            .find(|pin| pin.is_same_chart(dependency))
            .unwrap_or(dependency)
            .field("version");
        if old != new {
            message += &format!("\n- {}: {old} -> {new}", dependency.field("name"));
        }
    }
    Ok(Done::default().output("commitMessage", message.trim_end().into()))
}

/// Leaves the file, and so its date, alone if nothing in it would change.
fn write_lock(
    cx: &mut Context<'_>,
    chart: &Chart,
    versions: &[String],
    old: &Data,
) -> Result<(), Halt> {
    let pin = |(dependency, version): (&Dependency, &String)| {
        let fields = [
            ("name", dependency.field("name")),
            ("repository", dependency.field("repository")),
            ("version", version),
        ];
        Dependency(Data::Map(
            fields
                .map(|(key, text)| (key.to_owned(), Data::String(text.to_owned())))
                .into(),
        ))
    };
    let pins: Vec<_> = chart.dependencies.iter().zip(versions).map(pin).collect();
    let digest = digest([&chart.dependencies, &pins]);
    if pins.is_empty() || old.get("digest").and_then(Data::text) == Some(&digest) {
        return Ok(());
    }
    let fields = [
        (
            "dependencies",
            Value::List(pins.iter().map(|pin| pin.0.to_edit()).collect()),
        ),
        ("digest", Value::String(digest)),
        ("generated", Value::String(cx.now().to_string())),
    ];
    edit(
        cx,
        chart,
        "Chart.lock",
        &fields.map(|(key, value)| (Path::root().key(key), value)),
    )
}

fn edit(
    cx: &mut Context<'_>,
    chart: &Chart,
    file: &str,
    edits: &[(Path, Value)],
) -> Result<(), Halt> {
    let place = cx.workspace.locate_in(&chart.folder, file)?;
    let text = cx
        .workspace
        .get(&place)?
        .map(|_| cx.workspace.read_text(&place))
        .transpose()?;
    let in_file = |error| Halt::in_file(&place, error);
    let mut editor = Editor::new(Format::Yaml, &text.unwrap_or_default()).map_err(in_file)?;
    editor.set_all(0, edits, Missing::Create).map_err(in_file)?;
    Ok(cx.workspace.write(&place, editor.into_text())?)
}

/// Helm refuses a lock unless this is the hash of both lists, in the very JSON that Go writes.
fn digest(lists: [&[Dependency]; 2]) -> String {
    let to_json = |dependency: &Dependency| -> Json {
        let field = |key: &'static str| {
            let mut value = match dependency.0.get(key) {
                Some(list @ Data::List(_)) => json!(list),
                Some(Data::Bool(flag)) if key == "enabled" => json!(flag),
                _ => json!(dependency.field(key)),
            };
            value.sort_all_objects();
            let is_empty = [json!(""), json!([]), json!(false)].contains(&value);
            (!is_empty || key == "repository").then_some((key, value))
        };
        [
            "name",
            "version",
            "repository",
            "condition",
            "tags",
            "enabled",
            "import-values",
            "alias",
        ]
        .into_iter()
        .filter_map(field)
        .collect()
    };
    let text = json!(lists.map(|list| list.iter().map(to_json).collect::<Vec<_>>())).to_string();
    let text = text
        .replace('<', "\\u003c")
        .replace('>', "\\u003e")
        .replace('&', "\\u0026");
    format!("sha256:{}", hex::encode(Sha256::digest(text)))
}
