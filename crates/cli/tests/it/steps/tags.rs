//! Making and pushing tags.

use towpath_testkit::git_http::GitHttp;
use towpath_testkit::repo::{BARE_NAME, Repo};

use crate::recovery::lose_push;
use crate::support::*;

pub(super) const TAG: &str = "- {uses: git-tag, as: tag, config: {path: src, tag: live, message: 'Now ${{ imageFrom().Tag }}'}}\n";
pub(super) const PUSH_TAG: &str =
    "- {uses: git-push, as: pushed, config: {path: src, tag: live}}\n";

fn tagged(repo: &Repo) -> String {
    repo.git(&["fetch", "--force", "--tags", "origin"]);
    repo.git(&["rev-parse", "live^{commit}"])
}

/// Commits that are made from now on differ from those made before.
fn change_author(user: &User) {
    user.write(
        ".gitconfig",
        "[user]\nname = Other\nemail = other@example.com\n",
    );
}

#[test]
fn a_tag_is_described_then_pushed_and_moves_only_by_force() {
    let repo = deploy_repo();
    let steps = clone(&repo.url()) + UPDATE + COMMIT + TAG + PUSH + PUSH_TAG;
    let user = dev_with(&steps);
    user.ok("plan dev")
        .prints(&format!("push the tag live to {}", repo.url()));
    assert_eq!(repo.git(&["ls-remote", "--tags", "origin"]), "");

    user.ok("promote dev --freight v1")
        .prints("on main, pushed the tag live");
    assert_eq!(tagged(&repo), repo.tip("main"));
    let format = "--format=%(taggername): %(subject) %(trailers:key=Towpath-Stage,separator=)";
    assert_eq!(
        repo.git(&["tag", "-l", format]),
        "Test: Now v1 Towpath-Stage: dev"
    );
    repo.git(&["fsck", "--strict"]);
    user.ok("promote dev --freight v1")
        .says("the tag live is there already");

    user.run("promote dev")
        .exits(1)
        .says("the tag live exists, on commit");
    assert_eq!(log(&repo, "main")[0], "dev v1");
    let forced = stage(
        "dev",
        "direct: true",
        &steps.replace("live, message", "live, force: true, message"),
    );
    user.declare(&[&releases("app", &["v1", "v2"]), &forced]);
    let outputs = &user.json("promote dev")["outputs"];
    assert_eq!(outputs["pushed"]["branch"], "main");
    assert_eq!(log(&repo, "main")[0], "dev v2");
    assert_eq!(
        [&outputs["tag"]["commit"], &outputs["pushed"]["commit"]],
        [&tagged(&repo); 2]
    );
    assert_eq!(tagged(&repo), repo.tip("main"));
}

#[test]
fn a_tag_that_no_step_pushes_is_warned_of() {
    let repo = deploy_repo();
    let user = dev_with(&(clone(&repo.url()) + UPDATE + COMMIT + TAG + PUSH));
    user.ok("plan dev").prints("the tag live was not pushed");
    user.ok("promote dev").says("the tag live was not pushed");
}

#[test]
fn an_old_commit_is_tagged_from_a_shallow_mirror() {
    let repo = deploy_repo();
    for _ in 0..60 {
        repo.git(&["commit", "--allow-empty", "-m", "filler"]);
    }
    let old = repo.git(&["rev-parse", "HEAD"]);
    repo.git(&["commit", "--allow-empty", "-m", "newer"]);
    repo.git(&["push", "origin", "main"]);
    let server = GitHttp::serve(repo.root());
    let checkout =
        clone(&server.url(BARE_NAME)).replace("branch: main", &format!("commit: '{old}'"));
    server.drop_after_push(true);
    dev_with(&(checkout + TAG + PUSH_TAG)).ok("promote dev");
    assert_eq!(tagged(&repo), old);
}

#[test]
fn a_tag_follows_its_commit_through_a_lost_race_and_a_crash() {
    let steps = |repo: &Repo| clone(&repo.url()) + UPDATE + COMMIT + TAG + PUSH + PUSH_TAG;
    let repo = deploy_repo();
    lose_push(&repo, 1, "other", "");
    dev_with(&steps(&repo)).ok("promote dev");
    assert_eq!(tagged(&repo), repo.tip("main"));

    let repo = deploy_repo();
    let user = dev_with(&steps(&repo));
    killed_in("post-receive", &repo, &user, "promote dev");
    change_author(&user);
    user.ok("run");
    assert_eq!(tagged(&repo), repo.tip("main"));
}

#[test]
fn a_tag_that_landed_before_a_crash_is_found_again_with_its_commit() {
    for hook in ["pre-receive", "post-receive"] {
        let repo = deploy_repo();
        let user = dev_with(&(clone(&repo.url()) + UPDATE + COMMIT + TAG + PUSH_TAG + PUSH));
        killed_in(hook, &repo, &user, "promote dev");
        let before = repo.git(&["ls-remote", "--tags", "origin"]);
        change_author(&user);
        std::fs::remove_dir_all(user.path(".cache")).unwrap();
        user.ok("run");
        assert!(
            repo.git(&["ls-remote", "--tags", "origin"])
                .starts_with(&before)
        );
        assert_eq!(tagged(&repo), repo.tip("main"));
        assert_eq!(log(&repo, "main"), ["dev v2", "start"]);
    }
}

#[test]
fn what_cannot_be_tagged_or_pushed_is_named() {
    let repo = deploy_repo();
    let empty = clone(&repo.url()).replace("branch: main", "branch: new, create: true");
    dev_with(&(empty + TAG))
        .run("promote dev")
        .exits(1)
        .says("src has no commit to tag");
    repo.hook("pre-receive", "echo tags are protected; exit 1");
    for (steps, complaint) in [
        (
            TAG.replace("live", "a..b"),
            "\"a..b\" is not a valid tag name",
        ),
        (
            PUSH_TAG.to_owned(),
            "there is no tag live; git-tag makes one",
        ),
        (
            PUSH_TAG.replace("tag:", "force: true, tag:"),
            "`tag` cannot be given with",
        ),
        (TAG.to_owned() + PUSH_TAG, "tags are protected"),
    ] {
        dev_with(&(clone(&repo.url()) + &steps))
            .run("promote dev")
            .exits(1)
            .says(complaint);
    }
}

#[test]
fn a_stages_own_tag_does_not_become_its_freight() {
    let repo = deploy_repo();
    repo.git(&["tag", "v1.0.0"]);
    repo.git(&["push", "origin", "v1.0.0"]);
    let by_tags = format!(
        "git: {{repoURL: '{}', commitSelectionStrategy: SemVer}}",
        repo.url()
    );
    let steps = (clone(&repo.url()) + TAG + PUSH_TAG)
        .replace("live", "v2.0.0")
        .replace("imageFrom", "commitFrom");
    let user = User::with(&[&warehouse(&by_tags), &stage("dev", "direct: true", &steps)]);
    user.ok("promote dev").prints("pushed the tag v2.0.0");
    assert_eq!(user.discover(), ["v1.0.0"]);
}
