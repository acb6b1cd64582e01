//! A real Gitea: git over HTTP and SSH, pull requests, and an OCI registry with bearer tokens.

use std::fs;
use std::net::SocketAddr;
use std::os::unix::fs::chown;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use reqwest::Method;
use reqwest::blocking::{RequestBuilder, Response};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::server::{self, Server};
use crate::{Registry, client, tools};

const USER: &str = "tester";
const PASSWORD: &str = "gitea-pa55word";
const NOBODY: u32 = 65534;

/// One user, an administrator, owns every repository. Tests share it, so each picks its own names.
pub struct Gitea {
    http: SocketAddr,
    ssh: SocketAddr,
    token: String,
    pub(crate) server: Server,
}

impl Gitea {
    /// Needs the program `gitea`.
    pub fn shared() -> &'static Self {
        static SHARED: OnceLock<Gitea> = OnceLock::new();
        SHARED.get_or_init(Self::start)
    }

    /// One that nobody shares.
    pub(crate) fn start() -> Self {
        let directory = TempDir::with_prefix("gitea-").unwrap();
        let home = directory.path();
        // The ports stay taken during the slow set-up.
        let ((http_port, http), (ssh_port, ssh)) = (server::listen(), server::listen());
        install(home, &config(http, ssh));

        let gitea = |arguments: &str| {
            let mut command = Command::new(home.join("gitea"));
            command
                .args(["--config", "app.ini", "--work-path"])
                .arg(home)
                .args(arguments.split(' '))
                .env_clear()
                .env("HOME", home)
                .env("PATH", tools::path_env());
            server::run_in(&mut command, home);
            command
        };
        tools::run(&mut gitea("migrate"));
        tools::run(&mut gitea(&format!(
            "admin user create --admin --username {USER} --password {PASSWORD} \
             --email {USER}@example.com --must-change-password=false"
        )));
        let token = tools::run(&mut gitea(&format!(
            "admin user generate-access-token --username {USER} --scopes all --raw"
        )));

        let web = gitea("web");
        drop((http_port, ssh_port));
        let server = Server::start(&web, directory, || {
            let health = client::request(Method::GET, &format!("http://{http}/api/healthz"));
            health.send().is_ok_and(|reply| reply.status() == 200) && server::is_answering(ssh)
        });
        Self {
            http,
            ssh,
            token,
            server,
        }
    }

    /// `http://127.0.0.1:PORT`
    pub fn url(&self) -> String {
        format!("http://{}", self.http)
    }

    /// The folder that holds them.
    pub(crate) fn repositories(&self) -> PathBuf {
        self.server.directory().join("data/gitea-repositories")
    }

    pub fn user(&self) -> &'static str {
        USER
    }

    pub fn password(&self) -> &'static str {
        PASSWORD
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// Creates an empty repository whose default branch is `main`, and returns its HTTP URL.
    pub fn create_repo(&self, name: &str, private: bool) -> String {
        let repo = json!({"name": name, "private": private, "default_branch": "main"});
        self.post("user/repos", &repo);
        format!("{}/{USER}/{name}.git", self.url())
    }

    pub fn ssh_url(&self, name: &str) -> String {
        format!("ssh://git@{}/{USER}/{name}.git", self.ssh)
    }

    pub fn add_ssh_key(&self, public: &str) {
        static KEYS: AtomicUsize = AtomicUsize::new(0);
        let title = format!("key {}", KEYS.fetch_add(1, Ordering::Relaxed));
        self.post("user/keys", &json!({"title": title, "key": public.trim()}));
    }

    /// From here on, every push to `branch` is rejected.
    pub fn protect_branch(&self, repo: &str, branch: &str) {
        let rule = json!({"rule_name": branch, "enable_push": false});
        self.post(&format!("repos/{USER}/{repo}/branch_protections"), &rule);
    }

    /// Open or not, the newest first.
    pub fn pulls(&self, repo: &str) -> Vec<Value> {
        let path = format!("repos/{USER}/{repo}/pulls?state=all");
        // A repository counts as empty until its first push has been through a queue.
        let reply = patiently(404, || self.request(Method::GET, &path));
        serde_json::from_str(&reply.text().unwrap()).unwrap()
    }

    /// Merges as a reviewer would, and deletes the branch.
    pub fn merge_pull(&self, repo: &str, number: u64, method: &str) {
        let path = format!("repos/{USER}/{repo}/pulls/{number}/merge");
        let body = json!({"Do": method, "delete_branch_after_merge": true}).to_string();
        // It is refused until Gitea has checked for conflicts.
        patiently(405, || self.request(Method::POST, &path).body(body.clone()));
    }

    /// Calls the API. `path` is what follows `/api/v1/`. An empty reply is null.
    pub fn call(&self, method: &str, path: &str, body: &Value) -> Value {
        let request = self.request(method.parse().unwrap(), path);
        let reply = client::succeed(request.body(body.to_string()));
        serde_json::from_str(&reply.text().unwrap()).unwrap_or_default()
    }

    pub fn close_pull(&self, repo: &str, number: u64) {
        let request = self.request(
            Method::PATCH,
            &format!("repos/{USER}/{repo}/pulls/{number}"),
        );
        client::succeed(request.body(json!({"state": "closed"}).to_string()));
    }

    /// From here on, nothing is merged into `branch` without an approval. False lifts that.
    pub fn require_approval(&self, repo: &str, branch: &str, is_required: bool) {
        let path = format!("repos/{USER}/{repo}/branch_protections");
        if is_required {
            self.post(
                &path,
                &json!({"rule_name": branch, "required_approvals": 1}),
            );
        } else {
            client::succeed(self.request(Method::DELETE, &format!("{path}/{branch}")));
        }
    }

    /// `127.0.0.1:PORT`
    pub fn host(&self) -> String {
        self.http.to_string()
    }

    /// Its OCI registry. Repository names start with `{user}/`, and anybody may pull.
    pub fn registry(&self) -> Registry {
        Registry::hosted(self.http, USER, PASSWORD)
    }

    /// `path` is what follows `/api/v1/`.
    pub fn post(&self, path: &str, body: &Value) {
        client::succeed(self.request(Method::POST, path).body(body.to_string()));
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        client::request(method, &format!("{}/api/v1/{path}", self.url()))
            .bearer_auth(&self.token)
            .header("content-type", "application/json")
    }
}

