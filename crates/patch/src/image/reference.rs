//! Image names and references.

/// Docker Hub's images go by their shortest name: `docker.io/library/nginx` is `nginx`.
pub fn normalize_image(url: &str) -> String {
    let url = url.trim().trim_end_matches('/').to_lowercase();
    let on_hub = ["docker.io/", "index.docker.io/", "registry-1.docker.io/"]
        .iter()
        .find_map(|host| url.strip_prefix(host))
        .unwrap_or(&url);
    on_hub.strip_prefix("library/").unwrap_or(on_hub).to_owned()
}

/// An image reference taken apart: `repository[:tag][@digest]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageReference<'a> {
    pub repository: &'a str,
    pub tag: Option<&'a str>,
    pub digest: Option<&'a str>,
}

impl<'a> ImageReference<'a> {
    pub fn parse(reference: &'a str) -> Self {
        let (name, digest) = match reference.split_once('@') {
            Some((name, digest)) => (name, Some(digest)),
            None => (reference, None),
        };
        // A colon before the last slash belongs to the registry's port.
        let (repository, tag) = match name.rsplit_once(':') {
            Some((repository, tag)) if !tag.contains('/') => (repository, Some(tag)),
            _ => (name, None),
        };
        Self {
            repository,
            tag,
            digest,
        }
    }
}

impl std::fmt::Display for ImageReference<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.repository)?;
        if let Some(tag) = self.tag {
            write!(out, ":{tag}")?;
        }
        self.digest
            .map_or(Ok(()), |digest| write!(out, "@{digest}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn docker_hub_names_are_one_image() {
        for url in [
            "nginx",
            "library/nginx",
            "docker.io/nginx",
            "index.docker.io/library/nginx",
        ] {
            assert_eq!(normalize_image(url), "nginx");
        }
        assert_ne!(normalize_image("registry.example/library/nginx"), "nginx");
    }

    #[test]
    fn a_port_is_not_a_tag() {
        let parsed = ImageReference::parse("localhost:5000/app@sha256:ab");
        assert_eq!(
            (parsed.repository, parsed.tag),
            ("localhost:5000/app", None)
        );
        assert_eq!(parsed.digest, Some("sha256:ab"));
        assert_eq!(
            ImageReference::parse("localhost:5000/app:1.10").tag,
            Some("1.10")
        );
    }
}
