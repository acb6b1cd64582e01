use serde_json::json;
use towpath_testkit::repo::Repo;
use towpath_testkit::{Kubernetes, tools};

use super::kargo::{PASSWORD, at, origin};
use super::*;

fn installation() -> Option<(Kargo, User, String)> {
    tools::require(&[&Kubernetes::PROGRAMS[..], &["crane"]].concat()).then(|| {
        let cluster = super::kargo::cluster();
        let kargo = Kargo::in_namespace(cluster.clone(), cluster.namespace());
        let migrate = format!("migrate --from-cluster --project {}", kargo.project);
        let user = kargo.user();
        (kargo, user, migrate)
    })
}

#[test]
fn a_copy_has_what_kargo_had_and_moves_nothing() {
    let Some((kargo, user, migrate)) = installation() else {
        return;
    };
    let (before, start) = (kargo.dump(), kargo.deploy.tip("main"));
    let report = user.json(&migrate);
    assert_eq!(remarked(&report, "leftOut"), ["Secret login"]);
    assert_eq!(remarked(&report, "paused"), ["Stage busy", "Stage late"]);
    let unfinished = remarked(&report, "running");
    assert!(unfinished[0].starts_with("Promotion busy."), "{report:#}");
    assert_eq!(unfinished[1..], ["Stage checking"]);
    assert_eq!(kargo.dump(), before);

    let folder = format!("towpath/{}", kargo.project);
    let files = tree(&user.path(&folder));
    assert!(files.contains_key("analysistemplate/smoke.yaml"));
    assert!(!files.contains_key("analysistemplate/of-a-rollout.yaml"));
    let stage = user.read(&format!("{folder}/stage/dev.yaml"));
    let head = format!(
        "apiVersion: towpath.dev/v1alpha1\nkind: Stage\nmetadata:\n  name: dev\n  namespace: {}\n  \
         labels:\n    team: shop\n  annotations:\n    towpath.dev/color: red\nspec:\n",
        kargo.project
    );
    assert!(
        stage.starts_with(&head) && !stage.contains("status"),
        "{stage}"
    );
    user.ok("migrate").says("nothing to migrate");

    // The one failure is that of `failed`, which is reported and not tried again.
    let run = user.json("run");
    assert_eq!(column(&run["stuck"], "stage"), ["failed"]);
    assert_eq!(run["refreshes"][0]["freight"]["name"], kargo.name_of("v3"));
    assert_eq!(run["refreshes"][0]["created"], false);
    for nothing in ["promotions", "verifications", "errors"] {
        assert_eq!(run[nothing], json!([]), "{nothing}");
    }
    assert_eq!(kargo.deploy.tip("main"), start);
    assert_runs_what_kargo_did(&user.json("status"), &kargo);

    user.ok("backup saved");
    let stored = |kind: &str, name: &str| {
        let lines = user.read("saved");
        let all = lines
            .lines()
            .map(|it| serde_json::from_str::<Value>(it).unwrap());
        let mut objects = all.map(|it| it["object"].clone());
        (objects.find(|it| it["kind"] == kind && it["metadata"]["name"] == name)).unwrap()
    };
    let [v2, v3] = ["v2", "v3"].map(|it| stored("Freight", kargo.name_of(it)));
    assert_eq!(v2["spec"]["discoveredAt"], at(2, 0));
    assert_eq!(v2["status"]["currentlyIn"]["staging"]["since"], at(2, 2));
    let soaked = json!({"verifiedAt": at(2, 3), "longestSoak": "PT23H59M0.5S"});
    assert_eq!(v2["status"]["verifiedIn"]["dev"], soaked);
    assert_eq!(v3["status"]["unverifiedIn"]["dev"], "Failed");
    assert_eq!(v3["status"]["metadata"], json!({"ticket": {"id": 3}}));
    assert_eq!(
        stored("Stage", "prod")["status"]["metadata"]["owner"],
        "ada"
    );
    assert_eq!(user.phases("failed"), ["Errored", "Succeeded"]);
    let history = user.json("history dev");
    assert_eq!(history[0]["actor"], "email:ada@example.com");
    let verification = &stored("Stage", "dev")["status"]["verification"];
    assert_eq!(verification["phase"], "Failed");
    assert_eq!(verification["promotion"], history[0]["name"]);
    user.assert_nothing_holds(PASSWORD);

    // What was held back is only that, and its approval still lets v3 into `prod`.
    user.ok("resume late");
    user.ok("verify checking");
    user.ok("run");
    user.ok("promote prod --freight wonky-v3");
    for (stage, was) in STAGES {
        let has_moved = ["late", "after", "prod"].contains(&stage);
        assert_eq!(deployed(&kargo, stage), if has_moved { "v3" } else { was });
    }

    user.ok("rollback prod");
    assert_eq!(deployed(&kargo, "prod"), "v1");
    user.run("rollback dev").exits(1).says("promote --freight");
    user.ok("promote dev --freight wonky-v2");
}

