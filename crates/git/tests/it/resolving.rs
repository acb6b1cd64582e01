use std::thread;

use towpath_git::{Error, Resolved, Revision};

use crate::support::{World, id, new_commit, resolve, signature, tip};

#[test]
fn an_empty_repository_has_nothing() {
    let world = World::new();
    let revisions = [
        Revision::DefaultBranch,
        Revision::Branch("main".into()),
        Revision::Tag("v1".into()),
        Revision::Commit("a".repeat(40)),
        Revision::Commit("abcd".into()),
    ];
    assert_eq!(world.mirror.resolve(&revisions).unwrap(), vec![None; 5]);
    assert_eq!(world.mirror.tags().unwrap(), []);
}

#[test]
fn every_kind_of_revision_resolves() {
    let world = World::new();
    let first = world.commit("first");
    world.on_remote(&["tag", "-m", "inner", "inner", "main"]);
    world.on_remote(&["tag", "-m", "outer", "main", "inner"]);
    world.on_remote(&["branch", "old/main", "refs/heads/main"]);
    let second = world.commit("second");
    let found = |commit, branch: Option<&str>| {
        Some(Resolved {
            commit,
            branch: branch.map(Into::into),
        })
    };
    let revisions = [
        Revision::DefaultBranch,
        Revision::Branch("old/main".into()),
        Revision::Tag("main".into()),
        Revision::Commit(format!("{first:.8}").to_uppercase()),
        Revision::Branch("old".into()),
    ];
    assert_eq!(
        world.mirror.resolve(&revisions).unwrap(),
        [
            found(second, Some("main")),
            found(first, Some("old/main")),
            found(first, None),
            found(first, None),
            None
        ]
    );
    world.cache.assert_sound();
}

#[test]
fn what_is_present_is_not_fetched_again() {
    let world = World::new();
    let commit = world.commit("first");
    tip(&world.mirror, "main");
    let listing = world.requests_during(|| world.mirror.check_access().unwrap());
    assert_eq!(
        world.requests_during(|| assert_eq!(tip(&world.mirror, "main"), Some(commit))),
        listing
    );
    world.server.refuse(true);
    for digits in [commit.to_string(), format!("{commit:.7}")] {
        assert_eq!(
            resolve(&world.mirror, Revision::Commit(digits)),
            Some(commit)
        );
    }
}

#[test]
fn rewritten_names_do_not_wedge_the_mirror() {
    let world = World::new();
    let commits = world.line(3);
    world.on_remote(&["branch", "a", "main"]);
    world.on_remote(&["tag", "v1", "main"]);
    assert_eq!(tip(&world.mirror, "a"), Some(commits[2]));
    assert_eq!(
        resolve(&world.mirror, Revision::Tag("v1".into())),
        Some(commits[2])
    );

    let rewritten = id(&world.on_remote(&["commit-tree", "-m", "new root", "main^{tree}"]));
    world.on_remote(&["update-ref", "refs/heads/main", &rewritten.to_string()]);
    world.on_remote(&["branch", "-D", "a"]);
    world.on_remote(&["branch", "a/b", "main"]);
    world.on_remote(&["tag", "-f", "v1", "main"]);
    world.on_remote(&["gc", "--prune=now"]);
    assert_eq!(tip(&world.mirror, "a"), None);
    assert_eq!(tip(&world.mirror, "a/b"), Some(rewritten));
    assert_eq!(
        resolve(&world.mirror, Revision::Tag("v1".into())),
        Some(rewritten)
    );

    world.cache.git(&["gc", "--prune=now"]);
    assert_eq!(
        world
            .cache
            .open(&world.url())
            .commit(commits[2])
            .unwrap()
            .subject(),
        "2"
    );
}

