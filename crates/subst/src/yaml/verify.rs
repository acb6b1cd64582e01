//! Reads the file before and after side by side. Only the intended scalars may differ.

use std::collections::HashMap;

use granit_parser::ScalarKind;

use super::events::{Event, Events};
use crate::error::{Cause, Outcome};
use crate::spell::Typed;

/// `intents` holds what scalars must now read as, by their offsets in `before`.
pub(super) fn verify(before: &str, after: &str, intents: &HashMap<usize, Typed>) -> Outcome<()> {
    let (mut old, mut new) = (Events::new(before), Events::new(after));
    // For each open collection: its keys, and the offset of any that was substituted.
    let mut keys: Vec<HashMap<_, Option<usize>>> = Vec::new();
    loop {
        let was = old.next()?;
        let at = old.at;
        let unverified = |_| Cause::Unverified.at(at);
        let intent = match &was {
            Event::Scalar(scalar) if !scalar.value.is_empty() => intents.get(&at),
            _ => None,
        };
        let is_intended = match (was, new.next().map_err(unverified)?, intent) {
            (_, Event::Open { .. }, Some(Typed::Json(_))) => {
                while new.depth() > old.depth() {
                    new.next().map_err(unverified)?;
                }
                true
            }
            (Event::Scalar(was), Event::Scalar(is), _) => {
                let is_intended = match intent {
                    Some(Typed::String(text)) => is.value == *text,
                    Some(Typed::Json(json)) => is.value == *json && is.style == ScalarKind::Plain,
                    None => is.value == was.value && is.style == was.style,
                };
                let place = intent.map(|_| at);
                if is.is_key
                    && let Some(earlier) = keys
                        .last_mut()
                        .and_then(|keys| keys.insert(is.value, place))
                    && let Some(at) = place.or(earlier)
                {
                    return Err(Cause::DuplicateKey.at(at));
                }
                is_intended
            }
            (Event::Open { is_map: was }, Event::Open { is_map }, _) => {
                keys.push(HashMap::new());
                was == is_map
            }
            (Event::Close, Event::Close, _) => keys.pop().is_some(),
            (Event::Document, Event::Document, _) | (Event::Alias, Event::Alias, _) => true,
            (Event::End, Event::End, _) => return Ok(()),
            _ => false,
        };
        if !is_intended {
            return Err(Cause::Unverified.at(at));
        }
    }
}
