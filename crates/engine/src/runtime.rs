//! What operations need besides a store: the manifests, the ways out, a clock and a listener.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use towpath_model::decide;
use towpath_model::{
    Clock, Freight, Manifests, Measurement, Meta, Metadata, Project, PromotionSpec,
    PromotionStatus, StateChange, Step,
};
use towpath_steps::{Job, Person, Report, State, Workspace, Writes};

use crate::access::Access;
use crate::tenancy::Tenants;
use crate::{Error, VerificationReport};

pub struct Settings {
    /// Limits every operation to one project.
    pub project: Option<String>,
    /// For mirrors and registry content. It is safe to delete.
    pub cache: PathBuf,
    /// For what steps must keep as files: Terraform states.
    pub state_folder: PathBuf,
    /// Who is acting, where that is known.
    pub user: Option<Person>,
    pub clock: Arc<dyn Clock>,
    pub observe: Arc<dyn Fn(Event<'_>) + Send + Sync>,
}

/// Progress, for whoever is watching.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Discovering {
        warehouse: &'a str,
        subscription: &'a str,
    },
    WaitingForClaim {
        stage: &'a str,
    },
    /// The Stage has left its Pipeline. Its state stays while it has an `unfinished` promotion.
    Pruning {
        stage: &'a str,
        unfinished: Option<&'a str>,
    },
    /// An unfinished automatic promotion gives way to one of this Freight.
    Superseded {
        promotion: &'a str,
        by: &'a Freight,
    },
    Resuming {
        promotion: &'a str,
    },
    /// A pull request of a promotion that is being given up.
    Closing {
        name: &'a str,
        closing: &'a crate::Closing,
    },
    Running {
        stage: &'a str,
        freight: &'a Freight,
        writes: Writes,
        is_rollback: bool,
        is_teardown: bool,
    },
    Step(towpath_steps::Event<'a>),
    /// A verification waits for its Stage, which is Progressing.
    AwaitingHealth(&'a towpath_model::Health),
    Verifying(&'a VerificationReport),
    /// A verification's Job is no longer needed, but could not be deleted.
    JobLeft {
        job: &'a towpath_model::JobRecord,
        cause: &'a str,
    },
    Measured {
        check: &'a str,
        measurement: &'a Measurement,
    },
    AwaitingMeasurement {
        at: Timestamp,
    },
    /// A notification has been sent, or has not.
    Attempted(&'a crate::Attempt<'a>),
    /// Notifications wait for the channel, and none is tried now.
    Undelivered {
        channel: &'a towpath_model::ChannelReference,
        cause: &'a str,
    },
}

/// Clones share their manifests and connections.
#[derive(Clone)]
pub struct Runtime {
    pub(crate) manifests: Arc<Manifests>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) observe: Arc<dyn Fn(Event<'_>) + Send + Sync>,
    /// Reached through [`Self::access`].
    pub(crate) tenants: Arc<Tenants>,
    pub(crate) cache: PathBuf,
    pub(crate) state_folder: PathBuf,
    pub(crate) project: Option<String>,
    pub(crate) is_visible: Arc<dyn Fn(&str) -> bool + Send + Sync>,
    pub(crate) user: Option<Person>,
    /// Where a server's pages are.
    pub(crate) external_url: Option<Arc<towpath_net::Url>>,
    pub(crate) courier: Option<Arc<crate::notify::Courier>>,
    pub(crate) asked_at: Option<Instant>,
}

/// What a run of steps is about, besides its project.
pub(crate) struct Assignment<'a> {
    pub(crate) metadata: &'a Meta,
    pub(crate) spec: &'a PromotionSpec,
    pub(crate) freight: &'a [Freight],
    pub(crate) writes: Writes,
    pub(crate) state: &'a dyn State,
}

impl Runtime {
    pub fn new(manifests: Manifests, settings: Settings) -> Result<Self, Error> {
        let Settings {
            project,
            cache,
            state_folder,
            user,
            clock,
            observe,
        } = settings;
        if let Some(name) = project
            .as_ref()
            .filter(|name| !manifests.projects.contains_key(*name))
            && !manifests.projects.is_empty()
        {
            return Err(Error::unknown(
                "project",
                name,
                manifests.projects.keys().map(String::as_str),
            ));
        }
        let tenants = Arc::new(Tenants::one(manifests.trust.clone(), cache.clone()));
        Ok(Self {
            manifests: Arc::new(manifests),
            clock,
            observe,
            tenants,
            cache,
            state_folder,
            project,
            is_visible: Arc::new(|_| true),
            user,
            external_url: None,
            courier: None,
            asked_at: None,
        })
    }

    /// Runs `steps` on their own, with `folder` as the workspace.
    pub fn run_steps(&self, steps: &[Step], folder: &Path) -> Result<PromotionStatus, Error> {
        self.outside_promotions(|project, assignment| {
            let spec = &PromotionSpec {
                steps: decide::expand(steps, &[], project, &self.manifests)?,
                ..assignment.spec.clone()
            };
            let report = self.execute(
                project,
                &Assignment { spec, ..assignment },
                &Workspace::over(folder),
                PromotionStatus::default(),
            );
            report.workspace.save_to(folder)?;
            Ok(report.status)
        })
    }

    /// Lends a job that has no steps, Freight or state.
    pub fn with_lone_job<T>(&self, work: impl FnOnce(&Job<'_>) -> T) -> T {
        self.outside_promotions(|project, assignment| {
            self.with_job(project, &assignment, |job, _| work(job))
        })
    }

    fn outside_promotions<T>(&self, work: impl FnOnce(&Project, Assignment<'_>) -> T) -> T {
        let name = self.project.as_deref().unwrap_or("default");
        let empty = Project {
            metadata: Meta::new(name, name),
            ..Project::default()
        };
        let project = match self.projects().collect::<Vec<_>>()[..] {
            [only] => only,
            _ => self.manifests.projects.get(name).unwrap_or(&empty),
        };
        let assignment = Assignment {
            metadata: &Meta::new(project.name(), ""),
            spec: &PromotionSpec {
                actor: self.actor(),
                ..PromotionSpec::default()
            },
            freight: &[],
            writes: Writes::Perform,
            state: &NoState,
        };
        work(project, assignment)
    }

    pub(crate) fn execute(
        &self,
        project: &Project,
        assignment: &Assignment<'_>,
        workspace: &Workspace,
        progress: PromotionStatus,
    ) -> Report {
        self.with_job(project, assignment, |job, access| {
            let mut report = towpath_steps::run(job, workspace, progress);
            report.status.message = access.naming_secret(report.status.message);
            report
        })
    }

    pub(crate) fn with_job<T>(
        &self,
        project: &Project,
        assignment: &Assignment<'_>,
        work: impl FnOnce(&Job<'_>, &Access<'_>) -> T,
    ) -> T {
        let access = self.access(project);
        let job = Job {
            metadata: assignment.metadata,
            spec: assignment.spec,
            freight: assignment.freight,
            resources: &project.resources,
            shared_resources: &self.manifests.shared,
            permit: access.permit(),
            committer: &self.committer(&assignment.spec.actor),
            writes: assignment.writes,
            remotes: &access,
            state: assignment.state,
            state_folder: &self.state_folder,
            clock: &*self.clock,
            observe: &|event| (self.observe)(Event::Step(event)),
        };
        work(&job, &access)
    }

    pub(crate) fn projects(&self) -> impl Iterator<Item = &Project> {
        let is_chosen = |project: &&Project| {
            self.project
                .as_ref()
                .is_none_or(|name| name == project.name())
                && (self.is_visible)(project.name())
        };
        self.manifests.projects.values().filter(is_chosen)
    }

    pub(crate) fn access<'a>(&'a self, project: &'a Project) -> Access<'a> {
        Access::new(self, project)
    }

    pub(crate) fn actor(&self) -> String {
        self.user.as_ref().map_or("unknown".to_owned(), |user| {
            format!("{} <{}>", user.name, user.email)
        })
    }

    pub(crate) fn knows_user(&self) -> bool {
        self.user.is_some()
    }

    /// A server or controller that takes up someone's promotion still commits in their name.
    fn committer(&self, actor: &str) -> Person {
        let asker = || {
            let (name, email) = actor.strip_suffix('>')?.rsplit_once(" <")?;
            let (name, email) = (name.to_owned(), email.to_owned());
            Some(Person { name, email })
        };
        let configured = self.manifests.cluster_config.git_client.as_ref();
        (configured.map(|client| Person {
            name: client.name.clone(),
            email: client.email.clone(),
        }))
        .or_else(|| match &self.user {
            Some(user) if user.email == Person::towpath().email => asker(),
            user => user.clone(),
        })
        .unwrap_or_else(Person::towpath)
    }
}

/// Steps run on their own belong to no promotion, so there is nothing to look up or to record.
struct NoState;

impl State for NoState {
    fn freight(&self, _: &str) -> Result<Option<Freight>, String> {
        Ok(None)
    }

    fn freight_called(&self, _: &str) -> Result<Option<String>, String> {
        Ok(None)
    }

    fn stage_metadata(&self, _: &str) -> Result<Option<Metadata>, String> {
        Ok(None)
    }

    fn apply(&self, change: &StateChange) -> Result<(), String> {
        Err(format!("only a promotion can {change}"))
    }

    fn accounts_for(&self, _: &str, _: Timestamp) -> Result<bool, String> {
        Ok(true)
    }

    fn record(&self, _: &PromotionStatus) -> Result<(), String> {
        Ok(())
    }
}
