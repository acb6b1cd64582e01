//! What is run and what is not, and how that is told.

use serde_json::json;
use towpath_testkit::Kubernetes;
use towpath_testkit::git_http::GitHttp;
use towpath_testkit::repo::BARE_NAME;

use super::support::{Controller, Project, freight, own, plain_pipeline};
use crate::server::support::release;
use crate::support::*;

#[test]
fn a_broken_edit_stops_its_pipeline_and_no_other() {
    let Some(project) = Project::new() else {
        return;
    };
    let (source, controller) = (deploy_repo(), project.controller(""));
    for name in ["app", "other"] {
        project.apply(&plain_pipeline(name, &source, "[{name: dev}]"));
    }
    project.await_acceptance(&controller, "stages", "app-dev", "Generated");

    let broken =
        "[{name: dev, approvals: 1}, {name: prod, vars: {a: '${{ vars.b }}', b: '${{ vars.a }}'}}]";
    project.apply(&plain_pipeline("app", &source, broken));
    let message = project.await_acceptance(&controller, "pipelines", "app", "Invalid");
    assert!(
        message.starts_with("spec.stages[1].vars.a: variables read each other"),
        "{message}"
    );
    let condition = project.condition("pipelines", "app", "Accepted");
    assert!(
        condition["status"] == "False" && condition["observedGeneration"] == 2,
        "{condition}"
    );
    project.await_acceptance(&controller, "stages", "app-dev", "PipelineNotAccepted");
    controller.eventually("an Event", || {
        project.events("app", "Invalid") == [&*message]
    });
    let metrics = controller.probe("/metrics").1;
    let faults = metrics
        .lines()
        .find(|it| it.starts_with("towpath_manifest_faults"));
    assert!(faults.is_some_and(|it| !it.ends_with(" 0")), "{faults:?}");

    project.apply(&[freight("app", "v1"), freight("other", "v1")].join("\n---\n"));
    controller.eventually("the other Pipeline", || project.runs("other-dev").is_some());
    assert_eq!(project.runs("app-dev"), None);
    (project
        .towpath_as(&project.person("admin"), "status")
        .exits(0))
    .prints("other-dev")
    .says("variables read each other");

    project.apply(&plain_pipeline("app", &source, "[{name: dev}]"));
    controller.eventually("the mended Pipeline", || project.runs("app-dev").is_some());
}

#[test]
fn nothing_runs_without_the_gates_of_a_broken_config() {
    let Some(project) = Project::new() else {
        return;
    };
    let config = |rule| {
        let spec = format!("{{promotionWindows: [{{name: freeze, kind: Deny, rrule: '{rule}'}}]}}");
        own(&resource("ProjectConfig", &project.name, &spec))
    };
    let pipeline = plain_pipeline("app", &deploy_repo(), "[{name: dev}]");
    project.apply(&[config("FREQ=SOMETIMES"), pipeline, freight("app", "v1")].join("\n---\n"));
    let controller = project.controller("");
    project.await_acceptance(&controller, "projectconfigs", &project.name, "Invalid");
    for (plural, name) in [("pipelines", "app"), ("projects", &project.name)] {
        let message = project.await_acceptance(&controller, plural, name, "ProjectHeld");
        assert!(message.contains("ProjectConfig"), "{message}");
    }
    assert!(project.list("promotions").is_empty());
    project.kubectl("delete projectconfigs --all");
    controller.eventually("a promotion", || project.runs("app-dev").is_some());
}

#[test]
fn only_a_marked_namespace_with_a_project_is_run() {
    let Some(project) = Project::unborn() else {
        return;
    };
    let (name, source) = (&project.name, deploy_repo());
    project.kubectl(&format!("create namespace {name}"));
    project.apply(&plain_pipeline("app", &source, "[{name: dev}]"));
    let controller = project.controller("");
    project.await_acceptance(&controller, "pipelines", "app", "NoProject");

    project.declare();
    let message = project.await_acceptance(&controller, "projects", name, "NamespaceNotAdopted");
    assert!(message.contains("kubectl label namespace"), "{message}");
    assert_eq!(project.kubectl("get rolebindings,stages -o name"), "");

    project.kubectl(&format!(
        "label namespace {name} kargo.akuity.io/project=true"
    ));
    project.apply(&freight("app", "v1"));
    controller.eventually("a promotion", || project.runs("app-dev").is_some());

    project.kubectl(&format!("delete project {name}"));
    project.await_acceptance(&controller, "pipelines", "app", "NoProject");
    controller.eventually("the right to Secrets gone", || {
        project.kubectl("get rolebindings -o name").is_empty()
    });
    assert!(project.runs("app-dev").is_some());
}

