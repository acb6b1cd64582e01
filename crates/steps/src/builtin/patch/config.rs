use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use towpath_edit::Format;
use towpath_model::data::Data;
use towpath_patch::Selector;

use crate::outcome::Halt;
use crate::workspace::Place;

/// Changes values in files of any format, and no other byte, or copies files and values from one
/// tree to another. See [Patches](reference/patches.md).
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Config {
    /// The tree to change; by default the workspace.
    pub(super) path: Option<String>,
    /// The tree to copy from; by default `path`.
    pub(super) source: Option<String>,
    /// Applied in order, all or none.
    pub(super) patches: Vec<Patch>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Patch {
    /// The files, folders and globs to edit.
    #[serde(default)]
    pub(super) files: Vec<String>,
    /// Paths and globs to leave alone.
    #[serde(default)]
    pub(super) exclude: Vec<String>,
    /// `yaml`, `json`, `toml`, `hcl`, `env` or `properties`, where a file's name does not tell.
    format: Option<String>,
    /// Which documents to edit; by default all.
    select: Option<Select>,
    /// New values by path. Expressions work in the paths too.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Data>")]
    pub(super) set: Data,
    /// Paths to remove.
    #[serde(default)]
    pub(super) delete: Vec<String>,
    /// Add what `set` or `keys` does not find, the file included.
    #[serde(default)]
    pub(super) create: bool,
    /// Matching nothing is no error.
    #[serde(default)]
    pub(super) optional: bool,
    /// A JSON merge patch (RFC 7386), in which null removes a key.
    #[serde(default)]
    pub(super) merge: Data,
    /// JSON Patch operations (RFC 6902).
    #[serde(default)]
    pub(super) json_patch: Vec<Data>,
    /// A jq filter from a document to its new value.
    pub(super) jq: Option<String>,
    /// Edits the text, whatever its format.
    pub(super) replace: Option<Replace>,
    /// Sets an image in workloads and kustomizations.
    pub(super) image: Option<Image>,
    /// The files, folders and globs to copy from `source`.
    #[serde(default)]
    pub(super) source_files: Vec<String>,
    /// Where each goes, by position; by default to the same path.
    #[serde(default)]
    pub(super) destination_files: Vec<String>,
    /// Copy only the values at these paths.
    #[serde(default)]
    pub(super) keys: Vec<String>,
    /// Also delete what the source no longer has.
    #[serde(default)]
    pub(super) mirror: bool,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Select {
    /// Such as `apps/v1`.
    api_version: Option<String>,
    /// Such as `Deployment`.
    kind: Option<String>,
    /// Its `metadata.name`.
    name: Option<String>,
    /// Its `metadata.namespace`.
    namespace: Option<String>,
    /// Labels that it must all have.
    #[serde(default)]
    labels: BTreeMap<String, String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Replace {
    /// A regular expression, in which `^` and `$` match at each line.
    pub(super) pattern: String,
    /// What each match becomes. `${1}` or `${name}` is a group, and `$$` a dollar sign.
    pub(super) with: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Image {
    /// The repository as the files name it now.
    pub(super) name: String,
    /// The repository to use in its place.
    pub(super) new_name: Option<String>,
    /// By default the Freight's, unless `digest` is given.
    pub(super) tag: Option<String>,
    /// Set alone or beside a tag.
    pub(super) digest: Option<String>,
    /// Further places to look: paths, or kpt's field specs with `path`, `group`, `version` and `kind`.
    #[serde(default)]
    pub(super) paths: Vec<Data>,
    /// Look under every key called `image`.
    #[serde(default)]
    pub(super) anywhere: bool,
}

impl Patch {
    /// Refuses fields that would have no effect beside the others.
    pub(super) fn check(&self) -> Result<(), Halt> {
        let edits = [
            ("set", !self.set.is_empty()),
            ("delete", !self.delete.is_empty()),
            ("merge", !self.merge.is_empty()),
            ("jsonPatch", !self.json_patch.is_empty()),
            ("jq", self.jq.is_some()),
            ("image", self.image.is_some()),
            ("replace", self.replace.is_some()),
        ];
        let copying = [
            ("destinationFiles", !self.destination_files.is_empty()),
            ("keys", !self.keys.is_empty()),
            ("mirror", self.mirror),
        ];
        let by_value = [
            ("select", self.select.is_some()),
            ("format", self.format.is_some()),
            ("create", self.create),
        ];
        let first = |fields: &[(&'static str, bool)]| {
            fields
                .iter()
                .find(|(_, is_set)| *is_set)
                .map(|(name, _)| *name)
        };

        let mut names = [&self.files, &self.source_files, &self.destination_files]
            .into_iter()
            .flatten();
        if names.any(String::is_empty) {
            return Err(Halt::failed(
                "a file's name is empty; the whole tree is `.`",
            ));
        }
        let fault = match (self.files.is_empty(), self.source_files.is_empty()) {
            (true, true) | (false, false) => {
                Some("give exactly one of `files` and `sourceFiles`".to_owned())
            }
            (false, _) if first(&edits).is_none() => Some(format!(
                "give one of {}",
                edits.map(|(name, _)| format!("`{name}`")).join(", ")
            )),
            (false, _) if self.replace.is_some() && self.select.is_some() => {
                Some("`replace` edits the whole text, so it takes no `select`".to_owned())
            }
            (false, _) => {
                first(&copying).map(|name| format!("`{name}` goes with `sourceFiles`, not `files`"))
            }
            _ if self.mirror && !self.keys.is_empty() => {
                Some("`mirror` copies whole files, so it takes no `keys`".to_owned())
            }
            _ if ![0, self.source_files.len()].contains(&self.destination_files.len()) => Some(
                "`sourceFiles` and `destinationFiles` pair by position, so they must be as many"
                    .to_owned(),
            ),
            _ => (first(&edits)
                .map(|name| format!("`{name}` goes with `files`; put it in a patch of its own")))
            .or(first(&by_value)
                .filter(|_| self.keys.is_empty())
                .map(|name| format!("`{name}` has no effect without `keys`"))),
        };
        fault.map_or(Ok(()), |fault| Err(Halt::failed(fault)))
    }

    pub(super) fn selector(&self) -> Selector {
        let selector = |Select {
                            api_version,
                            kind,
                            name,
                            namespace,
                            labels,
                        }| Selector {
            api_version,
            kind,
            name,
            namespace,
            labels,
        };
        self.select.clone().map(selector).unwrap_or_default()
    }

    /// None if neither `format` nor the file's name tells.
    pub(super) fn format_of(&self, file: &Place) -> Result<Option<Format>, Halt> {
        let given = self
            .format
            .as_deref()
            .map(str::parse)
            .transpose()
            .map_err(Halt::failed)?;
        Ok(given.or_else(|| Format::of(&file.to_path())))
    }

    pub(super) fn require_format(&self, file: &Place) -> Result<Format, Halt> {
        self.format_of(file)?.ok_or_else(|| {
            Halt::failed(format!(
                "the name of {file} does not tell its format; give `format`"
            ))
        })
    }
}
