//! Resolves a chart's dependencies and puts them into its `charts` folder.
//!
//! `helm dependency` would do the same, but only with the user's own repository list and logins.
//! This way the project's Secrets apply, and no password goes on a command line.

use std::path::Path;

use towpath_edit::yaml;
use towpath_model::data::Data;
use towpath_version::{Range, Version};

use super::archive::tar::pack;
use crate::job::Remotes;
use crate::outcome::Halt;
use crate::workspace::{Node, Place, Workspace, ignore_rules};

const MOST_NESTED_LINKS: usize = 8;

pub(super) struct Chart {
    pub(super) folder: Place,
    pub(super) dependencies: Vec<Dependency>,
}

/// An entry of `dependencies`, in `Chart.yaml` or `Chart.lock`.
pub(super) struct Dependency(pub(super) Data);

impl Dependency {
    pub(super) fn field(&self, key: &str) -> &str {
        self.0.get(key).and_then(Data::text).unwrap_or_default()
    }

    pub(super) fn is_same_chart(&self, other: &Self) -> bool {
        ["name", "repository"]
            .iter()
            .all(|key| self.field(key) == other.field(key))
    }

    fn local_path(&self) -> Option<&str> {
        self.field("repository").strip_prefix("file://")
    }

    /// Its address and, in an HTTP repository, its name there.
    fn remote(&self) -> Result<(String, Option<&str>), Halt> {
        let (name, repository) = (self.field("name"), self.field("repository"));
        match repository.split_once("://") {
            Some(("oci", _)) => Ok((format!("{}/{name}", repository.trim_end_matches('/')), None)),
            Some(_) => Ok((repository.to_owned(), Some(name))),
            None => Err(Halt::inside(format!(
                "the dependency {name} needs its repository's URL, not `{repository}`"
            ))),
        }
    }

    /// The highest of `offered` that is in its range.
    fn best(&self, offered: Vec<String>) -> Result<Option<String>, Halt> {
        let range = Some(self.field("version"))
            .filter(|range| !range.is_empty())
            .unwrap_or("*");
        let range = Range::parse(range).map_err(|error| {
            Halt::inside(format!("the dependency {}: {error}", self.field("name")))
        })?;
        let best = (offered.into_iter())
            .filter_map(|text| Some((Version::parse(&text).ok()?, text)))
            .filter(|(version, _)| range.matches(version))
            .max_by(|(a, a_text), (b, b_text)| a.precedence(b).then(a_text.cmp(b_text)));
        Ok(best.map(|(_, text)| text))
    }

    fn label(&self) -> String {
        format!("{} {}", self.field("name"), self.field("version"))
    }
}

impl Chart {
    pub(super) fn read(workspace: &Workspace, path: &str) -> Result<Self, Halt> {
        let folder = workspace.locate(path)?;
        Ok(Self {
            dependencies: dependencies(&document(workspace, &folder, "Chart.yaml")?),
            folder,
        })
    }

    /// None if there is no `Chart.lock`.
    pub(super) fn lock(&self, workspace: &Workspace) -> Result<Option<Data>, Halt> {
        let exists = workspace
            .get(&workspace.locate_in(&self.folder, "Chart.lock")?)?
            .is_some();
        exists
            .then(|| document(workspace, &self.folder, "Chart.lock"))
            .transpose()
    }

    /// For each dependency, the highest version that its repository has in its range.
    pub(super) fn newest_versions(
        &self,
        workspace: &Workspace,
        remotes: &dyn Remotes,
    ) -> Result<Vec<String>, Halt> {
        let newest = |dependency: &Dependency| {
            let repository = dependency.field("repository");
            let offered = match dependency.local_path() {
                // It is in `charts` already, and Helm records its range as it stands.
                _ if repository.is_empty() => return Ok(dependency.field("version").to_owned()),
                Some(path) => {
                    let local = document(
                        workspace,
                        &workspace.locate_in(&self.folder, path)?,
                        "Chart.yaml",
                    )?;
                    vec![Dependency(local).field("version").to_owned()]
                }
                None => {
                    let (url, name) = dependency.remote()?;
                    remotes.chart_versions(&url, name).map_err(Halt::outside)?
                }
            };
            dependency
                .best(offered)?
                .ok_or_else(|| Halt::outside(format!("{repository} has no {}", dependency.label())))
        };
        self.dependencies.iter().map(newest).collect()
    }

