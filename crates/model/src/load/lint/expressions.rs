//! What an expression names, against what it will be able to see.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use towpath_expr::{Mention, Value};

use crate::artifact_functions::sample_artifact;
use crate::data::{Data, FieldPath};
use crate::load::StepCatalog;
use crate::{
    Chart, Commit, FreightSpec, Image, PIPELINE_LABEL, Project, Source, Stage, Step, Var,
    call_artifact_function, decide, did_you_mean,
};

pub(super) struct Finding {
    pub(super) text: String,
    pub(super) hint: String,
    /// With another Stage, the same expression might be right.
    pub(super) depends_on_stage: bool,
}

impl Finding {
    fn new(text: String) -> Self {
        Self {
            text,
            hint: String::new(),
            depends_on_stage: false,
        }
    }

    pub(super) fn depending_on_stage(text: String) -> Self {
        Self {
            depends_on_stage: true,
            ..Self::new(text)
        }
    }

    fn hint(self, hint: impl Into<String>) -> Option<Self> {
        let hint = hint.into();
        Some(Self { hint, ..self })
    }
}

/// What can be seen from one place in a recipe.
pub(super) struct Sight<'a> {
    catalog: &'a dyn StepCatalog,
    project: &'a Project,
    /// None in a task or a template on its own, whose caller may set anything.
    pub(super) stage: Option<&'a Stage>,
    pub(super) vars: Vec<&'a str>,
    /// By full alias: the names of the outputs, where those can be told.
    pub(super) outputs: IndexMap<String, Option<Vec<String>>>,
    /// The full alias of the task that this is in.
    pub(super) task: Option<String>,
    /// For each `if` that guards this place, the paths that it doubts.
    pub(super) condition: Vec<Vec<Vec<String>>>,
    /// The steps of this list from a position on, which have not run yet.
    pub(super) later: (&'a [Step], usize),
}

impl<'a> Sight<'a> {
    pub(super) fn new(
        catalog: &'a dyn StepCatalog,
        project: &'a Project,
        stage: Option<&'a Stage>,
    ) -> Self {
        Self {
            catalog,
            project,
            stage,
            vars: Vec::new(),
            outputs: IndexMap::new(),
            task: None,
            condition: Vec::new(),
            later: (&[], 0),
        }
    }

    pub(super) fn add_outputs(&mut self, alias: &str, step: &Step) {
        let names = self.catalog.outputs(step);
        if let Some(task) = self
            .task
            .as_ref()
            .filter(|_| self.catalog.speaks_for_task(&step.uses))
            && let Some(given) = self.outputs.get_mut(task)
        {
            *given = given
                .take()
                .zip(names.clone())
                .map(|(old, new)| [old, new].concat());
        }
        self.outputs.insert(alias.to_owned(), names);
    }

    pub(super) fn check(&self, data: &Data) -> Vec<(FieldPath, Finding)> {
        let mentions = data.mentions(&FieldPath::default());
        let is_doubted = |at: &FieldPath, path: &[String]| {
            let doubt = Mention::Doubt(path.to_vec());
            (mentions.iter()).any(|(other, mention)| *mention == doubt && other == at)
                || self.condition.iter().flatten().any(|doubt| doubt == path)
        };
        let finding = |(at, mention): &(FieldPath, Mention)| {
            let finding = match mention {
                Mention::Doubt(_) => None,
                Mention::Comparison(path, text) => self.short_name(path, text),
                Mention::Field(function, name) => {
                    let (sample, called) = (sample_artifact(function)?, format!("{function}()"));
                    field(&sample, &called, &[name]).map(|(_, finding)| finding)
                }
                Mention::Read(path) => (self.read(path))
                    .filter(|(length, _)| !is_doubted(at, &path[..*length]))
                    .map(|(_, finding)| finding),
                Mention::Call(name, arguments) => (self.call(name, arguments)).filter(|finding| {
                    !finding.depends_on_stage || !is_doubted(at, std::slice::from_ref(name))
                }),
            };
            Some((at.clone(), finding?))
        };
        let mut findings = Vec::from_iter(mentions.iter().filter_map(finding));
        let reads_tag = |(_, mention): &(_, Mention)| matches!(mention, Mention::Field(of, name) if of == "commitFrom" && name == "Tag");
        if self.condition.is_empty() && mentions.iter().any(reads_tag) {
            findings.extend(self.empty_tags(data));
        }
        findings
    }

