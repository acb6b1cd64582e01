//! The times on a wall clock that a rule gives.
//!
//! The calendar is cut into periods: years, months, weeks, or for any shorter frequency days. A
//! period's times are those of its days that pass the rule, each with every time of day.

use std::collections::BTreeSet;

use jiff::civil::{Date, DateTime, Time};

use super::moment::Moment;
use super::rule::{Frequency, Rule};
use super::{Budget, Exhausted};

#[derive(Clone, Debug)]
pub(crate) struct Recurrence {
    rule: Rule,
    first: DateTime,
    last: DateTime,
    /// In order.
    times: Vec<Time>,
}

impl Recurrence {
    pub(super) fn parse(text: &str, start: &Moment) -> Result<Self, String> {
        let (mut rule, first) = (Rule::parse(text, &start.zone)?, start.clock);
        // What the rule leaves open is as in the first occurrence.
        if rule.month_days.is_empty() && rule.year_days.is_empty() && rule.weekdays.is_empty() {
            if rule.frequency == Frequency::Weekly {
                rule.weekdays.insert((first.weekday(), 0));
            }
            if rule.frequency >= Frequency::Monthly {
                rule.month_days.insert(first.day().into());
            }
            if rule.frequency == Frequency::Yearly && rule.months.is_empty() {
                rule.months.insert(first.month().into());
            }
        }
        let mut recurrence = Self {
            times: times_of_day(&rule, first.time()),
            last: rule.until.unwrap_or(DateTime::MAX),
            first,
            rule,
        };
        // Counted once, so that later questions need not begin at the beginning.
        let mut left = recurrence.rule.count.unwrap_or(1);
        let is_last = |_| {
            left -= 1;
            left == 0
        };
        let found = recurrence.find(first, DateTime::MAX, &mut Budget::new(), is_last);
        match (recurrence.rule.count, found) {
            (None, Ok(Some(_))) => {}
            (Some(_), Ok(Some(last))) => recurrence.last = last,
            (Some(2..), _) => return Err("it takes too long to reach COUNT; use UNTIL".to_owned()),
            _ => return Err("the rule gives no time at or after `dtstart`".to_owned()),
        }
        Ok(recurrence)
    }

    /// Shows `is_wanted` the times from `from` to `to` in order, until it takes one.
    pub(super) fn find(
        &self,
        from: DateTime,
        to: DateTime,
        budget: &mut Budget,
        mut is_wanted: impl FnMut(DateTime) -> bool,
    ) -> Result<Option<DateTime>, Exhausted> {
        let (from, to) = (from.max(self.first), to.min(self.last));
        let mut next = Some(from.date());
        while let Some(day) = next.filter(|day| *day <= to.date()) {
            let (number, mut days) = self.period(day);
            budget.spend(days.len())?;
            next = days.last().and_then(|last| last.tomorrow().ok());
            if number % self.rule.interval != 0 {
                continue;
            }
            days.retain(|day| self.passes(*day));
            budget.spend(self.rule.positions.len())?;
            for time in self.times_among(&days, from) {
                budget.spend(1)?;
                if time > to {
                    return Ok(None);
                }
                if self.is_in_step(time) && is_wanted(time) {
                    return Ok(Some(time));
                }
            }
        }
        Ok(None)
    }

    /// The period that holds `day`: its number, counted from the first occurrence's, and its days.
    fn period(&self, day: Date) -> (i64, Vec<Date>) {
        let first = self.first.date();
        let years = i64::from(day.year() - first.year());
        let days = day.duration_since(first).as_hours() / 24;
        let (number, start, length) = match self.rule.frequency {
            Frequency::Yearly => (years, day.first_of_year(), day.days_in_year()),
            Frequency::Monthly => {
                let months = years * 12 + i64::from(day.month() - first.month());
                (months, day.first_of_month(), day.days_in_month().into())
            }
            Frequency::Weekly => {
                let into_week = |day: Date| i64::from(day.weekday().since(self.rule.week_start));
                let start = day.saturating_sub(jiff::Span::new().days(into_week(day)));
                ((days + into_week(first)) / 7, start, 7)
            }
            Frequency::Daily => (days, day, 1),
            Frequency::Hourly | Frequency::Minutely => (0, day, 1),
        };
        let all = std::iter::successors(Some(start), |day| day.tomorrow().ok());
        (number, all.take(length.unsigned_abs().into()).collect())
    }

