//! Jobs that share nothing but a git remote.

mod access;
mod growth;
mod jobs;
mod markdown;
mod recipes;

use serde_json::Value;
use towpath_testkit::repo::Repo;

use crate::server::support::release;
use crate::support::*;

const STATE: &str = "refs/towpath/state";

/// With a home and a cache of its own, as on a new runner.
fn job(state: &str, manifests: &str) -> User {
    let mut user = User::with(&[manifests]);
    user.set_env("TOWPATH_STATE", format!("git+{state}"));
    user
}

fn dev(steps: &str) -> String {
    releases("app", &["v1", "v2"]) + "\n---\n" + &stage("dev", "direct: true", steps)
}

/// An application with the release v1.0.0.
fn application() -> Repo {
    let app = Repo::new();
    release(&app, "v1.0.0");
    app
}

/// `prod` has the fields of that Stage.
fn pipeline(app: &str, deploy: &str, prod: &str) -> String {
    format!(
        "apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {{name: app}}
spec:
  subscriptions: [git: {{repoURL: '{app}', commitSelectionStrategy: SemVer}}]
  template:
    stageName: ${{{{ vars.stage }}}}
    repoURL: '{deploy}'
    commitMessage: ${{{{ vars.stage }}}} ${{{{ commitFrom().Tag }}}}
    patches: [{{files: [values.yaml], set: {{'${{{{ vars.stage }}}}': '${{{{ commitFrom().Tag }}}}'}}}}]
  stages: [{{name: dev, autoPromote: true}}, {{name: staging}}, {{name: prod, {prod}}}]"
    )
}

/// Runs git in the clone, which first gets the remote's state under the same name.
fn on_state(repo: &Repo, arguments: &str) -> String {
    repo.git(&["fetch", "origin", &format!("+{STATE}:{STATE}")]);
    repo.git(&Vec::from_iter(arguments.split(' ')))
}

fn writes(repo: &Repo) -> usize {
    (on_state(repo, &format!("rev-list --count {STATE}")).parse()).unwrap()
}

fn files(repo: &Repo) -> Vec<String> {
    let listed = on_state(repo, &format!("ls-tree -r --name-only {STATE}"));
    listed.lines().map(str::to_owned).collect()
}

fn edit_by_hand(repo: &Repo, path: &str, change: impl FnOnce(&mut Value)) {
    on_state(repo, &format!("checkout --detach {STATE}"));
    let mut file = serde_json::from_str(&repo.read(STATE, path)).unwrap();
    change(&mut file);
    std::fs::write(repo.work_path().join(path), file.to_string()).unwrap();
    repo.git(&["commit", "--all", "--message", "by hand"]);
    repo.git(&["push", "origin", &format!("HEAD:{STATE}")]);
}
