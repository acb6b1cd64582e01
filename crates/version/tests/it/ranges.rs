use serde_json::Value;
use towpath_version::{Range, Reason, Version};

fn matches(range: &str, version: &str) -> bool {
    Range::parse(range)
        .unwrap()
        .matches(&Version::parse(version).unwrap())
}

#[test]
fn ranges_select_what_helm_selects() {
    let cases: Value = serde_json::from_str(include_str!("../cases/semver.json")).unwrap();
    let versions = cases["versions"].as_array().unwrap();
    let ranges = cases["ranges"].as_array().unwrap();
    assert!(!ranges.is_empty());
    for case in ranges {
        let text = case["range"].as_str().unwrap();
        let selected = Range::parse(text).map_or(Value::Null, |range| {
            let is_selected = |version: &&Value| {
                range.matches(&Version::parse(version.as_str().unwrap()).unwrap())
            };
            versions.iter().filter(is_selected).cloned().collect()
        });
        assert_eq!(selected, case["matches"], "{text}");
    }
}

#[test]
fn a_prerelease_matches_only_the_alternative_that_names_one() {
    assert!(!matches("*", "1.0.0-rc.1"));
    assert!(matches("^1.0.0-0 || ^2", "1.5.0-rc.1"));
    assert!(!matches("^1.0.0-0 || ^2", "2.5.0-rc.1"));
}

#[test]
fn an_exact_version_matches_any_build_metadata() {
    assert!(matches("1.2.3", "1.2.3+build.7"));
    assert!(matches("1.2.3+a", "1.2.3+b"));
}

#[test]
fn a_bad_range_names_the_cause() {
    for (text, reason) in [
        ("", Reason::MissingVersion),
        (">=", Reason::MissingVersion),
        ("1 ||", Reason::MissingVersion),
        ("1,,2", Reason::MissingVersion),
        ("1 -", Reason::MissingVersion),
        (">1 - 2", Reason::OperatorOnSpan),
        (">=1<2", Reason::NotNumbers),
        ("1.x.é", Reason::NotNumbers),
        ("1.2.3.4", Reason::TooManyParts),
    ] {
        assert_eq!(Range::parse(text).unwrap_err().reason(), reason, "{text}");
    }
    assert_eq!(
        Range::parse("latest").unwrap_err().to_string(),
        "`latest` is not a version range: expected numbers separated by dots, as in `1.2.3`"
    );
}
