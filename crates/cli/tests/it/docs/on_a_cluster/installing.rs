//! The chart's values and upgrades, and shards.

use super::*;

impl Site {
    pub(super) fn chart(&self) {
        let mut reader = Reader::of("docs/reference/chart.md", &self.admin);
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

        for namespace in ["argocd", "flux-system", "shop-dev"] {
            self.kubectl(&format!("create namespace {namespace}"));
        }
        self.admin
            .write("values.yaml", reader.block("integrations:"));
        reader.prepare(
            "helm upgrade towpath charts/towpath -n towpath-system --reuse-values -f values.yaml",
        );
        reader.run_from("helm show crds").prints("REVISION: 3");
        self.assert_keeps_its_image("towpath-controller");
        for (verb, group, resource, namespace) in [
            ("patch", "argoproj.io", "applications", "argocd"),
            (
                "patch",
                "source.toolkit.fluxcd.io",
                "gitrepositories",
                "flux-system",
            ),
            (
                "patch",
                "helm.toolkit.fluxcd.io",
                "helmreleases",
                "shop-dev",
            ),
            ("create", "batch", "jobs", "shop"),
        ] {
            // `kubectl auth can-i` needs the CRDs.
            let is_allowed = |namespace: &str| {
                let attributes = json!({"verb": verb, "group": group, "resource": resource, "namespace": namespace});
                let spec = json!({"user": "system:serviceaccount:shop:towpath-steps", "resourceAttributes": attributes});
                let reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
                self.cluster.create(reviews, &json!({"spec": spec}))["status"]["allowed"] == true
            };
            eventually(|| is_allowed(namespace).then_some(()));
            assert!(!is_allowed("default"), "{resource}");
        }
    }

    pub(super) fn replicas(&self) {
        let mut reader = Reader::of("docs/reference/replicas.md", &self.admin);
        reader.run("helm upgrade");
        self.assert_keeps_its_image("towpath-controller-east");
        let east = Controller::start(
            self.pod("towpath-controller"),
            "--shard east --allow loopback",
        );
        east.eventually("it leads", || {
            self.kubectl("get leases -n towpath-system")
                .contains("east")
        });
        reader.run("kubectl get leases").prints("east");

        let files = ["dev.yaml", "prod.yaml"].map(|it| (it, "tag: 1.0.0\n"));
        self.acme.deploy.commit("depot", &files);
        reader.replace("acme/shop", "acme/web");
        self.acme.stand_in(&mut reader);
        self.cluster.apply("shop", &reader.block("apiVersion"));
        let promote = |stage: &str| {
            self.admin.ok(&format!(
                "promote depot-{stage} --freight 2.5.0 --context test --project shop"
            ));
            assert_eq!(
                self.acme.deploy.read("main", &format!("{stage}.yaml")),
                "tag: 2.5.0\n"
            );
        };
        let default = Controller::start(self.pod("towpath-controller"), "--allow loopback");
        default.eventually("the Stages", || {
            self.kubectl("get stages -n shop").contains("depot-prod")
        });
        promote("dev");
        self.await_in("depot-dev", "2.5.0", &default);
        // What happens from here on is the shard's doing.
        default.stop();
        promote("prod");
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
