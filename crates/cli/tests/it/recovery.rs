//! Races, crashes and refusals. Each promotion lands exactly once, or not at all.

use towpath_testkit::git_http::GitHttp;
use towpath_testkit::repo::{BARE_NAME, Repo};

use crate::support::*;

/// Not idempotent, so a promotion that ran twice would show.
const COUNT_UP: &str = "\
- {uses: yaml-parse, as: read, config: {path: src/count.yaml, outputs: [{name: n, fromExpression: n}]}}
- {uses: yaml-update, config: {path: src/count.yaml, updates: [{key: n, value: '${{ outputs.read.n + 1 }}'}]}}
";
const REPORT: &str =
    "- {uses: compose-output, as: report, config: {commit: '${{ outputs.commit.commit }}'}}\n";

fn counting() -> Repo {
    let repo = deploy_repo();
    repo.commit("count", &[("count.yaml", "n: 0\n")]);
    repo
}

/// Has a rival's commit land on main during the push that is `nth` from now.
pub(crate) fn lose_push(repo: &Repo, nth: usize, file: &str, content: &str) {
    let script = format!(
        "echo >> pushes; [ $(wc -l < pushes) = {nth} ] || exit 0
         unset $(git rev-parse --local-env-vars) GIT_QUARANTINE_PATH
         cd '{}' && git pull -q origin main && printf '{content}' > {file} && git add . &&
         git -c user.name=Rival -c user.email=rival@example.com commit -qm rival && git push -q origin main",
        repo.work_path().display()
    );
    repo.hook("pre-receive", &script);
}

#[test]
fn a_lost_race_runs_the_steps_again_on_the_new_tip() {
    let repo = counting();
    let user = dev_with(&(clone(&repo.url()) + COUNT_UP + COMMIT + PUSH + REPORT));
    lose_push(&repo, 1, "count.yaml", "n: 10\\n");
    let outputs = &user.ok("promote dev -o json").says("main has moved").json()["outputs"];
    assert_eq!(log(&repo, "main")[..3], ["dev v2", "rival", "count"]);
    assert_eq!(repo.read("main", "count.yaml"), "n: 11\n");
    assert_eq!(outputs["report"]["commit"], repo.tip("main"));
}

#[test]
fn losing_a_second_push_does_not_repeat_the_first() {
    let repo = counting();
    let second = (COUNT_UP.to_owned() + COMMIT + PUSH)
        .replace("as: ", "as: next_")
        .replace("outputs.read", "outputs.next_read");
    let user = dev_with(&(clone(&repo.url()) + COUNT_UP + COMMIT + PUSH + &second + REPORT));
    lose_push(&repo, 2, "other", "");
    let outputs = &user.json("promote dev")["outputs"];
    assert_eq!(
        log(&repo, "main")[..4],
        ["dev v2", "rival", "dev v2", "count"]
    );
    assert_eq!(repo.read("main", "count.yaml"), "n: 2\n");
    assert_eq!(
        outputs["report"]["commit"],
        repo.git(&["rev-parse", "origin/main~2"])
    );
}

#[test]
fn a_replay_can_fail_like_any_run_and_attempts_are_limited() {
    let repo = counting();
    lose_push(&repo, 1, "values.yaml", "renamed: v0\\n");
    let user = dev_with(&set_tag(&repo.url()));
    user.run("promote dev")
        .exits(1)
        .says("src/values.yaml")
        .says("no key `dev`");
    assert_eq!(user.phases("dev"), ["Errored"]);

    let repo = counting();
    lose_push(&repo, 1, "other", "");
    let once =
        set_tag(&repo.url()).replace("config: {path: src}", "config: {path: src, maxAttempts: 1}");
    dev_with(&once)
        .run("promote dev")
        .exits(1)
        .says("others pushed to main first");
    assert_eq!(log(&repo, "main")[0], "rival");
}

#[test]
fn a_push_that_landed_before_a_crash_is_found_again_without_the_cache() {
    let repo = counting();
    let user = dev_with(&(clone(&repo.url()) + COUNT_UP + COMMIT + PUSH + REPORT));
    killed_in("post-receive", &repo, &user, "promote dev");
    let landed = repo.tip("main");
    repo.commit("neighbour", &[]);
    std::fs::remove_dir_all(user.path(".cache")).unwrap();
    // Another author makes the rebuilt commit differ, and other steps must not be picked up.
    user.write(
        ".gitconfig",
        "[user]\nname = Other\nemail = other@example.com\n",
    );
    user.declare(&[
        &releases("app", &["v1", "v2"]),
        &stage("dev", "direct: true", "- uses: fail"),
    ]);

    let finished = &user.json("run")["promotions"][0];
    assert_eq!(
        [
            &finished["pushes"][0]["landed"],
            &finished["outputs"]["report"]["commit"]
        ],
        [&landed, &landed]
    );
    assert_eq!(log(&repo, "main")[..3], ["neighbour", "dev v2", "count"]);
    assert_eq!(
        (user.phases("dev"), user.running()),
        (vec!["Succeeded".to_owned()], vec!["app:v2".to_owned()])
    );
}

