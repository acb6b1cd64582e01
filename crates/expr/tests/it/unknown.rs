use serde_json::json;
use towpath_expr::{Evaluated, Value};

use crate::support::{evaluate, message, render, try_render};

#[test]
fn whatever_is_computed_from_an_unknown_value_is_unknown() {
    for source in [
        "outputs.push.commit[:7]",
        "pending?.a.Method()",
        "values[pending]",
        "tag[:pending]",
        "pending + 1",
        "!pending",
        "pending == nil",
        "pending ?? 1",
        "1 < pending < 3",
        "1 in [pending]",
        "pending in values",
        "pending ? 1 : 2",
        "if pending { 1 } else { 2 }",
        "true && pending",
        "pending && true",
        "pending || false",
        "pending | upper()",
        "quote(pending)",
        "toJSON(outputs)",
        "imageFrom(pending)",
        "imageFrom([outputs])",
        "{(pending): 1}",
        "map(pending, #)",
        "filter([1], pending)",
        "find([pending, 1], # == 1)",
        "all([true, pending], #)",
        "sum([1, pending])",
        "sortBy([1, 2], pending)",
        "sortBy([1, 2], #, pending)",
        "groupBy([1], pending)",
        "now().Add(pending)",
    ] {
        assert_eq!(evaluate(source), Value::Unknown, "{source}");
    }
}

#[test]
fn what_does_not_depend_on_it_is_known() {
    for (source, expected) in [
        ("false && pending", json!(false)),
        ("pending && false", json!(false)),
        ("true || pending", json!(true)),
        ("pending || true", json!(true)),
        ("pending < 2 < 1", json!(false)),
        ("true ? 1 : pending", json!(1)),
        ("1 ?? pending", json!(1)),
        ("outputs.clone", json!(1)),
        ("get(outputs, 'clone')", json!(1)),
        ("'push' in outputs", json!(true)),
        ("outputs != nil", json!(true)),
        ("keys(outputs)", json!(["clone", "push"])),
        ("map([1, pending], # + 1)[0]", json!(2)),
        ("any([pending, true], #)", json!(true)),
    ] {
        assert_eq!(evaluate(source).to_json(), expected, "{source}");
    }
}

#[test]
fn an_unknown_guard_hides_the_fault_that_it_may_prevent() {
    assert_eq!(evaluate("pending && values.absent.field"), Value::Unknown);
    assert_eq!(
        evaluate("pending && (let a = 1; let b = nil.x; b); let c = 2; c"),
        Value::Int(2)
    );
    assert!(message("pending && len(1..9999999) > 0").contains("limit"));
}

#[test]
fn a_template_with_any_unknown_part_is_unknown() {
    assert!(!evaluate("[outputs]").is_known());
    for source in [
        "${{ pending }}",
        "${{ outputs }}",
        "a ${{ tag }} ${{ outputs.push.url }}",
    ] {
        assert_eq!(try_render(source), Ok(Evaluated::Unknown), "{source}");
    }
    assert_eq!(render("${{ outputs.clone }}").0, "1");
    assert!(try_render("${{ pending }} ${{ typo }}").is_err());
}
