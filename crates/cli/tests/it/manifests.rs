use serde_json::json;

use crate::support::*;

const MISSPELT: &str = "\
apiVersion: kargo.akuity.io/v1alpha1
kind: Warehouse
metadata: {name: app}
spec:
  subscriptions:
    - image:
        repoURL: first
        repoURL: nginx
        constrant: ^1";

#[test]
fn unknown_and_duplicate_keys_warn_in_kargos_group_and_fail_in_ours() {
    let user = User::with(&[MISSPELT]);
    assert_eq!(
        user.findings(),
        [
            "8:9 warning the key `repoURL` is given twice",
            "9:9 warning unknown key `constrant`; did you mean `constraint`?"
        ]
    );
    assert_eq!(
        user.json("get warehouse app")["spec"]["subscriptions"][0]["image"]["repoURL"],
        "nginx"
    );
    user.run("validate --strict").exits(2);

    user.declare(&[&MISSPELT.replace("kargo.akuity.io", "towpath.dev")]);
    user.run("status")
        .exits(2)
        .says("towpath.yaml:9:9")
        .says("9 |         constrant: ^1")
        .says("^^^^^^^^^");
}

#[test]
fn faults_are_errors_with_their_place() {
    for (manifest, expected) in [
        (
            warehouse("image: {repoURL: a, constraint: '>>1'}"),
            "4:44 error",
        ),
        (
            warehouse("image: {repoURL: a, imageSelectionStrategy: Semver}"),
            "did you mean `SemVer`?",
        ),
        (
            warehouse("image: {repoURL: 'a:1.0'}"),
            "no scheme, credentials, tag or digest",
        ),
        (
            warehouse("image: {repoURL: a, allowTags: '('}"),
            "unclosed group",
        ),
        (
            warehouse("image: {repoURL: a, discoveryLimit: many}"),
            "expected a whole number, found a string",
        ),
        (
            warehouse("git: {branch: main}"),
            "spec.subscriptions[0].git: `repoURL` is required",
        ),
        (
            warehouse("chart: {repoURL: 'https://charts.example'}"),
            "needs a `name`",
        ),
        (
            warehouse("{image: {repoURL: a}, git: {repoURL: b}}"),
            "exactly one of `git`, `image` and `chart`",
        ),
        (
            stage("dev", "stages: [a], requiredSoakTime: 1day", NO_OP),
            "`1day` is not a duration",
        ),
        (stage("../dev", "direct: true", NO_OP), "not a valid name"),
        (
            stage("dev", "direct: true", "- {uses: fail, if: '${{ 1 + }}'}"),
            "9:24 error",
        ),
        (
            stage(
                "dev",
                "direct: true",
                "- {uses: fail, as: a}\n- {uses: fail, as: a}",
            ),
            "two steps have the alias `a`",
        ),
        (
            stage("dev", "direct: true", "- {as: a}"),
            "exactly one of `uses` and `task`",
        ),
        ("kind: Stage\nspec: [\n".to_owned(), "error"),
    ] {
        let user = User::with(&[&manifest]);
        user.run("validate").exits(2);
        assert!(
            user.findings().concat().contains(expected),
            "{expected}: {:?}",
            user.findings()
        );
        user.run("run").exits(2);
        assert!(!user.path(".towpath").exists());
    }
}

#[test]
fn open_references_and_idle_fields_are_warnings() {
    let steps = "- {task: {name: absent}}\n- {uses: jira-transition}\n- {uses: git-clone, config: {blobless: true, checkout: [pth: a]}}";
    let user = User::with(&[&(stage("dev", "stages: [test]", steps) + "\n  shard: east")]);
    let found = user.findings().join("\n");
    for text in [
        "no Warehouse `app`",
        "no Stage `test`",
        "no PromotionTask `absent`",
        "no step `jira-transition`",
        "`blobless` has no effect",
        "did you mean `path`",
        "`shard` has no effect",
    ] {
        assert!(found.contains(text), "{text}: {found}");
    }
    user.ok("status")
        .says("`shard` has no effect")
        .hides("jira-transition");
    user.run("promote dev").exits(2).says("no Warehouse `app`");
}

#[test]
fn a_name_defined_twice_is_refused_with_both_places() {
    let user = User::new();
    ["a.yaml", "sub/b.yml"].iter().for_each(|name| {
        user.write(
            &format!("towpath/{name}"),
            warehouse("image: {repoURL: nginx}"),
        )
    });
    user.run("validate")
        .exits(2)
        .says("the first is at towpath/a.yaml:3:12")
        .says("towpath/sub/b.yml:3:12");
    user.ok("validate -f towpath/a.yaml -f towpath/../towpath/a.yaml");
}

