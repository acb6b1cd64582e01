//! One editor for every format.

use crate::error::Cause;
use crate::{Change, Error, Format, Missing, Node, Path, Value, yaml};

/// One node for each document. Only YAML has other than one.
pub fn read(format: Format, text: &str) -> Result<Vec<Node>, Error> {
    match format {
        Format::Yaml => yaml::read(text),
        _ => Err(Cause::Unsupported(format).into()),
    }
}

/// Changes the bytes of the values it is told to, and no others. An edit that fails changes nothing.
#[derive(Debug)]
pub struct Editor {
    format: Format,
    inner: yaml::Editor,
}

impl Editor {
    /// Fails unless the whole text is valid and within the limits.
    pub fn new(format: Format, text: &str) -> Result<Self, Error> {
        let inner = match format {
            Format::Yaml => yaml::Editor::new(text)?,
            _ => return Err(Cause::Unsupported(format).into()),
        };
        Ok(Self { format, inner })
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// At least 1, and more only in YAML.
    pub fn document_count(&self) -> usize {
        self.inner.document_count()
    }

    /// The values that `path` matches. To match nothing is an error for which
    /// [`Error::is_missing`] holds.
    pub fn get(&self, document: usize, path: &Path) -> Result<Vec<Node>, Error> {
        self.inner.get(document, path)
    }

    /// Sets every value that `path` matches. One that is right already gives no change.
    pub fn set(
        &mut self,
        document: usize,
        path: &Path,
        value: &Value,
        missing: Missing,
    ) -> Result<Vec<Change>, Error> {
        self.inner.set(document, path, value, missing)
    }

    /// Has the result of calling [`set`](Self::set) for each edit in order, but makes all of them or
    /// none, and parses the document again only where an edit depends on an earlier one.
    pub fn set_all(
        &mut self,
        document: usize,
        edits: &[(Path, Value)],
        missing: Missing,
    ) -> Result<Vec<Change>, Error> {
        self.inner.set_all(document, edits, missing)
    }

    /// Deletes every value that `path` matches, with its key.
    pub fn delete(
        &mut self,
        document: usize,
        path: &Path,
        missing: Missing,
    ) -> Result<Vec<Change>, Error> {
        self.inner.delete(document, path, missing)
    }

    /// Has the result of calling [`delete`](Self::delete) for each path in order, but deletes all of
    /// them or none.
    pub fn delete_all(
        &mut self,
        document: usize,
        paths: &[Path],
        missing: Missing,
    ) -> Result<Vec<Change>, Error> {
        self.inner.delete_all(document, paths, missing)
    }

    pub fn text(&self) -> &str {
        self.inner.text()
    }

    pub fn into_text(self) -> String {
        self.inner.into_text()
    }
}
