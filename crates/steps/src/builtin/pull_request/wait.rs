use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use towpath_forge::{Address, State};
use towpath_model::{GitProvider, Parsed, PromotionStatus};

use super::{Subject, interval};
use crate::context::Context;
use crate::job::Job;
use crate::outcome::Outcome;
use crate::outside::Reader;

/// Leaves the promotion unfinished until a pull request has been merged, and fails if it is closed
/// instead.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GitWaitForPr {
    /// The repository.
    #[serde(rename = "repoURL")]
    repo_url: String,
    /// The pull request's number.
    pr_number: u64,
    /// The kind of forge, where that cannot be found out.
    provider: Option<GitProvider>,
    /// How often `--wait` looks; `30s` by default.
    #[schemars(with = "Option<String>")]
    poll_interval: Option<Parsed<Duration>>,
    /// Accept any TLS certificate.
    #[serde(default, rename = "insecureSkipTLSVerify")]
    insecure: bool,
}

pub(crate) fn run(config: GitWaitForPr, _: &mut Context<'_>, outside: &mut Reader<'_>) -> Outcome {
    let address = Address {
        repo_url: &config.repo_url,
        provider: config.provider,
        insecure: config.insecure,
    };
    let poll_interval = interval(config.poll_interval.as_ref(), 30);
    let subject = Subject::new(address, config.pr_number, poll_interval, outside);
    if let Some(outcome) = subject.foregone(outside) {
        return outcome;
    }
    outside.require_earlier_writes()?;
    let forge = outside.remotes().forge(subject.address);
    let forge = forge.map_err(|error| subject.cannot_ask(error))?;
    let seen = subject.look(&*forge, outside.record());
    let (pull, outcome) = seen.map_err(|error| subject.cannot_ask(error))?;
    outcome.unwrap_or_else(|| Err(subject.not_yet(waiting_for(&pull.url))))
}

/// Whether running the steps again would only end where `progress` did. This is one request, and
/// spares a waiting promotion its rebuild. In any doubt the answer is no.
pub(crate) fn is_unchanged(job: &Job<'_>, progress: &PromotionStatus) -> bool {
    progress.steps.iter().any(|step| {
        let (Some(wait), Some(record)) = (&step.wait, &step.pull_request) else {
            return false;
        };
        let ask = || {
            job.remotes
                .forge(record.into())
                .ok()?
                .get(record.number)
                .ok()
        };
        progress.message.ends_with(&waiting_for(&record.url))
            && wait.until.is_none_or(|until| job.clock.now() < until)
            && ask().is_some_and(|pull| pull.state == State::Open)
    })
}

fn waiting_for(url: &str) -> String {
    format!("waiting for {url} to be merged")
}
