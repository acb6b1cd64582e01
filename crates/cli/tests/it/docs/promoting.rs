//! The pages on promotions, gates, pull requests, outside writes and rollback.

use jiff::civil::{Date, Weekday};
use jiff::{ToSpan, ZonedDateTime};
use serde_json::json;
use towpath_testkit::repo::Repo;
use towpath_testkit::stand_in::Response;
use towpath_testkit::{Gitea, StandIn, tools};

use super::Reader;
use super::acme::{Acme, DEPLOY};
use crate::end_to_end::gitea_repo;
use crate::support::*;

#[test]
fn promotions() {
    let user = User::new();
    let reader = Reader::of("docs/reference/promotions.md", &user);
    a_task_is_called(reader.block("steps:").strip_prefix("steps:").unwrap());
    a_task_is_repeated(&reader.block("- task:"));

    let repo = deploy_repo();
    user.declare(&[
        &warehouse(&format!("git: {{repoURL: '{}'}}", repo.url())),
        &stage(
            "dev",
            "direct: true",
            &reader.block("- uses: git-fast-forward"),
        ),
    ]);
    for subject in ["creates the branch", "moves it"] {
        let commit = repo.commit(subject, &[]);
        user.ok("promote dev");
        assert_eq!(repo.tip("env/dev"), commit);
    }
}

/// The task `set-version`, which needs one variable.
fn task(variable: &str, steps: &str) -> String {
    let spec = format!("\nvars: [name: {variable}]\nsteps:\n{steps}");
    resource("PromotionTask", "set-version", &spec.replace('\n', "\n  "))
}

fn a_task_is_called(call: &str) {
    let repo = deploy_repo();
    let steps = set_tag(&repo.url()).replace("branch: main", "branch: '${{ vars.branch }}'")
        + "- {uses: compose-output, config: {commit: '${{ task.outputs.push.commit }}'}}";
    let user = User::with(&[
        &releases("app", &["v1"]),
        &stage("dev", "direct: true", call),
        &task("branch", &steps),
    ]);
    let outputs = &user.json("promote dev")["outputs"];
    assert_eq!(outputs["release"]["commit"], repo.tip("main"));
    assert!(repo.read("main", "values.yaml").starts_with("dev: v1"));
}

fn a_task_is_repeated(call: &str) {
    let repo = Repo::new();
    let files = ["eu", "ap", "us"].map(|it| format!("regions/{it}/values.yaml"));
    repo.commit("start", &files.each_ref().map(|it| (&**it, "dev: v0\n")));
    let steps = clone(&repo.url()) + call + COMMIT + PUSH;
    let user = User::with(&[
        &releases("app", &["v1"]),
        &(stage("dev", "direct: true", &steps)
            + "\n  vars: [{name: regions, value: [eu, ap, us]}]"),
        &task(
            "folder",
            &UPDATE.replace("src/values.yaml", "'src/${{ vars.folder }}/values.yaml'"),
        ),
    ]);
    user.ok("promote dev");
    user.ok("history dev -o json").prints("release[eu]");
    let values = files.map(|it| repo.read("main", &it));
    assert_eq!(values, ["dev: v1\n", "dev: v0\n", "dev: v1\n"]);
}

#[test]
fn gates() {
    let Some(acme) = Acme::with("ferry", &["1.4.1", "1.4.2"]) else {
        return;
    };
    let pipeline = acme.pipeline("", "[name: dev, name: prod]");
    let user = User::with(&[&pipeline]);
    let mut reader = Reader::of("docs/reference/gates.md", &user);
    let promote = || user.run("promote prod --freight 1.4.2");
    promote().exits(1);
    reader.run("towpath approve");
    reader.run("towpath pause");
    promote().exits(3).says("database migration");
    reader.run("towpath resume");
    promote().exits(0);

    // The year's end has begun, and lasts until a Friday. Office hours are then over for the week.
    let today = ZonedDateTime::now().date();
    let friday = today.nth_weekday(2, Weekday::Friday).unwrap();
    let compact = |day: Date| day.strftime("%Y%m%d");
    for (field, written, day) in [
        ("Paris:", "20300107", friday - 32.days()),
        ("dtstart: ", "20301220", today - 2.days()),
        ("dtend: ", "20310106", friday),
    ] {
        reader.replace(
            &format!("{field}{written}"),
            &format!("{field}{}", compact(day)),
        );
    }
    let user = User::with(&[&pipeline, &reader.block("apiVersion")]);
    let promote = |stage: &str| user.run(&format!("promote {stage} --project shop"));
    promote("dev")
        .exits(3)
        .says("year-end")
        .says(&friday.to_string());
    user.ok("approve prod --freight 1.4.2 --project shop");
    promote("prod")
        .exits(3)
        .says(&(friday + 3.days()).to_string());
}

