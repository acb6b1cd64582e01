//! Answers recorded from expr-lang and Kargo, and the places where ours differ on purpose.

use serde_json::{Value as Json, json};
use towpath_expr::{Error, Evaluated, Expression, Host, Template, Value, Variables};

use crate::support::{Promotion, evaluate, message};

fn check(cases: &str, run: impl Fn(&str, &dyn Host) -> Result<Value, Error>) {
    let cases: Json = serde_json::from_str(cases).unwrap();
    let variables = cases["variables"].as_object().unwrap().clone();
    let host = Variables::new(
        Promotion.now(),
        variables
            .into_iter()
            .map(|(name, json)| (name, json.into())),
    );
    let results = cases["results"].as_array().unwrap();
    assert!(!results.is_empty());
    for case in results {
        let source = case[0].as_str().unwrap();
        let value = run(source, &host).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(value.to_json(), case[1], "{source}");
    }
    for source in cases["refused"].as_array().unwrap() {
        assert!(run(source.as_str().unwrap(), &host).is_err(), "{source}");
    }
}

#[test]
fn expressions_agree_with_expr_lang() {
    check(include_str!("../cases/expr-lang.json"), |source, host| {
        Expression::parse(source)?.evaluate(host)
    });
}

#[test]
fn templates_agree_with_kargo() {
    check(
        include_str!("../cases/kargo-templates.json"),
        |source, host| match Template::parse(source)?.evaluate(host)? {
            Evaluated::Known { value, .. } => Ok(value.retyped()),
            Evaluated::Unknown => panic!("unknown: {source}"),
        },
    );
}

#[test]
fn semver_diff_names_the_largest_part_that_differs() {
    for (other, difference) in [
        ("2.3.4", "Major"),
        ("1.3", "Minor"),
        ("1.2.0", "Patch"),
        ("1.2.3+b", "Metadata"),
        ("v1.2.3", "None"),
        ("1.2.3-rc.1", "None"),
        ("latest", "Incomparable"),
    ] {
        assert_eq!(
            evaluate(&format!("semverDiff('1.2.3', '{other}')")),
            difference.into()
        );
    }
}

#[test]
fn a_variable_may_share_the_name_of_a_function() {
    assert_eq!(
        evaluate("values(values)[0] + values.replicas"),
        Value::Int(6)
    );
}

#[test]
fn the_clock_is_the_hosts() {
    assert_eq!(evaluate("now()").to_text(), "2025-03-04T05:06:07Z");
}

#[test]
fn more_is_accepted_than_in_expr_lang() {
    for (source, expected) in [
        ("1 == 'a'", json!(false)),
        ("now().Month() == 3", json!(true)),
        ("filter([5, 6], #index > 0)", json!([6])),
        ("let x = 1; let x = x + 1; x", json!(2)),
        ("values.absent?.list[0]", json!(null)),
        ("fromJSON('7') % 4", json!(3)),
        ("keys({b: 1, a: 2})", json!(["b", "a"])),
        ("concat([], [])", json!([])),
        ("semverParse('v1.2').IncMinor().Original()", json!("v1.3.0")),
    ] {
        assert_eq!(evaluate(source).to_json(), expected, "{source}");
    }
}

#[test]
fn what_go_would_corrupt_is_refused() {
    for source in [
        "9223372036854775807 + 1",
        "int(1e30)",
        "now().AddDate(99999, 0, 0)",
    ] {
        assert_eq!(message(source), "the result is out of range");
    }
    assert!(message("'é'[:1]").contains("split a character"));
    assert!(message("fromBase64('/w==')").contains("not UTF-8"));
}
