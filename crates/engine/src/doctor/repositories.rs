//! Checks the git repositories that steps and Warehouses read, and the branches that they name.

use std::collections::{BTreeMap, BTreeSet};

use towpath_model::data::Data;
use towpath_model::decide::CredentialKind;
use towpath_model::{CommitStrategy, Foresight, GitSubscription, Project, Step, did_you_mean, url};
use towpath_steps::Remotes;

use super::{Check, Verdict};
use crate::Runtime;
use crate::access::text;

/// The address and TLS setting, or the address as written if it needs a promotion to evaluate.
type Repository = Result<(String, bool), String>;

#[derive(Default)]
pub(super) struct Needs {
    /// With the branches that are read there.
    read: BTreeMap<Repository, BTreeSet<String>>,
    /// Branches that a step would create, and that may be missing until it has run.
    created: BTreeSet<String>,
}

impl Needs {
    /// A preview's own branch comes and goes, so there only a literal name is asked for.
    pub(super) fn add(&mut self, step: &Step, foresight: &Foresight, is_preview: bool) {
        let name = |holder: &Data, key| foresight.text(holder.get(key)?.text()?).ok();
        match step.uses.as_str() {
            "git-clone" => {
                let read = self.read.entry(repository_of(step, foresight)).or_default();
                for checkout in step.config.get("checkout").map_or(&[][..], Data::items) {
                    let branch = name(checkout, "branch");
                    let may_pass =
                        is_preview && checkout.get("branch").is_some_and(Data::has_expression);
                    if !matches!(checkout.get("create"), None | Some(Data::Bool(false))) {
                        self.created.extend(branch);
                    } else if !may_pass && step.condition.is_none() {
                        read.extend(branch);
                    }
                }
            }
            "git-push" | "github-push" => self.created.extend(name(&step.config, "targetBranch")),
            _ => {}
        }
    }

    pub(super) fn subscribe(&mut self, git: &GitSubscription) {
        let read = self.read.entry(Ok((git.repo_url.clone(), git.insecure)));
        let strategy = git.commit_selection_strategy;
        let is_followed = strategy == CommitStrategy::NewestFromBranch && git.head.is_none();
        (read.or_default()).extend(git.branch.clone().filter(|_| is_followed));
    }

    pub(super) fn check(self, runtime: &Runtime, project: &Project) -> Vec<Check> {
        let check = |(repository, read): (Repository, BTreeSet<String>)| match repository {
            Ok((address, insecure)) => {
                runtime.check_git(project, &address, insecure, &(&read - &self.created))
            }
            Err(template) => Check::note(
                format!("git {template}"),
                "not checked: only a promotion knows this address",
            ),
        };
        self.read.into_iter().map(check).collect()
    }
}

impl Runtime {
    fn check_git(
        &self,
        project: &Project,
        address: &str,
        insecure: bool,
        wanted: &BTreeSet<String>,
    ) -> Check {
        let mirror = self.access(project).mirror(address, insecure);
        let (result, branches) = match mirror.and_then(|it| it.branches().map_err(text)) {
            Ok(branches) => (Ok(()), branches.tips),
            Err(error) => (Err(error), BTreeMap::new()),
        };
        let subject = format!("git {}", url::without_userinfo(address));
        let mut check = self.reached(project, subject, CredentialKind::Git, address, result);
        let missing = Vec::from_iter(wanted.iter().filter(|it| !branches.contains_key(*it)));
        if let ([first, ..], Verdict::Ok) = (&missing[..], check.verdict) {
            let names = Vec::from_iter(missing.iter().map(|it| format!("`{it}`"))).join(" or ");
            let hint = did_you_mean(first, branches.keys());
            check = Check::new(
                check.subject,
                Err(format!("it has no branch {names}{hint}")),
            );
        }
        check
    }
}

pub(super) fn repository_of(step: &Step, foresight: &Foresight) -> Repository {
    let written = step
        .config
        .get("repoURL")
        .and_then(Data::text)
        .unwrap_or_default();
    let insecure = step.config.get("insecureSkipTLSVerify") == Some(&Data::Bool(true));
    let address = foresight.text(written).map_err(|_| written.to_owned())?;
    Ok((address, insecure))
}
