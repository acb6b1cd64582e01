//! Plays Argo CD's application controller.

use std::sync::Once;
use std::sync::atomic::{AtomicI64, Ordering};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::Place;
use crate::support::eventually;

pub(super) const REFRESH: &str = "argocd.argoproj.io/refresh";

pub(crate) struct App {
    place: Place,
    path: String,
}

impl Place {
    /// It authorizes the Stage `dev`. `spec` is added to the least that Argo CD asks for.
    pub(crate) fn app(&self, name: &str, mut spec: Value) -> App {
        static CRD: Once = Once::new();
        CRD.call_once(|| (self.cluster).install(include_str!("../../cases/application-crd.yaml")));
        (spec["project"], spec["destination"]) = (json!("default"), json!({"name": "here"}));
        let stages = json!({"kargo.akuity.io/authorized-stage": "other:dev, default:dev"});
        let app = json!({
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Application",
            "metadata": {"name": name, "annotations": stages},
            "spec": spec,
        });
        let namespace = &self.namespace;
        let collection = format!("/apis/argoproj.io/v1alpha1/namespaces/{namespace}/applications");
        self.cluster.create(&collection, &app);
        App {
            place: self.clone(),
            path: format!("{collection}/{name}"),
        }
    }

    pub(crate) fn app_following(&self, name: &str, url: &str) -> App {
        self.app(
            name,
            json!({"source": {"repoURL": url, "targetRevision": "main"}}),
        )
    }
}

impl App {
    pub(super) fn get(&self) -> Value {
        self.place.cluster.get(&self.path).unwrap()
    }

    pub(crate) fn patch(&self, patch: &Value) {
        self.place.cluster.patch(&self.path, patch);
    }

    pub(super) fn delete(&self) {
        self.place.cluster.delete(&self.path);
    }

    /// Waits for an operation to be asked for, and gives the Application as it is then.
    #[track_caller]
    pub(crate) fn asked(&self) -> Value {
        eventually(|| Some(self.get()).filter(|app| !app["operation"].is_null()))
    }

    /// Ends the operation that is asked for, and leaves the rest of the status as it was.
    #[track_caller]
    pub(super) fn ends_sync(&self, phase: &str, message: &str, revisions: &[&str]) {
        self.patch(&sync(&self.asked(), phase, message, revisions));
    }

    /// Compares it with its sources, which are at `revisions`.
    pub(crate) fn assesses(&self, sync: &str, health: &str, revisions: &[&str]) {
        self.patch(&assessment(&self.get(), sync, health, revisions));
    }

    /// Both, with no moment in between.
    #[track_caller]
    pub(crate) fn delivers(&self, health: &str, revisions: &[&str]) {
        let app = self.asked();
        let synced = sync(&app, "Succeeded", "successfully synced", revisions);
        let mut both = assessment(&app, "Synced", health, revisions);
        both["operation"] = Value::Null;
        both["status"]["operationState"] = synced["status"]["operationState"].clone();
        self.patch(&both);
    }

    /// Begins an operation of someone else's.
    pub(super) fn is_synced_by_hand(&self) {
        let operation = json!({"initiatedBy": {"username": "admin"}, "sync": {}});
        let state = json!({"operation": operation, "phase": "Running", "startedAt": tick()});
        self.patch(&json!({"operation": operation, "status": {"operationState": state}}));
    }
}

fn sync(app: &Value, phase: &str, message: &str, revisions: &[&str]) -> Value {
    let mut result = sources_of(app);
    name_revisions(&mut result, revisions);
    json!({"operation": null, "status": {"operationState": {
        "operation": app["operation"],
        "phase": phase,
        "message": message,
        "startedAt": tick(),
        "finishedAt": tick(),
        "syncResult": result,
    }}})
}

fn assessment(app: &Value, sync: &str, health: &str, revisions: &[&str]) -> Value {
    let mut sync = json!({"status": sync, "comparedTo": sources_of(app)});
    sync["comparedTo"]["destination"] = app["spec"]["destination"].clone();
    name_revisions(&mut sync, revisions);
    json!({
        "metadata": {"annotations": {REFRESH: null}},
        "status": {"sync": sync, "health": {"status": health}, "reconciledAt": tick()},
    })
}

fn sources_of(app: &Value) -> Value {
    json!({"source": app["spec"]["source"], "sources": app["spec"]["sources"]})
}

fn name_revisions(holder: &mut Value, revisions: &[&str]) {
    match revisions {
        [only] => holder["revision"] = json!(only),
        many => (holder["revision"], holder["revisions"]) = (json!(""), json!(many)),
    }
}

/// Argo CD's clock, which is not ours: a second later each time.
fn tick() -> String {
    static SECONDS: AtomicI64 = AtomicI64::new(1_600_000_000);
    let now = Timestamp::from_second(SECONDS.fetch_add(1, Ordering::Relaxed));
    now.unwrap().to_string()
}

/// Syncs the Application `web` to the commit that was pushed to `url`.
pub(super) fn sync_to_push(url: &str) -> String {
    format!(
        "- uses: argocd-update\n  as: sync\n  config: {{apps: [{{name: web, namespace: NS, \
         sources: [{{repoURL: '{url}', desiredRevision: '${{{{ outputs.push.commit }}}}'}}]}}]}}\n"
    )
}
