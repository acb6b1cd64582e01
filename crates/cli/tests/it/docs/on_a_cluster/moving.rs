//! Backups, and coming from Kargo.

use std::fs;

use towpath_testkit::repo::Repo;

use super::*;
use crate::controller::migrating::kargo::{self, Kargo};
use crate::docs::replies::is_json_as_shown;
use crate::server::support::Served;

impl Site {
    pub(super) fn backups(&self) {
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
        let mut reader = Reader::of("docs/reference/backup.md", &user);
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
        assert_is_the_format(&reader.block("{"));
    }

    pub(super) fn coming_from_kargo(&self) {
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
}

/// The page shows a backup's first and last lines, and two from between them.
fn assert_is_the_format(shown: &str) {
    let mut user = dev_with(NO_OP);
    user.set_env("TOWPATH_KEY", "ab".repeat(32));
    user.ok("promote dev --project shop");
    user.write(".towpath/terraform/dev-5d41402abc4b2a76.tfstate", "{}");
    user.ok("backup saved");
    let saved = user.read("saved");
    let mut lines = saved
        .lines()
        .map(|it| serde_json::from_str::<Value>(it).unwrap());
    for shown in shown.lines() {
        let is_shown = |line| is_json_as_shown(shown, &line, &["createdAt", "key"]);
        assert!(lines.any(is_shown), "no {shown} in:\n{saved}");
    }
    assert_eq!(lines.next(), None);
}
