//! The points are counted by a `git` on `PATH`, before and after each call, and by the remote's
//! hooks. A seeded delay carries a kill on into whatever Towpath does between two of them.

use std::thread;

use fastrand::Rng;
use towpath_testkit::tools;

use super::ledger::{Ledger, Move};
use crate::support::*;

const SEEDS: u64 = 10;
const KILLS_A_SEED: usize = 20;

#[derive(Clone, Copy, Debug)]
struct Point {
    event: usize,
    delay_ms: u32,
    /// If the event is the remote's look at a push.
    remote_refuses: bool,
}

/// Fails at the chosen event if the remote is to refuse.
const EVENT: &str = r#"
read -r victim event delay refuses < "$HOME/point" && [ -n "$victim" ] || exit 0
read -r count < "$HOME/count"
echo $((count += 1)) > "$HOME/count"
[ "$count" = "$event" ] || exit 0
if [ "$delay" = 0.000 ]; then kill -9 "$victim"; exit "$refuses"; fi
(sleep "$delay"; kill -9 "$victim") > /dev/null 2>&1 &
"#;

fn wire(ledger: &Ledger) {
    let (user, git) = (&ledger.user, tools::find("git").unwrap());
    let event = format!("'{}'", user.path("bin/event").display());
    user.write("point", "");
    user.install("event", EVENT);
    let git = git.display();
    user.install(
        "git",
        &format!("{event}; '{git}' \"$@\"; status=$?; {event}; exit $status"),
    );
    ledger.repo.hook("pre-receive", &event);
    ledger.repo.hook("post-receive", &event);
}

/// Whether the command was killed before it could end, and how many events it had.
fn run_until(user: &User, command: &str, point: Point) -> (bool, usize) {
    let (event, delay) = (point.event, point.delay_ms);
    let refuses = u8::from(point.remote_refuses);
    user.write("count", "0\n");
    // Descriptor 3 keeps the pipe open until all that the command has started is gone. Only then is
    // it reaped, so a late kill cannot meet another process under its id.
    let script =
        format!("echo $$ {event} 0.{delay:03} {refuses} > point; exec '{BINARY}' {command} 3>&1");
    let ran = finish(user.program("sh").args(["-c", &script]).spawn().unwrap());
    user.write("point", "");
    let is_killed = ran.code.is_none();
    assert!(is_killed || ran.code == Some(0), "{ran:#?}");
    (is_killed, user.read("count").trim().parse().unwrap())
}

/// For each kill: what was being done, and whether it landed in the end.
fn trial(seed: u64) -> Vec<(Move, bool)> {
    let (mut ledger, mut rng) = (Ledger::on_disk(), Rng::with_seed(seed));
    wire(&ledger);
    let mut point = |events: usize| Point {
        event: rng.usize(1..=events),
        delay_ms: if rng.bool() { rng.u32(1..30) } else { 0 },
        remote_refuses: rng.bool(),
    };
    let never = Point {
        event: 0,
        ..point(1)
    };
    let [of_promotion, of_rollback] = [Move::Promote, Move::RollBack].map(|next| {
        let (_, events) = run_until(&ledger.user, &ledger.command(next), never);
        assert!(ledger.audit(next));
        events
    });

    let mut kills = Vec::new();
    for round in 0.. {
        let next = ledger.next_move(round % 2 == 1);
        let first = point(match next {
            Move::Promote => of_promotion,
            Move::RollBack => of_rollback,
        });
        eprintln!("seed {seed}, round {round}: {next:?} until {first:?}");
        if round % 7 == 6 {
            std::fs::remove_dir_all(ledger.user.path(".cache")).ok();
        }
        let (is_killed, _) = run_until(&ledger.user, &ledger.command(next), first);
        if round % 3 == 2 {
            run_until(&ledger.user, "run", point(of_promotion));
        }
        let has_landed = ledger.audit(next);
        assert!(is_killed || has_landed);
        kills.extend(is_killed.then_some((next, has_landed)));
        if kills.len() == KILLS_A_SEED {
            break;
        }
    }
    // None that began was given up.
    assert!(ledger.history().iter().all(|it| it["phase"] == "Succeeded"));
    kills
}

#[test]
fn killed_at_200_points_each_lands_once_or_never_began() {
    let kills: Vec<_> = thread::scope(|scope| {
        let half =
            |first| scope.spawn(move || Vec::from_iter((first..SEEDS).step_by(2).flat_map(trial)));
        let halves = [half(0), half(1)].into_iter();
        halves.flat_map(|half| half.join().unwrap()).collect()
    });
    assert_eq!(kills.len(), 200);
    for made in [Move::Promote, Move::RollBack] {
        assert!(kills.contains(&(made, true)) && kills.contains(&(made, false)));
    }
}
