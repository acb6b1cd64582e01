//! What a `.gitmodules` file declares.

use std::collections::BTreeMap;

use towpath_net::redact;

use crate::address::{Address, Transport};
use crate::program::said;
use crate::{Error, Mirror};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Submodule {
    /// The remote's word, which may be unsafe as a path.
    pub path: String,
    /// As written; see [`Mirror::submodule_url`].
    pub url: String,
}

impl Mirror {
    /// Those that `git submodule update` would check out, given the text of `.gitmodules`.
    pub fn submodules(&self, gitmodules: &str) -> Result<Vec<Submodule>, Error> {
        let mut git = self.git();
        git.args(&["config", "--file", "-", "--no-includes", "--null", "--list"]);
        let output = git.input(gitmodules.to_owned()).run()?;
        if !output.status.success() {
            return Err(Error::Gitmodules {
                url: self.url().to_owned(),
                said: said(&output),
            });
        }
        let text = String::from_utf8_lossy(&output.stdout);
        let settings = text.split('\0').filter_map(|setting| {
            let (key, value) = setting.split_once('\n')?;
            Some((key.strip_prefix("submodule.")?.rsplit_once('.')?, value))
        });
        let mut sections = BTreeMap::<_, BTreeMap<_, _>>::new();
        for ((name, key), value) in settings {
            sections.entry(name).or_default().insert(key, value);
        }
        let wanted = sections
            .values()
            .filter(|section| section.get("update") != Some(&"none"));
        let declared = wanted.filter_map(|section| {
            Some(Submodule {
                path: (*section.get("path")?).to_owned(),
                url: section.get("url").copied().unwrap_or_default().to_owned(),
            })
        });
        Ok(declared.collect())
    }

    /// Where a submodule of this repository is. As with git, what a server holds cannot name a
    /// repository on this machine.
    pub fn submodule_url(&self, written: &str) -> Result<String, Error> {
        let refuse = |reason| Error::Url {
            url: redact(written),
            reason,
        };
        let url = join(self.url(), written).ok_or_else(|| refuse("it has too many `../`"))?;
        let is_local = |address: &Address| address.transport == Transport::Local;
        if is_local(&Address::parse(&url)?.0) && !is_local(&self.shared.address) {
            return Err(refuse(
                "a submodule of a remote repository cannot be a local path",
            ));
        }
        Ok(url)
    }
}

/// A relative URL starts with `./` or `../`, and takes `base` for a folder.
fn join(base: &str, mut relative: &str) -> Option<String> {
    if !relative.starts_with("./") && !relative.starts_with("../") {
        return Some(relative.to_owned());
    }
    let path_start = match base.split_once("://") {
        Some((scheme, rest)) => scheme.len() + "://".len() + rest.find('/')? + 1,
        None if base.starts_with('/') => 1,
        None => base.rfind(':')? + 1,
    };
    let (server, path) = base.split_at(path_start);
    let mut names: Vec<_> = path.trim_end_matches('/').split('/').collect();
    while let Some((step @ ("." | ".."), rest)) = relative.split_once('/') {
        if step == ".." {
            names.pop()?;
        }
        relative = rest;
    }
    names.push(relative);
    Some(server.to_owned() + &names.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_url_stays_on_its_server() {
        for (base, relative, expected) in [
            ("https://h/a/b.git", "../c.git", Some("https://h/a/c.git")),
            ("https://h/a/b/", "./../../c/d", Some("https://h/c/d")),
            ("https://h/a/b", "./c", Some("https://h/a/b/c")),
            ("https://h/a/b", "../../../other.test/c", None),
            ("git@h:a/b.git", "../../c/d.git", Some("git@h:c/d.git")),
            ("/srv/a.git", "../b.git", Some("/srv/b.git")),
            ("file:///srv/a", "../b", Some("file:///srv/b")),
            ("https://h/a", "git@h:b", Some("git@h:b")),
        ] {
            assert_eq!(join(base, relative).as_deref(), expected);
        }
    }
}
