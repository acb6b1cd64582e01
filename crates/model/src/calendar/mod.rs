//! When a promotion window is active: iCalendar times and recurrence rules (RFC 5545).
//!
//! A recurring window follows the wall clock of its zone at both ends, so that daylight saving
//! opens no gap between two that touch. Every question is answered from the period that holds the
//! time asked about, never by counting from the first occurrence, and within a [`Budget`].

mod moment;
mod recurrence;
mod rule;

use std::ops::Range;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use self::moment::{Moment, instant};
use self::recurrence::Recurrence;
use crate::data::{FieldPath, Problem};

#[derive(Clone, Debug)]
pub(crate) enum Schedule {
    Once(Range<Timestamp>),
    Recurring {
        starts: Box<Recurrence>,
        /// On the wall clock.
        length: SignedDuration,
        zone: TimeZone,
    },
}

/// How many more days and times of day may be looked at.
pub(crate) struct Budget(usize);

#[derive(Debug, thiserror::Error)]
#[error("its rule takes too long to evaluate")]
pub(crate) struct Exhausted;

impl Budget {
    pub(crate) fn new() -> Self {
        Self(200_000)
    }

    fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        self.0 = self.0.checked_sub(steps).ok_or(Exhausted)?;
        Ok(())
    }
}

impl Schedule {
    /// An empty text is an absent field. Without a rule, that end is open.
    pub(crate) fn parse(dtstart: &str, dtend: &str, rrule: &str) -> Result<Self, Problem> {
        let fault = |field, message: &str| Problem::new(&FieldPath::of(field), message);
        let read = |field, text: &str, zone: &TimeZone| {
            let moment = (!text.is_empty()).then(|| Moment::parse(text, zone));
            moment.transpose().map_err(|it| fault(field, &it))
        };
        let start = read("dtstart", dtstart, &TimeZone::UTC)?;
        let zone = start.as_ref().map_or(TimeZone::UTC, |it| it.zone.clone());
        let end = read("dtend", dtend, &zone)?;
        let first = start.as_ref().map_or(Timestamp::MIN, Moment::instant)
            ..end.as_ref().map_or(Timestamp::MAX, Moment::instant);
        if first.is_empty() {
            return Err(fault("dtend", "`dtend` must be later than `dtstart`"));
        }
        if rrule.is_empty() {
            return Ok(Self::Once(first));
        }
        let (Some(start), Some(end)) = (start, end) else {
            let message = "`rrule` needs `dtstart` and `dtend`, which give the first occurrence";
            return Err(fault("rrule", message));
        };
        let starts = Recurrence::parse(rrule, &start).map_err(|it| fault("rrule", &it))?;
        Ok(Self::Recurring {
            starts: starts.into(),
            length: end.on_clock_of(&zone).duration_since(start.clock),
            zone,
        })
    }

    /// The first occurrence that ends after `from`, if it starts no later than `to`.
    pub(crate) fn occurrence(
        &self,
        from: Timestamp,
        to: Timestamp,
        budget: &mut Budget,
    ) -> Result<Option<Range<Timestamp>>, Exhausted> {
        budget.spend(1)?;
        let found = match self {
            Self::Once(only) => Some(only.clone()).filter(|only| only.end > from),
            Self::Recurring {
                starts,
                length,
                zone,
            } => {
                let span =
                    |start| instant(zone, start)..instant(zone, start.saturating_add(*length));
                let earliest = zone.to_datetime(from).saturating_sub(*length);
                // When the clocks have gone back, an occurrence under way can start later than they show.
                let latest = zone
                    .to_datetime(to)
                    .saturating_add(SignedDuration::from_hours(24));
                let is_wanted = |start| {
                    let span = span(start);
                    span.end > from && !span.is_empty()
                };
                starts.find(earliest, latest, budget, is_wanted)?.map(span)
            }
        };
        Ok(found.filter(|found| found.start <= to))
    }
}

#[cfg(test)]
mod tests;