#[test]
fn pull_requests() {
    if !tools::require(&["crane", "gitea"]) {
        return;
    }
    let (acme, user) = (Acme::with("ferry", &["1.0.0"]).unwrap(), User::new());
    let (gitea, name) = (Gitea::shared(), "docs-pull-requests");
    let (repo, url) = gitea_repo(name);
    let files = ["staging", "prod"].map(|it| format!("env/{it}/values.yaml"));
    repo.commit(
        "stages",
        &files.each_ref().map(|it| (&**it, "image: {tag: old}\n")),
    );
    let mut reader = Reader::of("docs/reference/pull-requests.md", &user);
    reader.replace(DEPLOY, &url);
    let stages = reader.block("stages:");
    let pipeline = acme.pipeline("", stages.strip_prefix("stages:").unwrap());
    let steps = clone(&url) + UPDATE + COMMIT + &reader.block("- uses: git-push");
    user.declare(&[
        &pipeline.replace(&acme.url(), &url),
        &stage_requesting(
            "dev",
            "{origin: {name: ferry}, sources: {direct: true}}",
            &steps,
        ),
        &secret(
            "deploy",
            "git",
            &json!({"repoURL": url, "password": gitea.token()}),
        ),
    ]);
    let is_released = |file: &str| repo.read("main", file).contains("1.0.0");
    user.ok("run");
    assert!(is_released(&files[0]));

    for (number, stage, file) in [(1, "prod", &*files[1]), (2, "dev", "values.yaml")] {
        (user.run(&format!("promote {stage}")).exits(3)).says(&format!("/pulls/{number}"));
        assert!(!is_released(file));
        gitea.merge_pull(name, number, "squash");
        user.ok("run");
        assert!(is_released(file));
        assert_eq!(user.phases(stage), ["Succeeded"]);
    }
}

#[test]
fn outside_writes() {
    let replies = [
        json!({"state": "running"}),
        json!({"state": "passed"}),
        json!({"state": "failed", "reason": "the smoke test broke"}),
    ];
    let (ci, user) = (
        StandIn::sequence(replies.map(|it| Response::new(200).json(&it))),
        User::new(),
    );
    let mut reader = Reader::of("docs/reference/outside-writes.md", &user);
    reader.replace("https://ci.example", &ci.url());
    reader.replace("15s", "10ms");
    let start = "- {uses: compose-output, as: start, config: {id: 7}}\n".to_owned();
    let dev = stage(
        "dev",
        "direct: true",
        &(start + &reader.block("- uses: http")),
    );
    user.declare(&[&releases("app", &["v1", "v2"]), &dev]);
    user.ok("promote dev --freight v1");
    let asked = ci.take_requests().into_iter().map(|it| it.target);
    assert_eq!(Vec::from_iter(asked), ["/runs/7"; 2]);
    user.run("promote dev")
        .exits(1)
        .says("the smoke test broke");
}

#[test]
fn rollback() {
    let tags = ["1.4.1", "1.4.2", "1.5.0", "1.6.0"];
    let Some(acme) = Acme::with("ferry", &tags) else {
        return;
    };
    let user = User::with(&[&acme.pipeline("", "[{name: prod, autoPromote: true}]")]);
    for tag in &tags[1..] {
        user.ok(&format!("promote prod --freight {tag}"));
    }
    let mut reader = Reader::of("docs/reference/rollback.md", &user);
    reader
        .run("towpath rollback prod --plan")
        .prints("+  tag: 1.5.0");
    reader.run("towpath rollback prod --reason");
    assert_eq!(acme.runs("prod"), "1.5.0");
    reader.run("towpath rollback prod --to");
    acme.release("1.6.1");
    user.ok("run");
    assert_eq!(acme.runs("prod"), "1.4.2");
    reader.run("towpath resume");
    user.ok("run");
    assert_eq!(acme.runs("prod"), "1.6.1");

    let rates = StandIn::sequence([0.4, 0.01].map(|it| Response::new(200).json(&json!(it))));
    let provider = json!({"web": {"url": rates.url()}});
    let metric =
        json!({"name": "errors", "successCondition": "result < 0.05", "provider": provider});
    let check = resource(
        "AnalysisTemplate",
        "error-rate",
        &json!({"metrics": [metric]}).to_string(),
    );
    let stages = reader.block("stages:");
    user.declare(&[
        &acme.pipeline("", stages.strip_prefix("stages:").unwrap()),
        &check,
    ]);
    acme.release("1.7.0");
    user.run("promote prod").exits(1);
    let subjects = log(&acme.deploy, "main");
    assert_eq!(
        subjects[..2],
        [
            "Roll ferry-prod back to ferry:1.6.1",
            "Promote ferry:1.7.0 to ferry-prod"
        ]
    );
    assert_eq!(acme.runs("prod"), "1.6.1");
}
