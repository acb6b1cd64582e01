use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use towpath_testkit::repo::Repo;

use crate::support::*;

fn checkouts(repo: &Repo, list: &str) -> String {
    format!(
        "- {{uses: git-clone, as: clone, config: {{repoURL: '{}', checkout: [{list}]}}}}\n",
        repo.url()
    )
}

fn push(options: &str) -> String {
    PUSH.replace("path: src", &format!("path: src, {options}"))
}

fn files(repo: &Repo, branch: &str) -> Vec<String> {
    repo.git(&["fetch", "--force", "origin"]);
    let listing = repo.git(&[
        "ls-tree",
        "-r",
        "--format=%(objectmode) %(path)",
        &format!("origin/{branch}"),
    ]);
    listing.lines().map(str::to_owned).collect()
}

#[test]
fn no_change_means_no_commit_and_no_push_and_later_steps_still_get_the_commit() {
    let repo = deploy_repo();
    let user = dev_with(&set_tag(&repo.url()));
    user.ok("promote dev");
    repo.hook("pre-receive", "exit 1");
    for steps in [
        set_tag(&repo.url()),
        clone(&repo.url()) + UPDATE + COMMIT + &push("generateTargetBranch: true"),
    ] {
        user.declare(&[
            &releases("app", &["v1", "v2"]),
            &stage("dev", "direct: true", &steps),
        ]);
        user.ok("plan dev").prints("No changes");
        let again = user.json("promote dev");
        assert_eq!(
            column(&again["steps"], "status"),
            ["Succeeded", "Succeeded", "Skipped", "Succeeded"]
        );
        assert_eq!(again["outputs"]["commit"]["commit"], repo.tip("main"));
        assert_eq!(again["outputs"]["push"]["commit"], repo.tip("main"));
    }
    assert_eq!(log(&repo, "main"), ["dev v2", "start"]);
}

#[test]
fn checks_out_branches_tags_and_commits() {
    let (repo, user) = (deploy_repo(), User::new());
    let first = repo.tip("main");
    repo.git(&["tag", "-a", "v1", "-m", "annotated"]);
    repo.git(&["push", "origin", "v1"]);
    let second = repo.commit("more", &[("values.yaml", "new\n")]);
    let list = format!(
        "{{path: a}}, {{path: b, tag: v1, as: tagged}}, {{path: ./c, commit: '{:.8}'}}",
        first
    );
    let commits =
        &user.steps(&checkouts(&repo, &list)).exits(0).json()["outputs"]["clone"]["commits"];
    assert_eq!(
        [&commits["a"], &commits["tagged"], &commits["./c"]],
        [&second, &first, &first]
    );
    assert_eq!(user.read("work/a/values.yaml"), "new\n");
    assert_eq!(
        user.read("work/b/values.yaml"),
        user.read("work/c/values.yaml")
    );

    user.steps(&checkouts(&repo, "{path: a}"))
        .exits(1)
        .says("cannot check out to a, which is not empty");
    user.steps(&checkouts(&repo, "{path: d, branch: gone}"))
        .exits(1)
        .says("has no branch gone");
    user.steps(&checkouts(&repo, "{path: d, branch: main, tag: v1}"))
        .exits(1)
        .says("more than one of");
}