#[test]
fn an_old_commit_is_found_whatever_the_server_allows() {
    for (refuses_ids, digits) in [(false, 40), (true, 40), (false, 10)] {
        let world = World::new();
        world.server.protocol_v0(refuses_ids);
        let commits = world.line(300);
        tip(&world.mirror, "main");
        assert!(matches!(
            world.mirror.commit(commits[5]),
            Err(Error::Missing { .. })
        ));
        let wanted = Revision::Commit(format!("{:.digits$}", commits[5]));
        assert_eq!(resolve(&world.mirror, wanted), Some(commits[5]));
        assert_eq!(
            resolve(&world.mirror, Revision::Commit("1".repeat(digits))),
            None
        );
        world.cache.assert_sound();
    }
}

#[test]
fn an_outage_is_not_a_missing_commit() {
    let world = World::new();
    let commit = world.commit("first");
    world.server.refuse(true);
    let error = world
        .mirror
        .resolve(&[Revision::Commit(commit.to_string())])
        .unwrap_err();
    assert!(error.is_transient(), "{error}");
}

#[test]
fn a_shared_prefix_is_ambiguous() {
    let world = World::new();
    let mut seen = std::collections::HashSet::new();
    let tree = towpath_git::ObjectId::empty_tree();
    let shared = (0..)
        .map(|at| {
            world
                .mirror
                .write_commit(&new_commit(tree, None, &at.to_string()))
                .unwrap()
        })
        .map(|commit| format!("{commit:.4}"))
        .find(|prefix| !seen.insert(prefix.clone()));
    let result = world.mirror.resolve(&[Revision::Commit(shared.unwrap())]);
    assert!(matches!(result, Err(Error::Ambiguous { .. })));
}

#[test]
fn twenty_fetches_share_one_mirror() {
    let world = World::new();
    let commits = world.line(1200);
    let branches: Vec<_> = commits.iter().step_by(60).enumerate().collect();
    for (at, commit) in &branches {
        world.on_remote(&["branch", &format!("b{at}"), &commit.to_string()]);
    }
    let (cache, url) = (&world.cache, &world.url());
    thread::scope(|scope| {
        for &(at, commit) in &branches {
            scope
                .spawn(move || assert_eq!(tip(&cache.open(url), &format!("b{at}")), Some(*commit)));
        }
    });
    // This one was opened before any of them fetched.
    for (_, commit) in branches {
        assert_eq!(world.mirror.commit(*commit).unwrap().id, *commit);
    }
    world.cache.assert_sound();
}

#[test]
fn tags_are_listed_first_and_fetched_on_request() {
    for old_server in [false, true] {
        let world = World::new();
        world.server.protocol_v0(old_server);
        let commits = world.line(9);
        world.on_remote(&["tag", "light", "main~5"]);
        world.on_remote(&["tag", "-m", "Release\n\nNotes", "annotated", "main"]);
        world.on_remote(&["tag", "-m", "a key", "blob", "main:file-0"]);
        world.on_remote(&["tag", "tree", "main^{tree}"]);
        world.on_remote(&["tag", "gone", "main~1"]);
        let tags = world.mirror.tags().unwrap();
        let names: Vec<_> = tags.iter().map(|tag| tag.name.as_str()).collect();
        assert_eq!(names, ["annotated", "blob", "gone", "light", "tree"]);
        assert!(world.mirror.commit(commits[8]).is_err());

        world.on_remote(&["tag", "-d", "gone"]);
        let [annotated, light] = &world.mirror.tag_details(&tags).unwrap()[..] else {
            panic!("expected two tags");
        };
        assert_eq!(
            (annotated.commit.id, light.commit.id),
            (commits[8], commits[3])
        );
        assert_eq!(annotated.annotation.as_deref(), Some("Release\n\nNotes"));
        let tagger = annotated.tagger.as_ref().unwrap();
        assert_eq!(tagger.to_string(), signature().to_string());
        assert_eq!(annotated.created, tagger.time);
        assert_eq!(light.created.as_second(), 1_700_000_000 - 3);
        assert_eq!((&light.tagger, &light.annotation), (&None, &None));

        world.server.refuse(true);
        assert_eq!(
            world.mirror.tag_details(&tags[..2]).unwrap(),
            std::slice::from_ref(annotated)
        );
        assert_eq!(
            *world.mirror.changed_paths(&light.commit).unwrap(),
            ["file-3"]
        );
    }
}
