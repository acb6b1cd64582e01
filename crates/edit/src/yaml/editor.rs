//! A YAML file that is being edited.
//!
//! The file is held once, and only the document in use is held parsed.
//! So an edit costs what its own document costs, however large the file is.

use std::cell::{OnceCell, RefCell};

use super::batch::Batch;
use super::document::Document;
use super::layout::Layout;
use super::parse::each_document;
use super::pieces::Pieces;
use super::survey::Survey;
use crate::error::Cause;
use crate::limits::MAX_BYTES;
use crate::lines::Lines;
use crate::resolve::{Purpose, find};
use crate::{Change, Error, Missing, Node, Path, Value};

/// Changes the bytes of the values it is told to, and no others. An edit that fails changes nothing.
pub struct Editor {
    pieces: Pieces,
    length: usize,
    joined: OnceCell<String>,
    /// For the habits of which a document has no example itself.
    layout: Layout,
    open: RefCell<Open>,
}

struct Open {
    index: usize,
    /// The offset of the document in the file.
    start: usize,
    /// Kept so that placing an error costs what its document costs: a path that is looked for in
    /// every document misses in most.
    lines_before: usize,
    document: Document,
    layout: Option<Layout>,
}

impl Editor {
    /// Fails unless the whole text is valid YAML within the limits.
    pub fn new(text: &str) -> Result<Self, Error> {
        Self::from_string(text.to_owned())
    }

    /// As [`Self::new`], without a second copy of a large text.
    pub fn from_string(text: String) -> Result<Self, Error> {
        let Survey {
            mut ranges,
            layout,
            first,
            ..
        } = Survey::of(&text)?;
        let document = first.unwrap_or_else(|| {
            ranges.push(0..text.len());
            Document::blank(&text)
        });
        let open = RefCell::new(Open {
            index: 0,
            start: 0,
            lines_before: 0,
            document,
            layout: None,
        });
        Ok(Self {
            length: text.len(),
            pieces: Pieces::new(text, ranges),
            joined: OnceCell::new(),
            layout,
            open,
        })
    }

    /// At least 1: a text with no document counts as one that is empty, so that it can be filled.
    pub fn document_count(&self) -> usize {
        self.pieces.len()
    }

    /// False only if no scalar in the document can be `value`. It does not parse the document.
    pub fn may_hold(&self, document: usize, value: &str) -> bool {
        // Escapes, doubled quotes, folded lines and `True` all spell a value with other bytes.
        let is_spelled_out = !value.contains(|c: char| c.is_whitespace() || c == '\'')
            && !matches!(value, "true" | "false");
        self.pieces
            .get(document)
            .is_some_and(|text| !is_spelled_out || text.contains(value) || text.contains('\\'))
    }

    /// The values that `path` matches, in the order of the text. To match nothing is an error for
    /// which [`Error::is_missing`] holds.
    pub fn get(&self, document: usize, path: &Path) -> Result<Vec<Node>, Error> {
        self.open(document)?;
        let Open {
            document,
            start,
            lines_before,
            ..
        } = &*self.open.borrow();
        let nodes = find(document, path, Purpose::Get, &mut |_, _| {}).and_then(|resolution| {
            if resolution.found.is_empty() {
                return Err(resolution.missing(document, path));
            }
            Ok(resolution
                .found
                .iter()
                .map(|found| document.node(found.id, *start))
                .collect())
        });
        nodes.map_err(|error| error.located_in_part(&document.text, *start, *lines_before))
    }

    /// Sets every value that `path` matches. One that is right already gives no change.
    pub fn set(
        &mut self,
        document: usize,
        path: &Path,
        value: &Value,
        missing: Missing,
    ) -> Result<Vec<Change>, Error> {
        self.edit(document, |batch| batch.set_now(path, value, missing))
    }

