//! What a resource must satisfy beyond having the right types.

use std::collections::HashSet;

use regex::Regex;
use towpath_version::Range;

use super::config::check_expressions;
use super::document::{Document, Kind};
use crate::data::FieldPath;
use crate::decide::CredentialKind;
use crate::url::ImageReference;
use crate::{
    ChartSubscription, CommitStrategy, FreightSpec, GitSubscription, ImageStrategy,
    ImageSubscription, Meta, Secret, SelectionPolicy, Source, StageSpec, Step, WarehouseSpec,
};

/// Names end up in lock files, branches and commit trailers, so they follow Kubernetes' rule.
pub(super) fn names(kind: Kind, metadata: &Meta, document: &Document<'_>) -> bool {
    let is_valid = |name: &str| {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        name.len() <= 253
            && name.starts_with(is_plain)
            && name.ends_with(is_plain)
            && name.chars().all(|c| is_plain(c) || c == '-' || c == '.')
    };
    let fault = [("name", &metadata.name), ("namespace", &metadata.namespace)]
        .into_iter()
        .filter(|(key, name)| !name.is_empty() || (*key == "name" && kind != Kind::Freight))
        .find(|(_, name)| !is_valid(name));
    if let Some((key, name)) = fault {
        let rule = "use lower-case letters and digits, with `-` or `.` between them";
        document.error(
            &FieldPath::of("metadata").key(key),
            format!("`{name}` is not a valid {key}: {rule}"),
        );
    }
    fault.is_none()
}

pub(super) fn warehouse(spec: &WarehouseSpec, document: &Document<'_>) {
    let list = FieldPath::of("spec.subscriptions");
    if spec.subscriptions.is_empty() {
        document.error(&list, "a Warehouse needs at least one subscription");
    }
    let mut seen = HashSet::new();
    for (index, subscription) in spec.subscriptions.iter().enumerate() {
        let path = list.index(index);
        if !seen.insert(subscription.source.identity()) {
            document.error(
                &path,
                format!("{} is subscribed to twice", subscription.source),
            );
        }
        match &subscription.source {
            Source::Git(git) => git_subscription(git, &path.key("git"), document),
            Source::Image(image) => image_subscription(image, &path.key("image"), document),
            Source::Chart(chart) => chart_subscription(chart, &path.key("chart"), document),
        }
    }
}

fn git_subscription(git: &GitSubscription, path: &FieldPath, document: &Document<'_>) {
    let strategy = git.commit_selection_strategy;
    let follows_branch = strategy == CommitStrategy::NewestFromBranch;
    let unused = [
        ("branch", git.branch.is_some() && !follows_branch),
        ("since", git.since.is_some() && !follows_branch),
        (
            "semverConstraint",
            git.semver_constraint.is_some() && strategy != CommitStrategy::SemVer,
        ),
        (
            "allowTagsRegexes",
            !git.allow_tags_regexes.is_empty() && follows_branch,
        ),
        (
            "ignoreTagsRegexes",
            !git.ignore_tags_regexes.is_empty() && follows_branch,
        ),
    ];
    report_unused(&unused, &format!("{strategy:?}"), path, document);
}

fn image_subscription(image: &ImageSubscription, path: &FieldPath, document: &Document<'_>) {
    let reference = ImageReference::parse(&image.repo_url);
    if image.repo_url.contains("://") || reference.repository != image.repo_url {
        let message = "give the image's name alone, with no scheme, credentials, tag or digest";
        document.error(&path.key("repoURL"), message);
    }
    let strategy = image.image_selection_strategy;
    match (strategy, &image.constraint) {
        (ImageStrategy::SemVer, Some(range)) => {
            if let Err(error) = Range::parse(range) {
                document.error(&path.key("constraint"), error);
            }
        }
        (ImageStrategy::Digest, None) => {
            document.error(
                path,
                "the Digest strategy needs a `constraint`: the tag to follow",
            );
        }
        _ => {}
    }
    let follows_tag = strategy == ImageStrategy::Digest;
    let unused = [
        (
            "constraint",
            image.constraint.is_some() && !follows_tag && strategy != ImageStrategy::SemVer,
        ),
        ("cacheByTag", image.cache_by_tag && follows_tag),
        (
            "allowTagsRegexes",
            !image.allow_tags_regexes.is_empty() && follows_tag,
        ),
        (
            "ignoreTagsRegexes",
            !image.ignore_tags_regexes.is_empty() && follows_tag,
        ),
    ];
    report_unused(&unused, &format!("{strategy:?}"), path, document);
}

fn report_unused(
    fields: &[(&str, bool)],
    strategy: &str,
    path: &FieldPath,
    document: &Document<'_>,
) {
    for (key, _) in fields.iter().filter(|(_, is_unused)| *is_unused) {
        document.warn(
            &path.key(key),
            format!("`{key}` has no effect with the {strategy} strategy"),
        );
    }
}

fn chart_subscription(chart: &ChartSubscription, path: &FieldPath, document: &Document<'_>) {
    match (
        chart.repo_url.split_once("://").map(|(scheme, _)| scheme),
        &chart.name,
    ) {
        (Some("oci"), None) | (Some("http" | "https"), Some(_)) => {}
        (Some("oci"), Some(_)) => {
            document.error(
                &path.key("name"),
                "an oci:// address already names the chart",
            );
        }
        (Some("http" | "https"), None) => {
            document.error(path, "a chart in an HTTP repository needs a `name`");
        }
        _ => document.error(
            &path.key("repoURL"),
            "expected an https://, http:// or oci:// address",
        ),
    }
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
