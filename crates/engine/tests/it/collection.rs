use std::fs;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::Value;
use towpath_engine::{Engine, Haul, Kind, RollbackRequest};
use towpath_model::decide::Retention;
use towpath_model::{COLLECTED_LOG, Labels, Phase, PromotionStatus};
use towpath_store::{Record, Store, Typed};

use crate::meddling::{Meddled, Meddler};
use crate::support::{World, request};

const DAY: u64 = 24 * 60;
const DEPTH: usize = 3;
const KEEP: Retention = Retention {
    rollbacks: NonZeroUsize::new(DEPTH).unwrap(),
    freight: NonZeroUsize::MIN,
    age: Duration::from_hours(24),
    log_age: Duration::from_hours(24),
    cache_age: Duration::from_hours(24),
};

/// Leaves a key for each version, so that a rollback which missed a promotion would show.
const DEPLOY: &str = "
    {uses: git-clone, config: {repoURL: 'URL', checkout: [path: a]}},
    {uses: patch, config: {path: a, patches: [{files: [values.yaml], create: true, set: {
      'n': '${{ commitFrom().Tag }}', 'seen.[${{ commitFrom().Tag }}]': true}}]}},
    {uses: git-commit, config: {path: a, message: deploy}},
    {uses: git-push, config: {path: a}}";
const NO_OP: &str = "uses: compose-output";

fn version(major: usize) -> String {
    format!("v{major}.0.0")
}

/// The world begins with v1 and v2.
fn release(world: &World, major: usize) {
    let tag = format!("HEAD:refs/tags/{}", version(major));
    world.repo.git(&["push", "origin", &tag]);
    world.wait_minutes(1);
    world.engine().refresh(None).unwrap();
}

fn promote(world: &World, stage: &str, major: usize) {
    world.wait_minutes(1);
    let promotion = world.engine().promote(&request(stage, &version(major)));
    let promotion = promotion.unwrap();
    assert_eq!(promotion.phase, Phase::Succeeded, "{}", promotion.message);
}

fn roll_back(world: &World, to: Option<usize>) -> Result<String, String> {
    world.wait_minutes(1);
    let request = RollbackRequest {
        stage: "dev".to_owned(),
        to: to.map(version),
        ..RollbackRequest::default()
    };
    let rollback = world
        .engine()
        .rollback(&request)
        .map_err(|it| it.to_string())?;
    assert_eq!(rollback.phase, Phase::Succeeded, "{}", rollback.message);
    Ok(world.repo.read("main", "values.yaml"))
}

/// Twice, since Freight goes a round after the promotions that named it.
fn collect(world: &World) -> Haul {
    world.wait_minutes(2 * DAY);
    let first = world.engine().collect(&KEEP).unwrap();
    let freight = first.freight + world.engine().collect(&KEEP).unwrap().freight;
    Haul { freight, ..first }
}

/// The majors of the Freight there is, the newest first.
fn freight(world: &World) -> Vec<usize> {
    let major = |it: &Value| {
        let tag = it["commits"][0]["tag"].as_str().unwrap();
        tag[1..tag.len() - 4].parse().unwrap()
    };
    let all = world.engine().get(Kind::Freight, None).unwrap();
    all.iter().map(major).collect()
}

