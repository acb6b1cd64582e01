//! The page on custom steps.

use serde_json::{Value, json};
use towpath_testkit::repo::Repo;
use towpath_testkit::tools;

use super::Reader;
use crate::support::*;

#[test]
fn every_example_runs() {
    if !tools::require(&["cue", "python3"]) {
        return;
    }
    let user = User::new();
    let mut reader = Reader::of("docs/reference/custom-steps.md", &user);
    reader.save_files();
    reader
        .run_from("mkdir work")
        .prints("Adds a line to a changelog.");
    assert_eq!(user.read("work/CHANGELOG.md"), "- 1.10\n");

    let outputs = json!({"digest": "sha256:4f0c", "notes": "one\ntwo"});
    let config = json!({"shell": reader.script("echo"), "env": outputs, "effects": "workspace"});
    let steps = json!([{"uses": "exec", "as": "it", "config": config}]);
    assert_eq!(
        user.steps(&steps.to_string()).exits(0).json()["outputs"]["it"],
        outputs
    );

    cue_exports(&reader.block("- uses: exec"));
    the_request_is_as_shown(&mut reader, &user);
}

fn cue_exports(step: &str) {
    let repo = Repo::new();
    let source = "package app\n\nimage: string @tag(tag)\n";
    repo.commit("start", &[("app/app.cue", source)]);
    let checkouts = "[{path: src}, {branch: rendered, create: true, path: out}]";
    let steps = format!(
        "- {{uses: git-clone, config: {{repoURL: '{}', checkout: {checkouts}}}}}\n{step}{}",
        repo.url(),
        [COMMIT, PUSH].concat().replace("src", "out")
    );
    let user = User::with(&[
        &releases("app", &["v2"]),
        &stage("dev", "direct: true", &steps),
        &secret("cue", "generic", &json!({"token": "planted"})),
    ]);
    let cue = tools::find("cue").unwrap().display().to_string();
    let with_token = format!(r#"test "$CUE_REGISTRY_TOKEN" = planted && exec '{cue}' "$@""#);
    user.install("cue", &with_token);
    user.ok("promote dev");
    assert_eq!(repo.read("rendered", "app.yaml"), "image: v2\n");
}

/// The page's CustomStep, with a script that hands its request back.
fn the_request_is_as_shown(reader: &mut Reader<'_>, user: &User) {
    let echo = "import json, sys\n\
                json.dump({'status': 'done', 'outputs': json.load(sys.stdin)}, sys.stdout)";
    user.write("changelog.py", echo);
    let digest = format!("sha256:{}", "4f0c".repeat(16));
    let release = releases("ferry", &["1.10"])
        .replace("ferry-1.10", "jaunty-owl")
        .replace(
            "example/ferry,",
            &format!("example/acme/ferry, digest: '{digest}',"),
        );
    let request = "{origin: {name: ferry}, sources: {direct: true}}";
    let step = "- {uses: changelog, as: changelog, config: {entry: '${{ imageFrom().Tag }}'}}";
    let prod = stage_requesting("prod", request, step);
    user.declare(&[&user.read("towpath.yaml"), &release, &prod]);
    let promotion = user.json("promote prod --project shop");

    reader.replace("prod.01k…", promotion["name"].as_str().unwrap());
    reader.replace("f3a…", promotion["freight"]["name"].as_str().unwrap());
    reader.replace("sha256:…", &digest);
    let shown: Value = serde_json::from_str(&reader.block("{")).unwrap();
    assert_eq!(promotion["outputs"]["changelog"], shown);
}
