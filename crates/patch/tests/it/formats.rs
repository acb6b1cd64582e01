use towpath_edit::Format;
use towpath_patch::{Jq, merge};

use crate::support::{edit, value};

#[test]
fn other_formats_keep_their_comments_and_numbers() {
    let jq = Jq::compile(".a.l |= [0, .[0], 9, .[2], 4] | del(.a.old) | .a.b.v += 1").unwrap();
    let patch = value("{a: {l: [0, 1, 9, 3, 4], old: null, b: {v: 2}}}");
    for (format, before, after) in [
        (
            Format::Json,
            r#"{"a": {"old": 1, "l": [1, 2, 3], "b": {"v": 1 /* v */, "w": 1.10}}}"#,
            r#"{"a": {"l": [0, 1, 9, 3, 4], "b": {"v": 2 /* v */, "w": 1.10}}}"#,
        ),
        (
            Format::Toml,
            "[a]\nold = 1\nl = [1, 2, 3]\nb.v = 1 # v\nb.w = [1_000, 0xFF, -inf, 2024-01-01]\n",
            "[a]\nl = [0, 1, 9, 3, 4]\nb.v = 2 # v\nb.w = [1_000, 0xFF, -inf, 2024-01-01]\n",
        ),
        (
            Format::Hcl,
            "a {\n  old = 1\n  l = [1, 2, 3]\n  b {\n    v = 1 # v\n    w = var.w\n  }\n}\n",
            "a {\n  l = [0, 1, 9, 3, 4]\n  b {\n    v = 2 # v\n    w = var.w\n  }\n}\n",
        ),
    ] {
        let by_jq = edit(format, before, |editor, at| jq.apply(editor, at));
        assert_eq!(by_jq.unwrap().0, after);
        let by_merge = edit(format, before, |editor, at| merge(editor, at, &patch));
        assert_eq!(by_merge.unwrap().0, after);
    }
}
