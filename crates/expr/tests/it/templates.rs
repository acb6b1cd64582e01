use serde_json::json;
use towpath_expr::{Template, Value};

use crate::support::{render, try_render};

#[test]
fn only_a_delimiter_makes_a_template() {
    for text in ["", "42", "$", "${VAR}", "{{ x }}", "$ {{", "%}"] {
        assert!(Template::parse(text).unwrap().is_literal(), "{text}");
        assert_eq!(render(text), (text.to_owned(), text.into()));
    }
    assert!(!Template::parse("é${% 1 %}").unwrap().is_literal());
}

#[test]
fn a_closing_delimiter_in_a_string_or_a_map_does_not_close() {
    assert_eq!(
        render("${{ '{{.domain}}' }}/${% `%}` %}").0,
        "{{.domain}}/%}"
    );
    assert_eq!(render("${{ 1 /* }} */ }}").0, "1");
    assert_eq!(
        render("${{{a: {b: 1}}}}").1.to_json(),
        json!({"a": {"b": 1}})
    );
    assert_eq!(render("${{ if true { 1 } else { 2 }}}}").0, "1}");
}

#[test]
fn a_string_field_receives_the_text() {
    assert_eq!(render("${{ 40 + 2 }}"), ("42".into(), Value::Int(42)));
    assert_eq!(render("${{ 42 }}\n"), ("42\n".into(), Value::Int(42)));
    assert_eq!(render("${{ nil }}"), ("null".into(), Value::Nil));
    assert_eq!(
        render("${{ {b: tag, a: [1.5]} }}").0,
        r#"{"a":[1.5],"b":"1.2"}"#
    );
    assert_eq!(
        render("v${{ semverParse(tag).IncMajor() }} at ${{ now() }}").0,
        "v2.0.0 at 2025-03-04T05:06:07Z"
    );
}

#[test]
fn literal_quotes_around_a_template_are_stripped() {
    assert_eq!(render(r#""${{ 42 }}""#), ("42".into(), "42".into()));
    assert_eq!(render("\"${{ tag }}\"\n"), ("1.2\n".into(), "1.2\n".into()));
    assert_eq!(render(r#""${{ 1 }}" and more"#).0, r#""1" and more"#);
    assert_eq!(render(r#"${{ '"a" and "b"' }}"#).0, r#""a" and "b""#);
}

#[test]
fn quote_shows_its_marks_only_inside_longer_text() {
    assert_eq!(render("${{ quote('a\\nb') }}").0, "a\nb");
    assert_eq!(render("${{ 'v' + quote(1) }}!").0, "v1!");
    assert_eq!(
        render(r#"{"a": ${{ quote('x"y') }}}"#).0,
        r#"{"a": "x\"y"}"#
    );
}

#[test]
fn a_template_that_does_not_end_is_refused() {
    for (source, message) in [
        ("a ${{ tag", "the expression is not closed: expected `}}`"),
        ("${% tag }}", "the expression is not closed: expected `%}`"),
        ("${{ 'a }}", "the string is not closed on this line"),
        (
            "${{ }}",
            "expected a value, found the end of the expression",
        ),
    ] {
        assert_eq!(try_render(source).unwrap_err().message(), message);
    }
}
