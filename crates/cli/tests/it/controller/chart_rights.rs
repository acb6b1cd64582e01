//! What the chart's accounts and roles may do, and above all what they may not.

use serde_json::json;
use towpath_testkit::{Kubernetes, tools};

use super::chart::rendered;
use super::kubectl::{installed, kubectl};

const CONTROLLER: &str = "system:serviceaccount:towpath-system:towpath-controller";
const SERVER: &str = "system:serviceaccount:towpath-system:towpath-server";

fn can(cluster: &Kubernetes, user: &str, what: &str) -> bool {
    let answer = kubectl(cluster, &format!("auth can-i --as {user} {what}"), "");
    assert!(
        !answer.stderr.contains("doesn't have a resource type"),
        "{answer:?}"
    );
    assert!(
        answer.stdout.starts_with("yes") || answer.stdout.starts_with("no"),
        "{answer:?}"
    );
    answer.stdout.starts_with("yes")
}

/// Rights take a moment to be felt.
#[track_caller]
fn await_right(cluster: &Kubernetes, user: &str, what: &str) {
    let complaint = || format!("{user} cannot {what}");
    towpath_testkit::eventually_or(complaint, || can(cluster, user, what).then_some(()));
}

#[test]
fn no_rule_has_a_wildcard() {
    if !tools::require(&["helm"]) {
        return;
    }
    for role in rendered(&["Role", "ClusterRole"]) {
        assert!(!role["rules"].to_string().contains('*'), "{role}");
    }
}

#[test]
fn the_accounts_cannot_reach_beyond_towpath() {
    let Some(cluster) = installed() else { return };
    for account in [CONTROLLER, SERVER] {
        assert!(can(cluster, account, "watch stages.towpath.dev -A"));
        assert!(can(
            cluster,
            account,
            "list secrets -n towpath-shared-resources"
        ));
        for what in [
            "list secrets -A",
            "get secrets -n kube-system",
            "get secrets -n towpath-system",
            "update secrets -n towpath-shared-resources",
            "update leases -n kube-system",
            "create pods -n towpath-system",
            "patch namespaces",
            "delete namespaces",
            "create clusterrolebindings",
            "bind clusterroles/cluster-admin",
            "escalate clusterroles",
            "impersonate serviceaccounts",
            "delete validatingadmissionpolicies",
            "update projects.towpath.dev",
        ] {
            assert!(!can(cluster, account, what), "{account} can {what}");
        }
    }
    for what in ["create namespaces", "create rolebindings"] {
        assert!(!can(cluster, SERVER, what), "the server can {what}");
    }
}

#[test]
fn the_controller_lets_itself_only_into_projects() {
    let Some(cluster) = installed() else { return };
    let other = cluster.namespace();
    let project = format!("{other}-project");
    let create_namespace = |name: &str, is_project: &str| {
        let metadata = json!({"name": name, "labels": {"towpath.dev/project": is_project}});
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata});
        kubectl(
            cluster,
            &format!("create --as {CONTROLLER} -f -"),
            &namespace.to_string(),
        )
    };
    create_namespace(&project, "false")
        .exits(1)
        .says("lacks the label");
    create_namespace("kube-project", "true")
        .exits(1)
        .says("cannot be a project's");
    create_namespace(&project, "true").exits(0);

    let bind = |namespace: &str, role: &str, subject: &str| {
        let arguments = format!(
            "create rolebinding a --as {CONTROLLER} -n {namespace} --clusterrole {role} {subject}"
        );
        kubectl(cluster, &arguments, "")
    };
    let (access, itself) = (
        "towpath-project-access",
        "--serviceaccount towpath-system:towpath-controller",
    );
    bind(&other, access, itself)
        .exits(1)
        .says("lacks the label");
    bind(&project, "towpath-server", itself)
        .exits(1)
        .says("forbidden");
    // RBAC would let it hand on what it has itself.
    bind(&project, "towpath-viewer", itself)
        .exits(1)
        .says("binds only the ClusterRole");
    for subject in [
        "--user guest",
        &format!("--serviceaccount {project}:towpath-controller"),
    ] {
        bind(&project, access, subject)
            .exits(1)
            .says("only its own account");
    }
    bind(&project, access, itself).exits(0);
    await_right(cluster, CONTROLLER, &format!("watch secrets -n {project}"));
    assert!(!can(
        cluster,
        CONTROLLER,
        &format!("get secrets -n {other}")
    ));
}

#[test]
fn an_integration_serves_one_project_in_the_namespaces_named() {
    let Some(cluster) = installed() else { return };
    let namespace = cluster.namespace();
    let mut bindings = rendered(&["RoleBinding"]);
    bindings.retain(|it| it["metadata"]["namespace"] == "default");
    assert_eq!(bindings.len(), 3);
    for mut binding in bindings {
        binding["metadata"]["namespace"] = json!(namespace);
        cluster.apply(&namespace, &binding.to_string());
    }
    let steps_of = |project: &str| format!("system:serviceaccount:{project}:towpath-steps");
    let create_jobs = format!("create jobs -n {namespace}");
    await_right(cluster, &steps_of("shop"), &create_jobs);
    assert!(!can(
        cluster,
        &steps_of("shop"),
        "create jobs -n kube-system"
    ));
    assert!(!can(cluster, &steps_of("other"), &create_jobs));
    assert!(!can(cluster, CONTROLLER, &create_jobs));
}

#[test]
fn people_may_ask_but_never_write_state() {
    let Some(cluster) = installed() else { return };
    let namespace = cluster.namespace();
    for (role, may_promote, may_edit) in [
        ("viewer", false, false),
        ("promoter", true, false),
        ("admin", true, true),
    ] {
        let user = format!("a-{role}");
        let bind = format!(
            "create rolebinding {role} -n {namespace} --clusterrole towpath-{role} --user {user}"
        );
        kubectl(cluster, &bind, "").exits(0);
        await_right(
            cluster,
            &user,
            &format!("list stages.towpath.dev -n {namespace}"),
        );
        let may = |what: &str| can(cluster, &user, &format!("{what} -n {namespace}"));
        assert_eq!(may("promote stages.towpath.dev"), may_promote, "{role}");
        assert_eq!(may("create operations.towpath.dev"), may_promote, "{role}");
        assert_eq!(may("update pipelines.towpath.dev"), may_edit, "{role}");
        for what in [
            "patch stages.towpath.dev --subresource status",
            "update freights.towpath.dev --subresource status",
            "patch promotions.towpath.dev --subresource status",
            "create records.towpath.dev",
            "patch records.towpath.dev",
            "delete records.towpath.dev",
        ] {
            assert!(!may(what), "{role} can {what}");
        }
    }
}
