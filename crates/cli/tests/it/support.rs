//! A user with an empty home, and the manifests that most tests share.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;
pub(crate) use towpath_testkit::eventually;
use towpath_testkit::repo::Repo;
use towpath_testkit::tools;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_towpath");

pub(crate) struct User {
    home: TempDir,
    env: Vec<(String, OsString)>,
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl User {
    pub(crate) fn new() -> Self {
        let user = Self {
            home: TempDir::new().unwrap(),
            env: Vec::new(),
        };
        user.write(
            ".gitconfig",
            "[user]\nname = Test\nemail = test@example.com\n",
        );
        user
    }

    /// With these documents as `towpath.yaml`.
    pub(crate) fn with(documents: &[&str]) -> Self {
        let user = Self::new();
        user.declare(documents);
        user
    }

    pub(crate) fn declare(&self, documents: &[&str]) {
        self.write("towpath.yaml", documents.join("\n---\n"));
    }

    pub(crate) fn set_env(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.push((name.to_owned(), value.into()));
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Puts a shell script first on this user's `PATH`.
    pub(crate) fn install(&self, name: &str, script: &str) {
        self.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(
            self.path("bin").join(name),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
    }

    /// Makes a folder of the checkout appear in this user's home.
    pub(crate) fn link(&self, folder: &str) {
        let checkout = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
        symlink(checkout.join(folder), self.path(folder)).unwrap();
    }

    /// A file's permission bits.
    pub(crate) fn mode(&self, path: &str) -> u32 {
        fs::metadata(self.path(path)).unwrap().permissions().mode() & 0o777
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn program(&self, program: &str) -> Command {
        let mut path = self.path("bin:").into_os_string();
        path.push(tools::path_env());
        let mut command = Command::new(program);
        command
            .env_clear()
            .current_dir(self.home.path())
            .stdin(Stdio::null());
        command
            .env("HOME", self.home.path())
            .env("PATH", path)
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
            .envs(self.env.clone())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub(crate) fn start(&self, arguments: &str) -> Child {
        self.program(BINARY)
            .args(arguments.split_whitespace())
            .spawn()
            .unwrap()
    }

    pub(crate) fn run(&self, arguments: &str) -> Ran {
        finish(self.start(arguments))
    }

    #[track_caller]
    pub(crate) fn ok(&self, arguments: &str) -> Ran {
        self.run(arguments).exits(0)
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Value {
        self.ok(&format!("{arguments} -o json")).json()
    }

    /// Runs the command with `input` on standard input.
    pub(crate) fn pipe(&self, input: &str, arguments: &[&str]) -> Ran {
        self.write("input", input);
        let input = fs::File::open(self.path("input")).unwrap();
        finish(
            self.program(BINARY)
                .args(arguments)
                .stdin(input)
                .spawn()
                .unwrap(),
        )
    }

    /// Runs steps on the folder `work`.
    pub(crate) fn steps(&self, steps: &str) -> Ran {
        fs::create_dir_all(self.path("work")).unwrap();
        self.write("steps.yaml", steps);
        let manifests = if self.path("towpath.yaml").exists() {
            "-f towpath.yaml"
        } else {
            ""
        };
        self.run(&format!(
            "steps run steps.yaml --dir work -o json {manifests}"
        ))
    }

    /// The versions that the first subscription offers, the best first.
    #[track_caller]
    pub(crate) fn discover(&self) -> Vec<String> {
        let version = |found: &Value| {
            let found = found.as_object().unwrap().values().next().unwrap();
            ["tag", "version", "message"]
                .iter()
                .find_map(|key| found[key].as_str())
                .unwrap()
                .to_owned()
        };
        items(&self.json("refresh")[0]["subscriptions"][0]["versions"])
            .iter()
            .map(version)
            .collect()
    }

    /// What each Stage runs, by the Freight's summary.
    pub(crate) fn running(&self) -> Vec<String> {
        let slots = items(&self.json("status"))
            .into_iter()
            .flat_map(|stage| items(&stage["freight"]));
        slots
            .map(|slot| {
                slot["current"]["summary"]
                    .as_str()
                    .unwrap_or("-")
                    .to_owned()
            })
            .collect()
    }

    /// What `validate` finds, each as `line:column severity message`.
    pub(crate) fn findings(&self) -> Vec<String> {
        let show = |found: &Value| {
            let [line, column, severity, message] =
                ["line", "column", "severity", "message"].map(|key| &found[key]);
            format!("{line}:{column} {severity} {message}").replace('"', "")
        };
        let found = self.run("validate -o json").json();
        items(&found["diagnostics"]).iter().map(show).collect()
    }

    /// The newest first.
    pub(crate) fn phases(&self, stage: &str) -> Vec<String> {
        column(&self.json(&format!("history {stage}")), "phase")
    }

    /// Fails if `secret` is in the state or the cache.
    #[track_caller]
    pub(crate) fn assert_nothing_holds(&self, secret: &str) {
        for (path, content) in [".towpath", ".cache"]
            .iter()
            .flat_map(|folder| tree(&self.path(folder)))
        {
            assert!(
                !String::from_utf8_lossy(&content).contains(secret),
                "{path}"
            );
        }
    }
}

pub(crate) fn finish(child: Child) -> Ran {
    let Output {
        status,
        stdout,
        stderr,
    } = child.wait_with_output().unwrap();
    Ran {
        code: status.code(),
        stdout: String::from_utf8(stdout).unwrap(),
        stderr: String::from_utf8(stderr).unwrap(),
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn prints(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text),
            "no {text:?} in:\n{}",
            self.stdout
        );
        self
    }

    /// On standard error.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "no {text:?} in:\n{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub(crate) fn hides(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} in:\n{self:#?}"
        );
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

pub(crate) fn items(list: &Value) -> Vec<Value> {
    list.as_array().unwrap().clone()
}

pub(crate) fn column(list: &Value, key: &str) -> Vec<String> {
    items(list)
        .iter()
        .map(|item| item[key].as_str().unwrap().to_owned())
        .collect()
}

/// Every file under `root`, by its path from there. Links are left out.
pub(crate) fn tree(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(root).into_iter().flatten().map(Result::unwrap) {
        let (name, kind) = (
            entry.file_name().display().to_string(),
            entry.file_type().unwrap(),
        );
        if kind.is_dir() {
            files.extend(
                tree(&entry.path())
                    .into_iter()
                    .map(|(path, content)| (format!("{name}/{path}"), content)),
            );
        } else if kind.is_file() {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

/// The subjects on a branch of the remote, the newest first.
pub(crate) fn log(repo: &Repo, branch: &str) -> Vec<String> {
    repo.git(&["fetch", "--force", "origin"]);
    repo.git(&["log", "--format=%s", &format!("origin/{branch}")])
        .lines()
        .map(str::to_owned)
        .collect()
}

/// A repository whose `values.yaml` has one line for each of dev, staging and prod.
pub(crate) fn deploy_repo() -> Repo {
    let repo = Repo::new();
    repo.commit(
        "start",
        &[("values.yaml", "dev: v0\nstaging: v0\nprod: v0\n")],
    );
    repo
}

pub(crate) fn resource(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "apiVersion: kargo.akuity.io/v1alpha1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {spec}"
    )
}

/// The Warehouse `app`, with one subscription.
pub(crate) fn warehouse(subscription: &str) -> String {
    resource(
        "Warehouse",
        "app",
        &format!("{{subscriptions: [{subscription}]}}"),
    )
}

/// A Warehouse that is never refreshed, and Freight called after each of `tags`, oldest first.
pub(crate) fn releases(name: &str, tags: &[&str]) -> String {
    let spec = format!(
        "{{interval: 24h, freightCreationPolicy: Manual, subscriptions: [git: {{repoURL: '{}', commitSelectionStrategy: SemVer}}]}}",
        empty_repository()
    );
    let freight = tags.iter().map(|tag| {
        format!(
            "\n---\napiVersion: towpath.dev/v1alpha1\nkind: Freight\nalias: {name}-{tag}\norigin: {{name: {name}}}\n\
             images: [{{repoURL: registry.example/{name}, tag: '{tag}'}}]"
        )
    });
    resource("Warehouse", name, &spec) + &freight.collect::<String>()
}

fn empty_repository() -> &'static str {
    static PATH: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        let path = format!("{}/empty.git", env!("CARGO_TARGET_TMPDIR"));
        tools::run(towpath_testkit::repo::hermetic_git().args(["init", "--bare", &path]));
        path
    });
    &PATH
}

/// A Stage fed by the Warehouse `app`. `steps` is a YAML list in block style.
pub(crate) fn stage(name: &str, sources: &str, steps: &str) -> String {
    stage_requesting(
        name,
        &format!("{{origin: {{kind: Warehouse, name: app}}, sources: {{{sources}}}}}"),
        steps,
    )
}

pub(crate) fn stage_requesting(name: &str, requests: &str, steps: &str) -> String {
    let steps: String = steps
        .lines()
        .map(|line| format!("\n        {line}"))
        .collect();
    resource(
        "Stage",
        name,
        &format!(
            "\n  requestedFreight: [{requests}]\n  promotionTemplate:\n    spec:\n      steps:{steps}"
        ),
    )
}

pub(crate) fn auto(stages: &str) -> String {
    resource(
        "ProjectConfig",
        "default",
        &format!(
            "{{promotionPolicies: [{{stageSelector: {{name: '{stages}'}}, autoPromotionEnabled: true}}]}}"
        ),
    )
}

pub(crate) fn clone(url: &str) -> String {
    format!(
        "- {{uses: git-clone, config: {{repoURL: '{url}', checkout: [{{branch: main, path: src}}]}}}}\n"
    )
}

pub(crate) const UPDATE: &str = "\
- uses: yaml-update
  config: {path: src/values.yaml, updates: [{key: '${{ ctx.stage }}', value: '${{ imageFrom().Tag }}'}]}
";
pub(crate) const COMMIT: &str = "- {uses: git-commit, as: commit, config: {path: src, message: '${{ ctx.stage }} ${{ imageFrom().Tag }}'}}\n";
pub(crate) const PUSH: &str = "- {uses: git-push, as: push, config: {path: src}}\n";
pub(crate) const NO_OP: &str = "- uses: compose-output\n";

/// Sets the Stage's line in a [`deploy_repo`] to the Freight's tag.
pub(crate) fn set_tag(url: &str) -> String {
    clone(url) + UPDATE + COMMIT + PUSH
}

/// A user with the releases v1 and v2, and the Stage `dev` with these steps.
pub(crate) fn dev_with(steps: &str) -> User {
    User::with(&[
        &releases("app", &["v1", "v2"]),
        &stage("dev", "direct: true", steps),
    ])
}

pub(crate) fn secret(name: &str, kind: &str, data: &Value) -> String {
    format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: {name}, labels: {{kargo.akuity.io/cred-type: {kind}}}}}\nstringData: {data}"
    )
}

/// A user with these files in the folder `work`.
pub(crate) fn with_files(files: &[(&str, &str)]) -> User {
    let user = User::new();
    files
        .iter()
        .for_each(|(path, content)| user.write(&format!("work/{path}"), content));
    user
}

/// The files under a folder of `work`.
pub(crate) fn written(user: &User, folder: &str) -> Vec<String> {
    tree(&user.path("work").join(folder)).into_keys().collect()
}

/// Runs `command`, and kills it from the remote's `hook`.
pub(crate) fn kill_in(hook: &str, repo: &Repo, user: &User, command: &str) {
    let pid = user.path("pid").display().to_string();
    repo.hook(
        hook,
        &format!("until [ -s '{pid}' ]; do sleep 0.01; done; kill -9 $(cat '{pid}'); exit 1"),
    );
    let child = user.start(command);
    user.write("pid", child.id().to_string());
    assert_eq!(finish(child).code, None);
    repo.hook(hook, "exit 0");
}

/// As [`kill_in`], for the first promotion to `dev`.
pub(crate) fn killed_in(hook: &str, repo: &Repo, user: &User, command: &str) {
    kill_in(hook, repo, user, command);
    assert_eq!(user.phases("dev"), ["Running"]);
    assert_eq!(user.running(), ["-"]);
}

/// For documents whose `metadata` is in flow style.
pub(crate) fn within(project: &str, documents: &str) -> String {
    documents.replace(
        "metadata: {",
        &format!("metadata: {{namespace: {project}, "),
    )
}