#[test]
fn a_secret_may_come_late_and_foreign_ones_are_not_heard_of() {
    let Some(project) = Project::new() else {
        return;
    };
    let (source, password) = (deploy_repo(), "correct-horse-battery");
    release(&source, "v1.0.0");
    let server = GitHttp::serve(source.root());
    server.require_basic_auth("bot", password);
    let (url, controller) = (server.url(BARE_NAME), project.controller(""));
    project.apply(&own(&warehouse(&format!("git: {{repoURL: '{url}'}}"))));
    controller.eventually("a complaint", || {
        project.events("app", "DiscoveryFailed").len() == 1
    });

    let broken =
        json!({"repoURL": "(", "repoURLIsRegex": "true", "username": "bot", "password": password});
    project.apply(&secret("git", "git", &broken));
    controller.eventually("an Event", || project.events("git", "Invalid").len() == 1);
    let data =
        json!({"repoURL": url, "repoURLIsRegex": "false", "username": "bot", "password": password});
    project.apply(&secret("git", "git", &data));
    controller.eventually("Freight", || project.list("freights").len() == 1);
    assert_eq!(project.events("app", "DiscoveryFailed").len(), 1);

    let foreign = secret("release", "git", &broken) + "\ntype: helm.sh/release.v1";
    project.apply(&[foreign, secret("next", "git", &broken)].join("\n---\n"));
    controller.eventually("the next Secret", || {
        controller.log().contains("/next is not")
    });
    assert!(!controller.log().contains("/release"));
    let seen = project.kubectl("get warehouses,events -o yaml") + &controller.log();
    assert!(!seen.contains(password));
}

/// In an API server of its own, since it breaks what all projects share.
#[test]
fn one_controller_runs_all_projects_and_none_without_the_clusters_gates() {
    if !Project::has_programs() {
        return;
    }
    let cluster = Kubernetes::start();
    let (broken, sound) = (Project::new_in(&cluster), Project::new_in(&cluster));
    let controller = Controller::start(sound.pod("towpath-controller"), "--allow local-paths");
    let window = "{promotionWindows: [{name: freeze, kind: Deny, rrule: FREQ=SOMETIMES}]}";
    let step = "{uses: compose-output, config: {a: \"${{ sharedConfigMap('common').a }}\"}}";
    cluster.apply(
        "towpath-shared-resources",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: common}, data: {a: shared-value}}",
    );
    sound.apply(&own(&resource(
        "ClusterPromotionTask",
        "common",
        &format!("{{steps: [{step}]}}"),
    )));
    sound.kubectl("wait --for=condition=Accepted clusterpromotiontask/common --timeout=3m");
    broken.apply(&own(&resource("ProjectConfig", &broken.name, window)));
    let stages = "[{name: dev, steps: [task: {name: common, kind: ClusterPromotionTask}]}]";
    let source = deploy_repo();
    for project in [&broken, &sound] {
        project.apply(&plain_pipeline("app", &source, stages));
        project.apply(&freight("app", "v1"));
    }
    controller.eventually("the sound project", || sound.runs("app-dev").is_some());
    assert!(
        sound.list("promotions")[0]["status"]
            .to_string()
            .contains("shared-value")
    );
    broken.await_acceptance(&controller, "pipelines", "app", "ProjectHeld");

    sound.apply(&own(&resource("ClusterConfig", "cluster", window)));
    let message = sound.await_acceptance(&controller, "pipelines", "app", "ProjectHeld");
    assert!(message.contains("ClusterConfig cluster"), "{message}");
    sound.kubectl("delete clusterconfig cluster");
    sound.await_acceptance(&controller, "pipelines", "app", "Accepted");

    sound.kubectl("delete crd clusterconfigs.towpath.dev");
    let message = sound.await_acceptance(&controller, "pipelines", "app", "Waiting");
    assert!(message.contains("cannot follow"), "{message}");
    let crds = Kubernetes::towpath_chart().join("crds");
    sound.kubectl(&format!(
        "apply --server-side --force-conflicts -f {}",
        crds.display()
    ));
    sound.apply(&freight("app", "v2"));
    controller.eventually("work again", || sound.list("promotions").len() == 2);
}

#[test]
fn a_manifest_that_nests_too_deeply_is_refused() {
    let Some(project) = Project::new() else {
        return;
    };
    let deep = format!("{}1{}", "[".repeat(200), "]".repeat(200));
    let spec = format!("{{steps: [{{uses: compose-output, config: {{a: {deep}}}}}]}}");
    project.apply(&own(&resource("PromotionTask", "deep", &spec)));
    let controller = project.controller("");
    controller.eventually("its refusal", || {
        let conditions = project.kubectl("get promotiontask deep -o jsonpath={.status.conditions}");
        conditions.contains("nested too deeply for a manifest")
    });
}
