//! A repository may be full of templates that are there for Argo Rollouts alone. They are loaded
//! like any other, but what is wrong with one that nothing here names is no concern of ours.

use std::collections::HashSet;

use towpath_edit::{Data as Read, Node};

use super::document::Document;
use super::kind::Kind;

pub(super) fn silence_unused(documents: &mut [(Kind, Document<'_>)]) {
    let mut named = HashSet::new();
    for (_, document) in documents.iter() {
        if !document.is_for_rollouts() {
            collect_names(document.root(), false, &mut named);
        }
    }
    let is_named = |document: &Document<'_>, named: &HashSet<String>| {
        document.name().is_some_and(|name| named.contains(name))
    };
    // Those that are named may include others.
    let mut known = 0;
    while std::mem::replace(&mut known, named.len()) < named.len() {
        for (_, document) in documents.iter() {
            if document.is_for_rollouts() && is_named(document, &named) {
                collect_names(document.root(), false, &mut named);
            }
        }
    }
    for (_, document) in documents {
        document.is_silent = document.is_for_rollouts() && !is_named(document, &named);
    }
}

/// Takes every string in a list of checks, which errs on the side of reporting.
fn collect_names(node: &Node, is_in_list: bool, named: &mut HashSet<String>) {
    match &node.data {
        Read::String(text) if is_in_list => drop(named.insert(text.clone())),
        Read::List(items) => (items.iter()).for_each(|item| collect_names(item, is_in_list, named)),
        Read::Map(entries) => entries.iter().for_each(|entry| {
            let is_list = ["analysisTemplates", "verify", "templates"].contains(&&*entry.key);
            collect_names(&entry.value, is_in_list || is_list, named);
        }),
        _ => {}
    }
}
