//! Credentials written inside URLs.
//!
//! These functions read text and not parsed URLs: they must work on prose and on broken URLs, and
//! leave every other byte as it was.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use crate::secret::mask;
use crate::{Auth, Secret};

/// The forges that take a token as the user also take it as the password, beside any name.
pub(crate) const TOKEN_USER: &str = "x-access-token";

const TOKEN_PREFIXES: [&str; 6] = ["ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-"];

/// Masks the password of every URL in `text`, and a token that stands in for a user name.
pub fn mask_url_passwords(text: &str) -> String {
    mask(text, url_passwords(text))
}

/// Moves the credentials out of an `http`, `https` or `oci` URL.
///
/// A user name alone stays, since it tells a credential helper which account is meant.
pub fn split_userinfo(url: &str) -> (String, Option<Auth>) {
    let unchanged = || (url.to_owned(), None);
    let Some((scheme, rest)) = url.split_once("://") else {
        return unchanged();
    };
    let Some(info) = Userinfo::find(rest).filter(|_| is_web(scheme)) else {
        return unchanged();
    };
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (username, password) = match info.password {
        None | Some("" | "x-oauth-basic") if is_token(info.user) => (TOKEN_USER, info.user),
        Some(password) => (info.user, password),
        None => return unchanged(),
    };
    let auth = Auth::Basic {
        username: decode(username),
        password: Secret::new(decode(password)),
    };
    (format!("{scheme}://{}", &rest[info.len + 1..]), Some(auth))
}

pub(crate) fn url_passwords(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut separators = text.match_indices("://").map(|(at, _)| at).peekable();
    while let Some(at) = separators.next() {
        let start = at + "://".len();
        // Looking no further than the next URL keeps the scan linear.
        let end = separators.peek().copied().unwrap_or(text.len());
        let Some(info) = Userinfo::find(&text[start..end]) else {
            continue;
        };
        let mut words = text[..at].rsplit(|c: char| !c.is_ascii_alphabetic());
        let password = info.password.unwrap_or_default();
        let only_a_user = matches!(password, "" | "x-oauth-basic");
        if only_a_user && words.next().is_some_and(is_web) && is_token(info.user) {
            found.push(start..start + info.len);
        } else if !password.is_empty() {
            found.push(start + info.len - password.len()..start + info.len);
        }
    }
    found
}

struct Userinfo<'a> {
    user: &'a str,
    password: Option<&'a str>,
    /// Up to the `@`.
    len: usize,
}

impl<'a> Userinfo<'a> {
    /// Reads the start of what follows `://`.
    fn find(rest: &'a str) -> Option<Self> {
        let mut words = rest.split(|c: char| c.is_whitespace() || "\"<>".contains(c));
        let word = words.next()?;
        let authority = word.split(['/', '?', '#']).next()?;
        let len = authority.rfind('@').or_else(|| {
            // A password with an unescaped `/` ends the authority early, on what is no port.
            let (host, port) = authority.split_once(':')?;
            let is_port = port.parse::<u16>().is_ok() || host.starts_with('[');
            word.find('@').filter(|_| !is_port)
        })?;
        let (user, password) = match word[..len].split_once(':') {
            Some((user, password)) => (user, Some(password)),
            None => (&word[..len], None),
        };
        Some(Self {
            user,
            password,
            len,
        })
    }
}

fn is_web(scheme: &str) -> bool {
    ["http", "https", "oci"].contains(&scheme.to_ascii_lowercase().as_str())
}

/// A known prefix, or a longer run of letters and digits than people put in a name.
fn is_token(user: &str) -> bool {
    let is_random = |run: &str| {
        let inner_capital = run.bytes().skip(1).any(|b| b.is_ascii_uppercase());
        run.len() >= 20 && (inner_capital || run.bytes().any(|b| b.is_ascii_digit()))
    };
    TOKEN_PREFIXES.iter().any(|prefix| user.starts_with(prefix))
        || user.split(['-', '_', '.', '%', '@']).any(is_random)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOKEN: &str = "3f9a1c0b7d2e48569a1c0b7d2e48563f9a1c0b7d";

    #[test]
    fn passwords_and_tokens_are_masked_wherever_a_url_stands() {
        for (text, masked) in [
            ("https://ann:pw@host/a", "https://ann:***@host/a"),
            ("ssh://ann:p@ss@host:22/a", "ssh://ann:***@host:22/a"),
            ("https://ann:a/b+c#d@host/a", "https://ann:***@host/a"),
            (
                "'oci://:é@h' or http://u:2@h",
                "'oci://:***@h' or http://u:***@h",
            ),
            ("git+https://ghp_abc@host", "git+https://***@host"),
            ("HTTPS://TOKEN@host", "HTTPS://***@host"),
            ("https://TOKEN:@host", "https://***@host"),
            ("https://TOKEN:x-oauth-basic@host", "https://***@host"),
        ] {
            assert_eq!(mask_url_passwords(&text.replace("TOKEN", TOKEN)), masked);
        }
    }

    #[test]
    fn other_at_signs_are_left_alone() {
        for text in [
            "ssh://git@host/a.git",
            "ssh://APKAEIBAERJR2EXAMPLE@host/a.git",
            "git@host:a/b.git",
            "https://my-long-organisation-2024@host/a",
            "oci://host:5000/app@sha256:abc",
            "oci://host/app:1.0@sha256:abc",
            "oci://[::1]:5000/app@sha256:abc",
            "https://host?to=ann:x@example.com",
            "see https://host:8443 or write to ann@example.com",
            r#"{"url":"https://host","by":"ann@example.com"}"#,
            "://",
            "://@://:@",
        ] {
            assert_eq!(mask_url_passwords(text), text);
            assert_eq!(split_userinfo(text), (text.to_owned(), None));
        }
    }

    #[test]
    fn credentials_move_out_of_a_url_decoded() {
        let basic = |username: &str, password: &str| {
            Some(Auth::Basic {
                username: username.to_owned(),
                password: Secret::new(password),
            })
        };
        assert_eq!(
            split_userinfo("oci://ann%40corp:open%2Fsesame@Host:5000/a"),
            ("oci://Host:5000/a".into(), basic("ann@corp", "open/sesame"))
        );
        assert_eq!(
            split_userinfo(&format!("https://{TOKEN}@host/a.git")),
            ("https://host/a.git".into(), basic(TOKEN_USER, TOKEN))
        );
        assert_eq!(split_userinfo("ssh://ann:pw@host/a").1, None);
    }
}
