use std::collections::HashSet;
use std::fs;
use std::time::{Duration, SystemTime};

use towpath_git::{Mirror, ObjectId, Overgrown, Pushed, Wanted};

use crate::support::*;

/// A mirror that has followed a history of 300 commits, a few at a time.
fn followed() -> (World, Vec<ObjectId>) {
    let world = World::new();
    let line = world.line(300);
    for id in line.iter().skip(49).step_by(50) {
        world.on_remote(&["update-ref", "refs/heads/main", &id.to_string()]);
        tip(&world.mirror, "main").unwrap();
    }
    (world, line)
}

fn overgrow(cache: &Cache, mirror: &Mirror) -> Overgrown {
    assert!(Overgrown::list(cache.path()).is_empty());
    assert!(Overgrown::list(cache.path()).is_empty());
    let mut rng = fastrand::Rng::with_seed(1);
    let noise = (0..1 << 20).map(|_| rng.u8(..));
    mirror.write_blob(&Vec::from_iter(noise)).unwrap();
    Overgrown::list(cache.path()).pop().unwrap()
}

fn trim(world: &mut World, named: &[ObjectId], used_since: SystemTime) {
    let (overgrown, elsewhere) = (overgrow(&world.cache, &world.mirror), Cache::new());
    // That closes it.
    world.mirror = elsewhere.open(&world.url());
    let named = &HashSet::from_iter(named.iter().copied());
    let wanted = Wanted { named, used_since };
    assert!(overgrown.trim(&wanted, Duration::from_mins(1)).unwrap());
    world.cache.assert_sound();
    assert!(Overgrown::list(world.cache.path()).is_empty());
    let folders = fs::read_dir(world.cache.path().join("git")).unwrap();
    assert_eq!(folders.count(), 1);
    world.mirror = world.cache.open(&world.url());
}

/// The positions of the commits that the mirror has.
fn present(world: &World, line: &[ObjectId]) -> Vec<usize> {
    Vec::from_iter((0..line.len()).filter(|at| world.mirror.commit(line[*at]).is_ok()))
}

#[test]
fn old_history_goes_and_is_fetched_again_when_it_is_needed() {
    let (mut world, line) = followed();
    assert_eq!(present(&world, &line).len(), 300);
    trim(&mut world, &[], SystemTime::UNIX_EPOCH);
    assert_eq!(present(&world, &line), Vec::from_iter(249..300));

    let push = candidate(&world.mirror, Some(line[299]), "new");
    assert_eq!(world.mirror.push(&push).unwrap(), Pushed::Landed);
    assert!(world.mirror.is_ancestor(line[0], push.commit).unwrap());
    assert_eq!(world.mirror.history(push.commit).flatten().count(), 301);
    world.cache.assert_sound();
}

#[test]
fn what_is_named_stays_even_if_nothing_has_been_used() {
    let (mut world, line) = followed();
    let (unknown, tomorrow) = (
        id(&"1".repeat(40)),
        SystemTime::now() + Duration::from_hours(24),
    );
    trim(&mut world, &[line[100], unknown], tomorrow);
    assert_eq!(present(&world, &line), Vec::from_iter(50..=100));
    assert_eq!(tip(&world.mirror, "main"), Some(line[299]));
    assert!(world.mirror.is_ancestor(line[100], line[299]).unwrap());
    world.cache.assert_sound();
}

#[test]
fn history_that_had_to_be_fetched_is_not_fetched_twice() {
    let mut world = World::new();
    let line = world.line(300);
    let tip = tip(&world.mirror, "main").unwrap();
    assert_eq!(world.mirror.history(tip).flatten().count(), 300);
    trim(&mut world, &[], SystemTime::UNIX_EPOCH);
    assert_eq!(present(&world, &line).len(), 300);
}

#[test]
fn a_mirror_that_is_open_is_left_alone() {
    let (world, line) = followed();
    let wanted = Wanted {
        named: &HashSet::new(),
        used_since: SystemTime::UNIX_EPOCH,
    };
    let overgrown = overgrow(&world.cache, &world.mirror);
    assert!(!overgrown.trim(&wanted, Duration::ZERO).unwrap());
    assert_eq!(present(&world, &line).len(), 300);
}
