//! Checks that the programs, repositories and clusters that the manifests rely on can be reached.

mod clusters;
mod repositories;

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use towpath_forge::Address;
use towpath_model::data::{self, FieldPath};
use towpath_model::decide::{self, CredentialKind};
use towpath_model::{Foresight, GitProvider, PreviewPattern, Project, Source, Step, url};
use towpath_net::redact;
use towpath_steps::{Catalog, Remotes, plugin_program, signs};

use self::repositories::repository_of;
use crate::Runtime;
use crate::access::text;

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub subject: String,
    pub verdict: Verdict,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    /// Worth knowing, but nothing here needs it.
    Note,
    Problem,
}

impl Check {
    pub fn new(subject: impl Into<String>, result: Result<String, String>) -> Self {
        let verdict = if result.is_ok() {
            Verdict::Ok
        } else {
            Verdict::Problem
        };
        let (Ok(detail) | Err(detail)) = result;
        Self {
            subject: redact(&subject.into()),
            verdict,
            detail: redact(&detail),
        }
    }

    fn note(subject: impl Into<String>, detail: &str) -> Self {
        Self {
            verdict: Verdict::Note,
            ..Self::new(subject, Ok(detail.to_owned()))
        }
    }
}

impl Runtime {
    /// Only reads, so it cannot tell whether a credential may also push.
    pub fn doctor(&self) -> Vec<Check> {
        let mut checks = vec![Check::new("git", towpath_git::version().map_err(text))];
        let mut used = BTreeSet::new();
        let mut remote_checks = Vec::new();
        let mut signing = BTreeSet::new();
        let mut plugins = BTreeSet::new();
        for project in self.projects() {
            let (mut repositories, mut forges) = (repositories::Needs::default(), BTreeMap::new());
            let mut clusters = clusters::Needs::default();
            let mut custom_steps = BTreeSet::new();
            let patterns = project
                .pipelines
                .values()
                .filter_map(|it| it.previews.as_ref());
            for PreviewPattern { git, .. } in patterns
                .clone()
                .filter(|it| it.rules.pull_requests.is_some())
            {
                forges.insert((git.repo_url.clone(), git.insecure), git.provider);
            }
            let previews = Vec::from_iter(patterns.flat_map(PreviewPattern::stages));
            for stage in project.stages.values().chain(&previews) {
                let is_preview = project.previews.contains_key(stage.name())
                    || !project.stages.contains_key(stage.name());
                let checks = decide::checks(stage, project, &self.manifests).unwrap_or_default();
                (checks.iter().filter_map(decide::Check::job_cluster))
                    .for_each(|it| clusters.add_cluster(it));
                match decide::recipe(stage, project, &self.manifests) {
                    Ok(recipe) => {
                        signing.insert(signs(&recipe.steps, &self.access(project)));
                        for step in Step::flatten(&recipe.steps) {
                            let foresight =
                                Foresight::of(stage, recipe.vars.iter().chain(&step.vars));
                            let custom = project
                                .resources
                                .custom_step(&self.manifests.shared, &step.uses);
                            if custom.is_none() {
                                used.insert(step.uses.clone());
                            }
                            // Loading a module takes time, and many Stages may use it.
                            if custom.is_none() || custom_steps.insert(step.uses.clone()) {
                                let access = self.access(project);
                                plugins.extend(plugin_program(
                                    &step,
                                    custom,
                                    access.permit(),
                                    &access,
                                ));
                            }
                            clusters.add(&step, &foresight);
                            repositories.add(&step, &foresight, is_preview);
                            if step.uses == "git-open-pr" {
                                let repository = repository_of(&step, &foresight);
                                forges.extend(repository.map(|it| (it, provider_of(&step))));
                            }
                        }
                    }
                    Err(error) => remote_checks.push(Check::new(
                        format!("Stage {}", stage.name()),
                        Err(error.to_string()),
                    )),
                }
            }
            for map in (project.warehouses.values()).flat_map(|it| &it.spec.revision_config_map) {
                clusters.add_cluster(Some(map.cluster.clone()));
            }
            for subscription in project
                .warehouses
                .values()
                .flat_map(|warehouse| &warehouse.spec.subscriptions)
            {
                if let Source::Git(git) = &subscription.source {
                    repositories.subscribe(git);
                }
                remote_checks.extend(self.check_registry(project, &subscription.source));
            }
            remote_checks.extend(repositories.check(self, project));
            remote_checks.extend(forges.iter().map(|((repo_url, insecure), provider)| {
                let address = Address {
                    repo_url,
                    provider: *provider,
                    insecure: *insecure,
                };
                self.check_forge(project, address)
            }));
            remote_checks.extend(clusters.check(&self.access(project)));
        }
        checks.extend(program_checks(&used));
        checks.extend(
            plugins
                .into_iter()
                .map(|(name, found)| Check::new(name, found)),
        );
        checks.extend(signing.into_iter().filter_map(signing_check));
        checks.extend(remote_checks);
        checks
    }

