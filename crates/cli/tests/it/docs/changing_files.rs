//! The pages on patches, substitution and Terraform, and on testing what a Pipeline changes.

use towpath_testkit::repo::Repo;
use towpath_testkit::tools;

use super::Reader;
use super::page::Page;
use super::script::is_as_shown;
use crate::support::*;

/// Those of the usual steps, for a checkout in `folder`.
fn in_folder(folder: &str, steps: &str) -> String {
    steps.replace("path: src", &format!("path: {folder}"))
}

fn fleet(tag: &str) -> String {
    format!(
        "kind: Fleet\nspec:\n  boats:\n    - {{name: day, image: 'registry.example/ferry:{tag}'}}\n    \
         - {{name: night, image: 'registry.example/ferry:v1'}}\n"
    )
}

fn instances(name: &str, tag: &str, more: &str) -> String {
    format!(
        "kind: InstanceList\nmetadata: {{name: {name}}}\nspec:\n{more}  instances:\n    \
         - {{name: blue, tag: {tag}}}\n    - {{name: green, tag: v1}}\n"
    )
}

#[test]
fn patches() {
    let (app, deploy, user) = (Repo::new(), Repo::new(), User::new());
    let defaults = "[limits]\ncpu = 2\n[features]\nmaps = true\nchat = true\n";
    app.commit(
        "start",
        &[
            ("chart/Chart.yaml", "version: 2.0.0\n"),
            ("config/defaults.toml", defaults),
        ],
    );
    let untouched = instances("my-instances", "v1", "  legacy: true\n");
    let other = "---\n".to_owned() + &instances("other", "v1", "  legacy: true\n");
    let values = |cpu: u8, maps: bool| {
        format!("limits: {{cpu: {cpu}}}\nfeatures: {{maps: {maps}, chat: false}}\n")
    };
    let base = |tag: &str| format!("FROM registry.example/base:{tag}\nUSER app\n");
    let changes = [
        (
            "env/prod/all.yaml",
            untouched.clone() + &other,
            instances("my-instances", "v2", "") + &other,
        ),
        ("env/prod/secrets.yaml", untouched.clone(), untouched),
        ("Dockerfile", base("v1"), base("v2")),
        ("fleet.yaml", fleet("v1"), fleet("v2")),
        (
            "charts/ferry/Chart.yaml",
            "version: 1.0.0\n".into(),
            "version: 2.0.0\n".into(),
        ),
        (
            "charts/ferry/values-prod.yaml",
            "own: 1\n".into(),
            "own: 1\n".into(),
        ),
        ("env/prod/values.yaml", values(1, false), values(2, true)),
    ];
    deploy.commit(
        "start",
        &changes.each_ref().map(|(file, old, _)| (*file, &**old)),
    );
    deploy.commit("left over", &[("charts/ferry/gone.txt", "")]);

    let reader = Reader::of("docs/reference/patches.md", &user);
    let patch = |config: &str| {
        format!(
            "- uses: patch\n  config:\n    {}\n",
            config.replace('\n', "\n    ")
        )
    };
    let entries = reader.block("- files: [Dockerfile]") + &reader.block("- files: [\"**");
    let steps = [
        in_folder("app", &clone(&app.url())),
        in_folder("deploy", &clone(&deploy.url())),
        patch(&format!("path: deploy\npatches:\n{entries}")),
        patch(&reader.block("source: app")),
        reader.block("- uses: patch"),
        in_folder("deploy", PUSH),
    ];
    let request = "{origin: {name: ferry}, sources: {direct: true}}";
    let prod = stage_requesting("prod", request, &steps.concat());
    user.declare(&[
        &releases("ferry", &["v2"]),
        &(prod + "\n  vars: [{name: instance, value: blue}]"),
    ]);
    user.ok("promote prod");

    for (file, _, new) in changes {
        assert_eq!(deploy.read("main", file), new, "{file}");
    }
    deploy.git(&["pull", "origin", "main"]);
    assert!(!deploy.work_path().join("charts/ferry/gone.txt").exists());
    let message = deploy.git(&["log", "-1", "--format=%B"]);
    assert!(message.contains("tag: v1 -> v2"), "{message}");
}

