//! `commitFrom()`, `imageFrom()` and `chartFrom()`, for promotions and for creation criteria.

use towpath_expr::{Glossary, Term, Value};

use crate::{Artifact, FreightSpec, url};

pub const ARTIFACT_FUNCTIONS: Glossary<ArtifactFunction> = Glossary(&[
    Term {
        usage: "commitFrom([repoURL][, origin])",
        meaning: "a commit, as a [record](#records)",
        example: ("commitFrom().ID[:7]", r#""1a2b3c4""#),
        answer: ArtifactFunction::Finds(ArtifactKind::Commit),
    },
    Term {
        usage: "imageFrom([repoURL][, origin])",
        meaning: "an image, as a [record](#records)",
        example: (r#"imageFrom("registry.example/ferry").Tag"#, r#""1.10""#),
        answer: ArtifactFunction::Finds(ArtifactKind::Image),
    },
    Term {
        usage: "chartFrom([repoURL[, name]][, origin])",
        meaning: "a chart, as a [record](#records)",
        example: (
            r#"chartFrom("https://charts.example", "ferry").Version"#,
            r#""2.0.1""#,
        ),
        answer: ArtifactFunction::Finds(ArtifactKind::Chart),
    },
    Term {
        usage: "warehouse(name)",
        meaning: "an `origin`, for when two Warehouses supply one repository",
        example: (r#"imageFrom(warehouse("ferry")).Tag"#, r#""1.10""#),
        answer: ArtifactFunction::NamesOrigin,
    },
]);

pub enum ArtifactFunction {
    Finds(ArtifactKind),
    NamesOrigin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ArtifactKind {
    Commit,
    Image,
    Chart,
}

/// Calls one of [`ARTIFACT_FUNCTIONS`] on the artifacts of `freight`; None for any other name.
pub fn call_artifact_function(
    function: &str,
    args: &[Value],
    freight: &[&FreightSpec],
) -> Option<Result<Value, String>> {
    Some(match (ARTIFACT_FUNCTIONS.answer(function)?, args) {
        (ArtifactFunction::NamesOrigin, [name]) if name.as_str().is_some() => Ok(Value::record([
            ("Kind", Value::from("Warehouse")),
            ("Name", name.clone()),
        ])),
        (ArtifactFunction::NamesOrigin, _) => Err(format!("{function}() takes a Warehouse's name")),
        (ArtifactFunction::Finds(kind), _) => Query::new(function, *kind, args)
            .and_then(|query| query.find(freight))
            .map(|found| found.as_ref().map_or(Value::Nil, to_value)),
    })
}

/// A value with the fields of what `function` gives, if it gives an artifact.
pub fn sample_artifact(function: &str) -> Option<Value> {
    let ArtifactFunction::Finds(kind) = ARTIFACT_FUNCTIONS.answer(function)? else {
        return None;
    };
    Some(to_value(&match kind {
        ArtifactKind::Commit => Artifact::Commit(Default::default()),
        ArtifactKind::Image => Artifact::Image(Default::default()),
        ArtifactKind::Chart => Artifact::Chart(Default::default()),
    }))
}

struct Query<'a> {
    function: &'a str,
    kind: ArtifactKind,
    repository: Option<&'a str>,
    chart: Option<&'a str>,
    warehouse: Option<String>,
}

impl<'a> Query<'a> {
    fn new(function: &'a str, kind: ArtifactKind, args: &'a [Value]) -> Result<Self, String> {
        let warehouse = args
            .last()
            .and_then(|last| Some(last.to_json().get("Name")?.as_str()?.to_owned()));
        let texts = &args[..args.len() - usize::from(warehouse.is_some())];
        let most = if kind == ArtifactKind::Chart { 2 } else { 1 };
        match texts.iter().map(Value::as_str).collect::<Option<Vec<_>>>() {
            Some(texts) if texts.len() <= most => Ok(Self {
                function,
                kind,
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
        match (self.kind, artifact) {
            (ArtifactKind::Commit, Artifact::Commit(commit)) => is_at(&commit.repo_url, url::git),
            (ArtifactKind::Image, Artifact::Image(image)) => is_at(&image.repo_url, url::image),
            (ArtifactKind::Chart, Artifact::Chart(chart)) => {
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
