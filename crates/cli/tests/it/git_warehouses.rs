use towpath_testkit::repo::Repo;

use crate::support::*;

fn watching(repo: &Repo, options: &str) -> User {
    User::with(&[&warehouse(&format!(
        "git: {{repoURL: '{}', {options}}}",
        repo.url()
    ))])
}

pub(crate) fn tag(repo: &Repo, name: &str) -> String {
    let id = repo.commit(name, &[("VERSION", name)]);
    repo.git(&["tag", name]);
    repo.git(&["push", "origin", name]);
    id
}

#[test]
fn path_filters_follow_first_parents_renames_and_the_root() {
    let repo = Repo::new();
    repo.commit("root", &[("app/a.yaml", "1"), ("app/moved.yaml", "moved")]);
    repo.commit("neighbour", &[("app-2/a.yaml", "1")]);
    repo.commit("readme", &[("app/README.md", "1")]);
    repo.git(&["checkout", "-b", "side"]);
    repo.git(&["rm", "app/a.yaml"]);
    repo.git(&["commit", "-m", "on the side"]);
    repo.git(&["checkout", "main"]);
    repo.git(&["merge", "--no-ff", "side", "-m", "merge"]);
    repo.git(&["push", "origin", "main"]);
    repo.git(&["mv", "app/moved.yaml", "moved.yaml"]);
    repo.commit("rename", &[]);

    let expected = ["rename", "merge", "root"];
    assert_eq!(
        watching(
            &repo,
            "includePaths: [./app/], excludePaths: ['glob:**/*.md']"
        )
        .discover(),
        expected
    );
    assert_eq!(
        watching(&repo, "includePaths: ['regex:^app/.*yaml$']").discover(),
        expected
    );
    assert_eq!(
        watching(&repo, "includePaths: ['glob:*.yaml']").discover(),
        ["rename"]
    );
    assert_eq!(
        watching(&repo, "branch: main, discoveryLimit: 2").discover(),
        ["rename", "merge"]
    );
    assert_eq!(
        watching(
            &repo,
            "expressionFilter: 'subject startsWith \"r\" && commitDate.Year() > 2000'"
        )
        .discover(),
        ["rename", "readme", "root"]
    );
    assert_eq!(
        watching(&repo, "since: '2999-01-01T00:00:00Z'").discover(),
        [""; 0]
    );
    watching(&repo, "expressionFilter: subject")
        .run("refresh")
        .exits(1)
        .says("must give true or false");
}

#[test]
fn tags_are_ranked_by_each_strategy_and_the_rest_are_explained() {
    let repo = Repo::new();
    let tagged = tag(&repo, "v1.10.0");
    ["v1.9.0", "1.11", "v2.0.0", "v1.12.0-rc9", "v1.12.0-rc10"]
        .iter()
        .for_each(|name| drop(tag(&repo, name)));
    let mut git = towpath_testkit::repo::hermetic_git();
    git.current_dir(repo.work_path())
        .env("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z");
    towpath_testkit::tools::run(git.args(["tag", "-a", "approved", "-m", "ship it", &tagged]));
    repo.git(&["push", "--tags", "origin"]);

    let semver = |options: &str| {
        watching(
            &repo,
            &format!("commitSelectionStrategy: SemVer, {options}"),
        )
    };
    assert_eq!(
        semver("semverConstraint: ^1").discover(),
        ["v1.10.0", "v1.9.0"]
    );
    assert_eq!(
        semver("semverConstraint: ^1, strictSemvers: false").discover(),
        ["1.11", "v1.10.0", "v1.9.0"]
    );
    assert_eq!(
        semver("allowTags: ^v1, ignoreTags: [v1.9.0], expressionFilter: 'tag != \"v1.12.0-rc9\"'")
            .discover(),
        ["v1.12.0-rc10", "v1.10.0"]
    );
    assert_eq!(
        watching(&repo, "commitSelectionStrategy: Lexical, discoveryLimit: 2").discover(),
        ["v2.0.0", "v1.9.0"]
    );

    let newest = watching(&repo, "commitSelectionStrategy: NewestTag").json("refresh");
    let commit = &newest[0]["freight"]["commits"][0];
    assert_eq!([&commit["tag"], &commit["id"]], ["approved", &tagged]);
    assert_eq!(
        watching(
            &repo,
            "commitSelectionStrategy: NewestTag, expressionFilter: 'annotation == \"ship it\"'"
        )
        .discover(),
        ["approved"]
    );

    semver("semverConstraint: '>=1.10.0-0 <2.0.0-0', discoveryLimit: 1, ignoreTagsRegexes: [^app]")
        .ok("refresh --explain")
        .prints("v1.12.0-rc10  outranked: v1.12.0-rc9 sorts after it")
        .prints("v2.0.0  out of range")
        .prints("1.11  filtered: strictSemvers")
        .prints("approved  filtered: it matches the ignored `^app`");
}

