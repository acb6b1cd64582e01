use serde_json::Value as Json;
use towpath_edit::Format;
use towpath_subst::{Error, Placeholder, Unset, Variables, substitute};

use crate::support::{check, check_refused, refusal, variables};

#[test]
fn agrees_with_flux_and_bash() {
    let recorded: Json = serde_json::from_str(include_str!("../cases/substitution.json")).unwrap();
    let mut variables = Variables::default();
    for (name, value) in recorded["variables"].as_object().unwrap() {
        variables.insert(name, value.as_str().unwrap());
    }
    for case in recorded["cases"].as_array().unwrap() {
        let result = substitute(
            case["in"].as_str().unwrap(),
            None,
            &variables,
            Unset::Refuse,
        );
        assert_eq!(result.ok().as_deref(), case["out"].as_str(), "{case}");
    }
}

#[test]
fn cuts_and_replaces_by_character() {
    check(
        None,
        &[
            ("${V:1:2} ${#V} ${V^}", "éàüx", "àü 4 Éàüx"),
            (
                "${V:(-3):2} ${V:1:-1} [${V: -9}${V:9}]",
                "abcde",
                "cd bcd []",
            ),
            ("${V::${#V}}", "abc", "abc"),
            ("${V//[^a-z0-9]/-}", "feat/a_1.x", "feat-a-1-x"),
            ("${V//[[:upper:]]} ${V/b*/} ${V#?}", "AbCb", "bb A bCb"),
            (
                r"${V//\*/x} ${V////-} ${V/#/<} ${V/%/>}",
                "*/",
                "x/ *- <*/ */>",
            ),
            ("${V-a}|${V+b}|${V:+c}|${V?}", "", "|b||"),
            (
                r#"${U:-{"a": 1}} ${U:-\}} ${U:-a\nb} ${U:-$${V}}"#,
                "",
                r#"{"a": 1} } a\nb ${V}"#,
            ),
        ],
    );
}

#[test]
fn leaves_everything_else() {
    check(
        None,
        &[
            (
                "$$ $$(A) $${V} $$${V} $${V:-x}",
                "5",
                "$$ $$(A) ${V} $5 ${V:-x}",
            ),
            (
                "${{ a + '${U}' }} ${% {\n${U} %} ${V}",
                "1",
                "${{ a + '${U}' }} ${% {\n${U} %} 1",
            ),
            ("${{ ${V}", "1", "${{ 1"),
            ("\u{feff}\\${V}\\n\r\n", "a\n\\b", "\u{feff}\\a\n\\b\\n\r\n"),
            ("${V}", "${V} $${V}", "${V} $${V}"),
        ],
    );
    check(Some(Format::Toml), &[("a = \"${V}", "\"", "a = \"\"")]);
}

#[test]
fn lists_each_unset_variable_at_its_first_use() {
    let error = refusal(
        None,
        "é ${A} ${V:-${UNUSED}}\n${B:0:8} ${A} ${U:-${C}}",
        "v",
    );
    let place = |name: &str, line, column| Placeholder {
        name: name.to_owned(),
        line,
        column,
    };
    assert_eq!(
        error,
        Error::Unset(vec![place("A", 1, 3), place("B", 2, 1), place("C", 2, 15)])
    );
    assert_eq!(
        error.to_string(),
        "3 variables are not set: `A` (line 1), `B` (line 2), `C` (line 2)"
    );
}

#[test]
fn unset_variables_can_be_kept_or_emptied() {
    let run = |text, unset| substitute(text, None, &variables(&[("V", "v")]), unset);
    let text = "${V} ${U::2} ${V/v/${U}} ${U:-d}";
    assert_eq!(run(text, Unset::Keep).unwrap(), "v ${U::2} ${V/v/${U}} d");
    assert_eq!(run(text, Unset::Empty).unwrap(), "v   d");
    assert_eq!(
        run("${server.port} ${1}", Unset::Keep).unwrap(),
        "${server.port} ${1}"
    );
    assert!(run("${V.port}", Unset::Keep).is_err());
    assert!(run("${U:?}", Unset::Empty).is_err());
}

#[test]
fn errors_say_where_and_hide_values() {
    check_refused(
        None,
        &[
            (
                "a\n  ${V\n}",
                "",
                "line 2, column 3: `${` is not closed on its line",
            ),
            (
                "${1}",
                "",
                "line 1, column 1: expected the name of a variable",
            ),
            (
                "${V.x}",
                "",
                "line 1, column 1: expected `}` or an operator after `${V`",
            ),
            (
                "${V:2:-2}",
                "abc",
                "line 1, column 1: the substring of `V` ends before it starts",
            ),
            (
                "${U:?set it}",
                "",
                "line 1, column 1: the variable `U` is required: set it",
            ),
            ("${U}", "", "the variable `U` (line 1) is not set"),
        ],
    );
    for text in ["${V:${V}}", "${U:?${V}}", "{hunter2: 1, ${V}: 2}"] {
        let error = refusal(Some(Format::Yaml), text, "hunter2");
        assert!(!format!("{error} {error:?}").contains("hunter2"), "{error}");
    }
    assert_eq!(format!("{:?}", variables(&[("V", "hunter2")])), r#"{"V"}"#);
}
