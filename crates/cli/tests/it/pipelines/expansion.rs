use serde_json::{Value, json};

use super::pipeline;
use crate::support::*;

const IMAGE: &str = "subscriptions: [image: {repoURL: registry.example/app}]";
const SHORT: &str = "repoURL: deploy.git, patches: [{files: [a.yaml], set: {a: 1}}]";

/// The Pipeline `app`, which watches an image.
fn app(template: &str, stages: &str) -> String {
    pipeline(
        "app",
        &format!("{{{IMAGE}, template: {{{template}}}, stages: [{stages}]}}"),
    )
}

/// Each Stage, as `name <- origin:upstream+upstream`.
fn graph(documents: &[&str]) -> Vec<String> {
    let request = |request: &Value| {
        let sources = &request["sources"];
        let joint = if sources["availabilityStrategy"] == "All" {
            "+"
        } else {
            "|"
        };
        let stages = sources["stages"].as_array().cloned().unwrap_or_default();
        let stages: Vec<_> = stages.iter().map(|name| name.as_str().unwrap()).collect();
        format!("{}:{}", request["origin"]["name"], stages.join(joint))
    };
    let stage = |stage: &Value| {
        let requests: Vec<_> = items(&stage["spec"]["requestedFreight"])
            .iter()
            .map(request)
            .collect();
        format!("{} <- {}", stage["metadata"]["name"], requests.join(" ")).replace('"', "")
    };
    let user = User::with(documents);
    user.ok("validate --strict");
    items(&user.json("get stages")).iter().map(stage).collect()
}

#[test]
fn stages_follow_each_other_unless_from_says_otherwise() {
    let stages = "{name: dev}, {name: qa}, {name: perf, from: dev}, {name: prod, from: [qa, perf]},
                  {name: hotfix, from: warehouse, stageName: '${{ vars.stage }}'}";
    assert_eq!(
        graph(&[&app("", stages)]),
        [
            "app-dev <- app:",
            "app-qa <- app:app-dev",
            "app-perf <- app:app-dev",
            "app-prod <- app:app-qa+app-perf",
            "hotfix <- app:"
        ]
    );
}

#[test]
fn each_makes_stages_side_by_side_or_in_a_row() {
    let stages = "{name: test, each: [eu, {name: us, zone: 1}]},
                  {name: prod, each: [eu, us], from: 'test-${{ vars.item }}'},
                  {name: ring, each: {items: '${{ 1..vars.rings }}', order: sequence}}, {name: done}";
    assert_eq!(
        graph(&[&app("vars: {rings: 2}", stages)]),
        [
            "app-test-eu <- app:",
            "app-test-us <- app:",
            "app-prod-eu <- app:app-test-eu",
            "app-prod-us <- app:app-test-us",
            "app-ring-1 <- app:app-prod-eu+app-prod-us",
            "app-ring-2 <- app:app-ring-1",
            "app-done <- app:app-ring-2"
        ]
    );
}

#[test]
fn from_reaches_other_pipelines_and_plain_stages_whose_origins_it_inherits() {
    let plain = stage_requesting(
        "db",
        "{origin: {name: schema}, sources: {direct: true}}",
        NO_OP,
    );
    let schema = resource(
        "Warehouse",
        "schema",
        "{subscriptions: [git: {repoURL: schema.git}]}",
    );
    let fleet = pipeline(
        "fleet",
        "{stages: [{name: edge, from: [app-dev, db]}, {name: all}, {name: raw, from: schema}]}",
    );
    assert_eq!(
        graph(&[&fleet, &app("", "name: dev"), &plain, &schema])[1..],
        [
            "fleet-raw <- schema:",
            "app-dev <- app:",
            "fleet-edge <- app:app-dev schema:db",
            "fleet-all <- app:fleet-edge schema:fleet-edge",
        ]
    );
}

#[test]
fn an_entry_overrides_the_template_field_by_field() {
    let template = format!(
        "{SHORT}, soak: 1h, autoPromote: true, vars: {{path: 'env/${{{{ vars.region }}}}', region: eu}}"
    );
    let stages = "{name: dev, branch: null},
        {name: qa, vars: {region: us}, steps: [uses: compose-output], autoPromote: false},
        {name: gate, steps: []},
        {name: prod, soak: 2h, spec: {vars: [{name: last, value: x}], promotionTemplate: {spec: {vars: [{name: a, value: b}]}}}}";
    let user = User::with(&[&app(&template, stages)]);
    let all = items(&user.json("get stages"));
    let specs: Vec<_> = all.iter().map(|stage| &stage["spec"]).collect();
    let uses = |at: usize| column(&specs[at]["promotionTemplate"]["spec"]["steps"], "uses");
    assert_eq!(uses(0), ["git-clone", "patch", "git-commit", "git-push"]);
    assert_eq!(uses(1), ["compose-output"]);
    assert_eq!(specs[2]["promotionTemplate"], Value::Null);
    assert_eq!(uses(3), uses(0));
    assert_eq!(
        column(&specs[1]["vars"], "value"),
        ["app", "qa", "us", "env/${{ vars.region }}"]
    );
    assert_eq!(
        column(&specs[3]["vars"], "name"),
        ["pipeline", "stage", "region", "path", "last"]
    );
    let soaks = specs
        .iter()
        .map(|it| it["requestedFreight"][0]["sources"]["requiredSoakTime"].clone());
    assert_eq!(soaks.collect::<Value>(), json!([null, "1h", "1h", "2h"]));
    let is_auto = items(&user.json("status"))
        .into_iter()
        .map(|it| it["autoPromotion"].clone());
    assert_eq!(is_auto.collect::<Value>(), json!([true, false, true, true]));
}

