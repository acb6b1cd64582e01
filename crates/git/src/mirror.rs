//! One bare mirror for each project, repository and credential, shared by threads and processes.

use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;
use std::{fmt, fs};

use sha2::{Digest, Sha256};
use towpath_net::{Auth, Guard, mask_url_passwords};

use crate::address::Address;
use crate::commons::{Commons, Recent};
use crate::credentials::Credentials;
use crate::directory::Directory;
use crate::objects::Objects;
use crate::{Error, confinement};

/// Their folder in the cache.
const MIRRORS: &str = "git";

#[derive(Clone)]
pub struct Remote {
    pub url: String,
    /// With [`Auth::Ambient`], a credential written in `url` is used.
    pub auth: Auth,
    /// Accept any TLS certificate.
    pub insecure: bool,
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = mask_url_passwords(&self.url);
        f.debug_tuple("Remote").field(&url).finish()
    }
}

#[derive(Clone)]
pub struct Mirrors {
    cache_dir: PathBuf,
    guard: Guard,
    recent: Arc<Recent>,
}

impl Mirrors {
    pub fn new(cache_dir: PathBuf) -> Self {
        Self {
            cache_dir,
            guard: Guard::default(),
            recent: Arc::default(),
        }
    }

    /// For one project of a server, which shares no mirror with another.
    #[must_use]
    pub fn guarded(self, guard: Guard) -> Self {
        Self { guard, ..self }
    }

    /// Creates or repairs the mirror on disk. Uses no network.
    pub fn open(&self, remote: &Remote) -> Result<Mirror, Error> {
        let cache_dir = path::absolute(&self.cache_dir).map_err(Error::io(&self.cache_dir))?;
        let (address, in_url) = Address::parse(&remote.url)?;
        let known_hosts = cache_dir.join(match self.guard.project() {
            Some(project) => format!(
                "known_hosts-{}",
                hex::encode(&Sha256::digest(project)[..16])
            ),
            None => "known_hosts".to_owned(),
        });
        let credentials =
            Credentials::choose(&address, &remote.auth, in_url.as_ref(), known_hosts)?;
        confinement::admit(&self.guard, &address, &credentials)?;
        let identity = match (&remote.auth, &in_url) {
            (Auth::Ambient, Some(auth)) | (auth, _) => auth.identity(),
        };
        let name = folder_name(&address.key, &self.guard.cache_key(identity));
        let directory = Directory::ensure(cache_dir.join(MIRRORS).join(name))?;
        let path = directory.path();
        let commons = (self.recent.of(path, remote.insecure)).map_err(Error::io(path))?;
        let shared = Shared {
            objects: Objects::open(path.join("objects"), Arc::clone(&commons.memo))?,
            commons,
            directory,
            address,
            credentials,
            guard: self.guard.clone(),
            insecure: remote.insecure,
        };
        Ok(Mirror {
            shared: Arc::new(shared),
            deadline: None,
            asked_at: None,
        })
    }
}

pub(crate) fn folders_in(cache_dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(cache_dir.join(MIRRORS)).into_iter().flatten();
    (entries.flatten().map(|entry| entry.path()))
        .filter(|path| path.extension().is_some_and(|it| it == "git"))
}

/// Starts with the repository's name, for people who look into the cache.
fn folder_name(key: &str, identity: &str) -> String {
    let digest = Sha256::digest(format!("{key}\0{identity}"));
    format!("{}-{}.git", readable_name(key), hex::encode(&digest[..16]))
}

pub(crate) fn readable_name(key: &str) -> String {
    let name = key.rsplit(['/', ':']).next().unwrap_or_default();
    (name.chars().filter(char::is_ascii_alphanumeric).take(40)).collect()
}

#[derive(Clone)]
pub struct Mirror {
    pub(crate) shared: Arc<Shared>,
    pub(crate) deadline: Option<Instant>,
    pub(crate) asked_at: Option<Instant>,
}

pub(crate) struct Shared {
    pub(crate) address: Address,
    pub(crate) credentials: Credentials,
    pub(crate) guard: Guard,
    pub(crate) insecure: bool,
    directory: Directory,
    objects: Objects,
    commons: Arc<Commons>,
}

impl Mirror {
    /// The remote's URL without credentials. An SSH login name is kept.
    pub fn url(&self) -> &str {
        &self.shared.address.url
    }

    /// Whether any TLS certificate is accepted.
    pub fn is_insecure(&self) -> bool {
        self.shared.insecure
    }

    /// Whether both hold the same objects: one repository, reached with one credential.
    pub fn same_as(&self, other: &Self) -> bool {
        self.directory().path() == other.directory().path()
    }

    /// The same mirror, giving up on the remote and on the lock at `deadline`.
    #[must_use]
    pub fn with_deadline(&self, deadline: Option<Instant>) -> Self {
        Self {
            deadline,
            ..self.clone()
        }
    }

    /// The same mirror, content with anything that the remote has been asked after `asked_at`.
    /// With none, each call is answered by a request that has begun after it.
    #[must_use]
    pub fn as_of(&self, asked_at: Option<Instant>) -> Self {
        Self {
            asked_at,
            ..self.clone()
        }
    }

    pub(crate) fn commons(&self) -> &Commons {
        &self.shared.commons
    }

    pub(crate) fn directory(&self) -> &Directory {
        &self.shared.directory
    }

    pub(crate) fn objects(&self) -> &Objects {
        &self.shared.objects
    }
}

impl fmt::Debug for Mirror {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mirror").field(&self.url()).finish()
    }
}