/// Sends a request that has to succeed once it is no longer answered with `early`.
fn patiently(early: u16, request: impl Fn() -> RequestBuilder) -> Response {
    for _ in 0..600 {
        let reply = request().send().unwrap();
        if reply.status() != early {
            assert!(reply.status().is_success(), "{}", reply.text().unwrap());
            return reply;
        }
        thread::sleep(Duration::from_millis(100));
    }
    client::succeed(request())
}

fn install(home: &Path, config: &str) {
    // Gitea's git hooks run the program again, and its user may not see into this checkout.
    let program = tools::find("gitea").expect("gitea is not installed");
    let program = fs::canonicalize(program).unwrap();
    if fs::hard_link(&program, home.join("gitea")).is_err() {
        tools::run(Command::new("cp").arg(&program).arg(home.join("gitea")));
    }
    fs::write(home.join("app.ini"), config).unwrap();
    // Left to itself, Gitea spends seconds on an RSA host key.
    if tools::find("ssh-keygen").is_some() {
        let arguments = ["-q", "-t", "ed25519", "-N", "", "-f"];
        let mut keygen = tools::command("ssh-keygen");
        tools::run(keygen.args(arguments).arg(home.join("host-key")));
    }
    // Gitea does not run as root.
    if rustix::process::geteuid().is_root() {
        let paths = [".", "app.ini", "host-key"].map(|name| home.join(name));
        for path in paths.iter().filter(|path| path.exists()) {
            chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
    }
}

fn config(http: SocketAddr, ssh: SocketAddr) -> String {
    let (http_port, ssh_port) = (http.port(), ssh.port());
    format!(
        "[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {http_port}
ROOT_URL = http://{http}/
LOCAL_ROOT_URL = http://{http}/
OFFLINE_MODE = true
START_SSH_SERVER = true
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = {ssh_port}
SSH_SERVER_HOST_KEYS = ../host-key
BUILTIN_SSH_SERVER_USER = git
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$100$32
[oauth2]
JWT_SIGNING_ALGORITHM = ES256
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[log]
LEVEL = Warn
"
    )
}
