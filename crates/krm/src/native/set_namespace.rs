//! `set-namespace`

use std::collections::{BTreeSet, HashSet};

use serde::Deserialize;
use towpath_edit::{Data, Path, Value};

use super::config::{Config, Form, given, invalid};
use super::names::check_namespace;
use super::object::{Object, path_of, text_at};
use super::scope::effective_namespace;
use crate::{Finding, Severity};

/// The name of the ConfigMap in `package-context.yaml`.
const PACKAGE_CONTEXT: &str = "kptfile.kpt.dev";
const DEPENDS_ON: &str = "config.kubernetes.io/depends-on";
/// `group|kind|namespace|name`, as they were in the package that this one was made from.
const UPSTREAM: &str = "internal.kpt.dev/upstream-identifier";
const RBAC: &str = "rbac.authorization.k8s.io";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct SetNamespace {
    namespace: Option<String>,
    namespace_matcher: Option<String>,
}

struct Move {
    /// `None` moves every namespace.
    from: Option<String>,
    to: String,
}

pub(super) fn run(objects: &mut [Object], config: &Config) -> Result<Vec<Finding>, String> {
    let change = Move::read(config)?;
    check_namespace(&change.to)?;
    let mut objects = Vec::from_iter(objects.iter_mut().filter(|it| !it.is_local_config()));
    let namespaced = || (objects.iter()).filter_map(|it| Some((it, effective_namespace(it)?)));

    let origins = BTreeSet::from_iter(namespaced().filter_map(|(it, _)| upstream(it, 2)));
    if change.from.is_none() && origins.len() > 1 {
        let origins = Vec::from_iter(origins).join(", ");
        return Err(format!(
            "the resources come from several namespaces ({origins}): say which to replace in `namespaceMatcher`"
        ));
    }
    let moved: HashSet<_> = namespaced()
        .filter(|(it, namespace)| change.takes(namespace, upstream(it, 2)))
        .map(|(it, namespace)| {
            format!(
                "{}/namespaces/{namespace}/{}/{}",
                it.group(),
                it.kind(),
                it.name()
            )
        })
        .collect();

    let (mut findings, mut matched) = (Vec::new(), false);
    for object in &mut objects {
        let fields = change.fields(object).into_iter();
        let mut edits = Vec::from_iter(fields.map(|path| (path, Value::from(change.to.as_str()))));
        matched |= !edits.is_empty();
        edits.extend(change.dependencies(object, &moved));
        let changed = object.set_all(&edits)?;
        findings.extend(object.updates(&changed));
    }
    if !matched {
        findings.push(Finding::new(
            Severity::Warning,
            "no resource has a namespace to replace",
        ));
    }
    Ok(findings)
}

impl Move {
    fn read(config: &Config) -> Result<Self, String> {
        let written = match config.either::<SetNamespace>(&["SetNamespace"])? {
            Form::Own(own) => own,
            // Its other keys are there for other functions.
            Form::ConfigMap(mut data) if config.name() == PACKAGE_CONTEXT => SetNamespace {
                namespace: given(data.0.swap_remove("namespace")).or(data.0.swap_remove("name")),
                namespace_matcher: data.0.swap_remove("namespaceMatcher"),
            },
            Form::ConfigMap(data) => data.parse()?,
        };
        Ok(Self {
            from: given(written.namespace_matcher),
            to: given(written.namespace).ok_or_else(|| invalid("it gives no `namespace`"))?,
        })
    }

    fn takes(&self, namespace: &str, origin: Option<&str>) -> bool {
        (self.from.as_deref()).is_none_or(|from| from == namespace || Some(from) == origin)
    }

    /// The fields that are to hold the new namespace.
    fn fields(&self, object: &Object) -> Vec<Path> {
        let own = effective_namespace(object);
        let mut paths = Vec::new();
        if own.is_some_and(|own| self.takes(own, upstream(object, 2))) {
            paths.push(path_of(&["metadata", "namespace"]));
        }
        let moves_itself = !paths.is_empty();
        let mut if_set = |keys: &[&str], origin| {
            if text_at(object.root(), keys).is_some_and(|it| self.takes(it, origin)) {
                paths.push(path_of(keys));
            }
        };
        match (object.group(), object.kind()) {
            ("", "Namespace") => if_set(&["metadata", "name"], upstream(object, 3)),
            ("apiextensions.k8s.io", "CustomResourceDefinition") => {
                if_set(
                    &[
                        "spec",
                        "conversion",
                        "webhook",
                        "clientConfig",
                        "service",
                        "namespace",
                    ],
                    None,
                );
            }
            ("apiregistration.k8s.io", "APIService") => {
                if_set(&["spec", "service", "namespace"], None)
            }
            (RBAC, "ClusterRoleBinding") => {
                paths.extend(subjects(object, |it| self.takes(it, None)))
            }
            // An account from elsewhere, such as a monitor's, has to keep its access.
            (RBAC, "RoleBinding") => paths.extend(subjects(object, |it| {
                (moves_itself && Some(it) == own) || Some(it) == self.from.as_deref()
            })),
            _ => {}
        }
        paths
    }

    /// The edit that makes `depends-on` follow the `moved` resources.
    fn dependencies(&self, object: &Object, moved: &HashSet<String>) -> Option<(Path, Value)> {
        let old = object.annotation(DEPENDS_ON)?;
        let references = old.split(',').map(|reference| {
            let mut parts = Vec::from_iter(reference.split('/'));
            if let Some(namespace) = parts
                .get_mut(2)
                .filter(|_| moved.contains(reference.trim()))
            {
                *namespace = &self.to;
            }
            parts.join("/")
        });
        let new = Vec::from_iter(references).join(",");
        (new != old).then(|| {
            (
                path_of(&["metadata", "annotations", DEPENDS_ON]),
                Value::String(new),
            )
        })
    }
}

fn upstream(object: &Object, part: usize) -> Option<&str> {
    object.annotation(UPSTREAM)?.trim().split('|').nth(part)
}

/// The `namespace` fields of a binding's service accounts.
fn subjects(binding: &Object, moves: impl Fn(&str) -> bool) -> Vec<Path> {
    let Some(Data::List(subjects)) = binding.root().get("subjects").map(|it| &it.data) else {
        return Vec::new();
    };
    (subjects.iter().enumerate())
        .filter(|(_, subject)| text_at(subject, &["kind"]) == Some("ServiceAccount"))
        .filter(|(_, subject)| text_at(subject, &["namespace"]).is_some_and(&moves))
        .map(|(index, _)| path_of(&["subjects"]).index(index).key("namespace"))
        .collect()
}
