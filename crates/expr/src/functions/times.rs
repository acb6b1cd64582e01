//! Times and durations, with the methods of Go's `time` package.
//!
//! The local zone is UTC, so a result does not depend on the machine.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, ZonedDateTime};

use super::{Answer, Arguments, Function, builds};
use crate::error::Fault;
use crate::time::duration::{self, HOUR, MICROSECOND, MILLISECOND, MINUTE, SECOND};
use crate::{Value, print, time};

/// Tried in turn by `date()` without a layout.
const USUAL_LAYOUTS: [&str; 7] = [
    "2006-01-02",
    "15:04:05",
    "2006-01-02 15:04:05",
    "2006-01-02T15:04:05Z07:00",
    "02 Jan 06 15:04 MST",
    "Monday, 02-Jan-06 15:04:05 MST",
    "Mon, 02 Jan 2006 15:04:05 MST",
];

/// Nanoseconds from Go's zero time, the start of the year 1, to 1970.
const ZERO_TO_UNIX: i128 = 62_135_596_800 * SECOND as i128;

pub(super) const FUNCTIONS: &[Function] = &[
    builds("now", 0..=0, |args| Ok(args.host.now().into())),
    builds("date", 1..=3, date),
    builds("duration", 1..=1, |args| {
        duration::parse(args.text(0)?).map(Value::Duration)
    }),
    builds("timezone", 1..=1, |args| {
        zone(args.text(0)?).map(Value::TimeZone)
    }),
];

const STRING: Function = builds("String", 0..=0, |args| {
    Ok(print::plain(args.value(0)).into())
});

pub(super) const NAME_METHODS: &[Function] = &[STRING];

pub(super) const TIME_METHODS: &[Function] = &[
    STRING,
    builds("Year", 0..=0, |args| int(this(args)?.year())),
    builds("Month", 0..=0, |args| {
        Ok(Value::Named(
            this(args)?.month(),
            time::month_name(this(args)?),
        ))
    }),
    builds("Day", 0..=0, |args| int(this(args)?.day())),
    builds("Hour", 0..=0, |args| int(this(args)?.hour())),
    builds("Minute", 0..=0, |args| int(this(args)?.minute())),
    builds("Second", 0..=0, |args| int(this(args)?.second())),
    builds("Nanosecond", 0..=0, |args| {
        int(this(args)?.subsec_nanosecond())
    }),
    builds("Weekday", 0..=0, weekday),
    builds("YearDay", 0..=0, |args| int(this(args)?.day_of_year())),
    builds("Unix", 0..=0, |args| unix(args, SECOND)),
    builds("UnixMilli", 0..=0, |args| unix(args, MILLISECOND)),
    builds("UnixMicro", 0..=0, |args| unix(args, MICROSECOND)),
    builds("UnixNano", 0..=0, |args| unix(args, 1)),
    builds("Format", 1..=1, |args| {
        Ok(time::format(this(args)?, layout(args, 1)?).into())
    }),
    builds("UTC", 0..=0, |args| Ok(this(args)?.timestamp().into())),
    builds("Local", 0..=0, |args| Ok(this(args)?.timestamp().into())),
    builds("In", 1..=1, in_zone),
    builds("Location", 0..=0, |args| {
        Ok(Value::TimeZone(this(args)?.time_zone().clone()))
    }),
    builds("Add", 1..=1, |args| {
        time::add(this(args)?, length(args, 1)?.into()).map(Value::from)
    }),
    builds("AddDate", 3..=3, add_date),
    builds("Sub", 1..=1, |args| {
        Ok(Value::Duration(time::between(
            instant(args, 1)?,
            this(args)?,
        )))
    }),
    builds("Before", 1..=1, |args| {
        Ok((this(args)? < instant(args, 1)?).into())
    }),
    builds("After", 1..=1, |args| {
        Ok((this(args)? > instant(args, 1)?).into())
    }),
    builds("Equal", 1..=1, |args| {
        Ok((this(args)? == instant(args, 1)?).into())
    }),
    builds("Compare", 1..=1, |args| {
        int(this(args)?.cmp(instant(args, 1)?) as i8)
    }),
    builds("IsZero", 0..=0, |args| {
        Ok((since_zero(this(args)?) == 0).into())
    }),
    builds("IsDST", 0..=0, is_daylight_saving),
    builds("Truncate", 1..=1, |args| round_time(args, false)),
    builds("Round", 1..=1, |args| round_time(args, true)),
];

pub(super) const DURATION_METHODS: &[Function] = &[
    STRING,
    builds("Hours", 0..=0, |args| fractional(args, HOUR)),
    builds("Minutes", 0..=0, |args| fractional(args, MINUTE)),
    builds("Seconds", 0..=0, |args| fractional(args, SECOND)),
    builds("Milliseconds", 0..=0, |args| {
        int(length(args, 0)? / MILLISECOND)
    }),
    builds("Microseconds", 0..=0, |args| {
        int(length(args, 0)? / MICROSECOND)
    }),
    builds("Nanoseconds", 0..=0, |args| int(length(args, 0)?)),
    builds("Abs", 0..=0, |args| {
        Ok(Value::Duration(length(args, 0)?.saturating_abs()))
    }),
    builds("Truncate", 1..=1, |args| round_duration(args, false)),
    builds("Round", 1..=1, |args| round_duration(args, true)),
];

