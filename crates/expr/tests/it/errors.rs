use crate::support::{message, try_evaluate, try_render};

#[test]
fn messages_name_the_cause_and_the_nearest_name() {
    for (source, expected) in [
        (
            "output.clone",
            "unknown variable `output`; did you mean `outputs`?",
        ),
        ("zebra", "unknown variable `zebra`"),
        (
            "imagefrom()",
            "unknown function `imagefrom`; did you mean `imageFrom`?",
        ),
        (
            "fitler([], 1)",
            "unknown function `fitler`; did you mean `filter`?",
        ),
        (
            "imageFrom().tag",
            "unknown field `tag`; did you mean `Tag`?",
        ),
        (
            "semverParse(tag).major()",
            "unknown method `major`; did you mean `Major`?",
        ),
        (
            "values.a.b",
            "cannot read `b` of nil; use `?.` if it may be absent",
        ),
        ("chartFrom()", "the Freight holds no chart"),
        ("tag + 1", "cannot add a string and an int"),
        ("tag ? 1 : 2", "a condition must be a bool, not a string"),
        (
            "split(tag, 1)",
            "argument 2 of `split` must be a string, not an int",
        ),
        (
            "now().Add('1h')",
            "argument 1 of `Add` must be a duration, not a string",
        ),
        ("false && tag | upper(1)", "`upper` takes 1 argument, not 2"),
        ("[1 2]", "expected `,` or `]`, found `2`"),
        (
            "tag matches '('",
            "invalid regular expression: unclosed group",
        ),
    ] {
        assert_eq!(message(source), expected);
    }
}

#[test]
fn no_message_quotes_a_value() {
    for source in [
        "int(password)",
        "float(password)",
        "date(password)",
        "date(tag, password)",
        "duration(password)",
        "timezone(password)",
        "fromJSON(password)",
        "fromBase64(password)",
        "semverParse(password)",
        "semverParse(tag).SetMetadata(password)",
        "sort([1], password)",
        "tag matches password",
        "imageFrom()[password]",
        "[1][password]",
        "password.field",
        "password * 2",
    ] {
        let error = try_evaluate(source).unwrap_err();
        assert!(!format!("{error} {error:?}").contains("hunter"), "{error}");
    }
}

fn excerpt(template: &str) -> Vec<String> {
    let report = try_render(template).unwrap_err().to_string();
    report.lines().skip(1).map(String::from).collect()
}

#[test]
fn the_fault_is_underlined_on_its_own_line() {
    assert_eq!(
        excerpt("first\r\nv${{ imageFrom().tag }}\r\nlast"),
        ["  v${{ imageFrom().tag }}", "                   ^^^"]
    );
    assert_eq!(
        excerpt("${{ [1,\n2] ? 1 : 2 }}"),
        ["  ${{ [1,", "      ^^^"]
    );
    assert_eq!(excerpt("${{ 1 + }}"), ["  ${{ 1 + }}", "          ^^"]);
}

#[test]
fn the_underline_counts_columns() {
    assert_eq!(
        excerpt("é日本\t${{ 名前 }}"),
        ["  é日本 ${{ 名前 }}", "            ^^^^"]
    );
}

#[test]
fn a_long_line_is_cut_around_the_fault() {
    let lines = excerpt(&format!("{0}${{{{ typo }}}}{0}", "x".repeat(500)));
    assert!(lines[0].len() < 200);
    assert_eq!(lines[0].find("typo"), lines[1].find('^'));
}

#[test]
fn the_span_is_in_bytes_of_the_source() {
    let error = try_render("é ${{ typo }}").unwrap_err();
    assert_eq!(&error.source_text()[error.span()], "typo");
}
