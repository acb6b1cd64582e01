//! `commitFrom()`, `imageFrom()` and `chartFrom()`, for promotions and for creation criteria.

use towpath_expr::Value;

use crate::{Artifact, FreightSpec, url};

pub const ARTIFACT_FUNCTIONS: [&str; 4] = ["commitFrom", "imageFrom", "chartFrom", "warehouse"];

/// Calls one of [`ARTIFACT_FUNCTIONS`] on the artifacts of `freight`; None for any other name.
pub fn call_artifact_function(
    function: &str,
    args: &[Value],
    freight: &[&FreightSpec],
) -> Option<Result<Value, String>> {
    match (function, args) {
        ("warehouse", [name]) if name.as_str().is_some() => Some(Ok(Value::record([
            ("Kind", Value::from("Warehouse")),
            ("Name", name.clone()),
        ]))),
        ("warehouse", _) => Some(Err("warehouse() takes a Warehouse's name".to_owned())),
        ("commitFrom" | "imageFrom" | "chartFrom", _) => Some(
            Query::new(function, args)
                .and_then(|query| query.find(freight))
                .map(|found| found.as_ref().map_or(Value::Nil, to_value)),
        ),
        _ => None,
    }
}

/// A value with the fields of what `function` gives, if it gives an artifact.
pub(crate) fn sample_artifact(function: &str) -> Option<Value> {
    Some(to_value(&match function {
        "commitFrom" => Artifact::Commit(Default::default()),
        "imageFrom" => Artifact::Image(Default::default()),
        "chartFrom" => Artifact::Chart(Default::default()),
        _ => return None,
    }))
}

struct Query<'a> {
    function: &'a str,
    repository: Option<&'a str>,
    chart: Option<&'a str>,
    warehouse: Option<String>,
}

impl<'a> Query<'a> {
    fn new(function: &'a str, args: &'a [Value]) -> Result<Self, String> {
        let warehouse = args
            .last()
            .and_then(|last| Some(last.to_json().get("Name")?.as_str()?.to_owned()));
        let texts = &args[..args.len() - usize::from(warehouse.is_some())];
        let most = if function == "chartFrom" { 2 } else { 1 };
        match texts.iter().map(Value::as_str).collect::<Option<Vec<_>>>() {
            Some(texts) if texts.len() <= most => Ok(Self {
                function,
                repository: texts.first().copied(),
                chart: texts.get(1).copied(),
                warehouse,
            }),
            _ => {
                let chart = if most == 2 { "a chart's name, " } else { "" };
                Err(format!(
                    "{function}() takes a repository's address, {chart}and a warehouse(), or fewer"
                ))
            }
        }
    }

    fn find(&self, freight: &[&FreightSpec]) -> Result<Option<Artifact>, String> {
        let mut found = (freight.iter())
            .filter(|freight| {
                self.warehouse
                    .as_ref()
                    .is_none_or(|name| *name == freight.origin.name)
            })
            .flat_map(|freight| freight.artifacts())
            .filter(|artifact| self.matches(artifact));
        let (first, second) = (found.next(), found.next());
        let Some((first, second)) = first.as_ref().zip(second) else {
            return Ok(first);
        };
        let remedy = if self.repository.is_some() {
            "add warehouse(NAME)"
        } else {
            "name the repository"
        };
        Err(format!(
            "{}() could mean {first} or {second}: {remedy}",
            self.function
        ))
    }

    fn matches(&self, artifact: &Artifact) -> bool {
        let is_at = |address: &str, normalize: fn(&str) -> String| {
            self.repository
                .is_none_or(|wanted| normalize(wanted) == normalize(address))
        };
        match (self.function, artifact) {
            ("commitFrom", Artifact::Commit(commit)) => is_at(&commit.repo_url, url::git),
            ("imageFrom", Artifact::Image(image)) => is_at(&image.repo_url, url::image),
            ("chartFrom", Artifact::Chart(chart)) => {
                is_at(&chart.repo_url, url::chart)
                    && self.chart.is_none_or(|name| name == chart.name)
            }
            _ => false,
        }
    }
}

/// All of its text is verbatim: the tag `1.10` is never a number.
fn to_value(artifact: &Artifact) -> Value {
    let text = |text: &String| Value::verbatim(text);
    match artifact {
        Artifact::Commit(commit) => Value::record([
            ("RepoURL", text(&commit.repo_url)),
            ("ID", text(&commit.id)),
            ("Branch", text(&commit.branch)),
            ("Tag", text(&commit.tag)),
            ("Message", text(&commit.message)),
            ("Subject", text(&commit.message)),
            ("Author", text(&commit.author)),
            ("Committer", text(&commit.committer)),
            (
                "CreatorDate",
                commit.creator_date.map_or(Value::Nil, Value::from),
            ),
            ("SubscriptionName", text(&commit.subscription_name)),
        ]),
        Artifact::Image(image) => Value::record([
            ("RepoURL", text(&image.repo_url)),
            ("Tag", text(&image.tag)),
            ("Digest", text(&image.digest)),
            (
                "Annotations",
                Value::map(
                    image
                        .annotations
                        .iter()
                        .map(|(key, value)| (key, text(value))),
                ),
            ),
            ("SubscriptionName", text(&image.subscription_name)),
        ]),
        Artifact::Chart(chart) => Value::record([
            ("RepoURL", text(&chart.repo_url)),
            ("Name", text(&chart.name)),
            ("Version", text(&chart.version)),
            ("SubscriptionName", text(&chart.subscription_name)),
        ]),
    }
}
