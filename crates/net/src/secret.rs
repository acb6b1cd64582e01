//! Secrets, and their removal from text.
//!
//! Making a [`Secret`] is what teaches [`redact`] its value, so no caller has to pass secrets along
//! to the place where text is printed or stored. It teaches it within the thread's [`Scope`].

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::Scope;
use crate::userinfo::url_passwords;

const MASK: &str = "***";

/// Anything shorter turns up in ordinary text, which masking would garble.
const SHORTEST: usize = 4;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

static KNOWN: Mutex<BTreeMap<Scope, BTreeMap<Arc<str>, Known>>> = Mutex::new(BTreeMap::new());

struct Known {
    spellings: BTreeSet<String>,
    for_good: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Secret {
    value: Arc<str>,
    /// For a token: a digest of the credential that it was issued to.
    issued_to: Option<Arc<str>>,
}

impl Secret {
    /// From here on, [`redact`] masks `value`.
    pub fn new(value: impl Into<String>) -> Self {
        Self::register(&value.into(), true)
    }

    /// Is forgotten some time after its last clone is dropped, so that tokens which are renewed
    /// every few minutes do not pile up.
    pub fn short_lived(value: &str) -> Self {
        Self::register(value, false)
    }

    pub fn expose(&self) -> &str {
        &self.value
    }

    pub(crate) fn issued_to(self, credential: &str) -> Self {
        Self {
            issued_to: Some(credential.into()),
            ..self
        }
    }

    /// What stays the same when a token is renewed, so that its caches stay in use.
    pub(crate) fn lasting_part(&self) -> &str {
        self.issued_to.as_ref().unwrap_or(&self.value)
    }

