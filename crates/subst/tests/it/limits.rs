use towpath_edit::Format;
use towpath_subst::{Error, Unset, substitute};

use crate::support::{check, refusal, variables};

fn assert_limit(format: Option<Format>, text: &str, value: &str, limit: &str) {
    let message = refusal(format, text, value).to_string();
    assert!(message.ends_with(limit), "{message}");
}

#[test]
fn nesting_and_length_are_bounded() {
    let nested = |depth| "${U:-".repeat(depth) + &"}".repeat(depth);
    check(None, &[(&nested(32), "", "")]);
    assert_limit(None, &nested(33), "", "limit of 32");
    assert_limit(None, &nested(100_000), "", "limit of 64 KiB");
    assert_limit(
        Some(Format::Yaml),
        &("- ".repeat(300) + "${V}"),
        "",
        "limit of 256",
    );
}

#[test]
fn output_and_work_are_bounded() {
    let large = "a".repeat(1 << 20);
    assert_limit(None, &"${V}".repeat(65), &large, "limit of 64 MiB");
    assert_limit(None, "${V//a/${V}}", &large, "limit of 200 million steps");
    let indented = format!("|\n{}${{V}}", " ".repeat(100_000));
    assert_limit(
        Some(Format::Yaml),
        &indented,
        &"a\n".repeat(10_000),
        "million steps",
    );
}

/// Each of these would take minutes if it were quadratic, or far longer with backtracking.
#[test]
fn awkward_input_is_still_quick() {
    let value = "a".repeat(200);
    check(
        None,
        &[(&format!("${{V##{}b}}", "*a".repeat(50)), &value, &value)],
    );
    let openers = "${{ ${% ".repeat(100_000);
    check(None, &[(&openers, "", &openers)]);
    assert_limit(None, &"${V:-\\".repeat(200_000), "", "for a literal `${`");

    let many: String = (0..50_000).map(|index| format!("${{V{index}}}")).collect();
    let result = substitute(&many, None, &variables(&[]), Unset::Refuse);
    assert!(matches!(result, Err(Error::Unset(all)) if all.len() == 50_000));
}