    /// For each dependency, its version in `Chart.lock`, or the newest if there is no such file.
    pub(super) fn locked_versions(
        &self,
        workspace: &Workspace,
        remotes: &dyn Remotes,
    ) -> Result<Vec<String>, Halt> {
        let Some(pins) = self.lock(workspace)?.as_ref().map(dependencies) else {
            return self.newest_versions(workspace, remotes);
        };
        let locked = |dependency: &Dependency| {
            let pinned = pins
                .iter()
                .filter(|pin| pin.is_same_chart(dependency))
                .map(|pin| pin.field("version").to_owned());
            match dependency.best(pinned.collect())? {
                None if dependency.field("repository").is_empty() => Ok(String::new()),
                found => found.ok_or_else(|| {
                    Halt::inside(format!(
                        "Chart.lock has no {}; helm-update-chart renews it",
                        dependency.label()
                    ))
                }),
            }
        };
        self.dependencies.iter().map(locked).collect()
    }

    /// Puts each dependency's archive at its entry in `versions` into `charts`, in place of others.
    pub(super) fn fetch(
        &self,
        versions: &[String],
        workspace: &mut Workspace,
        remotes: &dyn Remotes,
    ) -> Result<(), Halt> {
        let mut archives = Vec::new();
        for (dependency, version) in self
            .dependencies
            .iter()
            .zip(versions)
            .filter(|(it, _)| !it.field("repository").is_empty())
        {
            let name = dependency.field("name");
            let archive = match dependency.local_path() {
                Some(path) => package(workspace, &workspace.locate_in(&self.folder, path)?, name)?,
                None => {
                    let (url, name) = dependency.remote()?;
                    remotes
                        .download_chart(&url, name, version)
                        .map_err(Halt::outside)?
                }
            };
            archives.push((name, version, archive));
        }

        let folder = workspace.locate_in(&self.folder, "charts")?;
        if let Some(Node::Dir(dir)) = workspace.get(&folder)? {
            for file in dir.entries()?.keys() {
                if archives
                    .iter()
                    .any(|(name, ..)| is_archive_of(name, &file.to_string_lossy()))
                {
                    workspace.put(&folder.child(file), None)?;
                }
            }
        }
        for (name, version, archive) in archives {
            workspace.write(
                &workspace.locate_in(&folder, format!("{name}-{version}.tgz"))?,
                archive,
            )?;
        }
        Ok(())
    }
}

pub(super) fn dependencies(document: &Data) -> Vec<Dependency> {
    document
        .get("dependencies")
        .map_or(&[][..], Data::items)
        .iter()
        .cloned()
        .map(Dependency)
        .collect()
}

fn document(workspace: &Workspace, folder: &Place, name: &str) -> Result<Data, Halt> {
    let place = workspace.locate_in(folder, name)?;
    let documents =
        yaml::read(&workspace.read_text(&place)?).map_err(|error| Halt::in_file(&place, error))?;
    Ok(documents.first().map(Data::from).unwrap_or_default())
}

fn is_archive_of(chart: &str, file: &str) -> bool {
    let version = file
        .strip_prefix(&format!("{chart}-"))
        .and_then(|rest| rest.strip_suffix(".tgz"));
    version.is_some_and(|version| Version::parse(version).is_ok())
}

/// A chart's folder as `helm package` takes it: with links followed, less what `.helmignore` names.
fn package(workspace: &Workspace, folder: &Place, name: &str) -> Result<Vec<u8>, Halt> {
    let helmignore = workspace.locate_in(folder, ".helmignore")?;
    let text = workspace
        .get(&helmignore)?
        .map(|_| workspace.read_text(&helmignore))
        .transpose()?;
    let rules = ignore_rules("".as_ref(), &text.unwrap_or_default());

    let (mut files, mut waiting) = (Vec::new(), vec![(folder.clone(), Place::default(), 0)]);
    while let Some((from, to, links)) = waiting.pop() {
        for (place, node) in workspace.leaves(&from)? {
            let path = to.join(&place.relative_to(&from));
            match node {
                _ if rules
                    .matched_path_or_any_parents(path.to_path(), false)
                    .is_ignore() => {}
                Node::Link(_) if links < MOST_NESTED_LINKS => {
                    waiting.push((workspace.follow(&place)?, path, links + 1))
                }
                Node::Link(_) => {
                    return Err(crate::WorkspaceError::LinkLoop(place.to_string()).into());
                }
                node => files.push((Path::new(name).join(path.to_path()), node)),
            }
        }
    }
    pack(files, true)
}
