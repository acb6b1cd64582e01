//! Writes a time in a Go layout.

use jiff::ZonedDateTime;

use super::layout::{Field, Padding, Piece, pieces};
use super::{month_name, weekday_name};

pub(crate) fn format(time: &ZonedDateTime, layout: &str) -> String {
    pieces(layout).map(|piece| write(time, piece)).collect()
}

fn write(time: &ZonedDateTime, piece: Piece) -> String {
    let name = |name: &str, short| if short { &name[..3] } else { name }.to_owned();
    match piece {
        Piece::Literal(character) => character.to_string(),
        Piece::Number(field, padding) => {
            let number = read(time, field);
            let width = field.width() + usize::from(number < 0);
            match padding {
                Padding::None => number.to_string(),
                Padding::Zeros => format!("{number:0width$}"),
                Padding::Spaces => format!("{number:width$}"),
            }
        }
        Piece::MonthName { short } => name(month_name(time), short),
        Piece::WeekdayName { short } => name(weekday_name(time), short),
        Piece::Meridiem { upper } => {
            let meridiem = if time.hour() < 12 { "am" } else { "pm" };
            if upper {
                meridiem.to_uppercase()
            } else {
                meridiem.to_owned()
            }
        }
        Piece::ZoneName => match time.time_zone().to_fixed_offset() {
            Ok(fixed) if !fixed.is_zero() => offset(time, false, 2),
            _ => time
                .time_zone()
                .to_offset_info(time.timestamp())
                .abbreviation()
                .to_owned(),
        },
        Piece::Offset { zulu: true, .. } if time.offset().is_zero() => "Z".to_owned(),
        Piece::Offset { colons, parts, .. } => offset(time, colons, parts),
        Piece::Fraction {
            separator,
            digits,
            trimmed,
        } => {
            let mut fraction = format!("{separator}{:09}", time.subsec_nanosecond());
            fraction.truncate(digits + 1);
            if trimmed {
                fraction
                    .trim_end_matches('0')
                    .trim_end_matches(separator)
                    .to_owned()
            } else {
                fraction
            }
        }
    }
}

fn read(time: &ZonedDateTime, field: Field) -> i16 {
    match field {
        Field::Year => time.year(),
        Field::ShortYear => time.year().max(0) % 100,
        Field::Month => time.month().into(),
        Field::Day => time.day().into(),
        Field::YearDay => time.day_of_year(),
        Field::Hour => time.hour().into(),
        Field::Hour12 => ((time.hour() + 11) % 12 + 1).into(),
        Field::Minute => time.minute().into(),
        Field::Second => time.second().into(),
    }
}

fn offset(time: &ZonedDateTime, colons: bool, parts: usize) -> String {
    let sign = if time.offset().is_negative() {
        "-"
    } else {
        "+"
    };
    let seconds = time.offset().seconds().abs();
    let numbers =
        [seconds / 3600, seconds / 60 % 60, seconds % 60].map(|number| format!("{number:02}"));
    sign.to_owned() + &numbers[..parts].join(if colons { ":" } else { "" })
}
