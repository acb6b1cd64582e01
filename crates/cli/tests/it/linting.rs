//! What `validate` finds by looking across resources.

use crate::support::*;

const WAREHOUSE: &str = "image: {repoURL: registry.example/app}";

/// The messages for a Stage with these steps, beside `others`.
fn lint(steps: &str, others: &[&str]) -> Vec<String> {
    let (app, dev) = (warehouse(WAREHOUSE), stage("dev", "direct: true", steps));
    let found = User::with(&[&[&*app, &dev], others].concat()).findings();
    let message = |found: &String| found.splitn(3, ' ').nth(2).unwrap().to_owned();
    found.iter().map(message).collect()
}

fn showing(expression: &str) -> String {
    format!("- {{uses: compose-output, config: {{a: \"${{{{ {expression} }}}}\"}}}}\n")
}

const BEFORE: &str = "\
- {uses: git-commit, as: commit, config: {path: a, message: b}}
- {uses: yaml-parse, as: read, config: {path: a, outputs: [{name: tag, fromExpression: tag}]}}
- {uses: compose-output, as: each, forEach: [1]}
";

#[test]
fn what_an_expression_names_must_be_there() {
    for (expression, expected) in [
        (
            "vars.nope",
            "nothing sets `vars.nope`; set it in `vars` before it is read",
        ),
        (
            "outputs.comit.commit",
            "no earlier step has the alias `comit`; did you mean `commit`?",
        ),
        (
            "outputs['last'].a",
            "no earlier step has the alias `last`; that step has not run yet",
        ),
        (
            "outputs.commit.sha",
            "`commit` gives no output `sha`; it gives commit",
        ),
        (
            "outputs.read.tags",
            "`read` gives no output `tags`; did you mean `tag`?",
        ),
        (
            "status('other')",
            "no earlier step has the alias `other`; give one `as: other`",
        ),
        (
            "task.outputs.commit",
            "`task` is set only inside a task; here it is `outputs`",
        ),
        (
            "ctx.targetFreight.nme",
            "`ctx.targetFreight` has no field `nme`; did you mean `name`?",
        ),
        (
            "imageFrom().tag",
            "`imageFrom()` has no field `tag`; did you mean `Tag`?",
        ),
        ("var.a", "there is no variable `var`; did you mean `vars`?"),
        (
            "imagefrom().Tag",
            "there is no function `imagefrom`; did you mean `imageFrom`?",
        ),
        (
            "commitFrom().ID",
            "commitFrom() finds nothing in any Freight that can arrive; the subscriptions are to registry.example/app",
        ),
        (
            "imageFrom('other').Tag",
            "imageFrom() finds nothing in any Freight that can arrive; the subscriptions are to registry.example/app",
        ),
        (
            "imageFrom(warehouse('apq'))",
            "no Freight from `apq` is requested; did you mean `app`?",
        ),
    ] {
        let steps = BEFORE.to_owned() + &showing(expression) + "- {uses: compose-output, as: last}";
        assert_eq!(lint(&steps, &[]), [expected]);
    }
}

#[test]
fn what_is_guarded_or_cannot_be_known_is_left_alone() {
    let guarded = [
        "vars.a ?? 1",
        "outputs.none?.commit",
        "vars.a != nil ? vars.a : 1",
        "commitFrom()?.ID",
        "ctx.stage == 'x' ? commitFrom().ID : imageFrom('registry.example/app').Tag",
        "outputs.each[0].a + outputs['each[1]'].b + outputs[ctx.stage].c",
        "let tag = outputs.read.tag; map([1], # + len(tag))",
    ];
    let steps = BEFORE.to_owned()
        + &guarded.map(showing).concat()
        + "- {uses: fail, if: '${{ \"a\" in vars }}', config: {message: '${{ vars.a }}'}}";
    assert_eq!(lint(&steps, &[]), [""; 0]);
}

