//! Any text, read as an expression and as a template, gives a result or an error within the limits.

#![no_main]

use std::hint::black_box;

use jiff::Timestamp;
use libfuzzer_sys::fuzz_target;
use towpath_expr::{Error, Evaluated, Expression, Template, Value, Variables};

fn host() -> Variables {
    let list = Value::from(vec![Value::from(1), Value::from(2.5), Value::from("é")]);
    let map = Value::map([("list", list.clone()), ("nil", Value::Nil)]);
    let values = [
        ("tag", Value::verbatim("1.10")),
        ("text", Value::from("a, b")),
        ("list", list),
        ("map", map),
        ("record", Value::record([("field", Value::from(true))])),
        ("unknown", Value::Unknown),
    ];
    Variables::new(Timestamp::UNIX_EPOCH, values)
}

fn show(result: Result<Value, Error>) {
    match result {
        Ok(value) => drop(black_box((value.to_text(), value.retyped().to_json()))),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

fuzz_target!(|source: &str| {
    let host = host();
    show(Expression::parse(source).and_then(|expression| expression.evaluate(&host)));
    let evaluated = Template::parse(source).and_then(|template| template.evaluate(&host));
    show(evaluated.map(|evaluated| match evaluated {
        Evaluated::Known { value, .. } => value,
        Evaluated::Unknown => Value::Unknown,
    }));
});
