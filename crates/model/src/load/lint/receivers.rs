//! Webhook receivers: their names, their Secrets, and what a generic one selects.

use towpath_expr::Mention;

use crate::data::{self, Data, FieldPath};
use crate::load::checks::name_fault;
use crate::load::document::Document;
use crate::load::kind::Kind;
use crate::load::loader::Source;
use crate::{
    IndexKey, Manifests, Project, RECEIVER_FUNCTIONS, RECEIVER_VARIABLES, TargetLabels,
    WebhookAction, WebhookReceiver, WebhookSender, WebhookTarget, WebhookTargetKind, did_you_mean,
};

pub(super) fn check(manifests: &Manifests, source: &Source<'_>) {
    let project = manifests.projects.get(&source.metadata.namespace);
    let all = match (source.kind, project) {
        (Kind::Project | Kind::ProjectConfig, Some(project)) => &project.config.webhook_receivers,
        (Kind::ClusterConfig, _) => &manifests.cluster_config.webhook_receivers,
        _ => return,
    };
    let (document, list) = (&source.document, FieldPath::of("spec.webhookReceivers"));
    let spec = document.part("spec");
    let written = spec.get("webhookReceivers").map_or(&[][..], Data::items);
    if !written.is_empty() {
        let message = "`webhookReceivers` has no effect: only `towpath serve` receives webhooks";
        document.needs_server(&list, message);
    }
    for (index, data) in written.iter().enumerate() {
        let path = list.index(index);
        let Ok(WebhookReceiver { name, sender }) = data::decode(data, &path).value else {
            continue;
        };
        if let Some(fault) = name_fault("name", &name) {
            document.error(&path.key("name"), fault);
        } else if all.iter().filter(|it| it.name == name).count() > 1 {
            let message = format!("more than one receiver is called `{name}`");
            document.error(&path.key("name"), message);
        }
        let path = path.key(sender.name());
        secret(
            manifests,
            project,
            &sender,
            &path.key("secretRef"),
            document,
        );
        if let WebhookSender::Generic(generic) = &sender {
            if generic.actions.is_empty() {
                document.warn(&path, "this receiver does nothing, as it has no `actions`");
            }
            for (index, it) in generic.actions.iter().enumerate() {
                action(it, &path.key("actions").index(index), document);
            }
        }
    }
}

fn secret(
    manifests: &Manifests,
    project: Option<&Project>,
    sender: &WebhookSender,
    path: &FieldPath,
    document: &Document<'_>,
) {
    match manifests.receiver_secret(project, sender) {
        Err(fault) => document.undefined(path, fault),
        Ok(secret) if secret.len() < WebhookReceiver::SHORTEST_SECRET => document.undefined(
            path,
            "this secret is so short that the receiver's URL could be guessed; \
             `openssl rand -hex 24` makes a good one",
        ),
        Ok(_) => {}
    }
}

fn action(action: &WebhookAction, path: &FieldPath, document: &Document<'_>) {
    if let Some(when) = &action.when_expression {
        let enclosed = format!("${{{{ {when}\n}}}}");
        expressions(&enclosed, action, &path.key("whenExpression"), document);
    }
    for (name, value) in &action.parameters {
        let (path, value) = (path.key("parameters").key(name), value.to_string());
        names(&value, &["request"], None, &path, document);
    }
    if action.target_selection_criteria.is_empty() {
        let message = "this action does nothing, as it has no `targetSelectionCriteria`";
        document.warn(path, message);
    }
    for (index, it) in action.target_selection_criteria.iter().enumerate() {
        let path = path.key("targetSelectionCriteria").index(index);
        target(it, action, &path, document);
    }
}

fn target(
    target: &WebhookTarget,
    action: &WebhookAction,
    path: &FieldPath,
    document: &Document<'_>,
) {
    let (labels, indices) = (&target.label_selector, &target.index_selector.match_indices);
    if target.name.is_none() && *labels == TargetLabels::default() && indices.is_empty() {
        document.error(
            path,
            "give a `name`, a `labelSelector` or an `indexSelector`",
        );
    }
    if target.kind == WebhookTargetKind::Promotion && !indices.is_empty() {
        let message = "only Warehouses have an index; select a Promotion by name or labels";
        document.error(&path.key("indexSelector"), message);
    } else if indices.iter().any(|it| it.key == IndexKey::ReceiverPaths) {
        let message = "no Warehouse has `receiverPaths`; did you mean `subscribedURLs`?";
        document.warn(&path.key("indexSelector"), message);
    }
    let listed = labels.match_expressions.iter().flat_map(|it| &it.values);
    let label_values = labels.match_labels.values().chain(listed);
    let templates = (target.name.iter().map(|it| ("name", it)))
        .chain(label_values.map(|it| ("labelSelector", it)))
        .chain(indices.iter().map(|it| ("indexSelector", &it.value)));
    for (field, template) in templates {
        expressions(&template.to_string(), action, &path.key(field), document);
    }
}

fn expressions(text: &str, action: &WebhookAction, path: &FieldPath, document: &Document<'_>) {
    let variables = Vec::from_iter(RECEIVER_VARIABLES.names());
    names(text, &variables, Some(action), path, document);
}

/// Reports what `text` reads or calls that no request will define.
fn names(
    text: &str,
    variables: &[&str],
    action: Option<&WebhookAction>,
    path: &FieldPath,
    document: &Document<'_>,
) {
    let require = |what: &str, name: &str, known: &[&str]| {
        if !known.contains(&name) {
            let hint = did_you_mean(name, known);
            document.unrunnable(path, format!("there is no {what} `{name}` here{hint}"));
        }
    };
    let parameters = action.iter().flat_map(|it| it.parameters.keys());
    let parameters = Vec::from_iter(parameters.map(String::as_str));
    let functions = Vec::from_iter(RECEIVER_FUNCTIONS.names());
    for (_, mention) in Data::String(text.to_owned()).mentions(path) {
        match mention {
            Mention::Call(name, _) => require("function", &name, &functions),
            Mention::Read(read) => match &read[..] {
                [request, field, ..] if request == "request" => {
                    require("field of the request", field, &["body"]);
                }
                [params, name, ..] if params == "params" && action.is_some() => {
                    require("parameter", name, &parameters);
                }
                [variable, ..] => require("variable", variable, variables),
                [] => {}
            },
            Mention::Doubt(_) | Mention::Field(..) | Mention::Comparison(..) => {}
        }
    }
}
