use serde_json::json;

use super::custom_step;
use crate::support::*;

const ECHO: &str =
    r#"printf '{"status": "done", "message": "heard", "outputs": {"request": %s}}' "$(cat)""#;

fn schema() -> serde_json::Value {
    json!({
        "type": "object",
        "required": ["tag"],
        "additionalProperties": false,
        "properties": {
            "tag": {"type": "string", "description": "What to ship."},
            "replicas": {"type": "integer", "minimum": 1, "default": 2},
            "ports": {"type": "array", "items": {"$ref": "#/$defs/port"}},
        },
        "$defs": {"port": {"type": "string"}},
    })
}

fn using(config: &str) -> User {
    let fields = json!({"schema": schema(), "description": "Ships it.", "outputs": {"request": "What it was asked."}});
    let step = format!("- {{uses: ship, as: ship, config: {config}}}");
    User::with(&[
        &releases("app", &["42"]),
        &stage("dev", "direct: true", &step),
        &custom_step("ship", ECHO, fields),
    ])
}

/// The request is a promise to plug-ins: it may gain fields, and must keep these.
#[test]
fn the_request_has_the_config_in_its_schemas_types_and_the_freight() {
    let user = using("{tag: 1.10, ports: [80, '${{ 400 + 43 }}']}");
    let promotion = user.json("promote dev");
    let freight = json!({
        "name": promotion["freight"]["name"], "alias": "app-42", "warehouse": "app", "commits": [], "charts": [],
        "images": [{"repoURL": "registry.example/app", "tag": "42"}],
    });
    assert_eq!(
        promotion["outputs"]["ship"]["request"],
        json!({
            "protocol": "towpath.dev/step/v1",
            "config": {"replicas": 2, "tag": "1.10", "ports": ["80", "443"]},
            "state": null,
            "context": {"project": "default", "stage": "dev", "promotion": promotion["name"], "step": "ship", "rollback": false, "freight": [freight]},
        })
    );
    assert_eq!(promotion["steps"][0]["message"], "heard");
}

#[test]
fn it_is_checked_listed_and_described_as_a_built_in_step_is() {
    using("{tga: a}")
        .run("validate --strict")
        .exits(2)
        .says("did you mean `tag`?");
    let user = using("{tag: a, replicas: '${{ 1 - 1 }}'}");
    user.run("promote dev")
        .exits(1)
        .says("config.replicas: must be >=1");
    user.ok("steps list").prints("Ships it");
    user.ok("steps describe ship")
        .prints("What to ship.")
        .prints("Default: `2`.")
        .prints("Output request");
    user.ok("get customsteps").prints("ship");
    user.write(
        "steps.yaml",
        "- {uses: shpi}\n- {uses: ship, as: a, config: {tag: a}}",
    );
    user.run("steps run steps.yaml --dir . -f towpath.yaml")
        .exits(1)
        .says("did you mean `ship`?");
    user.write("steps.yaml", "- {uses: ship}");
    user.run("steps run steps.yaml --dir .")
        .exits(1)
        .says("only if `-f` names its manifest");

    for (fields, message) in [
        (json!({"command": []}), "needs a `command`"),
        (
            json!({"command": ["echo", "${{ config.a }}"]}),
            "`command` takes no expressions",
        ),
        (
            json!({"schema": {"type": "text"}}),
            "this is no JSON Schema",
        ),
        (
            json!({"schema": {"$ref": format!("file://{}", user.path("steps.yaml").display())}}),
            "this is no JSON Schema",
        ),
        (json!({"limits": {"memory": "lots"}}), "is not a size"),
    ] {
        User::with(&[&custom_step("bad", "true", fields)])
            .run("validate")
            .exits(2)
            .says(message);
    }
}

#[test]
fn a_keyword_that_its_schema_would_ignore_is_reported() {
    let schema = json!({
        "requierd": ["a"],
        "x-owner": "us",
        "properties": {"a": {"anyOf": [{"minimun": 1}], "default": {"any": "thing"}}},
    });
    User::with(&[&custom_step("ship", "true", json!({"schema": schema}))])
        .ok("validate")
        .says("did you mean `required`?")
        .says("did you mean `minimum`?")
        .prints("2 warnings");
}

#[test]
fn a_shared_one_is_enough_for_a_manifest() {
    let shared = r#""name":"ship","namespace":"towpath-shared-resources""#;
    let step = custom_step("ship", "true", json!({})).replace(r#""name":"ship""#, shared);
    assert_eq!(User::with(&[&step]).ok("validate").stderr, "");
}

#[test]
fn a_script_named_without_its_folder_gets_a_hint() {
    for command in [json!(["own.sh"]), json!(["sh", "own.sh"])] {
        let user = User::with(&[
            &releases("app", &["v1"]),
            &stage("dev", "direct: true", "- uses: own"),
            &custom_step("own", "", json!({"command": command})),
        ]);
        user.write("own.sh", ECHO);
        user.run("promote dev").exits(1).says("write `./own.sh`");
    }
}

#[test]
fn a_plan_names_every_program_that_it_has_not_run() {
    let repo = deploy_repo();
    let programs = "- {uses: ship, as: a}\n- {uses: exec, as: b, config: {command: [cat]}}\n";
    let steps = clone(&repo.url()) + programs + COMMIT + PUSH;
    User::with(&[
        &releases("app", &["v1"]),
        &stage("dev", "direct: true", &steps),
        &custom_step("ship", ECHO, json!({})),
    ])
    .ok("plan dev")
    .prints("which does not run ship (a), exec (b)");
}

#[test]
fn a_waiting_step_gets_its_state_back_in_this_run_or_a_later_one() {
    let script = r#"case "$(cat)" in
        *'"state":null'*) echo draft > file; echo '{"status": "waiting", "state": 1, "retryAfter": "100ms"}';;
        *'"state":1'*) echo '{"status": "waiting", "state": {"ticket": 7}, "message": "ticket 7 is open", "retryAfter": "1h"}';;
        *'"state":{"ticket":7}'*) test ! -e file; echo '{"status": "done"}';;
    esac"#;
    for effects in ["external", "workspace"] {
        let step = custom_step("ticket", script, json!({"effects": effects}));
        let user = User::with(&[
            &releases("app", &["v1"]),
            &stage("dev", "direct: true", "- uses: ticket"),
            &step,
        ]);
        user.ok("plan dev");
        user.run("promote dev").exits(3).says("ticket 7 is open");
        user.ok("run");
        assert_eq!(user.running(), ["app:v1"]);
    }
}

#[test]
fn its_script_is_found_beside_its_manifest_and_a_projects_own_comes_first() {
    let user = dev_with("- {uses: greet, as: it}");
    let define = |folder: &str, metadata: serde_json::Value| {
        let step = json!({"apiVersion": "towpath.dev/v1alpha1", "kind": "CustomStep", "metadata": metadata, "spec": {"command": ["sh", "./greet.sh"]}});
        user.write(&format!("{folder}/step.yaml"), step.to_string());
        user.write(
            &format!("{folder}/greet.sh"),
            format!(r#"echo '{{"status": "done", "outputs": {{"from": "{folder}"}}}}'"#),
        );
    };
    define(
        "shared",
        json!({"name": "greet", "namespace": "towpath-shared-resources"}),
    );
    define("own", json!({"name": "greet"}));
    for (files, folder) in [
        ("-f shared", "shared"),
        ("-f shared -f own/step.yaml", "own"),
    ] {
        assert_eq!(
            user.json(&format!("promote dev -f towpath.yaml {files}"))["outputs"]["it"]["from"],
            folder
        );
    }
}
