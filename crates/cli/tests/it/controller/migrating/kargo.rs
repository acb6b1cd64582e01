//! A Kargo installation as its controllers would have left it, on CRDs that take any fields.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use serde_json::{Value, json};
use towpath_testkit::repo::Repo;
use towpath_testkit::{Image, Kubernetes, Registry};

use crate::support::*;

const KARGO: &str = "kargo.akuity.io";
const ROLLOUTS: &str = "argoproj.io";
/// For when these objects are checked against Kargo's own CRDs.
const STRICTLY: &str = "?fieldValidation=Strict";
pub(super) const PASSWORD: &str = "correct-horse-battery";

/// Each with what it runs. All but `prod` promote automatically, and v3 is the newest.
pub(super) const STAGES: [(&str, &str); 11] = [
    // v3 has failed its verification here, and there is an `autoRollback`.
    ("dev", "v3"),
    // It takes what has soaked in `dev`.
    ("staging", "v2"),
    // Kargo has deleted its promotions. v3 is approved for it.
    ("prod", "v1"),
    // Someone has gone back, and Kargo has a hold.
    ("held", "v1"),
    // The same in a release that has no holds.
    ("chosen", "v2"),
    ("failed", "v2"),
    ("aborted", "v2"),
    // Kargo has yet to promote v3 to the one, and is doing so to the other.
    ("late", "v2"),
    ("busy", "v2"),
    // Kargo is verifying v3 in the one, and the other waits for that.
    ("checking", "v3"),
    ("after", "v2"),
];

pub(crate) struct Kargo {
    pub(super) cluster: Arc<Kubernetes>,
    pub(super) project: String,
    pub(super) deploy: Repo,
    registry: Registry,
    /// By version, as Stages and Promotions refer to it.
    freight: BTreeMap<String, Value>,
}

impl Kargo {
    pub(crate) fn in_namespace(cluster: Arc<Kubernetes>, project: String) -> Self {
        let deploy = Repo::new();
        let values = STAGES.map(|(stage, version)| format!("{stage}: {version}\n"));
        deploy.commit("start", &[("values.yaml", &values.concat())]);
        let mut kargo = Self {
            cluster,
            project,
            deploy,
            registry: Registry::crane(),
            freight: BTreeMap::new(),
        };
        kargo.declare();
        kargo.release_all();
        kargo.promote_all();
        kargo
    }

    pub(super) fn user(&self) -> User {
        let mut user = User::new();
        user.set_env("KUBECONFIG", self.cluster.kubeconfig_path());
        user
    }

    pub(super) fn name_of(&self, version: &str) -> &str {
        self.freight[version]["name"].as_str().unwrap()
    }

    /// All that is Kargo's, with the versions that any write would change.
    pub(super) fn dump(&self) -> String {
        let kinds = ["stages", "freights", "promotions", "warehouses"];
        let kinds = kinds.map(|it| format!("{it}.{KARGO}")).join(",") + ",secrets";
        (self.cluster).kubectl(&["get", &kinds, "-n", &self.project, "-o", "json"])
    }

