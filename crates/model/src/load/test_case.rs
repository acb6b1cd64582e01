//! A test file: fixed Freight, and local stand-ins for everything that a promotion would fetch.

use std::collections::HashSet;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Deserialize;

use super::diagnostic::{Severity, SourceText};
use super::document::{self, Dialect, Document};
use super::legacy::{each, map};
use super::{Loaded, SourceFile};
use crate::data::{Data, FieldPath};
use crate::{Artifact, FreightSpec, Manifests, Project, Source, Step, decide, did_you_mean, url};

/// Once loaded, `project`, `stages` and each Freight's origin are filled in.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TestCase {
    pub project: String,
    /// At most one from each Warehouse. A commit with no id stands for one of `repositories`.
    pub freight: Vec<FreightSpec>,
    pub repositories: Vec<TestBranch>,
    pub charts: Vec<TestChart>,
    pub stages: Vec<String>,
    pub skip_steps: Vec<String>,
    pub now: Option<Timestamp>,
}

/// A repository's first is its default branch.
#[derive(Debug, Deserialize)]
pub struct TestBranch {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    #[serde(default = "main")]
    pub branch: String,
    /// A folder, from that of the test file.
    pub path: PathBuf,
}

#[derive(Debug, Deserialize)]
pub struct TestChart {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    pub name: Option<String>,
    pub version: String,
    /// A packaged chart.
    pub path: PathBuf,
}

fn main() -> String {
    "main".to_owned()
}

impl TestCase {
    /// The position in `repositories` of that branch or, if it is empty, of the default one.
    pub fn branch_of(&self, repo_url: &str, branch: &str) -> Option<usize> {
        self.repositories.iter().position(|given| {
            url::git(&given.repo_url) == url::git(repo_url)
                && (branch.is_empty() || given.branch == branch)
        })
    }
}

/// `project` is the one that the command is limited to, if any.
pub fn test_case(
    file: &SourceFile,
    manifests: &Manifests,
    project: Option<&str>,
) -> Loaded<TestCase> {
    let (text, mut diagnostics) = (SourceText::new(file), Vec::new());
    let mut nodes = document::read(&text, &mut diagnostics);
    nodes.retain(|node| Data::from(node) != Data::Null);
    let mut value = TestCase::default();
    if let [node] = nodes.as_slice() {
        let document = Document::new(&text, node.clone(), Dialect::Towpath);
        value = read(&document, manifests, project).unwrap_or_default();
        diagnostics.extend(document.into_diagnostics());
    } else if diagnostics.is_empty() {
        let at = nodes.get(1).map_or(0, |second| second.at);
        let message = "a test file holds one document, with `freight` and `repositories`";
        diagnostics.push(text.diagnostic(Severity::Error, at, message.to_owned()));
    }
    Loaded { value, diagnostics }
}

fn read(document: &Document<'_>, manifests: &Manifests, chosen: Option<&str>) -> Option<TestCase> {
    let (mut data, nothing) = (document.data(), || Data::String(String::new()));
    each(&mut data, "freight.*", &mut |freight, _| {
        let origin = map([("name", nothing())]);
        freight.entry("origin".to_owned()).or_insert(origin);
    });
    each(&mut data, "freight.*.commits.*", &mut |commit, _| {
        commit.entry("id".to_owned()).or_insert_with(nothing);
    });
    let mut case: TestCase = document.decode(&data, &FieldPath::default())?;
    let project = project(&case.project, manifests, chosen)
        .map_err(|message| document.error(&FieldPath::of("project"), message))
        .ok()?;
    project.name().clone_into(&mut case.project);
    check_branches(&case, document);
    settle_freight(&mut case, project, document);
    if !document.has_errors() {
        settle_stages(&mut case, project, manifests, document);
    }
    Some(case)
}

fn project<'a>(
    written: &str,
    manifests: &'a Manifests,
    chosen: Option<&str>,
) -> Result<&'a Project, String> {
    let with_stages = (manifests.projects.values()).filter(|project| !project.stages.is_empty());
    let name = match (written, chosen, &with_stages.collect::<Vec<_>>()[..]) {
        ("", Some(name), _) => name,
        ("", None, [only]) => only.name(),
        ("", None, []) => return Err("the manifests define no Stage".to_owned()),
        ("", None, _) => return Err("there are several projects; name one in `project`".to_owned()),
        (name, Some(other), _) if name != other => {
            return Err(format!("this test is for {name}, but --project is {other}"));
        }
        (name, ..) => name,
    };
    manifests.projects.get(name).ok_or_else(|| {
        let hint = did_you_mean(name, manifests.projects.keys());
        format!("there is no project `{name}`{hint}")
    })
}

fn check_branches(case: &TestCase, document: &Document<'_>) {
    for (
        index,
        TestBranch {
            repo_url, branch, ..
        },
    ) in case.repositories.iter().enumerate()
    {
        if case.branch_of(repo_url, branch) != Some(index) {
            let message = format!("the branch {branch} of this repository is given twice");
            document.error(&FieldPath::of("repositories").index(index), message);
        }
    }
}