#[test]
fn foreign_documents_and_templates_are_skipped() {
    let user = User::new();
    user.write("towpath/ours.yaml", warehouse("image: {repoURL: nginx}"));
    user.write(
        "towpath/theirs.yaml",
        "apiVersion: other.example/v1\nkind: Stage\nspec: 1\n---\nreplicas: 3\n---\n- a list\n",
    );
    user.write(
        "towpath/template.yaml",
        "{{- if .Values.on }}\nkind: Service\n{{- end }}\n",
    );
    user.write(
        "towpath/map.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n",
    );
    user.write("towpath/.hidden/broken.yaml", "kind: [");
    user.ok("validate")
        .prints("1 Warehouse, 0 Stages, 1 warning")
        .says("template.yaml");
}

#[test]
fn older_spellings_are_converted() {
    let user = User::with(&[
        &resource(
            "Project",
            "shop",
            "{promotionPolicies: [{stage: dev, autoPromotionEnabled: yes}]}",
        ),
        &warehouse(
            "image: {repoURL: nginx, semverConstraint: 1.20, allowTags: ^1, ignoreTags: [1.20.1], ignoreTagsRegexes: [rc]}",
        ),
        &stage("dev", "direct: true", NO_OP),
    ]);
    user.ok("validate --strict");
    let image = &user.json("get warehouse app")["spec"]["subscriptions"][0]["image"];
    assert_eq!(
        [
            &image["constraint"],
            &image["allowTagsRegexes"],
            &image["ignoreTagsRegexes"]
        ],
        [
            &json!("1.20"),
            &json!(["^1"]),
            &json!(["rc", "^1\\.20\\.1$"])
        ]
    );
    let status = &user.json("status")[0];
    assert_eq!(
        [&status["project"], &status["autoPromotion"]],
        [&json!("shop"), &json!(true)]
    );
}

#[test]
fn a_resource_with_no_namespace_goes_to_the_flag_the_only_project_or_default() {
    let (one, two, dev) = (
        resource("Project", "one", ""),
        resource("Project", "two", ""),
        stage("shop-dev", "direct: true", NO_OP),
    );
    let project = |documents: &[&str], flag: &str| {
        column(
            &User::with(documents).json(&format!("status {flag}")),
            "project",
        )
    };
    assert_eq!(project(&[&dev], ""), ["default"]);
    assert_eq!(project(&[&dev, &one], ""), ["one"]);
    assert_eq!(project(&[&dev, &one, &two], ""), ["default"]);
    assert_eq!(project(&[&dev, &one, &two], "--project two"), ["two"]);

    let user = User::with(&[
        &dev,
        &dev.replace("{name: shop-dev}", "{name: shop-dev, namespace: two}"),
    ]);
    user.run("history dev")
        .exits(2)
        .says("shop-dev in default or shop-dev in two");
}

#[test]
fn files_named_before_and_after_the_command_are_all_loaded() {
    let user = dev_with(NO_OP);
    user.write("more.yaml", stage("prod", "stages: [dev]", NO_OP));
    let stages = user.json("-f more.yaml status -f towpath.yaml");
    assert_eq!(stages, user.json("status -f more.yaml -f towpath.yaml"));
    assert_ne!(stages, user.json("status"));
    user.run("-f absent.yaml validate -f towpath.yaml")
        .exits(2)
        .says("absent.yaml");
}

#[test]
fn files_as_people_save_them_load_like_clean_ones() {
    let clean = format!(
        "# é\n{}\n",
        stage(
            "dev",
            "direct: true",
            "- uses: fail\n  config:\n    message: |\n      two\n      lines"
        )
    );
    let expected = User::with(&[&clean]).json("get stages");
    let indented: String = clean.lines().map(|line| format!("\n    {line}")).collect();
    let exported = clean.replace(
        "{name: dev}",
        "{name: dev, uid: 1a, resourceVersion: '7', labels: null}",
    ) + "  vars:\nstatus: {phase: Steady}\n";
    for variant in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        format!("---\n---\n{clean}...\n---\n").into_bytes(),
        format!("apiVersion: v1\nkind: List\nitems:\n  -{indented}\n").into_bytes(),
        format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        exported.into_bytes(),
    ] {
        let user = User::new();
        user.write("towpath.yaml", variant);
        assert_eq!(
            user.ok("get stages -o json").hides("warning").json(),
            expected
        );
    }
}

#[test]
fn a_fault_in_a_secret_does_not_show_its_line() {
    let head = "apiVersion: v1\nkind: Secret\nmetadata: {name: git}\n";
    User::with(&[&format!("{head}data: {{password: planted!value}}")])
        .run("validate")
        .exits(2)
        .says("towpath.yaml:4:8")
        .says("not base64")
        .hides("planted");
    User::with(&[&format!("{head}stringData:\n  password: 'planted")])
        .run("validate")
        .exits(2)
        .hides("planted");
}
