//! One spelling for each repository, for comparing addresses. Never use these to connect.

/// Drops the user, letter case, `.git` and trailing slashes; `host:path` becomes an `ssh://` URL.
pub fn git(url: &str) -> String {
    let url = url.trim();
    let full = match (url.split_once("://"), url.split_once(':')) {
        (Some(("file", path)), _) => path.to_owned(),
        (Some((scheme, _)), _) if scheme.eq_ignore_ascii_case("ssh") => url.to_lowercase(),
        (Some(_), _) => without_userinfo(url).to_lowercase(),
        (None, Some((host, path))) if !host.contains('/') => {
            format!("ssh://{host}/{}", path.trim_start_matches('/')).to_lowercase()
        }
        (None, _) => url.to_owned(),
    };
    let full = full.trim_end_matches('/');
    full.strip_suffix(".git")
        .unwrap_or(full)
        .trim_end_matches('/')
        .to_owned()
}

/// Docker Hub's images go by their shortest name: `docker.io/library/nginx` is `nginx`.
pub fn image(url: &str) -> String {
    let url = url.trim().trim_end_matches('/').to_lowercase();
    let on_hub = ["docker.io/", "index.docker.io/", "registry-1.docker.io/"]
        .iter()
        .find_map(|host| url.strip_prefix(host))
        .unwrap_or(&url);
    on_hub.strip_prefix("library/").unwrap_or(on_hub).to_owned()
}

pub fn chart(url: &str) -> String {
    let url = without_userinfo(url.trim()).to_lowercase();
    match url.strip_prefix("oci://") {
        Some(repository) => image(repository),
        None => url.trim_end_matches('/').to_owned(),
    }
}

/// The address without the name and password that HTTP and OCI URLs can carry.
pub fn without_userinfo(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else {
        return url.to_owned();
    };
    let authority = rest.split('/').next().unwrap_or(rest);
    match authority.rfind('@') {
        Some(at) if !scheme.eq_ignore_ascii_case("ssh") => {
            format!("{scheme}://{}", &rest[at + 1..])
        }
        _ => url.to_owned(),
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_git_repository_has_one_spelling() {
        for url in [
            "https://git.example/acme/deploy.git",
            "https://GIT.example/acme/deploy/",
            "https://git.example/acme/deploy.git/",
            "https://bot:hunter2@git.example/acme/deploy",
        ] {
            assert_eq!(git(url), "https://git.example/acme/deploy");
        }
        assert_eq!(
            git("git@git.example:acme/deploy.git"),
            git("ssh://git@git.example/acme/deploy")
        );
        assert_eq!(git("file:///srv/Deploy.git"), "/srv/Deploy");
    }

    #[test]
    fn docker_hub_names_are_one_image() {
        for url in [
            "nginx",
            "library/nginx",
            "docker.io/nginx",
            "index.docker.io/library/nginx",
        ] {
            assert_eq!(image(url), "nginx");
        }
        assert_ne!(image("registry.example/library/nginx"), "nginx");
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
