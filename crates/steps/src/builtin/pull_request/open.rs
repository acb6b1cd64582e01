//! A pull request is found again by its branch, so a crash never leads to a second one.

use schemars::JsonSchema;
use serde::Deserialize;
use towpath_expr::Value;
use towpath_forge::{Address, Among, Error, Forge, Proposal, PullRequest, State};
use towpath_git::{Commit, Mirror, ObjectId, Revision};
use towpath_model::{GitProvider, PullRequestRecord, StepRecord, WriteRecord, url};
use towpath_net::redact;

use super::description::Description;
use super::{NONE_OPENED, number_value, record};
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::outside::{Earlier, Miss, Reader, Writer};

pub(crate) const OUTPUTS: &[(&str, &str)] = &[
    (
        "pr",
        "The pull request's `id` and `url`. If none was needed, the `id` is 0, which skips the steps that wait and merge.",
    ),
    ("prNumber", "The older name of `pr.id`."),
    (
        "commit",
        "The commit that is proposed or, if there is none, the target branch's.",
    ),
];

/// The least that any forge allows.
const LONGEST_TITLE: usize = 255;

/// Opens a pull request, or adopts the one that is open between these branches. It is skipped if
/// there is no change to propose.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GitOpenPr {
    /// The repository.
    #[serde(rename = "repoURL")]
    repo_url: String,
    /// The branch with the change, which has been pushed.
    source_branch: String,
    /// The branch to merge into; by default the repository's own.
    target_branch: Option<String>,
    /// By default the subject of the source branch's last commit.
    title: Option<String>,
    /// By default the versions, the commits between them and what changed.
    description: Option<String>,
    /// Labels to add. Bitbucket has none.
    #[serde(default)]
    labels: Vec<String>,
    /// The kind of forge, where that cannot be found out.
    provider: Option<GitProvider>,
    /// Accept any TLS certificate.
    #[serde(default, rename = "insecureSkipTLSVerify")]
    insecure: bool,
    #[serde(default, rename = "createTargetBranch")]
    #[schemars(extend("x-warning" = "has no effect: `create` in git-clone starts a new branch"))]
    _create_target_branch: bool,
}

pub(crate) fn run(config: GitOpenPr, cx: &mut Context<'_>, outside: &mut Writer<'_>) -> Outcome {
    let remotes = outside.reader.remotes();
    let mirror = remotes.mirror(&config.repo_url, config.insecure);
    let mirror = mirror.map_err(Halt::outside)?.with_deadline(cx.deadline);
    let (source, target) = (
        &config.source_branch,
        &config.target(&mirror, outside.reader.record())?,
    );
    if source == target {
        return Err(Halt::failed(format!(
            "`sourceBranch` and `targetBranch` are both {source}"
        )));
    }
    let intent = format!(
        "open a pull request into {target} of {}",
        url::without_userinfo(&config.repo_url)
    );
    let connect = || remotes.forge(config.address()).map_err(Halt::outside);
    match outside.earlier(&intent)? {
        Earlier::Done(done) => return Ok(done),
        Earlier::Nowhere => {}
        Earlier::Interrupted(head) => {
            let (forge, head) = (connect()?, head.unwrap_or_default());
            // It may have been merged or closed since, and a branch may have had earlier ones.
            let is_own_branch = cx.promotion().is_some_and(|name| source.ends_with(name));
            let found = forge.find(source, target, Among::All).map_err(halt)?;
            let is_it =
                |it: &PullRequest| it.state == State::Open || is_own_branch || it.is_at(&head);
            if let Some(pull) = found.into_iter().find(is_it) {
                let done = config.finish(&*forge, &pull, "opened", &head, outside.reader.record());
                return match done {
                    Ok(done) => outside.confirm(done),
                    Err(Miss::PossibleEffect(halt)) => Err(outside.give_up(halt)),
                    Err(miss) => Err(miss.into()),
                };
            }
            outside.retract();
            outside.reader.record().pull_request = None;
        }
    }

    let head = match change(&mirror, source, target, &outside.reader)? {
        Change::At(head) => head,
        Change::None { target: commit } => {
            let done = Done::skipped("there is no change to propose");
            let commit = commit.map(|id| id.to_string()).unwrap_or_default();
            return Ok((outside.reader).keep(with_outputs(done, NONE_OPENED, "", &commit)));
        }
    };
    let replaced = outside.reader.replaced_freight()?;
    let intent = WriteRecord {
        id: Some(head.id.to_string()),
        ..WriteRecord::new(&intent)
    };
    // Saved with the intent, so that an abort after a crash knows what to look for.
    let intended = &mut outside.reader.record().pull_request;
    intended.get_or_insert_with(|| config.intended(target));
    let outcome = outside.write_noting(cx.workspace, intent, |record| {
        let forge = connect().map_err(Miss::NoEffect)?;
        let open = forge.find(source, target, Among::Open);
        let mut open = open.map_err(|it| Miss::NoEffect(halt(it)))?.into_iter();
        let (pull, verb) = match open.next() {
            Some(pull) => (pull, "adopted"),
            None => {
                let default = Description {
                    cx,
                    remotes,
                    replaced: replaced.as_ref(),
                    head: &head,
                };
                (config.open(&*forge, target, &default)?, "opened")
            }
        };
        config.finish(&*forge, &pull, verb, &head.id.to_string(), record)
    });
    let record = outside.reader.record();
    record.pull_request.take_if(|_| record.write.is_none());
    outcome
}

