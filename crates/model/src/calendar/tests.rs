use super::*;

/// The first occurrences from `from` on, each as `start/end` in UTC.
fn spans(schedule: &Schedule, from: &str, count: usize) -> Vec<String> {
    let next = |from| (schedule.occurrence(from, Timestamp::MAX, &mut Budget::new())).unwrap();
    let show = |time: Timestamp| time.strftime("%Y-%m-%d %H:%M").to_string();
    std::iter::successors(next(from.parse().unwrap()), |last| next(last.end))
        .take(count)
        .map(|span| format!("{}/{}", show(span.start), show(span.end)))
        .collect()
}

#[test]
fn rules_give_their_times() {
    // The first is a Tuesday.
    let cases = [
        ("FREQ=DAILY;INTERVAL=10", "01-01 01-11 01-21 01-31"),
        ("rrule:freq=weekly;count=2;", "01-01 01-08"),
        ("FREQ=DAILY;UNTIL=20300102", "01-01 01-02"),
        ("FREQ=DAILY;UNTIL=20300103T085959Z", "01-01 01-02"),
        ("FREQ=WEEKLY;BYDAY=MO,FR", "01-04 01-07 01-11 01-14"),
        (
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU",
            "01-01 01-06 01-15 01-20",
        ),
        (
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU;WKST=SU",
            "01-01 01-13 01-15 01-27",
        ),
        ("FREQ=MONTHLY;INTERVAL=3", "01-01 04-01 07-01 10-01"),
        ("FREQ=MONTHLY;BYMONTHDAY=31", "01-31 03-31 05-31 07-31"),
        ("FREQ=MONTHLY;BYMONTHDAY=-1", "01-31 02-28 03-31 04-30"),
        ("FREQ=MONTHLY;BYDAY=2TU,-1FR", "01-08 01-25 02-12 02-22"),
        (
            "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
            "01-31 02-28 03-29 04-30",
        ),
        (
            "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH",
            "11-28 11-27 11-25 11-24",
        ),
        ("FREQ=YEARLY;BYDAY=20MO;COUNT=1", "05-20"),
        ("FREQ=YEARLY;BYYEARDAY=60,-1", "03-01 12-31 03-01 12-31"),
        ("FREQ=HOURLY;INTERVAL=20", "01-01 01-02 01-03 01-03"),
    ];
    for (rule, expected) in cases {
        let schedule = Schedule::parse("20300101T090000Z", "20300101T100000Z", rule).unwrap();
        let found = spans(&schedule, "2000-01-01T00:00Z", 4);
        let days: Vec<_> = found.iter().map(|span| &span[5..10]).collect();
        assert_eq!(days.join(" "), expected, "{rule}");
    }
}

#[test]
fn both_ends_follow_the_wall_clock() {
    let daily = |start: &str, end: &str| {
        let start = format!("TZID=America/New_York:20300101T{start}00");
        Schedule::parse(&start, end, "FREQ=DAILY").unwrap()
    };
    // The clocks skip from 02:00 to 03:00 on 10 March, and show 01:00 twice on 3 November.
    let (spring, autumn) = ("2030-03-10T05:00Z", "2030-11-03T04:00Z");
    let whole_day = daily("0000", "20300102");
    let cases = [
        (&whole_day, spring, "2030-03-10 05:00/2030-03-11 04:00"),
        (&whole_day, autumn, "2030-11-03 04:00/2030-11-04 05:00"),
        (
            &daily("0230", "20300101T040000"),
            spring,
            "2030-03-10 07:00/2030-03-10 08:00",
        ),
        (
            &daily("0210", "20300101T025000"),
            spring,
            "2030-03-11 06:10/2030-03-11 06:50",
        ),
        (
            &daily("0130", "20300101T020000"),
            autumn,
            "2030-11-03 05:30/2030-11-03 07:00",
        ),
    ];
    for (schedule, from, expected) in cases {
        assert_eq!(spans(schedule, from, 1), [expected]);
    }
    let second_time_round = "2030-11-03T06:10Z".parse().unwrap();
    let found = cases[4]
        .0
        .occurrence(second_time_round, second_time_round, &mut Budget::new());
    assert!(found.unwrap().is_some());
}

#[test]
fn an_old_and_dense_rule_is_answered_from_the_present() {
    let schedule = Schedule::parse("00010101", "00010101T000030", "FREQ=MINUTELY").unwrap();
    let now = "9000-06-01T12:00:10Z".parse().unwrap();
    let found = schedule.occurrence(now, now, &mut Budget(10)).unwrap();
    assert_eq!(found.unwrap().end.to_string(), "9000-06-01T12:00:30Z");
}

#[test]
fn the_ends_of_the_calendar_are_no_trouble() {
    for frequency in ["MINUTELY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"] {
        let rule = format!("FREQ={frequency}");
        let schedule = Schedule::parse("00000101", "99991231T235959", &rule).unwrap();
        let at = |time| schedule.occurrence(time, time, &mut Budget::new());
        assert!(at(Timestamp::UNIX_EPOCH).unwrap().is_some());
        assert!(at(Timestamp::MIN).unwrap().is_none());
        assert!(!matches!(at(Timestamp::MAX), Ok(Some(_))));
    }
}

#[test]
fn faults_are_named() {
    let rules = [
        ("BYDAY=MO", "needs FREQ"),
        ("FREQ=SECONDLY", "`SECONDLY` is none of"),
        ("FREQ=DAILY;FREQ=DAILY", "given twice"),
        (
            "FREQ=DAILY;INTERVAL=0",
            "INTERVAL: `0` is not a number from 1",
        ),
        ("FREQ=DAILY;BYHOURS=9", "BYHOURS: a rule has no such part"),
        ("FREQ=DAILY;BYDAY=é", "is none of MO"),
        ("FREQ=DAILY;BYDAY=", "is none of MO"),
        ("FREQ=WEEKLY;BYDAY=1MO", "needs FREQ=MONTHLY"),
        ("FREQ=MONTHLY;BYMONTHDAY=0", "other than 0"),
        ("FREQ=DAILY;COUNT=1;UNTIL=20310101", "only one of"),
        ("FREQ=DAILY;UNTIL=20200101", "gives no time"),
        ("FREQ=MINUTELY;BYMONTH=2;BYMONTHDAY=30", "gives no time"),
        ("FREQ=MINUTELY;COUNT=1000000", "too long to reach COUNT"),
    ];
    for (rule, expected) in rules {
        let fault = Schedule::parse("20300101", "20300102", rule).unwrap_err();
        assert!(fault.message.contains(expected), "{rule}: {fault}");
    }
    let starts = [
        ("2030-01-01T09:00:00Z", "is not a time such as"),
        ("20290230", "is not a time such as"),
        (
            "TZID=Europe/Paris:20300101T090000Z",
            "is not a time such as",
        ),
        (
            "TZID=Mars/Olympus:20300101T090000",
            "no time zone `Mars/Olympus`",
        ),
        ("20300102", "must be later"),
        ("", "needs `dtstart` and `dtend`"),
    ];
    for (start, expected) in starts {
        let fault = Schedule::parse(start, "20300102", "FREQ=DAILY").unwrap_err();
        assert!(fault.message.contains(expected), "{start}: {fault}");
    }
}
