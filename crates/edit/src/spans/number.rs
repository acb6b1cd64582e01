//! Numbers from one format in another. A [`Value::Number`](crate::Value::Number) is spelled as in
//! YAML's core schema, which has the widest choice.

use super::Unfit;

/// The spelling that JSON, TOML and HCL share, with every digit kept.
pub(crate) fn decimal(text: &str) -> Result<String, Unfit> {
    let unfit = || format!("`{text}` is not a finite number");
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            let number = u128::from_str_radix(digits, radix).map_err(|_| unfit())?;
            return Ok(number.to_string());
        }
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (mantissa, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if !is_digits(whole) || !is_digits(fraction) || text.parse::<f64>().is_err() {
        return Err(unfit());
    }
    let whole = Some(whole.trim_start_matches('0')).filter(|digits| !digits.is_empty());
    let point = match fraction {
        "" if mantissa.ends_with('.') => ".0",
        "" => "",
        _ => ".",
    };
    let whole = whole.unwrap_or("0");
    Ok(format!("{sign}{whole}{point}{fraction}{exponent}"))
}