#[test]
fn where_policies_disagree_off_wins() {
    let config = resource(
        "ProjectConfig",
        "default",
        "{promotionPolicies: [{stageSelector: {name: app-a}}, {stageSelector: {name: 'glob:*'}, autoPromotionEnabled: true}]}",
    );
    let user = User::with(&[
        &app(
            "",
            "{name: a, autoPromote: true}, {name: b, autoPromote: false}, {name: c}",
        ),
        &config,
    ]);
    let status = user
        .ok("status -o json")
        .says("`autoPromote` has no effect on `app-a`")
        .json();
    let is_auto = items(&status)
        .into_iter()
        .map(|it| it["autoPromotion"].clone());
    assert_eq!(is_auto.collect::<Value>(), json!([false, false, true]));
}

#[test]
fn what_expand_prints_can_stand_in_for_the_pipeline() {
    let written = "\
apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {name: app, namespace: shop, labels: {team: a}}
spec:
  subscriptions: [image: {repoURL: registry.example/app, constraint: 1.20}]
  warehouse: {interval: 5m}
  template:
    repoURL: deploy.git
    vars: {version: 1.10, word: 'on', text: \"two\\nlines\"}
    patches: [{files: [a.yaml], set: {a: 0.50, b: '${{ vars.version }}'}}]
  stages: [{name: dev, autoPromote: true}, {name: prod, each: [eu, us], soak: 1h}]";
    let config = "apiVersion: kargo.akuity.io/v1alpha1\nkind: ProjectConfig\nmetadata: {name: shop, namespace: shop}\n\
                  spec: {promotionPolicies: [{stageSelector: {name: app-prod-eu}, autoPromotionEnabled: true}]}";
    let user = User::with(&[written, config]);
    let expanded = User::with(&[&user.ok("expand").says("use it in place of yours").stdout]);
    expanded.ok("validate --strict");
    for kind in ["warehouses", "stages", "projectconfigs"] {
        assert_eq!(
            expanded.json(&format!("get {kind}")),
            user.json(&format!("get {kind}"))
        );
    }
    assert_eq!(
        user.json("get stage app-dev")["metadata"]["labels"],
        json!({"team": "a", "towpath.dev/pipeline": "app"})
    );
    User::with(&[&user.ok("expand app -o json").stdout])
        .ok("validate --strict")
        .prints("3 Stages");
    user.run("expand apq").exits(2).says("did you mean `app`?");
}

#[test]
fn a_faulty_pipeline_is_refused_with_the_cause() {
    let two_repositories = "{subscriptions: [git: {repoURL: a.git}, git: {repoURL: b.git}],
        stages: [{name: a, repoURL: c.git, patches: [sourceFiles: [x]]}]}";
    for (manifest, expected) in [
        (app("", ""), "needs at least one stage"),
        (app("name: a", "name: b"), "`name` belongs in an entry"),
        (app("", "soak: 1h"), "a stage needs a `name`"),
        (app("", "{name: a}, {name: a}"), "two stages are called `a`"),
        (app("", "{name: A}"), "`app-A` is not a valid name"),
        (
            app("stageName: x", "{name: a}, {name: b, from: warehouse}"),
            "`x` is defined twice",
        ),
        (
            app("", "{name: a, autopromote: true}"),
            "did you mean `autoPromote`?",
        ),
        (app("", "{name: a, soak: 1day}"), "is not a duration"),
        (
            app("", "{name: a, from: b}, {name: b}"),
            "cycle: app-a → app-b → app-a",
        ),
        (
            app("", &format!("{{name: a, steps: [], {SHORT}}}")),
            "so it takes no `repoURL`",
        ),
        (
            app("promotionTemplateRef: x, repoURL: y", "name: a"),
            "parameters go in `vars`",
        ),
        (app("repoURL: y", "name: a"), "this stage changes nothing"),
        (app("patches: [files: [a]]", "name: a"), "needs a `repoURL`"),
        (
            app("vars: {stage: x}", "name: a"),
            "sets `vars.stage` itself",
        ),
        (
            app("vars: {a: '${{ vars.b }}', b: '${{ vars.a }}'}", "name: a"),
            "a → b → a",
        ),
        (app("", "{name: a, each: []}"), "at least one item"),
        (app("", "{name: a, each: [zone: 1]}"), "a map with a `name`"),
        (
            app("", "{name: a, each: '${{ 1..2001 }}'}"),
            "at most 2000 Stages",
        ),
        (
            app("", "{name: a, stageName: '${{ vars.stag }}'}"),
            "did you mean `stage`?",
        ),
        (
            app(
                "vars: {t: '${{ imageFrom().Tag }}'}",
                "{name: a, stageName: '${{ vars.t }}'}",
            ),
            "only a promotion knows",
        ),
        (
            app(
                "repoURL: y, render: {kustomize: a, toBranch: '${{ vars.stage }}'}",
                "name: main",
            ),
            "would replace the sources",
        ),
        (
            app("repoURL: y, render: {toBranch: b}", "name: a"),
            "exactly one of `kustomize` and `helm`",
        ),
        (
            app(
                "repoURL: y, render: {kustomize: a, toBranch: b}",
                "{name: a}, {name: c}",
            ),
            "replace each other's files on `b`",
        ),
        (
            app("", "{name: a}, {name: b}, {name: c, stageName: app-a}"),
            "`app-a` is defined twice",
        ),
        (
            app("", "{name: a, from: []}, {name: b}"),
            "`from` needs a stage",
        ),
        (
            app("", "name: a").replace(
                "template:",
                "warehouse: {subscriptions: [git: {repoURL: a}]}, template:",
            ),
            "go beside `warehouse`",
        ),
        (
            app("", "name: a").replace("towpath.dev", "towpath.io"),
            "unknown version",
        ),
        (
            pipeline("app", "{stages: [name: a]}"),
            "with no `subscriptions`",
        ),
        (
            pipeline("app", two_repositories),
            "in `source`: a.git, or b.git",
        ),
    ] {
        let user = User::with(&[&manifest]);
        let found = user.findings();
        assert!(
            found.len() == 1 && found[0].contains(expected),
            "{expected}: {found:#?}"
        );
        user.run("run").exits(2);
    }
}