fn settle_freight(case: &mut TestCase, project: &Project, document: &Document<'_>) {
    let list = FieldPath::of("freight");
    if case.freight.is_empty() {
        document.error(&list, "a test needs `freight` to promote");
    }
    for freight in &mut case.freight {
        if freight.origin.name.is_empty() {
            freight.origin.name = only_origin(freight, project).unwrap_or_default();
        }
    }
    let mut origins = HashSet::new();
    for (index, freight) in case.freight.iter().enumerate() {
        let origin = freight.origin.name.as_str();
        let is_requested = (project.stages.values()).any(|s| s.spec.request_for(origin).is_some());
        let fault = if freight.artifacts().next().is_none() {
            "Freight needs at least one commit, image or chart".to_owned()
        } else if origin.is_empty() {
            "no one Warehouse subscribes to this; give `origin: {name: WAREHOUSE}`".to_owned()
        } else if !is_requested {
            let hint = did_you_mean(origin, project.warehouses.keys());
            format!("no Stage requests Freight from the Warehouse `{origin}`{hint}")
        } else if !origins.insert(origin) {
            format!("a test has one Freight from {origin}; give this one a file of its own")
        } else if let Some(lack) = freight
            .artifacts()
            .find_map(|artifact| lack(&artifact, case))
        {
            lack.to_owned()
        } else {
            continue;
        };
        document.error(&list.index(index), fault);
    }
}

fn lack(artifact: &Artifact, case: &TestCase) -> Option<&'static str> {
    match artifact {
        Artifact::Commit(commit) => (commit.id.is_empty()
            && case.branch_of(&commit.repo_url, &commit.branch).is_none())
        .then_some("a commit needs an `id`, or its repository and branch in `repositories`"),
        _ => (artifact.version().is_empty())
            .then_some("each image needs a tag or digest, and each chart a version"),
    }
}

/// The one Warehouse that subscribes to all that is in `freight`.
fn only_origin(freight: &FreightSpec, project: &Project) -> Option<String> {
    let supplies = |source: &Source, artifact: &Artifact| {
        let (address, spelling): (_, fn(&str) -> String) = match (source, artifact) {
            (Source::Git(git), Artifact::Commit(_)) => (&git.repo_url, url::git),
            (Source::Image(image), Artifact::Image(_)) => (&image.repo_url, url::image),
            (Source::Chart(chart), Artifact::Chart(_)) => (&chart.repo_url, url::chart),
            _ => return false,
        };
        spelling(address) == spelling(artifact.repo_url())
    };
    let mut found = project.warehouses.values().filter(|warehouse| {
        let subscriptions = &warehouse.spec.subscriptions;
        (freight.artifacts()).all(|a| subscriptions.iter().any(|s| supplies(&s.source, &a)))
    });
    match (found.next(), found.next()) {
        (Some(only), None) => Some(only.name().to_owned()),
        _ => None,
    }
}

fn settle_stages(
    case: &mut TestCase,
    project: &Project,
    manifests: &Manifests,
    document: &Document<'_>,
) {
    // A recipe that cannot be put together is left for its Stage's test to report.
    let mut recipes = Vec::new();
    for stage in project.stages_upstream_first() {
        let is_fed =
            (case.freight.iter()).any(|f| stage.spec.request_for(&f.origin.name).is_some());
        let is_chosen = case.stages.is_empty() || case.stages.iter().any(|s| s == stage.name());
        if is_fed && is_chosen {
            let steps = decide::recipe(stage, project, manifests)
                .map(|recipe| Step::flatten(&recipe.steps));
            if !steps.as_ref().is_ok_and(Vec::is_empty) {
                recipes.push((stage.name(), steps.ok()));
            }
        }
    }
    for (index, name) in case.stages.iter().enumerate() {
        let fault = if !project.stages.contains_key(name) {
            let hint = did_you_mean(name, project.stages.keys());
            format!("there is no Stage `{name}`{hint}")
        } else if !recipes.iter().any(|(stage, _)| stage == name) {
            format!("{name} has no steps, or requests none of this test's Freight")
        } else {
            continue;
        };
        document.error(&FieldPath::of("stages").index(index), fault);
    }
    if recipes.is_empty() && case.stages.is_empty() {
        document.error(&FieldPath::of("freight"), "no Stage with steps requests it");
    }
    for (index, name) in case.skip_steps.iter().enumerate() {
        let mut steps = recipes.iter().map(|(_, steps)| steps.as_deref());
        if !steps
            .any(|steps| steps.is_none_or(|all| all.iter().any(|s| s.answers_to(&s.alias, name))))
        {
            let message = format!("none of these Stages has a step `{name}`");
            document.error(&FieldPath::of("skipSteps").index(index), message);
        }
    }
    case.stages = recipes
        .into_iter()
        .map(|(name, _)| name.to_owned())
        .collect();
}
