//! iCalendar's way to write a time.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{AmbiguousOffset, TimeZone};

pub(super) struct Moment {
    pub(super) clock: DateTime,
    pub(super) zone: TimeZone,
    /// It was written with no time of day, and stands for midnight.
    pub(super) is_date: bool,
}

impl Moment {
    /// `zone` is for a text that names none.
    pub(super) fn parse(text: &str, zone: &TimeZone) -> Result<Self, String> {
        let malformed = || {
            format!(
                "`{text}` is not a time such as 20300107T090000Z or TZID=Europe/Paris:20300107T090000"
            )
        };
        let (zone, digits) = match (text.strip_prefix("TZID="), text.strip_suffix('Z')) {
            (Some(rest), _) => {
                let (name, digits) = rest.split_once(':').ok_or_else(malformed)?;
                let zone = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown());
                let unknown = || format!("this machine knows no time zone `{name}`");
                (zone.ok_or_else(unknown)?, digits)
            }
            (None, Some(digits)) => (TimeZone::UTC, digits),
            (None, None) => (zone.clone(), text),
        };
        let (date, time) = digits.split_once('T').unwrap_or((digits, "000000"));
        let is_digits =
            |text: &str, count| text.len() == count && text.bytes().all(|it| it.is_ascii_digit());
        if !is_digits(date, 8) || !is_digits(time, 6) {
            return Err(malformed());
        }
        let date = Date::strptime("%Y%m%d", date).map_err(|_| malformed())?;
        let time = Time::strptime("%H%M%S", time).map_err(|_| malformed())?;
        Ok(Self {
            clock: date.to_datetime(time),
            zone,
            is_date: !digits.contains('T'),
        })
    }

    pub(super) fn instant(&self) -> Timestamp {
        instant(&self.zone, self.clock)
    }

    pub(super) fn on_clock_of(&self, zone: &TimeZone) -> DateTime {
        if self.zone == *zone {
            return self.clock;
        }
        zone.to_datetime(self.instant())
    }
}

/// When the clocks of `zone` first show `clock`, or jump over it. This keeps times in their order.
pub(super) fn instant(zone: &TimeZone, clock: DateTime) -> Timestamp {
    let ambiguous = zone.to_ambiguous_timestamp(clock);
    let earlier = ambiguous.earlier().unwrap_or(Timestamp::MAX);
    match ambiguous.offset() {
        AmbiguousOffset::Gap { .. } => {
            let jump = zone.following(earlier).next();
            jump.map_or(earlier, |jump| jump.timestamp())
        }
        _ => earlier,
    }
}
