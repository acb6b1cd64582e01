//! Helm charts, from HTTP repositories and from OCI registries.

mod http;
mod index;
mod oci;

use towpath_net::Auth;

use self::http::HttpChart;
use self::oci::OciChart;
use crate::{Error, Registries};

impl Registries {
    /// Every version of a chart, each once, spelled as it was published.
    ///
    /// An HTTP repository needs the chart's `name`. An `oci://` URL names the chart by itself, or
    /// has `name` appended, as in a chart's dependencies.
    pub fn chart_versions(
        &self,
        repo_url: &str,
        name: Option<&str>,
        auth: Auth,
        insecure: bool,
    ) -> Result<Vec<String>, Error> {
        if is_oci(repo_url) {
            OciChart::open(self, repo_url, name, auth, insecure)?.versions()
        } else {
            HttpChart::open(&self.http, repo_url, name, auth, insecure)?.versions()
        }
    }

    /// The `.tgz` of one version, checked against its digest wherever the repository gives one.
    ///
    /// `version` is no range, but may leave out a leading `v` and build metadata.
    pub fn download_chart(
        &self,
        repo_url: &str,
        name: Option<&str>,
        version: &str,
        auth: Auth,
        insecure: bool,
    ) -> Result<Vec<u8>, Error> {
        if is_oci(repo_url) {
            OciChart::open(self, repo_url, name, auth, insecure)?.download(version)
        } else {
            HttpChart::open(&self.http, repo_url, name, auth, insecure)?.download(version)
        }
    }
}

fn is_oci(repo_url: &str) -> bool {
    repo_url.trim_start().starts_with("oci://")
}

/// The published version that `wanted` means: itself, or else the last of its builds in byte order.
fn closest<'a>(published: impl Iterator<Item = &'a str>, wanted: &str) -> Option<&'a str> {
    let bare = wanted.trim_start_matches('v');
    let is_build = |version: &&str| {
        let rest = version.trim_start_matches('v').strip_prefix(bare);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('+'))
    };
    let builds = published.filter(is_build);
    builds.max_by_key(|version| (*version == wanted, *version))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_version_wins_over_its_builds() {
        let published = [
            "1.0.0+b", "1.0.0", "2.0.0+b", "v2.0.1", "2.0.0+a", "3.0.0-rc",
        ];
        for (wanted, expected) in [
            ("1.0.0", Some("1.0.0")),
            ("2.0.0", Some("2.0.0+b")),
            ("2.0.0+a", Some("2.0.0+a")),
            ("2.0.1", Some("v2.0.1")),
            ("2.0", None),
            ("3.0.0", None),
        ] {
            assert_eq!(closest(published.into_iter(), wanted), expected);
        }
    }
}
