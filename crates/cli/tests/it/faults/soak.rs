use std::time::Duration;

use towpath_testkit::soak::Soak;
use towpath_testkit::tools;

use crate::support::BINARY;

/// `cargo xtask soak` is the long form.
#[test]
fn a_server_loses_and_doubles_nothing_while_git_and_the_registry_fail() {
    if !tools::require(&Soak::PROGRAMS) {
        return;
    }
    let soak = Soak {
        towpath: BINARY.into(),
        seed: 1,
        duration: Duration::from_secs(10),
        pipelines: 2,
        release_every: Duration::from_millis(700),
        longest_fault: Duration::from_millis(700),
        sample_every: Duration::from_secs(10),
    };
    let report = soak.run();
    assert!(report.faults >= 8 && report.restarts >= 2 && report.commits >= 6);
}
