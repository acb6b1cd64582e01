//! What came back, whatever its status.

use std::borrow::Cow;

use reqwest::header::HeaderMap;
use serde_json::Value;
use url::Url;

use super::error::{Cause, Error};
use crate::redact;

const LONGEST_COMPLAINT: usize = 300;

pub struct Reply {
    pub status: u16,
    /// Who answered, after redirects.
    pub url: Url,
    pub body: Vec<u8>,
    pub(super) headers: HeaderMap,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers(name).next()
    }

    pub fn headers<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let values = self.headers.get_all(name).into_iter();
        values.filter_map(|value| value.to_str().ok())
    }

    /// Every header, by its name in lower case.
    pub fn all_headers(&self) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
        let headers = self.headers.iter();
        headers.map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())))
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Turns any status but 2xx into an error.
    pub fn success(self) -> Result<Self, Error> {
        if self.is_success() {
            return Ok(self);
        }
        let (status, complaint) = (self.status, self.complaint());
        Err(Error::new(&self.url, Cause::Status { status, complaint }))
    }

    /// The status and what the server said about it, on one redacted line.
    pub fn complaint(&self) -> String {
        let status = match reqwest::StatusCode::from_u16(self.status) {
            Ok(status) if status.canonical_reason().is_some() => status.to_string(),
            _ => self.status.to_string(),
        };
        match one_line(&self.message().unwrap_or_default()).as_str() {
            "" => status,
            line => format!("{status}: {line}"),
        }
    }

    fn message(&self) -> Option<String> {
        let Ok(json) = serde_json::from_slice::<Value>(&self.body) else {
            let text = str::from_utf8(&self.body).ok()?.trim();
            return (!text.starts_with('<')).then(|| text.to_owned());
        };
        // Where registries, forges and OAuth servers put it.
        let places = [
            "/errors/0/message",
            "/errors/0/code",
            "/message",
            "/message/0",
            "/message/base/0",
            "/error/message",
            "/details",
            "/error_description",
            "/error",
        ];
        let mut messages = places.iter().filter_map(|at| json.pointer(at)?.as_str());
        messages.find(|text| !text.is_empty()).map(Into::into)
    }
}

/// A server's words, made short and safe to show.
pub fn one_line(text: &str) -> String {
    // Redacted before it is cut: half a secret would no longer be recognised.
    let text = redact(text);
    let words: Vec<_> = text.split_whitespace().collect();
    let mut line = words.join(" ").replace(char::is_control, "");
    line.truncate(line.floor_char_boundary(LONGEST_COMPLAINT));
    line
}