#[test]
fn substitution() {
    let (repo, user) = (Repo::new(), User::new());
    let base = "replicas: ${REPLICAS}\nzone: ${ZONE}\ntag: ${IMAGE_TAG}\n";
    repo.commit("start", &[("base/app.yaml", base)]);
    let step = Reader::of("docs/reference/substitution.md", &user).block("- uses: substitute");
    let steps = in_folder("deploy", &(clone(&repo.url()) + &step + COMMIT + PUSH));
    user.declare(&[
        &releases("app", &["1.10"]),
        &stage("dev", "direct: true", &steps),
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {ZONE: eu, REPLICAS: '1'}}",
    ]);
    user.ok("promote dev");
    assert_eq!(
        repo.read("main", "env/dev/app.yaml"),
        "replicas: 3\nzone: eu\ntag: \"1.10\"\n"
    );
    assert_eq!(repo.read("main", "base/app.yaml"), base);
}

const INFRA: &str = r#"
terraform {
  backend "local" { path = "STATE" }
}
variable "image_tag" { type = string }
resource "terraform_data" "app" { input = var.image_tag }
output "url" { value = "https://ferry.example/${terraform_data.app.output}" }
"#;

#[test]
fn terraform() {
    if !tools::require(&["tofu"]) {
        return;
    }
    let (repo, user) = (Repo::new(), User::new());
    let main = INFRA.replace("STATE", user.path("prod.tfstate").to_str().unwrap());
    let pin = "prod/release.auto.tfvars";
    repo.commit(
        "start",
        &[("prod/main.tf", &main), (pin, "image_tag = \"v0\"\n")],
    );
    let steps = Reader::of("docs/reference/terraform.md", &user).block("- uses: hcl-update");
    let prod = stage("prod", "direct: true", &(clone(&repo.url()) + &steps));
    user.declare(&[&releases("app", &["v1"]), &prod]);
    for apply in ["Succeeded", "Skipped"] {
        let promotion = user.json("promote prod --freight v1");
        assert_eq!(promotion["steps"][5]["status"], apply, "{promotion:#}");
        assert_eq!(
            promotion["outputs"]["infra"]["url"]["value"],
            "https://ferry.example/v1"
        );
    }
    assert_eq!(repo.read("main", pin), "image_tag = \"v1\"\n");
    assert_eq!(log(&repo, "main"), ["Deploy v1", "start"]);
}

#[test]
fn testing_a_pipeline() {
    let pipeline = Page::read("README.md").block("apiVersion");
    let pipeline = pipeline.replace("ferry", "guestbook");
    let user = User::with(&[&pipeline]);
    for stage in ["dev", "staging", "prod"] {
        user.write(
            &format!("towpath-tests/deploy/env/{stage}/values.yaml"),
            "image:\n  tag: 2.0.0\n",
        );
    }
    let mut reader = Reader::of("docs/reference/testing.md", &user);
    user.write("towpath-tests/release.yaml", reader.block("freight:"));
    reader.run_from("towpath test --update");
    let diff = user.read("towpath-tests/diffs/release/guestbook-dev.diff");
    assert!(diff.contains("+  tag: 2.1.0"), "{diff}");
    assert_eq!(user.read("junit.xml").matches("<testcase ").count(), 3);
    for line in reader.block("towpath.yaml").lines() {
        let folder = if line.starts_with(' ') {
            "towpath-tests"
        } else {
            ""
        };
        let name = line.split_whitespace().next().unwrap();
        assert!(user.path(folder).join(name).exists(), "{line}");
    }

    user.declare(&[&pipeline.replace("tag: ${{", "tag: v${{")]);
    let printed = user.run("test").exits(1).stdout;
    let shown = format!("…\n{}…", reader.block("✗ release"));
    assert!(is_as_shown(&shown, &printed), "{printed}");
}
