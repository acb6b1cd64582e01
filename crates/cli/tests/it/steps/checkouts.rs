//! Sparse checkouts and submodules.

use serde_json::json;
use towpath_testkit::git_http::GitHttp;
use towpath_testkit::repo::{BARE_NAME, Repo};
use towpath_testkit::{Gitea, tools};

use crate::recovery::lose_push;
use crate::support::*;

const CLEAR: &str = "- {uses: git-clear, config: {path: src}}\n";

fn write(path: &str) -> String {
    format!("- {{uses: file-write, config: {{path: {path}, contents: new, overwrite: true}}}}\n")
}

fn files(repo: &Repo) -> Vec<String> {
    repo.git(&["fetch", "origin"]);
    let listing = repo.git(&["ls-tree", "-r", "--name-only", "origin/main"]);
    listing.lines().map(str::to_owned).collect()
}

fn sparse(repo: &Repo, folders: &str) -> String {
    clone(&repo.url()).replace("path: src", &format!("path: src, sparse: [{folders}]"))
}

fn environments() -> Repo {
    let repo = Repo::new();
    let paths = [
        "top",
        "base/a",
        "env/shared",
        "env/dev/a",
        "env/dev/deep/b",
        "env/prod/a",
    ];
    repo.commit("start", &paths.map(|path| (path, "old")));
    repo
}

#[test]
fn a_sparse_checkout_holds_what_gits_own_does() {
    let (repo, user) = (environments(), User::new());
    user.steps(&sparse(&repo, "./env/dev/, absent")).exits(0);
    repo.git(&["sparse-checkout", "set", "--cone", "env/dev", "absent"]);
    let gits = tree(&repo.work_path())
        .into_keys()
        .filter(|path| !path.starts_with(".git/"));
    assert_eq!(written(&user, "src"), gits.collect::<Vec<_>>());
    assert_eq!(written(&user, "src").len(), 4);

    for path in ["../up", "/top", "'env/*'", "''"] {
        User::new()
            .steps(&sparse(&repo, path))
            .exits(1)
            .says("is not a folder's path");
    }
}

#[test]
fn a_commit_leaves_what_a_sparse_checkout_hides() {
    let repo = environments();
    let start = sparse(&repo, "env/dev");
    let outside = dev_with(&(start.clone() + &write("src/env/prod/a") + COMMIT + PUSH));
    outside
        .run("promote dev")
        .exits(1)
        .says("src/env/prod is outside the folders that `sparse` names");

    lose_push(&repo, 1, "base/rival", "");
    dev_with(&(start + CLEAR + &write("src/env/dev/c") + COMMIT + PUSH)).ok("promote dev");
    assert_eq!(
        files(&repo),
        ["base/a", "base/rival", "env/dev/c", "env/prod/a"]
    );
}

/// Adds `inner`, as its main is now, to the main of `outer`.
fn add_submodule(outer: &Repo, path: &str, inner: &Repo, url: &str) {
    for (key, value) in [("path", path), ("url", url)] {
        outer.git(&[
            "config",
            "-f",
            ".gitmodules",
            &format!("submodule.{path}.{key}"),
            value,
        ]);
    }
    std::fs::create_dir_all(outer.work_path().join(path)).unwrap();
    let entry = format!("160000,{},{path}", inner.tip("main"));
    outer.git(&["update-index", "--add", "--cacheinfo", &entry]);
    outer.commit("add a submodule", &[]);
}

fn recursive(url: &str) -> String {
    clone(url).replace("checkout:", "recurseSubmodules: true, checkout:")
}

/// A [`deploy_repo`], and its submodule `vendor/lib`.
fn with_library() -> (Repo, Repo) {
    let (outer, library) = (deploy_repo(), Repo::new());
    library.commit("library", &[("file", "pinned")]);
    add_submodule(&outer, "vendor/lib", &library, &library.url());
    (outer, library)
}

fn gitlink(outer: &Repo) -> String {
    outer.git(&["fetch", "origin"]);
    outer.git(&["rev-parse", "origin/main:vendor/lib"])
}

