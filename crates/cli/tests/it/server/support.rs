//! A server that a test has started.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Command;

use serde_json::Value;
use towpath_testkit::client::{self, Method, RequestBuilder};
use towpath_testkit::repo::Repo;

use crate::running::Running;
use crate::support::{BINARY, Ran, User, finish};

pub(crate) struct Served<'a> {
    /// Whose files and state it runs on.
    pub(crate) operator: &'a User,
    pub(crate) url: String,
    /// The admin's, from the first start.
    pub(crate) token: String,
    child: Running,
}

impl<'a> Served<'a> {
    /// With leave to reach the repositories and servers that tests set up.
    pub(crate) fn start(operator: &'a User, arguments: &str) -> Self {
        let leave = "--allow loopback --allow local-paths --allow own-credentials";
        Self::start_bare(operator, &format!("{leave} {arguments}"))
    }

    pub(crate) fn start_bare(operator: &'a User, arguments: &str) -> Self {
        Self::launch(operator, &format!("serve {arguments}"))
    }

    pub(crate) fn launch(operator: &'a User, arguments: &str) -> Self {
        let mut command = operator.program(BINARY);
        command.args(arguments.split_whitespace());
        if !arguments.contains("--listen") {
            command.args(["--listen", "127.0.0.1:0"]);
        }
        Self::spawn(operator, command)
    }

    /// `command` is the operator's, and becomes the server.
    pub(crate) fn spawn(operator: &'a User, mut command: Command) -> Self {
        let log = File::options()
            .create(true)
            .append(true)
            .open(operator.path("serve.log"));
        let mut child = command.stderr(log.unwrap()).spawn().unwrap();
        for line in BufReader::new(child.stdout.as_mut().unwrap())
            .lines()
            .map(Result::unwrap)
        {
            if let Some((_, token)) = line.split_once("only this once: ") {
                operator.write("admin-token", token);
            } else if let Some((_, fingerprint)) = line.split_once("SHA-256: ") {
                operator.write("fingerprint", fingerprint);
            } else if let Some(url) = line.strip_prefix("Serving on ") {
                let (url, token) = (url.to_owned(), operator.read("admin-token"));
                return Self {
                    operator,
                    url,
                    token,
                    child: Running(child),
                };
            }
        }
        child.wait().unwrap();
        panic!("the server did not start:\n{}", operator.read("serve.log"));
    }

    pub(crate) fn log(&self) -> String {
        self.operator.read("serve.log")
    }

    pub(crate) fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        client::request(method, &format!("{}{path}", self.url))
    }

    /// As the admin.
    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.anonymous(method, path).bearer_auth(&self.token)
    }

    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> Value {
        let response = self.request(Method::GET, path).send().unwrap();
        let (status, text) = (response.status(), response.text().unwrap());
        assert!(status.is_success(), "{path}: {status} {text}");
        serde_json::from_str(&text).unwrap()
    }

    /// Runs a command against it from an empty home.
    pub(crate) fn run_as(&self, token: &str, arguments: &str) -> Ran {
        let user = User::new();
        let mut command = user.program(BINARY);
        command
            .args(arguments.split_whitespace())
            .args(["--server", &self.url]);
        finish(command.env("TOWPATH_TOKEN", token).spawn().unwrap())
    }

    pub(crate) fn run(&self, arguments: &str) -> Ran {
        self.run_as(&self.token, arguments)
    }

    #[track_caller]
    pub(crate) fn eventually(&self, what: &str, mut is_true: impl FnMut() -> bool) {
        let complaint = || format!("never: {what}\n{}", self.log());
        towpath_testkit::eventually_or(complaint, || is_true().then_some(()));
    }

    /// As its process was given it.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        let all = std::fs::read(format!("/proc/{}/environ", self.child.0.id())).unwrap();
        let value = |it: &str| Some(it.strip_prefix(name)?.strip_prefix('=')?.to_owned());
        String::from_utf8_lossy(&all).split('\0').find_map(value)
    }

    pub(crate) fn ask_to_stop(&self) {
        self.child.signal("TERM");
    }

    pub(crate) fn exit_code(&mut self) -> Option<i32> {
        self.child.exit_code()
    }

    /// Gracefully, whereas dropping it kills it.
    pub(crate) fn stop(self) {
        self.ask_to_stop();
        self.wait();
    }

    pub(crate) fn wait(mut self) {
        assert_eq!(self.exit_code(), Some(0), "{}", self.log());
    }
}

/// The Pipeline `app`, which follows the tags of `source` and sets a line of `deploy_repo()`.
pub(crate) fn pipeline(source: &Repo, deploy: &Repo, interval: &str, stages: &str) -> String {
    let (source, deploy) = (source.url(), deploy.url());
    format!(
        r#"apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {{name: app}}
spec:
  warehouse: {{interval: {interval}}}
  subscriptions: [git: {{repoURL: "{source}", commitSelectionStrategy: SemVer}}]
  template:
    repoURL: "{deploy}"
    patches: [{{files: [values.yaml], set: {{"${{{{ vars.stage }}}}": "${{{{ commitFrom().Tag }}}}"}}}}]
  stages: {stages}"#
    )
}

pub(crate) fn release(source: &Repo, tag: &str) {
    source.commit(tag, &[("VERSION", tag)]);
    source.git(&["push", "origin", &format!("HEAD:refs/tags/{tag}")]);
}

/// What `values.yaml` says on the remote.
pub(crate) fn values(deploy: &Repo) -> String {
    deploy.git(&["fetch", "--force", "origin"]);
    deploy
        .git(&["show", "origin/main:values.yaml"])
        .trim()
        .to_owned()
}
