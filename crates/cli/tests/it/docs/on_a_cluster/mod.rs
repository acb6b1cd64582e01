//! The pages that install the chart, or read a whole cluster. They share an API server of their
//! own, and each goes on from what the one before has left there.

mod asking;
mod installing;
mod moving;

use std::sync::Arc;

use serde_json::{Value, json};
use towpath_testkit::{Kubernetes, eventually_or};

use super::Reader;
use super::acme::Acme;
use crate::controller::support::{Controller, Project, with_kubeconfig};
use crate::support::*;

/// The pages wait for 30 seconds where they give no time, which a busy machine may need.
const PATIENTLY: (&str, &str) = ("kubectl wait", "kubectl wait --timeout=5m");

struct Site {
    cluster: Arc<Kubernetes>,
    acme: Acme,
    /// The cluster's administrator, in a checkout.
    admin: User,
}

#[test]
fn from_an_empty_cluster_to_a_migration() {
    let acme = Project::has_programs().then(|| Acme::with("web", &["1.9.0", "2.0.0"]));
    let Some(acme) = acme.flatten() else { return };
    let cluster = Arc::new(Kubernetes::start());
    let admin = with_kubeconfig(&cluster.kubeconfig(Kubernetes::ADMIN));
    admin.link("charts");
    let site = Site {
        cluster,
        acme,
        admin,
    };

    let controller = site.first_promotion();
    site.custom_resources();
    site.requests(&controller);
    site.server(&controller);
    controller.stop();
    site.backups();
    site.chart();
    site.replicas();
    site.coming_from_kargo();
}

impl Site {
    fn first_promotion(&self) -> Controller {
        let mut reader = Reader::of("docs/reference/controller.md", &self.admin);
        reader.replace(PATIENTLY.0, PATIENTLY.1);
        reader.run("helm install");
        let controller = Controller::start(self.pod("towpath-controller"), "--allow loopback");
        reader.run_from("kubectl apply -f -");

        self.acme.stand_in(&mut reader);
        self.acme.git.require_basic_auth("towpath", "TOKEN");
        reader.save_files();
        reader
            .run_from("kubectl apply -f web.yaml")
            .prints("web-dev");
        assert_eq!(
            [self.acme.runs("dev"), self.acme.runs("prod")],
            ["2.0.0"; 2]
        );

        self.acme.release("2.4.1");
        reader.run("kubectl annotate");
        self.await_in("web-dev", "2.4.1", &controller);

        self.kubectl("create namespace shop-prod");
        reader.run("kubectl create rolebinding");
        // No controller here fills `edit` with its rules.
        self.kubectl("create clusterrole deploys --verb create --resource deployments");
        let rules = self.get("clusterrole deploys")["rules"].take();
        (self.cluster).patch(
            "/apis/rbac.authorization.k8s.io/v1/clusterroles/edit",
            &json!({"rules": rules}),
        );
        self.await_right(
            "create deployments -n shop-prod --as system:serviceaccount:shop:towpath-steps",
        );
        controller
    }

    fn custom_resources(&self) {
        let mut reader = Reader::of("docs/reference/custom-resources.md", &self.admin);
        reader.replace(PATIENTLY.0, PATIENTLY.1);
        reader.run("kubectl wait");
        reader
            .run("kubectl get towpath")
            .prints("stage.towpath.dev/web-prod")
            .hides("record.");
        let freight = reader.run("kubectl get stage").stdout;
        assert_eq!(
            self.get(&format!("freight {freight} -n shop"))["images"][0]["tag"],
            "2.0.0"
        );
        reader
            .run("kubectl get promotions")
            .prints("web-prod")
            .hides("web-dev");
        reader.run("kubectl get records").says("No resources found");
    }

    fn administrator(&self) -> User {
        with_kubeconfig(&self.cluster.kubeconfig(Kubernetes::ADMIN))
    }

    /// No pod runs, so the test starts the program, with a token of the chart's account.
    fn pod(&self, account: &str) -> User {
        let token = self.kubectl(&format!("create token {account} -n towpath-system"));
        let config = self.cluster.kubeconfig(account);
        with_kubeconfig(&config.replace(&format!("{account}-token"), &token))
    }

    #[track_caller]
    fn kubectl(&self, arguments: &str) -> String {
        self.cluster.kubectl(&Vec::from_iter(arguments.split(' ')))
    }

    #[track_caller]
    fn get(&self, object: &str) -> Value {
        serde_json::from_str(&self.kubectl(&format!("get {object} -o json"))).unwrap()
    }

    /// Until it has passed there, and so may go on.
    fn await_in(&self, stage: &str, tag: &str, controller: &Controller) {
        controller.eventually(tag, || {
            let all = self
                .cluster
                .get("/apis/towpath.dev/v1alpha1/namespaces/shop/freights");
            let has_passed = |it: &Value| it["status"]["verifiedIn"][stage].is_object();
            (items(&all.unwrap()["items"]).iter())
                .any(|it| it["images"][0]["tag"] == tag && has_passed(it))
        });
    }

    fn await_right(&self, question: &str) {
        let ask = || {
            let mut kubectl = self.cluster.command("kubectl");
            let answer = kubectl
                .args(["auth", "can-i"])
                .args(question.split(' '))
                .output();
            answer.unwrap().status.success().then_some(())
        };
        eventually_or(|| format!("never allowed: {question}"), ask);
    }
}
