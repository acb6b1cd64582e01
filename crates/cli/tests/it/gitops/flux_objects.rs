//! Plays Flux's controllers, on its real CRDs.

use serde_json::{Value, json};

use super::Place;
use crate::support::eventually;

pub(super) const REQUESTED_AT: &str = "reconcile.fluxcd.io/requestedAt";
pub(super) const DIGEST: &str =
    "sha256:0cc9a8446c95009ef382f5eade883a67c257f77d50f84e78ecef2aac9428d1e5";
const TIME: &str = "2025-08-15T10:11:00Z";

pub(crate) struct Object {
    place: Place,
    kind: &'static str,
    path: String,
}

impl Place {
    #[track_caller]
    pub(crate) fn with_flux() -> Option<Self> {
        towpath_testkit::tools::require(&["flux"]).then(Self::new)?
    }

    pub(crate) fn flux(&self, kind: &'static str, name: &str, mut spec: Value) -> Object {
        let api = match kind {
            "Kustomization" => "kustomize.toolkit.fluxcd.io/v1",
            "HelmRelease" => "helm.toolkit.fluxcd.io/v2",
            _ => "source.toolkit.fluxcd.io/v1",
        };
        let plural = (kind.to_lowercase() + "s").replace("ys", "ies");
        let collection = format!("/apis/{api}/namespaces/{}/{plural}", self.namespace);
        spec["interval"] = json!("10m");
        let object =
            json!({"apiVersion": api, "kind": kind, "metadata": {"name": name}, "spec": spec});
        self.cluster.with_flux().create(&collection, &object);
        Object {
            place: self.clone(),
            kind,
            path: format!("{collection}/{name}"),
        }
    }

    /// The GitRepository `deploy`, at an address that works only in the cluster, and the
    /// Kustomization `web` that applies it.
    pub(super) fn kustomization(&self) -> (Object, Object) {
        let source = json!({"url": "http://git.invalid/deploy", "ref": {"branch": "main"}});
        let reference = json!({"kind": "GitRepository", "name": "deploy"});
        let variables = json!({"substitute": {"REGION": "eu"}});
        let spec = json!({"prune": true, "sourceRef": reference, "postBuild": variables});
        (
            self.flux("GitRepository", "deploy", source),
            self.flux("Kustomization", "web", spec),
        )
    }
}

impl Object {
    pub(super) fn get(&self) -> Value {
        self.place.cluster.get(&self.path).unwrap()
    }

    pub(super) fn patch(&self, patch: &Value) {
        self.place.cluster.patch(&self.path, patch);
    }

    pub(super) fn report(&self, status: &Value) {
        let path = format!("{}/status", self.path);
        self.place.cluster.patch(&path, &json!({"status": status}));
    }

    pub(super) fn is_asked(&self) -> bool {
        let object = self.get();
        object["metadata"]["annotations"][REQUESTED_AT]
            != object["status"]["lastHandledReconcileAt"]
    }

    /// Waits for a request, and gives the spec as it is then.
    #[track_caller]
    pub(crate) fn asked(&self) -> Value {
        eventually(|| self.is_asked().then(|| self.get()["spec"].clone()))
    }

    /// The status after a reconciliation that has seen the object as it is now, and succeeded.
    pub(super) fn success(&self, revision: &str) -> Value {
        let mut status = self.ending(&[("Ready", "True", "Succeeded", "")]);
        status["observedGeneration"] = self.get()["metadata"]["generation"].clone();
        match self.kind {
            "Kustomization" => {
                status["lastAppliedRevision"] = json!(revision);
                status["lastAttemptedRevision"] = json!(revision);
            }
            "HelmRelease" => {
                status["lastAttemptedRevision"] = json!(revision);
                status["history"] = json!([release(revision), release("0.0.1")]);
            }
            _ => {
                status["artifact"] = json!({
                    "revision": revision, "digest": DIGEST, "lastUpdateTime": TIME,
                    "path": "a.tar.gz", "url": "http://source-controller.invalid/a.tar.gz",
                });
            }
        }
        status
    }

    pub(crate) fn is_ready_at(&self, revision: &str) {
        self.report(&self.success(revision));
    }

    /// Waits for a request, and answers it.
    #[track_caller]
    pub(crate) fn delivers(&self, revision: &str) -> Value {
        let spec = self.asked();
        self.is_ready_at(revision);
        spec
    }

    /// As in Flux, `observedGeneration` and the applied revision stay behind.
    pub(super) fn fails_at(&self, revision: &str, reason: &str, message: &str) {
        let mut status = self.ending(&[
            ("Reconciling", "True", "ProgressingWithRetry", ""),
            ("Ready", "False", reason, message),
        ]);
        status["lastAttemptedRevision"] = json!(revision);
        self.report(&status);
    }

    pub(super) fn stalls(&self, reason: &str, message: &str) {
        let conditions = [("Stalled", "True"), ("Ready", "False")];
        self.report(&self.ending(&conditions.map(|(name, is)| (name, is, reason, message))));
    }

    /// Each condition is its type, status, reason and message.
    pub(super) fn ending(&self, conditions: &[(&str, &str, &str, &str)]) -> Value {
        let metadata = &self.get()["metadata"];
        let conditions = conditions.iter().map(|(name, status, reason, message)| {
            json!({
                "type": name, "status": status, "reason": reason, "message": message,
                "observedGeneration": metadata["generation"], "lastTransitionTime": TIME,
            })
        });
        json!({
            "conditions": Vec::from_iter(conditions),
            "lastHandledReconcileAt": metadata["annotations"][REQUESTED_AT],
        })
    }
}

fn release(version: &str) -> Value {
    json!({
        "chartName": "web", "chartVersion": version, "ociDigest": DIGEST, "name": "web",
        "namespace": "web", "status": "deployed", "version": 1, "digest": DIGEST,
        "configDigest": DIGEST, "firstDeployed": TIME, "lastDeployed": TIME,
    })
}
