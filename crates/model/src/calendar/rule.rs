//! Reads an RRULE. A part that is not understood is refused, since ignoring it would open a gate
//! at the wrong times.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use jiff::civil::{DateTime, Time, Weekday};
use jiff::tz::TimeZone;

use super::moment::Moment;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Frequency {
    Minutely,
    Hourly,
    Daily,
    Weekly,
    Monthly,
    Yearly,
}

/// An empty set is a part that was not given. Negative numbers count from the end.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub(super) frequency: Frequency,
    pub(super) interval: i64,
    pub(super) count: Option<i64>,
    pub(super) until: Option<DateTime>,
    pub(super) week_start: Weekday,
    pub(super) months: BTreeSet<i64>,
    pub(super) month_days: BTreeSet<i64>,
    pub(super) year_days: BTreeSet<i64>,
    /// Each with its place in the month or year, or with 0 for all of them.
    pub(super) weekdays: HashSet<(Weekday, i64)>,
    pub(super) hours: BTreeSet<i64>,
    pub(super) minutes: BTreeSet<i64>,
    pub(super) second: Option<i64>,
    pub(super) positions: BTreeSet<i64>,
}

impl Rule {
    pub(super) fn parse(text: &str, zone: &TimeZone) -> Result<Self, String> {
        let text = text.trim().to_ascii_uppercase();
        let mut rule = Self {
            frequency: Frequency::Daily,
            interval: 1,
            count: None,
            until: None,
            week_start: Weekday::Monday,
            months: BTreeSet::new(),
            month_days: BTreeSet::new(),
            year_days: BTreeSet::new(),
            weekdays: HashSet::new(),
            hours: BTreeSet::new(),
            minutes: BTreeSet::new(),
            second: None,
            positions: BTreeSet::new(),
        };
        let mut seen = HashSet::new();
        for part in (text.strip_prefix("RRULE:").unwrap_or(&text)).split_terminator(';') {
            let (name, value) = (part.split_once('='))
                .ok_or_else(|| format!("expected NAME=VALUE, found `{part}`"))?;
            if !seen.insert(name) {
                return Err(format!("{name} is given twice"));
            }
            (rule.set(name, value, zone)).map_err(|fault| format!("{name}: {fault}"))?;
        }
        if !seen.contains("FREQ") {
            return Err("a rule needs FREQ, as in FREQ=WEEKLY;BYDAY=MO,TU".to_owned());
        }
        rule.contradiction().map_or(Ok(rule), |it| Err(it.into()))
    }

    fn set(&mut self, name: &str, value: &str, zone: &TimeZone) -> Result<(), String> {
        let list = |range: RangeInclusive<i64>| -> Result<BTreeSet<_>, _> {
            let items = value.split(',');
            items.map(|item| number(item, range.clone())).collect()
        };
        match name {
            "FREQ" => self.frequency = frequency(value)?,
            "INTERVAL" => self.interval = number(value, 1..=1_000_000)?,
            "COUNT" => self.count = Some(number(value, 1..=1_000_000)?),
            "UNTIL" => {
                let last = Moment::parse(value, zone)?;
                self.until = Some(match last.is_date {
                    true => last.clock.date().to_datetime(Time::MAX),
                    false => last.on_clock_of(zone),
                });
            }
            "WKST" => self.week_start = weekday(value)?,
            "BYMONTH" => self.months = list(1..=12)?,
            "BYMONTHDAY" => self.month_days = list(-31..=31)?,
            "BYYEARDAY" => self.year_days = list(-366..=366)?,
            "BYDAY" => self.weekdays = value.split(',').map(nth_day).collect::<Result<_, _>>()?,
            "BYHOUR" => self.hours = list(0..=23)?,
            "BYMINUTE" => self.minutes = list(0..=59)?,
            "BYSECOND" => self.second = Some(number(value, 0..=59)?),
            "BYSETPOS" => self.positions = list(-366..=366)?,
            "BYWEEKNO" => return Err("it is not supported; use BYMONTH and BYDAY".to_owned()),
            _ => return Err("a rule has no such part".to_owned()),
        }
        Ok(())
    }

    fn contradiction(&self) -> Option<&'static str> {
        use Frequency::{Daily, Monthly, Weekly};
        let has_places = self.weekdays.iter().any(|(_, place)| *place != 0);
        let faults = [
            (
                self.count.is_some() && self.until.is_some(),
                "give only one of COUNT and UNTIL",
            ),
            (
                has_places && self.frequency < Monthly,
                "a number in BYDAY needs FREQ=MONTHLY or YEARLY",
            ),
            (
                !self.month_days.is_empty() && self.frequency == Weekly,
                "BYMONTHDAY does not go with FREQ=WEEKLY",
            ),
            (
                !self.positions.is_empty() && self.frequency < Daily,
                "BYSETPOS is not supported with FREQ=HOURLY or MINUTELY",
            ),
        ];
        (faults.into_iter()).find_map(|(is_so, fault)| is_so.then_some(fault))
    }
}

/// Where numbers may count from the end, there is no 0.
fn number(text: &str, range: RangeInclusive<i64>) -> Result<i64, String> {
    let (least, most) = (*range.start(), *range.end());
    let is_valid = |number: &i64| range.contains(number) && (*number != 0 || least == 0);
    (text.parse().ok().filter(is_valid)).ok_or_else(|| {
        let but = if least < 0 { " other than 0" } else { "" };
        format!("`{text}` is not a number from {least} to {most}{but}")
    })
}

fn frequency(text: &str) -> Result<Frequency, String> {
    Ok(match text {
        "MINUTELY" => Frequency::Minutely,
        "HOURLY" => Frequency::Hourly,
        "DAILY" => Frequency::Daily,
        "WEEKLY" => Frequency::Weekly,
        "MONTHLY" => Frequency::Monthly,
        "YEARLY" => Frequency::Yearly,
        _ => {
            let choices = "MINUTELY, HOURLY, DAILY, WEEKLY, MONTHLY and YEARLY";
            return Err(format!("`{text}` is none of {choices}"));
        }
    })
}

fn weekday(text: &str) -> Result<Weekday, String> {
    let names = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];
    (names.into_iter().zip(Weekday::Monday.cycle_forward()))
        .find_map(|(name, day)| (name == text).then_some(day))
        .ok_or_else(|| format!("`{text}` is none of {}", names.join(", ")))
}

/// Such as `FR`, `2TU` or `-1SU`.
fn nth_day(text: &str) -> Result<(Weekday, i64), String> {
    let letters = text.find(char::is_alphabetic).unwrap_or(0);
    Ok(match text.split_at(letters) {
        ("", day) => (weekday(day)?, 0),
        (place, day) => (weekday(day)?, number(place, -53..=53)?),
    })
}
