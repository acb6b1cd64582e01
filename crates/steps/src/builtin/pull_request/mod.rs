//! The steps that open, wait for and merge a pull request.
//!
//! Once one has been seen merged, its record answers every rebuild, whatever has become of its
//! branch or its forge since.

mod description;
mod markdown;
pub(super) mod merge;
pub(super) mod open;
pub(crate) mod wait;

use std::time::Duration;

use towpath_expr::Value;
use towpath_forge::{Address, Error, Forge, PullRequest, State};
use towpath_model::{Parsed, PullRequestRecord, StepRecord, StepStatus, url};

use crate::outcome::{Done, Halt, Outcome};
use crate::outside::Reader;

const SHORTEST_POLL_INTERVAL: Duration = Duration::from_secs(1);

/// What `git-open-pr` gives as the number when there is no change to propose.
const NONE_OPENED: u64 = 0;

pub(crate) const MERGED_OUTPUTS: &[(&str, &str)] = &[
    (
        "commit",
        "What the merge put at the head of the target branch or, if there was nothing to merge, that branch's commit.",
    ),
    (
        "pr",
        "The pull request's `id` and `url`, and whether it is `open` and `merged`.",
    ),
];

/// A pull request that a step is about.
struct Subject<'a> {
    address: Address<'a>,
    number: u64,
    /// Whether this promotion has seen it before, and so knows that it exists.
    is_known: bool,
    poll_interval: Duration,
}

impl<'a> Subject<'a> {
    fn new(
        mut address: Address<'a>,
        number: u64,
        poll_interval: Duration,
        outside: &Reader<'_>,
    ) -> Self {
        let is_it = |record: &&PullRequestRecord| {
            record.number == number && url::git(&record.repo_url) == url::git(address.repo_url)
        };
        let mut records = outside.records_so_far().iter();
        let seen = records.find_map(|step| step.pull_request.as_ref().filter(is_it));
        address.provider = address.provider.or(seen.and_then(|it| it.provider));
        Self {
            address,
            number,
            is_known: seen.is_some(),
            poll_interval: poll_interval.max(SHORTEST_POLL_INTERVAL),
        }
    }

    /// The step's outcome, if that is known without asking the forge.
    fn foregone(&self, outside: &mut Reader<'_>) -> Option<Outcome> {
        if self.number == NONE_OPENED {
            return Some(nothing_to_merge(outside.records_so_far()));
        }
        let record = outside.record().pull_request.as_ref();
        record.and_then(merged).map(Ok)
    }

    /// Reads it, and notes what was read. The outcome is None while it is open.
    fn look(
        &self,
        forge: &dyn Forge,
        step: &mut StepRecord,
    ) -> Result<(PullRequest, Option<Outcome>), Error> {
        let pull = forge.get(self.number)?;
        let record = step.pull_request.insert(record(self.address, forge, &pull));
        let outcome = match pull.state {
            State::Closed => Some(Err(Halt::failed(format!(
                "{} was closed without being merged",
                pull.url
            )))),
            State::Open | State::Merged(_) => merged(record).map(Ok),
        };
        Ok((pull, outcome))
    }

    fn not_yet(&self, message: String) -> Halt {
        Halt::NotYet {
            message,
            pause: self.poll_interval,
        }
    }

    /// Someone may merge it at any time, so a forge that cannot be asked is no reason to fail.
    fn cannot_ask(&self, error: impl ToString) -> Halt {
        if self.is_known {
            self.not_yet(error.to_string())
        } else {
            Halt::outside(error.to_string())
        }
    }
}

fn interval(written: Option<&Parsed<Duration>>, default_seconds: u64) -> Duration {
    written.map_or(Duration::from_secs(default_seconds), |it| **it)
}

fn record(address: Address<'_>, forge: &dyn Forge, pull: &PullRequest) -> PullRequestRecord {
    PullRequestRecord {
        repo_url: url::without_userinfo(address.repo_url),
        number: pull.number,
        url: pull.url.clone(),
        source_branch: pull.source.clone(),
        target_branch: pull.target.clone(),
        merged_commit: match &pull.state {
            State::Merged(commit) => Some(commit.clone()),
            State::Open | State::Closed => None,
        },
        provider: Some(forge.provider()),
        insecure: address.insecure,
    }
}

fn merged(record: &PullRequestRecord) -> Option<Done> {
    let (commit, url) = (record.merged_commit.as_ref()?, &record.url);
    let done = Done::saying(format!(
        "{url} was merged into {} as {commit:.7}",
        record.target_branch
    ));
    Some(with_outputs(done, record.number, url, commit))
}

fn nothing_to_merge(records: &[StepRecord]) -> Outcome {
    let opener = (records.iter().rev())
        .filter(|step| step.uses == "git-open-pr" && step.status == StepStatus::Skipped)
        .find_map(|step| step.answer.as_ref()?.outputs.get("commit")?.text());
    let commit = opener.ok_or_else(|| Halt::failed("`prNumber` must be at least 1"))?;
    let done = Done::skipped("no pull request was needed");
    Ok(with_outputs(done, NONE_OPENED, "", commit))
}

fn with_outputs(done: Done, number: u64, url: &str, commit: &str) -> Done {
    let pull = Value::map([
        ("id", number_value(number)),
        ("url", Value::verbatim(url)),
        ("open", false.into()),
        ("merged", (number != NONE_OPENED).into()),
    ]);
    done.output("commit", Value::verbatim(commit))
        .output("pr", pull)
}

fn number_value(number: u64) -> Value {
    serde_json::Value::from(number).into()
}
