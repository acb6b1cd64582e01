//! Globs, in which `*` stays within a folder and `**` crosses folders.

use towpath_model::Pattern;

use super::{Error, Node, Place, Workspace};

const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

pub(crate) struct Glob {
    /// The folder before the first wildcard. Nothing outside it is searched.
    pub(crate) folder: Place,
    pattern: Pattern,
}

impl Glob {
    /// None if `text` has no wildcard, or is the very name of something in `tree`.
    pub(crate) fn parse(
        workspace: &Workspace,
        tree: &Place,
        text: &str,
    ) -> Result<Option<Self>, Error> {
        let Some(wildcard) = text.find(WILDCARDS) else {
            return Ok(None);
        };
        if workspace
            .get(&workspace.locate_entry(tree, text)?)?
            .is_some()
        {
            return Ok(None);
        }
        let (folder, rest) =
            text.split_at(text[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
        let pattern = Pattern::glob(rest.trim_end_matches('/')).map_err(Error::Glob)?;
        Ok(Some(Self {
            folder: workspace.locate_in(tree, folder)?,
            pattern,
        }))
    }

    pub(crate) fn matches(&self, workspace: &Workspace) -> Result<Vec<(Place, Node)>, Error> {
        if workspace.get(&self.folder)?.is_none() {
            return Ok(Vec::new());
        }
        let mut found = workspace.walk(&self.folder)?;
        found.retain(|(place, _)| {
            *place != self.folder
                && self
                    .pattern
                    .matches(&place.relative_to(&self.folder).to_string())
        });
        Ok(found)
    }

    /// Whether it matches `relative`, a path from its folder, or a folder on the way there.
    pub(crate) fn covers(&self, relative: &Place) -> bool {
        covers(&self.pattern, relative)
    }
}

/// Paths and globs to leave alone. One that names a folder covers all that is in it.
pub(crate) struct Exclusions(Vec<Pattern>);

impl Exclusions {
    pub(crate) fn parse(entries: &[String]) -> Result<Self, Error> {
        let mut patterns = Vec::new();
        for entry in entries
            .iter()
            .map(|entry| entry.trim_start_matches("./").trim_matches('/'))
        {
            patterns.extend([
                Pattern::Plain(entry.to_owned()),
                Pattern::glob(entry).map_err(Error::Glob)?,
            ]);
        }
        Ok(Self(patterns))
    }

    /// An entry may give the path from any of `folders`.
    pub(crate) fn cover(&self, place: &Place, folders: &[&Place]) -> bool {
        let mut relatives = folders
            .iter()
            .filter(|folder| place.is_within(folder))
            .map(|folder| place.relative_to(folder));
        relatives.any(|relative| self.0.iter().any(|pattern| covers(pattern, &relative)))
    }
}

fn covers(pattern: &Pattern, relative: &Place) -> bool {
    let path = relative.to_path();
    path.ancestors()
        .map(|part| part.to_string_lossy())
        .any(|part| !part.is_empty() && pattern.matches(&part))
}

impl Workspace {
    /// All under `place` but the folders, in order of path.
    pub(crate) fn leaves(&self, place: &Place) -> Result<Vec<(Place, Node)>, Error> {
        let mut leaves = self.walk(place)?;
        leaves.retain(|(_, node)| !node.is_dir());
        leaves.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(leaves)
    }

    /// What a file's name, a folder's or a glob stands for. Only a name has to exist.
    pub(crate) fn select(&self, tree: &Place, text: &str) -> Result<Selection, Error> {
        if let Some(glob) = Glob::parse(self, tree, text)? {
            let mut leaves = if self.get(&glob.folder)?.is_some() {
                self.leaves(&glob.folder)?
            } else {
                Vec::new()
            };
            leaves.retain(|(place, _)| glob.covers(&place.relative_to(&glob.folder)));
            return Ok(Selection::Several {
                folder: glob.folder.clone(),
                glob: Some(glob),
                leaves,
            });
        }
        let place = self.locate_in(tree, text)?;
        Ok(match self.require(&place)? {
            Node::Dir(_) => Selection::Several {
                leaves: self.leaves(&place)?,
                folder: place,
                glob: None,
            },
            node => Selection::One(place, node),
        })
    }
}

pub(crate) enum Selection {
    One(Place, Node),
    Several {
        folder: Place,
        glob: Option<Glob>,
        leaves: Vec<(Place, Node)>,
    },
}
