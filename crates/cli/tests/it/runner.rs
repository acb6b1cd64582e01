//! Conditions, variables, outputs and tasks. Retries and timeouts are tested in the engine, on a
//! settable clock.

use serde_json::json;

use crate::support::*;

#[test]
fn conditions_follow_earlier_outcomes() {
    let ran = User::new().steps(
        "- {uses: fail, continueOnError: true}
- {uses: compose-output, if: '${{ success() && !failure() }}'}
- {uses: delete, as: broken, config: {path: absent, strict: true}}
- {uses: compose-output}
- {uses: compose-output, if: '${{ success() }}'}
- {uses: compose-output, if: '${{ always() }}'}
- {uses: compose-output, if: '${{ failure() }}'}
- {uses: compose-output, if: '${{ status(\"broken\") == \"Errored\" && status(\"step-1\") == \"Failed\" }}'}",
    );
    let result = ran
        .exits(1)
        .says("delete (broken at steps.yaml:3:3): nothing matches absent")
        .json();
    let expected = [
        "Failed",
        "Succeeded",
        "Errored",
        "Skipped",
        "Skipped",
        "Succeeded",
        "Succeeded",
        "Succeeded",
    ];
    assert_eq!(column(&result["steps"], "status"), expected);
    assert_eq!(result["phase"], "Errored");
}

#[test]
fn a_step_whose_condition_is_false_needs_nothing() {
    let user = User::new();
    user.steps("- {uses: no-such-step, if: '${{ false }}', config: {a: '${{ nil.field }}'}}")
        .exits(0);
    user.steps("- {uses: git-psuh}")
        .exits(1)
        .says("did you mean `git-push`?");
    user.steps("- {uses: fail, if: 'success()'}")
        .exits(1)
        .says("`if` must be a ${{ }}");
}

#[test]
fn a_fault_in_an_expression_is_underlined() {
    let ran = User::new().steps("- {uses: compose-output, config: {a: [ok, '${{ ctx.stag }}']}}");
    ran.exits(1)
        .says("config.a[1]: ")
        .says("did you mean `stage`")
        .says("^^^^");
}

#[test]
fn an_optional_field_does_not_take_nil_for_absent() {
    let ran = User::new()
        .steps("- {uses: git-push, config: {path: ., targetBranch: '${{ vars.typo }}'}}");
    ran.exits(1)
        .says("config.targetBranch: expected a string, found nil from the expression");
}

#[test]
fn variables_layer_from_stage_to_step_and_tasks_give_outputs() {
    let task = |kind| {
        resource(kind, "greet", "
  vars: [{name: who}, {name: a, value: default}, {name: b, value: default}, {name: c, value: default}]
  steps:
    - {uses: compose-output, as: first, config: {who: '${{ vars.who }}', all: '${{ [vars.a, vars.b, vars.c] }}'}}
    - uses: compose-output
      vars: [{name: who, value: '${{ upper(task.outputs.first.who) }}'}]
      config: {loud: '${{ vars.who }}', saw: '${{ status(\"first\") }}'}")
    };
    let steps = "\
- {task: {name: greet}, as: one, vars: [{name: who, value: '${{ ctx.stage }}'}, {name: b, value: caller}]}
- {task: {name: greet, kind: ClusterPromotionTask}, vars: [{name: who, value: '${{ outputs.one.loud }}!'}]}
- {uses: compose-output, as: last, config: {map: '${{ configMap(\"settings\").n }}', json: '${% {\"a\": {\"b\": 1}} %}'}}";
    let dev = stage("dev", "direct: true", steps)
        .replace("  promotionTemplate:\n    spec:", "  vars: [{name: a, value: stage}]\n  promotionTemplate:\n    spec:\n      vars: [{name: a, value: '${{ vars.a }}+template'}]");
    let settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {n: '3'}";
    let user = User::with(&[
        &releases("app", &["v1"]),
        &task("PromotionTask"),
        &task("ClusterPromotionTask"),
        &dev,
        settings,
    ]);

    let outputs = &user.json("promote dev")["outputs"];
    assert_eq!(
        outputs["one"],
        json!({"all": ["stage+template", "caller", "default"], "who": "dev", "loud": "DEV", "saw": "Succeeded"})
    );
    assert_eq!(outputs["task-2"]["who"], "DEV!");
    assert_eq!(outputs["last"], json!({"map": 3, "json": {"a": {"b": 1}}}));

    user.declare(&[
        &releases("app", &["v1"]),
        &task("PromotionTask"),
        &stage("dev", "direct: true", "- task: {name: greet}"),
    ]);
    user.run("promote dev")
        .exits(2)
        .says("the task `greet` needs a value for its variable `who`");
}

#[test]
fn a_tag_stays_a_string_through_variables_and_outputs() {
    let repo = deploy_repo();
    repo.commit("numbers", &[("values.yaml", "a: 1\nb: 1\nc: 1\n")]);
    let steps = "\
- {uses: compose-output, as: it, vars: [{name: tag, value: '${{ imageFrom().Tag }}'}], config: {tag: '${{ vars.tag }}'}}
- uses: yaml-update
  config:
    path: src/values.yaml
    updates:
      - {key: a, value: '${{ outputs.it.tag }}'}
      - {key: b, value: '${{ split(outputs.it.tag, \".\")[0] }}'}
      - {key: c, value: '${{ int(split(outputs.it.tag, \".\")[0]) }}'}
";
    let user = User::with(&[
        &releases("app", &["7.5"]),
        &stage(
            "dev",
            "direct: true",
            &(clone(&repo.url()) + steps + COMMIT + PUSH),
        ),
    ]);
    user.ok("promote dev");
    assert_eq!(
        repo.read("main", "values.yaml"),
        "a: \"7.5\"\nb: \"7\"\nc: 7\n"
    );
}

#[test]
fn a_missing_artifact_is_explained() {
    let user = dev_with("- {uses: compose-output, config: {a: '${{ imageFrom(\"other\").Tag }}'}}");
    user.run("promote dev")
        .exits(1)
        .says("imageFrom() gave nil: the Freight holds registry.example/app");
}

#[test]
fn an_unset_variable_is_not_put_into_text() {
    let step = |text: &str| {
        format!(
            "- {{uses: compose-output, vars: [{{name: version, value: '1'}}], config: {{a: \"{text}\"}}}}"
        )
    };
    let user = User::new();
    user.steps(&step("v${{ vars.verison }}"))
        .exits(1)
        .says("nothing sets `vars.verison`; did you mean `version`?");
    user.steps(&step("null-${{ vars.version }}-${{ vars.other ?? 2 }}"))
        .exits(0);
}
