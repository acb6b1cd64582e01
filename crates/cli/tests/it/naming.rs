//! How `--freight`, `--image` and `--commit` find or assemble Freight.

use towpath_testkit::repo::Repo;
use towpath_testkit::{Image, Registry, tools};

use crate::git_warehouses::tag;
use crate::support::*;

fn tags(repo: &Repo) -> String {
    format!(
        "git: {{repoURL: '{}', commitSelectionStrategy: SemVer, semverConstraint: ^1}}",
        repo.url()
    )
}

fn planned(user: &User, arguments: &str) -> String {
    user.json(&format!("plan dev {arguments}"))["freight"]["summary"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn freight_goes_by_name_alias_tag_or_commit_prefix() {
    let repo = Repo::new();
    let old = tag(&repo, "v1.0.0");
    ["v1.1.0", "v2.0.0"]
        .iter()
        .for_each(|name| drop(tag(&repo, name)));
    let user = User::with(&[
        &warehouse(&tags(&repo)),
        &stage("dev", "direct: true", NO_OP),
    ]);
    let freight = &user.json(&format!("plan dev --freight {old:.7}"))["freight"];
    let name = freight["name"].as_str().unwrap();
    for text in [
        name,
        &name[..8],
        freight["alias"].as_str().unwrap(),
        "v1.0.0",
        &old,
    ] {
        assert_eq!(
            planned(&user, &format!("--freight {text}")),
            "remote@v1.0.0"
        );
    }
    user.run("plan dev --freight v2.0.0")
        .exits(1)
        .says("has v2.0.0, but it is out of range");
    user.run("plan dev --freight v9")
        .exits(1)
        .says("offers v1.1.0, v1.0.0");
}

#[test]
fn planning_an_old_version_does_not_get_it_promoted() {
    let repo = Repo::new();
    ["v1.0.0", "v1.1.0", "v1.2.0"]
        .iter()
        .for_each(|name| drop(tag(&repo, name)));
    let user = User::with(&[
        &warehouse(&tags(&repo)),
        &auto("dev"),
        &stage("dev", "direct: true", NO_OP),
    ]);
    [
        "plan dev --freight v1.0.0",
        "plan dev --freight v1.1.0",
        "run",
    ]
    .iter()
    .for_each(|command| drop(user.ok(command)));
    assert_eq!(user.running(), ["remote@v1.2.0"]);
    let order: Vec<_> = items(&user.json("get freight"))
        .iter()
        .map(|freight| freight["commits"][0]["tag"].clone())
        .collect();
    assert_eq!(order, ["v1.2.0", "v1.1.0", "v1.0.0"]);
}

#[test]
fn a_manual_warehouse_makes_only_what_is_named_and_that_flows_downstream() {
    let repo = Repo::new();
    ["v1.0.0", "v1.1.0"]
        .iter()
        .for_each(|name| drop(tag(&repo, name)));
    let user = User::with(&[
        &resource(
            "Warehouse",
            "app",
            &format!(
                "{{freightCreationPolicy: Manual, subscriptions: [{}]}}",
                tags(&repo)
            ),
        ),
        &auto("glob:*"),
        &stage("dev", "direct: true", NO_OP),
        &stage("prod", "stages: [dev]", NO_OP),
    ]);
    user.run("promote dev")
        .exits(1)
        .says("its freightCreationPolicy is Manual");
    ["plan dev --freight v1.1.0", "run"]
        .iter()
        .for_each(|command| drop(user.ok(command)));
    assert_eq!(user.running(), ["-", "-"]);
    ["promote dev --freight v1.0.0", "run"]
        .iter()
        .for_each(|command| drop(user.ok(command)));
    assert_eq!(user.running(), ["remote@v1.0.0", "remote@v1.0.0"]);
}

#[test]
fn several_subscriptions_assemble_only_when_nothing_is_left_open() {
    if !tools::require(&["crane"]) {
        return;
    }
    let (repo, registry) = (Repo::new(), Registry::crane());
    let first = tag(&repo, "1.0.0");
    tag(&repo, "1.2.0");
    let untagged = repo.commit("hotfix", &[]);
    ["1.0.0", "1.1.0", "1.2.0", "hotfix"]
        .iter()
        .for_each(|tag| drop(registry.push("app", &Image::new(tag))));
    let image = format!("{}/app", registry.host());
    let user = User::with(&[
        &warehouse(&format!("image: {{repoURL: '{image}'}}, {}", tags(&repo))),
        &auto("dev"),
        &stage("dev", "direct: true", NO_OP),
    ]);

    assert_eq!(planned(&user, "--freight 1.0.0"), "app:1.0.0, remote@1.0.0");
    user.run("plan dev --freight 1.1.0")
        .exits(1)
        .says("ambiguous")
        .says("1.2.0, 1.0.0")
        .says("--commit");
    assert_eq!(
        planned(&user, &format!("--freight 1.1.0 --commit {first:.7}")),
        "app:1.1.0, remote@1.0.0"
    );
    assert_eq!(
        planned(&user, &format!("--image {image}:hotfix")),
        "app:hotfix, remote@1.2.0"
    );
    assert_eq!(
        planned(
            &user,
            &format!("--image {image}:hotfix --commit {untagged}")
        ),
        format!("app:hotfix, remote@{untagged:.7}")
    );
    user.run(&format!("plan dev --image {image}:absent"))
        .exits(1)
        .says("has no image absent");
    user.run("plan dev --image other:1")
        .exits(1)
        .says("subscribes to other");
    user.ok("run");
    assert_eq!(user.running(), ["app:1.2.0, remote@1.2.0"]);

    let moved = registry.push("app", &Image::new("hotfix").label("rebuilt", "yes"));
    assert_eq!(
        user.json(&format!("plan dev --image {image}:hotfix"))["freight"]["images"][0]["digest"],
        moved
    );
}
