use serde_json::json;
use towpath_testkit::{Kubernetes, tools};

use super::*;
use crate::controller::support::Project;

#[test]
fn a_running_controller_takes_over_from_kargo_and_moves_nothing() {
    if !(Project::has_programs() && tools::require(&["crane"])) {
        return;
    }
    let cluster = super::kargo::cluster();
    let project = Project::unborn_in(&cluster);
    let labels = json!({"kargo.akuity.io/project": "true"});
    let namespace = json!({"metadata": {"name": project.name, "labels": labels}});
    project.cluster.create("/api/v1/namespaces", &namespace);
    let kargo = Kargo::in_namespace(cluster.clone(), project.name.clone());
    let (before, start) = (kargo.dump(), kargo.deploy.tip("main"));
    let (controller, admin) = (project.controller(""), project.person(Kubernetes::ADMIN));
    let towpath = |arguments: &str| project.towpath_as(&admin, arguments);
    controller.eventually("it is ready", || controller.probe("/readyz").0 == 200);

    towpath("migrate --from-cluster --check").exits(1);
    assert_eq!(
        project.list("stages").len() + project.list("freights").len(),
        0
    );
    let report = towpath("migrate --from-cluster --secrets -o json")
        .exits(0)
        .json();
    assert_eq!(remarked(&report, "paused"), ["Stage busy", "Stage late"]);
    assert_eq!(remarked(&report, "leftOut"), [""; 0]);
    assert_eq!(remarked(&report, "kept"), [""; 0]);
    let copied = project.list("promotions").len();
    towpath("migrate --from-cluster --check").exits(0);

    // By the time that it has discovered, and has promoted one Stage, it has been past the others.
    controller.eventually("it has discovered", || {
        !project.get("warehouses", "app")["status"]["discoveredAt"].is_null()
    });
    assert_runs_what_kargo_did(&towpath("status -o json").json(), &kargo);
    assert_eq!(kargo.deploy.tip("main"), start);
    towpath("resume late").exits(0);
    controller.eventually("`late` runs v3", || {
        slot(&towpath("status -o json").json(), "late")["current"]["alias"] == "wonky-v3"
    });
    assert_eq!(log(&kargo.deploy, "main"), ["late", "start"]);
    assert_eq!(project.list("promotions").len(), copied + 1);
    assert_eq!(project.list("freights").len(), 3);

    towpath("migrate --from-cluster --check").exits(0);
    towpath("rollback late").exits(0);
    assert_eq!(deployed(&kargo, "late"), "v2");
    assert_eq!(kargo.dump(), before);
}
