use std::{fs, thread};

use towpath_git::{Error, Push, Pushed};
use towpath_testkit::repo::BARE_NAME;
use towpath_testkit::{Fault, Flaky, eventually};

use crate::support::{Cache, User, World, candidate, id, land, new_commit, tip, write_script};

#[test]
fn a_branch_is_created_advanced_and_rewritten_only_as_expected() {
    let World { mirror, repo, .. } = &World::new();
    let (first, second) = (land(mirror, "a"), land(mirror, "b"));
    assert_eq!(repo.read("main", "b"), "b");

    let lost = Pushed::Lost { tip: Some(second) };
    assert_eq!(mirror.push(&candidate(mirror, None, "c")).unwrap(), lost);
    let sibling = candidate(mirror, Some(first), "c");
    assert_eq!(mirror.push(&sibling).unwrap(), lost);
    let forced = Push {
        expected: Some(second),
        ..sibling
    };
    assert_eq!(mirror.push(&forced).unwrap(), Pushed::Landed);
    assert_eq!(id(&repo.tip("main")), forced.commit);

    let deleted = Push {
        branch: "gone".into(),
        ..forced
    };
    assert_eq!(mirror.push(&deleted).unwrap(), Pushed::Lost { tip: None });
}

#[test]
fn a_shallow_mirror_pushes_to_old_and_new_branches() {
    for local in [false, true] {
        let world = World::new();
        let mirror = world
            .cache
            .open(&if local { world.repo.url() } else { world.url() });
        world.line(120);
        let base = land(&mirror, "a");
        // The remote's only tip is now one that the mirror has never seen.
        world.commit("theirs");
        let push = Push {
            branch: "new".into(),
            expected: None,
            ..candidate(&mirror, Some(base), "b")
        };
        assert_eq!(mirror.push(&push).unwrap(), Pushed::Landed);
        assert_eq!(world.on_remote(&["rev-list", "--count", "new"]), "122");
        world.on_remote(&["fsck", "--strict"]);
    }
}

#[test]
fn a_clock_that_is_behind_the_whole_history_can_still_push() {
    let world = World::new();
    world.line(120);
    let push = candidate(&world.mirror, tip(&world.mirror, "main"), "ours");
    let mut early = new_commit(
        world.mirror.commit(push.commit).unwrap().tree,
        push.expected,
        "early",
    );
    early.committer.time = jiff::Timestamp::UNIX_EPOCH;
    let commit = world.mirror.write_commit(&early).unwrap();
    assert_eq!(
        world.mirror.push(&Push { commit, ..push }).unwrap(),
        Pushed::Landed
    );
    assert_eq!(id(&world.repo.tip("main")), commit);
}

#[test]
fn a_push_reads_no_trees_beside_the_change() {
    if let Some(url) = User::url() {
        let cache = Cache::new();
        let mirror = cache.open(&url);
        let push = candidate(&mirror, tip(&mirror, "main"), "ours");
        fs::write("reads", "").unwrap();
        assert_eq!(mirror.push(&push).unwrap(), Pushed::Landed);
        let reads = fs::read_to_string("reads").unwrap().lines().count();
        return assert!((1..50).contains(&reads), "{reads} objects read");
    }
    let world = World::new();
    world.line(60);
    for message in ["old", "new"] {
        world.on_remote(&["branch", message, "main"]);
        let paths = Vec::from_iter((0..100).map(|at| (format!("{at}/{at}"), message)));
        world.repo.commit(
            message,
            &Vec::from_iter(paths.iter().map(|(path, text)| (&**path, *text))),
        );
    }
    let mut user = User::new("pushing::a_push_reads_no_trees_beside_the_change", "");
    let trace = user.home().join("reads");
    user.env("GIT_TRACE_PACK_ACCESS", trace).run(&world.url());
}

#[test]
fn a_lost_race_brings_the_new_tip_and_a_repeat_is_harmless() {
    let world = World::new();
    let mirror = &world.mirror;
    world.commit("base");
    let push = candidate(mirror, tip(mirror, "main"), "ours");
    let theirs = world.commit("theirs");
    assert_eq!(
        mirror.push(&push).unwrap(),
        Pushed::Lost { tip: Some(theirs) }
    );

    let replay = candidate(mirror, Some(theirs), "ours");
    assert_eq!(mirror.push(&replay).unwrap(), Pushed::Landed);
    assert_eq!(mirror.push(&replay).unwrap(), Pushed::Landed);
    let later = world.commit("later");
    assert_eq!(mirror.push(&replay).unwrap(), Pushed::Landed);
    assert_eq!(id(&world.repo.tip("main")), later);
}

#[test]
fn racing_pushes_each_land_exactly_once() {
    let world = World::new();
    world.line(60);
    thread::scope(|scope| {
        for racer in 0..6 {
            let world = &world;
            scope.spawn(move || {
                let own = Cache::new();
                let mirror = if racer % 2 == 0 { &own } else { &world.cache }.open(&world.url());
                let mut base = tip(&mirror, "main");
                let attempt =
                    |base| mirror.push(&candidate(&mirror, base, &format!("racer-{racer}")));
                while let Pushed::Lost { tip } = attempt(base).unwrap() {
                    base = tip;
                }
            });
        }
    });
    assert_eq!(world.on_remote(&["rev-list", "--count", "main"]), "66");
    assert_eq!(
        world
            .on_remote(&["ls-tree", "main"])
            .matches("racer-")
            .count(),
        6
    );
    world.cache.assert_sound();
}