#[test]
fn every_rollback_within_the_depth_gives_the_same_bytes_as_without_collection() {
    for seed in 0..2 {
        let mut random = fastrand::Rng::with_seed(seed);
        let twins = [(); 2].map(|()| World::new(&[("dev", "direct: true", DEPLOY)]));
        let [collected, whole] = &twins;
        let roll_both_back = |to| {
            let expected = roll_back(whole, to).unwrap();
            assert_eq!(roll_back(collected, to), Ok(expected), "seed {seed}");
        };
        // The versions that stand, and how many of the latest collection must have left.
        let (mut standing, mut reach, mut haul) = (Vec::new(), 0, (0, 0));
        for major in 3..50 {
            match random.u8(..10) {
                0 | 1 if reach > 1 => {
                    let steps = random.usize(1..reach.min(3));
                    standing.truncate(standing.len() - steps);
                    roll_both_back(standing.last().copied().filter(|_| steps > 1));
                    reach -= steps;
                }
                2 => {
                    let Haul {
                        promotions,
                        freight,
                        ..
                    } = collect(collected);
                    haul = (haul.0 + promotions, haul.1 + freight);
                    reach = reach.min(DEPTH + 1);
                }
                _ => {
                    for world in &twins {
                        release(world, major);
                        promote(world, "dev", major);
                    }
                    standing.push(major);
                    reach += 1;
                }
            }
        }
        let last = collect(collected);
        assert!(
            haul.0 + last.promotions > 10 && haul.1 + last.freight > 10,
            "{haul:?} {last:?}"
        );
        (1..reach.min(DEPTH + 1)).for_each(|_| roll_both_back(None));

        // Beyond the depth, each is still whole or else refused.
        let refusal = loop {
            let before = collected.repo.tip("main");
            match roll_back(collected, None) {
                Ok(bytes) => assert_eq!(Ok(bytes), roll_back(whole, None), "seed {seed}"),
                Err(refusal) => {
                    assert_eq!(collected.repo.tip("main"), before);
                    break refusal;
                }
            }
        };
        assert!(refusal.contains("have been collected"), "{refusal}");
        let by_name = roll_back(collected, Some(standing[0])).unwrap_err();
        assert!(by_name.contains("have been collected"), "{by_name}");
        assert!(roll_back(whole, None).is_ok());
        collected.engine().timeline("dev").unwrap();
    }
}

#[test]
fn nothing_young_is_collected() {
    let world = World::new(&[("dev", "direct: true", NO_OP)]);
    for major in 3..20 {
        release(&world, major);
        promote(&world, "dev", major);
    }
    world.wait_minutes(DAY / 2);
    assert_eq!(world.engine().collect(&KEEP).unwrap(), Haul::default());
    assert_eq!(collect(&world).promotions, 7);
}

#[test]
fn freight_stays_while_it_runs_may_be_taken_or_is_approved() {
    let world = World::new(&[
        ("dev", "direct: true", NO_OP),
        ("prod", "stages: [dev]", NO_OP),
    ]);
    (3..=12).for_each(|major| release(&world, major));
    promote(&world, "dev", 4);
    promote(&world, "prod", 4);
    world
        .engine()
        .approve(&request("prod", "v3.0.0"), true)
        .unwrap();
    promote(&world, "dev", 6);
    // These push the promotion of v6, and the record of the approval, out of the history.
    for turn in 0..12 {
        promote(&world, "dev", 9 + turn % 2);
        world.engine().pause("prod", "why not").unwrap();
        world.engine().resume("prod").unwrap();
    }
    promote(&world, "prod", 4);
    collect(&world);
    assert_eq!(freight(&world), [12, 11, 10, 9, 6, 4, 3]);
    promote(&world, "prod", 6);
}

#[test]
fn collected_freight_comes_back_no_newer_than_it_was() {
    let world = World::new(&[("auto", "direct: true", NO_OP)]);
    (3..=5).for_each(|major| release(&world, major));
    assert_eq!(world.engine().run(&[]).unwrap().promotions.len(), 1);
    assert_eq!((collect(&world).freight, freight(&world)), (2, vec![5]));

    world.repo.git(&["push", "origin", ":refs/tags/v5.0.0"]);
    assert!(world.engine().run(&[]).unwrap().promotions.is_empty());
    world.repo.git(&["push", "origin", ":refs/tags/v4.0.0"]);
    world.repo.git(&["push", "origin", "HEAD:refs/tags/v3.5.0"]);
    world.engine().plan(&request("auto", "v3.0.0")).unwrap();
    let all = world.engine().get(Kind::Freight, None).unwrap();
    assert_eq!(all.last().unwrap()["commits"][0]["tag"], "v3.0.0");
}

#[test]
fn a_collected_promotions_commit_is_not_taken_for_another_installations() {
    let only_once = DEPLOY.replace(
        "{uses:",
        "{if: '${{ commitFrom().Tag in [\"v3.0.0\", \"v20.0.0\"] }}', uses:",
    );
    let world = World::new(&[("dev", "direct: true", &only_once)]);
    for major in 3..20 {
        release(&world, major);
        promote(&world, "dev", major);
    }
    assert!(collect(&world).promotions > 0);
    release(&world, 20);
    promote(&world, "dev", 20);
    assert!(world.repo.read("main", "values.yaml").contains("v20.0.0"));
}