fn this<'a>(args: &Arguments<'a>) -> Result<&'a ZonedDateTime, Fault> {
    instant(args, 0)
}

fn instant<'a>(args: &Arguments<'a>, position: usize) -> Result<&'a ZonedDateTime, Fault> {
    match args.value(position) {
        Value::Time(time) => Ok(time),
        _ => Err(args.mismatch(position, "a time")),
    }
}

fn length(args: &Arguments, position: usize) -> Result<i64, Fault> {
    match args.value(position) {
        Value::Duration(nanoseconds) | Value::Int(nanoseconds) => Ok(*nanoseconds),
        _ => Err(args.mismatch(position, "a duration")),
    }
}

/// A layout is read piece by piece, which costs far more than copying it.
fn layout<'a>(args: &Arguments<'a>, position: usize) -> Result<&'a str, Fault> {
    let layout = args.text(position)?;
    args.budget.spend_steps(layout.len())?;
    Ok(layout)
}

fn int(number: impl Into<i64>) -> Answer {
    Ok(Value::Int(number.into()))
}

fn zone(name: &str) -> Result<TimeZone, Fault> {
    match name {
        "" | "UTC" | "Local" => Ok(TimeZone::UTC),
        _ => (TimeZone::get(name).ok().filter(|zone| !zone.is_unknown())).ok_or_else(|| {
            Fault::new("unknown time zone; expected a name such as `Europe/Zurich`")
        }),
    }
}

fn date(args: &Arguments) -> Answer {
    let text = args.text(0)?;
    let zone = zone(args.optional(2, Arguments::text)?.unwrap_or_default())?;
    match args.optional(1, layout)? {
        Some(layout) => {
            time::parse(text, layout, &zone).ok_or("the string is not a date in that layout")
        }
        None => (USUAL_LAYOUTS
            .iter()
            .find_map(|layout| time::parse(text, layout, &zone)))
        .ok_or("the string is not a date in a usual layout; give its layout as a second argument"),
    }
    .map(Value::from)
    .map_err(Fault::new)
}

fn weekday(args: &Arguments) -> Answer {
    let time = this(args)?;
    Ok(Value::Named(
        time.weekday().to_sunday_zero_offset(),
        time::weekday_name(time),
    ))
}

fn unix(args: &Arguments, unit: i64) -> Answer {
    let count = this(args)?
        .timestamp()
        .as_nanosecond()
        .div_euclid(unit.into());
    i64::try_from(count)
        .map(Value::Int)
        .map_err(|_| Fault::overflow())
}

fn in_zone(args: &Arguments) -> Answer {
    match args.value(1) {
        Value::TimeZone(zone) => Ok(this(args)?.with_time_zone(zone.clone()).into()),
        _ => Err(args.mismatch(1, "a time zone")),
    }
}

fn is_daylight_saving(args: &Arguments) -> Answer {
    let time = this(args)?;
    Ok(time
        .time_zone()
        .to_offset_info(time.timestamp())
        .dst()
        .is_dst()
        .into())
}

/// Days past the end of a month spill into the next: a month after 31 October is 1 December.
fn add_date(args: &Arguments) -> Answer {
    let (time, years, months, days) = (this(args)?, args.int(1)?, args.int(2)?, args.int(3)?);
    let moved = || {
        let months = Span::new().try_months(years.saturating_mul(12).saturating_add(months))?;
        let days = Span::new().try_days(days.saturating_add(i64::from(time.day()) - 1))?;
        let date: Date = time
            .date()
            .first_of_month()
            .checked_add(months)?
            .checked_add(days)?;
        time::resolve(date.to_datetime(time.time()), time.time_zone())
    };
    moved().map(Value::from).map_err(|_| Fault::overflow())
}

fn since_zero(time: &ZonedDateTime) -> i128 {
    time.timestamp().as_nanosecond() + ZERO_TO_UNIX
}

/// What to add to `amount` to reach a multiple of `unit`: the one below, or else the nearest.
fn adjustment(amount: i128, unit: i64, to_nearest: bool) -> i128 {
    let unit = i128::from(unit.max(1));
    let excess = amount.rem_euclid(unit);
    if to_nearest && excess * 2 >= unit {
        unit - excess
    } else {
        -excess
    }
}

fn round_time(args: &Arguments, to_nearest: bool) -> Answer {
    let time = this(args)?;
    time::add(
        time,
        adjustment(since_zero(time), length(args, 1)?, to_nearest),
    )
    .map(Value::from)
}

fn round_duration(args: &Arguments, to_nearest: bool) -> Answer {
    let amount = i128::from(length(args, 0)?);
    let rounded = amount + amount.signum() * adjustment(amount.abs(), length(args, 1)?, to_nearest);
    i64::try_from(rounded)
        .map(Value::Duration)
        .map_err(|_| Fault::overflow())
}

fn fractional(args: &Arguments, unit: i64) -> Answer {
    let amount = length(args, 0)?;
    Ok(Value::Float(
        (amount / unit) as f64 + (amount % unit) as f64 / unit as f64,
    ))
}
