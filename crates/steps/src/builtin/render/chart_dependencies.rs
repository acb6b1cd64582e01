//! Puts a chart's dependencies into its exported `charts` folder.
//!
//! `helm dependency build` would do the same, but only with the user's own repository list and
//! logins. This way the project's Secrets apply, and no password goes on a command line.

use std::fs;
use std::os::unix::fs::symlink;

use towpath_edit::yaml;
use towpath_model::data::Data;
use towpath_version::{Range, Version};

use crate::WorkspaceError;
use crate::job::Remotes;
use crate::outcome::Halt;
use crate::workspace::{Export, Place, Workspace};

struct Dependency {
    name: String,
    version: String,
    repository: String,
}

pub(super) fn build(
    workspace: &Workspace,
    chart: &Place,
    export: &mut Export<'_>,
    remotes: &dyn Remotes,
) -> Result<(), Halt> {
    let locked = dependencies(workspace, chart, "Chart.lock")?;
    let folder = export.path(&workspace.locate_in(chart, "charts")?);
    fs::create_dir_all(&folder).map_err(WorkspaceError::io(&folder))?;

    let wanted = dependencies(workspace, chart, "Chart.yaml")?.unwrap_or_default();
    let fetched = || {
        wanted
            .iter()
            .filter(|dependency| !dependency.repository.is_empty())
    };
    for entry in fs::read_dir(&folder)
        .map_err(WorkspaceError::io(&folder))?
        .flatten()
    {
        let file = entry.file_name().to_string_lossy().into_owned();
        if fetched().any(|dependency| dependency.is_archived_in(&file)) {
            fs::remove_file(entry.path()).map_err(WorkspaceError::io(&entry.path()))?;
        }
    }

    for (number, dependency) in fetched().enumerate() {
        // Helm goes by what is in a dependency, not by its file's name.
        let path = folder.join(format!("dependency-{number}"));
        let written = match dependency.repository.strip_prefix("file://") {
            Some(local) => {
                let place = export.add(chart, local)?;
                workspace.folder(&place)?;
                symlink(export.path(&place), &path)
            }
            None => fs::write(
                path.with_extension("tgz"),
                dependency.download(locked.as_deref(), remotes)?,
            ),
        };
        written.map_err(WorkspaceError::io(&path))?;
    }
    Ok(())
}

/// None if there is no such file.
fn dependencies(
    workspace: &Workspace,
    chart: &Place,
    file: &str,
) -> Result<Option<Vec<Dependency>>, Halt> {
    let place = workspace.locate_in(chart, file)?;
    if workspace.get(&place)?.is_none() {
        return Ok(None);
    }
    let documents =
        yaml::read(&workspace.read_text(&place)?).map_err(|error| Halt::in_file(&place, &error))?;
    let root = documents.first().map(Data::from).unwrap_or_default();
    let listed = root
        .get("dependencies")
        .map_or(&[][..], Data::items)
        .iter()
        .map(|item| {
            let field = |key| {
                item.get(key)
                    .and_then(Data::text)
                    .unwrap_or_default()
                    .to_owned()
            };
            Dependency {
                name: field("name"),
                version: field("version"),
                repository: field("repository"),
            }
        });
    Ok(Some(listed.collect()))
}

impl Dependency {
    fn is_archived_in(&self, file: &str) -> bool {
        let version = file
            .strip_prefix(&format!("{}-", self.name))
            .and_then(|rest| rest.strip_suffix(".tgz"));
        version.is_some_and(|version| Version::parse(version).is_ok())
    }

    fn download(&self, locked: Option<&[Self]>, remotes: &dyn Remotes) -> Result<Vec<u8>, Halt> {
        let Self {
            name,
            version,
            repository,
        } = self;
        let (url, chart) = match repository.split_once("://") {
            Some(("oci", _)) => (format!("{}/{name}", repository.trim_end_matches('/')), None),
            Some(_) => (repository.clone(), Some(name.as_str())),
            None => {
                return Err(Halt::inside(format!(
                    "the dependency {name} needs its repository's URL, not `{repository}`"
                )));
            }
        };
        let offered = match locked {
            Some(locked) => (locked.iter())
                .filter(|pin| pin.name == *name && pin.repository == *repository)
                .map(|pin| pin.version.clone())
                .collect(),
            None => remotes.chart_versions(&url, chart).map_err(Halt::outside)?,
        };
        let range = Range::parse(if version.is_empty() { "*" } else { version })
            .map_err(|error| Halt::inside(format!("the dependency {name}: {error}")))?;
        let best = (offered.iter())
            .filter_map(|text| Some((Version::parse(text).ok()?, text)))
            .filter(|(version, _)| range.matches(version))
            .max_by(|(a, a_text), (b, b_text)| a.precedence(b).then(a_text.cmp(b_text)));
        match (best, locked) {
            (Some((_, best)), _) => remotes
                .download_chart(&url, chart, best)
                .map_err(Halt::outside),
            (None, Some(_)) => Err(Halt::inside(format!(
                "Chart.lock has no {name} {version}; run `helm dependency update`"
            ))),
            (None, None) => Err(Halt::outside(format!(
                "{repository} has no {name} {version}"
            ))),
        }
    }
}
