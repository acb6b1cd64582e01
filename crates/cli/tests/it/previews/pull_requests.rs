//! On a real Gitea. The first test has a real registry and API server too, and the manual's
//! Pipeline.

use serde_json::{Value, json};
use towpath_testkit::repo::Repo;
use towpath_testkit::{Gitea, Image, Kubernetes, Registry, tools};

use super::{pipeline, previews, push};
use crate::docs::Reader;
use crate::end_to_end::gitea_repo;
use crate::support::*;

const MANIFESTS: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: '${STAGE}', annotations: {commit: '${GIT_SHA}'}}
spec:
  replicas: 0
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: 'ferry:${IMAGE_TAG}'}]}
";

struct Forge {
    name: &'static str,
    repo: Repo,
    url: String,
    user: User,
}

impl Forge {
    fn new(name: &'static str) -> Self {
        let ((repo, url), user) = (gitea_repo(name), User::new());
        let forge = Self {
            name,
            repo,
            url,
            user,
        };
        forge.call(
            "POST",
            "labels",
            json!({"name": "preview", "color": "#00ff00"}),
        );
        forge
    }

    fn declare(&self, previews: &str) {
        let spec = format!("{{subscriptions: [git: {{repoURL: URL}}], previews: {{{previews}}}}}");
        self.declare_whole(&pipeline(
            &spec.replace(": URL", &format!(": '{}'", self.url)),
        ));
    }

    fn declare_whole(&self, pipeline: &str) {
        let login = json!({"repoURL": self.url, "password": Gitea::shared().token()});
        self.user
            .declare(&[&secret("git", "git", &login), pipeline]);
    }

    fn call(&self, method: &str, path: &str, body: Value) -> Value {
        let gitea = Gitea::shared();
        gitea.call(
            method,
            &format!("repos/{}/{}/{path}", gitea.user(), self.name),
            &body,
        )
    }

    fn open(&self, head: &str, title: &str) {
        self.call(
            "POST",
            "pulls",
            json!({"head": head, "base": "main", "title": title}),
        );
    }

    fn label(&self, number: u64, labels: &[&str]) {
        self.call(
            "PUT",
            &format!("issues/{number}/labels"),
            json!({"labels": labels}),
        );
    }

    /// Gitea learns of a push a moment later.
    fn notice(&self, number: u64, commit: &str) {
        let reference = format!("refs/pull/{number}/head");
        eventually(|| {
            self.repo
                .git(&["ls-remote", "origin", &reference])
                .starts_with(commit)
                .then_some(())
        });
    }

    fn comments(&self, number: u64) -> Vec<String> {
        column(
            &self.call("GET", &format!("issues/{number}/comments"), Value::Null),
            "body",
        )
    }

    #[track_caller]
    fn assert_comment(&self, number: u64, parts: &[&str]) {
        let comments = self.comments(number);
        let has_all = comments.len() == 1 && parts.iter().all(|it| comments[0].contains(it));
        assert!(has_all, "{comments:#?}");
    }
}

