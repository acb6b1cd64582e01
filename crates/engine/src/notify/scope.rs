//! What a router's expressions can see.

use jiff::Timestamp;
use serde_json::{Value as Json, json};
use towpath_expr::{Expression, Glossary, Host, Mention, Template, Term, Value, reference_section};
use towpath_model::{EventRouterSpec, MessageEncoding, Route};
use towpath_net::redact;
use towpath_steps::message::{Content, Failure, Wording};

use super::Occurrence;
use crate::Runtime;

const HEAD: &str = "\
## In an EventRouter

For a [router's](reference/notifications.md) `when`, `output` and `groupingKey`. In the examples, a command has promoted to `prod`.";

type Read = fn(&Runtime, &Occurrence, &Json) -> Json;

const VARIABLES: Glossary<Read> = Glossary(&[
    Term {
        usage: "type",
        meaning: "the event's [type](reference/notifications.md#events)",
        example: ("type", r#""PromotionSucceeded""#),
        answer: |_, event, _| json!(event.kind),
    },
    Term {
        usage: "event",
        meaning: "its [fields](reference/notifications.md#events)",
        example: ("event.stageName", r#""prod""#),
        answer: |_, event, _| event.payload(),
    },
    Term {
        usage: "data",
        meaning: "the stored Promotion, Freight or Stage",
        example: ("data.status.phase", r#""Succeeded""#),
        answer: |_, _, data| as_in_kargo(data.clone()),
    },
    Term {
        usage: "ctx",
        meaning: "its `uiBaseURL` is a server's `--external-url`, or else empty",
        example: ("ctx.uiBaseURL", r#""""#),
        answer: |runtime, _, _| {
            let base = (runtime.external_url.as_deref()).map_or("", |it| it.as_str());
            json!({"uiBaseURL": base.trim_end_matches('/')})
        },
    },
]);

const FUNCTIONS: Glossary<fn(&Scope, &Value) -> Value> = Glossary(&[
    Term {
        usage: "deref(v)",
        meaning: "the value itself, for routers that were written for Kargo",
        example: ("deref(event.stageName)", r#""prod""#),
        answer: |_, value| value.clone(),
    },
    Term {
        usage: "escape_json_string(v)",
        meaning: "its text as it would stand between the quotes of a JSON string. \
                  With an `encodingType` nothing needs escaping, and it is the value itself",
        example: (r#"escape_json_string('a "b"')"#, r#""a \\\"b\\\"""#),
        answer: |scope, value| {
            if scope.fills_document {
                return value.clone();
            }
            let quoted = Json::from(value.to_text()).to_string();
            Value::verbatim(&quoted[1..quoted.len() - 1])
        },
    },
]);

/// The routers' part of the reference of functions.
pub fn router_reference() -> String {
    reference_section(HEAD, &[VARIABLES.rows(), FUNCTIONS.rows()])
}

#[derive(Clone)]
pub(super) struct Scope {
    variables: Vec<(&'static str, Value)>,
    now: Timestamp,
    /// What expressions give goes into a document that is already parsed, and needs no escaping.
    fills_document: bool,
}

impl Scope {
    pub(super) fn new(runtime: &Runtime, event: &Occurrence, data: &Json) -> Self {
        let read = |term: &Term<Read>| (term.name(), (term.answer)(runtime, event, data).into());
        Self {
            variables: VARIABLES.0.iter().map(read).collect(),
            now: runtime.clock.now(),
            fills_document: false,
        }
    }

    pub(super) fn holds(&self, condition: &Expression) -> Result<bool, String> {
        match condition.evaluate(self) {
            Ok(Value::Bool(holds)) => Ok(holds),
            Ok(other) => Err(format!(
                "`when` gave {}, not true or false",
                other.describe()
            )),
            Err(error) => Err(redact(&format!("`when` failed: {error}"))),
        }
    }

    pub(super) fn wording(&self, field: &str, template: &Template) -> Result<Wording, Failure> {
        let pieces = template.pieces(self);
        let pieces = pieces.map_err(|it| Failure::unfit(format!("`{field}` failed: {it}")))?;
        Ok(pieces.unwrap_or_default().into())
    }

    pub(super) fn content(
        &self,
        output: &Template,
        encoding: Option<MessageEncoding>,
    ) -> Result<Content, Failure> {
        let mut wording = self.wording("output", output)?;
        if encoding.is_some() && !wording.is_all_computed() {
            let scope = Self {
                fills_document: true,
                ..self.clone()
            };
            wording = scope.wording("output", output)?;
        }
        Content::written(wording, encoding)
    }
}

impl Host for Scope {
    fn variable(&self, name: &str) -> Option<Value> {
        let (_, value) = self.variables.iter().find(|(known, _)| *known == name)?;
        Some(value.clone())
    }

    fn call(&self, function: &str, args: &[Value]) -> Option<Result<Value, String>> {
        FUNCTIONS.answer(function).map(|call| match args {
            [value] => Ok(call(self, value)),
            _ => Err(format!("{function}() takes one value")),
        })
    }

    fn names(&self) -> Vec<String> {
        let names = VARIABLES.names().chain(FUNCTIONS.names());
        names.map(str::to_owned).collect()
    }

    fn now(&self) -> Timestamp {
        self.now
    }
}

/// There, Freight has its fields at the top.
fn as_in_kargo(mut object: Json) -> Json {
    let is_freight = object["spec"].get("alias").is_some();
    if let Some(fields) = object.as_object_mut().filter(|_| is_freight)
        && let Some(Json::Object(spec)) = fields.shift_remove("spec")
    {
        fields.extend(spec);
    }
    object
}

pub(super) fn reads_data(router: &EventRouterSpec, route: &Route) -> bool {
    let output = router.output_of(route).map(|(template, _)| template);
    let templates = output.into_iter().chain(router.grouping_key.as_deref());
    (templates.flat_map(Template::mentions))
        .any(|it| matches!(it, Mention::Read(path) if path[0] == "data"))
}
