//! Times and durations as Go writes, reads and adds them.

pub(crate) mod duration;
mod format;
mod layout;
mod parse;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, ZonedDateTime};

pub(crate) use format::format;
pub(crate) use parse::parse;

use crate::error::Fault;

pub(crate) const RFC_3339: &str = "2006-01-02T15:04:05.999999999Z07:00";

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = [
    "Sunday",
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
];

pub(crate) fn month_name(time: &ZonedDateTime) -> &'static str {
    MONTHS[usize::from(time.month().unsigned_abs()) - 1]
}

pub(crate) fn weekday_name(time: &ZonedDateTime) -> &'static str {
    WEEKDAYS[usize::from(time.weekday().to_sunday_zero_offset().unsigned_abs())]
}

pub(crate) fn add(time: &ZonedDateTime, nanoseconds: i128) -> Result<ZonedDateTime, Fault> {
    SignedDuration::try_from_nanos_i128(nanoseconds)
        .and_then(|length| time.checked_add(length).ok())
        .ok_or_else(Fault::overflow)
}

/// Nanoseconds from `start` to `end`. As in Go, it saturates at about 292 years.
pub(crate) fn between(start: &ZonedDateTime, end: &ZonedDateTime) -> i64 {
    let nanoseconds = end.duration_since(start).as_nanos();
    i64::try_from(nanoseconds).unwrap_or(if nanoseconds < 0 { i64::MIN } else { i64::MAX })
}

/// The instant of a clock reading. One that a change of offset skips or repeats gets the offset
/// that Go picks: the one in force when it is first read as UTC and then corrected once.
pub(crate) fn resolve(clock: DateTime, zone: &TimeZone) -> Result<ZonedDateTime, jiff::Error> {
    let guess = zone.to_offset(TimeZone::UTC.to_timestamp(clock)?);
    let offset = zone.to_offset(guess.to_timestamp(clock)?);
    Ok(offset.to_timestamp(clock)?.to_zoned_datetime(zone.clone()))
}
