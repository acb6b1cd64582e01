use towpath_edit::{Missing, Path, Value, yaml};

use crate::support::{json, set, value};

fn refusal(text: &str) -> String {
    let error = yaml::read(text).unwrap_err().to_string();
    assert_eq!(yaml::Editor::new(text).unwrap_err().to_string(), error);
    error
}

const TOO_DEEP: &str = "values are nested deeper than the limit of 256";

fn nested(depth: usize, inner: &str) -> String {
    format!("{}{inner}{}", "[".repeat(depth), "]".repeat(depth))
}

#[test]
fn size() {
    assert_eq!(
        refusal(&"#".repeat((64 << 20) + 1)),
        "the text is larger than the limit of 64 MiB"
    );
}

#[test]
fn depth() {
    assert_eq!(json(&nested(256, "x")).len(), 1);
    assert_eq!(
        set(&nested(256, "x"), "**.[=x]", &value("z"), Missing::Refuse).unwrap(),
        nested(256, "z")
    );
    assert_eq!(refusal(&nested(257, "x")), TOO_DEEP);
    assert_eq!(refusal(&nested(100_000, "x")), TOO_DEEP);
    assert_eq!(
        refusal(&format!("{}{}", "- ".repeat(200), nested(57, "x"))),
        TOO_DEEP
    );
    assert_eq!(
        refusal(&format!(
            "- &a {}\n- {}",
            nested(200, "x"),
            nested(200, "*a")
        )),
        TOO_DEEP
    );
}

#[test]
fn depth_of_what_is_written() {
    let deep = |depth| (0..depth).fold(Value::Null, |inner, _| Value::List(vec![inner]));
    assert!(set("a: 1", "a", &deep(255), Missing::Refuse).is_ok());
    for depth in [256, 1000] {
        assert_eq!(
            set("a: 1", "a", &deep(depth), Missing::Refuse)
                .unwrap_err()
                .to_string(),
            TOO_DEEP
        );
    }
    assert!(
        Path::parse(&".a".repeat(257))
            .unwrap_err()
            .to_string()
            .contains("limit of 256")
    );
}

#[test]
fn aliases() {
    let bomb = |seed: &str, levels: usize| {
        let level = |n| format!("- &a{} [{}]\n", n + 1, format!("*a{n},").repeat(10));
        format!(
            "- &a0 {seed}\n{}",
            (0..levels).map(level).collect::<String>()
        )
    };
    let message = "aliases expand to more than the limit of 10 million nodes";
    assert_eq!(json(&bomb("x", 4)).len(), 1);
    assert_eq!(refusal(&bomb("x", 30)), message);
    assert_eq!(refusal(&bomb(&"x".repeat(100_000), 4)), message);
    assert_eq!(
        refusal(&format!("---\n{}", bomb("x", 6)).repeat(10)),
        message
    );
    assert_eq!(
        refusal("&a [*a]"),
        "the alias `*a` stands inside the value it names"
    );
}
