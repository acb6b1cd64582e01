use super::*;
use crate::support::releases;

#[test]
fn a_server_collects_soon_after_it_starts_as_its_flags_say() {
    let operator = User::with(&[&releases("app", &["v1", "v2"]), &plain_stage("dev")]);
    for turn in 0..15 {
        operator.ok(&format!("promote dev --freight v{}", turn % 2 + 1));
    }
    let server = Served::start(&operator, "--keep-days 0 --keep-rollbacks 11");
    server.eventually("a collection", || server.log().contains("collected"));
    assert!(server.log().contains(" promotions=3 "), "{}", server.log());
    operator
        .run("serve --keep-rollbacks 0")
        .exits(2)
        .says("at least 1");
    assert_eq!(operator.phases("dev").len(), 12);
    (0..11).for_each(|_| drop(operator.ok("rollback dev")));
    operator
        .run("rollback dev")
        .exits(1)
        .says("have been collected");
}
