//! A file of one document that is being edited.

use super::batch::Batch;
use super::habits::Habits;
use super::{Document, Syntax};
use crate::error::Cause;
use crate::resolve::{Purpose, find};
use crate::{Change, Error, Missing, Node, Path, Value};

pub(crate) struct Editor {
    syntax: &'static dyn Syntax,
    document: Document,
    /// Those of the original, so that what we write does not become the habit to follow.
    habits: Habits,
}

impl Editor {
    pub(crate) fn new(syntax: &'static dyn Syntax, text: &str) -> Result<Self, Error> {
        let document =
            Document::parse(syntax, text.to_owned()).map_err(|error| error.located(text, 0))?;
        Ok(Self {
            syntax,
            habits: Habits::of(&document),
            document,
        })
    }

    pub(crate) fn get(&self, index: usize, path: &Path) -> Result<Vec<Node>, Error> {
        only_document(index)?;
        let (document, path) = (&self.document, self.syntax.path(path));
        let located = |error: Error| error.located(self.text(), 0);
        let resolution = find(document, &path, Purpose::Get, &mut |_, _| {}).map_err(located)?;
        if resolution.found.is_empty() {
            return Err(located(resolution.missing(document, &path)));
        }
        let found = resolution.found.iter();
        Ok(found.map(|found| document.node(found.id)).collect())
    }

    /// Makes all the edits in order, or none. An edit without a value is a deletion.
    pub(crate) fn edit<'e>(
        &mut self,
        index: usize,
        edits: impl IntoIterator<Item = (&'e Path, Option<&'e Value>)>,
        missing: Missing,
    ) -> Result<Vec<Change>, Error> {
        only_document(index)?;
        let mut batch = Batch::new(self.syntax, &self.habits, &self.document);
        let (edited, changes) = edits
            .into_iter()
            .try_for_each(|(path, value)| batch.edit(&self.syntax.path(path), value, missing))
            .and_then(|()| batch.finish())
            .map_err(|error| error.located(self.text(), 0))?;
        if let Some(document) = edited {
            self.document = document;
        }
        Ok(changes)
    }

    pub(crate) fn text(&self) -> &str {
        &self.document.text
    }

    pub(crate) fn into_text(self) -> String {
        self.document.text
    }
}

fn only_document(index: usize) -> Result<(), Error> {
    match index {
        0 => Ok(()),
        _ => Err(Cause::NoDocument { index, last: 0 }.into()),
    }
}
