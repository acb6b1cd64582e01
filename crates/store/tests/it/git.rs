use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use towpath_git::{Mirrors, Remote};
use towpath_model::{Labels, Meta};
use towpath_net::Auth;
use towpath_store::{Collection, Error, GitAddress, GitOptions, GitStore, Record, Store};
use towpath_testkit::eventually;
use towpath_testkit::git_http::GitHttp;
use towpath_testkit::repo::{BARE_NAME, Repo};

use crate::contract::{Open, contract_tests};

const STATE: &str = "refs/towpath/state";
const CLAIM: &str = "claims/shop/dev.json";
const STAGES: Collection<'_> = Collection {
    kind: "Stage",
    project: "shop",
};

/// With a cache of its own. It asks the remote only when it must.
fn open_with(repo: &Repo, url: &str, change: fn(&mut GitOptions)) -> Result<GitStore, Error> {
    let address = GitAddress::parse(&format!("git+{url}")).unwrap().unwrap();
    let remote = Remote {
        url: address.url().to_owned(),
        auth: Auth::Ambient,
        insecure: false,
    };
    let mirrors = Mirrors::new(tempfile::tempdir_in(repo.root()).unwrap().keep());
    let mut options = GitOptions {
        staleness: Duration::MAX,
        claim_term: Duration::from_hours(1),
        ..GitOptions::by("Ada".to_owned(), "ada@example.com".to_owned())
    };
    change(&mut options);
    let connect = move || mirrors.open(&remote).map_err(|it| it.to_string());
    GitStore::open(address, connect, options)
}

fn open(repo: &Repo) -> GitStore {
    open_with(repo, &repo.url(), |_| {}).unwrap()
}

