//! Promotions that are due at once on one branch, and so share their pushes.

use std::collections::BTreeSet;
use std::fs;

use towpath_testkit::git_http::GitHttp;
use towpath_testkit::repo::{BARE_NAME, Repo};

use super::ledger::COUNT_UP;
use crate::support::*;

const STAGES: usize = 8;

/// Each Stage has a line in one file, and they all count up one number there.
struct Crowd {
    repo: Repo,
    server: GitHttp,
    user: User,
}

impl Crowd {
    fn new() -> Self {
        Self::with(&[UPDATE, COUNT_UP, COMMIT, PUSH].concat())
    }

    fn with(steps: &str) -> Self {
        let repo = Repo::new();
        repo.commit("start", &[("values.yaml", &values(|_| "v0", 0))]);
        let server = GitHttp::serve(repo.root());
        let steps = clone(&server.url(BARE_NAME)) + steps;
        let stages = Vec::from_iter(names().map(|it| stage(&it, "direct: true", &steps)));
        let stages = stages.join("\n---\n");
        let user = User::with(&[&releases("app", &["v1"]), &auto("glob:*"), &stages]);
        let crowd = Self { repo, server, user };
        crowd.on_push("");
        crowd
    }

    /// `script` may read `$commits`, their number. The first push waits for the others to queue.
    fn on_push(&self, script: &str) {
        let preamble = "read old new _; commits=$(git rev-list --count $old..$new)
            [ -e pushes ] || sleep 1; echo $commits >> pushes";
        self.repo
            .hook("pre-receive", &format!("{preamble}\n{script}"));
    }

    #[track_caller]
    fn assert_some_shared_a_push(&self) {
        let pushes = fs::read_to_string(self.repo.bare_path().join("pushes")).unwrap();
        assert!(pushes.lines().any(|it| it != "1"), "{pushes}");
    }

    /// Each has made one commit, and its record names that and its parent.
    #[track_caller]
    fn assert_all_landed(&self, others: usize) {
        assert_eq!(
            self.repo.read("main", "values.yaml"),
            values(|_| "v1", STAGES)
        );
        assert_eq!(log(&self.repo, "main").len(), 1 + STAGES + others);
        let links = self.repo.git(&["log", "--format=%P %H %s", "origin/main"]);
        let links = BTreeSet::from_iter(links.lines());
        for promotion in items(&self.user.json("get promotions")) {
            let status = &promotion["status"];
            assert_eq!(status["phase"], "Succeeded", "{promotion:#}");
            let steps = items(&status["stepExecutionMetadata"]);
            let (push, stage) = (&steps.last().unwrap()["push"], &promotion["spec"]["stage"]);
            let link = format!("{} {} {stage} v1", push["base"], push["landed"]).replace('"', "");
            assert!(links.contains(&*link), "{link} in {links:#?}");
        }
        self.assert_some_shared_a_push();
    }
}

fn names() -> impl Iterator<Item = String> {
    (0..STAGES).map(|number| format!("s{number}"))
}

fn values(tag_of: impl Fn(&str) -> &'static str, count: usize) -> String {
    let lines = names().map(|name| format!("{name}: {}\n", tag_of(&name)));
    format!("{}n: {count}\n", String::from_iter(lines))
}

#[test]
fn each_builds_on_the_one_before_and_has_a_commit_of_its_own() {
    let crowd = Crowd::new();
    crowd.user.ok("run");
    crowd.assert_all_landed(0);
}

#[test]
fn a_rollback_undoes_only_its_own_part_of_a_push() {
    let crowd = Crowd::with(&[UPDATE, COMMIT, PUSH].concat());
    crowd.user.ok("run");
    let manifests = crowd.user.read("towpath.yaml");
    let newer = manifests.replace(&releases("app", &["v1"]), &releases("app", &["v1", "v2"]));
    crowd.user.write("towpath.yaml", newer);
    fs::remove_file(crowd.repo.bare_path().join("pushes")).unwrap();
    crowd.user.ok("run");
    crowd.assert_some_shared_a_push();
    let last = log(&crowd.repo, "main")[0].replace(" v2", "");
    crowd.user.ok(&format!("rollback {last}"));
    let expected = values(|name| if name == last { "v1" } else { "v2" }, 0);
    assert_eq!(crowd.repo.read("main", "values.yaml"), expected);
}

#[test]
fn they_go_singly_to_a_server_that_refuses_more() {
    let crowd = Crowd::new();
    crowd.on_push("[ $commits = 1 ]");
    crowd.user.ok("run");
    crowd.assert_all_landed(0);
}

#[test]
fn one_that_is_refused_takes_no_other_with_it() {
    let crowd = Crowd::new();
    crowd.on_push("! git log --format=%s $old..$new | grep -q '^s3 '");
    crowd.user.run("run").exits(1);
    let expected = values(|name| if name == "s3" { "v0" } else { "v1" }, STAGES - 1);
    assert_eq!(crowd.repo.read("main", "values.yaml"), expected);
    assert_eq!(crowd.user.phases("s3"), ["Errored"]);
    crowd.assert_some_shared_a_push();
}

#[test]
fn they_all_start_again_on_what_an_outsider_has_pushed() {
    let crowd = Crowd::new();
    crowd.on_push(
        "if [ $commits != 1 ] && mkdir overtaken; then
          unset GIT_QUARANTINE_PATH GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES
          git update-ref refs/heads/main $(git commit-tree -p main -m outsider 'main^{tree}')
        fi",
    );
    crowd.user.ok("run");
    crowd.assert_all_landed(1);
}

#[test]
fn an_answer_that_is_lost_doubles_none() {
    let crowd = Crowd::new();
    crowd.server.drop_after_push(true);
    crowd.user.ok("run");
    crowd.assert_all_landed(0);
}

#[test]
fn another_machine_finishes_them_after_a_crash_before_or_after_their_push() {
    for status in [1, 0] {
        let crowd = Crowd::new();
        let pid = crowd.user.path("pid").display().to_string();
        crowd.on_push(&format!(
            "[ $commits = 1 ] || ! mkdir killed || {{ kill -9 $(cat '{pid}'); exit {status}; }}"
        ));
        let child = crowd.user.start("run");
        crowd.user.write("pid", child.id().to_string());
        assert_eq!(finish(child).code, None);
        // The cache has the only copy of what never landed.
        eventually(|| fs::remove_dir_all(crowd.user.path(".cache")).ok());
        crowd.user.ok("run");
        crowd.assert_all_landed(0);
    }
}

#[test]
fn one_whose_change_another_has_made_relies_on_no_commit_that_never_lands() {
    let shared =
        "- {uses: yaml-update, config: {path: src/values.yaml, updates: [{key: n, value: 1}]}}\n";
    let if_changed = PUSH.replace(
        "as: push,",
        r#"if: "${{ status('commit') != 'Skipped' }}","#,
    );
    for push in [PUSH, &if_changed] {
        let crowd = Crowd::with(&[shared, COMMIT, push].concat());
        crowd.on_push("exit 1");
        crowd.user.run("run").exits(1);
        assert_eq!(crowd.user.running(), ["-"; STAGES]);
        crowd.on_push("");
        crowd.user.ok("run");
        assert_eq!(crowd.user.running(), ["app:v1"; STAGES]);
        assert_eq!(log(&crowd.repo, "main").len(), 2);
    }
}