#[test]
fn a_task_is_checked_against_each_call_and_reported_once() {
    let task = resource("PromotionTask", "work", "
  vars: [{name: folder, value: a}]
  steps:
    - {uses: compose-output, as: first, config: {a: '${{ vars.foldr }}', b: '${{ vars.region }}'}}
    - {uses: compose-output, config: {c: '${{ outputs.first.a }}', d: '${{ task.outputs.first.z }}'}}");
    let call = "- {task: {name: work}, as: one, vars: [{name: region, value: eu}]}\n";
    let prod = stage("prod", "direct: true", "- task: {name: work}");
    assert_eq!(
        lint(
            &(call.to_owned() + &showing("outputs.one.c + outputs.one.missing")),
            &[&task, &prod]
        ),
        [
            "`one` gives no output `missing`; it gives a, b, c, d",
            "for Stage `dev`, nothing sets `vars.foldr`; did you mean `folder`?",
            "for Stage `prod`, nothing sets `vars.region`; set it in `vars` before it is read",
            "no earlier step has the alias `first`; inside a task, read its steps through `task.outputs`",
            "`first` gives no output `z`; did you mean `a`?",
        ]
    );
}

#[test]
fn a_config_is_checked_against_its_steps_schema() {
    let steps = "\
- {uses: git-commit, config: {path: a}}
- {uses: git-clear}
- {uses: patch, config: {patches: [{files: a.yaml, delete: '${{ [] }}'}]}}
- {uses: helm-template, config: {path: a, outPath: [b], outLayout: flatt}}";
    assert_eq!(
        lint(steps, &[]),
        [
            "this needs `message`",
            "this needs `path`",
            "expected a list, found a string",
            "expected a single value, found a list",
            "expected one of helm, flat; did you mean `flat`?"
        ]
    );
}

#[test]
fn cycles_and_stages_that_freight_cannot_reach_are_found() {
    let requests = "{origin: {name: app}, sources: {stages: [dev]}}, {origin: {name: db}, sources: {stages: [dev]}}";
    let found = lint(
        NO_OP,
        &[
            &stage("a", "stages: [b]", NO_OP),
            &stage("b", "stages: [a]", NO_OP),
            &stage("either", "stages: [a, dev]", NO_OP),
            &stage("both", "stages: [a, dev], availabilityStrategy: All", NO_OP),
            &stage_requesting("half", requests, NO_OP),
            &resource(
                "Warehouse",
                "db",
                "{subscriptions: [git: {repoURL: db.git}]}",
            ),
            &auto("deb"),
        ],
    );
    let found: Vec<_> = found
        .iter()
        .map(|it| it.split(';').next().unwrap())
        .collect();
    assert_eq!(
        found,
        [
            "the Stages form a cycle, a → b → a",
            "Stage `a` is unreachable, as nothing from `app` gets to `b`",
            "Stage `b` is unreachable, as nothing from `app` gets to `a`",
            "Stage `both` is unreachable, as nothing from `app` gets to `a`",
            "Freight from `db` can never arrive in `half`, as nothing from `db` gets to `dev`",
            "Stage `dev` requests no Freight from `db`, so none comes from it",
            "these files define no Stage `deb`",
        ]
    );
}

#[test]
fn one_run_reports_every_fault_but_no_echo_of_one() {
    let user = User::with(&[
        &warehouse("image: {repoURL: a, discoveryLimit: many}"),
        &resource("PromotionTask", "loop", "{steps: [task: {name: loop}]}"),
        &stage(
            "dev",
            "direct: true",
            "- uses: git-psuh\n- task: {name: loop}",
        ),
        &resource(
            "Stage",
            "prod",
            "
  requestedFreight: [{origin: {name: app}, sources: {stages: [dev]}}]
  promotionTemplateRef: helm-values
  vars:
    - {name: valuesfile, value: a}
    - {name: key, value: [a]}",
        ),
    ]);
    assert_eq!(
        user.findings(),
        [
            "4:44 error spec.subscriptions[0].image.discoveryLimit: expected a whole number, found a string",
            "9:16 error tasks call each other in a cycle: loop → loop",
            "19:11 warning there is no step `git-psuh`; did you mean `git-push`?",
            "27:3 error the template `helm-values` needs the variable `repoURL`: The GitOps repository.",
            "29:7 warning the template `helm-values` has no parameter `valuesfile`; did you mean `valuesFile`?",
            "30:7 error the variable `key` does not suit the template `helm-values`: expected a string, found a list",
        ]
    );
}

#[test]
fn slips_that_would_otherwise_pass_as_text_are_found() {
    let task = resource(
        "PromotionTask",
        "work",
        "{vars: [{name: count, value: '1'}], steps: [uses: fail]}",
    );
    let steps = "\
- {uses: fail, if: vars.a}
- {uses: fail, config: {message: 'v{{ imageFrom().Tag }}'}}
- {uses: fail, config: {message: '{{ .Values.a }} ${HOME}'}}
- {uses: compose-output, config: {a: {{ imageFrom().Tag }}, b: {'{c}': null}}}
- {task: {name: work}, vars: [{name: cuont, value: '2'}]}";
    assert_eq!(
        lint(steps, &[&task]),
        [
            "`if` takes an expression, as in `${{ vars.a }}`",
            "this is plain text; an expression goes in `${{ }}`",
            "this is a map; an expression goes in `${{ }}`",
            "the task `work` has no variable `cuont`; did you mean `count`?"
        ]
    );
}

#[test]
fn a_tag_that_is_always_empty_is_found_unless_it_is_allowed_for() {
    let findings = |strategy: &str, steps: &str| {
        let git = format!("git: {{repoURL: app.git, commitSelectionStrategy: {strategy}}}");
        User::with(&[&warehouse(&git), &stage("dev", "direct: true", steps)]).findings()
    };
    let bare = showing("commitFrom().Tag");
    let found = findings("NewestFromBranch", &bare);
    assert!(
        matches!(&found[..], [it] if it.contains("is always empty")),
        "{found:?}"
    );

    let guarded = bare.replace("uses:", "if: \"${{ commitFrom().Tag != '' }}\", uses:");
    for (strategy, steps) in [
        ("SemVer", bare),
        ("NewestFromBranch", guarded),
        ("NewestFromBranch", showing("commitFrom().ID")),
        (
            "NewestFromBranch",
            showing("commitFrom().Tag == '' ? 'none' : commitFrom().Tag"),
        ),
    ] {
        assert_eq!(findings(strategy, &steps), [""; 0], "{steps}");
    }
}

#[test]
fn a_pipelines_short_name_is_not_mistaken_for_the_stages() {
    let findings = |condition: &str, naming: &str| {
        let pipeline = format!(
            "apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {{name: ferry}}
spec:
  subscriptions: [{{{WAREHOUSE}}}]
  template:
    {naming}
    steps: [{{uses: compose-output, if: \"${{{{ {condition} }}}}\"}}]
  stages: [{{name: dev}}, {{name: prod}}]"
        );
        User::with(&[&pipeline]).findings()
    };
    for condition in ["ctx.stage != 'prod'", "ctx.stage in ['qa', 'prod']"] {
        let found = findings(condition, "");
        let slip = "`ctx.stage` is `ferry-prod`, not `prod`; the short name is in `vars.stage`";
        assert!(
            matches!(&found[..], [it] if it.ends_with(slip)),
            "{found:?}"
        );
    }
    for (condition, naming) in [
        ("vars.stage == 'prod'", ""),
        ("ctx.stage == 'ferry-prod'", ""),
        ("ctx.stage == 'prod'", "stageName: ${{ vars.stage }}"),
    ] {
        assert_eq!(findings(condition, naming), [""; 0], "{condition}");
    }
}
