//! What a server runs on, and how that is kept.

mod applying;
mod backups;
mod collecting;
mod keys;
mod reloading;

use serde_json::Value;

use super::support::Served;
use crate::support::{BINARY, NO_OP, Ran, User, finish, items, stage, within};

const PASSWORD: &str = "hunter2-planted-password";

impl Served<'_> {
    /// Runs a command from a folder in which `mine.yaml` has these documents.
    fn with_file(&self, token: &str, arguments: &str, documents: &[&str]) -> Ran {
        let user = User::new();
        user.write("mine.yaml", documents.join("\n---\n") + "\n");
        let mut command = user.program(BINARY);
        command.args(arguments.split_whitespace());
        command.args(["-f", "mine.yaml", "--server", &self.url]);
        finish(command.env("TOWPATH_TOKEN", token).spawn().unwrap())
    }

    fn apply(&self, documents: &[&str]) -> Ran {
        self.with_file(&self.token, "apply", documents)
    }

    /// As `project/name`, sorted.
    fn stage_names(&self) -> Vec<String> {
        self.try_stage_names().unwrap()
    }

    fn try_stage_names(&self) -> Option<Vec<String>> {
        let name = |it: &Value| format!("{}/{}", it["project"], it["stage"]).replace('"', "");
        let all = serde_json::from_str(&self.run("status -o json").stdout).ok()?;
        let mut names = Vec::from_iter(items(&all).iter().map(name));
        names.sort();
        Some(names)
    }

    #[track_caller]
    fn await_stages(&self, wanted: &[&str]) {
        // `status` fails if a project goes while it is asking.
        let is_there = || self.try_stage_names().is_some_and(|it| it == wanted);
        self.eventually(&wanted.join(" "), is_there);
    }

    fn faults(&self) -> Vec<Value> {
        items(&self.get("/api/v1/manifests/faults"))
    }

    #[track_caller]
    fn await_fault(&self, text: &str) {
        let is_it = |fault: &Value| fault.to_string().contains(text);
        self.eventually(text, || self.faults().iter().any(is_it));
    }
}

fn plain_stage(name: &str) -> String {
    stage(name, "direct: true", NO_OP)
}

fn project(name: &str) -> String {
    format!("{{apiVersion: towpath.dev/v1alpha1, kind: Project, metadata: {{name: {name}}}}}")
}

fn planted_secret(name: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: {name}}}\nstringData: {{password: {PASSWORD}}}"
    )
}
