//! The generic receiver, whose actions say what any request is to refresh.

mod request;

use std::collections::HashSet;

use axum::http::StatusCode;
use axum::http::request::Parts;
use towpath_engine::{Task, Work};
use towpath_model::{
    IndexKey, IndexOperator, Parsed, Project, Requirement, Selector, Warehouse, WebhookAction,
    WebhookTarget, WebhookTargetKind,
};

use self::request::Request;
pub use self::request::receiver_reference;
use super::directory::Directory;
use super::repository::Repository;
use super::scope::Scope;
use crate::problem::Problem;

/// An action that cannot be evaluated does not stop the others. The error is the first one's.
pub(super) fn act(
    actions: &[WebhookAction],
    parts: &Parts,
    body: serde_json::Value,
    scope: &mut Scope<'_>,
) -> Result<(), Problem> {
    let (request, mut first_fault) = (Request::new(parts, body), None);
    for (index, action) in actions.iter().enumerate() {
        match targets(action, &request) {
            Ok(targets) => targets.iter().try_for_each(|it| it.refresh(scope))?,
            Err(fault) => first_fault = first_fault.or(Some(format!("actions[{index}].{fault}"))),
        }
    }
    first_fault.map_or(Ok(()), |it| {
        Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, it))
    })
}

fn targets(action: &WebhookAction, request: &Request<'_>) -> Result<Vec<Target>, String> {
    let request = (request.with(&action.parameters)).map_err(|it| format!("parameters.{it}"))?;
    if let Some(when) = &action.when_expression
        && !request
            .satisfies(when)
            .map_err(|it| format!("whenExpression: {it}"))?
    {
        return Ok(Vec::new());
    }
    let evaluate = |(index, written)| {
        Target::of(written, &request)
            .map_err(|it| format!("targetSelectionCriteria[{index}]: {it}"))
    };
    (action
        .target_selection_criteria
        .iter()
        .enumerate()
        .map(evaluate))
    .collect()
}

/// A [`WebhookTarget`] with its expressions evaluated.
struct Target {
    kind: WebhookTargetKind,
    /// Never read as a pattern, since a request may choose it.
    name: Option<String>,
    labels: Selector,
    /// What each index is asked about, and whether a Warehouse has to be there or must not be.
    indices: Vec<(Vec<Repository>, bool)>,
}

impl Target {
    fn of(written: &WebhookTarget, request: &Request<'_>) -> Result<Self, String> {
        let text = |template: &Parsed<_>| request.text(template);
        let mut labels = Selector::default();
        for (key, value) in &written.label_selector.match_labels {
            labels.match_labels.insert(key.clone(), text(value)?);
        }
        for rule in &written.label_selector.match_expressions {
            labels.match_expressions.push(Requirement {
                key: rule.key.clone(),
                operator: rule.operator,
                values: rule.values.iter().map(text).collect::<Result<_, _>>()?,
            });
        }
        let mut indices = Vec::new();
        for rule in &written.index_selector.match_indices {
            let repositories = match rule.key {
                IndexKey::SubscribedUrls => Repository::any(&text(&rule.value)?).to_vec(),
                IndexKey::ReceiverPaths => Vec::new(),
            };
            indices.push((repositories, rule.operator == IndexOperator::Equals));
        }
        Ok(Self {
            kind: written.kind,
            name: written.name.as_ref().map(text).transpose()?,
            labels,
            indices,
        })
    }

    fn refresh(&self, scope: &mut Scope<'_>) -> Result<(), Problem> {
        if self.kind == WebhookTargetKind::Promotion {
            return scope.resume(|it| {
                self.name
                    .as_ref()
                    .is_none_or(|name| *name == it.metadata.name)
                    && self.labels.matches(&it.metadata)
            });
        }
        for project in &scope.projects {
            let chosen = self.warehouses(project, scope.directory).into_iter();
            (scope.work)
                .extend(chosen.map(|it| Work::new(project.name(), Task::Refresh, it.name())));
        }
        Ok(())
    }

    fn warehouses<'a>(&self, project: &'a Project, directory: &Directory) -> Vec<&'a Warehouse> {
        let subscribers = |repositories: &[Repository]| {
            let found = repositories
                .iter()
                .flat_map(|it| directory.subscriptions(project, it));
            Vec::from_iter(found.map(|(warehouse, _)| warehouse))
        };
        // Only a selector that asks for nothing in particular has to go through them all.
        let required = self.indices.iter().find(|(_, is_required)| *is_required);
        let mut found = match (
            &self.name,
            required,
            self.labels.match_labels.first_key_value(),
        ) {
            (Some(name), ..) => Vec::from_iter(project.warehouses.get(name)),
            (_, Some((repositories, _)), _) => subscribers(repositories),
            (.., Some((key, value))) => directory.labelled(project, key, value),
            _ => project.warehouses.values().collect(),
        };
        for (repositories, is_required) in &self.indices {
            let listed: HashSet<_> = subscribers(repositories)
                .into_iter()
                .map(Warehouse::name)
                .collect();
            found.retain(|it| listed.contains(it.name()) == *is_required);
        }
        found.retain(|it| self.labels.matches(&it.metadata));
        found
    }
}
