//! Argo CD, Flux and Stage health, against a real API server. The tests play the controllers.

mod applications;
mod argocd_update;
mod argocd_wait;
pub(crate) mod flux_objects;
mod flux_update;
mod health;
mod short_form;

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStderr};

use towpath_testkit::{Kubernetes, tools};

use crate::support::*;

/// A namespace in the shared cluster.
#[derive(Clone)]
pub(crate) struct Place {
    cluster: &'static Kubernetes,
    pub(crate) namespace: String,
}

impl Place {
    /// None if the programs are missing.
    #[track_caller]
    pub(crate) fn new() -> Option<Self> {
        tools::require(&Kubernetes::PROGRAMS).then(|| Self {
            cluster: Kubernetes::shared(),
            namespace: Kubernetes::shared().namespace(),
        })
    }

    /// One that steps take by default. Tests share it, so each picks its own names.
    pub(crate) fn usual(namespace: &str) -> Option<Self> {
        let cluster = tools::require(&Kubernetes::PROGRAMS).then(Kubernetes::shared)?;
        let object = format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: {namespace}}}");
        cluster.apply("default", &object);
        let namespace = namespace.to_owned();
        Some(Self { cluster, namespace })
    }

    /// Declares the releases v1 and v2 and `documents`, in which `namespace: NS` is this one.
    pub(crate) fn user(&self, documents: &[&str]) -> User {
        let mut user = User::new();
        // With its key, as the random name of a repository's folder may hold `NS` too.
        let own = format!("namespace: {}", self.namespace);
        let documents = documents.join("\n---\n").replace("namespace: NS", &own);
        user.declare(&[&releases("app", &["v1", "v2"]), &documents]);
        user.write("kubeconfig", self.cluster.kubeconfig(Kubernetes::ADMIN));
        user.set_env("KUBECONFIG", user.path("kubeconfig"));
        user
    }

    fn dev_with(&self, steps: &str) -> User {
        self.user(&[&stage("dev", "direct: true", steps)])
    }

    /// Both `validate` and a promotion find `fault` in `step`, which follows a push.
    #[track_caller]
    fn refuses_before_push(&self, step: &str, fault: &str) {
        let repo = deploy_repo();
        let user = self.dev_with(&(set_tag(&repo.url()) + step));
        user.run("validate").says(fault);
        (user
            .run("promote dev")
            .exits(1)
            .says("stopped before writing anything"))
        .says(fault);
        assert_eq!(log(&repo, "main"), ["start"]);
    }

    /// Makes `user` one who may do only that with these resources, here.
    fn restrict(&self, user: &User, verbs: &str, resources: &str) {
        let role = format!(
            "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {{name: few}}\n\
             rules: [{{apiGroups: ['*'], verbs: [{verbs}], resources: [{resources}]}}]\n---\n\
             apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {{name: few}}\n\
             roleRef: {{kind: Role, name: few}}\nsubjects: [{{kind: User, name: deployer}}]"
        );
        self.cluster.apply(&self.namespace, &role);
        user.write("kubeconfig", self.cluster.kubeconfig(Kubernetes::DEPLOYER));
    }
}

/// A command whose progress the test follows.
pub(crate) struct Underway {
    child: Child,
    progress: BufReader<ChildStderr>,
    said: String,
}

impl Underway {
    pub(crate) fn start(user: &User, command: &str) -> Self {
        let mut child = user.start(command);
        Self {
            progress: BufReader::new(child.stderr.take().unwrap()),
            child,
            said: String::new(),
        }
    }

    /// Waits until it says this, which must be before it ends.
    #[track_caller]
    pub(crate) fn says(&mut self, text: &str) {
        loop {
            let start = self.said.len();
            let length = self.progress.read_line(&mut self.said).unwrap();
            assert!(length > 0, "no {text:?} in:\n{}", self.said);
            if self.said[start..].contains(text) {
                return;
            }
        }
    }

    #[track_caller]
    pub(crate) fn exits(mut self, code: i32) -> Ran {
        let (mut stdout, mut stderr) = (String::new(), self.said.clone());
        self.progress.read_to_string(&mut stderr).unwrap();
        let mut printed = self.child.stdout.take().unwrap();
        printed.read_to_string(&mut stdout).unwrap();
        let ran = Ran {
            code: self.child.wait().unwrap().code(),
            stdout,
            stderr,
        };
        ran.exits(code)
    }
}

/// As a crash would.
impl Drop for Underway {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        if std::thread::panicking() {
            self.progress.read_to_string(&mut self.said).ok();
            writeln!(std::io::stderr(), "the command said:\n{}", self.said).ok();
        }
    }
}