#[test]
fn a_fault_in_what_is_generated_is_reported_once_at_its_own_line() {
    let user = User::with(&[&pipeline(
        "app",
        "
  subscriptions:
    - image: {repoURL: nginx, constrant: ^1}
  template:
    repoURL: deploy.git
    patches:
      - files: ['${{ vars.stag }}.yaml']
        sett: {a: 1}
  stages:
    - {name: dev}
    - {name: prod, from: deev}",
    )]);
    assert_eq!(
        user.findings(),
        [
            "6:31 error unknown key `constrant`; did you mean `constraint`?",
            "10:17 warning for Stage `app-dev`, nothing sets `vars.stag`; did you mean `stage`?",
            "11:9 error unknown key `sett`; did you mean `set`?",
            "14:20 warning these files define no Stage `deev`; did you mean `dev`?"
        ]
    );
}

#[test]
fn a_pipeline_as_people_save_it_expands_like_a_clean_one() {
    let clean = pipeline(
        "app",
        "
  subscriptions:
    - image: {repoURL: nginx}
  template:
    repoURL: deploy.git
    commitMessage: |
      two
      lines
    patches:
      - {files: [a.yaml], set: {a: 1}}
  stages:
    - name: dev
",
    );
    let expected = User::with(&[&clean]).ok("expand").stdout;
    let indented: String = clean.lines().map(|line| format!("\n    {line}")).collect();
    for variant in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("---\n# nothing\n---\n{clean}---\n"),
        format!("apiVersion: v1\nkind: List\nitems:\n  -{indented}\n"),
        clean.clone()
            + "      from:\n      vars:\n      steps: null\n      patches: ~\n      spec:\n  warehouse:\n",
    ] {
        assert_eq!(
            User::with(&[&variant]).ok("expand").hides("warning").stdout,
            expected
        );
    }
}

#[test]
fn a_faulty_entry_hides_nothing_in_the_others() {
    let template =
        "repoURL: y, render: {helm: {path: '${{ vars.stag }}'}, toBranch: 'to/${{ vars.stage }}'}";
    let found = User::with(&[&app(
        template,
        "{name: a, soak: 1d}, {name: b, from: a}, {name: c, each: 3}",
    )])
    .findings();
    let expected = [
        "gives the chart the Freight's image",
        "`vars.stag`",
        "not a duration",
        "`each` needs a list",
    ];
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    assert!(
        found
            .iter()
            .zip(expected)
            .all(|(found, it)| found.contains(it)),
        "{found:#?}"
    );
}