    /// Pushes the image, and makes Freight of it under the name that Kargo would give it.
    pub(super) fn release(&mut self, version: &str, day: u8, status: Value) {
        let (url, pushed) = (
            self.image(),
            self.registry.push("app", &Image::new(version)),
        );
        let hashed = format!("Warehouse/app:{url}:{version}@{pushed}");
        let name = hex::encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, hashed.as_bytes()));
        let mut freight = json!({
            "origin": origin(),
            "images": [{"repoURL": url, "tag": version, "digest": pushed}],
        });
        let mut reference = freight.clone();
        reference["name"] = json!(name);
        self.freight.insert(version.to_owned(), reference);
        freight["alias"] = json!(format!("wonky-{version}"));
        freight["discoveredAt"] = at(day, 0);
        self.put("Freight", &name, freight, status);
    }

    /// Records a Promotion, and returns what a Stage notes of it.
    pub(super) fn promotion(&self, stage: &str, version: &str, day: u8, phase: &str) -> Value {
        let freight = &self.freight[version];
        let name = format!("{stage}.{day:026}.{:.7}", self.name_of(version));
        let mut status = json!({
            "phase": phase,
            "freight": freight,
            "startedAt": at(day, 1),
            "stepExecutionMetadata": [{"alias": "step-1", "status": phase}],
            "state": {"step-1": {"token": PASSWORD}},
        });
        if phase != "Running" {
            status["finishedAt"] = at(day, 2);
        }
        if phase == "Errored" {
            status["message"] = json!(format!("cannot push to https://me:{PASSWORD}@git.example"));
        }
        let promotion = json!({
            "metadata": {"annotations": {"kargo.akuity.io/create-actor": "email:ada@example.com"}},
            "spec": {"stage": stage, "freight": freight["name"], "steps": [{"uses": "git-clone"}]},
        });
        self.put("Promotion", &name, promotion, status.clone());
        json!({"name": name, "freight": freight, "status": status})
    }

    /// `runs` has what it has run, the latest first: a version, a day, and how it was verified.
    pub(super) fn settle(&self, stage: &str, runs: &[(&str, u8, &str)], mut status: Value) {
        let collection = |(version, day, phase): &(&str, u8, &str)| {
            json!({
                "id": version,
                "items": {"Warehouse/app": self.freight[*version]},
                "verificationHistory": [{"phase": phase, "startTime": at(*day, 3)}],
            })
        };
        status["freightHistory"] = runs.iter().map(collection).collect();
        let path = format!("{}/{stage}/status{STRICTLY}", self.path("Stage"));
        self.cluster.patch(&path, &json!({"status": status}));
    }

    pub(super) fn put(&self, kind: &str, name: &str, mut object: Value, status: Value) {
        object["apiVersion"] = json!(format!("{}/v1alpha1", group_of(kind)));
        object["kind"] = json!(kind);
        object["metadata"]["name"] = json!(name);
        self.cluster.create(&(self.path(kind) + STRICTLY), &object);
        if !status.is_null() {
            let path = format!("{}/{name}/status{STRICTLY}", self.path(kind));
            self.cluster.patch(&path, &json!({"status": status}));
        }
    }

    pub(super) fn path(&self, kind: &str) -> String {
        let (group, plural) = (group_of(kind), kind.to_lowercase() + "s");
        match kind {
            "Project" => format!("/apis/{group}/v1alpha1/{plural}"),
            _ => format!(
                "/apis/{group}/v1alpha1/namespaces/{}/{plural}",
                self.project
            ),
        }
    }

    fn image(&self) -> String {
        format!("{}/app", self.registry.host())
    }

    fn declare(&self) {
        let put = |kind, name: &str, spec| self.put(kind, name, json!({"spec": spec}), Value::Null);
        self.put("Project", &self.project, json!({}), Value::Null);
        let policy = |selector| json!({"stageSelector": selector, "autoPromotionEnabled": true, "autoRollback": {}});
        let policies = json!([{"stage": "prod"}, policy(json!({"name": "glob:*"}))]);
        put(
            "ProjectConfig",
            &self.project,
            json!({"promotionPolicies": policies}),
        );
        let image =
            json!({"repoURL": self.image(), "semverConstraint": ">=1", "strictSemvers": false});
        let warehouse = json!({"interval": "5m0s", "subscriptions": [{"image": image}]});
        put("Warehouse", "app", warehouse);
        let web = json!({"web": {"url": format!("http://{}/v2/", self.registry.host())}});
        for name in ["smoke", "of-a-rollout"] {
            put(
                "AnalysisTemplate",
                name,
                json!({"metrics": [{"name": "up", "provider": web}]}),
            );
        }
        put(
            "PromotionTask",
            "set-tag",
            json!({"steps": [
                {"uses": "git-clone", "config": {
                    "repoURL": self.deploy.url(), "checkout": [{"branch": "main", "path": "src"}],
                }},
                {"uses": "yaml-update", "config": {"path": "src/values.yaml", "updates": [{
                    "key": "${{ ctx.stage }}",
                    "value": format!("${{{{ imageFrom('{}').Tag }}}}", self.image()),
                }]}},
                {"uses": "git-commit", "config": {"path": "src", "message": "${{ ctx.stage }}"}},
                {"uses": "git-push", "config": {"path": "src"}},
            ]}),
        );
        for (name, _) in STAGES {
            let sources = match name {
                "staging" => json!({"stages": ["dev"], "requiredSoakTime": "1h0m0s"}),
                "prod" => json!({"stages": ["staging"]}),
                "after" => json!({"stages": ["checking"]}),
                _ => json!({"direct": true}),
            };
            let mut stage = json!({
                "metadata": {
                    "labels": {"team": "shop", "app.kubernetes.io/instance": "kargo-projects"},
                    "annotations": {"kargo.akuity.io/color": "red", "kargo.akuity.io/refresh": "1"},
                },
                "spec": {
                    "requestedFreight": [{"origin": origin(), "sources": sources}],
                    "promotionTemplate": {"spec": {"steps": [{"task": {"name": "set-tag"}}]}},
                },
            });
            if matches!(name, "dev" | "checking") {
                stage["spec"]["verification"] = json!({"analysisTemplates": [{"name": "smoke"}]});
            }
            self.put("Stage", name, stage, Value::Null);
        }
        let login =
            json!({"repoURL": "https://git.example/a", "username": "me", "password": PASSWORD});
        let secrets = format!("/api/v1/namespaces/{}/secrets", self.project);
        for (name, labels) in [
            ("login", json!({"kargo.akuity.io/cred-type": "git"})),
            ("of-another-program", json!({})),
        ] {
            let secret = json!({"metadata": {"name": name, "labels": labels}, "stringData": login});
            self.cluster.create(&secrets, &secret);
        }
    }

    fn release_all(&mut self) {
        for (version, day) in [("v1", 1), ("v2", 2), ("v3", 3)] {
            let mut status = json!({"metadata": {"ticket": {"id": day}}});
            for (stage, _) in STAGES.iter().filter(|(_, runs)| *runs == version) {
                status["currentlyIn"][stage] = json!({"since": at(day, 2)});
                if version != "v3" {
                    status["verifiedIn"][stage] = json!({"verifiedAt": at(day, 3)});
                }
            }
            if version == "v3" {
                status["approvedFor"]["prod"] = json!({"approvedAt": at(day, 4)});
            } else {
                let soaked = json!({"verifiedAt": at(day, 3), "longestSoak": "23h59m0.5s"});
                status["verifiedIn"]["dev"] = soaked.clone();
                status["verifiedIn"]["checking"] = soaked;
            }
            self.release(version, day, status);
        }
    }

    fn promote_all(&self) {
        let (passed, v2) = ("Successful", [("v2", 2, "Successful")]);
        let last = |stage, version, day, phase| json!({"lastPromotion": self.promotion(stage, version, day, phase)});
        for stage in ["dev", "failed", "aborted", "busy"] {
            self.promotion(stage, "v2", 2, "Succeeded");
        }
        for stage in ["held", "chosen"] {
            self.promotion(stage, "v3", 3, "Succeeded");
        }
        for stage in ["staging", "late", "after"] {
            self.settle(stage, &v2, last(stage, "v2", 2, "Succeeded"));
        }
        let runs = [("v3", 3, "Failed"), v2[0], ("v1", 1, passed)];
        self.settle("dev", &runs, last("dev", "v3", 3, "Succeeded"));
        self.settle(
            "prod",
            &[("v1", 1, passed)],
            json!({"metadata": {"owner": "ada"}}),
        );
        let mut held = last("held", "v1", 4, "Succeeded");
        held["autoPromotionHolds"]["Warehouse/app"] = json!({
            "origin": origin(),
            "freightName": self.name_of("v1"),
            "promotionName": held["lastPromotion"]["name"],
        });
        self.settle("held", &[("v1", 4, passed)], held);
        self.settle(
            "chosen",
            &[("v2", 4, passed)],
            last("chosen", "v2", 4, "Succeeded"),
        );
        self.settle("failed", &v2, last("failed", "v3", 3, "Errored"));
        self.settle("aborted", &v2, last("aborted", "v3", 3, "Aborted"));
        let running = json!({"currentPromotion": self.promotion("busy", "v3", 3, "Running")});
        self.settle("busy", &v2, running);
        let runs = [("v3", 3, "Running"), v2[0]];
        self.settle("checking", &runs, last("checking", "v3", 3, "Succeeded"));
    }
}

