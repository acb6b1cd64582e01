use serde_json::json;
use towpath_expr::{Evaluated, Expression, Host, Template, Value, Variables};

use crate::support::{Promotion, evaluate, render, try_render};

#[test]
fn text_becomes_a_number_or_boolean_only_if_it_prints_back() {
    for text in [
        "42",
        "-1",
        "1.5",
        "true",
        "false",
        "null",
        "[1, 2]",
        r#"{"a": "1"}"#,
        "42\n",
    ] {
        let expected: serde_json::Value = serde_json::from_str(text).unwrap();
        assert_eq!(Value::from(text).retyped().to_json(), expected, "{text}");
        assert_eq!(Value::verbatim(text).retyped(), text.into());
    }
    for text in [
        "1.10",
        "1.0",
        "007",
        "8120e47",
        "1e3",
        "t",
        "True",
        "+1",
        "-0",
        " 1",
        "NaN",
        "0x10",
        "",
        "\"",
        "[x]",
        "10000000000000000000",
        "0.000001",
    ] {
        assert_eq!(Value::from(text).retyped(), text.into(), "{text}");
    }
}

#[test]
fn stripped_quotes_leave_a_string_for_good() {
    assert_eq!(Value::from("\"42\"").retyped().retyped(), "42".into());
}

#[test]
fn whatever_is_cut_or_built_from_verbatim_text_stays_a_string() {
    for (source, expected) in [
        ("tag", "1.2"),
        ("imageFrom().Tag", "1.10"),
        ("sha[:7]", "1234567"),
        ("split(tag, '.')[0]", "1"),
        ("tag | split('.') | last()", "2"),
        ("'1' + tag", "11.2"),
        ("replace(tag, '.', '')", "12"),
        ("replace('x', 'x', tag)", "1.2"),
        ("upper(tag)", "1.2"),
        ("join(['1', tag])", "11.2"),
        ("fromBase64(toBase64(tag))", "1.2"),
        ("map([tag], # + '1')[0]", "1.21"),
        ("reduce(split(tag, '.'), #acc + #)", "12"),
        ("{a: tag}.a", "1.2"),
        ("keys({(tag): 1})[0]", "1.2"),
        ("nil ?? tag", "1.2"),
        ("let t = tag; true ? t : 0", "1.2"),
        ("semverParse(tag).Original()", "1.2"),
        ("semverParse(tag).IncMinor().String()[:3]", "1.3"),
        ("string(semverParse(tag).Major())", "1"),
        ("let v = semverParse(tag); string(v.Minor() + 1)", "3"),
        (
            "let v = semverParse(tag); [v.Major(), v.Minor()] | map(string(#)) | join('.')",
            "1.2",
        ),
        ("string({n: float(tag)}.n)", "1.2"),
        ("quote(40 + 2)", "42"),
        ("quote(true)[:]", "true"),
    ] {
        assert_eq!(evaluate(source).retyped(), expected.into(), "{source}");
    }
}

#[test]
fn text_that_merely_sits_beside_verbatim_text_is_retyped() {
    for source in [
        "plain",
        "[plain, tag][0]",
        "first([plain, tag])",
        "get({a: plain, b: tag}, 'a')",
        "sort([tag + '9', plain])[0]",
        "filter([plain], # == tag)[0]",
        "tag == '1.2' ? plain : ''",
        "{'1.2': plain}[tag]",
    ] {
        assert_eq!(evaluate(source).retyped(), Value::Float(1.2), "{source}");
    }
    assert_eq!(evaluate("imageFrom(tag).Replicas").retyped(), Value::Int(3));
}

#[test]
fn deliberate_conversions_give_numbers() {
    let numbers = evaluate("[int(sha[:3]), len(tag), semverParse(tag).Minor(), fromJSON(tag)]");
    assert_eq!(numbers.to_json(), json!([123, 3, 2, 1.2]));
    assert_eq!(render("${{ semverParse(tag).Major() }}").1, Value::Int(1));
}

#[test]
fn the_mark_does_not_affect_equality() {
    assert_eq!(
        evaluate("tag == plain && tag in [plain] && len(uniq([tag, plain])) == 1"),
        true.into()
    );
}

#[test]
fn a_template_is_verbatim_if_any_part_is() {
    assert_eq!(render("1${{ plain }}").1, Value::Float(11.2));
    assert_eq!(render("1${{ tag }}").1, "11.2".into());
    assert_eq!(
        render("${{ semverParse(tag).Major() }}.${{ semverParse(tag).Minor() }}").1,
        "1.2".into()
    );
}

#[test]
fn a_literal_keeps_its_type_until_an_expression_reads_it() {
    let Ok(Evaluated::Known { value, .. }) = try_render("3") else {
        panic!()
    };
    assert_eq!(value.retyped(), "3".into());

    let host = Variables::new(Promotion.now(), [("replicas", value)]);
    let read = Template::parse("${{ replicas }}").unwrap().evaluate(&host);
    let Ok(Evaluated::Known { value, .. }) = read else {
        panic!()
    };
    assert_eq!(value.retyped(), Value::Int(3));
}

#[test]
fn a_version_keeps_its_mark_between_evaluations() {
    let host = Variables::new(Promotion.now(), [("version", evaluate("semverParse(tag)"))]);
    let major = Expression::parse("string(version.Major())")
        .unwrap()
        .evaluate(&host);
    assert_eq!(major.unwrap().retyped(), "1".into());
}
