use std::collections::HashSet;

use towpath_git::{Error, ObjectId};

use crate::support::{Cache, World, candidate, id, tip};

fn walk(world: &World, from: ObjectId) -> impl Iterator<Item = ObjectId> {
    world.mirror.history(from).map(|commit| commit.unwrap().id)
}

#[test]
fn history_reaches_the_root_in_a_few_fetches() {
    for old_server in [false, true] {
        let world = World::new();
        world.server.protocol_v0(old_server);
        let mut commits = world.line(1000);
        commits.reverse();
        let tip = tip(&world.mirror, "main").unwrap();
        assert_eq!(
            world.requests_during(|| assert_eq!(walk(&world, tip).take(50).count(), 50)),
            0
        );
        assert!(world.mirror.commit(commits[60]).is_err());

        let requests = world.requests_during(|| {
            for (commit, expected) in world.mirror.history(tip).zip(&commits) {
                let commit = commit.unwrap();
                assert_eq!(commit.id, *expected);
                assert_eq!(world.mirror.changed_paths(&commit).unwrap().len(), 1);
            }
        });
        assert!(
            requests <= if old_server { 30 } else { 10 },
            "{requests} requests"
        );
        assert_eq!(Vec::from_iter(walk(&world, tip)), commits);
        world.cache.assert_sound();
    }
}

#[test]
fn a_boundary_is_an_error_when_the_remote_is_down_and_never_a_root() {
    let world = World::new();
    let commits = world.line(80);
    let tip = tip(&world.mirror, "main").unwrap();
    world.server.refuse(true);
    let mut seen = Vec::from_iter(world.mirror.history(tip));
    assert!(seen.pop().unwrap().unwrap_err().is_transient());
    assert!(
        world
            .mirror
            .changed_paths(&seen.pop().unwrap().unwrap())
            .is_err()
    );
    assert!(world.mirror.is_ancestor(commits[0], tip).is_err());
}

#[test]
fn a_gap_between_two_fetches_is_filled_and_history_never_shrinks() {
    let world = World::new();
    let commits = world.line(200);
    let move_main = |at: usize| {
        world.on_remote(&["update-ref", "refs/heads/main", &commits[at].to_string()]);
        tip(&world.mirror, "main").unwrap()
    };
    move_main(80);
    assert_eq!(walk(&world, move_main(198)).count(), 199);
    move_main(199);
    assert_eq!(
        world
            .cache
            .git(&["rev-list", "--count", &commits[199].to_string()]),
        "200"
    );
}

#[test]
fn changed_paths_follow_first_parents_and_name_both_ends_of_a_rename() {
    let world = World::new();
    let repo = &world.repo;
    repo.commit("root", &[("a/old", "moved"), ("b", "1")]);
    repo.git(&["checkout", "-b", "side"]);
    repo.git(&["mv", "a/old", "a/new"]);
    repo.git(&["commit", "-m", "rename"]);
    repo.commit("edit", &[("b", "2")]);
    repo.git(&["merge", "-m", "merge", "side"]);
    repo.git(&["push", "origin", "main"]);
    let history = world.mirror.history(tip(&world.mirror, "main").unwrap());
    let changes = history.map(|commit| {
        world
            .mirror
            .changed_paths(&commit.unwrap())
            .unwrap()
            .join(" ")
    });
    assert_eq!(Vec::from_iter(changes), ["a/new a/old", "b", "a/old b"]);
}

#[test]
fn a_lost_commit_near_the_tip_is_judged_without_the_network() {
    let world = World::new();
    world.line(200);
    let lost = candidate(&world.mirror, tip(&world.mirror, "main"), "ours").commit;
    let theirs = world.commit("theirs");
    tip(&world.mirror, "main");
    world.server.refuse(true);
    assert!(!world.mirror.is_ancestor(lost, theirs).unwrap());
    assert!(world.mirror.is_ancestor(theirs, theirs).unwrap());
}

#[test]
fn an_old_side_branch_does_not_bring_all_history() {
    let world = World::new();
    let mut parents = Vec::from_iter((0..1000usize).map(|at| Vec::from_iter(at.checked_sub(1))));
    parents.extend([vec![880], vec![999, 1000]]);
    let commits = world.graph(&parents);
    world.on_remote(&["branch", "base", &commits[999].to_string()]);
    let lost = candidate(&world.mirror, tip(&world.mirror, "base"), "ours").commit;
    assert!(!world.mirror.is_ancestor(lost, commits[1001]).unwrap());
    assert!(world.mirror.commit(commits[100]).is_err());
}

#[test]
fn an_unknown_commit_is_no_ancestor_and_an_error_as_a_descendant() {
    let world = World::new();
    let (tip, unknown) = (world.line(120)[119], id(&"1".repeat(40)));
    assert!(!world.mirror.is_ancestor(unknown, tip).unwrap());
    assert!(matches!(
        world.mirror.is_ancestor(tip, unknown),
        Err(Error::Missing { .. })
    ));
}

#[test]
fn history_that_the_remote_has_dropped_is_an_error() {
    let world = World::new();
    let commits = world.line(120);
    tip(&world.mirror, "main");
    world.on_remote(&["update-ref", "refs/heads/main", &commits[10].to_string()]);
    world.on_remote(&["gc", "--prune=now"]);
    let result = world.mirror.is_ancestor(commits[5], commits[119]);
    assert!(matches!(result, Err(Error::Missing { .. })), "{result:?}");
}

#[test]
fn ancestry_is_exact_on_random_graphs() {
    let mut state = 7u64;
    let mut below = |limit: usize| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize % limit
    };
    for old_server in [false, true] {
        // Three lines of work that now and then merge from far back, and join at the end.
        let mut parents = vec![vec![], vec![0], vec![0]];
        for at in 3..600 {
            let merge = (below(12) == 0)
                .then(|| below(at))
                .filter(|merged| *merged != at - 3);
            parents.push(Vec::from_iter([at - 3].into_iter().chain(merge)));
        }
        parents.push(vec![597, 598, 599]);
        let mut ancestors: Vec<HashSet<usize>> = Vec::new();
        for (at, parents) in parents.iter().enumerate() {
            let inherited = parents
                .iter()
                .flat_map(|parent| ancestors[*parent].iter().copied());
            ancestors.push(inherited.chain([at]).collect());
        }
        let world = World::new();
        world.server.protocol_v0(old_server);
        let commits = world.graph(&parents);
        for _ in 0..5 {
            let cache = Cache::new();
            let mirror = cache.open(&world.url());
            for _ in 0..20 {
                let (a, b) = (below(601), below(601));
                let answer = mirror.is_ancestor(commits[a], commits[b]).unwrap();
                assert_eq!(answer, ancestors[b].contains(&a), "{a} before {b}");
            }
            cache.assert_sound();
        }
    }
}