#[test]
fn a_pipeline_does_not_trigger_itself() {
    let repo = deploy_repo();
    let steps = set_tag(&repo.url()).replace("imageFrom().Tag", "commitFrom().Message");
    let user = User::with(&[
        &warehouse(&format!("git: {{repoURL: '{}'}}", repo.url())),
        &auto("dev"),
        &stage("dev", "direct: true", &steps),
    ]);
    user.ok("run");
    user.ok("run").prints("nothing new");
    repo.commit("feature", &[]);
    user.ok("run");
    user.ok("refresh --explain")
        .prints("it is a promotion to dev");
    assert_eq!(
        log(&repo, "main"),
        ["dev feature", "feature", "dev start", "start"]
    );
}

#[test]
fn a_rewritten_or_deleted_branch_removes_no_freight_and_wedges_nothing() {
    let repo = deploy_repo();
    repo.git(&["push", "origin", "main:live"]);
    let user = watching(&repo, "branch: live");
    assert_eq!(user.discover(), ["start"]);
    repo.git(&["push", "origin", ":live"]);
    user.run("refresh").exits(1).says("has no branch live");
    user.ok("get warehouses").prints("has no branch live");
    repo.git(&["commit", "--amend", "-m", "rewritten"]);
    repo.git(&["push", "origin", "main:live"]);
    assert_eq!(user.discover(), ["rewritten"]);
    assert_eq!(items(&user.json("get freight")).len(), 2);
}

#[test]
fn one_repository_however_it_is_spelled_makes_the_same_freight() {
    let repo = deploy_repo();
    let user = watching(&repo, "");
    let first = user.json("refresh");
    user.declare(&[&warehouse(&format!("git: {{repoURL: '{}/'}}", repo.url()))]);
    assert_eq!(user.json("refresh")[0]["created"], false);
    let elsewhere = watching(&repo, "").json("refresh");
    assert_eq!(
        [&first[0]["freight"]["name"], &first[0]["freight"]["alias"]],
        [
            &elsewhere[0]["freight"]["name"],
            &elsewhere[0]["freight"]["alias"]
        ]
    );
}

#[test]
fn a_commit_message_cannot_drive_the_terminal() {
    let repo = deploy_repo();
    repo.commit("\u{1b}[2J${{ 1 + 1 }}", &[]);
    let steps = "- {uses: fail, config: {message: '${{ commitFrom().Message }}'}}";
    let user = User::with(&[
        &warehouse(&format!("git: {{repoURL: '{}'}}", repo.url())),
        &stage("dev", "direct: true", steps),
    ]);
    user.run("promote dev")
        .exits(1)
        .says("[2J${{ 1 + 1 }}")
        .hides("\u{1b}");
    user.ok("history dev").hides("\u{1b}");
}

#[test]
fn older_freight_is_the_newest_again_by_choice_but_not_when_a_tag_goes_missing() {
    let repo = Repo::new();
    let newest = |user: &User| {
        user.ok("refresh");
        user.json("get freight")[0]["commits"][0]["message"].clone()
    };
    tag(&repo, "v1.0.0");
    let (branch, tags) = (
        watching(&repo, ""),
        watching(&repo, "commitSelectionStrategy: SemVer"),
    );
    assert_eq!([newest(&branch), newest(&tags)], ["v1.0.0"; 2]);
    tag(&repo, "v2.0.0");
    assert_eq!([newest(&branch), newest(&tags)], ["v2.0.0"; 2]);
    repo.git(&["push", "origin", "+v1.0.0:main", ":v2.0.0"]);
    assert_eq!([newest(&branch), newest(&tags)], ["v1.0.0", "v2.0.0"]);

    repo.git(&["push", "origin", "v2.0.0"]);
    assert_eq!(newest(&tags), "v2.0.0");
    tags.write(
        "towpath.yaml",
        tags.read("towpath.yaml")
            .replace("SemVer", "SemVer, semverConstraint: ^1"),
    );
    assert_eq!(newest(&tags), "v1.0.0");
}
