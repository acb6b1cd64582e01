//! Which kinds a cluster serves, and at which paths.

use std::collections::HashMap;

use parking_lot::Mutex;
use serde_json::Value;

use crate::connection::Call;
use crate::json::{self, items, text};
use crate::target::segment;
use crate::{Cluster, Error};

/// A kind at one version, as a cluster serves it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    pub api_version: String,
    pub name: String,
    pub is_namespaced: bool,
    pub(crate) plural: String,
}

impl Kind {
    /// Empty for the core group.
    pub fn group(&self) -> &str {
        json::group(&self.api_version)
    }
}

/// By kind and then group or API version. Only what is found is kept: a CRD may arrive any time.
#[derive(Default)]
pub(crate) struct Served(Mutex<HashMap<(String, String), Kind>>);

impl Served {
    pub(crate) fn forget(&self) {
        self.0.lock().clear();
    }
}

impl Cluster {
    pub fn kind(&self, api_version: &str, name: &str) -> Result<Kind, Error> {
        let key = (name.to_owned(), api_version.to_owned());
        if let Some(kind) = self.served().0.lock().get(&key) {
            return Ok(kind.clone());
        }
        let listed = self.discover(root(api_version)?)?;
        let mut served = self.served().0.lock();
        for kind in items(&listed["resources"]).filter_map(|it| read(api_version, it)) {
            served.insert((kind.name.clone(), api_version.to_owned()), kind);
        }
        (served.get(&key).cloned()).ok_or_else(|| self.lacks(api_version, name))
    }

    /// As [`Self::kind`], and the error suggests another spelling or version.
    pub(crate) fn kind_as_written(&self, api_version: &str, name: &str) -> Result<Kind, Error> {
        let mut found = self.kind(api_version, name);
        if let Err(Error::NoSuchKind { meant, .. }) = &mut found {
            let like = self.kind_like(json::group(api_version), name);
            *meant = like.map(|it| format!("{} of {}", it.name, it.api_version));
        }
        found
    }

    /// Only Kubernetes' own kinds have moved between groups. Others' merely share names.
    fn kind_like(&self, group: &str, name: &str) -> Option<Kind> {
        let is_related = |other: &str| {
            let is_built_in = !other.contains('.') || other.ends_with(".k8s.io");
            other == group || (!group.contains('.') && is_built_in)
        };
        let versions = self.api_versions().ok()?;
        let mut related = versions.iter().filter(|it| is_related(json::group(it)));
        related.find_map(|version| {
            let listed = self.discover(root(version).ok()?).ok()?;
            let mut kinds = items(&listed["resources"]).filter_map(|it| read(version, it));
            kinds.find(|it| {
                it.name.eq_ignore_ascii_case(name) || it.plural.eq_ignore_ascii_case(name)
            })
        })
    }

    fn api_versions(&self) -> Result<Vec<String>, Error> {
        let groups = self.discover("/apis".to_owned())?;
        let versions = items(&groups["groups"]).flat_map(|group| items(&group["versions"]));
        let versions = ["v1"]
            .into_iter()
            .chain(versions.map(|it| text(&it["groupVersion"])));
        Ok(versions.map(str::to_owned).collect())
    }

    /// At the version that the server prefers, of those that have it.
    pub fn kind_in_group(&self, group: &str, name: &str) -> Result<Kind, Error> {
        if group.is_empty() {
            return self.kind("v1", name);
        }
        let key = (name.to_owned(), format!("{group}/"));
        if let Some(kind) = self.served().0.lock().get(&key) {
            return Ok(kind.clone());
        }
        let listed = self.discover(format!("/apis/{}", segment(group)?))?;
        let versions = [&listed["preferredVersion"]].into_iter();
        let versions = versions.chain(items(&listed["versions"]));
        for version in versions.filter_map(|it| it["groupVersion"].as_str()) {
            match self.kind(version, name) {
                Err(Error::NoSuchKind { .. }) => {}
                Err(error) => return Err(error),
                Ok(kind) => return Ok(self.served().0.lock().entry(key).or_insert(kind).clone()),
            }
        }
        Err(self.lacks(group, name))
    }

    /// Each kind that goes when its namespace is deleted, at one version.
    pub(crate) fn namespaced_kinds(&self) -> Result<Vec<Kind>, Error> {
        let mut kinds: Vec<Kind> = Vec::new();
        for version in &self.api_versions()? {
            let listed = self.discover(root(version)?)?;
            let is_stored = |it: &&Value| items(&it["verbs"]).any(|verb| verb == "delete");
            let stored = items(&listed["resources"]).filter(is_stored);
            for kind in stored.filter_map(|it| read(version, it)) {
                let is_same = |it: &Kind| (it.group(), &it.name) == (kind.group(), &kind.name);
                if kind.is_namespaced && !kinds.iter().any(is_same) {
                    kinds.push(kind);
                }
            }
        }
        Ok(kinds)
    }

    fn discover(&self, path: String) -> Result<Value, Error> {
        let call = Call::get(format!("list the kinds of {}", self.server()), path);
        Ok(self.json_if_found(call)?.unwrap_or_default())
    }

    fn lacks(&self, api: &str, kind: &str) -> Error {
        Error::NoSuchKind {
            server: self.server().to_owned(),
            api: api.to_owned(),
            kind: kind.to_owned(),
            meant: None,
        }
    }
}

/// The path under which an API version is served.
pub(crate) fn root(api_version: &str) -> Result<String, Error> {
    Ok(match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", segment(group)?, segment(version)?),
        None => format!("/api/{}", segment(api_version)?),
    })
}

/// None for a subresource, which is listed with the kind of its parent.
fn read(api_version: &str, resource: &Value) -> Option<Kind> {
    let plural = resource["name"].as_str().filter(|it| !it.contains('/'))?;
    Some(Kind {
        api_version: api_version.to_owned(),
        name: resource["kind"].as_str()?.to_owned(),
        is_namespaced: resource["namespaced"] == true,
        plural: plural.to_owned(),
    })
}