#[test]
fn a_refusal_shows_the_servers_words() {
    let world = World::new();
    let (first, base) = (world.commit("first"), world.commit("base"));
    world.repo.hook(
        "pre-receive",
        "echo 'frozen until Monday: stale info' >&2; exit 1",
    );
    let push = candidate(&world.mirror, tip(&world.mirror, "main"), "ours");
    let error = world.mirror.push(&push).unwrap_err();
    assert_eq!(
        error.to_string(),
        format!(
            "{} refused the push to main: pre-receive hook declined\n  remote: frozen until Monday: stale info",
            world.url()
        )
    );
    assert!(!error.is_transient());
    assert_eq!(id(&world.repo.tip("main")), base);

    // This commit is an ancestor of the tip, and yet the push did not land.
    let rewind = world.mirror.push(&Push {
        commit: first,
        ..push
    });
    assert!(matches!(rewind, Err(Error::Rejected { .. })));
}

#[test]
fn a_connection_dropped_after_acceptance_has_landed() {
    let world = World::new();
    world.commit("base");
    world.server.drop_after_push(true);
    let ours = land(&world.mirror, "ours");
    assert_eq!(id(&world.repo.tip("main")), ours);

    let follow = "git update-ref refs/heads/main $(git commit-tree -p main -m next main^{tree})";
    world.repo.hook("post-receive", follow);
    let ours = land(&world.mirror, "more");
    assert_eq!(id(&world.on_remote(&["rev-parse", "main^"])), ours);
}

#[test]
fn a_connection_dropped_without_acceptance_is_worth_retrying() {
    let world = World::new();
    world.commit("base");
    world.server.drop_after_push(true);
    world.repo.hook("pre-receive", "exit 1");
    let push = candidate(&world.mirror, tip(&world.mirror, "main"), "ours");
    let error = world.mirror.push(&push).unwrap_err();
    assert!(
        matches!(error, Error::Remote { .. }) && error.is_transient(),
        "{error}"
    );
}

#[test]
fn the_outcome_is_uncertain_while_the_remote_is_down() {
    let world = World::new();
    world.commit("base");
    let push = candidate(&world.mirror, tip(&world.mirror, "main"), "ours");
    world.server.go_down_after_push();
    assert!(matches!(
        world.mirror.push(&push),
        Err(Error::Uncertain { .. })
    ));
    world.server.refuse(false);
    assert_eq!(tip(&world.mirror, "main"), Some(push.commit));
}

#[test]
fn the_users_hooks_settings_and_variables_change_nothing() {
    if let Some(url) = User::url() {
        let cache = Cache::new();
        land(&cache.open(&url), "ours");
        cache.assert_sound();
        let identity = ("From Config".to_owned(), "env@example.com".to_owned());
        assert_eq!(towpath_git::user_identity(), Some(identity));
        return;
    }
    let world = World::new();
    world.line(60);
    world.on_remote(&["tag", "-m", "tag", "v1", "main"]);
    let mut user = User::new(
        "pushing::the_users_hooks_settings_and_variables_change_nothing",
        "[user]\nname = From Config\nemail = config@example.com\n[core]\nhooksPath = ~/hooks\n\
         [push]\nfollowTags = true\ngpgSign = true\npushOption = skip\nrecurseSubmodules = only\n\
         default = matching\nuseForceIfIncludes = true\nnegotiate = true\n\
         [fetch]\nprune = true\npruneTags = true\n[safe]\nbareRepository = explicit\n",
    );
    for hook in ["pre-push", "reference-transaction"] {
        write_script(&user.home().join("hooks").join(hook), "exit 1");
    }
    let elsewhere = user.home().join("elsewhere");
    for name in [
        "GIT_DIR",
        "GIT_OBJECT_DIRECTORY",
        "GIT_COMMON_DIR",
        "GIT_WORK_TREE",
        "GIT_SHALLOW_FILE",
    ] {
        user.env(name, &elsewhere);
    }
    user.env("GIT_NAMESPACE", "other")
        .env("GIT_AUTHOR_EMAIL", "env@example.com")
        .run(&world.url());
    assert_eq!(world.repo.read("main", "ours"), "ours");
    assert_eq!(world.on_remote(&["for-each-ref"]).lines().count(), 2);
}

#[test]
fn a_local_remotes_own_hooks_still_run() {
    let World { repo, .. } = &World::new();
    repo.hook("pre-receive", "exit 1");
    let cache = Cache::new();
    let mirror = cache.open(&repo.url());
    let result = mirror.push(&candidate(&mirror, None, "ours"));
    assert!(matches!(result, Err(Error::Rejected { .. })));
}

#[test]
fn a_push_that_the_server_finishes_after_its_connection_broke_is_found() {
    let world = World::new();
    world.commit("start");
    let network = Flaky::before(&world.server.host());
    let mirror = (world.cache).open(&format!("http://{}/{BARE_NAME}", network.host()));
    let push = candidate(&mirror, tip(&mirror, "main"), "late");
    let script = "touch begun; until [ -e go ]; do sleep 0.05; done";
    world.repo.hook("pre-receive", script);
    let remote = world.repo.bare_path();
    thread::scope(|scope| {
        let pushing = scope.spawn(|| mirror.push(&push));
        eventually(|| remote.join("begun").exists().then_some(()));
        let before = world.server.requests();
        network.cut();
        // A first look takes two requests. The second waits until the push has landed.
        eventually(|| (world.server.requests() >= before + 2).then_some(()));
        network.set(Some(Fault::Stall));
        fs::write(remote.join("go"), "").unwrap();
        eventually(|| (id(&world.on_remote(&["rev-parse", "main"])) == push.commit).then_some(()));
        network.set(None);
        assert_eq!(pushing.join().unwrap().unwrap(), Pushed::Landed);
    });
}
