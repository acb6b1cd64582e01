//! Names of repositories and tags. What passes here is safe to put into a URL path.

use std::fmt;

use url::Url;

use crate::Error;

const DOCKER_HUB: &str = "docker.io";
const DOCKER_HUB_API: &str = "registry-1.docker.io";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name {
    /// With its port, if it has one.
    pub(crate) host: String,
    pub(crate) path: String,
    /// Always HTTPS.
    pub(crate) origin: Url,
}

impl Name {
    pub(crate) fn parse(url: &str) -> Result<Self, Error> {
        let invalid = |reason| Error::invalid("repository", url, reason);
        let name = url.strip_prefix("oci://").unwrap_or(url);
        if name.contains("://") {
            return Err(invalid("write it as HOST/PATH or oci://HOST/PATH"));
        }
        let (host, path) = match name.split_once('/') {
            Some((host, path)) if host.contains(['.', ':']) || host == "localhost" => (host, path),
            Some(split) if name != url => split,
            None if name != url => return Err(invalid("it has no path")),
            _ => (DOCKER_HUB, name),
        };
        let (mut host, mut path) = (host.to_lowercase(), path.trim_end_matches('/').to_owned());
        if path.contains([':', '@']) {
            return Err(invalid("leave out the tag or digest"));
        }
        if !path.split('/').all(is_path_component) {
            return Err(invalid(
                "each part of its path is lower-case letters and digits, joined by `.`, `_` or `-`",
            ));
        }
        let is_hub = matches!(&*host, DOCKER_HUB | DOCKER_HUB_API | "index.docker.io");
        if is_hub {
            host = DOCKER_HUB.to_owned();
            if !path.contains('/') {
                path.insert_str(0, "library/");
            }
        }
        let api = if is_hub { DOCKER_HUB_API } else { &host };
        match Url::parse(&format!("https://{api}")) {
            Ok(origin) if !host.contains(['@', '?', '#', '\\']) => Ok(Self { host, path, origin }),
            _ => Err(invalid("its host is malformed")),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.host, self.path)
    }
}

fn is_path_component(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|c| is_plain(c) || "._-".contains(c))
}

pub(crate) fn is_tag(text: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.len() <= 128
        && text.starts_with(is_word)
        && text.chars().all(|c| is_word(c) || ".-".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_docker_hub_image_is_one_repository() {
        let nginx = Name::parse("nginx").unwrap();
        assert_eq!(nginx.to_string(), "docker.io/library/nginx");
        assert_eq!(nginx.origin.as_str(), "https://registry-1.docker.io/");
        for url in [
            "library/nginx",
            "Docker.io/nginx",
            "oci://index.docker.io/library/nginx/",
        ] {
            assert_eq!(Name::parse(url).unwrap(), nginx);
        }
    }

    #[test]
    fn a_first_part_is_a_host_when_it_looks_like_one() {
        for (url, host) in [
            ("acme/app", "docker.io"),
            ("localhost/app", "localhost"),
            ("registry:5000/a/b", "registry:5000"),
            ("[::1]:5000/app", "[::1]:5000"),
            ("oci://registry/app", "registry"),
        ] {
            assert_eq!(Name::parse(url).unwrap().host, host);
        }
    }

    #[test]
    fn a_malformed_name_is_refused_with_the_reason() {
        for (url, reason) in [
            ("nginx:1.27", "leave out the tag"),
            ("r.test/a@sha256:00", "leave out the tag"),
            ("https://r.test/a", "write it as HOST/PATH"),
            ("oci://r.test", "no path"),
            ("r.test/Acme", "lower-case"),
            ("r.test/a/../b", "lower-case"),
            ("", "lower-case"),
            ("r.test:port/a", "host is malformed"),
            ("u@r.test/a", "host is malformed"),
        ] {
            let error = Name::parse(url).unwrap_err().to_string();
            assert!(error.contains(reason), "{url}: {error}");
        }
    }
}
