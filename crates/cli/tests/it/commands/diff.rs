use std::fs;

use towpath_testkit::repo::Repo;

use crate::support::*;

fn two_stages(warehouse: &str) -> User {
    User::with(&[
        warehouse,
        &stage("dev", "direct: true", NO_OP),
        &stage("prod", "direct: true", NO_OP),
    ])
}

fn following(repo: &Repo, dev: &str, prod: &str) -> User {
    let user = two_stages(&warehouse(&format!("git: {{repoURL: '{}'}}", repo.url())));
    user.ok(&format!("adopt dev --commit {dev}"));
    user.ok(&format!("adopt prod --commit {prod}"));
    user
}

fn commit(repo: &Repo, subject: &str) -> String {
    repo.git(&["commit", "--allow-empty", "-m", subject]);
    repo.git(&["rev-parse", "HEAD"])
}

#[test]
fn versions_stand_side_by_side() {
    let user = two_stages(&releases("app", &["v1", "v2"]));
    user.ok("diff dev prod").prints("Neither dev nor prod runs");
    user.ok("promote dev");
    user.ok("diff dev prod")
        .prints("SOURCE                      dev  prod\nimage registry.example/app  v2   -\n");
    user.ok("diff prod dev").prints("app  -     v2\n");
    user.ok("promote prod --freight v1");
    let pair = &user.json("diff dev prod")["artifacts"][0];
    assert_eq!(pair["left"]["image"]["tag"], "v2");
    assert_eq!(pair["right"]["image"]["tag"], "v1");
    assert_eq!(pair["same"], false);
    user.ok("promote prod");
    user.ok("diff dev prod").prints("run the same versions");
    user.run("diff dev absent").exits(2);
}

#[test]
fn one_tag_on_two_digests_is_a_difference() {
    let freight = |alias: &str| {
        format!(
            "\n---\napiVersion: towpath.dev/v1alpha1\nkind: Freight\nalias: {alias}\norigin: {{name: app}}\n\
             images: [{{repoURL: registry.example/app, tag: latest, digest: 'sha256:{alias}'}}]"
        )
    };
    let user = two_stages(&(releases("app", &[]) + &freight("aaaa") + &freight("bbbb")));
    user.ok("adopt dev --freight bbbb");
    user.ok("adopt prod --freight aaaa");
    user.ok("diff dev prod")
        .prints("latest sha256:bbbb  latest sha256:aaaa");
}

#[test]
fn commits_are_listed_in_both_directions_as_git_lists_them() {
    let repo = Repo::new();
    let start = repo.commit("start", &[]);
    repo.git(&["checkout", "-b", "feature"]);
    commit(&repo, "on a merged branch");
    repo.git(&["checkout", "main"]);
    // More than a first fetch brings, and all within a second or two.
    (0..70).for_each(|number| drop(commit(&repo, &format!("change {number}"))));
    repo.git(&["merge", "--no-ff", "-m", "merge", "feature"]);
    let dev = repo.git(&["rev-parse", "HEAD"]);
    repo.git(&["checkout", "-b", "hotfix", &format!("{dev}~60")]);
    let prod = commit(&repo, "hotfix");
    repo.git(&["push", "origin", "main", "hotfix"]);

    for (dev, prod) in [(&dev, &prod), (&start, &dev)] {
        let user = following(&repo, dev, prod);
        fs::remove_dir_all(user.path(".cache")).unwrap();
        let commits = &user.json("diff dev prod")["artifacts"][0]["commits"];
        for (side, has, lacks) in [("onlyInLeft", dev, prod), ("onlyInRight", prod, dev)] {
            let by_git = repo.git(&["rev-list", &format!("{lacks}..{has}")]);
            let (mut ours, mut by_git) =
                (column(&commits[side], "id"), Vec::from_iter(by_git.lines()));
            assert_eq!(ours.first(), (!by_git.is_empty()).then_some(has));
            ours.sort();
            by_git.sort();
            assert_eq!(ours, by_git);
        }
    }
    following(&repo, &dev, &prod)
        .ok("diff dev prod")
        .prints("dev has 61 commits that prod lacks")
        .prints("and 11 more")
        .prints("prod has 1 commit that dev lacks")
        .prints(&format!("  {prod:.7} hotfix  Test\n"));
}

#[test]
fn the_versions_are_shown_even_if_the_history_is_gone() {
    let repo = Repo::new();
    let (old, new) = (repo.commit("old", &[]), repo.commit("new", &[]));
    let user = following(&repo, &new, &old);
    fs::remove_dir_all(repo.bare_path()).unwrap();
    user.ok("diff dev prod").prints("dev has 1 commit");
    fs::remove_dir_all(user.path(".cache")).unwrap();
    user.run("diff dev prod")
        .exits(1)
        .prints(&format!("{new:.7}  {old:.7}"))
        .says("cannot list the commits of git ");
}
