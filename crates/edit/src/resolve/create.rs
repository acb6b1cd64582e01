//! Builds the part of a path that a document lacks.

use super::{Gap, Shape, Tree};
use crate::error::Cause;
use crate::path::{Condition, Segment};
use crate::{Error, Missing, Path, Value};

/// What closes a gap.
pub(crate) enum Filling {
    /// Takes the place of a null.
    Whole(Value),
    Entry(String, Value),
    /// Goes at the end of the list.
    Item(Value),
}

impl Gap {
    /// Whether a `set` adds something here. Appending is asked for by the path itself, and a
    /// wildcard never names anything new.
    pub(crate) fn is_wanted(&self, tree: &impl Tree, path: &Path, missing: Missing) -> bool {
        let rest = &path.segments[self.segment..];
        let appends = rest.first() == Some(&Segment::Append)
            && matches!(tree.shape(self.id), Shape::List(_) | Shape::Null);
        (appends || missing == Missing::Create) && !rest.iter().any(Segment::is_wildcard)
    }

    /// Wraps `leaf` in the rest of `path`, and returns the concrete path that it will have.
    /// `queued` counts the items that are about to be appended here before it.
    pub(crate) fn fill(
        &self,
        tree: &impl Tree,
        path: &Path,
        leaf: Value,
        queued: usize,
    ) -> Result<(Filling, Path), Error> {
        let refuse = |reason| {
            Cause::CannotCreate {
                path: path.clone(),
                reason,
            }
            .at(tree.offset(self.id))
        };
        let unbuildable =
            |segment: &Segment| refuse(format!("a new list has no item `{segment}` to write into"));
        let rest = &path.segments[self.segment..];
        let mut steps = Vec::new();
        let filling = match (tree.shape(self.id), rest) {
            (Shape::Null, _) => Filling::Whole(wrap(rest, leaf, &mut steps).map_err(unbuildable)?),
            (Shape::Map(_), [first @ (Segment::Key(_) | Segment::Numeric(_)), inner @ ..]) => {
                let key = first.as_key().unwrap_or_default();
                let value = wrap(inner, leaf, &mut steps).map_err(unbuildable)?;
                steps.push(Segment::Key(key.clone()));
                Filling::Entry(key, value)
            }
            (Shape::List(items), [first, inner @ ..]) => {
                let value = wrap(inner, leaf, &mut steps).map_err(unbuildable)?;
                let index = items.len() + queued;
                let item = new_item(first, index, value, inner.is_empty());
                steps.push(Segment::Index(index));
                Filling::Item(item.ok_or_else(|| refuse(self.reason(tree, path)))?)
            }
            _ => return Err(refuse(self.reason(tree, path))),
        };
        Ok((
            filling,
            steps.into_iter().rfold(self.path.clone(), Path::with),
        ))
    }
}

/// Leaves the concrete steps in `steps`, innermost first. Fails with the segment at fault.
fn wrap<'a>(
    segments: &'a [Segment],
    leaf: Value,
    steps: &mut Vec<Segment>,
) -> Result<Value, &'a Segment> {
    let mut value = leaf;
    for (depth, segment) in segments.iter().rev().enumerate() {
        value = match (segment, segment.as_key()) {
            (Segment::Key(_) | Segment::Numeric(1..), Some(key)) => {
                steps.push(Segment::Key(key.clone()));
                Value::Map(vec![(key, value)])
            }
            _ => {
                steps.push(Segment::Index(0));
                Value::List(vec![
                    new_item(segment, 0, value, depth == 0).ok_or(segment)?,
                ])
            }
        };
    }
    Ok(value)
}

/// The item to put at `index`, the end of a list, if `segment` can name one there.
fn new_item(segment: &Segment, index: usize, value: Value, is_leaf: bool) -> Option<Value> {
    match (segment, value) {
        (Segment::Append, value) => Some(value),
        (Segment::Index(wanted) | Segment::Numeric(wanted), value) if *wanted == index => {
            Some(value)
        }
        (Segment::Select(_), value) if is_leaf => Some(value),
        (Segment::Select(conditions), Value::Map(inner)) => {
            let fields = conditions
                .iter()
                .map(|condition| Some((condition.key.clone()?, condition.to_value())));
            let mut entries: Vec<_> = fields.collect::<Option<_>>()?;
            entries.retain(|(key, _)| inner.iter().all(|(other, _)| other != key));
            entries.extend(inner);
            Some(Value::Map(entries))
        }
        _ => None,
    }
}

impl Condition {
    fn to_value(&self) -> Value {
        match self.value.parse() {
            _ if !self.typed => Value::String(self.value.clone()),
            Ok(boolean) => Value::Bool(boolean),
            Err(_) => Value::Number(self.value.clone()),
        }
    }

    /// Whether an item that is yet to be written would meet this condition.
    pub(crate) fn is_met_by(&self, item: &Value) -> bool {
        let compared = match (&self.key, item) {
            (None, _) => Some(item),
            (Some(key), Value::Map(entries)) => entries
                .iter()
                .find(|(other, _)| other == key)
                .map(|(_, value)| value),
            _ => None,
        };
        match compared {
            Some(Value::String(text) | Value::Number(text)) => *text == self.value,
            Some(Value::Bool(boolean)) => self.value.parse() == Ok(*boolean),
            _ => false,
        }
    }
}
