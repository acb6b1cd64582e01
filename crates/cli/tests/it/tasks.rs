//! Tasks within tasks, conditions on tasks, and `forEach`.

use serde_json::{Value, json};

use crate::support::*;

fn task(name: &str, spec: &str) -> String {
    resource("PromotionTask", name, spec)
}

/// Each step's alias and status.
fn course(result: &Value) -> Vec<String> {
    let (aliases, statuses) = (
        column(&result["steps"], "alias"),
        column(&result["steps"], "status"),
    );
    let pairs = aliases.iter().zip(statuses);
    pairs.map(|(a, status)| format!("{a} {status}")).collect()
}

#[test]
fn a_task_calls_another_with_its_own_outputs() {
    let user = User::with(&[
        &task("shout", "
  vars: [{name: word}, {name: loud, value: '${{ upper(vars.word) }}'}, {name: mark, value: '.'}]
  steps: [{uses: compose-output, as: first, config: {said: '${{ vars.loud + vars.mark }}'}}]"),
        &task("greet", "
  vars: [{name: mark, value: '!'}]
  steps:
    - {uses: compose-output, as: first, config: {word: hello}}
    - {task: {name: shout}, as: inner, vars: [{name: word, value: '${{ task.outputs.first.word }}'}]}
    - {uses: compose-output, config: {heard: '${{ task.outputs.inner.said }}', was: '${{ status(\"inner\") }}'}}"),
    ]);
    let result = user
        .steps("- {task: {name: greet}, as: outer}")
        .exits(0)
        .json();
    assert_eq!(
        result["outputs"]["outer"],
        json!({"word": "hello", "heard": "HELLO!", "was": "Succeeded"})
    );
    assert_eq!(course(&result)[1], "outer::inner::first Succeeded");
}

#[test]
fn tasks_that_call_each_other_or_multiply_are_refused() {
    let calls = |name: &str, next: &str, times| {
        let call = format!("{{task: {{name: {next}}}}}, ");
        task(name, &format!("{{steps: [{}]}}", call.repeat(times)))
    };
    let user = User::with(&[&calls("a", "b", 1), &calls("b", "a", 1)]);
    user.steps("- task: {name: a}").exits(2).says("a → b → a");

    let last = task("t3", "{steps: [uses: compose-output]}");
    user.declare(&[
        &calls("t0", "t1", 20),
        &calls("t1", "t2", 20),
        &calls("t2", "t3", 20),
        &last,
    ]);
    user.steps("- task: {name: t0}")
        .exits(2)
        .says("at most 2000 steps");
    user.steps("- {uses: compose-output, forEach: '${{ 1..2001 }}'}")
        .exits(1)
        .says("at most 2000 steps");
}

#[test]
fn a_tasks_condition_is_asked_once_and_holds_for_all_its_steps() {
    let user = User::with(&[&task(
        "work",
        "{steps: [{uses: compose-output, as: a}, {uses: fail, as: b}, {uses: compose-output, as: c},
                  {uses: compose-output, as: d, if: '${{ always() }}'}]}",
    )]);
    let ran = user.steps(
        "- {task: {name: work}, as: off, if: '${{ false }}', vars: [{name: x, value: '${{ outputs.none.x }}'}]}
- {task: {name: work}, as: first, if: '${{ success() }}'}
- {task: {name: work}, as: plain}
- {task: {name: work}, as: rescue, if: '${{ failure() }}'}",
    );
    let result = ran.exits(1).says("fail (first::b").json();
    let statuses = column(&result["steps"], "status");
    let ran = "Succeeded Failed Skipped Succeeded";
    assert_eq!(
        statuses
            .chunks(4)
            .map(|it| it.join(" "))
            .collect::<Vec<_>>(),
        [
            "Skipped Skipped Skipped Skipped",
            ran,
            "Skipped Skipped Skipped Succeeded",
            ran
        ]
    );
    assert_eq!(result["steps"][0]["message"], "its task's `if` is false");

    user.steps("- {task: {name: work}, if: '${{ nope }}'}")
        .exits(1)
        .says("in the call task-1 at steps.yaml:1:3: if: ");
}

