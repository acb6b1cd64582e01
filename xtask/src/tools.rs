//! Outside programs for tests and benchmarks, installed from conda-forge into `.tools`.
//!
//! `.tools/bin` holds links to the wanted programs and nothing else: the packages bring their own
//! `git` and `openssl` along, and those must not hide the system's.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
pub(crate) use towpath_testkit::tools::path_env;

struct Tool {
    program: &'static str,
    package: &'static str,
    /// Arguments, and what the right program prints for them. Another may go by the same name.
    probe: (&'static str, &'static str),
}

const TOOLS: [Tool; 19] = [
    Tool {
        program: "cargo-deny",
        package: "cargo-deny=0.19",
        probe: ("--version", "cargo-deny 0.19"),
    },
    Tool {
        program: "crane",
        package: "crane",
        probe: ("registry", "serve"),
    },
    Tool {
        program: "cue",
        package: "cue",
        probe: ("version", "cue version"),
    },
    Tool {
        program: "etcd",
        package: "etcd=3.4",
        probe: ("--version", "Version: 3."),
    },
    Tool {
        program: "flux",
        package: "flux=2.8",
        probe: ("--version", "flux version 2."),
    },
    Tool {
        program: "gitea",
        package: "gitea=1.25",
        probe: ("--version", "version 1.25"),
    },
    Tool {
        program: "go",
        package: "go-nocgo",
        // The first release that builds for WASI.
        probe: ("list -f {{context.ReleaseTags}} errors", "go1.21"),
    },
    Tool {
        program: "gofmt",
        package: "go-nocgo",
        probe: ("-h", "usage: gofmt"),
    },
    Tool {
        program: "helm",
        package: "kubernetes-helm=4",
        probe: ("version", "\"v4."),
    },
    Tool {
        program: "kube-apiserver",
        package: "kubernetes-server=1.34",
        probe: ("--version", "Kubernetes v1."),
    },
    Tool {
        program: "kube-controller-manager",
        package: "kubernetes-server=1.34",
        probe: ("--version", "Kubernetes v1."),
    },
    Tool {
        program: "kubectl",
        package: "kubernetes-client=1.34",
        // Older ones take YAML that starts with a brace for JSON.
        probe: ("version --client", "Client Version: v1.34"),
    },
    Tool {
        program: "kustomize",
        package: "kustomize=5",
        probe: ("version", "v5."),
    },
    Tool {
        program: "node",
        package: "nodejs=22",
        // ESLint needs a version in which modules can be required.
        probe: ("--print process.features.require_module", "true"),
    },
    Tool {
        program: "npm",
        package: "nodejs=22",
        probe: ("help", "npm run"),
    },
    Tool {
        program: "oras",
        package: "oras=1",
        probe: ("push --help", "oras push"),
    },
    Tool {
        program: "prometheus",
        package: "prometheus",
        probe: ("--version", "prometheus, version"),
    },
    Tool {
        program: "tofu",
        package: "opentofu=1",
        probe: ("version", "OpenTofu v1."),
    },
    Tool {
        program: "yq",
        package: "go-yq=4",
        probe: ("--version", "mikefarah"),
    },
];

const INSTALLERS: [&str; 3] = ["micromamba", "mamba", "conda"];

pub(crate) fn names() -> [&'static str; TOOLS.len()] {
    TOOLS.map(|tool| tool.program)
}

/// Installs those of `programs` that are missing, so that all are on [`path_env`].
pub(crate) fn ensure(programs: &[&str]) -> Result<()> {
    let mut missing = Vec::new();
    for program in programs {
        let tool = TOOLS.iter().find(|tool| tool.program == *program);
        let tool = tool.with_context(|| format!("no package is known for {program}"))?;
        if !tool.works() {
            missing.push(tool);
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = missing.iter().map(|tool| tool.program).collect();
    install(&missing).with_context(|| format!("cannot install {}", names.join(", ")))
}

pub(crate) fn workspace() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// The cargo that started this, in the workspace and with the tools on its `PATH`.
pub(crate) fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(workspace()).env("PATH", path_env());
    // `cargo run` set these for xtask. Build scripts that watch them would run again.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    cargo
}

/// Runs `command`, which has to succeed.
pub(crate) fn stdout(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{stderr}");
    Ok(String::from_utf8(output.stdout)?.trim_end().to_owned())
}

impl Tool {
    fn works(&self) -> bool {
        let (arguments, expected) = self.probe;
        let mut command = Command::new(self.program);
        command.args(arguments.split(' '));
        let output = command.env("PATH", path_env()).output();
        output.is_ok_and(|output| {
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).contains(expected)
        })
    }
}

fn install(tools: &[&Tool]) -> Result<()> {
    let installer = INSTALLERS.iter().find_map(towpath_process::find);
    let installer = installer.context("none of micromamba, mamba and conda is on PATH")?;
    let root = workspace().join(".tools");
    let packages: Vec<_> = tools.iter().map(|tool| tool.package).collect();
    eprintln!("installing {} into .tools", packages.join(" "));

    let prefix = root.join("conda");
    let exists = prefix.join("conda-meta").is_dir();
    let status = Command::new(&installer)
        .arg(if exists { "install" } else { "create" })
        .args(["--yes", "--quiet"])
        .args(["--override-channels", "--channel", "conda-forge"])
        .arg("--prefix")
        .arg(&prefix)
        .args(packages)
        .status()?;
    ensure!(status.success(), "{} failed", installer.display());

    fs::create_dir_all(root.join("bin"))?;
    for Tool { program, .. } in tools {
        let target = PathBuf::from("../conda/bin").join(program);
        relink(&target, &root.join("bin").join(program))?;
    }
    for tool in tools {
        ensure!(tool.works(), "the new {} does not run", tool.program);
    }
    Ok(())
}

fn relink(target: &Path, link: &Path) -> io::Result<()> {
    if link.is_symlink() {
        fs::remove_file(link)?;
    }
    symlink(target, link)
}
