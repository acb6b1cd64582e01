//! Where copied manifests go. None that is there is ever replaced.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;
use towpath_cluster::{self as cluster, Apply, Cluster, Target, json};
use towpath_model::kargo::{Form, Manifest, Remark, Topic};

use crate::args::Copying;
use crate::exit::Error;
use crate::files;
use crate::session::Session;

const DEFAULT_FOLDER: &str = "towpath";
const FILLING_IN: Apply<'_> = Apply {
    manager: "towpath-migrate",
    force: false,
};

pub(super) enum Destination {
    Folder(PathBuf),
    Cluster(Cluster),
}

impl Destination {
    /// None if the user has the manifests already.
    pub(super) fn choose(session: &Session, how: &Copying) -> Result<Option<Self>, Error> {
        let global = &session.global;
        match (global.is_on_cluster, &how.to) {
            (true, Some(_)) => Err(Error::invalid(
                "--to is for manifests in a folder, and --context for those in a cluster; give only one",
            )),
            (true, None) => Ok(Some(Self::Cluster(session.cluster()?))),
            (false, to) if global.files.is_empty() => {
                // Beside the default state, or later commands would find the one without the other.
                let usual = files::default_manifests().unwrap_or_default();
                let folder = (to.clone()).unwrap_or(usual.with_file_name(DEFAULT_FOLDER));
                Ok(Some(Self::Folder(folder)))
            }
            (false, None) if !how.secrets => Ok(None),
            (false, _) => Err(Error::invalid(
                "with -f only state is copied, so it takes no --to or --secrets",
            )),
        }
    }

    pub(super) fn form(&self) -> Form {
        match self {
            Self::Folder(_) => Form::Files,
            Self::Cluster(_) => Form::CustomResources,
        }
    }

    /// The text of what stands in the manifest's place.
    pub(super) fn existing(&self, manifest: &Manifest) -> Result<Option<String>, Error> {
        match self {
            Self::Folder(folder) => {
                let path = folder.join(&manifest.file.name);
                let read = || Ok(files::read(&path)?.text);
                path.exists().then(read).transpose()
            }
            Self::Cluster(cluster) => {
                let found = target(cluster, &manifest.object).and_then(|it| cluster.get(&it));
                let holds_only_state = |it: &Value| {
                    matches!(manifest.kind(), "Stage" | "Warehouse") && it["spec"].is_null()
                };
                let found = (found.map_err(Error::failed)?).filter(|it| !holds_only_state(it));
                let text = |it| Ok(Manifest::of(&it).map_err(Error::failed)?.file.text);
                found.map(text).transpose()
            }
        }
    }

    /// In the order given. Returns those that it has written.
    pub(super) fn write(
        &self,
        manifests: Vec<Manifest>,
        remarks: &mut Vec<Remark>,
    ) -> Result<Vec<Manifest>, Error> {
        let mut written = Vec::new();
        for manifest in manifests {
            match self {
                Self::Folder(folder) => {
                    let path = folder.join(&manifest.file.name);
                    create_file(&path, &manifest)
                        .map_err(|cause| files::unwritable(&path, cause))?;
                }
                Self::Cluster(cluster) => match create_object(cluster, &manifest.object) {
                    Err(error) if is_refusal(&error) && manifest.is_dispensable() => {
                        remarks.push(Remark::new(Topic::LeftOut, manifest.title(), error));
                        continue;
                    }
                    created => created.map_err(Error::failed)?,
                },
            }
            written.push(manifest);
        }
        Ok(written)
    }
}

fn target(cluster: &Cluster, object: &Value) -> Result<Target, cluster::Error> {
    let [api_version, kind] = ["apiVersion", "kind"].map(|key| json::text(&object[key]));
    Ok((cluster.kind(api_version, kind)?).object(json::namespace(object), json::name(object)))
}

/// By applying, since a Stage's object exists from when its state is written.
fn create_object(cluster: &Cluster, object: &Value) -> Result<(), cluster::Error> {
    (cluster.apply(&target(cluster, object)?, object, FILLING_IN)).map(drop)
}

/// It would be the same at every try.
fn is_refusal(error: &cluster::Error) -> bool {
    matches!(error.status(), Some(400 | 422))
}

/// A server may be following the folder, so the file appears whole.
fn create_file(path: &Path, manifest: &Manifest) -> io::Result<()> {
    let (folder, is_secret) = (path.with_file_name(""), manifest.kind() == "Secret");
    fs::create_dir_all(&folder)?;
    if is_secret && !folder.join(".gitignore").exists() {
        fs::write(folder.join(".gitignore"), "*\n")?;
    }
    let mode = Permissions::from_mode(if is_secret { 0o600 } else { 0o666 });
    let mut file = (tempfile::Builder::new().permissions(mode)).tempfile_in(&folder)?;
    file.write_all(manifest.file.text.as_bytes())?;
    file.persist_noclobber(path)?;
    Ok(())
}
