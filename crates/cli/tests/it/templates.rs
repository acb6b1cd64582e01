//! Promotion templates: one's own, and the built-in ones.

use serde_json::json;
use towpath_testkit::repo::Repo;
use towpath_testkit::tools;

use crate::support::*;

fn template(kind: &str, name: &str, spec: &str) -> String {
    resource(kind, name, spec).replace("kargo.akuity.io", "towpath.dev")
}

/// The Stage `dev`, with `vars` as the entries of a YAML list.
fn dev(reference: &str, vars: &str) -> String {
    let spec = format!(
        "{{requestedFreight: [{{origin: {{name: app}}, sources: {{direct: true}}}}],
  promotionTemplateRef: {reference}, vars: [{vars}]}}"
    );
    resource("Stage", "dev", &spec)
}

const ECHO: &str = "
  parameters:
    - {name: version, type: string, required: true, description: What to show.}
    - {name: replicas, type: integer, default: 2}
    - {name: debug, type: boolean, default: '${{ ctx.stage == \"dev\" }}'}
    - {name: zones, type: list, default: [a]}
    - {name: note}
  vars: [{name: twice, value: '${{ vars.replicas * 2 }}'}]
  steps: [{uses: compose-output, as: echo, config: {vars: '${{ vars }}'}}]";

fn echoing(vars: &str) -> User {
    let echo = template("PromotionTemplate", "echo", ECHO);
    User::with(&[&releases("app", &["v1"]), &echo, &dev("{name: echo}", vars)])
}

#[test]
fn parameters_have_types_and_defaults() {
    let seen = |vars| echoing(vars).json("promote dev")["outputs"]["echo"]["vars"].clone();
    assert_eq!(
        seen("{name: version, value: 1.10}"),
        json!({"version": "1.10", "replicas": 2, "debug": true, "zones": ["a"], "twice": 4})
    );
    assert_eq!(
        seen(
            "{name: version, value: 7}, {name: replicas, value: '5'}, {name: debug, value: false},
              {name: zones, value: '[\"b\"]'}, {name: note, value: {a: 1}}"
        ),
        json!({"version": "7", "replicas": 5, "debug": false, "zones": ["b"], "note": {"a": 1}, "twice": 10})
    );
}

#[test]
fn a_missing_or_mistyped_parameter_stops_the_promotion() {
    let version = "{name: version, value: v}";
    echoing("")
        .run("promote dev")
        .exits(2)
        .says("the template `echo` needs the variable `version`: What to show.");
    echoing(&format!("{version}, {{name: replicas, value: many}}"))
        .run("promote dev")
        .exits(2)
        .says("`replicas` does not suit the template `echo`: expected an integer, found a string");
    echoing(&format!(
        "{version}, {{name: zones, value: '${{{{ ctx.stage }}}}'}}"
    ))
    .run("promote dev")
    .exits(1)
    .says("the variable `zones`: expected a list, found a string");
}

#[test]
fn a_projects_template_hides_the_clusters_which_hides_the_built_in() {
    let says = |kind: &str| {
        let spec = format!("{{steps: [{{uses: fail, config: {{message: from {kind}}}}}]}}");
        template(kind, "helm-values", &spec)
    };
    let (own, cluster) = (says("PromotionTemplate"), says("ClusterPromotionTemplate"));
    let promote = |templates: &[&str], reference: &str| {
        let (freight, dev) = (releases("app", &["v1"]), dev(reference, ""));
        User::with(&[&[&*freight, &dev], templates].concat()).run("promote dev")
    };
    promote(&[&own, &cluster], "helm-values").says("from PromotionTemplate");
    promote(
        &[&own, &cluster],
        "{name: helm-values, kind: ClusterPromotionTemplate}",
    )
    .says("from ClusterPromotionTemplate");
    promote(&[&cluster], "helm-values").says("from ClusterPromotionTemplate");
    promote(&[], "helm-values").says("needs the variable `repoURL`");
    promote(&[], "helm-value")
        .exits(2)
        .says("did you mean `helm-values`?");
    promote(&[], "{name: helm-values, kind: PromotionTemplate}").says("no PromotionTemplate");
}

