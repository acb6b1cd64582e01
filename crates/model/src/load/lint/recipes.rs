//! Goes through a recipe as a promotion would, into its template and tasks, keeping track of what
//! each expression could see.

use std::collections::HashSet;

use super::expressions::{Finding, Sight};
use crate::data::{Data, FieldPath};
use crate::decide::{self, DEEPEST_CALL, RecipeError};
use crate::load::document::Document;
use crate::load::kind::Kind;
use crate::load::loader::{Loader, Source};
use crate::{
    Meta, Project, PromotionTemplate, Stage, Step, TaskKind, TaskReference, TemplateReference, Var,
    did_you_mean,
};

/// A place and what is wrong there. A task that many Stages call is reported once.
pub(super) type Reported = HashSet<(String, String)>;

/// Where something is written.
#[derive(Clone)]
struct Spot<'a> {
    document: &'a Document<'a>,
    path: FieldPath,
    /// It is in a built-in template, and so is reported where that is named.
    is_built_in: bool,
}

impl<'a> Spot<'a> {
    fn new(document: &'a Document<'a>, path: &str) -> Self {
        Self {
            document,
            path: FieldPath::of(path),
            is_built_in: false,
        }
    }

    fn under(&self, rest: &FieldPath) -> Self {
        let mut spot = self.clone();
        if !self.is_built_in {
            spot.path = self.path.join(rest);
        }
        spot
    }

    fn key(&self, key: &str) -> Self {
        self.under(&FieldPath::default().key(key))
    }

    fn item(&self, key: &str, index: usize) -> Self {
        self.under(&FieldPath::default().key(key).index(index))
    }
}

struct Walk<'a, 'r> {
    loader: &'a Loader<'a>,
    /// Empty, with no name, for a cluster's task or template on its own.
    project: &'a Project,
    source: &'a Source<'a>,
    sight: Sight<'a>,
    calls: Vec<TaskReference>,
    steps_seen: usize,
    reported: &'r mut Reported,
}

/// Does nothing for a resource with no steps.
pub(super) fn check(loader: &Loader<'_>, source: &Source<'_>, reported: &mut Reported) {
    let (manifests, name, no_project) =
        (&loader.manifests, &source.metadata.name, Project::default());
    let project = (manifests.projects.get(&source.metadata.namespace)).unwrap_or(&no_project);
    let stage = project
        .stages
        .get(name)
        .filter(|_| source.kind == Kind::Stage);
    let mut walk = Walk {
        loader,
        project,
        source,
        sight: Sight::new(loader.catalog, project, stage),
        calls: Vec::new(),
        steps_seen: 0,
        reported,
    };
    let spec = Spot::new(&source.document, "spec");
    let (kind, task) = match source.kind {
        Kind::Stage => return walk.stage(&project.stages[name]),
        Kind::PromotionTemplate => return walk.template(&project.templates[name], &spec, &[]),
        Kind::ClusterPromotionTemplate => {
            return walk.template(&manifests.cluster_templates[name], &spec, &[]);
        }
        Kind::PromotionTask => (TaskKind::PromotionTask, &project.tasks[name]),
        Kind::ClusterPromotionTask => (
            TaskKind::ClusterPromotionTask,
            &manifests.cluster_tasks[name],
        ),
        _ => return,
    };
    let name = name.clone();
    walk.sight.task = Some(name.clone());
    walk.calls.push(TaskReference { name, kind });
    walk.vars(&task.spec.vars, &spec);
    walk.steps(&task.spec.steps, &spec);
}

