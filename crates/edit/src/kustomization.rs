//! Edits to a `kustomization.yaml`.

use crate::error::Cause;
use crate::path::Segment;
use crate::{Change, Data, Error, Missing, Node, Path, Value, yaml};

/// Stands for the value that a field has now.
const KEEP: &str = "*";

/// One entry of `images`. A field that is `None` or empty is removed, and `*` leaves it as it is.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ImageOverride {
    pub name: String,
    pub new_name: Option<String>,
    pub tag: Option<String>,
    pub digest: Option<String>,
}

/// Does what `kustomize edit set image` does, and leaves the rest of the file alone.
///
/// The override describes the whole entry, so a `newName`, `newTag`, `tagSuffix` or `digest` that it
/// does not give is removed. Each change holds a whole entry too.
pub fn set_image(editor: &mut yaml::Editor, image: &ImageOverride) -> Result<Vec<Change>, Error> {
    let images = Path::root().key("images");
    let entries = match editor.get(0, &images).map(|found| found.into_iter().next()) {
        Ok(Some(Node {
            data: Data::List(entries),
            ..
        })) => entries,
        Ok(
            None
            | Some(Node {
                data: Data::Null, ..
            }),
        ) => [].into(),
        Ok(Some(Node { at, .. })) => {
            return Err(Cause::WrongType {
                path: images,
                expected: "a list",
            }
            .at(at)
            .located(editor.text(), 0));
        }
        Err(error) if error.is_missing() => [].into(),
        Err(error) => return Err(error),
    };

    // kustomize applies every entry of a name in turn, so one left behind could undo the change.
    let mut edits: Vec<_> = (entries.iter().enumerate())
        .filter(|(_, entry)| entry.get("name").and_then(Node::as_str) == Some(&image.name))
        .map(|(index, entry)| (images.clone().index(index), image.entry(Some(entry))))
        .collect();
    if edits.is_empty() {
        edits.push((images.with(Segment::Append), image.entry(None)));
    }
    editor.set_all(0, &edits, Missing::Create)
}

impl ImageOverride {
    fn entry(&self, present: Option<&Node>) -> Value {
        let fields = [
            (
                "newName",
                self.new_name
                    .as_deref()
                    .filter(|new_name| *new_name != self.name),
            ),
            ("newTag", self.tag.as_deref()),
            ("tagSuffix", None),
            ("digest", self.digest.as_deref()),
        ];
        let mut entry = vec![("name".to_owned(), self.name.as_str().into())];
        for (key, given) in fields {
            let value = match given {
                None | Some("") => None,
                Some(KEEP) => present
                    .and_then(|present| present.get(key))
                    .map(Value::from),
                Some(text) => Some(text.into()),
            };
            entry.extend(value.map(|value| (key.to_owned(), value)));
        }
        if let Some(Node {
            data: Data::Map(present),
            ..
        }) = present
        {
            let others = present
                .iter()
                .filter(|old| old.key != "name" && fields.iter().all(|(key, _)| *key != old.key));
            entry.extend(others.map(|old| (old.key.clone(), Value::from(&old.value))));
        }
        Value::Map(entry)
    }
}
