//! One editor for every format.

use crate::spans::{self, Syntax};
use crate::{Change, Error, Format, Missing, Node, Path, Value, flat, hcl, json, toml, yaml};

/// One node for each document. Only YAML has other than one.
pub fn read(format: Format, text: &str) -> Result<Vec<Node>, Error> {
    match format {
        Format::Yaml => yaml::read(text),
        _ => Editor::new(format, text)?.get(0, &Path::root()),
    }
}

/// Changes the bytes of the values it is told to, and no others. An edit that fails changes nothing.
pub struct Editor {
    format: Format,
    inner: Inner,
}

enum Inner {
    Yaml(Box<yaml::Editor>),
    Spans(spans::Editor),
}

impl Editor {
    /// Fails unless the whole text is valid and within the limits.
    pub fn new(format: Format, text: &str) -> Result<Self, Error> {
        let with = |syntax: &'static dyn Syntax| spans::Editor::new(syntax, text).map(Inner::Spans);
        let inner = match format {
            Format::Yaml => Inner::Yaml(Box::new(yaml::Editor::new(text)?)),
            Format::Json => with(&json::Json)?,
            Format::Toml => with(&toml::Toml)?,
            Format::Hcl => with(&hcl::Hcl)?,
            Format::Env => with(&flat::Env)?,
            Format::Properties => with(&flat::Properties)?,
        };
        Ok(Self { format, inner })
    }

    /// As [`Self::new`], without a second copy of a large YAML bundle.
    pub fn from_string(format: Format, text: String) -> Result<Self, Error> {
        if format != Format::Yaml {
            return Self::new(format, &text);
        }
        Ok(Self {
            format,
            inner: Inner::Yaml(Box::new(yaml::Editor::from_string(text)?)),
        })
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// At least 1, and more only in YAML.
    pub fn document_count(&self) -> usize {
        match &self.inner {
            Inner::Yaml(editor) => editor.document_count(),
            Inner::Spans(_) => 1,
        }
    }

    /// False only if no scalar in the document can be `value`: a cheap way to pass over documents.
    pub fn may_hold(&self, document: usize, value: &str) -> bool {
        match &self.inner {
            Inner::Yaml(editor) => editor.may_hold(document, value),
            Inner::Spans(_) => true,
        }
    }

    /// The values that `path` matches. To match nothing is an error for which
    /// [`Error::is_missing`] holds.
    pub fn get(&self, document: usize, path: &Path) -> Result<Vec<Node>, Error> {
        match &self.inner {
            Inner::Yaml(editor) => editor.get(document, path),
            Inner::Spans(editor) => editor.get(document, path),
        }
    }

    /// Sets every value that `path` matches. One that is right already gives no change.
    pub fn set(
        &mut self,
        document: usize,
        path: &Path,
        value: &Value,
        missing: Missing,
    ) -> Result<Vec<Change>, Error> {
        match &mut self.inner {
            Inner::Yaml(editor) => editor.set(document, path, value, missing),
            Inner::Spans(editor) => editor.edit(document, [(path, Some(value))], missing),
        }
    }

    /// Has the result of calling [`set`](Self::set) for each edit in order, but makes all of them or
    /// none, and parses the document again only where an edit depends on an earlier one.
    pub fn set_all(
        &mut self,
        document: usize,
        edits: &[(Path, Value)],
        missing: Missing,
    ) -> Result<Vec<Change>, Error> {
        match &mut self.inner {
            Inner::Yaml(editor) => editor.set_all(document, edits, missing),
            Inner::Spans(editor) => editor.edit(
                document,
                edits.iter().map(|(path, value)| (path, Some(value))),
                missing,
            ),
        }
    }

    /// Deletes every value that `path` matches, with its key.
    pub fn delete(
        &mut self,
        document: usize,
        path: &Path,
        missing: Missing,
    ) -> Result<Vec<Change>, Error> {
        match &mut self.inner {
            Inner::Yaml(editor) => editor.delete(document, path, missing),
            Inner::Spans(editor) => editor.edit(document, [(path, None)], missing),
        }
    }

    /// Has the result of calling [`delete`](Self::delete) for each path in order, but deletes all of
    /// them or none.
    pub fn delete_all(
        &mut self,
        document: usize,
        paths: &[Path],
        missing: Missing,
    ) -> Result<Vec<Change>, Error> {
        match &mut self.inner {
            Inner::Yaml(editor) => editor.delete_all(document, paths, missing),
            Inner::Spans(editor) => {
                editor.edit(document, paths.iter().map(|path| (path, None)), missing)
            }
        }
    }

    pub fn text(&self) -> &str {
        match &self.inner {
            Inner::Yaml(editor) => editor.text(),
            Inner::Spans(editor) => editor.text(),
        }
    }

    pub fn into_text(self) -> String {
        match self.inner {
            Inner::Yaml(editor) => editor.into_text(),
            Inner::Spans(editor) => editor.into_text(),
        }
    }
}

impl std::fmt::Debug for Editor {
    /// Leaves out the text, which may hold secrets.
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Editor")
            .field("format", &self.format)
            .finish_non_exhaustive()
    }
}
