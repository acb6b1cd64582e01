//! A GitOps repository of a realistic size and shape, the same on every run.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempDir;
use towpath_testkit::git_http::GitHttp;
use towpath_testkit::repo::hermetic_git;

use crate::tools::stdout;

pub(super) const FILES: usize = 10_000;
pub(super) const COMMITS: usize = 2_000;
/// The file that every contender changes.
pub(super) const TARGET: &str = "teams/team-00/service-000/dev/values.yaml";

const ENVIRONMENTS: [&str; 4] = ["dev", "staging", "prod-eu", "prod-us"];
const KINDS: [&str; 5] = ["values", "deployment", "service", "config", "kustomization"];
const SERVICES_PER_TEAM: usize = 20;

/// Serves copies of one generated repository, and has room for those who work on them.
pub(super) struct Forge {
    pub(super) server: GitHttp,
    origin: PathBuf,
    root: TempDir,
}

impl Forge {
    pub(super) fn generate(files: usize) -> Result<Self> {
        eprintln!("generating {files} files and {COMMITS} commits");
        let root = TempDir::with_prefix("towpath-bench-")?;
        Ok(Self {
            origin: generate(root.path(), files)?,
            server: GitHttp::serve(&root),
            root,
        })
    }

    pub(super) fn copy(&self, name: &str) -> Result<Repository> {
        let name = format!("{name}.git");
        let path = self.root.path().join(&name);
        git(
            &self.origin,
            &["clone", "--bare", ".", &format!("../{name}")],
        )?;
        git(&path, &["config", "uploadpack.allowFilter", "true"])?;
        // It would start in the background, during some other contender's turn.
        git(&path, &["config", "receive.autoGC", "false"])?;
        let url = self.server.url(&name);
        Ok(Repository { url, path })
    }

    /// A new, empty one.
    pub(super) fn folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.root.path().join(name);
        fs::create_dir(&path)?;
        Ok(path)
    }
}

/// Where one service has its files for dev.
pub(super) fn dev_folder(service: usize) -> String {
    let team = service / SERVICES_PER_TEAM;
    format!("teams/team-{team:02}/service-{service:03}/dev")
}

/// Returns the path of a bare repository, packed as a forge would keep it.
fn generate(root: &Path, count: usize) -> Result<PathBuf> {
    let stream = root.join("history.fast-import");
    let mut out = BufWriter::new(File::create(&stream)?);
    for commit in 0..COMMITS {
        let time = 1_700_000_000 + commit * 1_800;
        writeln!(
            out,
            "commit refs/heads/main\ncommitter CI <ci@example.com> {time} +0000"
        )?;
        writeln!(out, "data <<END\nRelease {commit}\nEND")?;
        // Each later commit updates one environment of one service; the prime scatters them.
        let first = commit * 7_919 * KINDS.len() % count;
        for index in if commit == 0 {
            0..count
        } else {
            first..first + 2
        } {
            let (path, content) = file(index, commit);
            writeln!(
                out,
                "M 100644 inline {path}\ndata {}\n{content}",
                content.len()
            )?;
        }
    }
    out.flush()?;

    let origin = root.join("origin.git");
    git(root, &["init", "--bare", "-b", "main", "origin.git"])?;
    stdout(
        hermetic_git()
            .current_dir(&origin)
            .arg("fast-import")
            .stdin(File::open(stream)?),
    )?;
    git(&origin, &["repack", "-adf"])?;
    let files = git(&origin, &["ls-tree", "-r", "main"])?.lines().count();
    let commits = git(&origin, &["rev-list", "main"])?.lines().count();
    ensure!(
        (files, commits) == (count, COMMITS),
        "generated {files} files and {commits} commits"
    );
    Ok(origin)
}

fn file(index: usize, release: usize) -> (String, String) {
    let kind = KINDS[index % KINDS.len()];
    let environment = ENVIRONMENTS[index / KINDS.len() % ENVIRONMENTS.len()];
    let number = index / KINDS.len() / ENVIRONMENTS.len();
    let team = format!("team-{:02}", number / SERVICES_PER_TEAM);
    let name = format!("service-{number:03}");
    let metadata = format!("metadata:\n  name: {name}\n  namespace: {team}-{environment}\n");
    let content = match kind {
        "values" => format!(
            "# {name} in {environment}
replicaCount: 2
image:
  repository: registry.example/{team}/{name}
  tag: 1.{release}.0
  pullPolicy: IfNotPresent
ingress:
  enabled: true
  host: {name}.{environment}.example.com
resources:
  requests:
    cpu: 100m
    memory: 128Mi
"
        ),
        "deployment" => format!(
            "apiVersion: apps/v1
kind: Deployment
{metadata}spec:
  selector:
    matchLabels:
      app: {name}
  template:
    metadata:
      labels:
        app: {name}
    spec:
      containers:
        - name: app
          image: registry.example/{team}/{name}:1.{release}.0
          readinessProbe:
            httpGet:
              path: /healthz
              port: 8080
"
        ),
        "service" => format!(
            "apiVersion: v1\nkind: Service\n{metadata}spec:\n  selector:\n    app: {name}\n  \
             ports:\n    - port: 80\n      targetPort: 8080\n"
        ),
        "config" => format!(
            "apiVersion: v1\nkind: ConfigMap\n{metadata}data:\n  LOG_LEVEL: info\n  \
             DATABASE_HOST: {name}.db.{environment}.example.com\n"
        ),
        _ => format!(
            "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n{metadata}\
             resources:\n  - deployment.yaml\n  - service.yaml\n  - config.yaml\n"
        ),
    };
    (
        format!("teams/{team}/{name}/{environment}/{kind}.yaml"),
        content,
    )
}

/// One contender's copy.
pub(super) struct Repository {
    pub(super) url: String,
    pub(super) path: PathBuf,
}

impl Repository {
    pub(super) fn ask(&self, args: &[&str]) -> Result<String> {
        git(&self.path, args)
    }

    pub(super) fn tree(&self, branch: &str) -> Result<String> {
        self.ask(&["rev-parse", &format!("{branch}^{{tree}}")])
    }

    /// Changes with each push, and is quick enough to watch.
    pub(super) fn loose_tip(&self) -> Option<String> {
        fs::read_to_string(self.path.join("refs/heads/main")).ok()
    }

    /// Checks that `work` adds one commit, which changes nothing but the image tag in [`TARGET`].
    pub(super) fn expect_release<T>(
        &self,
        tag: &str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let ask = |args: &[&str]| self.ask(args);
        let target = format!("main:{TARGET}");
        let (base, before) = (ask(&["rev-parse", "main"])?, ask(&["show", &target])?);
        let result = work()?;
        let url = &self.url;
        ensure!(
            ask(&["rev-parse", "main^"])? == base,
            "{url} did not gain exactly one commit"
        );
        let changed = ask(&["diff", "--name-only", &base, "main"])?;
        ensure!(changed == TARGET, "the commit in {url} changed:\n{changed}");
        let after = ask(&["show", &target])?;
        ensure!(
            after == with_tag(&before, tag),
            "{TARGET} in {url} became:\n{after}"
        );
        Ok(result)
    }
}

pub(super) fn with_tag(values: &str, tag: &str) -> String {
    let lines = values
        .split('\n')
        .map(|line| match line.starts_with("  tag: ") {
            true => format!("  tag: {tag}"),
            false => line.to_owned(),
        });
    Vec::from_iter(lines).join("\n")
}

pub(super) fn git(directory: &Path, args: &[&str]) -> Result<String> {
    stdout(hermetic_git().current_dir(directory).args(args))
}
