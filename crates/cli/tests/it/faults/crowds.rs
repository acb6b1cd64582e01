use towpath_testkit::repo::Repo;

use crate::support::*;

/// Twenty processes at once, each with a Stage of its own on the next line of one file.
fn promote_twenty(machines: usize) {
    let repo = Repo::new();
    let names: Vec<_> = (0..20).map(|number| format!("s{number}")).collect();
    let values = |tag| String::from_iter(names.iter().map(|name| format!("{name}: {tag}\n")));
    repo.commit("start", &[("values.yaml", &values("v0"))]);
    let declare = |name: &String| stage(name, "direct: true", &set_tag(&repo.url()));
    let stages = Vec::from_iter(names.iter().map(declare)).join("\n---\n");
    let machine = |_| User::with(&[&releases("app", &["v1"]), &stages]);
    let machines: Vec<_> = (0..machines).map(machine).collect();

    let start = |(name, user): (_, &User)| user.start(&format!("promote {name} -o json"));
    let children: Vec<_> = (names.iter().zip(machines.iter().cycle()).map(start)).collect();
    let ended: Vec<_> = children.into_iter().map(finish).collect();
    let landed = |ran: Ran| column(&ran.exits(0).json()["pushes"], "landed");
    let mut recorded: Vec<_> = ended.into_iter().flat_map(landed).collect();

    assert_eq!(repo.read("main", "values.yaml"), values("v1"));
    repo.git(&["fetch", "origin"]);
    let commits = repo.git(&["rev-list", "HEAD..origin/main"]);
    let mut commits: Vec<_> = commits.lines().collect();
    commits.sort_unstable();
    recorded.sort_unstable();
    assert_eq!(commits.len(), 20);
    assert_eq!(recorded, commits);
}

#[test]
fn twenty_processes_that_share_state_and_cache_all_succeed() {
    promote_twenty(1);
}

#[test]
fn twenty_processes_that_share_only_the_remote_all_succeed() {
    promote_twenty(20);
}
