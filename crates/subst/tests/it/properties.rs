//! Whatever the values, a file keeps its structure and holds the intended strings.

use hcl_edit::expr::Expression;
use hcl_edit::template::Element;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};
use towpath_edit::Format;
use towpath_subst::{Unset, Variables, substitute};

const FRAGMENTS: &[&str] = &[
    "a", "EOT", "é", "1", "0", ".", "e", "true", "no", "~", " ", "  ", "\t", "\n", "\n", "\r",
    "\r\n", "\"", "'", "\\", "#", ": ", ":", ",", "- ", "?", "[", "]", "{", "}", "&", "*", "!",
    "|", ">", "%", "$", "${A}", "%{", "<<", "---", "...", "\0", "\u{85}", "\u{a0}", "\u{2028}",
    "\u{feff}", "\u{fdd0}", "😀",
];

fn value() -> impl Strategy<Value = String> {
    prop::collection::vec(select(FRAGMENTS), 0..5).prop_map(|parts| parts.concat())
}

fn run(format: Format, text: &str, a: &str, b: &str) -> String {
    let mut variables = Variables::default();
    variables.insert_verbatim("A", a);
    variables.insert_verbatim("B", b);
    substitute(text, Some(format), &variables, Unset::Refuse).unwrap()
}

const YAML: &str = r#"# ${C}
plain: ${A}
joined: ${A}${B}
long: x ${A}
  ${B}
single: '${A}''${B}'
double: "${A}\t${B}"
wrapped: "${A}
  ${B}"
flow: [${A}, {k${A}: ${B}}, "${B}"]
keys:
  ${A}: 1
blocks:
  - |- # c
    ${A}
      ${B}.
  - |1+
   ${A}${B}

  - >
    ${A}
    ${B}
    .
   # c
last: true
"#;

const HCL: &str = r#"bare = ${A}
quoted = "${A}${B}{%${A}"
heredoc = <<EOT
${A}${B}
E${B}
EOT
indented = <<-EOT
  ${A}
    .${B}.
  EOT
"#;

/// Evaluates a string or a template whose interpolations are all strings.
fn hcl_string(expression: &Expression) -> String {
    let element = |element: &Element| match element {
        Element::Literal(text) => text.to_string(),
        Element::Interpolation(inner) => hcl_string(&inner.expr),
        Element::Directive(_) => panic!("a value became a directive"),
    };
    match expression {
        Expression::String(text) => text.to_string(),
        Expression::StringTemplate(template) => template.iter().map(element).collect(),
        Expression::HeredocTemplate(heredoc) => heredoc.template.iter().map(element).collect(),
        other => panic!("a value became the expression {other}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 512,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn yaml_holds_the_intended_strings(a in value(), b in value(), crlf: bool) {
        let text = if crlf { YAML.replace('\n', "\r\n") } else { YAML.to_owned() };
        let result = run(Format::Yaml, &text, &a, &b);
        let read: Vec<Json> = towpath_edit::yaml::read(&result).unwrap().iter().map(|node| node.to_json()).collect();
        let expected = json!({
            "plain": a,
            "joined": format!("{a}{b}"),
            "long": format!("x {a} {b}"),
            "single": format!("{a}'{b}"),
            "double": format!("{a}\t{b}"),
            "wrapped": format!("{a} {b}"),
            "flow": [a, {format!("k{a}"): b}, b],
            "keys": {&a: 1},
            "blocks": [format!("{a}\n  {b}."), format!("{a}{b}\n\n"), format!("{a} {b} .\n")],
            "last": true,
        });
        prop_assert_eq!(read, [expected], "{}", result);
        prop_assert!(!crlf || !result.replace("\r\n", "").contains('\n'));
    }

    #[test]
    fn json_holds_the_intended_strings(a in value(), b in value()) {
        let result = run(Format::Json, r#"{"k${A}": [${A}, "\\${A}${B}"], "z": {${B}: 1}}"#, &a, &b);
        let expected = json!({format!("k{a}"): [a, format!("\\{a}{b}")], "z": {b: 1}});
        prop_assert_eq!(serde_json::from_str::<Json>(&result).unwrap(), expected);
    }

    #[test]
    fn hcl_holds_the_intended_strings(a in value(), b in value()) {
        let result = run(Format::Hcl, HCL, &a, &b);
        let body = hcl_edit::parser::parse_body(&result).unwrap();
        let read: Vec<_> = body.attributes().map(|attribute| hcl_string(&attribute.value)).collect();
        let expected = [
            a.clone(),
            format!("{a}{b}{{%{a}"),
            format!("{a}{b}\nE{b}\n"),
            format!("{a}\n  .{b}.\n"),
        ];
        prop_assert_eq!(read, expected, "{}", result);
    }
}
