use std::fs;
use std::io::Read;

use towpath_testkit::repo::hermetic_git;
use towpath_testkit::tools;

use super::terminal::{answer, terminal};
use crate::support::*;

#[test]
fn the_demo_needs_only_git_and_leaves_files_to_go_on_with() {
    let mut user = User::new();
    user.install(
        "git",
        &format!("exec '{}' \"$@\"", tools::find("git").unwrap().display()),
    );
    user.set_env("PATH", user.path("bin"));
    user.write(
        ".gitconfig",
        "[commit]\ngpgsign = true\n[init]\ndefaultBranch = trunk\n",
    );
    user.ok("demo")
        .prints("+  tag: v1.1.0    # set by Towpath")
        .prints("Promote ferry v1.1.0 to prod")
        .says("may not enter prod");
    user.run("demo towpath-demo").exits(2).says("is not empty");

    for arguments in [["tag", "v1.2.0", "HEAD"], ["push", "origin", "v1.2.0"]] {
        tools::run(
            hermetic_git()
                .current_dir(user.path("towpath-demo/app"))
                .args(arguments),
        );
    }
    let run = user
        .program(BINARY)
        .current_dir(user.path("towpath-demo"))
        .arg("run")
        .spawn()
        .unwrap();
    finish(run).exits(0).prints("(ferry@v1.2.0) to dev");
}

#[test]
fn every_command_that_prints_data_prints_json_and_yaml() {
    let user = dev_with(NO_OP);
    let commands = [
        "validate",
        "doctor",
        "refresh",
        "adopt dev --freight v1",
        "plan dev",
        "promote dev",
        "run",
    ];
    let listings = [
        "status",
        "history dev",
        "explain dev",
        "diff dev dev",
        "get freight",
        "get Stages",
        "get promotions",
        "steps list",
        "steps describe copy",
    ];
    let read_yaml = |command: &str| {
        let documents =
            towpath_edit::yaml::read(&user.ok(&format!("{command} -o yaml")).stdout).unwrap();
        documents[0].to_json()
    };
    for command in commands {
        assert_eq!(
            user.json(command).is_array(),
            read_yaml(command).is_array(),
            "{command}"
        );
    }
    for command in listings {
        assert_eq!(user.json(command), read_yaml(command), "{command}");
    }
}

#[test]
fn on_a_terminal_promote_shows_a_coloured_diff_and_asks() {
    if !tools::require(&["script"]) {
        return;
    }
    let repo = deploy_repo();
    let mut user = dev_with(&set_tag(&repo.url()));
    user.ok("plan dev").hides("\u{1b}");
    answer(terminal(&user, "promote dev"), "n\n")
        .exits(1)
        .prints("\u{1b}[32m+dev: v2")
        .prints("[y/N]");
    assert_eq!(user.phases("dev"), [""; 0]);

    user.set_env("NO_COLOR", "1");
    answer(terminal(&user, "promote dev"), "y\n")
        .exits(0)
        .prints("\n+dev: v2")
        .hides("\u{1b}[32m");
    answer(terminal(&user, "promote dev --freight v1 --yes"), "")
        .exits(0)
        .hides("[y/N]");
    assert_eq!(log(&repo, "main"), ["dev v1", "dev v2", "start"]);
}

#[test]
fn manifests_and_state_are_found_from_below_in_a_checkout() {
    let user = dev_with(NO_OP);
    ["deep/down", ".git"]
        .iter()
        .for_each(|folder| fs::create_dir_all(user.path(folder)).unwrap());
    finish(
        user.program(BINARY)
            .current_dir(user.path("deep/down"))
            .args(["promote", "dev"])
            .spawn()
            .unwrap(),
    )
    .exits(0);
    assert_eq!(user.running(), ["app:v2"]);
    assert_eq!(user.read(".towpath/.gitignore"), "*\n");
}

#[test]
fn wrong_usage_exits_with_two() {
    User::new()
        .run("status")
        .exits(2)
        .says("there is no towpath.yaml");
    let user = dev_with(NO_OP);
    user.run("promote dve").exits(2).says("did you mean `dev`?");
    user.run("status -f absent.yaml")
        .exits(2)
        .says("cannot read absent.yaml");
    for arguments in [
        "promote",
        "get nothing",
        "refresh absent",
        "get freight absent",
        "steps describe absent",
        "status -o xml",
    ] {
        user.run(arguments).exits(2);
    }
}

#[test]
fn state_in_format_1_opens_whole() {
    let user = User::with(&[
        &resource("Project", "demo", ""),
        &stage("dev", "direct: true", NO_OP).replace("name: app", "name: ferry"),
    ]);
    fs::create_dir(user.path(".towpath")).unwrap();
    let database = rusqlite::Connection::open(user.path(".towpath/state.db")).unwrap();
    database
        .execute_batch(include_str!("../../cases/state-v1.sql"))
        .unwrap();
    drop(database);

    assert_eq!(user.running(), ["ferry@v1.1.0"]);
    let history = user.json("history prod");
    assert_eq!(column(&history, "trigger"), ["Manual", "Adopt"]);
    assert_eq!(
        history[0]["pushes"][0]["landed"],
        history[0]["outputs"]["task-1::step-3"]["commit"]
    );
    assert_eq!(
        user.json("get freight")[1]["status"]["verifiedIn"]
            .as_object()
            .unwrap()
            .len(),
        3
    );
    user.ok("promote dev --freight v1.0.0");
}

#[test]
fn a_diff_that_changes_while_the_question_stands_is_shown_again() {
    if !tools::require(&["script"]) {
        return;
    }
    let repo = deploy_repo();
    let user = dev_with(&set_tag(&repo.url()));
    let mut child = terminal(&user, "promote dev");
    let (mut screen, mut shown) = (child.stdout.take().unwrap(), Vec::new());
    while !shown.ends_with(b"[y/N]") {
        let mut byte = [0];
        screen.read_exact(&mut byte).unwrap();
        shown.extend(byte);
    }
    repo.commit("by hand", &[("values.yaml", "dev: hotfix\n")]);
    child.stdout = Some(screen);
    answer(child, "y\nn\n").exits(1).prints("-dev: hotfix");
    assert_eq!(log(&repo, "main")[0], "by hand");
}

#[test]
fn completions_and_man_pages_know_every_option() {
    let user = User::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = user.ok(&format!("completions {shell}"));
        script.prints("rollback").prints("skip-step");
    }
    user.write("towpath.bash", user.ok("completions bash").stdout);
    let complete = ". ./towpath.bash; COMP_WORDS=(towpath promote --fre) COMP_CWORD=2
        _towpath towpath --fre promote; echo ${COMPREPLY[*]}";
    let shell = user.program("bash").args(["-c", complete]).spawn().unwrap();
    assert_eq!(finish(shell).stdout, "--freight\n");

    user.ok("man pages");
    assert!(
        user.read("pages/towpath.1")
            .contains(r"towpath\-promote(1)")
    );
    assert!(
        user.read("pages/towpath-edit-set.1")
            .contains(r"\-\-create")
    );
    user.run("man towpath.bash")
        .exits(1)
        .says("cannot write to towpath.bash");
}
