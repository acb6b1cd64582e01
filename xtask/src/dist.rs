//! `cargo xtask dist`: the archive of a release, which is then unpacked elsewhere and tried.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::release::target_folder;
use crate::tools::{self, stdout};

const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/towpath"),
    ("fish", "share/fish/vendor_completions.d/towpath.fish"),
    ("zsh", "share/zsh/site-functions/_towpath"),
];
const DOCS: &str = "share/doc/towpath";
const NOTICES: [&str; 4] = ["LICENSE", "LICENCE", "COPYING", "NOTICE"];

pub(crate) fn run(towpath: &Path) -> Result<()> {
    let (version, arch) = (env!("CARGO_PKG_VERSION"), env::consts::ARCH);
    let name = format!("towpath-{version}-{arch}-{}", env::consts::OS);
    let scratch = TempDir::with_prefix("towpath-dist-")?;
    lay_out(towpath, &scratch.path().join(&name))?;

    let folder = target_folder()?.join("dist");
    fs::create_dir_all(&folder)?;
    let archive = format!("{name}.tar.gz");
    // The same files give the same archive.
    let fixed = "--sort=name --owner=0 --group=0 --numeric-owner --mtime=@0 --mode=go=rX";
    let mut tar = Command::new("tar");
    (tar.current_dir(&folder).args(fixed.split(' '))).args(["-czf", &archive, "-C"]);
    stdout(tar.arg(scratch.path()).arg(&name))?;
    let sum = stdout(Command::new("sha256sum").current_dir(&folder).arg(&archive))?;
    fs::write(folder.join(format!("{archive}.sha256")), sum + "\n")?;

    try_out(&folder.join(&archive))?;
    println!("{}", folder.join(archive).display());
    Ok(())
}

/// As under `/usr/local`.
fn lay_out(towpath: &Path, root: &Path) -> Result<()> {
    let place = |path: &str| -> Result<PathBuf> {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        Ok(path)
    };
    fs::copy(towpath, place("bin/towpath")?)?;
    for (shell, path) in COMPLETIONS {
        let script = stdout(Command::new(towpath).args(["completions", shell]))?;
        fs::write(place(path)?, script + "\n")?;
    }
    stdout(
        Command::new(towpath)
            .arg("man")
            .arg(root.join("share/man/man1")),
    )?;
    let manual = "ls-files LICENSE README.md charts docs examples";
    let mut git = Command::new("git");
    for name in stdout(git.current_dir(tools::workspace()).args(manual.split(' ')))?.lines() {
        fs::copy(
            tools::workspace().join(name),
            place(&format!("{DOCS}/{name}"))?,
        )?;
    }
    Ok(fs::write(
        place(&format!("{DOCS}/THIRD-PARTY"))?,
        notices()?,
    )?)
}

/// The licences of the crates that are built in, each text once.
fn notices() -> Result<String> {
    let cargo = |arguments: &str| stdout(tools::cargo().args(arguments.split(' ')));
    let used = cargo("tree --locked --package towpath --edges normal --prefix none --format {p}")?;
    let host = stdout(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let metadata = cargo(&format!(
        "metadata --locked --format-version 1 --filter-platform {host}"
    ))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let mut users = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"].as_array().context("no packages")? {
        let text = |key: &str| package[key].as_str().unwrap_or_default();
        let title = format!("{} v{}", text("name"), text("version"));
        let is_it = |line: &str| line.split(" (").next() == Some(&title);
        if package["source"].is_null() || !used.lines().any(is_it) {
            continue;
        }
        let mut texts = licence_files(&Path::new(text("manifest_path")).with_file_name(""))?;
        if texts.is_empty() {
            texts.push(format!("Licensed under {}.", text("license")));
        }
        for text in texts {
            users.entry(text).or_default().push(title.clone());
        }
    }
    let section =
        |(text, users): (String, Vec<_>)| format!("=== {}\n\n{text}\n\n", users.join(", "));
    Ok(users.into_iter().map(section).collect())
}

fn licence_files(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_file() && NOTICES.iter().any(|it| name.to_uppercase().starts_with(it)) {
            texts.push(String::from_utf8_lossy(&fs::read(&path)?).trim().to_owned());
        }
    }
    Ok(texts)
}

fn try_out(archive: &Path) -> Result<()> {
    let home = TempDir::with_prefix("towpath-dist-")?;
    let mut tar = Command::new("tar");
    stdout(
        tar.current_dir(&home)
            .args(["--strip-components=1", "-xzf"])
            .arg(archive),
    )?;
    let mut demo = Command::new(home.path().join("bin/towpath"));
    (demo.arg("demo").current_dir(&home).env_clear())
        .env("HOME", home.path())
        .env("PATH", env::var_os("PATH").unwrap_or_default());
    stdout(&mut demo)?;
    let has_run = home.path().join("towpath-demo/towpath.yaml").exists();
    ensure!(has_run, "the demo has left no manifests");
    Ok(())
}
