//! A real API server and etcd, with the controllers that need no node.
//!
//! There is no kubelet, scheduler, Argo CD or Flux: a test plays their part by writing status.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, Once};
use std::thread;
use std::time::{Duration, Instant};

use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};

use crate::server::{self, Server};
use crate::{client, tools};

const CONTROLLERS: &str = "garbagecollector,namespace,deployment,replicaset,job,serviceaccount";

pub struct Kubernetes {
    url: String,
    flux: Once,
    pub(crate) towpath: Once,
    controllers: Server,
    /// None while it is being restarted.
    api: Mutex<Option<Server>>,
    api_setup: ApiSetup,
    _etcd: Server,
}

/// What an API server keeps over a restart.
struct ApiSetup {
    etcd: String,
    address: SocketAddr,
    account_key: String,
}

impl Kubernetes {
    pub const PROGRAMS: [&str; 5] = [
        "etcd",
        "kube-apiserver",
        "kube-controller-manager",
        "kubectl",
        "openssl",
    ];

    /// Users. The last two may do nothing until a test binds a role to them.
    pub const ADMIN: &str = "admin";
    pub const GUEST: &str = "guest";
    pub const DEPLOYER: &str = "deployer";

    /// One for the whole test binary. Each test keeps to a [`namespace`](Self::namespace).
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Kubernetes> = LazyLock::new(Kubernetes::start);
        &SHARED
    }

    pub fn start() -> Self {
        let (_etcd, etcd) = etcd();
        let account_key = tools::run(tools::command("openssl").args(["genrsa", "2048"]));
        let (_, address) = server::listen();
        let api_setup = ApiSetup {
            etcd,
            address,
            account_key,
        };
        let (api, url) = (api_server(&api_setup), format!("https://{address}"));
        let directory = TempDir::with_prefix("controllers-").unwrap();
        fs::write(
            directory.path().join("config"),
            kubeconfig(&url, Self::ADMIN),
        )
        .unwrap();
        let mut controllers = tools::command("kube-controller-manager");
        controllers
            .args([
                "--kubeconfig=config",
                "--secure-port=0",
                "--leader-elect=false",
            ])
            .arg(format!("--controllers={CONTROLLERS}"));
        let has_account = || answers(&url, "/api/v1/namespaces/default/serviceaccounts/default");
        Self {
            controllers: Server::start(&controllers, directory, has_account),
            url,
            flux: Once::new(),
            towpath: Once::new(),
            api: Mutex::new(Some(api)),
            api_setup,
            _etcd,
        }
    }

    /// Kills the API server, and after `meanwhile` starts it again. Not for the shared one.
    pub fn restart_api_server(&self, meanwhile: impl FnOnce()) {
        let mut api = self.api.lock().unwrap();
        *api = None;
        meanwhile();
        *api = Some(api_server(&self.api_setup));
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Its text. The one context is called `test`, and the token is `USER-token`.
    pub fn kubeconfig(&self, user: &str) -> String {
        kubeconfig(&self.url, user)
    }

    /// The administrator's, for `KUBECONFIG`.
    pub fn kubeconfig_path(&self) -> PathBuf {
        self.controllers.directory().join("config")
    }

    /// Creates a new one, and returns its name.
    pub fn namespace(&self) -> String {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("test-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        self.create("/api/v1/namespaces", &json!({"metadata": {"name": name}}));
        name
    }

    /// Installs Flux's real CRDs, once. Needs the program `flux`.
    pub fn with_flux(&self) -> &Self {
        self.flux.call_once(|| {
            let all = tools::run(tools::command("flux").args(["install", "--export"]));
            let is_crd = |text: &&str| text.contains("\nkind: CustomResourceDefinition\n");
            let crds: Vec<_> = all.split("\n---\n").filter(is_crd).collect();
            self.install(&crds.join("\n---\n"));
        });
        self
    }

    /// Applies CRDs, and waits until they are served.
    pub fn install(&self, crds: &str) {
        let file = file_of(crds);
        let path = file.path().to_str().unwrap();
        let apply = ["apply", "--server-side", "--validate=false", "-o", "name"];
        let applied = self.kubectl(&[&apply[..], &["-f", path]].concat());
        // `kubectl wait` fails at once on a CRD that has no conditions yet.
        let deadline = Instant::now() + Duration::from_secs(300);
        for name in applied.lines().filter_map(|it| it.rsplit('/').next()) {
            while !self.is_established(name) {
                assert!(Instant::now() < deadline, "{name} is never established");
                thread::sleep(Duration::from_millis(50));
            }
        }
    }

    fn is_established(&self, crd: &str) -> bool {
        let path = format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{crd}");
        let crd = self.get(&path).unwrap();
        let mut conditions = crd["status"]["conditions"].as_array().into_iter().flatten();
        conditions.any(|it| it["type"] == "Established" && it["status"] == "True")
    }

    /// YAML, applied on the server by the manager `kubectl`.
    pub fn apply(&self, namespace: &str, manifests: &str) {
        let file = file_of(manifests);
        let path = file.path().to_str().unwrap();
        self.kubectl(&["apply", "--server-side", "-n", namespace, "-f", path]);
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &[&str]) -> String {
        tools::run(self.command("kubectl").args(arguments))
    }

    /// `kubectl` or `helm`, as the administrator.
    pub fn command(&self, program: &str) -> Command {
        let mut command = tools::command(program);
        command
            .env("KUBECONFIG", self.kubeconfig_path())
            .env("KUBECACHEDIR", self.controllers.directory().join("cache"))
            .env("HOME", self.controllers.directory());
        command
    }

    /// None if there is nothing at `path`.
    #[track_caller]
    pub fn get(&self, path: &str) -> Option<Value> {
        let reply = request(Method::GET, &self.url, path).send().unwrap();
        (reply.status() != 404).then(|| json_in(reply.error_for_status().unwrap()))
    }

    #[track_caller]
    pub fn create(&self, collection: &str, object: &Value) -> Value {
        self.write(Method::POST, collection, "application/json", object)
    }

    /// A merge patch. `path` may end in `/status`.
    #[track_caller]
    pub fn patch(&self, path: &str, patch: &Value) -> Value {
        self.write(Method::PATCH, path, "application/merge-patch+json", patch)
    }

    #[track_caller]
    pub fn delete(&self, path: &str) {
        client::succeed(request(Method::DELETE, &self.url, path));
    }

    #[track_caller]
    fn write(&self, method: Method, path: &str, content_type: &str, body: &Value) -> Value {
        let request = request(method, &self.url, path).header("content-type", content_type);
        json_in(client::succeed(request.body(body.to_string())))
    }
}

/// Whole, since a reply that is read by the byte takes seconds for each megabyte.
fn json_in(reply: client::Response) -> Value {
    serde_json::from_slice(&reply.bytes().unwrap()).unwrap()
}

fn etcd() -> (Server, String) {
    let ((_client, address), (_peer, peer)) = (server::listen(), server::listen());
    let (url, peer) = (format!("http://{address}"), format!("http://{peer}"));
    drop((_client, _peer));
    let mut etcd = tools::command("etcd");
    etcd.arg("--data-dir=data")
        .args([
            "--listen-client-urls",
            &url,
            "--advertise-client-urls",
            &url,
        ])
        .args([
            "--listen-peer-urls",
            &peer,
            "--initial-advertise-peer-urls",
            &peer,
        ])
        .arg(format!("--initial-cluster=default={peer}"));
    let directory = TempDir::with_prefix("etcd-").unwrap();
    let server = Server::start(&etcd, directory, || server::is_answering(address));
    (server, url)
}

fn api_server(setup: &ApiSetup) -> Server {
    let (etcd, address) = (&setup.etcd, setup.address);
    let (url, directory) = (
        format!("https://{address}"),
        TempDir::with_prefix("kube-").unwrap(),
    );
    let write = |name: &str, text: &str| fs::write(directory.path().join(name), text).unwrap();
    write("sa.key", &setup.account_key);
    write(
        "tokens.csv",
        "admin-token,admin,1,system:masters\nguest-token,guest,2\ndeployer-token,deployer,3\n",
    );
    let mut api = tools::command("kube-apiserver");
    api.arg(format!("--etcd-servers={etcd}"))
        .arg(format!("--secure-port={}", address.port()))
        .arg(format!("--service-account-issuer={url}"))
        .args([
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--cert-dir=certs",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-account-key-file=sa.key",
            "--service-account-signing-key-file=sa.key",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--profiling=false",
        ]);
    let is_ready = || server::is_answering(address) && answers(&url, "/readyz");
    Server::start(&api, directory, is_ready)
}

fn kubeconfig(url: &str, user: &str) -> String {
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": user}}],
        "clusters": [{"name": "test", "cluster": {"server": url, "insecure-skip-tls-verify": true}}],
        "users": [{"name": user, "user": {"token": format!("{user}-token")}}],
    });
    config.to_string()
}

fn request(method: Method, url: &str, path: &str) -> RequestBuilder {
    client::request(method, &format!("{url}{path}")).bearer_auth("admin-token")
}

fn answers(url: &str, path: &str) -> bool {
    let reply = request(Method::GET, url, path).send();
    reply.is_ok_and(|reply| reply.status().is_success())
}

fn file_of(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    file
}
