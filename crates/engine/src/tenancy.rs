//! What a server's operator allows each project, and the clients that hold it to that.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use parking_lot::Mutex;
use towpath_cluster::{Clusters, Login};
use towpath_git::Mirrors;
use towpath_model::Trust;
use towpath_net::{Guard, Http, Privilege};
use towpath_registry::Registries;
use towpath_steps::{Ceiling, Permit};

/// The default allows nothing.
#[derive(Clone, Default)]
pub struct Tenancy {
    pub allowances: Vec<Allowance>,
    /// The programs that every project may run.
    pub commands: BTreeSet<String>,
    pub ceiling: Ceiling,
    /// The cluster that keeps the state, if one does. Then no disk lasts, and a project without
    /// `own-credentials` acts there as the service account [`PROJECT_ACCOUNT`] of its namespace.
    pub home: Option<Login>,
}

const PROJECT_ACCOUNT: &str = "towpath-steps";

#[derive(Clone, Debug)]
pub struct Allowance {
    pub privilege: Privilege,
    /// None for all.
    pub project: Option<String>,
}

/// From `WHAT` or `WHAT=PROJECT`.
impl FromStr for Allowance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, project) = text.split_once('=').unzip();
        if project.is_some_and(|it| it.is_empty() || it.contains([',', '=', '*'])) {
            return Err("name one project after `=`, or leave the `=` out for all".to_owned());
        }
        Ok(Self {
            privilege: name.unwrap_or(text).parse()?,
            project: project.map(str::to_owned),
        })
    }
}

impl Tenancy {
    fn permit(&self, project: &str) -> Permit {
        let is_for_it = |it: &&Allowance| it.project.as_ref().is_none_or(|it| it == project);
        let allowed = self.allowances.iter().filter(is_for_it);
        let guard = Guard::new(project, allowed.map(|it| it.privilege));
        Permit {
            trust: match guard.allows(Privilege::Commands) {
                true => Trust::Own,
                false => Trust::Restricted {
                    allowed: self.commands.clone(),
                },
            },
            guard,
            ceiling: Some(self.ceiling),
            has_passing_disk: self.home.is_some(),
        }
    }
}

/// The ways out for one project, with their connections and tokens.
pub(crate) struct Tenant {
    pub(crate) permit: Permit,
    pub(crate) http: Http,
    pub(crate) mirrors: Mirrors,
    pub(crate) registries: Registries,
    pub(crate) clusters: Clusters,
}

impl Tenant {
    fn new(
        permit: Permit,
        cache: PathBuf,
        clusters: impl FnOnce(Clusters) -> Clusters,
    ) -> Arc<Self> {
        let http = Http::new().guarded(permit.guard.clone());
        Arc::new(Self {
            mirrors: Mirrors::new(cache.clone()).guarded(permit.guard.clone()),
            registries: Registries::new(http.clone(), cache),
            clusters: clusters(Clusters::guarded(permit.guard.clone())),
            http,
            permit,
        })
    }
}

pub(crate) enum Tenants {
    /// All the projects are one user's.
    One(Arc<Tenant>),
    Many {
        tenancy: Tenancy,
        known: Mutex<HashMap<String, Arc<Tenant>>>,
    },
}

impl Tenants {
    pub(crate) fn one(trust: Trust, cache: PathBuf) -> Self {
        let permit = Permit {
            trust,
            ..Permit::default()
        };
        Self::One(Tenant::new(permit, cache, |it| it))
    }

    pub(crate) fn many(tenancy: Tenancy) -> Self {
        let known = Mutex::default();
        Self::Many { tenancy, known }
    }

    pub(crate) fn get(&self, project: &str, cache: &Path) -> Arc<Tenant> {
        match self {
            Self::One(tenant) => Arc::clone(tenant),
            Self::Many { tenancy, known } => {
                let mut known = known.lock();
                let clusters = |clusters: Clusters| match &tenancy.home {
                    Some(home) => clusters.or_as_account(home.clone(), project, PROJECT_ACCOUNT),
                    None => clusters,
                };
                let admit = || Tenant::new(tenancy.permit(project), cache.to_owned(), clusters);
                Arc::clone(known.entry(project.to_owned()).or_insert_with(admit))
            }
        }
    }
}
