//! Each attempt has a little more room than the last, until there is enough.

use super::ledger::{Ledger, Move};
use crate::support::*;

/// Moves the state and the cache to a tmpfs with `$1` KiB free, runs the other arguments, and moves
/// them back. The mount is in a namespace of its own, and goes with it.
const ON_SMALL_DISK: &str = r#"
set -e
free=$1; shift
mkdir -p small .cache
mount -t tmpfs -o size=64m tmpfs small
mv .towpath .cache small
used=$(df -Pk small | awk 'NR == 2 { print $3 }')
mount -o remount,size=$((used + free))k small
XDG_CACHE_HOME=$PWD/small/.cache TMPDIR=$PWD/small "$@" --state small/.towpath || status=$?
mv small/.towpath small/.cache .
exit ${status:-0}
"#;

/// No file may grow beyond `$1` KiB.
const WITH_SMALL_FILES: &str = r#"trap '' XFSZ; ulimit -f $(($1 * 2)); shift; exec "$@""#;

fn squeeze(launcher: &[&str], step_kib: usize) {
    let mut ledger = Ledger::on_disk();
    for next in [Move::Promote, Move::RollBack] {
        let mut was_finished_by_run = false;
        for room in (0..).step_by(step_kib) {
            assert!(room < 4096, "{next:?} never had enough room");
            let next = ledger.next_move(next == Move::RollBack);
            let mut command = ledger.user.program(launcher[0]);
            command.args(&launcher[1..]);
            command.args(["sh", &room.to_string(), BINARY]);
            command.args(ledger.command(next).split(' '));
            let tip = ledger.repo.tip("main");
            let ran = finish(command.spawn().unwrap());
            eprintln!("{next:?} with {room} KiB:\n{}", ran.stderr);
            assert!(matches!(ran.code, Some(0 | 1 | 3)), "{ran:#?}");
            let has_pushed = ledger.repo.tip("main") != tip;
            assert!(!has_pushed || ran.code != Some(1), "{ran:#?}");

            let has_landed = ledger.audit(next);
            if ran.code == Some(0) {
                assert!(has_landed);
                break;
            }
            was_finished_by_run |= has_landed;
            // So that there is always one more to roll back.
            if has_landed && next == Move::RollBack {
                ledger.user.ok(&ledger.command(Move::Promote));
                assert!(ledger.audit(Move::Promote));
            }
        }
        assert!(was_finished_by_run);
    }
}

#[test]
fn after_a_full_disk_each_has_landed_once_or_not_at_all() {
    let mount = ["-rm", "mount", "-t", "tmpfs", "tmpfs", "."];
    let tried = User::new().program("unshare").args(mount).output();
    if tried.is_ok_and(|output| output.status.success()) {
        squeeze(&["unshare", "-rm", "sh", "-c", ON_SMALL_DISK], 8);
    } else {
        eprintln!("no tmpfs can be mounted here, so a limit on file size stands in");
        squeeze(&["sh", "-c", WITH_SMALL_FILES], 8);
    }
}