fn with_store(case: fn(Open<'_>)) {
    let repo = Repo::new();
    let always_ask = |options: &mut GitOptions| options.staleness = Duration::ZERO;
    case(&|| Box::new(open_with(&repo, &repo.url(), always_ask).unwrap()));
}

contract_tests!(with_store);

fn stage(name: &str) -> Record {
    Record {
        metadata: Meta::new("shop", name),
        ..Record::default()
    }
}

fn names(store: &GitStore) -> Vec<String> {
    let all = store.list(STAGES, &Labels::new()).unwrap();
    all.into_iter().map(|it| it.metadata.name).collect()
}

fn check_out(repo: &Repo, name: &str) -> usize {
    repo.git(&["fetch", "origin", name]);
    repo.git(&["checkout", "--detach", "FETCH_HEAD"]);
    repo.git(&["rev-list", "--count", "HEAD"]).parse().unwrap()
}

fn edit_by_hand(repo: &Repo, path: &str, fields: Value) {
    check_out(repo, STATE);
    let mut file: Value = serde_json::from_str(&repo.read(STATE, path)).unwrap();
    (file.as_object_mut().unwrap()).extend(fields.as_object().unwrap().clone());
    fs::write(repo.work_path().join(path), file.to_string()).unwrap();
    repo.git(&["commit", "--all", "--message", "by hand"]);
    repo.git(&["push", "origin", &format!("HEAD:{STATE}")]);
}

fn lengthen(repo: &Repo, name: &str, commits: usize) {
    for _ in check_out(repo, name)..commits {
        repo.git(&["commit", "--allow-empty", "--message", "filler"]);
    }
    repo.git(&["push", "origin", &format!("HEAD:{name}")]);
}

#[test]
fn a_writer_that_is_behind_conflicts_only_on_the_same_object() {
    let repo = Repo::new();
    let (one, other) = (open(&repo), open(&repo));
    let first = one.create("Stage", &stage("a")).unwrap();
    other.create("Stage", &stage("b")).unwrap();
    let second = other.update_status("Stage", &first).unwrap();
    assert!(matches!(
        one.update_status("Stage", &first),
        Err(Error::Conflict { .. })
    ));
    assert_eq!(one.get(STAGES, "a").unwrap(), Some(second.clone()));

    other.delete("Stage", &second).unwrap();
    one.create("Stage", &stage("a")).unwrap();
    assert_eq!(names(&one), ["a", "b"]);
}

#[test]
fn reads_cost_no_request_and_a_write_one_push() {
    let repo = Repo::new();
    open(&repo).create("Stage", &stage("a")).unwrap();
    let server = GitHttp::serve(repo.root());
    let store = open_with(&repo, &server.url(BARE_NAME), |_| {}).unwrap();
    let before = server.requests();
    store.create("Stage", &stage("b")).unwrap();
    assert_eq!(names(&store), ["a", "b"]);
    assert_eq!(server.requests() - before, 2);
}

#[test]
fn a_push_whose_answer_is_lost_is_found_under_later_ones() {
    let repo = Repo::new();
    let server = GitHttp::serve(repo.root());
    let store = open_with(&repo, &server.url(BARE_NAME), |_| {}).unwrap();
    server.drop_after_push(true);
    store.create("Stage", &stage("a")).unwrap();

    let follow =
        "git -c user.name=A -c user.email=a@example.com commit-tree -m undo -p $new $old^{tree}";
    repo.hook(
        "post-receive",
        &format!("read old new name; git update-ref $name $({follow})"),
    );
    store.create("Stage", &stage("b")).unwrap();
    assert_eq!(check_out(&repo, STATE), 3);
}

#[test]
fn a_remote_that_fails_or_forgets_is_an_error() {
    let repo = Repo::new();
    let server = GitHttp::serve(repo.root());
    let connect = || {
        open_with(&repo, &server.url(BARE_NAME), |it| {
            it.staleness = Duration::ZERO
        })
    };
    let store = connect().unwrap();
    store.create("Stage", &stage("a")).unwrap();

    repo.hook("pre-receive", "echo not today; exit 1");
    let refused = store.create("Stage", &stage("b")).unwrap_err().to_string();
    assert!(refused.contains("not today"), "{refused}");
    assert_eq!(names(&store), ["a"]);
    repo.hook("pre-receive", "exit 0");

    server.refuse(true);
    assert!(connect().is_err() && store.get(STAGES, "a").is_err());
    server.refuse(false);
    repo.git(&["push", "origin", &format!(":{STATE}")]);
    assert!(
        store
            .get(STAGES, "a")
            .unwrap_err()
            .to_string()
            .contains("deleted")
    );
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let repo = Repo::new();
    let store = open(&repo);
    store.create("Stage", &stage("a")).unwrap();
    edit_by_hand(
        &repo,
        "towpath-state.json",
        json!({"format": 2, "revision": "other"}),
    );
    let is_too_new = |error| matches!(error, Some(Error::TooNew { found: 2, .. }));
    assert!(is_too_new(open_with(&repo, &repo.url(), |_| {}).err()));
    assert!(is_too_new(store.create("Stage", &stage("b")).err()));
    assert_eq!(check_out(&repo, STATE), 2);
}

#[test]
fn an_edit_by_hand_is_a_new_version_and_a_broken_one_is_named() {
    let repo = Repo::new();
    let (store, path) = (open(&repo), "projects/shop/Stage/a.json");
    let stored = store.create("Stage", &stage("a")).unwrap();
    edit_by_hand(&repo, path, json!({"status": "mended"}));
    assert!(matches!(
        store.update_status("Stage", &stored),
        Err(Error::Conflict { .. })
    ));
    edit_by_hand(&repo, path, json!({"metadata": 1}));
    assert!(
        open(&repo)
            .get(STAGES, "a")
            .unwrap_err()
            .to_string()
            .contains(path)
    );
}

#[test]
fn any_name_and_depth_make_a_file_that_git_accepts() {
    let repo = Repo::new();
    let (store, odd) = (open(&repo), ["", "%", "..", ".git", "a b\n", "a/b", "é"]);
    for name in odd {
        let record = Record {
            metadata: Meta::new(name, name),
            spec: (0..256).fold(json!(1), |inner, _| json!([inner])),
            ..Record::default()
        };
        let created = store.create(name, &record).unwrap();
        let (kind, project) = (name, name);
        assert_eq!(
            store.get(Collection { kind, project }, name).unwrap(),
            Some(created)
        );
    }
    assert!(store.projects().unwrap().iter().eq(odd));
    check_out(&repo, STATE);
    repo.git(&["fsck", "--strict"]);
}

#[test]
fn a_long_history_is_cut_where_the_server_allows_it() {
    let repo = Repo::new();
    let behind = open(&repo);
    behind.create("Stage", &stage("a")).unwrap();
    lengthen(&repo, STATE, 200);
    repo.git(&["push", "origin", "HEAD:refs/heads/protected"]);
    open(&repo).create("Stage", &stage("b")).unwrap();
    assert_eq!(check_out(&repo, STATE), 101);
    behind.create("Stage", &stage("c")).unwrap();
    assert_eq!(names(&behind), ["a", "b", "c"]);

    let bare = repo.bare_path().display().to_string();
    repo.git(&["-C", &bare, "config", "receive.denyNonFastForwards", "true"]);
    let store = open_with(&repo, &format!("{bare}#protected"), |_| {}).unwrap();
    store.create("Stage", &stage("b")).unwrap();
    assert_eq!(check_out(&repo, "protected"), 201);
}

#[test]
fn a_holder_that_was_given_up_for_dead_can_neither_write_nor_release() {
    let repo = Repo::new();
    let slow = open(&repo);
    let lost = slow.try_claim("shop", "dev").unwrap().unwrap();
    edit_by_hand(&repo, CLAIM, json!({"renewedAt": "2001-01-01T00:00:00Z"}));
    let other = open(&repo);
    let _taken = other.try_claim("shop", "dev").unwrap().unwrap();

    let refused = slow.create("Stage", &stage("a")).unwrap_err().to_string();
    assert!(refused.contains("taken over"), "{refused}");
    assert!(!lost.is_held());
    drop(lost);
    assert!(slow.try_claim("shop", "dev").unwrap().is_none());
    other.create("Stage", &stage("a")).unwrap();
}

#[test]
fn a_claim_from_a_clock_far_ahead_lapses_all_the_same() {
    let repo = Repo::new();
    let _dead = open(&repo).try_claim("shop", "dev").unwrap().unwrap();
    edit_by_hand(
        &repo,
        CLAIM,
        json!({"renewedAt": "2999-01-01T00:00:00Z", "seconds": 0.2}),
    );
    let other = open(&repo);
    assert!(other.try_claim("shop", "dev").unwrap().is_none());
    eventually(|| other.try_claim("shop", "dev").unwrap());
}

#[test]
fn a_claim_is_renewed_for_as_long_as_it_is_held() {
    let repo = Repo::new();
    let store = open_with(&repo, &repo.url(), |it| {
        it.claim_term = Duration::from_secs(2)
    });
    let claim = store.unwrap().try_claim("shop", "dev").unwrap().unwrap();
    for _ in 0..2 {
        let before = repo.read(STATE, CLAIM);
        eventually(|| (repo.read(STATE, CLAIM) != before).then_some(()));
    }
    assert!(claim.is_held());
}
