//! One spelling for each repository, for comparing addresses. Never use these to connect.

pub use towpath_patch::{ImageReference, normalize_image as image};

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
}
