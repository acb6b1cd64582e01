//! What names, tags and digests look like, after the OCI distribution specification.

use super::{Image, ImageReference};
use crate::Error;
use crate::error::Cause;

const MAX_NAME: usize = 255;
const MAX_TAG: usize = 128;

impl Image {
    /// Fails unless there is something to set and every part is well formed.
    pub fn validate(&self) -> Result<(), Error> {
        let check = |what, text: Option<&str>, fault: fn(&str) -> Option<&'static str>| {
            let faulty = text.and_then(|text| Some(Cause::invalid(what, text, fault(text)?)));
            faulty.map_or(Ok(()), Err)
        };
        check("image name", Some(&self.name), sought_name_fault)?;
        check("new image name", self.new_name.as_deref(), name_fault)?;
        check("image tag", self.tag.as_deref(), tag_fault)?;
        check("image digest", self.digest.as_deref(), digest_fault)?;
        if self.new_name.is_none() && !self.changes_version() {
            return Err(Cause::NothingToSet(self.name.clone()).into());
        }
        Ok(())
    }
}

/// The name to look for may be a placeholder, such as `APP_IMAGE`.
fn sought_name_fault(name: &str) -> Option<&'static str> {
    name_fault(&name.to_ascii_lowercase().replace('_', "x"))
}

fn name_fault(name: &str) -> Option<&'static str> {
    let path = match name.split_once('/') {
        Some((registry, path)) if is_registry(registry) => path,
        _ => name,
    };
    if name.contains("://") {
        Some("leave out the scheme")
    } else if ImageReference::parse(name).repository != name {
        Some("give the tag or digest apart from the name")
    } else if name.len() > MAX_NAME {
        Some("it is longer than 255 characters")
    } else if !path.split('/').all(is_component) {
        Some(
            "expected `[registry[:port]/]path`, in lower-case letters and digits joined by `.`, `_`, `-` and `/`",
        )
    } else {
        None
    }
}

fn is_registry(text: &str) -> bool {
    let host = match text.rsplit_once(':') {
        Some((host, port)) if made_of(port, |c| c.is_ascii_digit()) => host,
        _ => text,
    };
    match host
        .strip_prefix('[')
        .and_then(|host| host.strip_suffix(']'))
    {
        Some(address) => address.parse::<std::net::Ipv6Addr>().is_ok(),
        None => host.split('.').all(|label| {
            made_of(label, |c| c.is_ascii_alphanumeric() || c == '-')
                && label.trim_matches('-') == label
        }),
    }
}

fn is_component(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let joins = |run: &str| matches!(run, "." | "_" | "__") || run.chars().all(|c| c == '-');
    text.starts_with(is_plain) && text.ends_with(is_plain) && text.split(is_plain).all(joins)
}

fn tag_fault(tag: &str) -> Option<&'static str> {
    let fits = made_of(tag, |c| c.is_ascii_alphanumeric() || "_.-".contains(c))
        && !tag.starts_with(['.', '-'])
        && tag.len() <= MAX_TAG;
    (!fits).then_some(
        "expected 1 to 128 letters, digits, `_`, `.` and `-`, not starting with `.` or `-`",
    )
}

fn digest_fault(digest: &str) -> Option<&'static str> {
    let fits = digest.split_once(':').is_some_and(|(algorithm, hash)| {
        let length = match algorithm {
            "sha256" | "blake3" => 64,
            "sha384" => 96,
            "sha512" => 128,
            _ => return false,
        };
        hash.len() == length && made_of(hash, |c| matches!(c, '0'..='9' | 'a'..='f'))
    });
    (!fits).then_some("expected an algorithm and its hash, such as `sha256:` and 64 lower-case hexadecimal digits")
}

fn made_of(text: &str, allowed: impl Fn(char) -> bool) -> bool {
    !text.is_empty() && text.chars().all(allowed)
}