/// A user whose Stage `dev` promotes with a built-in template to a repository of these files.
fn built_in(name: &str, vars: &str, files: &[(&str, &str)]) -> (Repo, User) {
    let repo = Repo::new();
    repo.commit("start", files);
    let vars = format!("{{name: repoURL, value: '{}'}}, {vars}", repo.url());
    let user = User::with(&[&releases("app", &["1.9", "1.10"]), &dev(name, &vars)]);
    user.ok("validate --strict");
    (repo, user)
}

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: app}\nspec:\n  containers:\n    - {name: app, image: registry.example/app}\n";
const OVERLAY: [(&str, &str); 2] = [
    ("overlays/dev/kustomization.yaml", "resources: [pod.yaml]\n"),
    ("overlays/dev/pod.yaml", POD),
];

#[test]
fn helm_values_sets_the_tag() {
    let file = "env/dev/values.yaml";
    let (repo, user) = built_in("helm-values", "", &[(file, "image:\n  tag: v0 # now\n")]);
    user.ok("promote dev");
    assert_eq!(repo.read("main", file), "image:\n  tag: \"1.10\" # now\n");
    assert_eq!(log(&repo, "main")[0], "Promote app:1.10 to dev");
}

#[test]
fn kustomize_image_sets_the_freights_images() {
    let (repo, user) = built_in("kustomize-image", "", &OVERLAY);
    user.ok("promote dev");
    assert!(repo.read("main", OVERLAY[0].0).contains("newTag: \"1.10\""));
}

#[test]
fn rendered_kustomize_writes_only_its_own_branch() {
    if !tools::require(&["kustomize"]) {
        return;
    }
    let (repo, user) = built_in("rendered-kustomize", "", &OVERLAY);
    user.ok("promote dev");
    assert!(
        repo.read("stage/dev", "pod-app.yaml")
            .contains("registry.example/app:1.10")
    );
    assert_eq!(log(&repo, "main"), ["start"]);

    let (repo, user) = built_in(
        "rendered-kustomize",
        "{name: toBranch, value: main}",
        &OVERLAY,
    );
    user.run("promote dev")
        .exits(1)
        .says("would replace the sources");
    assert_eq!(log(&repo, "main"), ["start"]);
}

#[test]
fn rendered_helm_renders_with_the_stages_values() {
    if !tools::require(&["helm"]) {
        return;
    }
    let config = "kind: ConfigMap\napiVersion: v1\ndata: {it: '{{ .Values.image.tag }} {{ .Values.size }} {{ .Release.Name }}'}\n";
    let (repo, user) = built_in(
        "rendered-helm",
        "{name: chart, value: chart}, {name: valuesFiles, value: [dev.yaml]}",
        &[
            (
                "chart/Chart.yaml",
                "apiVersion: v2\nname: app\nversion: 1.0.0\n",
            ),
            ("chart/templates/config.yaml", config),
            ("dev.yaml", "size: small\n"),
        ],
    );
    user.ok("promote dev");
    assert!(
        repo.read("stage/dev", "app/templates/config.yaml")
            .contains("'1.10 small dev'")
    );
}

#[test]
fn mirror_directory_follows_the_freights_commit() {
    let (app, deploy) = (Repo::new(), Repo::new());
    app.commit("chart", &[("chart/new.yaml", "new\n")]);
    deploy.commit(
        "start",
        &[("app/old.yaml", "old\n"), ("app/local.yaml", "mine\n")],
    );
    let vars = format!(
        "{{name: repoURL, value: '{}'}}, {{name: source, value: chart}}, {{name: destination, value: app}},
         {{name: exclude, value: [local.yaml]}}",
        deploy.url()
    );
    let subscription = warehouse(&format!("git: {{repoURL: '{}'}}", app.url()));
    let user = User::with(&[&subscription, &dev("mirror-directory", &vars)]);
    user.ok("validate --strict");
    user.ok("promote dev");
    deploy.git(&["pull", "origin", "main"]);
    assert_eq!(deploy.git(&["ls-files"]), "app/local.yaml\napp/new.yaml");
}

#[test]
fn each_built_in_template_is_listed_and_prints_as_a_valid_manifest() {
    let user = User::new();
    let names = column(&user.json("templates"), "name");
    assert_eq!(names.len(), 5);
    user.ok("templates").prints("valuesFile");
    for name in &names {
        user.write(
            &format!("towpath/{name}.yaml"),
            user.ok(&format!("templates {name}")).stdout,
        );
    }
    user.ok("validate --strict");
    assert_eq!(items(&user.json("get clusterpromotiontemplates")).len(), 5);
    assert_eq!(
        column(&user.json("templates"), "scope")[4..6],
        ["cluster", "built in"]
    );
    user.run("templates helm-value")
        .exits(2)
        .says("did you mean `helm-values`?");
}
