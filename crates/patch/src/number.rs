//! Numbers are kept as written. This is what they mean.

use std::borrow::Cow;

/// The number in decimal and lower case, without `+` or `_`. Leading and trailing zeros stay: `0755` is octal to
/// some readers, and `1.10` may be a version.
pub(crate) fn decimal(text: &str) -> Cow<'_, str> {
    let is_decimal = |byte: u8| byte.is_ascii_digit() || b"-.e".contains(&byte);
    if text.bytes().all(is_decimal) {
        return text.into();
    }
    let bare = text
        .trim_start_matches('+')
        .replace('_', "")
        .to_ascii_lowercase();
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| u128::from_str_radix(bare.strip_prefix(prefix)?, radix).ok());
    prefixed.map_or(bare, |number| number.to_string()).into()
}

/// Whether two numbers have the same value. Whole numbers are compared exactly, at any size.
pub(crate) fn equal(left: &str, right: &str) -> bool {
    let (left, right) = (decimal(left), decimal(right));
    if let (Some(left), Some(right)) = (whole(&left), whole(&right)) {
        return left == right;
    }
    left == right || matches!((left.parse::<f64>(), right.parse::<f64>()), (Ok(a), Ok(b)) if a == b)
}

/// Whether it is below zero, and its significant digits.
fn whole(text: &str) -> Option<(bool, &str)> {
    let digits = text.trim_start_matches('-').trim_start_matches('0');
    let negative = text.starts_with('-') && !digits.is_empty();
    let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit());
    is_whole.then_some((negative, digits))
}
