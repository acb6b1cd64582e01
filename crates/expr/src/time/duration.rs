//! Durations such as `1h30m` or `1.5s`, held as nanoseconds.

use winnow::Parser;
use winnow::ascii::digit0;
use winnow::combinator::{alt, opt, preceded, repeat};

use crate::error::Fault;

pub(crate) const MICROSECOND: i64 = 1_000;
pub(crate) const MILLISECOND: i64 = 1_000 * MICROSECOND;
pub(crate) const SECOND: i64 = 1_000 * MILLISECOND;
pub(crate) const MINUTE: i64 = 60 * SECOND;
pub(crate) const HOUR: i64 = 60 * MINUTE;

pub(crate) fn parse(text: &str) -> Result<i64, Fault> {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let terms = repeat(1.., term).fold(|| 0, i128::saturating_add);
    let total = preceded(opt(alt(('-', '+'))), alt((terms, "0".value(0)))).parse(text).map_err(|_| {
        Fault::new("the string is not a duration such as `1h30m`; the units are ns, us, ms, s, m and h")
    })?;
    i64::try_from(sign * total).map_err(|_| Fault::overflow())
}

fn term(input: &mut &str) -> winnow::Result<i128> {
    let (whole, fraction) = (
        digit0,
        opt(preceded('.', digit0)).map(Option::unwrap_or_default),
    )
        .verify(|(whole, fraction): &(&str, &str)| !whole.is_empty() || !fraction.is_empty())
        .parse_next(input)?;
    let unit: i128 = alt((
        "ns".value(1),
        alt(("us", "\u{b5}s", "\u{3bc}s")).value(MICROSECOND),
        "ms".value(MILLISECOND),
        "s".value(SECOND),
        "m".value(MINUTE),
        "h".value(HOUR),
    ))
    .parse_next(input)?
    .into();
    let worth = |digit: u8| i128::from(digit - b'0') * unit;
    let whole = whole.bytes().fold(0_i128, |sum, digit| {
        sum.saturating_mul(10).saturating_add(worth(digit))
    });
    let fraction = fraction
        .bytes()
        .rfold(0, |sum, digit| (sum + worth(digit)) / 10);
    Ok(whole.saturating_add(fraction))
}

pub(crate) fn format(nanoseconds: i64) -> String {
    let sign = if nanoseconds < 0 { "-" } else { "" };
    let amount = i128::from(nanoseconds).abs();
    let [hour, minute, second] = [HOUR, MINUTE, SECOND].map(i128::from);
    let seconds = decimal(amount % minute, 9);
    match amount {
        0 => "0s".to_owned(),
        ..1_000 => format!("{sign}{amount}ns"),
        1_000..1_000_000 => format!("{sign}{}\u{b5}s", decimal(amount, 3)),
        _ if amount < second => format!("{sign}{}ms", decimal(amount, 6)),
        _ if amount < minute => format!("{sign}{seconds}s"),
        _ if amount < hour => format!("{sign}{}m{seconds}s", amount / minute),
        _ => format!(
            "{sign}{}h{}m{seconds}s",
            amount / hour,
            amount % hour / minute
        ),
    }
}

/// `amount` with its point moved left by `places`, and no trailing zeros.
fn decimal(amount: i128, places: u32) -> String {
    let unit = 10_i128.pow(places);
    let text = format!(
        "{}.{:0width$}",
        amount / unit,
        amount % unit,
        width = places as usize
    );
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