impl GitOpenPr {
    fn address(&self) -> Address<'_> {
        Address {
            repo_url: &self.repo_url,
            provider: self.provider,
            insecure: self.insecure,
        }
    }

    fn intended(&self, target: &str) -> PullRequestRecord {
        PullRequestRecord {
            repo_url: url::without_userinfo(&self.repo_url),
            source_branch: self.source_branch.clone(),
            target_branch: target.to_owned(),
            provider: self.provider,
            insecure: self.insecure,
            ..PullRequestRecord::default()
        }
    }

    fn target(&self, mirror: &Mirror, step: &StepRecord) -> Result<String, Halt> {
        let recorded = step.pull_request.as_ref().map(|it| &it.target_branch);
        if let Some(branch) = self.target_branch.as_ref().or(recorded) {
            return Ok(branch.clone());
        }
        let mut found = mirror.resolve(&[Revision::DefaultBranch])?.into_iter();
        found.find_map(|found| found?.branch).ok_or_else(|| {
            let url = mirror.url();
            Halt::outside(format!(
                "{url} has no default branch; give a `targetBranch`"
            ))
        })
    }

    fn open(
        &self,
        forge: &dyn Forge,
        target: &str,
        default: &Description<'_>,
    ) -> Result<PullRequest, Miss> {
        let title = redact(self.title.as_deref().unwrap_or(default.head.subject()));
        let title: String = (title.trim().chars().take(LONGEST_TITLE))
            .map(|letter| if letter.is_control() { ' ' } else { letter })
            .collect();
        let description = match &self.description {
            Some(written) => redact(written),
            None => default.text(forge.longest_description()),
        };
        let proposal = Proposal {
            source: &self.source_branch,
            target,
            title: &title,
            description: &description,
        };
        forge.open(&proposal).map_err(|error| match error {
            _ if error.may_have_acted() => Miss::Undecided(error.to_string()),
            _ => Miss::NoEffect(halt(error)),
        })
    }

    /// Records and labels a pull request that is now this promotion's.
    fn finish(
        &self,
        forge: &dyn Forge,
        pull: &PullRequest,
        verb: &str,
        head: &str,
        step: &mut StepRecord,
    ) -> Result<Done, Miss> {
        step.pull_request = Some(PullRequestRecord {
            merged_commit: None,
            ..record(self.address(), forge, pull)
        });
        let labels: Vec<_> = self.labels.iter().map(|label| redact(label)).collect();
        let labelled = match &labels[..] {
            [] => Ok(true),
            labels => forge.label(pull.number, labels),
        };
        let url = &pull.url;
        let message = match labelled {
            Ok(true) => format!("{verb} {url}"),
            Ok(false) => format!("{verb} {url} without labels, as this forge has none"),
            Err(error) if error.is_transient() => return Err(Miss::Undecided(error.to_string())),
            Err(error) => {
                let halt = Halt::outside(format!("cannot label {url}: {error}"));
                return Err(Miss::PossibleEffect(halt));
            }
        };
        Ok(with_outputs(Done::saying(message), pull.number, url, head))
    }
}

enum Change {
    At(Commit),
    None { target: Option<ObjectId> },
}

fn change(
    mirror: &Mirror,
    source: &str,
    target: &str,
    outside: &Reader<'_>,
) -> Result<Change, Halt> {
    let tips = &outside.memory.tips;
    // An earlier step's push counts, also in a plan, where the remote has not seen it.
    let tip = |branch: &str| match tips.get(mirror, branch) {
        Some(tip) => Ok::<_, Halt>(tip),
        None => {
            let found = mirror.resolve(&[Revision::Branch(branch.to_owned())])?;
            Ok(found.into_iter().find_map(|found| Some(found?.commit)))
        }
    };
    let lack = |branch| Halt::outside(format!("{} has no branch {branch}", mirror.url()));
    match (tip(source)?, tip(target)?) {
        // A push with nothing to push does not create its branch.
        (None, target) if tips.saw_no(source) => Ok(Change::None { target }),
        (None, _) => Err(outside.unless_unwritten(lack(source))),
        (_, None) => Err(outside.unless_unwritten(lack(target))),
        (Some(head), target @ Some(base)) => {
            let head = mirror.commit(head)?;
            if head.tree == mirror.commit(base)?.tree || mirror.is_ancestor(head.id, base)? {
                return Ok(Change::None { target });
            }
            Ok(Change::At(head))
        }
    }
}

/// A rate limit passes by itself, so it is not worth a failed promotion.
fn halt(error: Error) -> Halt {
    match error {
        Error::RateLimited { .. } => Halt::Waiting(error.to_string()),
        error => Halt::outside(error),
    }
}

fn with_outputs(done: Done, number: u64, url: &str, commit: &str) -> Done {
    let pull = [("id", number_value(number)), ("url", Value::verbatim(url))];
    done.output("pr", Value::map(pull))
        .output("prNumber", number_value(number))
        .output("commit", Value::verbatim(commit))
}
