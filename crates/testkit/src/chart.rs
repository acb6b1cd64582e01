//! Helm charts and chart repositories, made with the program `helm`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::tools;

const CONFIG_MAP: &str = "apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
data:
  version: {{ .Chart.Version | quote }}
  greeting: {{ .Values.greeting | quote }}
";

/// Writes `{name}-{version}.tgz` into `directory`. The chart renders one ConfigMap, which holds
/// its `version` and the value `greeting`.
pub fn package(directory: &Path, name: &str, version: &str) -> PathBuf {
    let scratch = TempDir::new().unwrap();
    let source = scratch.path().join(name);
    fs::create_dir_all(source.join("templates")).unwrap();
    let chart = format!("apiVersion: v2\nname: {name}\nversion: \"{version}\"\n");
    fs::write(source.join("Chart.yaml"), chart).unwrap();
    fs::write(source.join("values.yaml"), "greeting: hello\n").unwrap();
    fs::write(source.join("templates/configmap.yaml"), CONFIG_MAP).unwrap();
    let mut helm = helm(scratch.path());
    helm.arg("package").arg(source);
    tools::run(helm.arg("--destination").arg(directory));
    directory.join(format!("{name}-{version}.tgz"))
}

/// Writes the `index.yaml` of the archives in `directory`, with relative URLs.
/// [`StandIn::files`](crate::StandIn::files) serves the result.
pub fn index(directory: &Path) {
    let home = TempDir::new().unwrap();
    tools::run(helm(home.path()).args(["repo", "index"]).arg(directory));
}

/// A `helm` that knows nothing of the user's settings.
pub(crate) fn helm(home: &Path) -> Command {
    let mut helm = tools::command("helm");
    helm.env_clear().env("HOME", home);
    helm
}
