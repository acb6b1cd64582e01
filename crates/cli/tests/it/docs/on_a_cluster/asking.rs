//! Who asks for what: with kubectl, and through the server.

use super::*;
use crate::server::support::Served;

impl Site {
    pub(super) fn requests(&self, controller: &Controller) {
        let mut reader = Reader::of("docs/reference/requests.md", &self.admin);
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

        self.approval(&reader, controller);
        self.role_for_one_stage(&reader, controller);
    }

    fn approval(&self, reader: &Reader<'_>, controller: &Controller) {
        let ask_for = |approvals: u32| {
            let stages = json!([{"name": "dev", "autoPromote": true}, {"name": "prod", "approvals": approvals}]);
            let pipeline = "/apis/towpath.dev/v1alpha1/namespaces/shop/pipelines/web";
            self.cluster
                .patch(pipeline, &json!({"spec": {"stages": stages}}));
            controller.eventually("the Stage follows", || {
                let stage = self.get("stage web-prod -n shop");
                stage["spec"]["approvals"].as_u64().unwrap_or(0) == u64::from(approvals)
            });
        };
        ask_for(1);
        let operation = reader.block("apiVersion: towpath.dev/v1alpha1\nkind: Operation");
        self.admin.write("operation.yaml", operation);
        let created = reader
            .prepare("kubectl create -f operation.yaml -o name")
            .stdout;
        let status = self.await_end(created.trim(), controller);
        let result: Value = serde_json::from_str(status["result"].as_str().unwrap()).unwrap();
        assert_eq!(items(&result["approvals"]).len(), 1, "{result}");
        ask_for(0);
    }

    fn role_for_one_stage(&self, reader: &Reader<'_>, controller: &Controller) {
        self.bind_beside_viewer(&reader.block("apiVersion: rbac"), "--user ann");
        self.await_right("promote stages/web-dev -n shop --as ann");
        let ann_promotes = |stage: &str| {
            let promotion = (self.admin.read("promotion.yaml"))
                .replace(&format!("actor: {}", Kubernetes::ADMIN), "actor: ann")
                .replace("prod-2-4-1", "by-ann")
                .replace("web-prod", stage);
            self.admin.write("anns.yaml", promotion);
            let mut kubectl = self.admin.program("kubectl");
            finish(
                kubectl
                    .args("create -f anns.yaml --as ann".split(' '))
                    .spawn()
                    .unwrap(),
            )
        };
        ann_promotes("web-prod").exits(1).says("promote");
        ann_promotes("web-dev").exits(0);
        self.await_end("promotion/by-ann", controller);
    }

    /// Applies a Role. `subject` is a flag of `kubectl create rolebinding`.
    fn bind_beside_viewer(&self, role: &str, subject: &str) {
        self.cluster.apply("shop", role);
        let role = towpath_edit::yaml::read(role).unwrap()[0].to_json();
        let name = role["metadata"]["name"].as_str().unwrap();
        let bind = "create rolebinding -n shop";
        self.kubectl(&format!(
            "{bind} {name}-views --clusterrole towpath-viewer {subject}"
        ));
        self.kubectl(&format!("{bind} {name} --role {name} {subject}"));
    }

    /// Gives the status of a request, which has to succeed.
    #[track_caller]
    fn await_end(&self, request: &str, controller: &Controller) -> Value {
        let mut status = Value::Null;
        controller.eventually(request, || {
            status = self.get(&format!("{request} -n shop"))["status"].take();
            !matches!(status["phase"].as_str(), None | Some("Pending" | "Running"))
        });
        assert_eq!(status["phase"], "Succeeded", "{status}");
        status
    }

    pub(super) fn server(&self, controller: &Controller) {
        self.acme.release("2.5.0");
        self.kubectl("annotate -n shop warehouse web --overwrite towpath.dev/refresh=again");
        self.await_in("web-dev", "2.5.0", controller);

        let user = self.administrator();
        let mut reader = Reader::of("docs/reference/server-on-kubernetes.md", &user);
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
        let url = server.url.replace("127.0.0.1", "localhost");
        reader.replace("https://localhost:8420", &url);
        reader.run("kubectl -n towpath-system get secret");
        reader.run("kubectl -n shop create serviceaccount");
        reader.run("kubectl -n shop create rolebinding ci");
        self.await_right("promote stages -n shop --as system:serviceaccount:shop:ci");
        reader.run_from("export");
        assert_eq!(self.acme.runs("prod"), "2.5.0");

        reader.run_from("kubectl -n shop create rolebinding team");
        self.await_right("promote stages -n shop --as someone --as-group oidc:acme:shop");
        self.await_right("create pipelines -n shop --as oidc:you@example.com");

        reader.replace("app-dev", "web-dev");
        self.kubectl("create serviceaccount tester -n shop");
        self.bind_beside_viewer(
            &reader.block("apiVersion: rbac"),
            "--serviceaccount shop:tester",
        );
        self.await_right("promote stages/web-dev -n shop --as system:serviceaccount:shop:tester");
        reader.prepare(
            "kubectl -n shop create token tester --audience towpath | towpath login --ca ca.crt",
        );
        let promote = |stage: &str| user.run(&format!("promote {stage} --server {url}"));
        promote("prod").exits(1).says("promoter for web-prod");
        promote("dev").exits(0);
    }
}
