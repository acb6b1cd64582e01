use std::fs::{self, File};
use std::net::TcpListener;
use std::time::{Duration, Instant};

use towpath_git::{Error, Hint, Revision};
use towpath_testkit::ClosedPort;

use crate::support::{Cache, User, World, candidate, land, tip};

#[test]
fn a_half_made_mirror_and_stale_locks_are_repaired() {
    let world = World::new();
    world.line(60);
    tip(&world.mirror, "main");
    let folder = world.cache.folder();
    fs::remove_dir_all(folder.join("objects")).unwrap();
    fs::remove_file(folder.join("config")).unwrap();
    for name in ["HEAD", "shallow.lock", "packed-refs.lock"] {
        fs::write(folder.join(name), "").unwrap();
    }
    let mirror = world.cache.open(&world.url());
    assert_eq!(mirror.history(land(&mirror, "ours")).flatten().count(), 61);
}

#[test]
fn a_fetch_killed_before_it_recorded_its_boundary_is_completed() {
    let world = World::new();
    let mut parents = Vec::from_iter((0..100usize).map(|at| Vec::from_iter(at.checked_sub(1))));
    parents.extend([vec![10], vec![99, 100]]);
    let commits = world.graph(&parents);
    world.on_remote(&["branch", "earlier", &commits[99].to_string()]);
    tip(&world.mirror, "earlier");
    let folder = world.cache.folder();
    fs::remove_file(folder.join("shallow")).unwrap();
    fs::write(
        folder.join("towpath-fetching"),
        format!("{}\n", commits[99]),
    )
    .unwrap();

    // Unrepaired, the mirror would claim to have the commit that the side branch starts from.
    assert_eq!(tip(&world.mirror, "main"), Some(commits[101]));
    world.mirror.commit(commits[10]).unwrap();
    world.cache.assert_sound();
}

#[test]
fn many_fetches_leave_few_packs_and_pins_and_lose_nothing() {
    let world = World::new();
    let commits = world.line(100);
    let unpushed = candidate(&world.mirror, None, "unpushed").commit;
    for commit in &commits[60..] {
        world.on_remote(&["update-ref", "refs/heads/main", &commit.to_string()]);
        assert_eq!(tip(&world.mirror, "main"), Some(*commit));
    }
    let files = fs::read_dir(world.cache.folder().join("objects/pack"))
        .unwrap()
        .flatten();
    assert!(
        files
            .filter(|file| file.path().extension().unwrap() == "pack")
            .count()
            < 16
    );
    assert_eq!(world.cache.git(&["for-each-ref"]).lines().count(), 1);
    for mirror in [&world.mirror, &world.cache.open(&world.url())] {
        assert_eq!(mirror.commit(unpushed).unwrap().subject(), "unpushed");
        assert_eq!(mirror.history(commits[99]).flatten().count(), 100);
    }
    world.cache.assert_sound();
}

#[test]
fn a_deadline_ends_the_wait_for_a_silent_server_and_for_the_lock() {
    let soon = || Some(Instant::now() + Duration::from_millis(300));
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let cache = Cache::new();
    let mirror = cache.open(&format!("http://{}/a", silent.local_addr().unwrap()));
    assert!(matches!(
        mirror.with_deadline(soon()).check_access(),
        Err(Error::TimedOut { .. })
    ));

    let world = World::new();
    let commit = Revision::Commit(world.commit("first").to_string());
    let lock = File::create(world.cache.folder().join("towpath-lock")).unwrap();
    lock.lock().unwrap();
    let error = world
        .mirror
        .with_deadline(soon())
        .resolve(&[commit])
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        format!("timed out trying to lock the mirror of {}", world.url())
    );
}

#[test]
fn a_silent_server_is_given_up_on_without_a_deadline() {
    if let Some(url) = User::url() {
        let cache = Cache::new();
        let error = cache.open(&url).check_access().unwrap_err();
        assert!(
            matches!(
                error,
                Error::Remote {
                    hint: Some(Hint::Unreachable),
                    ..
                }
            ),
            "{error}"
        );
        return;
    }
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    User::new(
        "recovery::a_silent_server_is_given_up_on_without_a_deadline",
        "",
    )
    .env("GIT_HTTP_LOW_SPEED_TIME", "1")
    .run(&format!("http://{}/a", silent.local_addr().unwrap()));
}

#[test]
fn unreachable_and_unknown_remotes_read_well() {
    let (world, closed) = (World::new(), ClosedPort::reserve());
    let no_repository = "there is no such repository, or these credentials cannot see it";
    for (url, cause, transient) in [
        (
            format!("http://{}/a", closed.host()),
            "the server cannot be reached",
            true,
        ),
        (world.server.url("other.git"), no_repository, false),
        (
            format!("{}/other", world.repo.root().display()),
            no_repository,
            false,
        ),
    ] {
        let error = world.cache.open(&url).check_access().unwrap_err();
        assert!(
            error
                .to_string()
                .starts_with(&format!("cannot read {url}: {cause}\n  ")),
            "{error}"
        );
        assert_eq!(error.is_transient(), transient);
    }
}

#[test]
fn a_missing_git_is_named() {
    if let Some(url) = User::url() {
        let cache = Cache::new();
        for error in [
            cache.open(&url).check_access().unwrap_err(),
            towpath_git::version().unwrap_err(),
        ] {
            assert_eq!(error.to_string(), "the program `git` is not on PATH");
        }
        return;
    }
    assert!(towpath_git::version().unwrap().contains('.'));
    let mut user = User::new("recovery::a_missing_git_is_named", "");
    let empty = user.home().to_owned();
    user.env("PATH", empty).run("repository");
}
