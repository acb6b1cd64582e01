use towpath_edit::Format;
use towpath_subst::{Error, Unset, Variables, substitute};

pub(crate) fn variables(pairs: &[(&str, &str)]) -> Variables {
    let mut variables = Variables::default();
    for (name, value) in pairs {
        variables.insert(*name, *value);
    }
    variables
}

/// Each case is a text, the value of `V`, and the result.
pub(crate) fn check(format: Option<Format>, cases: &[(&str, &str, &str)]) {
    for (text, value, expected) in cases {
        let result = substitute(text, format, &variables(&[("V", value)]), Unset::Refuse);
        assert_eq!(result.as_deref(), Ok(*expected), "{text:?} with {value:?}");
    }
}

pub(crate) fn refusal(format: Option<Format>, text: &str, value: &str) -> Error {
    substitute(text, format, &variables(&[("V", value)]), Unset::Refuse).expect_err(text)
}

/// Each case is a text, the value of `V`, and how the error starts.
pub(crate) fn check_refused(format: Option<Format>, cases: &[(&str, &str, &str)]) {
    for (text, value, expected) in cases {
        let message = refusal(format, text, value).to_string();
        assert!(message.starts_with(expected), "{text:?}: {message}");
    }
}
