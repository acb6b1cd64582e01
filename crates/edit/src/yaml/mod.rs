//! Reading YAML, and editing it without disturbing it.
//!
//! An edit goes through four stages. `plan` decides which values change and `assign` narrows that
//! to the parts that differ; `replace`, `insert` and `remove` turn each decision into cuts; `batch`
//! makes the cuts; and `verify` compares the parsed result with the decisions.

mod assign;
mod batch;
mod cursor;
mod deletions;
mod document;
mod editor;
mod insert;
mod layout;
mod meaning;
mod parse;
mod pieces;
mod places;
mod plan;
mod queue;
mod quote;
mod remove;
mod replace;
mod schema;
mod survey;
mod verify;
mod write;

use std::ops::Range;

pub use editor::Editor;
pub use places::{Place, places, with_comments};

use crate::resolve::Tree;
use crate::{Data, Error, Node};

/// One node for each document, typed by the YAML 1.2 core schema. Aliases and `<<` merges are
/// expanded, and duplicate keys are kept in order.
pub fn read(text: &str) -> Result<Vec<Node>, Error> {
    let (mut nodes, mut aliased) = (Vec::new(), Vec::new());
    parse::each_document(text, |start, document| {
        if document.aliases.is_empty() {
            nodes.push(document.node(document.root(), start));
        } else {
            aliased.push((nodes.len(), start, document));
            nodes.push(Node {
                at: start,
                data: Data::Null,
            });
        }
    })?;
    // Aliases expand only once the whole text is known to be within the limit, so a refusal is quick.
    for (index, start, document) in aliased {
        nodes[index] = document.node(document.root(), start);
    }
    Ok(nodes)
}

/// Where each document that [`read`] returns lies in `text`, without its `---` and `...` markers.
pub fn documents(text: &str) -> Result<Vec<Range<usize>>, Error> {
    let mut ranges = Vec::new();
    parse::each_document(text, |start, document| {
        ranges.push(start + document.body.start..start + document.body.end)
    })?;
    Ok(ranges)
}
