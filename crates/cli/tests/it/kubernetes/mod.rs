//! Against a real API server and controller manager. Tests play the kubelet.

mod adopting;
mod applying;
mod deleting;
mod jobs;
mod planning;
mod pruning;
mod revision;
mod rolling_back;
mod waiting;

use std::process::Child;

use serde_json::{Value, json};
use towpath_testkit::repo::Repo;
use towpath_testkit::{Kubernetes, tools};

use crate::support::*;

/// A user whose kubeconfig leads to a new namespace.
pub(crate) struct Tenant {
    pub(crate) user: User,
    pub(crate) cluster: &'static Kubernetes,
    pub(crate) namespace: String,
}

impl Tenant {
    /// None if there is no cluster to be had.
    pub(crate) fn new() -> Option<Self> {
        tools::require(&Kubernetes::PROGRAMS).then_some(())?;
        let (mut user, cluster) = (User::new(), Kubernetes::shared());
        user.set_env("KUBECONFIG", user.path("kubeconfig"));
        let tenant = Self {
            user,
            cluster,
            namespace: cluster.namespace(),
        };
        tenant.log_in(Kubernetes::ADMIN);
        Some(tenant)
    }

    fn log_in(&self, name: &str) {
        let mut config: Value = serde_json::from_str(&self.cluster.kubeconfig(name)).unwrap();
        config["contexts"][0]["context"]["namespace"] = json!(self.namespace);
        self.user.write("kubeconfig", config.to_string());
    }

    /// The releases v1 and v2, and `dev` with these steps.
    fn declare(&self, steps: &str, more: &[&str]) {
        let (releases, dev) = (
            releases("app", &["v1", "v2"]),
            stage("dev", "direct: true", steps),
        );
        self.user.declare(&[&[&*releases, &dev], more].concat());
    }

    /// Has the branch `topic` of a new repository previewed by these manifests.
    fn preview(&self, manifests: &str, config: &str) -> Repo {
        let repo = deploy_repo();
        repo.git(&["push", "origin", "main:topic"]);
        let steps = write_and_apply(manifests, config).replace("- {uses", "      - {uses");
        let url = repo.url();
        self.user.declare(&[&format!(
            "apiVersion: towpath.dev/v1alpha1\nkind: Pipeline\nmetadata: {{name: shop}}\nspec:\n  \
             subscriptions: [git: {{repoURL: '{url}'}}]\n  \
             stages: [{{name: prod, steps: [uses: compose-output]}}]\n  \
             previews:\n    branches: [topic]\n    teardown: [uses: kubernetes-delete]\n    steps:\n{steps}"
        )]);
        repo
    }

    /// Starts applying these documents to the inventory `shop`. `config` is more of the config.
    fn start_applying(&self, documents: &[&str], config: &str) -> Child {
        self.user.write("work/all.yaml", documents.join("\n---\n"));
        let config = format!("{{path: all.yaml, inventory: shop, {config}}}");
        let step =
            format!("- {{uses: kubernetes-apply, retry: {{timeout: 2m}}, config: {config}}}");
        self.user.write("steps.yaml", step);
        self.user.start("steps run steps.yaml --dir work")
    }

    fn apply(&self, documents: &[&str]) -> Ran {
        finish(self.start_applying(documents, ""))
    }

    fn delete(&self, config: &str) -> Ran {
        let config = format!("{{inventory: shop, {config}}}");
        (self.user).steps(&format!("- {{uses: kubernetes-delete, config: {config}}}"))
    }

    /// Of `configmaps/web`, say, in the namespace.
    pub(crate) fn path(&self, api_version: &str, object: &str) -> String {
        let root = if api_version == "v1" { "api" } else { "apis" };
        format!(
            "/{root}/{api_version}/namespaces/{}/{object}",
            self.namespace
        )
    }

    fn config_map(&self, name: &str) -> Option<Value> {
        (self.cluster).get(&self.path("v1", &format!("configmaps/{name}")))
    }

    /// Waits for a pod with this label that has not been started, and gives its name.
    pub(crate) fn pod(&self, label: &str) -> String {
        let query = format!("pods?labelSelector={label}&fieldSelector=status.phase=Pending");
        eventually(|| {
            let pods = self.cluster.get(&self.path("v1", &query))?;
            Some(pods["items"][0]["metadata"]["name"].as_str()?.to_owned())
        })
    }

    pub(crate) fn play_kubelet(&self, pod: &str, status: Value) {
        let path = self.path("v1", &format!("pods/{pod}/status"));
        self.cluster.patch(&path, &json!({"status": status}));
    }

    pub(crate) fn config_maps(&self) -> Vec<String> {
        let all = self.cluster.get(&self.path("v1", "configmaps")).unwrap();
        let name = |it: &Value| it["metadata"]["name"].as_str().unwrap().to_owned();
        items(&all["items"]).iter().map(name).collect()
    }
}

pub(crate) fn config_map(name: &str, data: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{{data}}}}}")
}

fn secret_with(data: &str) -> String {
    format!("{{apiVersion: v1, kind: Secret, metadata: {{name: login}}, stringData: {{{data}}}}}")
}

fn namespace(name: &str) -> String {
    format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {name}}}}}")
}

/// Of the kind Widget in `group`, at each of `versions`.
fn crd(group: &str, versions: &[&str]) -> String {
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let version = |(at, name): (usize, &&str)| {
        json!({"name": name.trim_start_matches('!'), "served": !name.starts_with('!'),
            "storage": at == 0, "schema": {"openAPIV3Schema": schema}, "subresources": {"status": {}}})
    };
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("widgets.{group}")},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": versions.iter().enumerate().map(version).collect::<Vec<_>>(),
        },
    });
    crd.to_string()
}

fn widget(api_version: &str, name: &str) -> String {
    format!("{{apiVersion: {api_version}, kind: Widget, metadata: {{name: {name}}}}}")
}

/// Writes `manifests` to a file, and applies that.
fn write_and_apply(manifests: &str, config: &str) -> String {
    format!(
        "- {{uses: file-write, config: {{path: all.yaml, contents: {}}}}}\n\
         - {{uses: kubernetes-apply, config: {{path: all.yaml, {config}}}}}\n",
        json!(manifests)
    )
}
