//! Local state, through failures, races, crashes and rollbacks.

use super::super::{assert_gone, wait_for};
use super::*;

fn committing() -> Option<Infra> {
    let infra = Infra::new("")?;
    infra.declare(&(UPDATE.to_owned() + &infra.plan_and_apply() + COMMIT + PUSH));
    Some(infra)
}

#[test]
fn nothing_is_applied_if_the_state_would_be_lost_or_committed_unasked() {
    let Some(infra) = Infra::new("") else { return };
    let refused = |steps: String, reason: &str| {
        infra.declare(&steps);
        infra.user.run("plan dev").exits(1).says(reason);
        infra.user.run("promote dev").exits(1).says(reason);
    };
    let agreed = infra.step("apply", json!({"commitState": true}));
    refused(agreed.clone(), "add git-commit and git-push");
    refused(
        infra.step("apply", json!({})) + COMMIT + PUSH,
        "`commitState: true`",
    );
    refused(
        infra
            .plan_and_apply()
            .replace(r#""plan":"tfplan""#, r#""plan":"tfplna""#)
            + COMMIT
            + PUSH,
        "src/infra/tfplna does not exist",
    );
    let outside = "- {uses: copy, config: {inPath: src, outPath: copy}}\n".to_owned();
    refused(
        outside + &agreed.replace("src/", "copy/") + COMMIT + PUSH,
        "must be in a checkout",
    );
    infra
        .repo
        .commit("ignore", &[(".gitignore", "*.tfstate\n")]);
    refused(agreed + COMMIT + PUSH, "take it out of .gitignore");
    assert_eq!(infra.user.read("runs"), "");
}

#[test]
fn a_lost_race_or_a_crash_commits_the_state_without_applying_again() {
    let Some(infra) = committing() else { return };
    let Infra { user, repo } = &infra;
    user.write("hook", infra.rival("other", ""));
    user.ok("promote dev --freight v1").says("has moved");
    assert_eq!(infra.committed_state()["outputs"]["tag"]["value"], "v1");
    assert_eq!(log(repo, "main")[..2], ["dev v1", "rival"]);
    assert_eq!(infra.last_changed(), format!("{STATE}\nvalues.yaml"));

    user.write("hook", "");
    kill_in("pre-receive", repo, user, "promote dev");
    user.ok("history dev -o json")
        .hides("keptFiles")
        .hides("correct-horse");
    user.ok("run");
    assert_eq!(infra.committed_state()["outputs"]["tag"]["value"], "v2");
    assert_eq!(user.read("runs"), "v1\nv2\n");
}

#[test]
fn a_state_that_someone_else_has_changed_meanwhile_is_not_overwritten() {
    let Some(infra) = committing() else { return };
    let theirs = r#"{"version": 4, "serial": 9, "lineage": "theirs"}"#;
    infra.user.write("hook", infra.rival(STATE, theirs));
    for _ in 0..2 {
        infra
            .user
            .run("promote dev")
            .exits(1)
            .says("have each changed");
    }
    assert_eq!(infra.repo.read("main", STATE).trim(), theirs);
    assert_eq!(infra.user.read("runs"), "v2\n");
}

#[test]
fn the_next_apply_goes_on_from_one_that_failed_was_aborted_or_lost_towpath() {
    for ending in ["failure", "abort", "kill"] {
        let Some(infra) = committing() else { return };
        let user = &infra.user;
        // Its grandparent is `tofu`.
        let hang = format!(
            "cut -d' ' -f4 /proc/$PPID/stat > '{}'; exec sleep 600",
            user.path("pid").display()
        );
        let hook = match ending {
            "failure" => "exit 7".to_owned(),
            // Were it to die of the interrupt, `tofu` could end before it has noticed its own.
            "abort" => format!("trap '' INT; {hang}"),
            _ => hang,
        };
        user.write("hook", hook);
        let mut promoting = user.start("promote dev");
        if ending == "kill" {
            wait_for(user, "pid");
            promoting.kill().unwrap();
            promoting.wait().unwrap();
            assert_gone(user, "pid");
            user.run("run").exits(1).says("it was cut short");
        } else {
            if ending == "abort" {
                wait_for(user, "pid");
                user.ok("abort dev");
            }
            let cause = if ending == "abort" {
                "Interrupt received"
            } else {
                "`tofu apply` failed:"
            };
            finish(promoting)
                .exits(1)
                .says(cause)
                .says("the state so far is kept in");
        }
        assert_eq!(log(&infra.repo, "main")[0], "infra");

        user.write("hook", "");
        user.ok("promote dev --freight v2")
            .says("lacks an earlier apply")
            .hides("first will be created");
        assert_eq!(items(&infra.committed_state()["resources"]).len(), 2);
    }
}

#[test]
fn a_rollback_applies_the_restored_files_and_commits_the_newer_state() {
    let Some(infra) = Infra::new("") else { return };
    let again = (COMMIT.to_owned() + PUSH).replace("as: ", "as: state-");
    infra.declare(
        &(UPDATE.to_owned()
            + COMMIT
            + PUSH
            + &infra.step("apply", json!({"commitState": true}))
            + &again),
    );
    infra.user.ok("promote dev --freight v1");
    infra.user.ok("promote dev");
    let before = infra.committed_state();
    infra.user.ok("rollback dev").hides("Cannot be undone");
    let after = infra.committed_state();
    assert_eq!(infra.user.read("runs"), "v1\nv2\nv1\n");
    assert_eq!(after["outputs"]["tag"]["value"], "v1");
    assert!(after["serial"].as_u64() > before["serial"].as_u64());
    assert!(
        infra
            .repo
            .read("main", "values.yaml")
            .starts_with("dev: v1")
    );
}

#[test]
fn a_state_that_is_left_unpushed_is_reported() {
    let Some(infra) = Infra::new("") else { return };
    let never = PUSH.replace("as: push", "if: '${{ false }}'");
    infra.declare(&(infra.plan_and_apply() + COMMIT + &never));
    infra.user.ok("promote dev");
    infra
        .user
        .ok("history dev -o json")
        .prints("the state src/infra/terraform.tfstate was not pushed");
}