#[test]
fn for_each_repeats_a_step_and_lists_its_outputs() {
    let ran = User::new().steps(
        "- {uses: compose-output, as: regions, config: {all: [eu, us, ap]}}
- uses: compose-output
  as: visit
  forEach: ${{ outputs.regions.all }}
  if: ${{ vars.item != 'us' }}
  vars: [{name: loud, value: '${{ upper(vars.item) }}'}]
  config: {name: '${{ vars.loud }}'}
- {uses: compose-output, as: versions, forEach: {items: [1.10, 'a b', {n: 2}], as: v}, config: {v: '${{ vars.v }}'}}
- {uses: fail, as: never, forEach: []}
- {uses: fail, as: guarded, if: '${{ false }}', forEach: '${{ outputs.none.all }}'}
- uses: compose-output
  as: last
  config: {names: '${{ map(outputs.visit, .name) }}', v: '${{ map(outputs.versions, .v) }}', none: '${{ outputs.never }}'}",
    );
    let result = ran.exits(0).json();
    assert_eq!(
        course(&result)[1..],
        [
            "visit[eu] Succeeded",
            "visit[us] Skipped",
            "visit[ap] Succeeded",
            "versions[0] Succeeded",
            "versions[1] Succeeded",
            "versions[2] Succeeded",
            "never Skipped",
            "guarded Skipped",
            "last Succeeded"
        ]
    );
    assert_eq!(
        result["outputs"]["last"],
        json!({"names": ["EU", "AP"], "v": ["1.10", "a b", {"n": 2}], "none": []})
    );
}

#[test]
fn for_each_needs_a_list() {
    let user = User::new();
    user.steps("- {uses: fail, forEach: eu}")
        .exits(2)
        .says("forEach: expected a list");
    user.steps("- {uses: fail, forEach: {item: [a]}}")
        .exits(2)
        .says("did you mean `items`?");
    user.steps("- {uses: compose-output, forEach: '${{ 3 }}'}")
        .exits(1)
        .says("`forEach` needs a list, but got an int");
}

#[test]
fn a_repeated_task_pushes_once_for_each_item_though_it_is_killed_between() {
    let repo = deploy_repo();
    let release = task("release", "
  vars: [{name: env}]
  steps:
    - {uses: yaml-update, config: {path: src/values.yaml, updates: [{key: '${{ vars.env.name }}', value: '${{ vars.env.tag }}'}]}}
    - {uses: git-commit, config: {path: src, message: '${{ vars.env.name }}'}}
    - {uses: git-push, as: push, config: {path: src}}");
    let steps = clone(&repo.url())
        + "- {task: {name: release}, as: all, forEach: {as: env, items: [{name: dev, tag: a}, {name: prod, tag: b}]}}";
    let (freight, dev) = (
        releases("app", &["v1"]),
        stage("dev", "direct: true", &steps),
    );
    let user = User::with(&[&freight, &release, &dev]);
    let plan = user.json("plan dev");
    assert_eq!(
        column(&plan["pushes"], "step"),
        ["all[dev]::push", "all[prod]::push"]
    );

    killed_in("post-receive", &repo, &user, "promote dev");

    // The promotion keeps the task that it started with.
    user.declare(&[&freight, &task("release", "{steps: [uses: fail]}"), &dev]);
    user.ok("run");
    assert_eq!(user.phases("dev"), ["Succeeded"]);
    assert_eq!(log(&repo, "main"), ["prod", "dev", "start"]);
    assert_eq!(
        repo.read("main", "values.yaml"),
        "dev: a\nstaging: v0\nprod: b\n"
    );
}

#[test]
fn what_cannot_run_inside_a_later_task_stops_the_push() {
    let repo = deploy_repo();
    let sync = task("sync", "{steps: [uses: no-such-step]}");
    let with = |call: &str| {
        let dev = stage("dev", "direct: true", &(set_tag(&repo.url()) + call));
        User::with(&[&releases("app", &["v1"]), &sync, &dev])
    };
    let user = with("- {task: {name: sync}, as: sync, forEach: '${{ [outputs.push.commit] }}'}");
    user.run("promote dev")
        .exits(1)
        .says("stopped before writing anything");
    assert_eq!(log(&repo, "main"), ["start"]);
    user.ok("plan dev --skip-step sync");
    with("- {task: {name: sync}, if: '${{ ctx.stage == \"prod\" }}'}").ok("promote dev");
}
