//! Deliveries from a real Gitea. Nothing polls more often than once an hour.

use towpath_testkit::repo::Repo;
use towpath_testkit::{Gitea, Image, chart, tools};

use super::*;
use crate::end_to_end::gitea_repo;
use crate::server::support::{pipeline, release, values};
use crate::support::{COMMIT, UPDATE, auto, clone, column, deploy_repo, releases, stage};

struct Hosted {
    name: &'static str,
    repo: Repo,
    url: String,
}

impl Hosted {
    fn new(name: &'static str) -> Option<Self> {
        let (repo, url) = tools::require(&["gitea"]).then(|| gitea_repo(name))?;
        Some(Self { name, repo, url })
    }

    fn operator(&self, documents: &[&str]) -> User {
        let login = json!({"repoURL": self.url, "password": Gitea::shared().token()});
        User::with(
            &[
                &[&*receivers(&["gitea"]), &secret("git", "git", &login)],
                documents,
            ]
            .concat(),
        )
    }

    /// The Pipeline `app`, which takes this repository's `rules` to `dev` in `deploy`.
    fn pipeline(&self, deploy: &Repo, rules: &str) -> String {
        pipeline(
            &self.repo,
            deploy,
            "24h",
            "[{name: dev, autoPromote: true}]",
        )
        .replace(&self.repo.url(), &self.url)
        .replace("SemVer}", &format!("{rules}}}"))
    }

    fn path(&self, rest: &str) -> String {
        format!("repos/{}/{}/{rest}", Gitea::shared().user(), self.name)
    }
}

fn add_hook(server: &Served<'_>, list: &str, format: &str, events: &[&str]) -> Value {
    let config = json!({"url": url_of(server, "gitea"), "secret": SECRET, "content_type": format});
    let hook = json!({"type": "gitea", "active": true, "events": events, "config": config});
    Gitea::shared().call("POST", list, &hook)
}

#[test]
fn a_pushed_tag_leads_to_a_pushed_commit() {
    for (name, format) in [("hook-json", "json"), ("hook-form", "form")] {
        let Some(source) = Hosted::new(name) else {
            return;
        };
        let deploy = deploy_repo();
        release(&source.repo, "v1.0.0");
        let operator = source.operator(&[&source.pipeline(&deploy, "SemVer")]);
        let server = Served::start(&operator, "");
        server.eventually("v1", || values(&deploy).starts_with("dev: v1.0.0"));

        add_hook(&server, &source.path("hooks"), format, &["push"]);
        release(&source.repo, "v2.0.0");
        server.eventually("v2", || values(&deploy).starts_with("dev: v2.0.0"));
    }
}

#[test]
fn a_commit_goes_out_when_its_check_passes() {
    let Some(source) = Hosted::new("hook-status") else {
        return;
    };
    let deploy = deploy_repo();
    let pass = |commit: &str| {
        let status = json!({"context": "build", "state": "success"});
        Gitea::shared().post(&source.path(&format!("statuses/{commit}")), &status);
    };
    let rules = "NewestFromBranch, requireChecks: [build], provider: gitea";
    let operator = source.operator(&[&source.pipeline(&deploy, rules).replace(".Tag", ".Message")]);
    pass(&source.repo.tip("main"));
    let server = Served::start(&operator, "");
    server.eventually("the first", || values(&deploy).starts_with("dev: start"));

    add_hook(&server, &source.path("hooks"), "json", &["status"]);
    pass(&source.repo.commit("second", &[]));
    server.eventually("the second", || values(&deploy).starts_with("dev: second"));
}

/// Its Stage `dev` opens a pull request of its own accord, and ends with the step `last`.
fn proposing(deploy: &Hosted, last: &str, config: &str) -> User {
    let url = &deploy.url;
    let steps = format!(
        "{}{UPDATE}{COMMIT}\
         - {{uses: git-push, as: push, config: {{path: src, generateTargetBranch: true}}}}\n\
         - {{uses: git-open-pr, as: open, config: {{repoURL: '{url}', targetBranch: main, sourceBranch: '${{{{ outputs.push.branch }}}}'}}}}\n\
         - {{uses: {last}, config: {{repoURL: '{url}', prNumber: '${{{{ outputs.open.prNumber }}}}', pollInterval: 1h, {config}}}}}",
        clone(url)
    );
    let automatic = auto("dev").replace("ProjectConfig", "Project");
    deploy.operator(&[
        &releases("app", &["v1"]),
        &stage("dev", "direct: true", &steps),
        &automatic,
    ])
}

/// Whether the promotion to `dev` has got to its last step, and waits there.
fn is_waiting(operator: &User) -> bool {
    let steps = &operator.json("history dev")[0]["steps"];
    (steps.as_array().and_then(|it| it.last())).is_some_and(|it| it["wait"].is_object())
}

#[test]
fn a_merge_finishes_its_promotion() {
    let Some(deploy) = Hosted::new("hook-merge") else {
        return;
    };
    let (gitea, operator) = (Gitea::shared(), proposing(&deploy, "git-wait-for-pr", ""));
    let server = Served::start(&operator, "");
    server.eventually("it waits", || is_waiting(&operator));
    for (event, name, number) in [
        ("pull_request", deploy.name, 2),
        ("pull_request", "other", 1),
        ("status", deploy.name, 1),
    ] {
        let payload = json!({"repository": {"ssh_url": gitea.ssh_url(name)}, "pull_request": {"number": number}, "state": "success"});
        assert_eq!(deliver(&url_of(&server, "gitea"), event, &payload), "");
    }

    add_hook(&server, &deploy.path("hooks"), "json", &["pull_request"]);
    gitea.merge_pull(deploy.name, 1, "squash");
    server.eventually("it ends", || operator.phases("dev") == ["Succeeded"]);
    assert!(deploy.repo.read("main", "values.yaml").contains("dev: v1"));
}

