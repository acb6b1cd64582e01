use std::io::{BufRead, BufReader};
use std::process::Child;

use towpath_testkit::repo::Repo;

use crate::support::*;

/// Tries for ever to clone a branch that is not there.
fn stuck(repo: &Repo) -> String {
    format!(
        "- {{uses: git-clone, retry: {{errorThreshold: 1000}}, if: '${{{{ imageFrom().Tag == \"v2\" }}}}', \
         config: {{repoURL: '{}', checkout: [{{branch: late, path: late}}]}}}}\n",
        repo.url()
    )
}

/// Starts the command, and returns once it has said `text`.
fn start_until(user: &User, command: &str, text: &str) -> Child {
    let mut child = user.start(command);
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains(text)));
    child
}

#[test]
fn abort_ends_another_processs_wait_and_does_not_block_the_next_promotion() {
    let repo = deploy_repo();
    let user = dev_with(&(stuck(&repo) + &set_tag(&repo.url())));
    user.run("abort dev").exits(1).says("no unfinished");
    let promoting = start_until(&user, "promote dev", "↻");
    user.ok("abort dev").prints("Aborted the promotion");
    user.ok("history dev -o json").hides("Running");
    finish(promoting).exits(1).says("aborted it");
    assert_eq!(user.running(), ["-"]);
    user.ok("history dev").prints("Asked to abort");

    user.ok("promote dev --freight v1");
    assert_eq!(log(&repo, "main"), ["dev v1", "start"]);
}

#[test]
fn a_push_under_way_is_recorded_as_landed_and_no_later_write_is_made() {
    let repo = deploy_repo();
    let again = "- {uses: git-push, config: {path: src, targetBranch: copy}}\n";
    let user = dev_with(&(set_tag(&repo.url()) + again));
    let (arrived, go) = (user.path("arrived"), user.path("go"));
    let hold = format!(
        "touch '{}'; until [ -e '{}' ]; do sleep 0.01; done",
        arrived.display(),
        go.display()
    );
    repo.hook("pre-receive", &hold);
    let promoting = start_until(&user, "promote dev", "git-commit");
    eventually(|| arrived.exists().then_some(()));
    let aborting = start_until(&user, "abort dev -o json", "Waiting for");
    user.write("go", "");

    finish(promoting).exits(1);
    let aborted = finish(aborting).exits(0).says("had pushed stays").json();
    assert_eq!(aborted["pushes"][0]["landed"], repo.tip("main"));
    assert_eq!(repo.git(&["ls-remote", "origin", "copy"]), "");
    assert_eq!(user.running(), ["-"]);
}

#[test]
fn after_a_crash_abort_asks_the_remote_what_became_of_the_push() {
    let repo = deploy_repo();
    let user = dev_with(&set_tag(&repo.url()));
    killed_in("post-receive", &repo, &user, "promote dev");
    user.run("abort dev").exits(1).says("too late");
    assert_eq!(user.running(), ["app:v2"]);

    let repo = deploy_repo();
    let user = dev_with(&set_tag(&repo.url()));
    killed_in("pre-receive", &repo, &user, "promote dev");
    user.run("abort dev").exits(3).says("could still land");
    repo.commit("neighbour", &[]);
    user.ok("abort dev");
    user.ok("run");
    assert_eq!(log(&repo, "main"), ["neighbour", "start"]);
    assert_eq!(user.running(), ["-"]);
}
