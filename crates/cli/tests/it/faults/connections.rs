use towpath_testkit::git_http::GitHttp;
use towpath_testkit::repo::{BARE_NAME, Repo};

use super::ledger::{Ledger, Move};

fn served() -> (GitHttp, Ledger) {
    let repo = Repo::new();
    let server = GitHttp::serve(repo.root());
    let ledger = Ledger::new(repo, &server.url(BARE_NAME));
    (server, ledger)
}

#[test]
fn a_push_that_was_accepted_but_not_answered_is_found_at_once() {
    let (server, mut ledger) = served();
    server.drop_after_push(true);
    for next in [Move::Promote, Move::RollBack] {
        ledger.user.ok(&ledger.command(next));
        assert!(ledger.audit(next));
    }
}

#[test]
fn if_the_server_then_stays_away_it_is_found_when_it_is_back() {
    let (server, mut ledger) = served();
    for next in [Move::Promote, Move::RollBack] {
        server.go_down_after_push();
        ledger.user.run(&ledger.command(next)).exits(3);
        ledger.user.run("run").exits(3);
        server.refuse(false);
        assert!(ledger.audit(next));
    }
}
