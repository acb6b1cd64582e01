use schemars::JsonSchema;
use serde::Deserialize;
use towpath_expr::Value;
use towpath_git::{Mirror, ObjectId, Resolved, Revision};
use towpath_model::CheckoutRecord;

use super::{Author, recorded_commit, submodules};
use crate::context::Context;
use crate::outcome::{Done, Halt, Outcome};
use crate::outside::Reader;
use crate::workspace::{self, Cone, Origin};

pub(crate) const OUTPUTS: &[(&str, &str)] = &[(
    "commits",
    "The commit of each checkout, by its `as` or else its `path`.",
)];

/// Checks out branches, tags or commits of a repository, each to a folder of the workspace.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GitClone {
    /// The repository.
    #[serde(rename = "repoURL")]
    repo_url: String,
    /// What to check out.
    checkout: Vec<Checkout>,
    /// Who the commits and tags in these checkouts are by.
    author: Option<Author>,
    /// Accept any TLS certificate, here and when pushing.
    #[serde(default, rename = "insecureSkipTLSVerify")]
    insecure: bool,
    #[serde(default, rename = "blobless")]
    #[schemars(extend("x-warning" = "has no effect: a shared mirror replaces clones"))]
    _blobless: bool,
    /// Check out the submodules too, and theirs.
    #[serde(default)]
    recurse_submodules: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Checkout {
    /// The folder.
    path: String,
    /// Give at most one of `branch`, `tag` and `commit`; with none, the default branch is used.
    branch: Option<String>,
    /// A tag.
    tag: Option<String>,
    /// A commit's id, or the start of it.
    commit: Option<String>,
    /// If the branch does not exist, start it empty. It appears on the remote with its first push.
    #[serde(default)]
    create: bool,
    /// Its key in the `commits` output.
    #[serde(rename = "as")]
    alias: Option<String>,
    /// Only these folders, and the files beside the way to them. A commit leaves the rest as it is.
    #[serde(default)]
    sparse: Vec<String>,
}

impl Checkout {
    fn revision(&self) -> Result<Revision, Halt> {
        match (self.branch.clone(), self.tag.clone(), self.commit.clone()) {
            (None, None, None) => Ok(Revision::DefaultBranch),
            (Some(branch), None, None) => Ok(Revision::Branch(branch)),
            (None, Some(tag), None) => Ok(Revision::Tag(tag)),
            (None, None, Some(commit)) => Ok(Revision::Commit(commit)),
            _ => Err(Halt::failed(format!(
                "the checkout {} gives more than one of `branch`, `tag` and `commit`",
                self.path
            ))),
        }
    }
}

pub(crate) fn run(config: GitClone, cx: &mut Context<'_>, outside: &mut Reader<'_>) -> Outcome {
    if config.checkout.is_empty() {
        return Err(Halt::failed("`checkout` is empty"));
    }
    let author = config.author.map(Author::identity);
    let mirror = outside
        .remotes()
        .mirror(&config.repo_url, config.insecure)
        .map_err(Halt::outside)?;
    let remote = mirror.with_deadline(cx.deadline);

    let revisions = config
        .checkout
        .iter()
        .map(Checkout::revision)
        .collect::<Result<Vec<_>, _>>()?;
    // A rebuild starts from the recorded commits, and needs the remote only if the mirror lacks them.
    let mut records = outside.record().checkouts.clone();
    let mut resolved = if records.is_empty() {
        remote.resolve(&revisions)?
    } else {
        Vec::new()
    }
    .into_iter();

    let mut commits = Vec::new();
    for (checkout, revision) in config.checkout.iter().zip(&revisions) {
        let place = cx.workspace.locate(&checkout.path)?;
        let (commit, branch) = match (resolved.next(), records.get(&place.to_string())) {
            (Some(found), _) => start(&mirror, checkout, revision, found, outside)?,
            (None, Some(record)) => {
                let commit = record
                    .commit
                    .as_ref()
                    .map(|id| recorded_commit(&remote, id));
                (commit.transpose()?, record.branch.clone())
            }
            (None, None) => {
                return Err(Halt::failed(format!(
                    "the checkout {place} was not there when this step first ran"
                )));
            }
        };
        // What has yet to land is built on, but never recorded: no other machine could fetch it.
        let recorded = commit.map(|id| id.to_string());
        let commit = (outside.memory.queueing.start_of(&place)).or(commit);
        commits.push((
            checkout.alias.as_ref().unwrap_or(&checkout.path),
            Value::verbatim(commit.map(|id| id.to_string()).unwrap_or_default()),
        ));
        records.insert(
            place.to_string(),
            CheckoutRecord {
                commit: recorded,
                branch: branch.clone(),
            },
        );
        let added = workspace::Checkout {
            mirror: mirror.clone(),
            origin: Origin {
                place,
                step: outside.step,
            },
            branch,
            base: commit,
            head: commit,
            has_pushed: false,
            author: author.clone(),
            cone: Cone::of(&checkout.sparse).map_err(Halt::failed)?,
            gitlink: None,
        };
        cx.workspace.add_checkout(added.clone())?;
        if config.recurse_submodules {
            submodules::check_out(added, config.insecure, cx, outside)?;
        }
    }
    outside.record().checkouts = records;
    Ok(Done::default().output("commits", Value::map(commits)))
}

/// The commit and branch of a first checkout.
fn start(
    mirror: &Mirror,
    checkout: &Checkout,
    revision: &Revision,
    found: Option<Resolved>,
    outside: &mut Reader<'_>,
) -> Result<(Option<ObjectId>, Option<String>), Halt> {
    let mut commit = found.as_ref().map(|found| found.commit);
    let branch = found
        .and_then(|found| found.branch)
        .or(checkout.branch.clone());
    if let Some(branch) = &branch {
        // An earlier step's push counts, also in a plan, where the remote has not seen it.
        commit = outside.memory.tips.get(mirror, branch).unwrap_or(commit);
        if commit.is_some() || checkout.create {
            outside.memory.tips.set(mirror, branch, commit);
        }
    }
    let lack = match revision {
        _ if commit.is_some() => return Ok((commit, branch)),
        Revision::Branch(_) if checkout.create => return Ok((None, branch)),
        Revision::Branch(name) => {
            format!(
                "branch {name}; check the name. Only a `git-clone` checkout with `create: true` makes one"
            )
        }
        Revision::Tag(name) => format!("tag {name}"),
        Revision::Commit(id) => format!("commit {id}"),
        Revision::DefaultBranch => "default branch; name a `branch`".to_owned(),
    };
    Err(Halt::outside(format!("{} has no {lack}", mirror.url())))
}