#[test]
fn another_copy_brings_news_and_undoes_nothing() {
    let Some((mut kargo, user, migrate)) = installation() else {
        return;
    };
    user.ok(&migrate);
    user.ok(&format!("{migrate} --check")).prints("nothing new");

    let edited = format!("towpath/{}/stage/late.yaml", kargo.project);
    user.write(&edited, user.read(&edited) + "# mine\n");
    user.ok("promote staging --freight wonky-v1");
    user.ok("approve prod --freight wonky-v3 --withdraw-all");
    user.ok("resume late");
    user.ok("resume held");
    user.ok("pause chosen --reason mine");
    let again = user.json(&migrate);
    assert_eq!(again["manifests"], json!([]));
    assert_eq!(remarked(&again, "kept"), ["Stage late", "Stage staging"]);
    assert_eq!(remarked(&again, "paused"), ["Stage busy"]);
    assert!(user.read(&edited).ends_with("# mine\n"));
    assert_eq!(
        slot(&user.json("status"), "staging")["current"]["alias"],
        "wonky-v1"
    );
    user.run("promote prod --freight wonky-v3").exits(1);
    user.ok("status").prints("mine");

    // Kargo goes on: it promotes a new release to `busy`, which is then due in others.
    let verified = json!({"busy": {"verifiedAt": at(5, 3)}});
    kargo.release("v4", 5, json!({"verifiedIn": verified}));
    let unfinished = format!("busy.{:026}.{:.7}", 3, kargo.name_of("v3"));
    let path = format!("{}/{unfinished}/status", kargo.path("Promotion"));
    (kargo.cluster).patch(&path, &json!({"status": {"phase": "Aborted"}}));
    let last = kargo.promotion("busy", "v4", 5, "Succeeded");
    let status = json!({"lastPromotion": last, "currentPromotion": null});
    kargo.settle("busy", &[("v4", 5, "Successful")], status);

    let start = kargo.deploy.tip("main");
    let due = ["aborted", "checking", "dev", "failed", "held", "late"];
    let paused = remarked(&user.json(&migrate), "paused");
    assert_eq!(paused, due.map(|it| format!("Stage {it}")));
    assert_eq!(user.json("run")["promotions"], json!([]));
    assert_eq!(kargo.deploy.tip("main"), start);
    assert_eq!(user.phases("busy"), ["Succeeded", "Aborted", "Succeeded"]);
    user.ok("promote busy --freight wonky-v1");
    user.ok(&format!("{migrate} --check"));
}