#[test]
fn submodules_are_checked_out_at_their_commits_and_theirs_too() {
    let ((middle, library), top) = (with_library(), environments());
    library.commit("later", &[("file", "too new")]);
    let folder = middle.root().file_name().unwrap().display();
    add_submodule(
        &top,
        "base/v1.0",
        &middle,
        &format!("../../{folder}/{BARE_NAME}"),
    );

    let user = User::new();
    user.steps(&recursive(&top.url())).exits(0);
    assert_eq!(user.read("work/src/base/v1.0/vendor/lib/file"), "pinned");
    for steps in [
        clone(&top.url()),
        recursive(&top.url()).replace("path: src", "path: src, sparse: [env]"),
    ] {
        let user = User::new();
        user.steps(&steps).exits(0);
        assert!(written(&user, "src/base/v1.0").is_empty());
    }
}

#[test]
fn a_commit_keeps_a_submodule_moves_it_or_replaces_it() {
    let (outer, library) = with_library();
    let start = recursive(&outer.url());
    let user = User::new();
    let promote = |steps: String| {
        let dev = stage(
            "dev",
            "direct: true",
            &(start.clone() + &steps + COMMIT + PUSH),
        );
        user.declare(&[&releases("app", &["v2"]), &dev]);
        user.ok("promote dev");
    };
    dev_with(&(start.clone() + &write("src/vendor/lib/file") + COMMIT + PUSH))
        .run("promote dev")
        .exits(1)
        .says("the submodule src/vendor/lib has changes");
    promote(UPDATE.to_owned());
    assert_eq!(
        (log(&outer, "main").len(), gitlink(&outer)),
        (3, library.tip("main"))
    );

    library.commit("later", &[("other", "")]);
    promote(
        write("src/vendor/lib/file")
            + "- {uses: git-commit, config: {path: src/vendor/lib, message: inside}}\n\
               - {uses: git-push, config: {path: src/vendor/lib, targetBranch: main}}\n",
    );
    assert_eq!(log(&library, "main"), ["inside", "later", "library"]);
    assert_eq!(gitlink(&outer), library.tip("main"));

    promote(CLEAR.to_owned() + &write("src/vendor/lib/plain"));
    assert_eq!(files(&outer), ["vendor/lib/plain"]);
}

#[test]
fn a_served_repository_cannot_name_a_local_one() {
    let (outer, _library) = with_library();
    let server = GitHttp::serve(outer.root());
    let ran = User::new()
        .steps(&recursive(&server.url(BARE_NAME)))
        .exits(1);
    ran.says("the submodule vendor/lib")
        .says("cannot be a local path");
}

#[test]
fn a_submodule_borrows_its_parents_secret_only_on_the_same_server() {
    if !tools::require(&["gitea"]) {
        return;
    }
    let gitea = Gitea::shared();
    let (name, password) = (gitea.user(), gitea.password());
    let [(url, outer), (_, inner)] = ["with-submodule", "the-submodule"].map(|repo| {
        let url = gitea.create_repo(repo, true);
        let repo = Repo::at(&url.replace("://", &format!("://{name}:{password}@")));
        repo.commit("start", &[("file", "private")]);
        (url, repo)
    });
    add_submodule(&outer, "near", &inner, "../the-submodule.git");
    let login = secret(
        "git",
        "git",
        &json!({"repoURL": url, "username": name, "password": password}),
    );
    let user = User::with(&[&login]);
    user.steps(&recursive(&url)).exits(0);
    assert_eq!(user.read("work/src/near/file"), "private");

    let elsewhere = deploy_repo();
    let server = GitHttp::serve(elsewhere.root());
    server.require_basic_auth(name, password);
    add_submodule(&outer, "far", &elsewhere, &server.url(BARE_NAME));
    let ran = User::with(&[&login]).steps(&recursive(&url)).exits(1);
    ran.says("the submodule far")
        .says("credentials are missing");
}
