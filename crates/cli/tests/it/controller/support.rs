//! A project of its own in the shared cluster, the people who work in it, and its controllers.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use towpath_testkit::client::{self, Method};
use towpath_testkit::repo::Repo;
use towpath_testkit::{Kubernetes, tools};

use crate::running::Running;
use crate::support::{BINARY, Ran, User, finish};

pub(crate) struct Project<'a> {
    pub(crate) cluster: &'a Kubernetes,
    /// Also that of its namespace.
    pub(crate) name: String,
}

impl<'a> Project<'a> {
    /// With its Project, and the namespace and RoleBinding that a controller would give that. None
    /// if the test has to be skipped.
    pub(crate) fn new() -> Option<Self> {
        Self::has_programs().then(|| Self::new_in(Kubernetes::shared()))
    }

    pub(crate) fn new_in(cluster: &'a Kubernetes) -> Self {
        Self::unborn_in(cluster).born()
    }

    /// For a test whose objects name their project.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = name.to_owned();
        Some(
            Self {
                name,
                ..Self::unborn()?
            }
            .born(),
        )
    }

    fn born(self) -> Self {
        let labels = json!({"towpath.dev/project": "true"});
        let namespace = json!({"metadata": {"name": self.name, "labels": labels}});
        self.cluster.create("/api/v1/namespaces", &namespace);
        let account =
            |name| json!({"kind": "ServiceAccount", "name": name, "namespace": "towpath-system"});
        let accounts = ["towpath-controller", "towpath-server"].map(account);
        self.bind(
            "towpath-project-access",
            "towpath-project-access",
            &accounts,
        );
        self.declare();
        self
    }

    /// Creates its Project.
    pub(crate) fn declare(&self) {
        let object = json!({
            "apiVersion": "towpath.dev/v1alpha1",
            "kind": "Project",
            "metadata": {"name": self.name},
        });
        (self.cluster).create("/apis/towpath.dev/v1alpha1/projects", &object);
    }

    /// Only a name, which nothing in the cluster has.
    pub(crate) fn unborn() -> Option<Self> {
        Self::has_programs().then(|| Self::unborn_in(Kubernetes::shared()))
    }

    pub(crate) fn unborn_in(cluster: &'a Kubernetes) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        Self {
            cluster: cluster.with_towpath(),
            name: format!("project-{}", COUNT.fetch_add(1, Ordering::Relaxed)),
        }
    }

    pub(crate) fn has_programs() -> bool {
        tools::require(&[&Kubernetes::PROGRAMS[..], &["helm"]].concat())
    }

    /// As the cluster's administrator.
    #[track_caller]
    pub(crate) fn apply(&self, manifests: &str) {
        self.cluster.apply(&self.name, manifests);
    }

    /// As the cluster's administrator, in the project's namespace.
    #[track_caller]
    pub(crate) fn kubectl(&self, arguments: &str) -> String {
        let namespace = ["--namespace", &self.name].into_iter();
        (self.cluster).kubectl(&Vec::from_iter(
            namespace.chain(arguments.split_whitespace()),
        ))
    }

    /// Of one of Towpath's objects, or with an empty name of all of a kind.
    pub(crate) fn path(&self, plural: &str, name: &str) -> String {
        let path = match plural {
            "projects" => format!("projects/{name}"),
            _ => format!("namespaces/{}/{plural}/{name}", self.name),
        };
        format!("/apis/towpath.dev/v1alpha1/{}", path.trim_end_matches('/'))
    }

    /// Null if there is none.
    pub(crate) fn get(&self, plural: &str, name: &str) -> Value {
        (self.cluster.get(&self.path(plural, name))).unwrap_or_default()
    }

    pub(crate) fn list(&self, plural: &str) -> Vec<Value> {
        crate::support::items(&self.get(plural, "")["items"])
    }

    /// Null if the object has none of this type.
    pub(crate) fn condition(&self, plural: &str, name: &str, kind: &str) -> Value {
        let object = self.get(plural, name);
        let mut all = object["status"]["conditions"]
            .as_array()
            .into_iter()
            .flatten();
        all.find(|it| it["type"] == kind)
            .cloned()
            .unwrap_or_default()
    }

    /// Waits until the condition `Accepted` gives this reason. Returns its message.
    #[track_caller]
    pub(crate) fn await_acceptance(
        &self,
        controller: &Controller,
        plural: &str,
        name: &str,
        reason: &str,
    ) -> String {
        let mut condition = Value::Null;
        controller.eventually(&format!("{plural}/{name} is {reason}"), || {
            condition = self.condition(plural, name, "Accepted");
            condition["reason"] == reason
        });
        condition["message"].as_str().unwrap().to_owned()
    }

    /// The name of the Freight that a Stage has from its first Warehouse.
    pub(crate) fn runs(&self, stage: &str) -> Option<String> {
        let stage = self.get("stages", stage);
        let first = stage["status"]["currentFreight"]
            .as_object()?
            .values()
            .next()?;
        Some(first["name"].as_str()?.to_owned())
    }

    /// The messages of the Events with this reason, about objects of this name.
    pub(crate) fn events(&self, name: &str, reason: &str) -> Vec<String> {
        let selector = format!("involvedObject.name={name},reason={reason}");
        let path = format!(
            "/api/v1/namespaces/{}/events?fieldSelector={selector}",
            self.name
        );
        crate::support::column(&self.cluster.get(&path).unwrap()["items"], "message")
    }

    /// Gives a user a ClusterRole, such as `towpath-promoter`, in this namespace.
    pub(crate) fn grant(&self, user: &str, role: &str) {
        let subject = json!({"kind": "User", "name": user});
        self.bind(&format!("{role}-{user}"), role, &[subject]);
    }

    fn bind(&self, name: &str, role: &str, subjects: &[Value]) {
        let api = "/apis/rbac.authorization.k8s.io/v1";
        let binding = json!({
            "metadata": {"name": name},
            "roleRef": {"kind": "ClusterRole", "name": role},
            "subjects": subjects,
        });
        (self.cluster).create(
            &format!("{api}/namespaces/{}/rolebindings", self.name),
            &binding,
        );
    }

    /// Someone whose kubeconfig has the context `test`: [`Kubernetes::ADMIN`], `GUEST` or `DEPLOYER`.
    pub(crate) fn person(&self, user: &str) -> User {
        with_kubeconfig(&self.cluster.kubeconfig(user))
    }

    /// A machine with the kubeconfig of `towpath-controller` or `towpath-server`.
    pub(crate) fn pod(&self, account: &str) -> User {
        with_kubeconfig(&self.cluster.account_kubeconfig(account))
    }

    /// Runs kubectl in the project's namespace, with `input` on its standard input.
    pub(crate) fn kubectl_as(&self, person: &User, arguments: &str, input: &str) -> Ran {
        let mut command = person.program("kubectl");
        (command.args(["--namespace", &self.name])).args(arguments.split_whitespace());
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        (child.stdin.take().unwrap().write_all(input.as_bytes())).unwrap();
        finish(child)
    }

    /// Runs a command on this project, with `--context`.
    pub(crate) fn towpath_as(&self, person: &User, arguments: &str) -> Ran {
        person.run(&format!(
            "{arguments} --context test --project {}",
            self.name
        ))
    }

    /// For this project only, with leave to reach the repositories and servers that tests set up.
    pub(crate) fn controller(&self, arguments: &str) -> Controller {
        let own = format!(
            "--project {} --allow loopback --allow local-paths",
            self.name
        );
        Controller::start(
            self.pod("towpath-controller"),
            &format!("{own} {arguments}"),
        )
    }
}

