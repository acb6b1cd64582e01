use towpath_edit::Format;
use towpath_subst::{REVISION_VARIABLES, Unset, substitute};

use crate::support::{check, check_refused, variables};

const YAML: Option<Format> = Some(Format::Yaml);

#[test]
fn a_whole_plain_scalar_is_retyped_without_loss() {
    for (value, written) in [
        ("42", "42"),
        ("true", "true"),
        ("1.5", "1.5"),
        ("t", "t"),
        ("1.10", r#""1.10""#),
        ("007", r#""007""#),
        ("8120e47", r#""8120e47""#),
        ("no", r#""no""#),
        ("null", "null"),
        ("~", r#""~""#),
        ("", r#""""#),
        (r#""42""#, r#""42""#),
        ("{\"a\":[1.10,\n\"\\/\"]}", r#"{"a": [1.10, "/"]}"#),
        ("[a]", r#""[a]""#),
        ("x\nadmin: true", r#""x\nadmin: true""#),
    ] {
        check(
            YAML,
            &[("a: ${V} # c\n", value, &format!("a: {written} # c\n"))],
        );
    }
}

#[test]
fn revisions_and_what_is_cut_from_them_stay_strings() {
    let mut variables = variables(&[("CREW", "3"), ("GIT_SHA", "88904811c0ffee")]);
    variables.insert_verbatim("PIN", "1234");
    let text = "data:\n  sha: ${GIT_SHA::8}\n  image: boat:sha-${GIT_SHA:0:7}\n  crew: ${CREW}\n  label: \"${CREW}\"\n  run: echo $HOME $${PWD}\n";
    assert_eq!(
        substitute(text, YAML, &variables, Unset::Refuse).unwrap(),
        "data:\n  sha: \"88904811\"\n  image: boat:sha-8890481\n  crew: 3\n  label: \"3\"\n  run: echo $HOME ${PWD}\n"
    );
    let text = "[${U:-${PIN}}, ${CREW/3/${PIN}}, ${GIT_TAG:-1}, ${#PIN}, ${PIN:+true}]";
    assert_eq!(
        substitute(text, YAML, &variables, Unset::Refuse).unwrap(),
        r#"["1234", "1234", "1", 4, true]"#
    );
    for name in REVISION_VARIABLES {
        variables.insert(name, "7");
        let result = substitute(&format!("${{{name}}}"), YAML, &variables, Unset::Refuse);
        assert_eq!(result.unwrap(), "\"7\"");
    }
}

#[test]
fn other_scalars_stay_strings_and_keep_their_style_if_they_can() {
    check(
        YAML,
        &[
            ("a: ${V}Gi", "2", "a: 2Gi"),
            ("a: 1.${V}", "10", "a: \"1.10\""),
            ("a: x ${V}", "#y", "a: \"x #y\""),
            ("a: !!str ${V}", "1", "a: !!str \"1\""),
            ("a: &x ${V: -1}\nb: *x", "ab", "a: &x b\nb: *x"),
            ("a: '${V}'", "it's", "a: 'it''s'"),
            ("a: 'it''s ${V}'", "\n", r#"a: "it's \n""#),
            (r#"a: "\x41${V}""#, "\"\\\n", r#"a: "\x41\"\\\n""#),
            (r#"a: "${U:-\"q\"\n}""#, "", r#"a: "\"q\"\n""#),
            ("a: '${U:-it''s}'", "", "a: 'it''s'"),
            ("a: one\n  ${V}\n  two", "x", "a: one\n  x\n  two"),
            ("a: \"one\n  ${V}\"", " x", "a: \"one  x\""),
            ("[${V}, a${V}, $${V}]", "x,y", r#"["x,y", "ax,y", "${V}"]"#),
            ("{a: ${V}, ${V}: b}", "80", r#"{a: 80, "80": b}"#),
            ("${V}: {a: 1}", "<<", r#""<<": {a: 1}"#),
            ("\u{feff}a: ${V}\r\nb:\r\n", "x", "\u{feff}a: x\r\nb:\r\n"),
        ],
    );
}

#[test]
fn block_scalars_indent_their_values() {
    check(
        YAML,
        &[
            (
                "a: |\n  x=${V};\nb: 1\n",
                "1\n\n 2",
                "a: |\n  x=1\n\n   2;\nb: 1\n",
            ),
            ("- |\r\n  ${V}\r\n", "a\nb", "- |\r\n  a\r\n  b\r\n"),
            ("a: |\n  ${V}\nb: 1\n", "pem\n", "a: |\n  pem\n\nb: 1\n"),
            ("a: >-\n  ${V}\n  c\n", "a\nb", "a: >-\n  a\n\n  b\n  c\n"),
            ("a:\n  b: |2\n    ${V}\n", " x", "a:\n  b: |2\n     x\n"),
            (
                "a: | # c\n  ${V}\n  y\n\nb: 1\n",
                " x",
                "a: \" x\\ny\\n\" # c\n\nb: 1\n",
            ),
            ("a: |-\n  ${V}\n # c\n", "", "a: \"\"\n # c\n"),
            ("a: |-\n  ${V}", "\tx", r#"a: "\tx""#),
            ("a: |\n  # ${V}", "x", "a: |\n  # x"),
        ],
    );
}

#[test]
fn comments_and_expressions_are_left_alone() {
    for text in [
        "# ${U} $${U} ${\na: b # ${U:?}\nc: | # ${U}\n  d\n",
        "a: |\n  ${{ f(\n    '${U}') }}\n",
        "a: [${{ b }}",
        "{{- if .Values.a }}\n: [",
    ] {
        check(YAML, &[(text, "", text)]);
    }
    check(
        YAML,
        &[("# ${{\na: ${V} ${{ b }}", "x", "# ${{\na: x ${{ b }}")],
    );
}

#[test]
fn a_document_can_opt_out() {
    for field in ["labels", "annotations"] {
        let kept = format!(
            "kind: ConfigMap\nmetadata:\n  {field}:\n    kustomize.toolkit.fluxcd.io/substitute: disabled\ndata:\n  run: echo ${{HOME}} $${{A}} ${{1}} ${{\n"
        );
        let file = |crew| format!("{kept}---\nkind: Boat\ncrew: {crew}\n---\n{kept}");
        check(YAML, &[(&file("${V}"), "3", &file("3"))]);
    }
    let nested = |value| {
        format!(
            "a: {value}\nspec: {{metadata: {{labels: {{kustomize.toolkit.fluxcd.io/substitute: disabled}}}}}}"
        )
    };
    check(YAML, &[(&nested("${V}"), "3", &nested("3"))]);
}

#[test]
fn kept_placeholders_work_in_a_later_pass() {
    let text = "[${A}, ${B}, ${A} ${B//\\//-}]";
    let first = substitute(text, YAML, &variables(&[("A", "a")]), Unset::Keep).unwrap();
    let second = substitute(&first, YAML, &variables(&[("B", "1")]), Unset::Refuse).unwrap();
    assert_eq!(second, r#"[a, 1, "a 1"]"#);
}

#[test]
fn refusals_name_their_line() {
    check_refused(
        YAML,
        &[
            (
                "crew: ${V}\nsha: ${BUILD_ID:0:8}\n",
                "3",
                "the variable `BUILD_ID` (line 2) is not set",
            ),
            ("a: ${V}\n b: c: d\n", "", "line 2, column 3: invalid YAML"),
            ("a: 1\nb: ${V\n", "", "line 2, column 4: `${` is not closed"),
            (
                "${V}: 1\nadmin: 2\n",
                "admin",
                "line 1, column 1: substitution would give this key",
            ),
            (
                "a: &${V} 1",
                "x",
                "line 1, column 4: a placeholder may stand only",
            ),
            (
                "a: \"${U:-\"x\"}\"",
                "",
                "line 1, column 5: the placeholder holds a quote",
            ),
            (
                "a: \u{fdd0}${V}",
                "",
                "line 1, column 4: the character U+FDD0",
            ),
        ],
    );
}