#[test]
fn collecting_refused_promotions_does_not_excuse_another_installation() {
    let world = World::new(&[("dev", "direct: true", DEPLOY)]);
    let trailers = "Towpath-Stage: dev\nTowpath-Promotion: dev.01arz3ndektsv4rrffq69g5fav.1234567";
    world.repo.commit(&format!("theirs\n\n{trailers}"), &[]);
    let attempt = || {
        world.wait_minutes(1);
        let promotion = world.engine().promote(&request("dev", "v2.0.0")).unwrap();
        assert!(
            promotion.message.contains("another installation"),
            "{promotion:?}"
        );
    };
    (0..13).for_each(|_| attempt());
    assert_eq!(collect(&world).promotions, 3);
    attempt();
}

#[test]
fn old_logs_go_and_their_promotions_stay() {
    let world = World::new(&[(
        "dev",
        "direct: true",
        "{uses: exec, config: {command: [echo, hello]}}",
    )]);
    promote(&world, "dev", 2);
    let log = || {
        world.engine().history("dev").unwrap()[0].steps[0]
            .log
            .clone()
    };
    world.engine().collect(&KEEP).unwrap();
    assert_eq!(log(), "hello\n");
    assert_eq!((collect(&world).logs, log()), (1, COLLECTED_LOG.to_owned()));
    assert_eq!(collect(&world), Haul::default());
}

