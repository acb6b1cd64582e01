//! The `ResourceList` that a function reads and prints.
//!
//! Items travel as they are written, since some functions act on comments. Each is parsed again after
//! it has been indented or cut out, and one that no longer holds the same is written anew.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Json;
use towpath_edit::{Data, Format, Node, Value};
use towpath_patch::Fault;

use crate::object::{self, Object, message, to_yaml, with_line_ends};
use crate::{Finding, Severity};

/// May find more than there are.
static ANCHOR: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"[\s\[{,]&([\w-]+)").ok());

#[derive(Debug, Default)]
pub struct ResourceList {
    /// None if the list has no such field.
    pub(crate) items: Option<Vec<Item>>,
    pub(crate) config: Option<Value>,
    pub results: Vec<Finding>,
}

#[derive(Debug)]
pub(crate) struct Item {
    pub(crate) object: Object,
    /// As YAML, with its comments.
    pub(crate) text: Option<String>,
}

impl ResourceList {
    /// `name` stands for the text in errors. A result that gives no severity has `severity`.
    pub fn parse(text: &str, name: &str, severity: Severity) -> Result<Self, String> {
        let text = with_line_ends(text, "\n");
        let mut documents = towpath_edit::read(Format::Yaml, &text)
            .map_err(|error| message(Fault::from(error).in_file(name)))?;
        documents.retain(|it| it.data != Data::Null);
        let is_list = |root: &Node| {
            let kind = root.get("kind").and_then(Node::as_str);
            matches!(kind, Some("ResourceList" | "List"))
        };
        let root = match &documents[..] {
            [] => return Err(format!("{name} is empty, where a ResourceList is due")),
            [root] if is_list(root) => root,
            _ => {
                return Err(format!(
                    "{name} is not one document of the kind ResourceList"
                ));
            }
        };
        let items = root.get("items").map(|list| items(&text, list));
        let config = root.get("functionConfig");
        Ok(Self {
            items: items.transpose().map_err(|it| format!("{name}: {it}"))?,
            config: config.filter(|it| it.data != Data::Null).map(Value::from),
            results: results(root.get("results"), severity)
                .map_err(|error| format!("{name}: cannot read `results`: {error}"))?,
        })
    }

    pub(crate) fn print(&self) -> Result<String, String> {
        let mut text = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n".to_owned();
        let items = self.items.as_deref().unwrap_or_default();
        text += if items.is_empty() {
            "items: []\n"
        } else {
            "items:\n"
        };
        let mut anchors = HashSet::new();
        for item in items {
            // Some parsers refuse an anchor that is defined twice.
            let written = item.text.as_deref().filter(|text| {
                let found = ANCHOR.iter().flat_map(|it| it.captures_iter(text));
                let found = HashSet::from_iter(found.map(|it| it[1].to_owned()));
                let is_first = anchors.is_disjoint(&found);
                anchors.extend(found);
                is_first
            });
            let alone = Value::List(vec![item.object.0.clone()]);
            let is_faithful =
                |it: &String| object::parse(Format::Yaml, it).as_ref() == Some(&alone);
            text += &match written.map(as_item).filter(is_faithful) {
                Some(written) => written,
                None => as_item(&to_yaml(&item.object.0)?),
            };
        }
        let results = serde_json::to_string(&self.results).map_err(message)?;
        let results = object::parse(Format::Json, &results).filter(|_| !self.results.is_empty());
        for (key, value) in [
            ("functionConfig", self.config.clone()),
            ("results", results),
        ] {
            if let Some(value) = value {
                text += &to_yaml(&Value::Map(vec![(key.to_owned(), value)]))?;
            }
        }
        Ok(text)
    }
}

fn as_item(text: &str) -> String {
    let text = with_line_ends(text, "\n");
    let lines = text.lines().skip_while(|it| it.trim().is_empty());
    let line = |(at, line): (usize, &str)| match at {
        0 => format!("- {line}\n"),
        _ if line.is_empty() => "\n".to_owned(),
        _ => format!("  {line}\n"),
    };
    lines.enumerate().map(line).collect()
}

fn items(text: &str, list: &Node) -> Result<Vec<Item>, String> {
    let nodes = match &list.data {
        Data::List(nodes) => &nodes[..],
        Data::Null => &[],
        _ => return Err("`items` is not a list".to_owned()),
    };
    let mut texts = cut_items(text, list.at).into_iter();
    let item = |(at, node): (usize, &Node)| {
        let object = Object::new(node.into())
            .ok_or_else(|| format!("items[{at}] has no `apiVersion` or no `kind`"))?;
        let is_faithful = |it: &String| object::parse(Format::Yaml, it).as_ref() == Some(&object.0);
        let text = texts.next().filter(is_faithful);
        Ok(Item { object, text })
    };
    nodes.iter().enumerate().map(item).collect()
}

/// The items of the block list that begins on the line of `at`, each as a document of its own.
fn cut_items(text: &str, at: usize) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let start = text.get(..at).and_then(|it| it.rfind('\n'));
    let text = &text[start.map_or(0, |it| it + 1)..];
    let column = indent(text);
    let mut items: Vec<Vec<String>> = Vec::new();
    // Comments between two items are about the second.
    let mut comments = Vec::new();
    for line in text.lines() {
        let (is_outer, rest) = (indent(line) <= column, &line[indent(line)..]);
        if is_outer && rest.starts_with('#') {
            comments.push(rest.to_owned());
        } else if indent(line) == column && (rest == "-" || rest.starts_with("- ")) {
            comments.push(line.replacen('-', " ", 1));
            items.push(std::mem::take(&mut comments));
        } else if let Some(item) = items.last_mut().filter(|_| !is_outer || rest.is_empty()) {
            item.append(&mut comments);
            item.push(line.to_owned());
        } else {
            break;
        }
    }
    let outdent = |lines: Vec<String>| {
        let is_content = |line: &&String| !matches!(line.trim().chars().next(), None | Some('#'));
        let width = lines.iter().find(is_content).map_or(0, |it| indent(it));
        let lines = lines.iter().skip_while(|it| it.trim().is_empty());
        (lines.flat_map(|line| [&line[indent(line).min(width)..], "\n"])).collect()
    };
    items.into_iter().map(outdent).collect()
}

fn results(results: Option<&Node>, severity: Severity) -> Result<Vec<Finding>, String> {
    // Before version 1 of the specification they stood under a further key.
    let list = results.map(|it| it.get("items").or(it.get("results")).unwrap_or(it));
    let list = list.filter(|it| !matches!(it.data, Data::Map(_)));
    let list: Option<Vec<serde_json::Map<String, Json>>> =
        serde_path_to_error::deserialize(list.map_or(Json::Null, Node::to_json))
            .map_err(message)?;
    let finding = |mut fields: serde_json::Map<String, Json>| {
        fields.retain(|_, value| !value.is_null());
        let given = fields.remove("severity");
        let severity = match given.as_ref().and_then(Json::as_str) {
            Some("error") => Severity::Error,
            Some("warning" | "warn") => Severity::Warning,
            Some("info") => Severity::Info,
            _ => severity,
        };
        let finding = serde_path_to_error::deserialize(Json::from(fields)).map_err(message)?;
        Ok(Finding {
            severity,
            ..finding
        })
    };
    list.into_iter().flatten().map(finding).collect()
}