impl<'a> Walk<'a, '_> {
    fn stage(&mut self, stage: &'a Stage) {
        let document = &self.source.document;
        let inline = Spot::new(document, "spec.promotionTemplate.spec");
        self.vars(&stage.spec.vars, &Spot::new(document, "spec"));
        for (path, argument) in stage.spec.verification.arguments() {
            let spot = Spot::new(document, "spec");
            self.read(&argument.value, &Spot { path, ..spot });
        }
        self.vars(&stage.spec.promotion_template.spec.vars, &inline);
        match &stage.spec.promotion_template_ref {
            Some(reference) => self.named_template(stage, reference),
            None => self.steps(stage.spec.steps(), &inline),
        }
    }

    fn named_template(&mut self, stage: &Stage, reference: &TemplateReference) {
        let document = &self.source.document;
        let named = Spot::new(document, "spec.promotionTemplateRef");
        let kinds = [
            (Kind::PromotionTemplate, self.project.name()),
            (Kind::ClusterPromotionTemplate, ""),
        ];
        let mut sources = (kinds.iter())
            .filter_map(|(kind, project)| self.loader.find(*kind, project, &reference.name));
        if sources.clone().any(|source| !source.is_loaded) {
            return;
        }
        let template = match decide::template(reference, self.project, &self.loader.manifests) {
            Ok(template) => template,
            Err(unknown) => return document.undefined(&named.path, unknown),
        };

        let given = decide::stage_vars(stage);
        let spot_of = |name: &str| match stage.spec.vars.iter().rposition(|var| var.name == name) {
            Some(index) => FieldPath::of("spec.vars").index(index),
            None => named.path.clone(),
        };
        for error in decide::fill_in(template, &mut given.clone()) {
            match &error {
                RecipeError::WrongType { name, .. } => document.unrunnable(&spot_of(name), &error),
                _ if self.source.pipeline.is_some() => {
                    document.unrunnable(&FieldPath::of("metadata.name"), &error)
                }
                _ => document.unrunnable(&named.path, &error),
            }
        }
        let parameters = template.spec.parameters.iter().map(|it| &it.name);
        for (name, hint) in misspelt(&given, parameters.collect()) {
            let template = template.name();
            let message = format!("the template `{template}` has no parameter `{name}`{hint}");
            document.undefined(&spot_of(name), message);
        }

        let spec = match sources.find(|source| source.metadata == template.metadata) {
            Some(source) => Spot::new(&source.document, "spec"),
            None => Spot {
                is_built_in: true,
                ..named
            },
        };
        self.template(template, &spec, &given);
    }

    fn template(&mut self, template: &'a PromotionTemplate, spec: &Spot<'_>, given: &[Var]) {
        for (index, parameter) in template.spec.parameters.iter().enumerate() {
            if given.iter().all(|var| var.name != parameter.name) {
                self.read(
                    &parameter.default,
                    &spec.item("parameters", index).key("default"),
                );
                self.sight.vars.push(&parameter.name);
            }
        }
        self.vars(&template.spec.vars, spec);
        self.steps(&template.spec.steps, spec);
    }

    fn vars(&mut self, vars: &'a [Var], owner: &Spot<'_>) {
        for (index, var) in vars.iter().enumerate() {
            self.var(var, &owner.item("vars", index));
        }
    }

    fn var(&mut self, var: &'a Var, spot: &Spot<'_>) {
        self.read(&var.value, &spot.key("value"));
        self.sight.vars.push(&var.name);
    }

    fn steps(&mut self, steps: &'a [Step], owner: &Spot<'_>) {
        for (index, step) in steps.iter().enumerate() {
            self.steps_seen += 1;
            if self.steps_seen > Step::LIMIT {
                return self.refuse(&RecipeError::TooLong);
            }
            let outer = (self.sight.vars.len(), self.sight.condition.len());
            self.sight.later = (steps, index);
            self.step(
                step,
                &decide::alias_of(step, index),
                &owner.item("steps", index),
            );
            self.sight.vars.truncate(outer.0);
            self.sight.condition.truncate(outer.1);
        }
    }

    fn step(&mut self, step: &'a Step, alias: &str, spot: &Spot<'_>) {
        let alias = Step::alias_within(self.sight.task.as_deref(), alias);
        let condition = step.condition.clone().map(Data::String);
        self.sight
            .condition
            .extend(condition.as_ref().map(Data::doubts));
        if let Some(each) = &step.for_each {
            self.read(&each.items, &spot.key("forEach"));
            self.sight.vars.push(&each.variable);
        }
        match &step.task {
            Some(reference) => self.call(step, reference, &alias, spot),
            None => {
                self.vars(&step.vars, spot);
                self.read(&condition.unwrap_or_default(), &spot.key("if"));
                self.read(&step.config, &spot.key("config"));
                self.sight.add_outputs(&alias, step);
            }
        }
        if step.for_each.is_some() {
            self.sight.outputs.insert(alias, None);
        }
    }

    fn call(&mut self, call: &'a Step, reference: &TaskReference, alias: &str, spot: &Spot<'_>) {
        let Some((task, spec)) = self.task(reference, spot) else {
            self.vars(&call.vars, spot);
            self.sight.outputs.insert(alias.to_owned(), None);
            return;
        };
        for (name, hint) in misspelt(
            &call.vars,
            task.spec.vars.iter().map(|it| &it.name).collect(),
        ) {
            let message = format!("the task `{}` has no variable `{name}`{hint}", task.name());
            spot.document.undefined(&spot.key("vars").path, message);
        }
        let visible = self.sight.vars.iter().copied().collect();
        let [early, late] = decide::task_defaults(task, call, &visible).unwrap_or_else(|missing| {
            if self.sight.stage.is_some() {
                self.report(spot, &Finding::depending_on_stage(missing.to_string()));
            }
            [task.spec.vars.iter().collect(), Vec::new()]
        });
        let caller = self.sight.task.replace(alias.to_owned());
        let default = |walk: &mut Self, var: &'a Var| {
            let index = task.spec.vars.iter().position(|it| std::ptr::eq(it, var));
            walk.var(var, &spec.item("vars", index.unwrap_or_default()));
        };
        early.into_iter().for_each(|var| default(self, var));
        self.sight.task.clone_from(&caller);
        self.vars(&call.vars, spot);
        late.into_iter().for_each(|var| default(self, var));
        let condition = call.condition.clone().map(Data::String);
        self.read(&condition.unwrap_or_default(), &spot.key("if"));

        self.sight.task = Some(alias.to_owned());
        self.sight
            .outputs
            .insert(alias.to_owned(), Some(Vec::new()));
        self.calls.push(reference.clone());
        self.steps(&task.spec.steps, &spec);
        self.calls.pop();
        self.sight.task = caller;
    }

    /// The task and where its `spec` is, if it can be gone into.
    fn task(
        &mut self,
        reference: &TaskReference,
        call: &Spot<'_>,
    ) -> Option<(&'a crate::PromotionTask, Spot<'a>)> {
        if let Some(cycle) = decide::cycle(self.calls.iter(), reference) {
            call.document.unrunnable(&call.key("task").path, cycle);
            return None;
        }
        if self.calls.len() == DEEPEST_CALL {
            self.refuse(&RecipeError::TooDeep);
            return None;
        }
        let Meta { name: project, .. } = &self.project.metadata;
        let source = match reference.kind {
            TaskKind::PromotionTask if project.is_empty() => return None,
            TaskKind::PromotionTask => {
                self.loader
                    .find(Kind::PromotionTask, project, &reference.name)
            }
            TaskKind::ClusterPromotionTask => {
                self.loader
                    .find(Kind::ClusterPromotionTask, "", &reference.name)
            }
        };
        match (
            decide::task(reference, self.project, &self.loader.manifests),
            source,
        ) {
            (Ok(task), Some(source)) => return Some((task, Spot::new(&source.document, "spec"))),
            (Err(unknown), None) => call.document.undefined(&call.path, unknown),
            // It is faulty, and has been reported.
            _ => {}
        }
        None
    }

    fn read(&mut self, data: &Data, spot: &Spot<'_>) {
        for (path, finding) in self.sight.check(data) {
            self.report(&spot.under(&path), &finding);
        }
    }

    fn report(&mut self, spot: &Spot<'_>, finding: &Finding) {
        let Finding { text, hint, .. } = finding;
        if !(self.reported).insert((spot.document.place(&spot.path), text.clone())) {
            return;
        }
        let is_shared =
            self.source.pipeline.is_some() || !std::ptr::eq(spot.document, &self.source.document);
        let occasion = match self
            .sight
            .stage
            .filter(|_| finding.depends_on_stage && is_shared)
        {
            Some(stage) => format!("for Stage `{}`, ", stage.name()),
            None => String::new(),
        };
        let within = if spot.is_built_in {
            "in this template, "
        } else {
            ""
        };
        (spot.document).undefined(&spot.path, format!("{occasion}{within}{text}{hint}"));
    }

    fn refuse(&self, error: &RecipeError) {
        let document = &self.source.document;
        document.unrunnable(&FieldPath::of("metadata.name"), error);
    }
}

/// Those of `given` that are not declared but are close to one that was left unset, with the hint.
fn misspelt<'a>(given: &'a [Var], declared: Vec<&String>) -> Vec<(&'a str, String)> {
    let unset = || (declared.iter()).filter(|name| given.iter().all(|var| var.name != ***name));
    let names = given.iter().map(|var| &var.name);
    let strange = names.filter(|it| {
        !declared.contains(it) && !["pipeline", "stage", "item"].contains(&it.as_str())
    });
    let hinted = strange.map(|name| (name.as_str(), did_you_mean(name, unset())));
    hinted.filter(|(_, hint)| !hint.is_empty()).collect()
}