#[test]
fn a_rendered_branch_is_created_then_replaced_with_modes_and_links_kept() {
    let (source, target) = (Repo::new(), deploy_repo());
    source.commit(
        "files",
        &[
            ("out/old.yaml", "1"),
            ("out/run.sh", "2"),
            ("out/.gitignore", "*.log\n"),
            ("out/debug.log", "3"),
        ],
    );
    fs::set_permissions(
        source.work_path().join("out/run.sh"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    symlink("run.sh", source.work_path().join("out/link")).unwrap();
    source.commit("modes", &[]);
    let steps = checkouts(&source, "{path: from}").replace("as: clone, ", "")
        + &checkouts(&target, "{path: src, branch: stage/dev, create: true}")
        + "- {uses: git-clear, config: {path: src}}\n- {uses: copy, config: {inPath: from/out, outPath: src}}\n"
        + COMMIT
        + PUSH;
    let user = dev_with(&steps);
    user.ok("plan dev --freight v1")
        .prints("new branch stage/dev")
        .prints("new file mode 100755");
    user.ok("promote dev --freight v1");
    assert_eq!(
        files(&target, "stage/dev"),
        [
            "100644 .gitignore",
            "120000 link",
            "100644 old.yaml",
            "100755 run.sh"
        ]
    );

    source.git(&["mv", "out/old.yaml", "out/new.yaml"]);
    source.commit("rename", &[]);
    user.ok("promote dev");
    assert_eq!(
        files(&target, "stage/dev"),
        [
            "100644 .gitignore",
            "120000 link",
            "100644 new.yaml",
            "100755 run.sh"
        ]
    );
    assert_eq!(log(&target, "stage/dev"), ["dev v2", "dev v1"]);
    target.git(&[
        "-C",
        target.bare_path().to_str().unwrap(),
        "fsck",
        "--strict",
    ]);
}

#[test]
fn a_tracked_file_is_committed_even_if_ignored_and_submodules_stay() {
    let repo = deploy_repo();
    repo.commit("ignore", &[(".gitignore", "*.yaml\n")]);
    repo.git(&[
        "update-index",
        "--add",
        "--cacheinfo",
        &format!("160000,{},module", repo.tip("main")),
    ]);
    repo.git(&["commit", "-m", "submodule"]);
    repo.git(&["push", "origin", "main"]);
    dev_with(&set_tag(&repo.url())).ok("promote dev");
    assert_eq!(
        files(&repo, "main"),
        ["100644 .gitignore", "160000 module", "100644 values.yaml"]
    );
    assert!(repo.read("main", "values.yaml").starts_with("dev: v2"));
}

#[test]
fn an_older_commit_pushed_to_its_branch_lands_on_the_tip() {
    let repo = deploy_repo();
    let old = repo.tip("main");
    repo.commit(
        "neighbour",
        &[("values.yaml", "dev: v0\nstaging: theirs\nprod: v0\n")],
    );
    let user = dev_with(
        &(checkouts(&repo, &format!("{{path: src, commit: '{old}'}}"))
            + UPDATE
            + COMMIT
            + &push("targetBranch: main")),
    );
    user.ok("plan dev").prints("+dev: v2\n staging: theirs");
    user.ok("promote dev");
    assert_eq!(log(&repo, "main"), ["dev v2", "neighbour", "start"]);
}

#[test]
fn history_is_rewritten_only_with_force() {
    let repo = deploy_repo();
    repo.git(&["commit", "--allow-empty", "-m", "theirs"]);
    repo.git(&["push", "origin", "HEAD:refs/heads/live"]);
    repo.commit("ours", &[]);
    let steps = |options| clone(&repo.url()) + UPDATE + COMMIT + &push(options);
    dev_with(&steps("targetBranch: live"))
        .run("promote dev")
        .exits(1)
        .says("each have commits that the other lacks");
    assert_eq!(log(&repo, "live"), ["theirs", "start"]);
    dev_with(&steps("targetBranch: live, force: true")).ok("promote dev");
    assert_eq!(log(&repo, "live"), ["dev v2", "ours", "start"]);
}

#[test]
fn a_generated_branch_is_named_after_the_promotion() {
    let repo = deploy_repo();
    let author = COMMIT.replace(
        "path: src",
        "path: src, author: {name: Bot, email: bot@example.com}",
    );
    let promotion =
        dev_with(&(clone(&repo.url()) + UPDATE + &author + &push("generateTargetBranch: true")))
            .json("promote dev");
    let branch = format!("kargo/promotion/{}", promotion["name"].as_str().unwrap());
    assert_eq!(promotion["outputs"]["push"]["branch"], branch);
    assert_eq!(
        (log(&repo, &branch).len(), log(&repo, "main").len()),
        (2, 1)
    );
    assert_eq!(
        repo.git(&[
            "log",
            "-1",
            "--format=%an <%ae>",
            &format!("origin/{branch}")
        ]),
        "Bot <bot@example.com>"
    );
}

#[test]
fn older_kargo_step_fields_still_work() {
    let repo = Repo::new();
    let id = repo.commit(
        "start",
        &[
            ("kustomization.yaml", "resources: []\n"),
            ("values.yaml", "image: none\n"),
        ],
    );
    let freight = format!(
        "apiVersion: kargo.akuity.io/v1alpha1\nkind: Freight\nalias: old\norigin: {{kind: Warehouse, name: app}}\n\
         commits: [{{repoURL: '{}', id: '{id}'}}]\nimages: [{{repoURL: nginx, tag: '1.10', digest: 'sha256:ab'}}]",
        repo.url()
    );
    let steps = checkouts(&repo, "{path: src, fromFreight: true, fromOrigin: {kind: Warehouse, name: app}}")
        + "\
- {uses: kustomize-set-image, as: one, config: {path: src, images: [{image: docker.io/library/nginx, name: web, useDigest: true}, {image: nginx}]}}
- {uses: helm-update-image, as: two, config: {path: src/values.yaml, images: [{image: nginx, key: image, value: ImageAndTag}]}}
- {uses: git-commit, config: {path: src, messageFromSteps: [one, absent, two]}}
" + &push("targetBranch: old");
    let user = User::with(&[
        &releases("app", &[]),
        &freight,
        &stage("dev", "direct: true", &steps),
    ]);
    repo.commit("later", &[]);
    user.ok("validate --strict");
    user.ok("promote dev --freight old");
    assert_eq!(
        log(&repo, "old"),
        ["Updated src to use new images", "start"]
    );
    assert!(
        repo.git(&["log", "-1", "origin/old"])
            .contains("- image: nginx:1.10")
    );
    assert_eq!(repo.read("old", "values.yaml"), "image: nginx:1.10\n");
    let images = "images:\n- name: web\n  digest: sha256:ab\n- name: nginx\n  newTag: \"1.10\"\n";
    assert_eq!(
        repo.read("old", "kustomization.yaml"),
        format!("resources: []\n{images}")
    );
}
