//! What released versions have stored, which every later one must open whole.
//!
//! Each folder of `cases/formats` holds one history in all three stores, and what its version
//! printed of it. A folder is never changed: a release with a new format [records](record) another.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use towpath_testkit::Kubernetes;
use towpath_testkit::repo::Repo;

use crate::controller::support::Project;
use crate::server::support::Served;
use crate::support::*;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/formats");
const PROJECT: &str = "formats";
const STATE_REF: &str = "refs/towpath/state";
const STORED_KINDS: &str = "pipelines,warehouses,stages,freights,promotions,records";
const QUESTIONS: [&str; 6] = [
    "status",
    "get freight",
    "get promotions",
    "history dev",
    "history prod",
    "history broken",
];

struct Fixture(PathBuf);

impl Fixture {
    fn all() -> Vec<Self> {
        let paths = fs::read_dir(CASES).unwrap().map(|it| it.unwrap().path());
        let all = Vec::from_iter(paths.filter(|it| it.is_dir()).map(Self));
        assert!(!all.is_empty());
        all
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.0.join(name)).unwrap()).unwrap()
    }

    /// With the deploy repository as it was left, and the state's ref beside its branch.
    fn user(&self) -> (User, Repo) {
        let (user, repo) = user_and_repo(&fs::read_to_string(self.0.join("towpath.yaml")).unwrap());
        let bundle = self.0.join("deploy.bundle").display().to_string();
        repo.git(&["--git-dir=../remote.git", "fetch", &bundle, "refs/*:refs/*"]);
        (user, repo)
    }

    #[track_caller]
    fn assert_whole(&self, ask: impl Fn(&str) -> Value) {
        for (question, answer) in self.json("answers.json").as_object().unwrap() {
            assert_holds(&ask(question), answer, question);
        }
    }
}

fn user_and_repo(manifests: &str) -> (User, Repo) {
    let (user, repo) = (User::with(&[manifests]), Repo::new());
    let alias = format!(
        "[url \"{}\"]\ninsteadOf = https://git.example/deploy.git\n",
        repo.url()
    );
    user.write(".gitconfig", user.read(".gitconfig") + &alias);
    (user, repo)
}

/// A later version may add fields. Only a store's own versions are not kept.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            for (key, then) in fields.iter().filter(|it| it.0 != "resourceVersion") {
                assert_holds(&now[key], then, &format!("{place}.{key}"));
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            (now.iter().zip(then)).for_each(|(now, then)| assert_holds(now, then, place));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[track_caller]
fn assert_rolls_back(user: &User, repo: &Repo, flags: &str) {
    user.ok(&format!("rollback dev {flags}"));
    let values = repo.read("main", "values.yaml");
    assert_eq!(values, "dev: v1\nstaging: v0\nprod: v2\n");
}

#[test]
fn a_state_folder_opens_whole() {
    for fixture in Fixture::all() {
        let (user, repo) = fixture.user();
        for (name, content) in tree(&fixture.0.join("state")) {
            user.write(&format!(".towpath/{name}"), content);
        }
        fixture.assert_whole(|question| user.json(question));
        assert_rolls_back(&user, &repo, "");

        user.declare(&[&resource("Project", PROJECT, "{}")]);
        // The stored one has expired by now, or will.
        let token = user.json("token create later --grant admin:*");
        user.write("admin-token", token["token"].as_str().unwrap());
        let server = Served::start_bare(&user, "");
        server.run("get tasks").exits(0).prints("applied-task");
        server.run("audit").exits(0).prints("applied-task");
    }
}

#[test]
fn a_state_in_git_opens_whole() {
    for fixture in Fixture::all() {
        let (user, repo) = fixture.user();
        let flags = format!("--state git+{}", repo.url());
        fixture.assert_whole(|question| user.json(&format!("{question} {flags}")));
        assert_rolls_back(&user, &repo, &flags);
    }
}

#[test]
fn a_backup_is_restored_whole() {
    for fixture in Fixture::all() {
        let (user, _repo) = fixture.user();
        user.write("saved", fs::read(fixture.0.join("backup")).unwrap());
        user.ok("restore saved");
        fixture.assert_whole(|question| user.json(question));
    }
}

