//! Outcomes as the JUnit XML that CI systems show: a suite for each test, a case for each Stage.

use towpath_net::redact;

use super::{Outcome, Status};

pub(super) fn report(outcomes: &[Outcome]) -> String {
    let mut sorted: Vec<_> = outcomes.iter().collect();
    sorted.sort_by_key(|outcome| &outcome.test);
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
    xml += &format!("<testsuites name=\"towpath\" {}>\n", totals(&sorted));
    for suite in sorted.chunk_by(|a, b| a.test == b.test) {
        let test = escape(&suite[0].test);
        xml += &format!("  <testsuite name=\"{test}\" {}>\n", totals(suite));
        for outcome in suite {
            let stage = escape(&outcome.stage);
            xml += &format!("    <testcase classname=\"{test}\" name=\"{stage}\"");
            xml += &match element(outcome) {
                None => "/>\n".to_owned(),
                Some(element) => format!(
                    ">\n      <{element} message=\"{}\">{}</{element}>\n    </testcase>\n",
                    escape(&outcome.summary()),
                    escape(&redact(&outcome.detail))
                ),
            };
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn element(outcome: &Outcome) -> Option<&'static str> {
    match outcome.status {
        Status::Errored => Some("error"),
        _ => outcome.has_failed().then_some("failure"),
    }
}

fn totals(outcomes: &[&Outcome]) -> String {
    let [failures, errors] = ["failure", "error"].map(|kind| {
        let found = outcomes.iter().filter(|it| element(it) == Some(kind));
        found.count()
    });
    let tests = outcomes.len();
    format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\"")
}

/// XML cannot hold most control characters even as references, so they are spelled out.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\n' | '\t' => escaped.push(character),
            '\u{fffe}' | '\u{ffff}' => escaped.extend(character.escape_default()),
            _ if character.is_control() => escaped.extend(character.escape_default()),
            _ => escaped.push(character),
        }
    }
    escaped
}
