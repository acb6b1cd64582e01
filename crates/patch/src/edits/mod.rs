//! A whole patch applied to one file's text: the core of the `patch` step and the commands.

mod fault;
mod guards;
mod matches;
mod replacement;

use std::ops::Range;

use towpath_edit::{Change, Data, Editor, Format, Missing, Node, Path, Value};

pub use fault::Fault;
pub use matches::Matches;
pub use replacement::Replacement;

use crate::{Image, Jq, Selector};

/// The operations are made in the order of their fields.
#[derive(Default)]
pub struct Edits {
    pub selector: Selector,
    /// Only the document at this position, if `selector` picks it too.
    pub document: Option<usize>,
    pub set: Vec<(Path, Value)>,
    pub delete: Vec<Path>,
    pub merge: Option<Value>,
    pub json_patch: Vec<Value>,
    pub jq: Option<Jq>,
    pub image: Option<Image>,
    pub replace: Option<Replacement>,
    /// `set` adds what it does not find, to every selected document.
    pub create: bool,
    /// Matching nothing is no fault.
    pub optional: bool,
}

pub struct Edited {
    pub text: String,
    pub changes: Vec<Change>,
    /// The text of each match that `replace` changed, before and after.
    pub replaced: Vec<(String, String)>,
    pub matches: Matches,
}

impl Edited {
    pub fn is_changed(&self) -> bool {
        !self.changes.is_empty() || !self.replaced.is_empty()
    }
}

impl Edits {
    /// Whether it works on values, rather than only on text.
    pub fn needs_format(&self) -> bool {
        let has_lists =
            !(self.set.is_empty() && self.delete.is_empty() && self.json_patch.is_empty());
        has_lists || self.merge.is_some() || self.jq.is_some() || self.image.is_some()
    }

    /// The values at `path` in every selected document that has it.
    pub fn get(&self, editor: &Editor, path: &Path) -> Result<Vec<Node>, Fault> {
        let (mut found, mut matches) = (Vec::new(), Matches::default());
        for document in self.documents(editor)? {
            let result = editor.get(document, path).map(|nodes| found.extend(nodes));
            matches.note(0, result.map_err(Fault::from))?;
        }
        matches.require().map(|()| found)
    }

    /// An operation that matches nothing is not an error yet, as it may match in another file.
    pub fn apply(&self, format: Option<Format>, text: String) -> Result<Edited, Fault> {
        let mut edited = Edited {
            text,
            changes: Vec::new(),
            replaced: Vec::new(),
            matches: Matches::default(),
        };
        if let Some(format) = format.filter(|_| self.needs_format()) {
            let mut editor = Editor::from_string(format, std::mem::take(&mut edited.text))?;
            match self.documents(&editor) {
                Ok(documents) => documents
                    .into_iter()
                    .try_for_each(|document| self.edit(&mut editor, document, &mut edited))?,
                Err(fault) if fault.is_missing() => edited.matches = Matches::unselected(fault),
                Err(fault) => return Err(fault),
            }
            edited.text = editor.into_text();
        }
        if let Some(replacement) = &self.replace {
            let result = replacement
                .apply(format, &mut edited.text)
                .map(|replaced| edited.replaced = replaced);
            edited.matches.note(usize::MAX, result)?;
        }
        if self.optional {
            edited.matches = Matches::default();
        }
        Ok(edited)
    }

    fn documents(&self, editor: &Editor) -> Result<Vec<usize>, Fault> {
        let mut documents = self.selector.documents(editor)?;
        if let Some(wanted) = self.document {
            if wanted >= editor.document_count() {
                let last = editor.document_count() - 1;
                return Err(Fault::new(format!(
                    "there is no document {wanted}: the last is {last}, counting from 0"
                )));
            }
            documents.retain(|document| *document == wanted);
        }
        if documents.is_empty() {
            return Err(Fault::missing(format!(
                "no document matches {}",
                self.selector
            )));
        }
        Ok(documents)
    }