#[test]
fn a_pull_request_is_deployed_once_its_image_exists_and_pruned_when_it_closes() {
    if !tools::require(&[&["gitea", "crane"], &Kubernetes::PROGRAMS[..]].concat()) {
        return;
    }
    let (mut forge, registry, cluster) = (
        Forge::new("previews"),
        Registry::crane(),
        Kubernetes::shared(),
    );
    forge.user.set_env("KUBECONFIG", cluster.kubeconfig_path());
    let mut reader = Reader::of("docs/reference/previews.md", &forge.user);
    reader.replace("https://git.example/acme/shop.git", &forge.url);
    reader.replace(
        "registry.example/acme/shop",
        &format!("{}/ferry", registry.host()),
    );
    forge.declare_whole(&reader.block("apiVersion"));
    let (user, repo) = (&forge.user, &forge.repo);
    let build = |commit: &str| registry.push("ferry", &Image::new(&format!("sha-{commit:.7}")));
    let namespace = || cluster.get("/api/v1/namespaces/shop-pr-1");
    let runs = |commit: &str| {
        let found = cluster.get("/apis/apps/v1/namespaces/shop-pr-1/deployments/web");
        found.is_some_and(|it| {
            it["metadata"]["annotations"]["commit"] == commit
                && it["spec"]["template"]["spec"]["containers"][0]["image"]
                    == format!("ferry:sha-{commit:.7}")
        })
    };
    let inventories = || cluster.kubectl(&["get", "configmaps", "--all-namespaces", "-o", "name"]);
    build(&repo.commit("manifests", &[("k8s/all.yaml", MANIFESTS)]));
    user.ok("doctor")
        .prints(&format!("{} answers", cluster.url()));

    let first = push(repo, "login", "one");
    forge.open("login", "Add a login page");
    user.ok("run");
    assert!(previews(user).is_empty() && forge.comments(1).is_empty());

    forge.label(1, &["preview"]);
    user.ok("run");
    assert_eq!(
        (previews(user), namespace()),
        (vec!["login Waiting".to_owned()], None)
    );
    forge.assert_comment(1, &["waits for a build"]);

    build(&first);
    user.ok("run");
    assert!(runs(&first) && inventories().contains("shop-pr-1"));
    forge.assert_comment(1, &["is ready", "<https://pr-1.example.com>", &first[..7]]);

    let second = push(repo, "login", "two");
    forge.notice(1, &second);
    user.ok("run");
    assert!(runs(&first));
    forge.assert_comment(1, &[&format!("Not deployed: `{second:.7}`")]);
    build(&second);
    user.ok("run");
    assert!(runs(&second));
    forge.assert_comment(1, &[&format!("Deployed commit: `{second:.7}`")]);

    // With no kubelet this one never gets ready, and the run is killed while it waits.
    repo.git(&["checkout", &second]);
    std::fs::write(
        repo.work_path().join("k8s/all.yaml"),
        MANIFESTS.replace("replicas: 0", "replicas: 1"),
    )
    .unwrap();
    repo.git(&["commit", "--all", "-m", "three"]);
    repo.git(&["push", "origin", "HEAD:refs/heads/login"]);
    let third = repo.tip("login");
    forge.notice(1, &third);
    build(&third);
    let mut run = user.start("run");
    eventually(|| runs(&third).then_some(()));
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(previews(user), ["login Deploying"]);

    Gitea::shared().merge_pull("previews", 1, "squash");
    user.ok("run").prints("removed the preview shop-pr-1");
    assert!(namespace().is_none() && !inventories().contains("shop-pr-1"));
    assert!(previews(user).is_empty());
    forge.assert_comment(1, &["has been removed"]);
    assert_eq!(
        user.phases("shop-pr-1"),
        ["Succeeded", "Aborted", "Succeeded", "Succeeded"]
    );
}

#[test]
fn forks_are_off_by_default_and_a_title_stays_text() {
    if !tools::require(&["gitea"]) {
        return;
    }
    let (forge, gitea) = (Forge::new("preview-forks"), Gitea::shared());
    let (user, title) = (&forge.user, "${{ secrets }} \"}} --x `y` \\ @all");
    gitea.call("POST", "orgs", &json!({"username": "strangers"}));
    forge.call("POST", "forks", json!({"organization": "strangers"}));
    let address = forge.repo.git(&["remote", "get-url", "origin"]);
    let fork =
        Repo::at(&address.replace(&format!("/{}/preview", gitea.user()), "/strangers/preview"));
    let commit = fork.commit("theirs", &[("new", "x")]);
    forge.open("strangers:main", title);
    forge.notice(1, &commit);

    let steps = "steps: [{uses: compose-output, as: seen, config: {title: '${{ vars.preview.title }}', id: '${{ commitFrom().ID }}'}}], teardown: []";
    forge.declare(&format!("pullRequests: {{}}, {steps}"));
    user.ok("run");
    assert!(previews(user).is_empty());
    user.ok("refresh --explain")
        .prints("no preview, as #1 comes from a fork");

    forge.declare(&format!(
        "pullRequests: {{forks: true, comment: false}}, {steps}"
    ));
    user.ok("run");
    assert_eq!(
        user.json("history pr-1")[0]["outputs"]["seen"],
        json!({"title": title, "id": commit})
    );
    assert!(forge.comments(1).is_empty());
}

#[test]
fn there_is_one_comment_whatever_happens_to_it_or_to_the_label() {
    if !tools::require(&["gitea"]) {
        return;
    }
    let forge = Forge::new("preview-comments");
    let user = &forge.user;
    let steps = "steps: [{uses: fail, config: {message: internal-detail}}], teardown: []";
    forge.declare(&format!("pullRequests: {{labels: [preview]}}, {steps}"));
    push(&forge.repo, "a", "one");
    forge.open("a", "A");
    forge.label(1, &["preview"]);
    user.run("run").exits(1);
    forge.assert_comment(1, &["has failed", "towpath explain shop-pr-1"]);
    assert!(!forge.comments(1)[0].contains("internal-detail"));

    forge.label(1, &[]);
    user.ok("run");
    forge.assert_comment(1, &["has been removed"]);
    forge.label(1, &["preview"]);
    user.run("run").exits(1);
    forge.assert_comment(1, &["has failed"]);

    let id = forge.call("GET", "issues/1/comments", Value::Null)[0]["id"].clone();
    forge.call("DELETE", &format!("issues/comments/{id}"), Value::Null);
    Gitea::shared().close_pull("preview-comments", 1);
    user.ok("run");
    forge.assert_comment(1, &["has been removed"]);
}