#[test]
fn a_removed_preview_leaves_nothing_and_can_come_back() {
    let world = World::new(&[]);
    let (url, branch) = (world.repo.url(), "HEAD:refs/heads/feat/a");
    let steps = DEPLOY
        .replace("'URL'", &format!("'{url}'"))
        .replace(".Tag", ".ID");
    let world = world.and(&format!(
        "{{apiVersion: towpath.dev/v1alpha1, kind: Pipeline, metadata: {{name: shop}}, spec: {{
           subscriptions: [git: {{repoURL: '{url}'}}],
           previews: {{branches: [feat/*], steps: [{steps}], teardown: [{NO_OP}]}}}}}}"
    ));
    let run = |change: &str| {
        world.repo.git(&["push", "origin", change]);
        world.wait_minutes(60);
        let promotion = world.engine().run(&[]).unwrap().promotions.remove(0);
        assert_eq!(promotion.phase, Phase::Succeeded, "{}", promotion.message);
        promotion.stage
    };
    let name = run(branch);
    assert_eq!(collect(&world).previews, 0);
    run(":refs/heads/feat/a");
    let lock = world.path(&format!("state/locks/default/{name}"));
    assert!(lock.exists());

    assert_eq!(collect(&world).previews, 1);
    let mut check = |kind: &str, record: Record| {
        assert!(!format!("{record:?}").contains(&name), "{kind} {record:?}");
        Ok(())
    };
    world.store().export(&mut check).unwrap();
    assert!(!lock.exists());
    world.repo.commit("more", &[]);
    assert_eq!(run(branch), name);
}

#[test]
fn unused_mirrors_go_unless_a_rollback_could_need_them() {
    let registry_file = format!("cache/sha256-{}/entry", "a".repeat(64));
    for (steps, removed) in [(NO_OP, 1), (DEPLOY, 0)] {
        let world = World::new(&[("dev", "direct: true", steps)]);
        promote(&world, "dev", 2);
        fs::create_dir(world.path(&registry_file).parent().unwrap()).unwrap();
        fs::write(world.path(&registry_file), "content").unwrap();
        // Files carry the machine's time.
        world.set_time(&jiff::Timestamp::now().to_string());
        assert_eq!(
            world.engine().collect_caches(&KEEP).unwrap(),
            Haul::default()
        );

        world.wait_minutes(2 * DAY);
        let haul = world.engine().collect_caches(&KEEP).unwrap();
        assert_eq!((haul.mirrors, haul.registry_files), (removed, 1));
        assert_eq!(
            fs::read_dir(world.path("cache/git")).unwrap().count(),
            1 - removed
        );
        release(&world, 3);
    }
}

#[test]
fn a_trimmed_mirror_keeps_the_only_copy_of_a_commit_that_was_pushed() {
    let world = World::new(&[("dev", "direct: true", DEPLOY)]);
    promote(&world, "dev", 2);
    let pushed = world.repo.tip("main");
    world.repo.git(&["push", "--force", "origin", "HEAD:main"]);
    assert_ne!(world.repo.tip("main"), pushed);
    // No pin is so young.
    world.set_time("2999-01-01T00:00:00Z");
    let trimmed = || (world.engine().collect_caches(&KEEP).unwrap()).trimmed_mirrors;
    assert_eq!(trimmed(), 0);

    let mut rng = fastrand::Rng::with_seed(1);
    let noise = Vec::from_iter((0..1 << 20).map(|_| rng.u8(..)));
    let garbage = mirror_of(&world).write_blob(&noise).unwrap();
    assert_eq!([trimmed(), trimmed()], [1, 0]);
    let mirror = mirror_of(&world);
    assert!(mirror.read_blob(garbage).is_err());
    let commit = mirror.commit(pushed.parse().unwrap()).unwrap();
    assert_eq!(mirror.changed_paths(&commit).unwrap().len(), 1);
}

fn mirror_of(world: &World) -> towpath_git::Mirror {
    let remote = towpath_git::Remote {
        url: world.repo.url(),
        auth: towpath_net::Auth::Ambient,
        insecure: false,
    };
    let mirrors = towpath_git::Mirrors::new(world.path("cache"));
    mirrors.open(&remote).unwrap()
}

#[test]
fn a_mirror_that_is_open_stays() {
    let world = World::new(&[]);
    let mirror = mirror_of(&world);
    world.set_time("2999-01-01T00:00:00Z");
    assert_eq!(world.engine().collect_caches(&KEEP).unwrap().mirrors, 0);
    drop(mirror);
}

/// Lets something else happen just before its first deletion.
struct Rival(Mutex<Option<Box<dyn FnOnce() + Send>>>);

impl Meddler for Rival {
    fn before_delete(&self) {
        if let Some(rival) = self.0.lock().unwrap().take() {
            rival();
        }
    }
}

#[test]
fn a_promotion_or_an_approval_during_a_collection_saves_its_freight() {
    let rivals: [fn(&Engine); 2] = [
        |engine| drop(engine.promote(&request("dev", "v3.0.0")).unwrap()),
        |engine| drop(engine.approve(&request("dev", "v3.0.0"), true).unwrap()),
    ];
    for rival in rivals {
        // A failed promotion leaves no mark on the Freight's status.
        let world = World::new(&[("dev", "direct: true", "{uses: fail, config: {message: no}}")]);
        (3..=5).for_each(|major| release(&world, major));
        world.wait_minutes(2 * DAY);
        let other = world.engine();
        let rival = Rival(Mutex::new(Some(Box::new(move || rival(&other)))));
        let store = Meddled::by(rival, &world);
        world.engine_with(store, |_| {}).collect(&KEEP).unwrap();
        assert_eq!(freight(&world), [5, 3]);
        assert_eq!(world.engine().timeline("dev").unwrap().len(), 1);
    }
}

#[test]
fn a_stage_that_is_claimed_or_dormant_keeps_its_history() {
    let world = World::new(&[("dev", "direct: true", NO_OP)]);
    for major in 3..20 {
        release(&world, major);
        promote(&world, "dev", major);
    }
    let store = world.store();
    let claim = store.try_claim("default", "dev").unwrap();
    assert_eq!(collect(&world), Haul::default());
    drop(claim);

    let mut manifests = world.load();
    manifests.projects.get_mut("default").unwrap().stages = Default::default();
    let without = world.engine_of(manifests, world.store(), |_| {});
    assert_eq!(without.collect(&KEEP).unwrap(), Haul::default());
    let history = Typed::<PromotionStatus>::new(&store, "default").list(&Labels::new());
    assert_eq!(history.unwrap().len(), 17);
}
