//! A reply, as the `http` step's expressions see it.

use std::sync::Arc;

use indexmap::IndexMap;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use towpath_edit::Format;
use towpath_expr::{Glossary, Host, Term, Value, reference_section};
use towpath_model::data::Data;
use towpath_net::Reply;

const HEAD: &str = "\
## In a reply's expressions

For the [`http` step](steps.md#http) and an `http` [channel](reference/notifications.md). In the examples, the reply has the headers
`X-Tag: a` and `X-Tag: b` and the body `{\"state\": \"passed\"}`.";

const VARIABLES: Glossary<fn(&Response) -> Value> = Glossary(&[Term {
    usage: "response",
    meaning: "its `status`, its `body`, and its `headers` as a map of lists",
    example: (
        "[response.status, response.body.state]",
        r#"[200,"passed"]"#,
    ),
    answer: |response| Value::Record(Arc::clone(&response.fields)),
}]);

/// Each takes the name of a header.
struct Method {
    receiver: fn(&Response) -> &Map,
    of_values: fn(&[Value]) -> Value,
}

const METHODS: Glossary<Method> = Glossary(&[
    Term {
        usage: "response.header(name)",
        meaning: r#"a header's first value, or `""`"#,
        example: (r#"response.header("x-tag")"#, r#""a""#),
        answer: Method {
            receiver: |response| &response.fields,
            of_values: first,
        },
    },
    Term {
        usage: "response.headers.Get(name)",
        meaning: "the same",
        example: (r#"response.headers.Get("X-Other")"#, r#""""#),
        answer: Method {
            receiver: |response| &response.headers,
            of_values: first,
        },
    },
    Term {
        usage: "response.headers.Values(name)",
        meaning: "all its values",
        example: (r#"response.headers.Values("X-Tag")"#, r#"["a","b"]"#),
        answer: Method {
            receiver: |response| &response.headers,
            of_values: |values| values.to_vec().into(),
        },
    },
]);

/// A reply's part of the reference of functions.
pub(crate) fn reference() -> String {
    reference_section(HEAD, &[VARIABLES.rows(), METHODS.rows()])
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub(crate) enum ContentType {
    #[serde(rename = "application/json")]
    Json,
    #[serde(rename = "application/yaml")]
    Yaml,
    #[serde(rename = "text/plain")]
    Text,
}

impl ContentType {
    fn of(reply: &Reply) -> Option<Self> {
        let media_type = reply.header("content-type")?.split(';').next()?;
        match media_type.trim().to_ascii_lowercase().as_str() {
            "application/json" => Some(Self::Json),
            "application/yaml" | "application/x-yaml" | "text/yaml" => Some(Self::Yaml),
            "text/plain" => Some(Self::Text),
            _ => None,
        }
    }
}

type Map = Arc<IndexMap<String, Value>>;

pub(crate) struct Response {
    fields: Map,
    /// Each one's values, by its name as Go spells it: `Content-Type`.
    headers: Map,
    now: Timestamp,
}

impl Response {
    pub(crate) fn new(
        reply: &Reply,
        content_type: Option<ContentType>,
        now: Timestamp,
    ) -> Result<Self, String> {
        let mut values = IndexMap::<_, Vec<Value>>::new();
        for (name, value) in reply.all_headers() {
            values
                .entry(canonical(name))
                .or_default()
                .push((*value).into());
        }
        let headers: Map = Arc::new(
            values
                .into_iter()
                .map(|(name, all)| (name, all.into()))
                .collect(),
        );
        let fields = [
            ("status", i64::from(reply.status).into()),
            ("headers", Value::Map(Arc::clone(&headers))),
            (
                "body",
                body(&reply.body, content_type.or(ContentType::of(reply)))?,
            ),
        ];
        let fields = Arc::new(fields.map(|(name, value)| (name.to_owned(), value)).into());
        Ok(Self {
            fields,
            headers,
            now,
        })
    }

    fn values(&self, name: &str) -> &[Value] {
        match self.headers.get(&canonical(name)) {
            Some(Value::Array(values)) => values,
            _ => &[],
        }
    }
}

impl Host for Response {
    fn variable(&self, name: &str) -> Option<Value> {
        VARIABLES.answer(name).map(|read| read(self))
    }

    fn call_method(
        &self,
        receiver: &Value,
        method: &str,
        args: &[Value],
    ) -> Option<Result<Value, String>> {
        let called = METHODS.answer(method)?;
        let owner = (called.receiver)(self);
        if !matches!(receiver, Value::Map(map) | Value::Record(map) if Arc::ptr_eq(map, owner)) {
            return None;
        }
        let [Value::String(name)] = args else {
            return Some(Err(format!("{method}() takes the name of a header")));
        };
        Some(Ok((called.of_values)(self.values(name.as_str()))))
    }

    fn names(&self) -> Vec<String> {
        VARIABLES.names().map(str::to_owned).collect()
    }

    fn now(&self) -> Timestamp {
        self.now
    }
}

fn first(values: &[Value]) -> Value {
    values.first().cloned().unwrap_or_else(|| "".into())
}

/// An empty map if there is none, or if it is of an unknown type and not JSON.
fn body(bytes: &[u8], content_type: Option<ContentType>) -> Result<Value, String> {
    let nothing = Value::Map(Map::default());
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let json = || serde_json::from_str::<serde_json::Value>(text).map(Value::from);
    match content_type {
        _ if text.is_empty() => Ok(nothing),
        None => Ok(json().unwrap_or(nothing)),
        Some(ContentType::Text) => Ok(text.into()),
        Some(ContentType::Json) => json().map_err(|error| format!("its body is not JSON: {error}")),
        Some(ContentType::Yaml) => match towpath_edit::read(Format::Yaml, text) {
            Ok(documents) => Ok(documents
                .first()
                .map_or(nothing, |first| Data::from(first).to_value())),
            Err(error) => Err(format!("its body is not YAML: {error}")),
        },
    }
}

fn canonical(name: &str) -> String {
    let mut starts_word = true;
    let letters = name.chars().map(|letter| {
        if std::mem::replace(&mut starts_word, letter == '-') {
            letter.to_ascii_uppercase()
        } else {
            letter.to_ascii_lowercase()
        }
    });
    letters.collect()
}
