//! What a resource must satisfy beyond having the right types.

use std::collections::HashSet;

use regex::Regex;

use super::config::check_expressions;
use super::document::Document;
use super::kind::Kind;
use crate::data::FieldPath;
use crate::decide::CredentialKind;
use crate::{FreightSpec, Meta, Secret, SelectionPolicy, StageSpec, Step};

pub(super) fn names(kind: Kind, metadata: &Meta, document: &Document<'_>) -> bool {
    let fault = [("name", &metadata.name), ("namespace", &metadata.namespace)]
        .into_iter()
        .filter(|(key, name)| !name.is_empty() || (*key == "name" && kind != Kind::Freight))
        .find_map(|(key, name)| Some((key, name_fault(key, name)?)));
    if let Some((key, message)) = &fault {
        document.error(&FieldPath::of("metadata").key(key), message);
    }
    fault.is_none()
}

/// Names end up in lock files, branches and commit trailers, so they follow Kubernetes' rule.
pub(super) fn name_fault(key: &str, name: &str) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_valid = name.len() <= 253
        && name.starts_with(is_plain)
        && name.ends_with(is_plain)
        && name.chars().all(|c| is_plain(c) || c == '-' || c == '.');
    let rule = "use lower-case letters and digits, with `-` or `.` between them";
    (!is_valid).then(|| format!("`{name}` is not a valid {key}: {rule}"))
}

pub(super) fn stage(spec: &StageSpec, document: &Document<'_>) {
    let list = FieldPath::of("spec.requestedFreight");
    if spec.requested_freight.is_empty() {
        document.error(
            &list,
            "a Stage must request Freight from at least one Warehouse",
        );
    }
    let mut seen = HashSet::new();
    for (index, request) in spec.requested_freight.iter().enumerate() {
        let (path, sources) = (list.index(index).key("sources"), &request.sources);
        if !seen.insert(&request.origin.name) {
            let message = format!("Freight from `{}` is requested twice", request.origin.name);
            document.error(&list.index(index), message);
        }
        if !sources.direct && sources.stages.is_empty() {
            document.warn(
                &path,
                "no Freight can arrive: set `direct: true` or list `stages`",
            );
        }
        if sources.direct && sources.required_soak_time.is_some() {
            let message = "`requiredSoakTime` has no effect, as Freight also arrives directly";
            document.warn(&path.key("requiredSoakTime"), message);
        }
        if sources.auto_promotion_options.selection_policy == SelectionPolicy::MatchUpstream
            && (sources.direct || sources.stages.len() != 1)
        {
            let message = "MatchUpstream needs exactly one upstream Stage, and no `direct`";
            document.error(&path.key("autoPromotionOptions"), message);
        }
    }
    if spec.promotion_template_ref.is_some() && !spec.steps().is_empty() {
        let message = "give either `promotionTemplateRef` or steps of its own";
        document.error(&FieldPath::of("spec.promotionTemplateRef"), message);
    }
    for (path, argument) in spec.verification.arguments() {
        check_expressions(&argument.value, &path, document);
    }
    if !spec.targets.is_empty() {
        let message = "`targets` is not supported, so this Stage stays shut";
        document.warn(&FieldPath::of("spec.targets"), message);
    }
}

pub(super) fn has_steps(steps: &[Step], what: &str, document: &Document<'_>) {
    if steps.is_empty() {
        let message = format!("a {what} needs at least one step");
        document.error(&FieldPath::of("spec.steps"), message);
    }
}

pub(super) fn freight(spec: &FreightSpec, document: &Document<'_>) {
    if spec.artifacts().next().is_none() {
        document.error(
            &FieldPath::default(),
            "Freight needs at least one commit, image or chart",
        );
    }
    if spec
        .artifacts()
        .any(|artifact| artifact.version().is_empty())
    {
        let message =
            "each commit needs an id, each image a tag or digest, and each chart a version";
        document.error(&FieldPath::default(), message);
    }
}

pub(super) fn credential(secret: &Secret, document: &Document<'_>) {
    let Some(label) = secret.credential_type().filter(|label| *label != "generic") else {
        return;
    };
    let (name, path) = (&secret.metadata.name, FieldPath::of("metadata.name"));
    let labels = CredentialKind::ALL.map(CredentialKind::label);
    if !labels.contains(&label) {
        let message = format!("the cred-type `{label}` is none of git, image, helm and generic");
        return document.warn(&FieldPath::of("metadata.labels"), message);
    }
    match secret.field("repoURL") {
        None => document.warn(
            &path,
            format!("Secret `{name}` has no `repoURL`, so it is never used"),
        ),
        Some(url) if secret.field("repoURLIsRegex") == Some("true") => {
            if let Err(error) = Regex::new(url) {
                document.error(&path, format!("the `repoURL` of Secret `{name}`: {error}"));
            }
        }
        Some(_) => {}
    }
}

pub(super) fn shard(name: &str, document: &Document<'_>) {
    if !name.is_empty() {
        let message = "`shard` has no effect: only a controller has shards";
        document.needs_controller(&FieldPath::of("spec.shard"), message);
    }
}
