//! The pages that install the chart, or read a whole cluster. They share an API server of their
//! own, and each goes on from what the one before has left there.

use std::fs;
use std::sync::Arc;

use serde_json::{Value, json};
use towpath_testkit::repo::Repo;
use towpath_testkit::{Kubernetes, eventually_or};

use super::Reader;
use super::acme::Acme;
use crate::controller::migrating::kargo::{self, Kargo};
use crate::controller::support::{Controller, Project, with_kubeconfig};
use crate::server::support::Served;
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
        let mut reader = Reader::of("docs/controller.md", &self.admin);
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
        self.await_in_dev("2.4.1", &controller);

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
        let mut reader = Reader::of("docs/custom-resources.md", &self.admin);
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

    fn requests(&self, controller: &Controller) {
        let mut reader = Reader::of("docs/requests.md", &self.admin);
        reader.replace("guestbook", "web");
        reader.replace("you@example.com", Kubernetes::ADMIN);
        reader.save_files();
        reader.run_from("kubectl apply");
        assert_eq!(self.acme.runs("prod"), "2.4.1");

        // The same again, which a pause holds until it is aborted.
        let on_prod = |action| {
            self.admin
                .ok(&format!("{action} prod --context test --project shop"))
        };
        let await_phase = |phase: &str| {
            let promotion = || self.get("promotion prod-2-4-1 -n shop");
            controller.eventually(phase, || promotion()["status"]["phase"] == phase);
        };
        on_prod("pause --reason waiting");
        reader.prepare("kubectl delete -f promotion.yaml; kubectl apply -f promotion.yaml");
        await_phase("Pending");
        reader.run("kubectl annotate");
        await_phase("Aborted");
        on_prod("resume");
    }

    fn server(&self, controller: &Controller) {
        self.acme.release("2.5.0");
        self.kubectl("annotate -n shop warehouse web --overwrite towpath.dev/refresh=again");
        self.await_in_dev("2.5.0", controller);

        let user = self.administrator();
        let mut reader = Reader::of("docs/server-on-kubernetes.md", &user);
        let pod = self.pod("towpath-server");
        pod.write("admin-token", "admin-token");
        for part in ["crt", "key"] {
            let decoded =
                format!(r#"-ogo-template={{{{index .data "tls.{part}" | base64decode}}}}"#);
            let secret = [
                "get",
                "secret",
                "towpath-server-tls",
                "-n",
                "towpath-system",
                &decoded,
            ];
            pod.write(part, self.cluster.kubectl(&secret));
        }
        let server = Served::start_bare(
            &pod,
            "--context test --allow loopback --tls-cert crt --tls-key key",
        );
        reader.replace(
            "https://localhost:8420",
            &server.url.replace("127.0.0.1", "localhost"),
        );
        reader.run("kubectl -n towpath-system get secret");
        reader.run("kubectl -n shop create serviceaccount");
        reader.run("kubectl -n shop create rolebinding ci");
        self.await_right("promote stages -n shop --as system:serviceaccount:shop:ci");
        reader.run_from("export");
        assert_eq!(self.acme.runs("prod"), "2.5.0");

        reader.run_from("kubectl -n shop create rolebinding team");
        self.await_right("promote stages -n shop --as someone --as-group oidc:acme:shop");
        self.await_right("create pipelines -n shop --as oidc:you@example.com");
    }

    fn backups(&self) {
        let (user, state) = (self.administrator(), Repo::new());
        user.declare(&[
            &releases("app", &["v1", "v2"]),
            &stage("dev", "direct: true", NO_OP),
        ]);
        user.ok("promote dev --freight v1");
        user.ok(&format!(
            "promote dev --freight v2 --state git+{}",
            state.url()
        ));
        let server = Served::start(&user, "");
        let mut reader = Reader::of("docs/backup.md", &user);
        reader.replace("--server URL", &format!("--server {}", server.url));
        reader.replace("git+URL", &format!("git+{}", state.url()));
        reader.replace("--context NAME", "--context test");
        reader.prepare(&format!("export TOWPATH_TOKEN={}", server.token));
        for (number, tag) in ["v1", "v1", "v2"].into_iter().enumerate() {
            reader.run("towpath backup");
            user.ok(&format!(
                "restore towpath.backup --state copy-{number} --skip-encrypted"
            ));
            user.ok(&format!("history dev --state copy-{number}"))
                .prints(tag);
        }
        server.stop();

        reader.run("towpath backup");
        fs::remove_dir_all(user.path(".towpath")).unwrap();
        reader.run("towpath restore");
        user.declare(&[&self.admin.read("web.yaml")]);
        user.ok("history prod").prints("2.5.0");
    }

    fn chart(&self) {
        let mut reader = Reader::of("docs/chart.md", &self.admin);
        reader.prepare("helm uninstall towpath -n towpath-system");
        reader.run("helm install");
        self.kubectl("label namespace shop towpath.dev/project-");
        reader.run("kubectl label");
        assert_eq!(
            self.get("namespace shop")["metadata"]["labels"]["towpath.dev/project"],
            "true"
        );
        reader.run("kubectl create rolebinding");
        self.await_right("promote stages -n shop --as someone --as-group shop-team");
        reader.run_from("helm show crds").prints("REVISION: 2");
        self.assert_keeps_its_image("towpath-controller");
    }

    fn replicas(&self) {
        let mut reader = Reader::of("docs/replicas.md", &self.admin);
        reader.run("helm upgrade");
        self.assert_keeps_its_image("towpath-controller-east");
        let east = Controller::start(self.pod("towpath-controller"), "--shard east");
        east.eventually("it leads", || {
            self.kubectl("get leases -n towpath-system")
                .contains("east")
        });
        reader.run("kubectl get leases").prints("east");
    }

    fn coming_from_kargo(&self) {
        let user = self.administrator();
        let mut reader = Reader::of("docs/kargo.md", &user);
        let deploy = deploy_repo();
        let steps = set_tag(&deploy.url());
        let manifests = [
            releases("app", &["1.4.2", "1.5.0"]),
            stage("dev", "direct: true", &steps),
            stage("prod", "stages: [dev]", &steps),
        ];
        user.write("kargo/all.yaml", manifests.join("\n---\n"));
        reader.run_from("towpath validate").prints("+dev: 1.5.0");
        user.ok("history prod -f kargo/").prints("1.4.2");

        kargo::install(&self.cluster);
        self.kubectl("create namespace fleet");
        self.kubectl("label namespace fleet kargo.akuity.io/project=true");
        let _kargo = Kargo::in_namespace(self.cluster.clone(), "fleet".to_owned());
        let has_history = |place: &str| user.ok(&format!("history dev {place}")).prints("wonky-v3");
        reader.prepare("rm -r kargo .towpath");
        reader
            .run("towpath migrate --from-cluster --diff")
            .prints("+kind: Stage");
        assert!(!user.path("towpath").exists());
        reader.run("towpath migrate");
        has_history("");

        let state = format!("git+{}", deploy.url());
        reader.replace("git+URL", &state);
        reader.run("towpath migrate --from-cluster --to");
        has_history(&format!("-f pipelines --state {state}"));

        reader.prepare("mv towpath kargo; rm -r .towpath");
        reader.run("towpath migrate --from-cluster -f");
        has_history("-f kargo/");

        reader.prepare("for it in old new; do kubectl config set-context $it --cluster test --user admin; done");
        reader.run("towpath migrate --from-cluster --from-context");
        has_history("--context new --project fleet");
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

    /// Until it has passed there, and so may enter `prod`.
    fn await_in_dev(&self, tag: &str, controller: &Controller) {
        controller.eventually(tag, || {
            let all = self
                .cluster
                .get("/apis/towpath.dev/v1alpha1/namespaces/shop/freights");
            let has_passed = |it: &Value| it["status"]["verifiedIn"]["web-dev"].is_object();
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

    #[track_caller]
    fn assert_keeps_its_image(&self, deployment: &str) {
        let deployment = self.get(&format!("deployment {deployment} -n towpath-system"));
        let image = &deployment["spec"]["template"]["spec"]["containers"][0]["image"];
        assert_eq!(
            image,
            concat!("registry.example/towpath:", env!("CARGO_PKG_VERSION"))
        );
    }
}
