use serde_json::json;
use towpath_edit::Format::{Env, Properties};

use super::{DELETE, check, check_errors, read};

#[test]
fn reads_env() {
    let text = "# c\nexport A=1 # c\nB = two words\nC='a\\n\r\nb'\nD=\"\\\"\\n$X\"\nE=\nF=a#b\nBARE\nexport=x";
    let expected = json!({
        "A": "1", "B": "two words", "C": "a\\n\nb", "D": "\"\n$X", "E": "", "F": "a#b", "export": "x",
    });
    assert_eq!(read(Env, text), expected);
}

#[test]
#[rustfmt::skip]
fn edits_env() {
    check(Env, &[
        ["export A=1 # c\n", "A", "1.10", "export A=1.10 # c\n"],
        ["A=1", "A", "1", "A=1"],
        ["A=1 # c\nB=1", "*", "''", "A='' # c\nB="],
        ["A= # c", "A", "x y", "A='x y' # c"],
        ["A=\"x\"", "A", "y", "A=\"y\""],
        ["A=\"x\"", "A", "$HOME", "A='$HOME'"],
        ["A='x'", "A", "it's", "A=\"it's\""],
        ["A=x\n", "A", r#""x\nB=y""#, "A='x\nB=y'\n"],
        ["export A=1\n", "b.c", "true", "export A=1\nexport b.c=true\n"],
        ["A=1\nB='x\ny'\nC=3", "B", DELETE, "A=1\nC=3"],
        ["A=1 # a\nB=2", ".", "{A: 1, C: 3}", "A=1 # a\nC=3"],
        ["# c\n", "A", "1", "# c\nA=1\n"],
    ]);
    check_errors(Env, &[
        ["A=1", "A", "[1]", "1:3: cannot write `A`: a .env file holds only strings, not a list"],
        ["A=1", "A", "it's $5", "1:3: cannot write `A`: shells and dotenv readers"],
        ["A=1", "[\"B=1\\nC\"]", "1", "1:1: cannot write `[\"B=1\\nC\"]`: `B=1\\nC` is not a valid name"],
        ["A=1\nA=2", "A", "3", "2:1: `A` is ambiguous"],
        ["A=1\nB='x\n", "A", "3", "2:3: invalid .env: this quote is never closed"],
        ["A=1\nif true; then", "A", "3", "2:4: invalid .env: expected `KEY=value`"],
    ]);
}

#[test]
fn reads_properties() {
    let text =
        "! c\\\na.b = 1\nc:x\\\n   y\nd e \nf\\ g\\:=\\u00e9\\uD83D\\uDE00\\t\\q\nh\ni==#\\\\\n";
    let expected =
        json!({"a.b": "1", "c": "xy", "d": "e ", "f g:": "é😀\tq", "h": "", "i": "=#\\"});
    assert_eq!(read(Properties, text), expected);
}

#[test]
#[rustfmt::skip]
fn edits_properties() {
    check(Properties, &[
        ["a.b : 1\n", "a.b", "2", "a.b : 2\n"],
        ["a.0[1]=x", "a.0[1]", "https://y", "a.0[1]=https://y"],
        ["a=x\\\n  y\nb=1\n", "a", r#"" \\\n""#, "a=\\ \\\\\\n\nb=1\n"],
        ["a\n", "a", "1", "a=1\n"],
        ["a 1\n", "a", "=", "a \\=\n"],
        ["a=x", "a", "é", "a=\\u00E9"],
        ["a=ü", "a", "é", "a=é"],
        ["a = 1\n", "['#b c']", "2", "a = 1\n\\#b\\ c = 2\n"],
        ["a=x\\\n  y\nb=1\n", "a", DELETE, "b=1\n"],
    ]);
    check_errors(Properties, &[
        ["a=1", "a", "{b: 1}", "1:3: cannot write `a`: a .properties file holds only strings, not a map"],
        ["a=1\nb=\\u12", "a", "1", "2:3: invalid .properties: expected four hexadecimal digits"],
        ["a.b=1\na.b=2", "a.b", "1", "2:1: `[\"a.b\"]` is ambiguous"],
    ]);
}