    fn passes(&self, day: Date) -> bool {
        let rule = &self.rule;
        // A day's place, counted from the start and from the end.
        let places = |place: i16, length: i16| [place, place - length - 1].map(i64::from);
        let in_month = places(day.day().into(), day.days_in_month().into());
        let in_year = places(day.day_of_year(), day.days_in_year());
        let is_among = |listed: &BTreeSet<i64>, places: &[i64]| {
            listed.is_empty() || places.iter().any(|place| listed.contains(place))
        };
        let [forward, backward] = match rule.frequency {
            Frequency::Yearly if rule.months.is_empty() => in_year,
            _ => in_month,
        };
        let is_listed = |place| rule.weekdays.contains(&(day.weekday(), place));
        let among_its_like = [0, (forward + 6) / 7, (backward - 6) / 7];

        is_among(&rule.months, &[day.month().into()])
            && is_among(&rule.month_days, &in_month)
            && is_among(&rule.year_days, &in_year)
            && (rule.weekdays.is_empty() || among_its_like.into_iter().any(is_listed))
    }

    /// The times of one period's `days` that BYSETPOS leaves, starting at `from`.
    fn times_among<'a>(
        &'a self,
        days: &'a [Date],
        from: DateTime,
    ) -> impl Iterator<Item = DateTime> + 'a {
        let (a_day, total) = (self.times.len(), days.len() * self.times.len());
        let mut passed = days.partition_point(|day| *day < from.date()) * a_day;
        if days.contains(&from.date()) {
            passed += self.times.partition_point(|time| *time < from.time());
        }
        let index = |position: &i64| {
            let distance = usize::try_from(position.unsigned_abs()).ok()?;
            match position {
                1.. => Some(distance - 1),
                _ => total.checked_sub(distance),
            }
        };
        let mut picked: BTreeSet<_> = self.rule.positions.iter().filter_map(index).collect();
        picked.retain(|index| (passed..total).contains(index));
        let all = self.rule.positions.is_empty().then_some(passed..total);
        (all.into_iter().flatten().chain(picked))
            .map(move |index| days[index / a_day].to_datetime(self.times[index % a_day]))
    }

    /// INTERVAL, for the frequencies that are shorter than a period.
    fn is_in_step(&self, time: DateTime) -> bool {
        let unit = match self.rule.frequency {
            Frequency::Hourly => 3600,
            Frequency::Minutely => 60,
            _ => return true,
        };
        let midnight = self.first.start_of_day();
        let units = |time: DateTime| time.duration_since(midnight).as_secs() / unit;
        (units(time) - units(self.first)) % self.rule.interval == 0
    }
}

fn times_of_day(rule: &Rule, first: Time) -> Vec<Time> {
    let values = |listed: &BTreeSet<i64>, unit, count: i8, own: i8| -> Vec<i8> {
        let is_taken = |value: &i8| match listed.is_empty() {
            true => rule.frequency <= unit || *value == own,
            false => listed.contains(&i64::from(*value)),
        };
        (0..count).filter(is_taken).collect()
    };
    let hours = values(&rule.hours, Frequency::Hourly, 24, first.hour());
    let minutes = values(&rule.minutes, Frequency::Minutely, 60, first.minute());
    let second = (rule.second.and_then(|it| it.try_into().ok())).unwrap_or(first.second());
    let of_hour = |hour: i8| (minutes.iter()).flat_map(move |it| Time::new(hour, *it, second, 0));
    hours.into_iter().flat_map(of_hour).collect()
}
