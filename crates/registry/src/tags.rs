//! Listing tags.
//!
//! Registries page with a `Link` header, page without one, or ignore paging, and any of them may
//! cut a page shorter than asked. So a short page proves nothing: the list ends where the links
//! do or, without links, at the first page that brings nothing new.

use std::collections::{BTreeSet, HashSet};

use serde::Deserialize;
use towpath_net::{Reply, Request};
use url::Position;

use crate::name::is_tag;
use crate::session::Session;
use crate::{Error, Repository};

/// The most that ECR allows.
const PAGE_SIZE: usize = 1000;
const MOST_PAGES: usize = 10_000;
const MOST_TAGS: usize = 1_000_000;
const PAGE_LIMIT: u64 = 64 << 20;

impl Repository {
    /// All tags, each once, in byte order.
    pub fn tags(&self) -> Result<Vec<String>, Error> {
        list(&self.session, PAGE_SIZE)
    }
}

fn list(session: &Session, page_size: usize) -> Result<Vec<String>, Error> {
    let first = session.path(&format!("tags/list?n={page_size}"));
    let mut tags = BTreeSet::new();
    let mut visited = HashSet::new();
    let (mut target, mut is_guess, mut has_links) = (first.clone(), false, false);

    while visited.insert(target.clone()) {
        if visited.len() > MOST_PAGES || tags.len() > MOST_TAGS {
            let problem = format!("it lists over {MOST_TAGS} tags or {MOST_PAGES} pages of them");
            return Err(Error::bad_reply(&session.name, &problem));
        }
        let reply = session.send(&target, |url| Request::get(url).limit(PAGE_LIMIT))?;
        let reply = match reply.status {
            // Some take only their own cursors for `last`, and would have linked to a next page.
            400 | 404 | 405 | 422 if is_guess => break,
            404 => return Err(Error::unknown_repository(&session.name, &reply)),
            _ => reply.success()?,
        };
        let page = read_page(session, &reply)?;
        let known = tags.len();
        tags.extend(page.iter().cloned());

        let may_go_on = !has_links && tags.len() > known && page.len() <= page_size;
        (target, is_guess) = match (next_link(&reply), page.last()) {
            (Some(link), _) => (link, false),
            (None, Some(last)) if may_go_on => (format!("{first}&last={last}"), true),
            (None, _) => break,
        };
        has_links |= !is_guess;
    }
    Ok(tags.into_iter().collect())
}

fn read_page(session: &Session, reply: &Reply) -> Result<Vec<String>, Error> {
    #[derive(Deserialize)]
    struct Page {
        // Required, so that some other JSON does not pass for an empty repository.
        #[serde(deserialize_with = "Option::deserialize")]
        tags: Option<Vec<String>>,
    }

    let page: Page = serde_json::from_slice(&reply.body).map_err(|error| {
        Error::bad_reply(&session.name, &format!("it is not a list of tags: {error}"))
    })?;
    let mut tags = page.tags.unwrap_or_default();
    tags.retain(|tag| is_tag(tag));
    Ok(tags)
}

/// The path and query alone: behind a reverse proxy, a link may name an inner host.
fn next_link(reply: &Reply) -> Option<String> {
    let mut links = reply.headers("link").flat_map(|header| header.split('<'));
    links.find_map(|link| {
        let (reference, parameters) = link.split_once('>')?;
        let parameters = parameters.replace(['"', ' '], "").to_ascii_lowercase();
        parameters.split([';', ',']).find(|it| *it == "rel=next")?;
        let url = reply.url.join(reference).ok()?;
        Some(url[Position::BeforePath..Position::AfterQuery].to_owned())
    })
}

#[cfg(test)]
mod tests {
    use towpath_net::{Env, Http, Login, Secret};
    use towpath_testkit::{Gitea, Image, Registry, Transport, tools};

    use super::*;
    use crate::name::Name;
    use crate::session::Credentials;

    const TAGS: [&str; 6] = ["1.10.0", "1.9.0", "latest", "rc1", "v2", "v2_build.1"];

    fn assert_every_page_size_lists_all(registry: &Registry, username: &str, password: &str) {
        let path = format!("{username}/paged");
        registry.push(&path, &Image::new("latest"));
        registry.tag(&path, "latest", &TAGS);

        let name = Name::parse(&format!("{}/{path}", registry.host())).unwrap();
        let credentials = Credentials::Given(Login::Basic {
            username: username.to_owned(),
            password: Secret::new(password),
        });
        let session = Session::new(Http::with_env(Env::empty()), name, credentials, false);
        for page_size in [1, 2, 4, 6, PAGE_SIZE] {
            assert_eq!(list(&session, page_size).unwrap(), TAGS, "{page_size}");
        }
    }

    #[test]
    fn pages_joined_by_links() {
        if tools::require(&["gitea"]) {
            let gitea = Gitea::shared();
            assert_every_page_size_lists_all(&gitea.registry(), gitea.user(), gitea.password());
        }
    }

    #[test]
    fn pages_without_links() {
        if tools::require(&["crane"]) {
            assert_every_page_size_lists_all(&Registry::crane(), "anyone", "");
        }
    }

    #[test]
    fn paging_ignored() {
        if tools::require(&["docker-registry"]) {
            let registry = Registry::distribution(Transport::Plain);
            assert_every_page_size_lists_all(&registry, registry.user(), registry.password());
        }
    }
}