/// A cluster serves Kargo's kinds only under Towpath's group.
pub(crate) fn own(manifests: &str) -> String {
    manifests.replace("kargo.akuity.io/v1alpha1", "towpath.dev/v1alpha1")
}

/// Its Stages promote by themselves and change nothing. It gets only such [`freight`] as is applied.
pub(crate) fn plain_pipeline(name: &str, source: &Repo, stages: &str) -> String {
    let spec = format!(
        "{{subscriptions: [git: {{repoURL: '{}'}}], warehouse: {{freightCreationPolicy: Manual}}, \
         template: {{autoPromote: true, steps: [uses: compose-output]}}, stages: {stages}}}",
        source.url()
    );
    own(&crate::support::resource("Pipeline", name, &spec))
}

/// Its alias is `WAREHOUSE-TAG`.
pub(crate) fn freight(warehouse: &str, tag: &str) -> String {
    format!(
        "apiVersion: towpath.dev/v1alpha1\nkind: Freight\nmetadata: {{name: {warehouse}-{tag}}}\n\
         origin: {{kind: Warehouse, name: {warehouse}}}\n\
         images: [{{repoURL: registry.example/{warehouse}, tag: '{tag}'}}]"
    )
}

pub(crate) fn with_kubeconfig(text: &str) -> User {
    let user = User::new();
    user.write(".kube/config", text);
    user
}

/// Dropping it kills it.
pub(crate) struct Controller {
    /// Its home folder.
    pub(crate) pod: User,
    /// Of its probes and metrics.
    pub(crate) url: String,
    child: Running,
}

impl Controller {
    /// Returns once it listens, which is before it has read the manifests.
    pub(crate) fn start(pod: User, arguments: &str) -> Self {
        let mut command = pod.program(BINARY);
        command.args(["controller", "--listen", "127.0.0.1:0"]);
        command.args(arguments.split_whitespace());
        let log = File::create(pod.path("controller.log")).unwrap();
        let mut child = command.stderr(log).spawn().unwrap();
        let line = BufReader::new(child.stdout.as_mut().unwrap())
            .lines()
            .next();
        let Some(line) = line else {
            child.wait().unwrap();
            panic!("it did not start:\n{}", pod.read("controller.log"));
        };
        let url = line.unwrap().replace("Listening on ", "");
        Self {
            pod,
            url,
            child: Running(child),
        }
    }

    pub(crate) fn log(&self) -> String {
        self.pod.read("controller.log")
    }

    /// Of single projects, so not those that other tests cause with cluster-wide objects.
    pub(crate) fn reloads(&self) -> usize {
        self.log().matches("reloading").count()
    }

    /// The status and the body.
    pub(crate) fn probe(&self, path: &str) -> (u16, String) {
        let request = client::request(Method::GET, &format!("{}{path}", self.url));
        let reply = request.send().unwrap();
        (reply.status().as_u16(), reply.text().unwrap())
    }

    #[track_caller]
    pub(crate) fn eventually(&self, what: &str, mut is_true: impl FnMut() -> bool) {
        let complaint = || format!("never: {what}\n{}", self.log());
        towpath_testkit::eventually_or(complaint, || is_true().then_some(()));
    }

    /// Such as `TERM`, `STOP` or `CONT`.
    pub(crate) fn signal(&self, name: &str) {
        self.child.signal(name);
    }

    /// Waits for its end.
    pub(crate) fn exit_code(&mut self) -> Option<i32> {
        self.child.exit_code()
    }

    /// Gracefully.
    pub(crate) fn stop(mut self) {
        self.signal("TERM");
        assert_eq!(self.exit_code(), Some(0), "{}", self.log());
    }
}