#[test]
fn a_preview_writes_nothing_and_secrets_are_only_for_their_owner() {
    let Some((kargo, user, migrate)) = installation() else {
        return;
    };
    let shared = kargo.cluster.namespace();
    let token = secret("token", "generic", &json!({"key": PASSWORD}));
    kargo.cluster.apply(&shared, &token);
    let state = Repo::new();
    let place = format!("--state git+{}", state.url());
    let migrate = format!("{migrate} --secrets --shared-namespace {shared} --to out {place}");

    let encoded = "Y29ycmVjdC1ob3JzZS1iYXR0ZXJ5";
    let diff = user.ok(&format!("{migrate} --diff")).hides(encoded);
    diff.prints("+kind: Secret").prints("Would copy the state");
    user.run(&format!("{migrate} --check")).exits(1);
    assert!(!user.path("out").exists());
    assert_eq!(state.git(&["ls-remote", "origin"]), "");

    user.ok(&migrate).hides(encoded);
    let own = format!("out/{}/secret", kargo.project);
    let written = Vec::from_iter(tree(&user.path(&own)).into_keys());
    assert_eq!(written, [".gitignore", "login.yaml"]);
    for file in [
        &format!("{own}/login.yaml"),
        "out/towpath-shared-resources/secret/token.yaml",
    ] {
        assert!(user.mode(file) == 0o600 && user.read(file).contains(encoded));
    }
    assert_runs_what_kargo_did(&user.json(&format!("status -f out {place}")), &kargo);
    user.ok(&format!("{migrate} --check"));

    // With manifests of one's own, only state is copied.
    let only_state = format!("migrate --from-cluster --project {} -f out", kargo.project);
    user.ok(&format!("{only_state} --diff"));
    assert!(!user.path(".towpath").exists());
    assert_eq!(user.json(&only_state)["manifests"], json!([]));
    assert_runs_what_kargo_did(&user.json("status -f out"), &kargo);
    (user.run(&format!("{only_state} --to other")).exits(2)).says("only state");
}

#[test]
fn what_does_not_fit_is_listed_or_refused() {
    let Some((kargo, user, migrate)) = installation() else {
        return;
    };
    let put = |kind, name, object| kargo.put(kind, name, object, Value::Null);
    let generic = json!({"subscription": {"subscriptionType": "npm", "name": "ui"}});
    put(
        "Warehouse",
        "ui",
        json!({"spec": {"subscriptions": [generic]}}),
    );
    let artifacts = json!([{"artifactType": "npm", "subscriptionName": "ui", "version": "1"}]);
    put(
        "Freight",
        "generic",
        json!({"origin": origin(), "artifacts": artifacts}),
    );
    let images = json!([{"repoURL": "registry.example/app", "tag": "v0"}]);
    let early = json!({"origin": origin(), "images": images, "discoveredAt": at(1, 0)});
    put("Freight", "by-an-earlier-hash", early);
    let requests = json!([{"origin": origin(), "sources": {"direct": true}}]);
    put(
        "Stage",
        "odd",
        json!({"spec": {"requestedFreight": requests, "novelty": 1}}),
    );

    let config = format!("{}/{}", kargo.path("ProjectConfig"), kargo.project);
    let set_freeze = |it| {
        kargo
            .cluster
            .patch(&config, &json!({"spec": {"freeze": it}}))
    };
    set_freeze(json!(true));
    user.run(&migrate)
        .exits(2)
        .says("`freeze`")
        .says("nothing was copied");
    assert!(!user.path("towpath").exists() && !user.path(".towpath").exists());
    set_freeze(Value::Null);

    let report = user.json(&migrate);
    let left_out = [
        "Secret login",
        "Stage odd",
        "Warehouse ui",
        "Freight generic",
    ];
    assert_eq!(remarked(&report, "leftOut"), left_out);
    assert_eq!(remarked(&report, "renamed"), ["Freight by-an-earlier-hash"]);
    assert!(remarked(&report, "paused").contains(&"Stage odd".to_owned()));
    user.ok("validate");
    user.ok("get freight").prints("app:v0");

    (user
        .run("migrate --from-cluster --project nobodys")
        .exits(2))
    .says("no Project nobodys");
    (user
        .run(&format!("{migrate} --from-context elsewhere"))
        .exits(1))
    .says("it has test");
    user.run("migrate --secrets")
        .exits(2)
        .says("--from-cluster");
    let mut guest = User::new();
    guest.write("config", kargo.cluster.kubeconfig(Kubernetes::GUEST));
    guest.set_env("KUBECONFIG", guest.path("config"));
    guest.run(&migrate).exits(1).says("cannot list projects");
}
