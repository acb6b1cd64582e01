use jiff::Timestamp;
use towpath_expr::{Error, Evaluated, Expression, Host, Template, Value};

/// A host shaped like a promotion in the middle of a plan.
pub(crate) struct Promotion;

impl Host for Promotion {
    fn variable(&self, name: &str) -> Option<Value> {
        Some(match name {
            "tag" => Value::verbatim("1.2"),
            "sha" => Value::verbatim("1234567abc"),
            "plain" => "1.2".into(),
            "password" => "hunter2(".into(),
            "pending" => Value::Unknown,
            "outputs" => Value::map([("clone", Value::Int(1)), ("push", Value::Unknown)]),
            "values" => Value::map([("replicas", Value::Int(3))]),
            _ => return None,
        })
    }

    fn call(&self, function: &str, args: &[Value]) -> Option<Result<Value, String>> {
        assert!(args.iter().all(Value::is_known));
        match function {
            "imageFrom" => Some(Ok(Value::record([
                ("Tag", Value::verbatim("1.10")),
                ("Replicas", "3".into()),
            ]))),
            "chartFrom" => Some(Err("the Freight holds no chart".into())),
            _ => None,
        }
    }

    fn names(&self) -> Vec<String> {
        let names = "tag sha plain password pending outputs values imageFrom chartFrom";
        names.split(' ').map(String::from).collect()
    }

    fn now(&self) -> Timestamp {
        "2025-03-04T05:06:07Z".parse().unwrap()
    }
}

pub(crate) fn try_evaluate(source: &str) -> Result<Value, Error> {
    Expression::parse(source)?.evaluate(&Promotion)
}

pub(crate) fn evaluate(source: &str) -> Value {
    try_evaluate(source).unwrap_or_else(|error| panic!("{error}"))
}

pub(crate) fn message(source: &str) -> String {
    match try_evaluate(source) {
        Ok(_) => panic!("accepted: {source:.100}"),
        Err(error) => error.message().to_owned(),
    }
}

pub(crate) fn try_render(source: &str) -> Result<Evaluated, Error> {
    Template::parse(source)?.evaluate(&Promotion)
}

/// What a string field receives, and what any other field does.
pub(crate) fn render(source: &str) -> (String, Value) {
    match try_render(source) {
        Ok(Evaluated::Known { text, value }) => (text, value.retyped()),
        other => panic!("{source}: {other:?}"),
    }
}
