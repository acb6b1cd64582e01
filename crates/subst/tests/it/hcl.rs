use towpath_edit::Format;
use towpath_subst::{Unset, substitute};

use crate::support::{check, check_refused, variables};

const HCL: Option<Format> = Some(Format::Hcl);

#[test]
fn terraforms_own_syntax_survives() {
    let own = r#"a = "${var.x} ${f("}", x)} $${V} ${V.x} ${V[0]} %{ if a }b%{ endif }" # ${U}
b = [for name in c : "${name}"] /* ${U} */
"#;
    let variables = variables(&[("V", "v"), ("var", "no"), ("region", "eu")]);
    let text = format!("{own}c = \"${{region}} ${{upper(\"${{V}}\")}}\"\n");
    let result = substitute(&text, HCL, &variables, Unset::Refuse).unwrap();
    assert_eq!(result, format!("{own}c = \"eu ${{upper(\"v\")}}\"\n"));
    check(HCL, &[("a = \"${var.x}\" {{", "", "a = \"${var.x}\" {{")]);
}

#[test]
fn values_never_become_interpolations() {
    check(
        HCL,
        &[
            (
                r#"a = "${V}""#,
                "${f()} %{ x } \"\n",
                r#"a = "$${f()} %%{ x } \"\n""#,
            ),
            (r#"a = "${V}{f()}""#, "$", r#"a = "\u0024{f()}""#),
            (r#"a = "${V}${var.x}""#, "$", r#"a = "\u0024${var.x}""#),
            (r#"a = "%${V}""#, "{", r#"a = "%\u007B""#),
            (r#"a = "%${V}{""#, "", r#"a = "%${""}{""#),
            ("a = ${V}\r\n", "3", "a = 3\r\n"),
            ("a = ${V}", "var.x", "a = \"var.x\""),
            ("a = ${V}", r#"["${x}",1.10]"#, r#"a = ["$${x}", 1.10]"#),
            ("module \"${V::1}\" {}", "ab", "module \"a\" {}"),
        ],
    );
}

#[test]
fn heredocs_cannot_be_ended_by_a_value() {
    check(
        HCL,
        &[
            (
                "a = <<EOT\n# ${V}\nEOT\n",
                "\"\\\n${x}",
                "a = <<EOT\n# \"\\\n$${x}\nEOT\n",
            ),
            (
                "a = <<-EOT\n  x\n    ${V}\n  EOT\n",
                "1\n2",
                "a = <<-EOT\n  x\n    1\n  2\n  EOT\n",
            ),
            (
                "a = <<-EOT\n  ${V}\n  EOT\n",
                " x",
                "a = <<-EOT\n  ${\" x\"}\n  EOT\n",
            ),
            (
                "a = <<EOT\nE${V}\nEOT\n",
                "OT",
                "a = <<EOT\nE${\"OT\"}\nEOT\n",
            ),
            (
                "a = <<E\n${V}\nE\n",
                "E\u{a0}",
                "a = <<E\n${\"E\u{a0}\"}\nE\n",
            ),
            (
                "a = <<E\n${V}\nE\n",
                "E\nb = <<E",
                "a = <<E\n${\"E\\nb = <<E\"}\nE\n",
            ),
        ],
    );
}

#[test]
fn refusals_name_their_line() {
    check_refused(
        HCL,
        &[
            (
                "a = 1\nb = \"${U::8}\"",
                "",
                "the variable `U` (line 2) is not set",
            ),
            ("a = ${V}\nb = = 1\n", "1", "line 2, "),
            ("a = 1\nb = ${V}${V}\n", "1", "line 2, "),
        ],
    );
    let deep = format!("a = {}${{V}}", "\"${".repeat(100_000));
    check_refused(
        HCL,
        &[(&deep, "", "line 1, column 776: values are nested deeper")],
    );
}

#[test]
fn keys_may_be_placeholders_but_may_not_collide() {
    let variables = variables(&[("A", "a"), ("B", "b")]);
    for text in [
        "x = {${A} = 1, ${B} = 2}",
        r#"x = {"${A}" = 1, "${B}" = 2}"#,
    ] {
        let result = substitute(text, HCL, &variables, Unset::Refuse);
        assert_eq!(result.unwrap(), r#"x = {"a" = 1, "b" = 2}"#);
    }
    let text = r#"x = {"a" = 1, "${V}" = 2}"#;
    check_refused(
        HCL,
        &[(
            text,
            "a",
            "line 1, column 15: substitution would give this key",
        )],
    );
}
