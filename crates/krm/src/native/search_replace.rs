//! `search-replace`

use std::collections::HashSet;

use globset::{GlobBuilder, GlobMatcher};
use regex::{Captures, Regex};
use serde::Deserialize;
use towpath_edit::{Data, Node, Path};

use super::config::{Config, given, invalid};
use super::object::{Object, is_collection, scalar_text};
use super::resource_selector::whole_match;
use super::typing::{for_path, overwrite, spelled};
use crate::{Finding, Severity};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    by_value: Option<String>,
    by_value_regex: Option<String>,
    by_path: Option<String>,
    by_file_path: Option<String>,
    put_value: Option<String>,
    put_comment: Option<String>,
}

struct Search {
    file: Option<GlobMatcher>,
    /// Over paths that are spelled `.a.b[0].c`.
    path: Option<Regex>,
    value: Option<ByValue>,
    /// Where `put_value` goes in a resource that has no match.
    created: Option<Path>,
    put_value: Option<String>,
    put_comment: Option<String>,
}

enum ByValue {
    Equal(String),
    Pattern { whole: Regex, part: Regex },
}

pub(super) fn run(objects: &mut [Object], config: &Config) -> Result<Vec<Finding>, String> {
    let search = Search::new(config.data()?.parse()?).map_err(invalid)?;
    if search.path.is_none() && search.value.is_none() {
        let message = "nothing to search for: give `by-path`, `by-value` or `by-value-regex`";
        return Ok(vec![Finding::new(Severity::Warning, message)]);
    }
    let (mut findings, mut matched) = (Vec::new(), false);
    for object in objects {
        if (search.file.as_ref()).is_none_or(|glob| glob.is_match(object.file())) {
            matched |= search.apply(object, &mut findings)?;
        }
    }
    if !matched {
        findings.push(Finding::new(Severity::Warning, "no field matches"));
    }
    Ok(findings)
}

impl Search {
    fn new(written: Written) -> Result<Self, String> {
        let (by_path, put_value) = (given(written.by_path), given(written.put_value));
        let value = match (given(written.by_value), given(written.by_value_regex)) {
            (Some(_), Some(_)) => {
                return Err("give `by-value` or `by-value-regex`, not both".into());
            }
            (Some(text), None) => Some(ByValue::Equal(text)),
            (None, Some(pattern)) => Some(ByValue::Pattern {
                whole: whole_match(&pattern)?,
                part: Regex::new(&pattern).map_err(|error| error.to_string())?,
            }),
            (None, None) => None,
        };
        let glob = |pattern: String| GlobBuilder::new(&pattern).literal_separator(true).build();
        let file = given(written.by_file_path)
            .map(glob)
            .transpose()
            .map_err(|error| error.to_string())?;
        let created = (by_path.as_deref())
            .filter(|path| value.is_none() && put_value.is_some() && !path.contains(['*', '[']));
        let search = Self {
            file: file.map(|glob| glob.compile_matcher()),
            path: by_path.as_deref().map(path_pattern).transpose()?,
            created: created
                .map(Path::parse)
                .transpose()
                .map_err(|error| error.to_string())?,
            value,
            put_value,
            put_comment: given(written.put_comment),
        };
        if let Some(ByValue::Pattern { whole, .. }) = &search.value {
            let templates = search.put_value.iter().chain(&search.put_comment);
            let mut groups = templates
                .flat_map(|it| it.split("${").skip(1))
                .filter_map(group_reference);
            if let Some((group, _)) = groups.find(|(group, _)| *group >= whole.captures_len()) {
                return Err(format!("`by-value-regex` has no group for `${{{group}}}`"));
            }
        }
        Ok(search)
    }

