//! Reads a time in a Go layout. What the layout leaves out is zero, or one where zero cannot be.

use jiff::ZonedDateTime;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};

use super::layout::{Field, Padding, Piece, pieces};
use super::{MONTHS, WEEKDAYS, resolve};

/// `zone` applies when the text names none.
pub(crate) fn parse(text: &str, layout: &str, zone: &TimeZone) -> Option<ZonedDateTime> {
    let mut reader = Reader {
        rest: text,
        ..Reader::default()
    };
    let mut pieces = pieces(layout).peekable();
    while let Some(piece) = pieces.next() {
        reader.read(piece)?;
        match (piece, pieces.peek()) {
            (_, Some(Piece::Fraction { .. })) => {}
            // A fraction may follow the seconds even if the layout shows none.
            (Piece::Number(Field::Second, _), _) => reader.fraction(None)?,
            (Piece::Literal(' '), _) => while pieces.next_if_eq(&piece).is_some() {},
            _ => {}
        }
    }
    if reader.rest.is_empty() {
        reader.finish(zone)
    } else {
        None
    }
}

#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    year: i16,
    month: Option<i8>,
    day: Option<i8>,
    year_day: Option<i16>,
    hour: i8,
    minute: i8,
    second: i8,
    nanosecond: i32,
    is_afternoon: Option<bool>,
    offset: Option<Offset>,
    zone_name: Option<&'a str>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, piece: Piece) -> Option<()> {
        match piece {
            Piece::Literal(' ') if self.rest.is_empty() => {}
            Piece::Literal(' ') => self.rest = self.rest.strip_prefix(' ')?.trim_start_matches(' '),
            Piece::Literal(character) => self.rest = self.rest.strip_prefix(character)?,
            Piece::Number(field, padding) => self.number(field, padding)?,
            Piece::MonthName { short } => self.month = Some(self.name(&MONTHS, short)? + 1),
            Piece::WeekdayName { short } => _ = self.name(&WEEKDAYS, short)?,
            Piece::Meridiem { upper } => {
                self.is_afternoon = match (self.take(2)?, upper) {
                    ("AM", true) | ("am", false) => Some(false),
                    ("PM", true) | ("pm", false) => Some(true),
                    _ => return None,
                };
            }
            Piece::ZoneName => self.zone_name()?,
            Piece::Offset { zulu: true, .. } if self.rest.starts_with('Z') => {
                self.take(1)?;
                self.zone_name = Some("UTC");
            }
            Piece::Offset { colons, parts, .. } => self.offset = Some(self.offset(colons, parts)?),
            Piece::Fraction {
                digits, trimmed, ..
            } => self.fraction((!trimmed).then_some(digits))?,
        }
        Some(())
    }

    fn take(&mut self, bytes: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(bytes)?;
        self.rest = rest;
        Some(taken)
    }

    fn digits(&mut self, least: usize, most: usize) -> Option<&'a str> {
        let count = self
            .rest
            .bytes()
            .take(most)
            .take_while(u8::is_ascii_digit)
            .count();
        self.take(count).filter(|_| count >= least)
    }

    fn number(&mut self, field: Field, padding: Padding) -> Option<()> {
        let width = field.width();
        if padding == Padding::Spaces {
            for _ in 1..width {
                self.rest = self.rest.strip_prefix(' ').unwrap_or(self.rest);
            }
        }
        let least = if padding == Padding::Zeros && field != Field::Hour {
            width
        } else {
            1
        };
        let number: i16 = self.digits(least, width)?.parse().ok()?;
        let small = i8::try_from(number).ok();
        match field {
            Field::Year => self.year = number,
            Field::ShortYear => self.year = number + if number >= 69 { 1900 } else { 2000 },
            Field::Month => self.month = small,
            Field::Day => self.day = small,
            Field::YearDay => self.year_day = Some(number),
            Field::Hour => self.hour = small?,
            Field::Hour12 => self.hour = small.filter(|hour| *hour <= 12)?,
            Field::Minute => self.minute = small?,
            Field::Second => self.second = small?,
        }
        Some(())
    }

    /// The position in `names` of the one that comes next.
    fn name(&mut self, names: &[&str], short: bool) -> Option<i8> {
        let (position, length) = names.iter().zip(0..).find_map(|(name, position)| {
            let name = if short { &name[..3] } else { name };
            self.rest
                .get(..name.len())?
                .eq_ignore_ascii_case(name)
                .then_some((position, name.len()))
        })?;
        self.take(length)?;
        Some(position)
    }

    /// A fraction of exactly `digits` digits, or else an optional one of any length.
    fn fraction(&mut self, digits: Option<usize>) -> Option<()> {
        let after_separator = self.rest.strip_prefix(['.', ',']);
        let Some(rest) =
            after_separator.filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        else {
            return digits.is_none().then_some(());
        };
        self.rest = rest;
        let fraction = self.digits(digits.unwrap_or(1), digits.unwrap_or(usize::MAX))?;
        self.nanosecond = format!("{fraction:0<9.9}").parse().ok()?;
        Some(())
    }

    fn offset(&mut self, colons: bool, parts: usize) -> Option<Offset> {
        let sign = match self.take(1)? {
            "+" => 1,
            "-" => -1,
            _ => return None,
        };
        let mut seconds = 0;
        for (unit, most) in [(3600, 24), (60, 60), (1, 60)].into_iter().take(parts) {
            if colons && unit != 3600 {
                self.rest = self.rest.strip_prefix(':')?;
            }
            seconds += unit
                * self
                    .digits(2, 2)?
                    .parse()
                    .ok()
                    .filter(|number: &i32| *number <= most)?;
        }
        Offset::from_seconds(sign * seconds).ok()
    }

    fn zone_name(&mut self) -> Option<()> {
        let length = self.rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let name = self.take(length)?;
        if length == 0 {
            let parts = if self
                .rest
                .get(3..4)
                .is_some_and(|next| next.parse::<u8>().is_ok())
            {
                2
            } else {
                1
            };
            self.offset = Some(self.offset(false, parts)?);
            return Some(());
        }
        self.zone_name = Some(name);
        (length == 3 || (matches!(length, 4 | 5) && name.ends_with('T'))).then_some(())
    }

    fn clock(&self) -> Option<DateTime> {
        let mut date = Date::new(self.year, self.month.unwrap_or(1), self.day.unwrap_or(1)).ok()?;
        if let Some(year_day) = self.year_day {
            date = date.with().day_of_year(year_day).build().ok()?;
            let agrees =
                |written: Option<i8>, actual| written.is_none_or(|written| written == actual);
            (agrees(self.month, date.month()) && agrees(self.day, date.day())).then_some(())?;
        }
        let hour = match (self.is_afternoon, self.hour) {
            (Some(true), hour @ ..12) => hour + 12,
            (Some(false), 12) => 0,
            (_, hour) => hour,
        };
        Some(date.to_datetime(Time::new(hour, self.minute, self.second, self.nanosecond).ok()?))
    }

    fn finish(&self, zone: &TimeZone) -> Option<ZonedDateTime> {
        let clock = self.clock()?;
        let local = resolve(clock, zone).ok()?;
        let written_zone = match (self.offset, self.zone_name) {
            (None, None) => return Some(local),
            (None, Some("UTC")) => TimeZone::UTC,
            (Some(offset), _) if offset == local.offset() => return Some(local),
            (Some(offset), _) => TimeZone::fixed(offset),
            (None, Some(name)) => match offset_named(name, &local) {
                Some(offset) => {
                    return Some(
                        offset
                            .to_timestamp(clock)
                            .ok()?
                            .to_zoned_datetime(zone.clone()),
                    );
                }
                // An abbreviation is ambiguous outside its zone: Go keeps the name and assumes UTC.
                None => TimeZone::posix(&format!("{name}0")).ok()?,
            },
        };
        resolve(clock, &written_zone).ok()
    }
}

/// The offset that the zone of `time` calls `name`, then or in the other season.
fn offset_named(name: &str, time: &ZonedDateTime) -> Option<Offset> {
    let (zone, instant) = (time.time_zone(), time.timestamp());
    let current = zone.to_offset_info(instant);
    if current.abbreviation() == name {
        return Some(current.offset());
    }
    let mut nearby = zone
        .preceding(instant)
        .take(2)
        .chain(zone.following(instant).take(1));
    Some(
        nearby
            .find(|change| change.abbreviation() == name)?
            .offset(),
    )
}