    fn check_forge(&self, project: &Project, address: Address<'_>) -> Check {
        let forge = self.access(project).forge(address);
        let repository = url::without_userinfo(address.repo_url);
        let result = forge.and_then(|forge| forge.check().map_err(text));
        Check::new(
            format!("pull requests of {repository}"),
            result.map(|()| "the forge's API answers".to_owned()),
        )
    }

    fn check_registry(&self, project: &Project, source: &Source) -> Option<Check> {
        let access = self.access(project);
        Some(match source {
            Source::Git(_) => return None,
            Source::Image(image) => {
                let result = access
                    .images(image)
                    .and_then(|repository| repository.tags().map_err(text));
                self.reached(
                    project,
                    source.to_string(),
                    CredentialKind::Image,
                    &image.repo_url,
                    result.map(drop),
                )
            }
            Source::Chart(chart) => {
                let result =
                    access.list_chart(&chart.repo_url, chart.name.as_deref(), chart.insecure);
                self.reached(
                    project,
                    source.to_string(),
                    CredentialKind::Helm,
                    &chart.repo_url,
                    result.map(drop),
                )
            }
        })
    }

    fn reached(
        &self,
        project: &Project,
        subject: String,
        kind: CredentialKind,
        address: &str,
        result: Result<(), String>,
    ) -> Check {
        let using = match self.access(project).secret(kind, address) {
            Some(secret) => format!("with the Secret `{}`", secret.metadata.name),
            None => "with your own credentials, if any".to_owned(),
        };
        Check::new(
            subject,
            result
                .map(|()| format!("readable {using}"))
                .map_err(|error| format!("{using}: {error}")),
        )
    }
}

/// One that an expression gives is left to be found out.
fn provider_of(step: &Step) -> Option<GitProvider> {
    let written = step.config.get("provider")?;
    data::decode(written, &FieldPath::of("provider"))
        .strictly()
        .ok()
}

fn signing_check(signs: Result<bool, String>) -> Option<Check> {
    let gpg = towpath_process::find("gpg").map(|path| path.display().to_string());
    match signs {
        Ok(false) => None,
        Ok(true) => Some(Check::new(
            "gpg",
            gpg.ok_or("not on PATH, and signing needs it".into()),
        )),
        Err(lack) => Some(Check::new("signing key", Err(lack))),
    }
}

fn program_checks(used: &BTreeSet<String>) -> Vec<Check> {
    let needs = Catalog
        .all()
        .iter()
        .filter_map(|step| Some((step.name, step.program.filter(|name| *name != "git")?)));
    let programs = needs.map(|(step, program)| match towpath_process::find(program) {
        Some(path) => Check::new(program, Ok(path.display().to_string())),
        None if used.contains(step) => {
            Check::new(program, Err(format!("not on PATH, and {step} needs it")))
        }
        None => Check::note(program, &format!("not on PATH; only {step} needs it")),
    });
    let unknown = used
        .iter()
        .filter(|step| Catalog.get(step).is_none())
        .map(|step| {
            Check::note(
                format!("step {step}"),
                &format!("there is no such step; `--skip-step {step}` leaves it out"),
            )
        });
    programs.chain(unknown).collect()
}