#[test]
fn the_objects_in_a_cluster_open_whole() {
    let Some(project) = Project::named(PROJECT) else {
        return;
    };
    let controller = project.pod("towpath-controller");
    let admin = project.person(Kubernetes::ADMIN);
    for fixture in Fixture::all() {
        let objects = fixture.json("cluster.json").to_string();
        for command in [
            "create",
            "apply --server-side --force-conflicts --subresource=status",
        ] {
            (project.kubectl_as(&controller, &format!("{command} -f -"), &objects)).exits(0);
        }
        project.apply(&fs::read_to_string(fixture.0.join("towpath.yaml")).unwrap());
        let ask = |it: &str| project.towpath_as(&admin, &format!("{it} -o json"));
        fixture.assert_whole(|question| ask(question).exits(0).json());
        project.kubectl(&format!("delete {STORED_KINDS} --all"));
    }
}

#[test]
#[ignore = "adds a folder for this version"]
fn record() {
    let folder = Path::new(CASES).join(env!("CARGO_PKG_VERSION"));
    fs::create_dir(&folder).unwrap();
    let keep = |name: &str, content: &[u8]| fs::write(folder.join(name), content).unwrap();
    let manifests = fs::read_to_string(Path::new(CASES).join("towpath.yaml")).unwrap();
    keep("towpath.yaml", manifests.as_bytes());
    let (user, repo) = user_and_repo(&manifests);
    make_history(&user, &repo, &manifests);
    let answers = Map::from_iter(QUESTIONS.map(|it| (it.to_owned(), user.json(it))));
    keep("answers.json", json!(answers).to_string().as_bytes());

    user.ok("backup saved");
    keep("backup", &fs::read(user.path("saved")).unwrap());
    user.ok(&format!("restore saved --state git+{}", repo.url()));
    let bundle = folder.join("deploy.bundle").display().to_string();
    repo.git(&[
        "--git-dir=../remote.git",
        "bundle",
        "create",
        &bundle,
        "main",
        STATE_REF,
    ]);
    keep(
        "cluster.json",
        objects_in_cluster(&user.path("saved"))
            .to_string()
            .as_bytes(),
    );

    user.declare(&[&resource("Project", PROJECT, "{}")]);
    let mut server = Served::start_bare(&user, "");
    user.write(
        "task.yaml",
        resource("PromotionTask", "applied-task", "{steps: [uses: fail]}"),
    );
    let task = user.path("task.yaml").display().to_string();
    server
        .run(&format!("apply -f {task} --project {PROJECT}"))
        .exits(0);
    server.ask_to_stop();
    assert_eq!(server.exit_code(), Some(0));
    // The last to close the database moves its log into it.
    user.ok("status");
    fs::create_dir(folder.join("state")).unwrap();
    for name in ["state.db", "key"] {
        keep(
            &format!("state/{name}"),
            &fs::read(user.path(".towpath").join(name)).unwrap(),
        );
    }
}

fn make_history(user: &User, repo: &Repo, manifests: &str) {
    repo.commit(
        "start",
        &[("values.yaml", "dev: v0\nstaging: v0\nprod: v0\n")],
    );
    let freight = ["v0", "v1", "v2", "v3"].map(|tag| {
        let declared = crate::controller::support::freight("ferry", tag);
        declared.replacen("}", &format!(", namespace: {PROJECT}}}"), 1)
    });
    user.declare(&[manifests, &freight.join("\n---\n")]);
    for command in [
        "adopt dev --freight v0",
        "promote dev --freight v1",
        "promote dev --freight v2",
        "approve prod --freight v2",
        "promote prod --freight v2",
        "promote dev --freight v3",
        "rollback dev",
        "pause prod --reason audit",
    ] {
        user.ok(command);
    }
    user.run("promote broken --freight v3").exits(1);
    user.declare(&[manifests]);
}

/// Without what only that one cluster knows them by.
fn objects_in_cluster(backup: &Path) -> Value {
    let project = Project::named(PROJECT).unwrap();
    let restore = format!("restore {}", backup.display());
    (project.towpath_as(&project.person(Kubernetes::ADMIN), &restore)).exits(0);
    let listed = project.kubectl(&format!("get {STORED_KINDS} -o json"));
    let mut list: Value = serde_json::from_str(&listed).unwrap();
    for object in list["items"].as_array_mut().unwrap() {
        let metadata = object["metadata"].as_object_mut().unwrap();
        metadata.retain(|key, _| ["name", "namespace", "labels", "annotations"].contains(&&**key));
    }
    list
}