#[test]
fn a_push_that_a_crash_cut_off_is_made_once_by_the_next_command() {
    for next in ["run", "promote dev --freight v2"] {
        let repo = counting();
        let user = dev_with(&(clone(&repo.url()) + COUNT_UP + COMMIT + PUSH));
        killed_in("pre-receive", &repo, &user, "promote dev");
        repo.commit("neighbour", &[("count.yaml", "n: 10\n")]);
        user.ok(next).says("Resuming dev.");
        assert_eq!(repo.read("main", "count.yaml"), "n: 11\n");
        assert_eq!(user.phases("dev"), ["Succeeded"]);
    }
}

#[test]
fn a_promotion_killed_before_any_write_gives_way_to_the_next() {
    let repo = deploy_repo();
    let user = dev_with(&set_tag(&repo.url()));
    user.install(
        "git",
        &format!(
            "case \"$*\" in *ls-remote*) kill -9 $PPID; exit 1;; esac; exec '{}' \"$@\"",
            towpath_testkit::tools::find("git").unwrap().display()
        ),
    );
    assert_eq!(user.run("promote dev --freight v2").code, None);
    std::fs::remove_file(user.path("bin/git")).unwrap();
    user.ok("promote dev --freight v1");
    assert_eq!(user.phases("dev"), ["Succeeded", "Aborted"]);
    assert_eq!(log(&repo, "main"), ["dev v1", "start"]);
}

#[test]
fn a_push_whose_fate_is_unknown_stays_open_until_the_remote_answers() {
    let repo = deploy_repo();
    let server = GitHttp::serve(repo.root());
    let user = dev_with(&set_tag(&server.url(BARE_NAME)));
    server.go_down_after_push();
    user.run("promote dev")
        .exits(3)
        .says("cannot tell whether commit");
    user.run("run").exits(3);
    user.run("promote dev --freight v1")
        .exits(3)
        .says("has to finish first");
    server.refuse(false);
    user.ok("run");
    assert_eq!(log(&repo, "main"), ["dev v2", "start"]);
    assert_eq!(user.phases("dev"), ["Succeeded"]);
}

#[test]
fn an_unreachable_remote_and_a_rejected_push_lose_nothing() {
    let repo = deploy_repo();
    let server = GitHttp::serve(repo.root());
    let url = server.url(BARE_NAME);
    let user = User::with(&[
        &releases("app", &["v1"]),
        &auto("dev"),
        &stage("dev", "direct: true", &set_tag(&url)),
    ]);
    server.refuse(true);
    user.run("run").exits(1).says(&format!("cannot read {url}"));
    server.refuse(false);
    repo.hook("pre-receive", "echo 'main is frozen' >&2; exit 1");
    user.run("run")
        .exits(1)
        .says("refused the push to main")
        .says("main is frozen");
    assert_eq!(user.running(), ["-"]);

    repo.hook("pre-receive", "exit 0");
    user.ok("run");
    assert_eq!(user.phases("dev"), ["Succeeded", "Errored", "Errored"]);
    assert_eq!(log(&repo, "main"), ["dev v1", "start"]);
}

#[test]
fn commands_at_once_on_one_state_promote_each_stage_once() {
    let repo = Repo::new();
    let names: Vec<_> = (0..6).map(|number| format!("s{number}")).collect();
    let values = |tag| {
        names
            .iter()
            .map(|name| format!("{name}: {tag}\n"))
            .collect::<String>()
    };
    repo.commit("start", &[("values.yaml", &values("v0"))]);
    let stages: Vec<_> = names
        .iter()
        .map(|name| stage(name, "direct: true", &set_tag(&repo.url())))
        .collect();
    let user = User::with(&[
        &releases("app", &["v1"]),
        &auto("regex:s[0-2]"),
        &stages.join("\n---\n"),
    ]);

    let commands = [
        "run",
        "run",
        "run",
        "promote s3",
        "promote s4",
        "promote s5",
        "status",
    ];
    for child in commands.map(|command| user.start(command)) {
        finish(child).exits(0);
    }
    assert_eq!(repo.read("main", "values.yaml"), values("v1"));
    assert_eq!(log(&repo, "main").len(), 7);
    assert!(names.iter().all(|name| user.phases(name) == ["Succeeded"]));
}

#[test]
fn promoting_other_freight_does_not_ship_the_one_that_was_cut_off() {
    for (hook, earlier, pushed) in [
        ("pre-receive", "Aborted", &["dev v1", "start"][..]),
        ("post-receive", "Succeeded", &["dev v1", "dev v2", "start"]),
    ] {
        let repo = deploy_repo();
        let user = dev_with(&set_tag(&repo.url()));
        killed_in(hook, &repo, &user, "promote dev --freight v2");
        user.ok("plan dev --freight v1").prints("has not finished");
        user.ok("promote dev --freight v1");
        assert_eq!(user.phases("dev"), ["Succeeded", earlier]);
        assert_eq!(log(&repo, "main"), pushed);
    }
}