    /// A guard that tests for a Pipeline's short name would let its step run, or not, in silence.
    fn short_name(&self, path: &[String], name: &str) -> Option<Finding> {
        let stage = self.stage.filter(|_| path == ["ctx", "stage"])?;
        let is_short = |var: &Var| var.name == "stage" && var.value.text() == Some(name);
        let is_slip = stage.metadata.labels.contains_key(PIPELINE_LABEL)
            && stage.spec.vars.iter().any(is_short)
            && !self.project.stages.contains_key(name);
        let text = is_slip.then(|| format!("`ctx.stage` is `{}`, not `{name}`", stage.name()))?;
        Finding::new(text).hint("; the short name is in `vars.stage`")
    }

    /// Only where the tag is written as it is, since a longer expression may allow for an empty one.
    fn empty_tags(&self, data: &Data) -> Vec<(FieldPath, Finding)> {
        static BARE_TAG: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"\$\{\{ *commitFrom\([^()]*\)\.Tag *\}\}").ok());
        let finding = |(at, text): (FieldPath, &str)| {
            if !BARE_TAG.as_ref()?.is_match(text) {
                return None;
            }
            let freight = self.possible_freight()?;
            let commits = Vec::from_iter(freight.iter().flat_map(|it| &it.commits));
            let is_empty = !commits.is_empty() && commits.iter().all(|it| it.tag.is_empty());
            let text = "`commitFrom().Tag` is always empty, as the subscription follows a branch";
            let finding = is_empty.then(|| Finding::depending_on_stage(text.to_owned()))?;
            let hint = "; use `.ID`, or follow tags with `commitSelectionStrategy: SemVer`";
            Some((at, finding.hint(hint)?))
        };
        let templates = data.templates(&FieldPath::default());
        templates.into_iter().filter_map(finding).collect()
    }

    /// With the length of the part of `path` that is missing.
    fn read(&self, path: &[String]) -> Option<(usize, Finding)> {
        let parts: Vec<_> = path.iter().map(String::as_str).collect();
        let after = |skipped: usize| move |(length, finding)| (skipped + length, finding);
        match (&parts[..], &self.task) {
            (["vars", name, ..], _) => Some((2, self.variable(name)?)),
            (["outputs", rest @ ..], _) => self.stage.and(self.output(None, rest)).map(after(1)),
            (["task", ..], None) => {
                let finding = Finding::new("`task` is set only inside a task".to_owned());
                Some((1, finding.hint("; here it is `outputs`")?))
            }
            (["task", "outputs", rest @ ..], Some(task)) => {
                self.output(Some(task), rest).map(after(2))
            }
            (["task", rest @ ..], _) => {
                field(&Value::record([("outputs", Value::Nil)]), "task", rest)
            }
            (["ctx", rest @ ..], _) => field(&self.catalog.ctx(), "ctx", rest),
            ([name, ..], _) => Some((1, self.word("variable", name)?)),
            ([], _) => None,
        }
    }

    fn word(&self, what: &str, name: &str) -> Option<Finding> {
        let known = self.catalog.vocabulary();
        let finding = (!known.contains(&name)).then(|| format!("there is no {what} `{name}`"))?;
        Finding::new(finding).hint(match self.vars.contains(&name) {
            true => format!("; did you mean `vars.{name}`?"),
            false => did_you_mean(
                name,
                known.into_iter().chain(towpath_expr::function_names()),
            ),
        })
    }

    fn variable(&self, name: &str) -> Option<Finding> {
        let hint = (!self.vars.contains(&name)).then(|| did_you_mean(name, &self.vars))?;
        let finding = Finding::depending_on_stage(format!("nothing sets `vars.{name}`"));
        match (hint.is_empty(), self.stage) {
            (true, None) => None,
            (true, Some(_)) => finding.hint("; set it in `vars` before it is read"),
            (false, _) => finding.hint(hint),
        }
    }

    /// `path` starts with an alias within `task`.
    fn output(&self, task: Option<&str>, path: &[&str]) -> Option<(usize, Finding)> {
        let alias = *path.first()?;
        let Some(names) = self.outputs.get(&Step::alias_within(task, alias)) else {
            return Some((1, self.alias(task, alias)?));
        };
        let (names, wanted) = (names.as_ref()?, *path.get(1)?);
        if names.iter().any(|name| name == wanted) {
            return None;
        }
        let hint = match did_you_mean(wanted, names) {
            _ if names.is_empty() => "; it gives none".to_owned(),
            hint if hint.is_empty() => format!("; it gives {}", names.join(", ")),
            hint => hint,
        };
        let finding = Finding::new(format!("`{alias}` gives no output `{wanted}`"));
        Some((2, finding.hint(hint)?))
    }

    fn alias(&self, task: Option<&str>, alias: &str) -> Option<Finding> {
        let wanted = Step::alias_within(task, alias);
        // The rounds of a `forEach`, and the steps of a task that is not in the files.
        let may_hold = |(whole, names): (&String, &Option<_>)| {
            *whole == wanted || names.is_none() && Step::is_part_of(&wanted, whole)
        };
        if self.outputs.iter().any(may_hold) {
            return None;
        }
        let (steps, position) = self.later;
        let is_later = (position..steps.len()).any(|at| decide::alias_of(&steps[at], at) == alias);
        let is_sibling =
            (self.outputs).contains_key(&Step::alias_within(self.task.as_deref(), alias));
        let prefix = Step::alias_within(task, "");
        let earlier = self
            .outputs
            .keys()
            .filter_map(|known| known.strip_prefix(&prefix));
        let hint = match did_you_mean(alias, earlier) {
            _ if is_sibling => "; inside a task, read its steps through `task.outputs`".to_owned(),
            _ if is_later => "; that step has not run yet".to_owned(),
            hint if hint.is_empty() => format!("; give one `as: {alias}`"),
            hint => hint,
        };
        Finding::new(format!("no earlier step has the alias `{alias}`")).hint(hint)
    }

    fn call(&self, function: &str, arguments: &[Option<String>]) -> Option<Finding> {
        match (function, arguments) {
            ("status", [Some(alias)]) => self.alias(self.task.as_deref(), alias),
            ("warehouse", [Some(name)]) => {
                let requests = self.stage?.spec.requested_freight.iter();
                let origins: Vec<_> = requests.map(|request| &request.origin.name).collect();
                let text = format!("no Freight from `{name}` is requested");
                let finding = (!origins.contains(&name)).then(|| Finding::depending_on_stage(text));
                finding?.hint(did_you_mean(name, origins))
            }
            // An `if` may well keep the step for the Stages that have the artifact.
            ("commitFrom" | "imageFrom" | "chartFrom", _) if self.condition.is_empty() => {
                self.artifact(function, arguments)
            }
            _ => self.word("function", function),
        }
    }

    fn artifact(&self, function: &str, arguments: &[Option<String>]) -> Option<Finding> {
        let freight = self.possible_freight()?;
        let freight: Vec<_> = freight.iter().collect();
        let repository = arguments.first().and_then(Option::as_deref);
        let asked = Vec::from_iter(repository.map(Value::from));
        let (text, hint) = match call_artifact_function(function, &asked, &freight)? {
            Ok(Value::Nil) => {
                let held = freight.iter().flat_map(|it| it.artifacts());
                let held: Vec<_> = held
                    .map(|it| crate::url::without_userinfo(it.repo_url()))
                    .collect();
                let hint = format!("; the subscriptions are to {}", held.join(", "));
                ("finds nothing in any Freight that can arrive", hint)
            }
            Err(_) if arguments.is_empty() => {
                ("could mean several", "; name the repository".to_owned())
            }
            _ => return None,
        };
        Finding::depending_on_stage(format!("{function}() {text}")).hint(hint)
    }

    /// Freight as the Stage's Warehouses would make it, without versions. None if that is not known.
    fn possible_freight(&self) -> Option<Vec<FreightSpec>> {
        let of_warehouse = |name: &String| {
            // Freight that is written by hand may hold anything.
            if self
                .project
                .freight
                .iter()
                .any(|it| it.origin.name == *name)
            {
                return None;
            }
            let mut freight = FreightSpec::default();
            for subscription in &self.project.warehouses.get(name)?.spec.subscriptions {
                match &subscription.source {
                    Source::Git(git) => freight.commits.push(Commit {
                        repo_url: git.repo_url.clone(),
                        tag: match git.commit_selection_strategy.walks_history() {
                            true => String::new(),
                            false => "any".to_owned(),
                        },
                        ..Commit::default()
                    }),
                    Source::Image(image) => freight.images.push(Image {
                        repo_url: image.repo_url.clone(),
                        ..Image::default()
                    }),
                    Source::Chart(chart) => freight.charts.push(Chart {
                        repo_url: chart.repo_url.clone(),
                        ..Chart::default()
                    }),
                }
            }
            Some(freight)
        };
        let requests = self.stage?.spec.requested_freight.iter();
        requests.map(|it| of_warehouse(&it.origin.name)).collect()
    }
}

/// The first of `path` that `record`, which is called `name`, does not have.
fn field(record: &Value, name: &str, path: &[&str]) -> Option<(usize, Finding)> {
    let (Value::Record(fields), [first, rest @ ..]) = (record, path) else {
        return None;
    };
    match fields.get(*first) {
        Some(inner) => {
            let missing = field(inner, &format!("{name}.{first}"), rest);
            missing.map(|(length, finding)| (length + 1, finding))
        }
        None => {
            let finding = Finding::new(format!("`{name}` has no field `{first}`"));
            Some((2, finding.hint(did_you_mean(first, fields.keys()))?))
        }
    }
}
