//! The fixtures, as the real clients see them.

use std::fs;
use std::process::Command;

use tempfile::TempDir;
use towpath_testkit::{Gitea, Image, Registry, tools};

#[test]
fn crane_reads_a_pushed_image() {
    if !tools::require(&["crane"]) {
        return;
    }
    let registry = Registry::crane();
    let image = Image::new("1.0").platforms(&["linux/amd64", "linux/arm64/v8"]);
    let digest = registry.push("acme/app", &image.created("2024-05-06T07:08:09Z"));

    let home = TempDir::new().unwrap();
    let crane = |arguments: &[&str]| {
        let mut crane = tools::command("crane");
        crane.env_clear().env("HOME", home.path()).args(arguments);
        tools::run(crane.arg(format!("{}/acme/app:1.0", registry.host())))
    };
    assert_eq!(crane(&["digest"]), digest);
    let config = crane(&["config", "--platform", "linux/arm64/v8"]);
    assert!(config.contains("2024-05-06T07:08:09Z"), "{config}");
}

#[test]
fn gitea_takes_a_push_over_ssh_and_guards_a_protected_branch() {
    if !tools::require(&["gitea", "ssh", "ssh-keygen"]) {
        return;
    }
    let gitea = Gitea::shared();
    gitea.create_repo("guarded", true);
    let home = TempDir::new().unwrap();
    let mut keygen = tools::command("ssh-keygen");
    keygen.args(["-q", "-t", "ed25519", "-N", "", "-f", "key"]);
    tools::run(keygen.current_dir(&home));
    gitea.add_ssh_key(&fs::read_to_string(home.path().join("key.pub")).unwrap());

    let git = |arguments: &str| -> Command {
        let ssh = "ssh -F none -i key -o StrictHostKeyChecking=no -o UserKnownHostsFile=hosts";
        let mut git = tools::command("git");
        git.env_clear()
            .env("PATH", tools::path_env())
            .env("GIT_SSH_COMMAND", ssh)
            .current_dir(&home)
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(arguments.split(' '));
        git
    };
    let push = format!("push {} main", gitea.ssh_url("guarded"));
    tools::run(&mut git("init -b main"));
    tools::run(&mut git("commit --allow-empty -m one"));
    tools::run(&mut git(&push));

    gitea.protect_branch("guarded", "main");
    tools::run(&mut git("commit --allow-empty -m two"));
    let refusal = String::from_utf8(git(&push).output().unwrap().stderr).unwrap();
    assert!(refusal.contains("protected branch"), "{refusal}");
}