pub(super) fn at(day: u8, minute: u8) -> Value {
    json!(format!("2024-05-{day:02}T09:{minute:02}:00Z"))
}

pub(super) fn origin() -> Value {
    json!({"kind": "Warehouse", "name": "app"})
}

fn group_of(kind: &str) -> &'static str {
    match kind {
        "AnalysisTemplate" => ROLLOUTS,
        _ => KARGO,
    }
}

/// It lacks the cluster-wide kinds that early releases lack, which all tests would have to share.
/// Not the shared one, where kubectl would then take `stage` to mean Kargo's. It ends with the
/// last test that holds it, since even an idle one slows the rest down.
pub(super) fn cluster() -> Arc<Kubernetes> {
    static RUNNING: Mutex<Weak<Kubernetes>> = Mutex::new(Weak::new());
    let mut running = RUNNING.lock().unwrap();
    let cluster = running.upgrade().unwrap_or_else(|| Arc::new(start()));
    *running = Arc::downgrade(&cluster);
    cluster
}

fn start() -> Kubernetes {
    let cluster = Kubernetes::start();
    install(&cluster);
    cluster
}

/// Kargo's kinds.
pub(crate) fn install(cluster: &Kubernetes) {
    let crd = |kind: &str| {
        let (group, plural) = (group_of(kind), kind.to_lowercase() + "s");
        let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.{group}")},
            "spec": {
                "group": group,
                "names": {"kind": kind, "plural": plural},
                "scope": if kind == "Project" { "Cluster" } else { "Namespaced" },
                "versions": [{
                    "name": "v1alpha1",
                    "served": true,
                    "storage": true,
                    "subresources": {"status": {}},
                    "schema": {"openAPIV3Schema": schema},
                }],
            },
        })
    };
    let kinds = "Project ProjectConfig Warehouse Freight Stage Promotion PromotionTask \
                 AnalysisTemplate";
    let items = Vec::from_iter(kinds.split(' ').map(crd));
    cluster.install(&json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string());
}
