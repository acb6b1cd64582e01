use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;
use towpath_forge::{Address, Error, Forge, Merge};
use towpath_model::{Clock, GitProvider, Parsed, StepRecord, WriteRecord, url};

use super::{Subject, interval};
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::outside::{Earlier, Miss, Writer};

/// In seconds. A forge takes a moment to check a new pull request, and some to make the merge.
const PAUSES: [u64; 4] = [0, 1, 2, 4];

/// Merges a pull request, at the head that it has just been seen to have.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GitMergePr {
    /// The repository.
    #[serde(rename = "repoURL")]
    repo_url: String,
    /// The pull request's number.
    pr_number: u64,
    /// The kind of forge, where that cannot be found out.
    provider: Option<GitProvider>,
    /// One of the forge's own methods, such as `squash`.
    merge_method: Option<String>,
    /// While it cannot be merged, leave the promotion unfinished instead of failing.
    #[serde(default)]
    wait: bool,
    /// How often `--wait` tries; `10s` by default.
    #[schemars(with = "Option<String>")]
    poll_interval: Option<Parsed<Duration>>,
    /// Accept any TLS certificate.
    #[serde(default, rename = "insecureSkipTLSVerify")]
    insecure: bool,
}

pub(crate) fn run(config: GitMergePr, cx: &mut Context<'_>, outside: &mut Writer<'_>) -> Outcome {
    let address = Address {
        repo_url: &config.repo_url,
        provider: config.provider,
        insecure: config.insecure,
    };
    let poll_interval = interval(config.poll_interval.as_ref(), 10);
    let subject = Subject::new(address, config.pr_number, poll_interval, &outside.reader);
    if let Some(outcome) = subject.foregone(&mut outside.reader) {
        return outcome;
    }
    let description = format!(
        "merge the pull request {} of {}",
        subject.number,
        url::without_userinfo(&config.repo_url)
    );
    let (remotes, clock) = (outside.reader.remotes(), outside.reader.clock());
    let connect = || (remotes.forge(subject.address)).map_err(|error| subject.cannot_ask(error));
    if let Earlier::Interrupted(_) = outside.earlier(&description)? {
        let seen = subject.look(&*connect()?, outside.reader.record());
        match seen.map_err(|error| subject.cannot_ask(error))? {
            (_, Some(Ok(done))) => return outside.confirm(done),
            _ => outside.retract(),
        }
    }
    let merger = Merger {
        config: &config,
        subject: &subject,
        clock,
        is_late: cx.deadline.is_some_and(|it| it <= Instant::now()),
    };
    outside.write_noting(cx.workspace, WriteRecord::new(&description), |record| {
        merger.merge(&*connect().map_err(Miss::NoEffect)?, record)
    })
}

struct Merger<'a> {
    config: &'a GitMergePr,
    subject: &'a Subject<'a>,
    clock: &'a dyn Clock,
    /// The step's time is up, so it may only see whether someone else has merged.
    is_late: bool,
}

impl Merger<'_> {
    fn merge(&self, forge: &dyn Forge, record: &mut StepRecord) -> Result<Done, Miss> {
        let method = self.config.merge_method.as_deref();
        if let Some(method) = method.filter(|it| !forge.merge_methods().contains(it)) {
            return Err(Miss::NoEffect(Halt::failed(format!(
                "this forge has no `mergeMethod` `{method}`; it has {}",
                forge.merge_methods().join(", ")
            ))));
        }
        let mut answer = (self.is_late).then(|| Merge::Blocked("no time is left".to_owned()));
        let mut pauses = PAUSES.into_iter().map(Duration::from_secs);
        loop {
            let is_accepted = answer == Some(Merge::Accepted);
            let (pull, outcome) = match self.subject.look(forge, record) {
                Ok(seen) => seen,
                Err(error) if is_accepted => return Err(Miss::Undecided(error.to_string())),
                Err(error) => return Err(Miss::NoEffect(self.subject.cannot_ask(error))),
            };
            if let Some(outcome) = outcome {
                return outcome.map_err(Miss::NoEffect);
            }
            match (&answer, pauses.next()) {
                (Some(Merge::Blocked(reason)), _) | (Some(Merge::Unsettled(reason)), None) => {
                    return Err(self.refusal(format!("{} cannot be merged: {reason}", pull.url)));
                }
                (_, None) => return Err(Miss::Undecided(format!("{} is being merged", pull.url))),
                (_, Some(pause)) => self.clock.sleep(pause),
            }
            if !is_accepted {
                answer = Some(forge.merge(&pull, method).map_err(|it| self.failure(&it))?);
            }
        }
    }

    fn refusal(&self, message: String) -> Miss {
        Miss::NoEffect(if self.config.wait || self.is_late {
            self.subject.not_yet(message)
        } else {
            Halt::failed(format!("{message}; `wait: true` would wait until it can"))
        })
    }

    fn failure(&self, error: &Error) -> Miss {
        match error {
            _ if error.may_have_acted() => Miss::Undecided(error.to_string()),
            _ if error.is_transient() => Miss::NoEffect(self.subject.not_yet(error.to_string())),
            _ => Miss::NoEffect(Halt::outside(error)),
        }
    }
}
