use std::os::unix::fs::PermissionsExt;

use towpath_git::{Error, Push, Revision};
use towpath_net::{Auth, Secret};
use towpath_testkit::repo::Repo;

use crate::support::{Cache, User, World, basic, id, tip};

#[test]
fn spellings_of_one_repository_share_a_mirror() {
    let cache = Cache::new();
    let same = |a, b| cache.open(a).same_as(&cache.open(b));
    let plain = "https://git.example/acme/deploy";
    assert!(same(plain, "https://git.example/acme/deploy.git"));
    assert!(same(plain, "HTTPS://Git.Example:443/acme/deploy.git/"));
    assert!(same(
        "git@git.example:acme/deploy",
        "git@GIT.example:acme/deploy.git"
    ));
    assert!(same(
        "ssh://git@[::1]/deploy",
        "ssh://git@[::1]:22/deploy.git"
    ));
    assert!(!same(plain, "https://git.example/acme/Deploy"));
    assert!(!same(plain, "https://git.example:8443/acme/deploy"));
    assert!(!same("one@git.example:deploy", "two@git.example:deploy"));
}

#[test]
fn each_credential_has_a_private_mirror() {
    let cache = Cache::new();
    let url = "https://git.example/deploy";
    let first = cache.open_as(url, basic("ci", "first-password"));
    assert_eq!(
        cache.folder().metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
    assert!(!first.same_as(&cache.open(url)));
    assert!(!first.same_as(&cache.open_as(url, basic("ci", "second-password"))));

    let inline = cache.open("https://ci:first%2Dpassword@git.example/deploy");
    assert!(first.same_as(&inline));
    assert_eq!(inline.url(), url);
    assert_eq!(cache.open("https://ci@git.example/deploy").url(), url);
}

#[test]
fn local_paths_work_in_every_form() {
    if let Some(path) = User::url() {
        let cache = Cache::new();
        let relative = cache.open("link/remote");
        assert!(tip(&relative, "main").is_some());
        assert!(relative.same_as(&cache.open(&path)));
        assert!(relative.same_as(&cache.open(&format!("file://{path}/"))));
        assert!(tip(&Cache::new().open(&format!("file://{path}")), "main").is_some());
        return;
    }
    let repo = Repo::new();
    repo.commit("first", &[("a", "1")]);
    let mut user = User::new("addresses::local_paths_work_in_every_form", "");
    std::os::unix::fs::symlink(repo.root(), user.home().join("link")).unwrap();
    user.run(&repo.url());
}

#[test]
fn bad_urls_are_refused_with_the_reason() {
    for (url, reason) in [
        ("", "it is empty"),
        ("--upload-pack=true", "it starts with a dash"),
        ("ext::true", "remote helpers"),
        ("ssh://-v/deploy", "starts with a dash"),
        ("git@-v:deploy", "starts with a dash"),
        ("git.example:-v", "starts with a dash"),
        ("ftp://git.example/deploy", "the scheme must be"),
        ("https:///deploy", "no host"),
        ("https://git.example:port/deploy", "port is not a number"),
        ("https://git.example/a\nb", "control character"),
        (
            "ssh://git:url-password@git.example/deploy",
            "only an HTTP URL",
        ),
    ] {
        let error = Cache::new()
            .try_open(url, Auth::Ambient)
            .unwrap_err()
            .to_string();
        assert!(error.contains(reason), "{url}: {error}");
        assert!(!error.contains("url-password"), "{error}");
    }
}

#[test]
fn a_credential_that_cannot_apply_is_refused() {
    let refusal = |url, auth| Cache::new().try_open(url, auth).unwrap_err().to_string();
    let https = "https://git.example/deploy";
    assert!(refusal(https, Auth::SshKey(Secret::new("an-ssh-key"))).ends_with("needs an SSH URL"));
    assert!(refusal("git@git.example:a", basic("ci", "a-password")).ends_with("need an HTTP URL"));
    assert!(refusal(https, basic("ci", "two-line\npassword")).contains("line break"));
}

#[test]
fn bad_names_never_reach_git() {
    let world = World::new();
    let commit = id(&"a".repeat(40));
    for name in [
        "", "--force", "a..b", "a b", "a:b", "a*", "a.lock", "a/", "a\nb",
    ] {
        let name = name.to_owned();
        for revision in [Revision::Branch, Revision::Tag, Revision::Commit] {
            let result = world.mirror.resolve(&[revision(name.clone())]);
            assert!(matches!(result, Err(Error::Invalid { .. })), "{name:?}");
        }
        let result = world.mirror.push(&Push {
            commit,
            branch: name,
            expected: None,
        });
        assert!(matches!(result, Err(Error::Invalid { .. })));
    }
    assert_eq!(world.server.requests(), 0);
}
