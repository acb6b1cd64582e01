use towpath_version::{Reason, Version};

fn version(text: &str) -> Version {
    Version::parse(text).unwrap()
}

#[test]
fn lenient_parsing_fills_in_and_normalises() {
    for (text, canonical) in [
        ("v1", "1.0.0"),
        ("1.10", "1.10.0"),
        ("2024.01.05", "2024.1.5"),
        ("1.2-rc-1+001", "1.2.0-rc-1+001"),
        ("1+a-b", "1.0.0+a-b"),
    ] {
        assert_eq!(version(text).to_string(), canonical);
    }
    let full = version("v1.2.3-rc.1+b5");
    assert_eq!((full.major(), full.minor(), full.patch()), (1, 2, 3));
    assert_eq!((full.prerelease(), full.metadata()), ("rc.1", "b5"));
}

#[test]
fn strict_parsing_wants_three_parts_and_allows_a_leading_v() {
    assert_eq!(Version::parse_strict("v1.2.3"), Ok(version("1.2.3")));
    let reason = |text| Version::parse_strict(text).unwrap_err().reason();
    assert_eq!(reason("1.2"), Reason::TooFewParts);
    assert_eq!(reason("1-a.b.c"), Reason::TooFewParts);
    assert_eq!(reason("1.02.3"), Reason::LeadingZero);
}

#[test]
fn a_bad_version_names_the_cause() {
    for (text, reason) in [
        ("", Reason::NotNumbers),
        ("V1.2.3", Reason::NotNumbers),
        (" 1.2.3", Reason::NotNumbers),
        ("1.x", Reason::NotNumbers),
        ("1.2.3.4", Reason::TooManyParts),
        ("18446744073709551616", Reason::NumberTooLarge),
        ("1.2.3-01", Reason::LeadingZero),
        ("1.2.3-", Reason::Prerelease),
        ("1.2.3-a..b", Reason::Prerelease),
        ("1.2.3+a_b", Reason::Metadata),
        (&"0".repeat(257), Reason::TooLong(256)),
    ] {
        assert_eq!(Version::parse(text).unwrap_err().reason(), reason, "{text}");
    }
}

#[test]
fn precedence_follows_the_specification() {
    let ascending = [
        "1.0.0-9",
        "1.0.0-10",
        "1.0.0-1a",
        "1.0.0-alpha",
        "1.0.0-alpha.1",
        "1.0.0-alpha.beta",
        "1.0.0-beta.2",
        "1.0.0-beta.11",
        "1.0.0-rc10",
        "1.0.0-rc9",
        "1.0.0",
        "1.9.0",
        "1.10.0",
    ]
    .map(version);
    for (i, left) in ascending.iter().enumerate() {
        for (j, right) in ascending.iter().enumerate() {
            assert_eq!(left.precedence(right), i.cmp(&j), "{left} and {right}");
        }
    }
    assert!(version("1.0.0+a").precedence(&version("1.0.0+b")).is_eq());
}
