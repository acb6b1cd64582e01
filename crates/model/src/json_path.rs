//! JSONPath as Kubernetes writes it, such as `{$.checks[?(@.name == "db")].success-rate}`.
//!
//! Crates for the RFC's dialect refuse the braces, the missing `$` and the hyphen in that key.

use std::cmp::Ordering;

use serde_json::Value as Json;

use crate::Parse;

#[derive(Clone, Debug)]
pub struct JsonPath(Vec<Segment>);

#[derive(Clone, Debug)]
enum Segment {
    Key(String),
    /// From the end, if negative.
    Index(isize),
    Children,
    /// The value itself, and all under it.
    Descendants,
    /// The children in which the path leads somewhere and, if there is a test, passes it.
    Filter(JsonPath, Option<Test>),
}

#[derive(Clone, Debug)]
struct Test {
    /// How the value may stand to the literal. None is for unequal values that have no order.
    accepted: &'static [Option<Ordering>],
    literal: Json,
}

const LESS: Option<Ordering> = Some(Ordering::Less);
const EQUAL: Option<Ordering> = Some(Ordering::Equal);
const GREATER: Option<Ordering> = Some(Ordering::Greater);
const OPERATORS: [(&str, &[Option<Ordering>]); 6] = [
    ("==", &[EQUAL]),
    ("!=", &[LESS, GREATER, None]),
    ("<=", &[LESS, EQUAL]),
    (">=", &[GREATER, EQUAL]),
    ("<", &[LESS]),
    (">", &[GREATER]),
];

/// Bounds the recursion of both parsing and matching.
const LONGEST: usize = 1024;

impl JsonPath {
    /// The first match.
    pub fn find<'a>(&self, json: &'a Json) -> Option<&'a Json> {
        find(&self.0, json)
    }
}

fn find<'a>(segments: &[Segment], json: &'a Json) -> Option<&'a Json> {
    let Some((segment, rest)) = segments.split_first() else {
        return Some(json);
    };
    let items = json.as_array().into_iter().flatten();
    let mut children = items.chain(json.as_object().into_iter().flat_map(|map| map.values()));
    match segment {
        Segment::Key(key) => find(rest, json.get(key)?),
        Segment::Index(index) => {
            let from = if *index < 0 {
                json.as_array()?.len()
            } else {
                0
            };
            find(rest, json.get(from.checked_add_signed(*index)?)?)
        }
        Segment::Children => children.find_map(|child| find(rest, child)),
        Segment::Descendants => {
            find(rest, json).or_else(|| children.find_map(|child| find(segments, child)))
        }
        Segment::Filter(path, test) => {
            let passes = |value| test.as_ref().is_none_or(|test| test.passes(value));
            (children.filter(|child| path.find(child).is_some_and(passes)))
                .find_map(|child| find(rest, child))
        }
    }
}

impl Test {
    fn passes(&self, value: &Json) -> bool {
        let order = match (value, &self.literal) {
            (Json::Number(one), Json::Number(other)) => one.as_f64().partial_cmp(&other.as_f64()),
            (Json::String(one), Json::String(other)) => Some(one.cmp(other)),
            (one, other) => (one == other).then_some(Ordering::Equal),
        };
        self.accepted.contains(&order)
    }
}

impl Parse for JsonPath {
    fn parse(text: &str) -> Result<Self, String> {
        if text.len() > LONGEST {
            return Err(format!("a JSONPath may have at most {LONGEST} bytes"));
        }
        let text = text.trim();
        let inner = text.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
        let mut reader = Reader(inner.unwrap_or(text).trim());
        reader.eat("$");
        match reader.path() {
            Some(path) if reader.0.is_empty() => Ok(path),
            _ => Err(format!(
                "cannot read the JSONPath `{text}` at `{}`; it may have keys, indexes, `*`, `..` \
                 and filters that compare with a literal",
                reader.0
            )),
        }
    }
}

/// What is left of the text.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn path(&mut self) -> Option<JsonPath> {
        let mut segments = Vec::new();
        loop {
            if self.eat("[") {
                segments.push(self.bracketed()?);
                self.eat("]").then_some(())?;
            } else if self.eat(".") {
                segments.extend(self.eat(".").then_some(Segment::Descendants));
                match self.word().as_str() {
                    "" => {}
                    "*" => segments.push(Segment::Children),
                    key => segments.push(Segment::Key(key.to_owned())),
                }
            } else {
                return Some(JsonPath(segments));
            }
        }
    }

    fn bracketed(&mut self) -> Option<Segment> {
        if self.eat("*") {
            return Some(Segment::Children);
        }
        if !self.eat("?(") {
            return match self.literal()? {
                Json::String(key) => Some(Segment::Key(key)),
                index => index.as_i64()?.try_into().ok().map(Segment::Index),
            };
        }
        self.eat("@").then_some(())?;
        let path = self.path()?;
        let test = match OPERATORS.into_iter().find(|(sign, _)| self.eat(sign)) {
            Some((_, accepted)) => Some(Test {
                accepted,
                literal: self.literal()?,
            }),
            None => None,
        };
        self.eat(")").then_some(Segment::Filter(path, test))
    }

    fn literal(&mut self) -> Option<Json> {
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) {
            let (text, rest) = self.0.split_once(quote)?;
            self.0 = rest;
            return Some(text.into());
        }
        let text = self.0.trim_start();
        let (literal, rest) = text.split_at(text.find([']', ')'])?);
        let literal = serde_json::from_str(literal).ok()?;
        self.0 = rest;
        Some(literal)
    }

    /// A backslash lets a key hold what would end it.
    fn word(&mut self) -> String {
        let (mut word, mut characters) = (String::new(), self.0.chars());
        while let Some(next) = characters
            .next()
            .filter(|it| !".[](){}=!<>, ".contains(*it))
        {
            word.extend(if next == '\\' {
                characters.next()
            } else {
                Some(next)
            });
            self.0 = characters.as_str();
        }
        word
    }

    fn eat(&mut self, token: &str) -> bool {
        let rest = self.0.trim_start().strip_prefix(token);
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_path_gives_its_first_match() {
        let json = json!({
            "data": {"success-rate": 0.9, "a.b": 1},
            "checks": [{"name": "db", "ms": 3}, {"name": "cache", "ms": 40, "down": true}],
        });
        for (path, expected) in [
            ("{$}", Some(json.clone())),
            ("{$.data.success-rate}", Some(json!(0.9))),
            (r"{.data.a\.b}", Some(json!(1))),
            ("$.data['a.b']", Some(json!(1))),
            ("{$.checks[-1].name}", Some(json!("cache"))),
            ("{$.checks[*].down}", Some(json!(true))),
            ("{$..ms}", Some(json!(3))),
            (r#"{$.checks[?(@.name=="cache")].ms}"#, Some(json!(40))),
            ("{$.checks[?(@.ms > 3.5)].name}", Some(json!("cache"))),
            ("{$.checks[?(@.down)].name}", Some(json!("cache"))),
            ("{$.checks[?(@.name != 'db')].ms}", Some(json!(40))),
            ("{$.checks[-3]}", None),
            ("{$.data.absent}", None),
        ] {
            let found = JsonPath::parse(path).unwrap().find(&json).cloned();
            assert_eq!(found, expected, "{path}");
        }
    }

    #[test]
    fn what_is_not_understood_is_refused() {
        for path in ["{$.a[0:2]}", "{$.a[0,1]}", "{$.a", "data", "{.a}{.b}"] {
            assert!(JsonPath::parse(path).is_err(), "{path}");
        }
    }
}
