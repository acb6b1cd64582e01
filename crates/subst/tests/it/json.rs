use towpath_edit::Format;
use towpath_subst::{Unset, substitute};

use crate::support::{check, check_refused, variables};

const JSON: Option<Format> = Some(Format::Json);

#[test]
fn strings_stay_strings_and_bare_placeholders_are_retyped() {
    check(
        JSON,
        &[
            (
                r#"{"a": "${V}", "b": ${V}, ${V}: 0}"#,
                "3",
                r#"{"a": "3", "b": 3, "3": 0}"#,
            ),
            ("[${V}]", "1.10", r#"["1.10"]"#),
            ("[${V}]", r#"{"a":1.10}"#, r#"[{"a": 1.10}]"#),
            (r#"["\u00e9${V}"]"#, "\", \"\\\n", r#"["\u00e9\", \"\\\n"]"#),
            (
                r#"["${V//\\//-}", "$${V}", "${{ a }}"]"#,
                "a/b",
                r#"["a-b", "${V}", "${{ a }}"]"#,
            ),
            (
                "\u{feff}[ // ${U}\r\n/* \"${U} */ ${V},]",
                "1",
                "\u{feff}[ // ${U}\r\n/* \"${U} */ 1,]",
            ),
            ("{\"a\": ", "", "{\"a\": "),
        ],
    );
}

#[test]
fn a_bare_placeholder_can_be_kept() {
    let result = substitute("[${U}, ${V}]", JSON, &variables(&[("V", "1")]), Unset::Keep);
    assert_eq!(result.unwrap(), "[${U}, 1]");
}

#[test]
fn refusals_name_their_line() {
    check_refused(
        JSON,
        &[
            ("{\"a\": ${V},\n\"b\" 1}", "1", "line 2, "),
            ("[\n1.${V}]", "10", "line 2, "),
            ("[\n\"${V}]", "", "line 2, "),
            (
                r#"{"a": 1, "${V}": 2}"#,
                "a",
                "line 1, column 10: substitution would give this key",
            ),
        ],
    );
}
