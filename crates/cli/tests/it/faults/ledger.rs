//! One Stage, and what its repository and its state ought to hold.

use serde_json::Value;
use towpath_testkit::repo::{Repo, hermetic_git};
use towpath_testkit::tools;

use crate::support::*;

const RELEASES: usize = 40;

/// Not idempotent, so a promotion or a rollback that was applied twice would show.
pub(super) const COUNT_UP: &str = "\
- {uses: yaml-parse, as: read, config: {path: src/values.yaml, outputs: [{name: n, fromExpression: n}]}}
- {uses: yaml-update, config: {path: src/values.yaml, updates: [{key: n, value: '${{ outputs.read.n + 1 }}'}]}}
";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Move {
    Promote,
    RollBack,
}

pub(super) struct Ledger {
    pub(super) repo: Repo,
    pub(super) user: User,
    /// The releases that have landed and not been rolled back, the oldest first.
    stack: Vec<usize>,
    landings: usize,
}

impl Ledger {
    /// The Stage reaches `repo` at `url`, and has had two promotions.
    pub(super) fn new(repo: Repo, url: &str) -> Self {
        repo.commit("start", &[("values.yaml", "dev: v0\nn: 0\n")]);
        let tags: Vec<_> = (1..=RELEASES).map(|it| format!("v{it}")).collect();
        let tags: Vec<_> = tags.iter().map(String::as_str).collect();
        let steps = clone(url) + UPDATE + COUNT_UP + COMMIT + PUSH;
        let user = User::with(&[
            &releases("app", &tags),
            &stage("dev", "direct: true", &steps),
        ]);
        let mut ledger = Self {
            repo,
            user,
            stack: Vec::new(),
            landings: 0,
        };
        for _ in 0..2 {
            ledger.user.ok(&ledger.command(Move::Promote));
            assert!(ledger.audit(Move::Promote));
        }
        ledger
    }

    pub(super) fn on_disk() -> Self {
        let repo = Repo::new();
        let url = repo.url();
        Self::new(repo, &url)
    }

    /// A rollback, if one is wanted and there is something to go back to.
    pub(super) fn next_move(&self, wants_rollback: bool) -> Move {
        match wants_rollback && self.stack.len() > 1 {
            true => Move::RollBack,
            false => Move::Promote,
        }
    }

    pub(super) fn command(&self, next: Move) -> String {
        match next {
            Move::Promote => format!("promote dev --freight v{}", self.release()),
            Move::RollBack => "rollback dev".to_owned(),
        }
    }

    fn release(&self) -> usize {
        self.landings % RELEASES + 1
    }

    /// Has `run` finish what `made` has left, checks the books, and tells whether it landed.
    #[track_caller]
    pub(super) fn audit(&mut self, made: Move) -> bool {
        self.user.ok("run");
        let commits = self.commits();
        let has_landed = commits.len() > self.landings;
        if has_landed {
            match made {
                Move::Promote => self.stack.push(self.release()),
                Move::RollBack => drop(self.stack.pop()),
            }
            self.landings += 1;
        }
        assert_eq!(commits.len(), self.landings, "{commits:#?}");

        let history = self.history();
        let landed = history.iter().filter(|it| it["phase"] == "Succeeded");
        let landed = landed.map(|it| format!("{} {}", it["pushes"][0]["landed"], it["name"]));
        let landed: Vec<_> = landed.map(|it| it.replace('"', "")).collect();
        assert_eq!(landed, commits, "{:#}", history[0]);

        let (release, count) = (self.stack.last().unwrap(), self.stack.len());
        assert_eq!(
            self.repo.read("main", "values.yaml"),
            format!("dev: v{release}\nn: {count}\n")
        );
        let status = &self.user.json("status")[0];
        assert_eq!(status["currentPromotion"], Value::Null);
        let current = &status["freight"][0]["current"]["summary"];
        assert_eq!(*current, format!("app:v{release}"));
        has_landed
    }

    pub(super) fn history(&self) -> Vec<Value> {
        items(&self.user.json("history dev"))
    }

    /// Each as its id and its promotion's name, the newest first.
    fn commits(&self) -> Vec<String> {
        let format = "--format=%H %(trailers:key=Towpath-Promotion,valueonly,separator=%x20)";
        let mut git = hermetic_git();
        git.current_dir(self.repo.bare_path());
        let log = tools::run(git.args(["log", "--min-parents=1", format, "main"]));
        log.lines().map(str::to_owned).collect()
    }
}