    /// Has the result of calling [`set`](Self::set) for each edit in order, but makes all of them or
    /// none, and parses the document again only where an edit depends on an earlier one.
    pub fn set_all(
        &mut self,
        document: usize,
        edits: &[(Path, Value)],
        missing: Missing,
    ) -> Result<Vec<Change>, Error> {
        let together = self.edit(document, |batch| {
            edits
                .iter()
                .try_for_each(|(path, value)| batch.set(path, value, missing))
        });
        match together {
            // One at a time, either they succeed or the error names the edit at fault.
            Err(error) if error.is_unverified() => self.edit(document, |batch| {
                edits
                    .iter()
                    .try_for_each(|(path, value)| batch.set_now(path, value, missing))
            }),
            result => result,
        }
    }

    /// Deletes every value that `path` matches, with its key. A collection that loses all its entries
    /// becomes `{}` or `[]`.
    pub fn delete(
        &mut self,
        document: usize,
        path: &Path,
        missing: Missing,
    ) -> Result<Vec<Change>, Error> {
        self.edit(document, |batch| batch.delete(path, missing))
    }

    /// Has the result of calling [`delete`](Self::delete) for each path in order, but deletes all of
    /// them or none.
    pub fn delete_all(
        &mut self,
        document: usize,
        paths: &[Path],
        missing: Missing,
    ) -> Result<Vec<Change>, Error> {
        self.edit(document, |batch| {
            paths
                .iter()
                .try_for_each(|path| batch.delete(path, missing))
        })
    }

    pub fn text(&self) -> &str {
        self.pieces
            .as_str()
            .unwrap_or_else(|| self.joined.get_or_init(|| self.pieces.join()))
    }

    pub fn into_text(self) -> String {
        drop(self.open);
        self.joined
            .into_inner()
            .unwrap_or_else(|| self.pieces.into_string())
    }

    fn edit(
        &mut self,
        index: usize,
        edits: impl FnOnce(&mut Batch<'_>) -> Result<(), Error>,
    ) -> Result<Vec<Change>, Error> {
        self.open(index)?;
        let open = self.open.get_mut();
        // Kept from the first edit on, so that what we write does not become the habit to follow.
        let layout = *open
            .layout
            .get_or_insert_with(|| Layout::of(&open.document).or(self.layout));
        let start = open.start;
        let mut batch = Batch::new(&open.document, layout, start);
        let (edited, changes) =
            edits(&mut batch)
                .and_then(|()| batch.finish())
                .map_err(|error| {
                    error.located_in_part(&open.document.text, start, open.lines_before)
                })?;

        if let Some(document) = edited {
            let length = self.length - open.document.text.len() + document.text.len();
            if length > MAX_BYTES {
                return Err(Cause::TooLarge.into());
            }
            self.pieces.set(index, document.text.clone());
            open.document = document;
            self.length = length;
            self.joined.take();
        }
        Ok(changes)
    }

    fn open(&self, index: usize) -> Result<(), Error> {
        let mut open = self.open.borrow_mut();
        if open.index == index {
            return Ok(());
        }
        let text = self.pieces.get(index).ok_or(Cause::NoDocument {
            index,
            last: self.pieces.len() - 1,
        })?;
        let between = || {
            self.pieces
                .among(index.min(open.index)..index.max(open.index))
        };
        let bytes: usize = between().map(str::len).sum();
        let lines: usize = between().map(Lines::count_breaks).sum();
        let (start, lines_before) = if index > open.index {
            (open.start + bytes, open.lines_before + lines)
        } else {
            (open.start - bytes, open.lines_before - lines)
        };
        let mut parsed = None;
        each_document(text, |_, document| parsed = Some(document))
            .map_err(|error| error.located_in_part(text, start, lines_before))?;
        *open = Open {
            index,
            start,
            lines_before,
            document: parsed.unwrap_or_else(|| Document::blank(text)),
            layout: None,
        };
        Ok(())
    }
}

impl std::fmt::Debug for Editor {
    /// Leaves out the text, which may hold secrets.
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Editor")
            .field("documents", &self.pieces.len())
            .finish_non_exhaustive()
    }
}