    fn register(value: &str, for_good: bool) -> Self {
        let mut scopes = KNOWN.lock();
        let all = scopes.entry(Scope::current()).or_default();
        all.retain(|value, known| known.for_good || Arc::strong_count(value) > 1);
        let entry = all.entry(value.into());
        let secret = Self {
            value: Arc::clone(entry.key()),
            issued_to: None,
        };
        let known = entry.or_insert_with(|| Known {
            spellings: spellings(value),
            for_good,
        });
        known.for_good |= for_good;
        secret
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

/// Masks every secret, however it is spelled, and the passwords in URLs.
pub fn redact(text: &str) -> String {
    redact_also(text, [])
}

/// Masks `values` too, in this text alone. It is for one that may quote what an earlier run sent.
pub fn redact_also<'a>(text: &str, values: impl IntoIterator<Item = &'a str>) -> String {
    let more: Vec<_> = values.into_iter().flat_map(spellings).collect();
    redact_where(text, &more, Scope::masks)
}

/// Masks no project's secrets outside its scope. It is for a text that repeats a caller's own
/// words, where a mask would confirm a guess.
pub fn redact_own(text: &str) -> String {
    redact_where(text, &[], Scope::eq)
}

fn redact_where(text: &str, more: &[String], counts: fn(&Scope, &Scope) -> bool) -> String {
    let (mut found, current) = (url_passwords(text), Scope::current());
    let scopes = KNOWN.lock();
    let all = (scopes.iter().filter(|it| counts(&current, it.0))).flat_map(|it| it.1.values());
    for spelling in all.flat_map(|known| &known.spellings).chain(more) {
        let matches = text.match_indices(spelling.as_str());
        found.extend(matches.map(|(at, _)| at..at + spelling.len()));
    }
    mask(text, found)
}

/// The secrets that `text` holds, however they are spelled.
pub fn secrets_in(text: &str) -> Vec<Secret> {
    let current = Scope::current();
    let scopes = KNOWN.lock();
    (scopes.iter().filter(|it| current.masks(it.0)))
        .flat_map(|it| it.1)
        .filter(|(_, known)| known.spellings.iter().any(|it| text.contains(it)))
        .map(|(value, _)| Secret {
            value: Arc::clone(value),
            issued_to: None,
        })
        .collect()
}

/// Overlapping ranges become one mask; replacing them in turn would leave parts of the later ones.
pub(crate) fn mask(text: &str, mut ranges: Vec<Range<usize>>) -> String {
    ranges.sort_by_key(|range| range.start);
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for range in ranges {
        if range.start >= done {
            masked.push_str(&text[done..range.start]);
            masked.push_str(MASK);
        }
        done = done.max(range.end);
    }
    masked + &text[done..]
}

fn spellings(value: &str) -> BTreeSet<String> {
    let mut spellings = BTreeSet::new();
    // A value read from a file often ends in a newline that its users drop.
    for value in [value, value.trim()] {
        if value.trim().len() < SHORTEST {
            break;
        }
        let percent = utf8_percent_encode(value, RESERVED).to_string();
        let json = serde_json::Value::from(value).to_string();
        spellings.extend([
            value.to_owned(),
            value.replace('\'', "''"),
            json[1..json.len() - 1].to_owned(),
            percent.replace("%20", "+"),
            percent,
            BASE64_STANDARD.encode(value),
            BASE64_STANDARD_NO_PAD.encode(value),
            BASE64_URL_SAFE_NO_PAD.encode(value),
        ]);
        spellings.extend((0..3).filter_map(|offset| embedded_base64(value, offset)));
    }
    let lines = value.lines().map(str::trim);
    spellings.extend(lines.filter(|line| line.len() >= SHORTEST).map(Into::into));
    spellings
}

/// The characters that `value` alone decides when it starts `offset` bytes into a base64 group,
/// as a password does in an encoded `user:password`.
fn embedded_base64(value: &str, offset: usize) -> Option<String> {
    let encoded = BASE64_STANDARD.encode(" ".repeat(offset) + value);
    let own = encoded.get((offset * 8).div_ceil(6)..(offset + value.len()) * 8 / 6)?;
    (own.len() >= 2 * SHORTEST).then(|| own.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_in_every_spelling_even_after_it_is_dropped() {
        assert_eq!(format!("{:?}", Secret::new("s3 \"cr\"/é??>\n")), "***");
        Secret::new("another one");
        for spelling in [
            "s3 \"cr\"/é??>",
            r#"s3 \"cr\"/é??>\n"#,
            "s3%20%22cr%22%2F%C3%A9%3F%3F%3E",
            "s3+%22cr%22%2F%C3%A9%3F%3F%3E",
            &BASE64_STANDARD.encode("s3 \"cr\"/é??>\n"),
            &BASE64_URL_SAFE_NO_PAD.encode("s3 \"cr\"/é??>"),
        ] {
            assert_eq!(redact(&format!("got {spelling}.")), "got ***.");
        }
    }

    #[test]
    fn a_password_is_masked_inside_a_basic_header_whatever_the_user() {
        Secret::new("correct-horse-battery");
        for (user, masked) in [
            ("a", "YTp***k="),
            ("an", "YW46***"),
            ("ann", "YW5uOm***Q=="),
        ] {
            let header = BASE64_STANDARD.encode(format!("{user}:correct-horse-battery"));
            assert_eq!(redact(&header), masked);
        }
    }

    #[test]
    fn each_line_of_a_key_is_masked_by_itself() {
        Secret::new("b3BlbnNzaC1rZXk\r\nQyNTUxOQAAACD\r\n=\r\n");
        assert_eq!(redact("  QyNTUxOQAAACD = b3BlbnNzaC1rZXk"), "  *** = ***");
    }

    #[test]
    fn overlapping_secrets_leave_nothing_of_each_other() {
        Secret::new("alpha-beta");
        Secret::new("beta-gamma");
        let text = "alpha-beta-gamma at https://u:unregistered@h";
        assert_eq!(redact(text), "*** at https://u:***@h");
    }

    #[test]
    fn very_short_values_do_not_garble_text() {
        for value in ["", "the", "     "] {
            Secret::new(value);
        }
        assert_eq!(redact("the     end dGhl"), "the     end dGhl");
    }

    #[test]
    fn a_short_lived_secret_is_masked_while_it_is_held() {
        let token = Secret::short_lived("passing-token");
        Secret::short_lived("a later token");
        assert_eq!(redact("passing-token"), "***");
        drop(token);
        Secret::short_lived("a later token");
        assert_eq!(redact("passing-token"), "passing-token");
    }
}
