//! A request, as a generic receiver's expressions see it.

use std::collections::BTreeMap;

use axum::http::request::Parts;
use jiff::Timestamp;
use towpath_expr::{
    Evaluated, Expression, Glossary, Host, Template, Term, Value, reference_section,
};
use towpath_model::{Parsed, RECEIVER_FUNCTIONS, RECEIVER_VARIABLES, ReceiverVariable};

const HEAD: &str = "\
## In a generic receiver

For the actions of [that receiver](reference/webhooks.md#the-generic-receiver). In the examples, a request to `URL?env=prod` has the
headers `X-Tag: a` and `X-Tag: b` and the body `{\"image\": \"registry.example/ferry:1.10\"}`.";

const METHODS: Glossary<fn(&Request<'_>, &str) -> Value> = Glossary(&[
    Term {
        usage: "request.header(name)",
        meaning: r#"a header's first value, or `""`"#,
        example: (r#"request.header("x-tag")"#, r#""a""#),
        answer: |request, name| request.headers(name).next().unwrap_or_else(nothing),
    },
    Term {
        usage: "request.headers(name)",
        meaning: "all its values",
        example: (r#"request.headers("X-Tag")"#, r#"["a","b"]"#),
        answer: |request, name| Vec::from_iter(request.headers(name)).into(),
    },
    Term {
        usage: "request.params(name)",
        meaning: r#"a query parameter, or `""`"#,
        example: (r#"request.params("env")"#, r#""prod""#),
        answer: |request, name| request.query(name).unwrap_or_else(nothing),
    },
]);

/// The generic receiver's part of the reference of functions.
pub fn receiver_reference() -> String {
    let (variables, functions) = (RECEIVER_VARIABLES.rows(), RECEIVER_FUNCTIONS.rows());
    reference_section(HEAD, &[variables, METHODS.rows(), functions])
}

#[derive(Clone)]
pub(super) struct Request<'a> {
    parts: &'a Parts,
    request: Value,
    params: Option<Value>,
}

impl<'a> Request<'a> {
    pub(super) fn new(parts: &'a Parts, body: serde_json::Value) -> Self {
        Self {
            parts,
            request: Value::record([("body", body.into())]),
            params: None,
        }
    }

    pub(super) fn with(
        &self,
        parameters: &BTreeMap<String, Parsed<Template>>,
    ) -> Result<Self, String> {
        let mut params = Vec::new();
        for (name, template) in parameters {
            let value = match template.evaluate(self) {
                Ok(Evaluated::Known { value, .. }) => value,
                Ok(Evaluated::Unknown) => Value::Nil,
                Err(error) => return Err(format!("{name}: {}", error.message())),
            };
            params.push((name, value));
        }
        Ok(Self {
            params: Some(Value::map(params)),
            ..self.clone()
        })
    }

    pub(super) fn satisfies(&self, condition: &Expression) -> Result<bool, String> {
        match condition.evaluate(self) {
            Ok(Value::Bool(answer)) => Ok(answer),
            Ok(other) => Err(format!(
                "it must give true or false, but gave {}",
                other.describe()
            )),
            Err(error) => Err(error.message().to_owned()),
        }
    }

    pub(super) fn text(&self, template: &Parsed<Template>) -> Result<String, String> {
        match template.evaluate(self) {
            Ok(Evaluated::Known { value, text }) => match value {
                Value::Nil | Value::Array(_) | Value::Map(_) | Value::Record(_) => Err(format!(
                    "`{template}` must give text, but gave {}",
                    value.describe()
                )),
                _ => Ok(text),
            },
            Ok(Evaluated::Unknown) => Err(format!("`{template}` has no value")),
            Err(error) => Err(format!("`{template}`: {}", error.message())),
        }
    }

    fn headers(&self, name: &str) -> impl Iterator<Item = Value> {
        let all = self.parts.headers.get_all(name).into_iter();
        all.map(|it| Value::verbatim(String::from_utf8_lossy(it.as_bytes())))
    }

    fn query(&self, name: &str) -> Option<Value> {
        let mut all = form_urlencoded::parse(self.parts.uri.query()?.as_bytes());
        all.find_map(|(key, value)| (key == name).then(|| Value::verbatim(value)))
    }
}

impl Host for Request<'_> {
    fn variable(&self, name: &str) -> Option<Value> {
        match RECEIVER_VARIABLES.answer(name)? {
            ReceiverVariable::Request => Some(self.request.clone()),
            ReceiverVariable::Parameters => self.params.clone(),
        }
    }

    fn call(&self, function: &str, args: &[Value]) -> Option<Result<Value, String>> {
        let normalize = RECEIVER_FUNCTIONS.answer(function)?;
        Some(only_text(function, args).map(|it| Value::verbatim(normalize(it))))
    }

    fn call_method(
        &self,
        receiver: &Value,
        method: &str,
        args: &[Value],
    ) -> Option<Result<Value, String>> {
        // JSON makes no records, so this is `request`.
        let Value::Record(_) = receiver else {
            return None;
        };
        let call = METHODS.answer(method)?;
        Some(only_text(method, args).map(|name| call(self, name)))
    }

    fn names(&self) -> Vec<String> {
        let names = RECEIVER_VARIABLES.names().chain(RECEIVER_FUNCTIONS.names());
        names.map(str::to_owned).collect()
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }
}

fn nothing() -> Value {
    Value::verbatim("")
}

fn only_text<'a>(function: &str, args: &'a [Value]) -> Result<&'a str, String> {
    match args {
        [only] => (only.as_str()).ok_or_else(|| {
            format!(
                "{function}() takes a string, but was given {}",
                only.describe()
            )
        }),
        _ => Err(format!("{function}() takes one string")),
    }
}
