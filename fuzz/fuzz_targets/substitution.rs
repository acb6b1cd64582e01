//! The input is a text and the values of `A` and `B`, set apart by NUL bytes. In every format, no
//! value may change a file's structure, or get it refused when a harmless value would not.

#![no_main]

use libfuzzer_sys::fuzz_target;
use towpath_edit::{Data, Format, Node, read};
use towpath_subst::{Error, Unset, Variables, substitute};

fn verbatim(a: &str, b: &str) -> Variables {
    let mut variables = Variables::default();
    variables.insert_verbatim("A", a);
    variables.insert_verbatim("B", b);
    variables
}

fn same_shape(one: &Node, other: &Node) -> bool {
    match (&one.data, &other.data) {
        (Data::String(_), Data::String(_)) => true,
        (Data::List(one), Data::List(other)) => {
            one.len() == other.len() && one.iter().zip(other.iter()).all(|(a, b)| same_shape(a, b))
        }
        (Data::Map(one), Data::Map(other)) => {
            one.len() == other.len()
                && one
                    .iter()
                    .zip(other.iter())
                    .all(|(a, b)| same_shape(&a.value, &b.value))
        }
        (one, other) => one == other,
    }
}

fn check_structure(text: &str, format: Format, a: &str, b: &str) {
    let run = |a, b| substitute(text, Some(format), &verbatim(a, b), Unset::Refuse);
    let Ok(harmless) = run("alpha", "beta") else {
        return;
    };
    let Ok(expected) = read(format, &harmless) else {
        return;
    };
    match run(a, b) {
        Ok(result) => {
            let found = read(format, &result).expect(&result);
            assert_eq!(expected.len(), found.len(), "{result}");
            assert!(
                expected.iter().zip(&found).all(|(a, b)| same_shape(a, b)),
                "{result}"
            );
        }
        Err(Error::Invalid { message, .. }) if message.contains("the name of another") => {}
        Err(error) => panic!("{format}: {error}"),
    }
}

fuzz_target!(|input: &str| {
    let mut parts = input.splitn(3, '\0');
    let [text, a, b] = [(); 3].map(|()| parts.next().unwrap_or_default());

    let mut typed = Variables::default();
    typed.insert("A", a);
    typed.insert("B", b);
    let unset = [Unset::Refuse, Unset::Keep, Unset::Empty][input.len() % 3];
    for format in [
        None,
        Some(Format::Yaml),
        Some(Format::Json),
        Some(Format::Hcl),
    ] {
        let result = substitute(text, format, &typed, unset);
        assert!(text.contains("${") || result.as_deref() == Ok(text));
    }

    // Operators may rightly refuse a value, YAML bounds the length of a key, and tags give types.
    let is_simple = !text
        .replace("${A}", "")
        .replace("${B}", "")
        .contains(['$', '!']);
    if is_simple && input.len() < 160 {
        for format in [Format::Yaml, Format::Json, Format::Hcl] {
            check_structure(text, format, a, b);
        }
    }
});
