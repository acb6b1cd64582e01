//! Metadata and aliases.

use serde_json::{Value, json};

use crate::recovery::lose_push;
use crate::support::*;

const FREIGHT: &str = "'${{ ctx.targetFreight.name }}'";

fn set(kind: &str, name: &str, values: &str) -> String {
    format!(
        "- {{uses: set-metadata, config: {{updates: [{{kind: {kind}, name: {name}, values: {values}}}]}}}}\n"
    )
}

fn rename(alias: &str) -> String {
    format!("- {{uses: set-freight-alias, config: {{name: {FREIGHT}, alias: '{alias}'}}}}\n")
}

/// Sets the line of dev in a [`deploy_repo`] to what `expression` gives.
fn write(url: &str, expression: &str) -> String {
    clone(url) + &UPDATE.replace("imageFrom().Tag", expression) + COMMIT
}

fn stage_metadata(user: &User) -> Value {
    user.json("get stage dev")["status"]["metadata"].clone()
}

#[test]
fn metadata_keeps_its_types_for_later_stages_and_other_keys_stay() {
    let values = "{tag: '${{ imageFrom().Tag }}', count: '${{ 1 + 1 }}', text: '7', deep: {list: [true, null]}}";
    let dev = set("Freight", FREIGHT, values)
        + &set("Freight", FREIGHT, "{more: 1}")
        + &set("Stage", "prod", "{told: yes!}");
    let prod = "- uses: compose-output\n  as: read\n  config:\n    \
        all: ${{ freightMetadata(ctx.targetFreight.name) }}\n    \
        text: ${{ freightMetadata(ctx.targetFreight.name, 'text') }}\n    \
        own: ${{ stageMetadata(ctx.stage).told }}\n    \
        none: ${{ len(stageMetadata('dev')) + len(freightMetadata('unknown')) }}";
    let user = User::with(&[
        &releases("app", &["1.10"]),
        &stage("dev", "direct: true", &dev),
        &stage("prod", "stages: [dev]", prod),
    ]);
    user.ok("promote dev");
    let all =
        json!({"tag": "1.10", "count": 2, "text": "7", "deep": {"list": [true, null]}, "more": 1});
    assert_eq!(
        user.json("promote prod")["outputs"]["read"],
        json!({"all": all, "text": "7", "own": "yes!", "none": 0})
    );
}

const COUNT: &str = "{n: '${{ (stageMetadata(\"dev\").n ?? 0) + 1 }}'}";

#[test]
fn a_plan_stores_nothing_yet_later_steps_see_what_would_be_set() {
    let repo = deploy_repo();
    let read = "ctx.targetFreight.alias + string(stageMetadata(\"dev\").n)";
    let user = dev_with(
        &(set("Stage", "dev", COUNT) + &rename("star") + &write(&repo.url(), read) + PUSH),
    );
    user.ok("plan dev")
        .prints("+dev: star1")
        .prints("set n in the metadata of the Stage dev\n  rename the Freight app-v2 to star");
    assert!(stage_metadata(&user).is_null());
    user.ok("get freight").hides("star");
    user.ok("promote dev");
    assert!(repo.read("main", "values.yaml").starts_with("dev: star1\n"));
}

#[test]
fn a_rebuild_sees_the_state_as_each_step_first_saw_it() {
    let read = "ctx.targetFreight.alias + string(stageMetadata(\"dev\").n ?? 0)";
    for crashes in [false, true] {
        let repo = deploy_repo();
        let changes =
            set("Stage", "dev", COUNT).repeat(2) + &rename("${{ ctx.targetFreight.alias }}-live");
        let user = dev_with(&(write(&repo.url(), read) + &changes + PUSH));
        if crashes {
            killed_in("pre-receive", &repo, &user, "promote dev");
        } else {
            lose_push(&repo, 1, "other", "");
        }
        user.ok("promote dev");
        assert!(
            repo.read("main", "values.yaml")
                .starts_with("dev: app-v20\n")
        );
        assert_eq!(stage_metadata(&user), json!({"n": 2}));
        assert_eq!(
            user.json("history dev")[0]["freight"]["alias"],
            "app-v2-live"
        );
    }
}

#[test]
fn metadata_that_a_lost_race_has_made_stale_is_set_anew() {
    let repo = deploy_repo();
    let changes = set(
        "Stage",
        "dev",
        "{commit: '${{ outputs.commit.commit }}', last: 1}",
    ) + &set("Stage", "dev", "{last: 2}");
    let user = dev_with(&(clone(&repo.url()) + UPDATE + COMMIT + &changes + PUSH));
    lose_push(&repo, 1, "other", "");
    user.ok("promote dev");
    assert_eq!(
        stage_metadata(&user),
        json!({"commit": repo.tip("main"), "last": 2})
    );
}

#[test]
fn a_new_alias_stands_until_the_manifest_gives_another() {
    let dev = stage("dev", "direct: true", &rename("star"));
    let user = User::with(&[&releases("app", &["v1", "v2"]), &dev]);
    user.ok("promote dev --freight v2");
    user.ok("promote dev --freight star")
        .says("it has that alias already");
    user.run("promote dev --freight v1")
        .exits(1)
        .says("the alias `star` belongs to the Freight");

    user.declare(&[
        &releases("app", &["v1", "v2"]).replace("app-v2", "edited"),
        &dev,
    ]);
    user.ok("get freight").prints("edited").hides("star");
}

#[test]
fn what_cannot_be_set_is_named_and_nothing_beside_it_is_set() {
    let then = |update: &str| {
        set("Stage", "dev", "{fine: 1}").replace("}]", &format!("}}, {{{update}}}]"))
    };
    let values = |values: &str| then(&format!("kind: Stage, name: dev, values: {values}"));
    for (steps, complaint) in [
        (
            then("kind: Stage, name: qa, values: {a: 1}"),
            "there is no Stage named `qa`",
        ),
        (
            then("kind: Freight, name: abc, values: {a: 1}"),
            "there is no Freight named `abc`",
        ),
        (
            values("{}"),
            "updates[1].values: expected a map with at least one key",
        ),
        (values("{a: '${{ nil }}'}"), "an expression gave nil"),
        (
            values("{a: '${{ repeat(\"x\", 300000) }}'}"),
            "the limit of 256 KiB",
        ),
        (
            values("{a: ['${{ secret(\"s\").key }}']}"),
            "`a` holds a secret",
        ),
        (rename("${{ secret(\"s\").key }}"), "`alias` holds a secret"),
        (rename("two words"), "with no spaces"),
    ] {
        let user = User::with(&[
            &releases("app", &["v1"]),
            &stage("dev", "direct: true", &steps),
            &secret("s", "generic", &json!({"key": "planted"})),
        ]);
        user.run("promote dev").exits(1).says(complaint);
        assert!(stage_metadata(&user).is_null());
        user.assert_nothing_holds("planted");
    }
}

#[test]
fn metadata_in_an_exported_status_is_reported() {
    let exported = stage("dev", "direct: true", NO_OP) + "\nstatus: {metadata: {n: 1}}";
    let user = User::with(&[&releases("app", &["v1"]), &exported]);
    user.ok("validate").says("`metadata` has no effect");
}