    /// Returns whether anything matched.
    fn apply(&self, object: &mut Object, findings: &mut Vec<Finding>) -> Result<bool, String> {
        let (mut edits, mut comments, mut matches) = (Vec::new(), Vec::new(), Vec::new());
        // An alias has the offset of its anchor, which comes first, and follows it.
        let mut seen = HashSet::new();
        walk(object.root(), "", &Path::root, &mut |node, trail, path| {
            let text = scalar_text(node).unwrap_or_default();
            let takes_comment = matches!(node.data, Data::List(_)) && self.put_comment.is_some();
            if trail.is_empty()
                || (is_collection(node) && !(takes_comment && self.value.is_none()))
                || self.path.as_ref().is_some_and(|it| !it.is_match(trail))
            {
                return;
            }
            let groups = match &self.value {
                Some(ByValue::Equal(wanted)) if wanted != text => return,
                Some(ByValue::Pattern { whole, part }) if !whole.is_match(text) => {
                    if part.is_match(text) {
                        let message =
                            "passed over: `by-value-regex` matches only a part of the value";
                        findings.push(object.finding(Severity::Warning, &path(), message));
                    }
                    return;
                }
                Some(ByValue::Pattern { whole, .. }) => whole.captures(text),
                _ => None,
            };
            if !seen.insert(node.at) {
                return;
            }
            let path = path();
            if let Some(template) = self.put_value.as_ref().filter(|_| !is_collection(node)) {
                let new = expand(template, groups.as_ref());
                edits.extend(overwrite(object, &path, node, &new, spelled(&new)));
            }
            if let Some(template) = &self.put_comment {
                comments.push((path.clone(), expand(template, groups.as_ref())));
            }
            matches.push(match (&self.put_value, &self.put_comment) {
                (None, None) if object.kind() != "Secret" => {
                    object.finding(Severity::Info, &path, &format!("matched {text:?}"))
                }
                _ => object.finding(Severity::Info, &path, "matched"),
            });
        });
        if let (Some(path), Some(text), []) = (&self.created, &self.put_value, &matches[..]) {
            edits.push((path.clone(), for_path(path, text, spelled(text))));
            comments.extend(self.put_comment.clone().map(|it| (path.clone(), it)));
            matches.push(object.finding(Severity::Info, path, "matched"));
        }
        object.set_all(&edits)?;
        object.set_comments(&comments)?;
        let matched = !matches.is_empty();
        findings.extend(matches);
        Ok(matched)
    }
}

/// Unlike in Towpath's own paths, `*` is a key with its indexes, and a key may hold dots.
fn path_pattern(path: &str) -> Result<Regex, String> {
    let parts = path.split('.').map(|part| match part {
        "**" => r"(?:\.[^.]*)*".to_owned(),
        "*" => r"\.[^.]*".to_owned(),
        _ => {
            let (key, indexes) = part.split_at(part.find('[').unwrap_or(part.len()));
            let key = if key == "*" {
                r"[^.\[]*".to_owned()
            } else {
                regex::escape(key)
            };
            format!(
                r"\.{key}{}",
                regex::escape(indexes).replace(r"\[\*\]", r"\[\d+\]")
            )
        }
    });
    whole_match(&String::from_iter(parts))
}

/// Is given a value, its path as `by-path` spells it, and a way to get its real path.
type Visitor<'v> = dyn FnMut(&Node, &str, &dyn Fn() -> Path) + 'v;

fn walk(node: &Node, trail: &str, path: &dyn Fn() -> Path, visit: &mut Visitor<'_>) {
    visit(node, trail, path);
    match &node.data {
        Data::List(items) => {
            for (index, item) in items.iter().enumerate() {
                walk(
                    item,
                    &format!("{trail}[{index}]"),
                    &|| path().index(index),
                    visit,
                );
            }
        }
        Data::Map(entries) => {
            for entry in entries.iter() {
                let trail = format!("{trail}.{}", entry.key);
                walk(&entry.value, &trail, &|| path().key(&entry.key), visit);
            }
        }
        _ => {}
    }
}

/// Fills in `${1}`, and leaves `${name}` for `apply-setters`.
fn expand(template: &str, groups: Option<&Captures<'_>>) -> String {
    let mut pieces = template.split("${");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        text.extend(match groups.zip(group_reference(piece)) {
            Some((groups, (group, rest))) => [groups.get(group).map_or("", |it| it.as_str()), rest],
            None => ["${", piece],
        });
    }
    text
}

/// Reads the `1}` of `${1}`, and returns what follows too.
fn group_reference(text: &str) -> Option<(usize, &str)> {
    let (number, rest) = text.split_once('}')?;
    Some((number.parse().ok()?, rest))
}