#[test]
fn a_passed_check_lets_a_promotion_merge() {
    let Some(deploy) = Hosted::new("hook-gated") else {
        return;
    };
    let gitea = Gitea::shared();
    let rule = json!({"rule_name": "main", "enable_status_check": true, "status_check_contexts": ["build"]});
    gitea.post(&deploy.path("branch_protections"), &rule);
    let operator = proposing(&deploy, "git-merge-pr", "wait: true");
    let server = Served::start(&operator, "");
    server.eventually("it waits", || is_waiting(&operator));
    server.eventually("Gitea has looked for conflicts", || {
        gitea.pulls(deploy.name)[0]["mergeable"] == true
    });

    add_hook(&server, &deploy.path("hooks"), "json", &["status"]);
    let head = gitea.pulls(deploy.name)[0]["head"]["sha"].clone();
    let path = deploy.path(&format!("statuses/{}", head.as_str().unwrap()));
    gitea.post(&path, &json!({"context": "build", "state": "success"}));
    server.eventually("it ends", || operator.phases("dev") == ["Succeeded"]);
    assert!(deploy.repo.read("main", "values.yaml").contains("dev: v1"));
}

#[test]
fn a_preview_comes_moves_and_goes_with_its_pull_request() {
    let Some(source) = Hosted::new("hook-preview") else {
        return;
    };
    let (gitea, deploy) = (Gitea::shared(), deploy_repo());
    let previews = "\n  previews: {pullRequests: {comment: false}, steps: [uses: compose-output], teardown: [uses: compose-output]}";
    let manifest = source
        .pipeline(&deploy, "NewestFromBranch")
        .replace(".Tag", ".Message")
        + previews;
    let operator = source.operator(&[&manifest]);
    let server = Served::start(&operator, "");
    server.eventually("dev", || values(&deploy).starts_with("dev: start"));
    add_hook(&server, &source.path("hooks"), "json", &["pull_request"]);

    let push = |message| {
        source.repo.git(&["commit", "--allow-empty", "-m", message]);
        source
            .repo
            .git(&["push", "origin", "HEAD:refs/heads/feature"]);
    };
    let promotions = || match operator.run("history app-pr-1 -o json") {
        ran if ran.code == Some(0) => column(&ran.json(), "phase"),
        _ => Vec::new(),
    };
    push("first");
    // Gitea learns of a branch a moment after its push.
    server.eventually("the branch", || {
        items(&gitea.call("GET", &source.path("branches"), &Value::Null)).len() == 2
    });
    gitea.post(
        &source.path("pulls"),
        &json!({"head": "feature", "base": "main", "title": "A"}),
    );
    server.eventually("the preview", || promotions() == ["Succeeded"]);
    push("second");
    server.eventually("its next commit", || promotions() == ["Succeeded"; 2]);
    gitea.close_pull(source.name, 1);
    server.eventually("its end", || {
        items(&operator.json("get previews")).is_empty()
    });
}

#[test]
fn a_deleted_branch_takes_its_preview_with_it() {
    let Some(source) = Hosted::new("hook-branch") else {
        return;
    };
    let deploy = deploy_repo();
    let previews = "\n  previews: {branches: ['feat/*'], steps: [uses: compose-output], teardown: [uses: compose-output]}";
    let manifest = source
        .pipeline(&deploy, "NewestFromBranch")
        .replace(".Tag", ".Message")
        + previews;
    let operator = source.operator(&[&manifest]);
    let server = Served::start(&operator, "");
    server.eventually("dev", || values(&deploy).starts_with("dev: start"));
    add_hook(&server, &source.path("hooks"), "json", &["push", "delete"]);
    for (refspec, count) in [("HEAD:refs/heads/feat/a", 1), (":feat/a", 0)] {
        source.repo.git(&["push", "origin", refspec]);
        server.eventually(refspec, || {
            items(&operator.json("get previews")).len() == count
        });
    }
}

#[test]
fn a_pushed_image_or_chart_makes_freight() {
    if !tools::require(&["gitea", "helm"]) {
        return;
    }
    let (gitea, folder) = (Gitea::shared(), tempfile::tempdir().unwrap());
    let (image, charts) = (
        format!("{}/hooked", gitea.user()),
        format!("{}/api/packages/{}/helm", gitea.url(), gitea.user()),
    );
    let publish = |version| {
        gitea.registry().push(&image, &Image::new(version));
        let upload = client::request(Method::POST, &format!("{charts}/api/charts"));
        let upload = upload.basic_auth(gitea.user(), Some(gitea.password()));
        let archive = std::fs::read(chart::package(folder.path(), "hooked", version)).unwrap();
        assert_eq!(upload.body(archive).send().unwrap().status(), 201);
    };
    publish("1.0.0");
    let operator = User::with(&[
        &receivers(&["gitea"]),
        &watching(
            "image",
            &format!("image: {{repoURL: {}/{image}}}", gitea.host()),
        ),
        &watching(
            "chart",
            &format!("chart: {{repoURL: '{charts}', name: hooked}}"),
        ),
    ]);
    operator.ok("refresh");
    let server = Served::start(&operator, "");
    let hook = add_hook(&server, "user/hooks", "json", &["package"]);
    publish("1.1.0");
    server.eventually("new Freight of both", || {
        items(&operator.json("get freight")).len() == 4
    });
    gitea.call(
        "DELETE",
        &format!("user/hooks/{}", hook["id"]),
        &Value::Null,
    );
}
