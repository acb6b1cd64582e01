use std::os::unix::fs::symlink;

use serde_json::json;
use towpath_testkit::{Registry, StandIn, Transport, chart, tools};

use crate::support::*;

const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n";
const ROLE: &str =
    "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: reader\n";

fn kustomize(user: &User, options: &str) -> Ran {
    user.steps(&format!(
        "- {{uses: kustomize-build, config: {{path: env, {options}}}}}"
    ))
}

fn helm(user: &User, options: &str) -> Ran {
    user.steps(&format!(
        "- {{uses: helm-template, config: {{path: chart, releaseName: shop, {options}}}}}"
    ))
}

fn with_chart() -> User {
    with_files(&[
        (
            "chart/Chart.yaml",
            "apiVersion: v2\nname: ferry\nversion: 1.0.0\n",
        ),
        ("chart/values.yaml", "a: chart\nb: chart\n"),
        ("chart/crds/role.yaml", ROLE),
        (
            "chart/templates/test.yaml",
            "apiVersion: v1\nkind: Pod\nmetadata:\n  name: test\n  annotations: {helm.sh/hook: test}\n",
        ),
        ("chart/templates/empty.yaml", "# nothing\n"),
        (
            "chart/templates/map.yaml",
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}\n\
             data: {values: {{ toJson .Values | squote }}, kube: {{ .Capabilities.KubeVersion.Minor | quote }}, api: {{ .Capabilities.APIVersions.Has \"x/v1\" | quote }}}\n",
        ),
        ("stage,dev.yaml", "b: file\n"),
    ])
}

#[test]
fn kustomize_gets_only_what_is_referred_to_and_renders_as_it_would_alone() {
    if !tools::require(&["kustomize"]) {
        return;
    }
    let real = tools::find("kustomize").unwrap();
    let user = with_files(&[
        (
            "shared/base/kustomization.yaml",
            "resources: [service.yaml, ../role.yaml]\n",
        ),
        ("shared/base/service.yaml", SERVICE),
        ("shared/role.yaml", ROLE),
        ("shared/unrelated.yaml", "kind: ["),
        (
            "env/kustomization.yaml",
            "namespace: dev\nresources: [../base]\ntransformers: [patcher.yaml]\ngeneratorOptions: {disableNameSuffixHash: true}\n\
             labels: [{pairs: {a: b}, fields: [{path: /spec/selector, kind: Service, create: true}]}]\n\
             configMapGenerator: [{name: settings, files: [key=../text.txt], envs: [vars.env]}]\n",
        ),
        (
            "env/patcher.yaml",
            "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: patch.yaml\ntarget: {kind: Service}\n",
        ),
        (
            "env/patch.yaml",
            "- {op: add, path: /spec, value: {type: NodePort}}",
        ),
        ("env/vars.env", "A=1\n"),
        ("text.txt", "text"),
    ]);
    symlink("shared/base", user.path("work/base")).unwrap();
    let alone = tools::run(
        tools::command("kustomize")
            .args(["build", "--load-restrictor=LoadRestrictionsNone"])
            .arg(user.path("work/env")),
    );
    user.install(
        "kustomize",
        &format!(
            "find . -type f >> \"$HOME/exported\"; exec '{}' \"$@\"",
            real.display()
        ),
    );

    kustomize(&user, "outPath: all.yaml").exits(0);
    assert_eq!(user.read("work/all.yaml").trim_end(), alone.trim_end());
    assert!(alone.contains("NodePort") && !user.read("exported").contains("unrelated"));
    kustomize(&user, "outPath: kargo").exits(0);
    assert_eq!(
        written(&user, "kargo"),
        [
            "clusterrole-reader.yaml",
            "dev-configmap-settings.yaml",
            "dev-service-web.yaml"
        ]
    );
    assert!(alone.contains(&user.read("work/kargo/clusterrole-reader.yaml")));
    kustomize(&user, "outPath: own, outputFormat: kustomize").exits(0);
    assert_eq!(
        written(&user, "own")[1..],
        ["v1_configmap_settings.yaml", "v1_service_web.yaml"]
    );
}

#[test]
fn a_kustomization_cannot_read_outside_the_workspace() {
    if !tools::require(&["kustomize"]) {
        return;
    }
    let user = with_files(&[("env/ok.yaml", SERVICE)]);
    user.write("outside.yaml", SERVICE);
    symlink(user.path("outside.yaml"), user.path("work/env/link.yaml")).unwrap();
    let outside = user.path("outside.yaml").display().to_string();
    for kustomization in [
        "resources: [../../outside.yaml]".to_owned(),
        "resources: [link.yaml]".to_owned(),
        format!("Resources: [{outside}]"),
        format!("configMapGenerator: [{{name: a, files: [key={outside}]}}]"),
        format!(
            "generators: ['{{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {{name: a}}, files: [{outside}]}}']"
        ),
    ] {
        user.write("work/env/kustomization.yaml", kustomization);
        kustomize(&user, "outPath: out.yaml")
            .exits(1)
            .says("outside the workspace");
    }
    user.write("work/env/kustomization.yaml", "resources: [absent.yaml]");
    kustomize(&user, "outPath: out.yaml")
        .exits(1)
        .says("kustomize failed")
        .says("absent.yaml")
        .hides("towpath-");
    assert!(!user.path("work/out.yaml").exists());
}

#[test]
fn kustomize_inflates_a_local_chart() {
    if !tools::require(&["kustomize", "helm"]) {
        return;
    }
    let user = with_chart();
    user.write(
        "work/env/kustomization.yaml",
        "helmCharts: [{name: ferry, releaseName: shop, valuesInline: {a: inline}}]\n",
    );
    user.steps("- {uses: copy, config: {inPath: chart, outPath: env/charts/ferry}}")
        .exits(0);
    kustomize(
        &user,
        "outPath: out.yaml, plugin: {helm: {kubeVersion: 1.21.0, apiVersions: [x/v1]}}",
    )
    .exits(0);
    let rendered = user.read("work/out.yaml");
    assert!(
        [r#""a":"inline""#, r#"kube: "21""#, r#"api: "true""#]
            .iter()
            .all(|text| rendered.contains(text)),
        "{rendered}"
    );
}

#[test]
fn helm_takes_values_and_writes_each_layout() {
    if !tools::require(&["helm"]) {
        return;
    }
    let user = with_chart();
    let values = "valuesFiles: ['stage,dev.yaml', absent.yaml], kubeVersion: 1.21.0, apiVersions: [x/v1], setValues: [
        {key: n, value: 3}, {key: tag, value: '${{ quote(1234567) }}'}, {key: raw, value: 'a,b', literal: true}]";
    helm(&user, &format!("outPath: all.yaml, {values}"))
        .exits(1)
        .says("absent.yaml does not exist");
    helm(
        &user,
        &format!("outPath: all.yaml, ignoreMissingValueFiles: true, {values}"),
    )
    .exits(0);
    let rendered = user.read("work/all.yaml");
    assert!(rendered.contains(r#"'{"a":"chart","b":"file","n":3,"raw":"a,b","tag":"1234567"}', kube: "21", api: "true""#), "{rendered}");
    assert!(rendered.contains("namespace: default") && rendered.contains("kind: Pod"));

    helm(
        &user,
        "outPath: flat, outLayout: flat, namespace: dev, includeCRDs: true, skipTests: true",
    )
    .exits(0);
    assert_eq!(
        written(&user, "flat"),
        [
            "configmap-dev-shop.yaml",
            "rbac_authorization_k8s_io-clusterrole-reader.yaml"
        ]
    );
    helm(
        &user,
        "outPath: tree, useReleaseName: true, disableHooks: true",
    )
    .exits(0);
    assert!(written(&user, "tree").contains(&"shop/ferry/templates/map.yaml".to_owned()));
    assert!(!written(&user, "tree").concat().contains("test.yaml"));

    symlink(
        user.path("steps.yaml"),
        user.path("work/chart/templates/link.yaml"),
    )
    .unwrap();
    helm(&user, "outPath: never.yaml")
        .exits(1)
        .says("outside the workspace");
}

#[test]
fn a_secret_value_stays_out_of_helms_arguments() {
    if !tools::require(&["helm"]) {
        return;
    }
    let user = with_chart();
    user.declare(&[&secret(
        "db",
        "generic",
        &json!({"password": "planted-password"}),
    )]);
    user.install(
        "helm",
        &format!(
            "echo \"$@\" > \"$HOME/arguments\"; exec '{}' \"$@\"",
            tools::find("helm").unwrap().display()
        ),
    );
    helm(
        &user,
        "outPath: all.yaml, setValues: [{key: a, value: '${{ secret(\"db\").password }}'}]",
    )
    .exits(0);
    assert!(
        user.read("work/all.yaml")
            .contains(r#""a":"planted-password""#)
    );
    assert!(!user.read("arguments").contains("planted"));
}

#[test]
fn helm_dependencies_come_from_folders_indexes_and_private_registries() {
    if !tools::require(&["helm", "docker-registry"]) {
        return;
    }
    let (registry, folder) = (
        Registry::distribution(Transport::Plain),
        tempfile::tempdir().unwrap(),
    );
    registry.push_chart("charts", "private", "2.0.0");
    ["1.0.0", "1.1.0"]
        .iter()
        .for_each(|version| drop(chart::package(folder.path(), "indexed", version)));
    chart::index(folder.path());
    let (server, oci) = (
        StandIn::files(folder.path()),
        format!("oci://{}/charts", registry.host()),
    );
    let dependencies = |indexed: &str| {
        let url = server.url();
        format!(
            "dependencies: [{{name: ferry, version: 1.0.0, repository: 'file://../local'}}, {{name: indexed, version: {indexed}, repository: '{url}'}}, {{name: private, version: 2.0.0, repository: '{oci}'}}]\n"
        )
    };
    let user = with_chart();
    std::fs::rename(user.path("work/chart"), user.path("work/local")).unwrap();
    user.write(
        "work/chart/Chart.yaml",
        format!(
            "apiVersion: v2\nname: top\nversion: 1.0.0\n{}",
            dependencies("^1")
        ),
    );
    user.write("work/chart/templates/list.yaml", "kind: List\nuses: '{{ range .Subcharts }}{{ .Chart.Name }}-{{ .Chart.Version }} {{ end }}'\n");
    let login = json!({"repoURL": format!("{oci}/private"), "username": registry.user(), "password": registry.password()});
    user.declare(&[&secret("charts", "helm", &login)]);

    helm(&user, "outPath: all.yaml")
        .exits(1)
        .says("helm failed");
    helm(&user, "outPath: all.yaml, buildDependencies: true").exits(0);
    assert!(
        user.read("work/all.yaml")
            .contains("ferry-1.0.0 indexed-1.1.0 private-2.0.0")
    );
    user.write("work/chart/Chart.lock", dependencies("1.0.0"));
    helm(&user, "outPath: all.yaml, buildDependencies: true").exits(0);
    assert!(user.read("work/all.yaml").contains("indexed-1.0.0"));
}

#[test]
fn helm_accepts_the_lock_and_archives_of_an_updated_chart() {
    if !tools::require(&["helm", "crane"]) {
        return;
    }
    let registry = Registry::crane();
    ["1.0.0", "1.1.0", "2.0.0"]
        .iter()
        .for_each(|version| drop(registry.push_chart("charts", "cache", version)));
    let oci = format!("oci://{}/charts", registry.host());
    let text = format!(
        "apiVersion: v2\nname: top\nversion: 1.0.0\ndependencies:\n  - name: cache\n    version: '>=1 <2' # pinned\n    repository: {oci}\n  \
         - {{name: ferry, version: 1.x, repository: 'file://../local', alias: boat, condition: a.b, tags: [t], import-values: [{{parent: p, child: c}}]}}\n"
    );
    let user = with_chart();
    std::fs::rename(user.path("work/chart"), user.path("work/local")).unwrap();
    user.write("work/chart/Chart.yaml", &text);
    let update = |charts: &str| {
        user.steps(&format!(
            "- {{uses: helm-update-chart, as: it, config: {{path: chart, charts: [{charts}]}}}}"
        ))
    };
    update("").exits(0);
    assert_eq!(
        written(&user, "chart/charts"),
        ["cache-1.1.0.tgz", "ferry-1.0.0.tgz"]
    );
    let before = tree(&user.path("work"));
    update("").exits(0);
    assert_eq!(tree(&user.path("work")), before);

    update("{name: cache, repository: 'oci://other', version: 2.0.0}")
        .exits(1)
        .says("has no dependency cache from oci://other");
    let ran = update(&format!(
        "{{name: cache, repository: '{oci}', version: 2.0.0}}"
    ))
    .exits(0)
    .json();
    assert_eq!(
        ran["outputs"]["it"]["commitMessage"],
        "Updated chart dependencies for chart\n\n- cache: 1.1.0 -> 2.0.0"
    );
    assert_eq!(
        user.read("work/chart/Chart.yaml"),
        text.replace(">=1 <2", "2.0.0")
    );
    assert_eq!(
        written(&user, "chart/charts"),
        ["cache-2.0.0.tgz", "ferry-1.0.0.tgz"]
    );
    helm(&user, "outPath: all.yaml").exits(0);
    assert!(
        user.read("work/all.yaml")
            .contains("charts/boat/templates/map.yaml")
    );

    // Helm builds only from a lock whose digest it agrees with.
    update(&format!(
        "{{name: cache, repository: '{oci}', version: '>=1 <2'}}"
    ))
    .exits(0);
    tools::run(
        user.program("helm")
            .args(["dependency", "build", "work/chart", "--plain-http"]),
    );
}
