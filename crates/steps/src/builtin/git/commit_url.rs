//! The web address of a commit.

use towpath_forge::provider_of_host;
pub(super) use towpath_model::GitProvider as Provider;
use towpath_model::url;

/// None if no provider is given and the host's name does not suggest one.
pub(super) fn commit_url(
    repo_url: &str,
    provider: Option<Provider>,
    commit: &str,
) -> Option<String> {
    let address = url::git(repo_url);
    let (scheme, rest) = address.split_once("://")?;
    let (authority, path) = rest.split_once('/')?;
    let (scheme, host) = match scheme {
        "ssh" => ("https", authority.rsplit('@').next()?.split(':').next()?),
        _ => (scheme, authority),
    };
    Some(match provider.or_else(|| provider_of_host(host))? {
        Provider::Github | Provider::Gitea => format!("{scheme}://{host}/{path}/commit/{commit}"),
        Provider::Gitlab => format!("{scheme}://{host}/{path}/-/commit/{commit}"),
        Provider::Bitbucket => format!("{scheme}://{host}/{path}/commits/{commit}"),
        Provider::Azure => match path
            .strip_prefix("v3/")
            .and_then(|path| path.rsplit_once('/'))
        {
            Some((project, repository)) => {
                format!("https://dev.azure.com/{project}/_git/{repository}/commit/{commit}")
            }
            None => format!("{scheme}://{host}/{path}/commit/{commit}"),
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_forge_has_its_own_layout() {
        for (repo, expected) in [
            (
                "git@github.com:acme/deploy.git",
                "https://github.com/acme/deploy/commit/abc",
            ),
            (
                "https://gitlab.com/acme/ops/deploy.git",
                "https://gitlab.com/acme/ops/deploy/-/commit/abc",
            ),
            (
                "https://bot@bitbucket.org/acme/deploy",
                "https://bitbucket.org/acme/deploy/commits/abc",
            ),
            (
                "git@ssh.dev.azure.com:v3/acme/ops/deploy",
                "https://dev.azure.com/acme/ops/_git/deploy/commit/abc",
            ),
        ] {
            assert_eq!(commit_url(repo, None, "abc").as_deref(), Some(expected));
        }
    }

    #[test]
    fn an_unknown_host_needs_a_provider() {
        let repo = "http://git.example:3000/acme/deploy.git";
        assert_eq!(commit_url(repo, None, "abc"), None);
        let url = commit_url(repo, Some(Provider::Gitea), "abc");
        assert_eq!(
            url.as_deref(),
            Some("http://git.example:3000/acme/deploy/commit/abc")
        );
    }
}