    fn edit(&self, editor: &mut Editor, document: usize, edited: &mut Edited) -> Result<(), Fault> {
        // A stray `---` makes an empty document, which nobody means to fill.
        if self.create
            && self.document.is_none()
            && editor.document_count() > 1
            && editor
                .get(document, &Path::root())?
                .iter()
                .all(|root| root.data == Data::Null)
        {
            return Ok(());
        }
        let (format, first) = (editor.format(), edited.changes.len());
        let missing = if self.create {
            Missing::Create
        } else {
            Missing::Refuse
        };
        let deletes_from = self.set.len();
        let images_from = deletes_from + self.delete.len();
        where_present(0..deletes_from, edited, &mut |range| {
            editor.set_all(document, &self.set[range], missing)
        })?;
        where_present(deletes_from..images_from, edited, &mut |range| {
            editor.delete_all(
                document,
                &self.delete[range.start - deletes_from..range.end - deletes_from],
                Missing::Refuse,
            )
        })?;

        guards::keep_expressions(format, &edited.changes[first..], guards::Made::ByHand)?;

        let first = edited.changes.len();
        if let Some(patch) = &self.merge {
            edited
                .changes
                .extend(crate::merge(editor, document, guards::merge_patch(patch)?)?);
        }
        if !self.json_patch.is_empty() {
            edited
                .changes
                .extend(crate::json_patch(editor, document, &self.json_patch)?);
        }
        if let Some(filter) = &self.jq {
            edited.changes.extend(filter.apply(editor, document)?);
        }
        guards::keep_expressions(format, &edited.changes[first..], guards::Made::FromTheFile)?;
        guards::keep_document(&edited.changes[first..])?;

        self.image
            .iter()
            .try_for_each(|image| set_image(editor, document, image, images_from, edited))
    }
}

/// The image is the operation `number`, and its extra paths are those that follow.
fn set_image(
    editor: &mut Editor,
    document: usize,
    image: &Image,
    number: usize,
    edited: &mut Edited,
) -> Result<(), Fault> {
    let edit = crate::set_image(editor, document, image)?;
    let unused = || {
        Fault::missing(format!(
            "nothing uses the image {} in a workload, a kustomization or the other places given",
            image.name
        ))
    };
    for ((number, path), is_found) in (number + 1..).zip(&image.paths).zip(edit.paths_found) {
        let absent = || Fault::missing(format!("nothing matches the image's path `{path}`"));
        edited
            .matches
            .note(number, is_found.then_some(()).ok_or_else(absent))?;
    }
    edited
        .matches
        .note(number, (edit.matches > 0).then_some(()).ok_or_else(unused))?;
    if image.new_name.is_some() {
        edited.matches.note_renames(&edit.changes);
    }
    edited.changes.extend(edit.changes);
    Ok(())
}

type Batch<'a> = dyn FnMut(Range<usize>) -> Result<Vec<Change>, towpath_edit::Error> + 'a;

/// Makes those of the numbered operations whose paths exist, in order. They go as one batch, which
/// is parsed once, and are halved only to find the ones that match nothing.
fn where_present(
    operations: Range<usize>,
    edited: &mut Edited,
    batch: &mut Batch<'_>,
) -> Result<(), Fault> {
    if operations.is_empty() {
        return Ok(());
    }
    match batch(operations.clone()) {
        Ok(changes) => {
            edited.changes.extend(changes);
            operations
                .into_iter()
                .try_for_each(|operation| edited.matches.note(operation, Ok(())))
        }
        Err(error) if error.is_missing() && operations.len() > 1 => {
            let middle = operations.start.midpoint(operations.end);
            where_present(operations.start..middle, edited, batch)?;
            where_present(middle..operations.end, edited, batch)
        }
        Err(error) => edited.matches.note(operations.start, Err(error.into())),
    }
}
