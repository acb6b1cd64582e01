//! Makes a mirror shallow again, so that it does not grow with the repository's history.
//!
//! No object is deleted from under a reader. While nobody has the mirror open, what is still wanted
//! is packed into a new folder, which takes the old one's place in one step.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::directory::{Directory, PACKS, PINS, id_lines};
use crate::fetch::{DEEPEST, Depth};
use crate::objects::Objects;
use crate::program::{Git, said};
use crate::shallow::SHALLOW;
use crate::{Commit, Error, ObjectId, mirror};

/// The bytes of the objects when they were first seen or last trimmed. It is not in the mirror's own
/// folder, whose time of change tells when that was last used.
const BASELINE: &str = "objects/towpath-baseline";
const SMALLEST_WORTH_TRIMMING: u64 = 256 << 10;

/// A mirror that has doubled in size, so that trimming costs a fixed share of its growth.
pub struct Overgrown(PathBuf);

/// What a trimmed mirror keeps, each with as much history as was lately fetched at once.
pub struct Wanted<'a> {
    /// Commits and tags. Those that a mirror lacks are passed over.
    pub named: &'a HashSet<ObjectId>,
    /// What has been fetched, asked for or pushed since then stays too.
    pub used_since: SystemTime,
}

impl Overgrown {
    pub fn list(cache_dir: &Path) -> Vec<Self> {
        let has_doubled = |path: &PathBuf| {
            let (bytes, file) = (bytes_under(&path.join("objects")), path.join(BASELINE));
            match fs::read_to_string(&file).map(|it| it.parse::<u64>()) {
                Ok(Ok(baseline)) => bytes / 2 > baseline && bytes >= SMALLEST_WORTH_TRIMMING,
                _ => {
                    fs::write(file, bytes.to_string()).ok();
                    false
                }
            }
        };
        let all = mirror::folders_in(cache_dir);
        all.filter(has_doubled).map(Self).collect()
    }

    /// False if it was open for all of `patience`. Whoever opens it meanwhile waits. After an error
    /// it is as it was.
    pub fn trim(self, wanted: &Wanted<'_>, patience: Duration) -> Result<bool, Error> {
        Directory::replace_when_closed(&self.0, patience, |old, new| {
            let is_recent = |name: &str| {
                let used = fs::metadata(old.path().join(name)).and_then(|it| it.modified());
                used.is_ok_and(|it| it >= wanted.used_since)
            };
            // As a link, it keeps its time.
            let carry_over = |name: &str| {
                let link = new.path().join(name);
                fs::hard_link(old.path().join(name), &link).map_err(Error::io(&link))
            };
            let pin = |id: &ObjectId| format!("{PINS}/{id}");
            let pinned = old.list(PINS).flat_map(|name| name.parse());
            let pinned = Vec::from_iter(pinned.filter(|id| is_recent(&pin(id))));
            let depth = match is_recent(DEEPEST) {
                true => carry_over(DEEPEST).and_then(|()| Depth::deepest_in(old))?,
                false => Depth::FIRST,
            };

            let kept = Kept::within(depth, wanted.named.iter().chain(&pinned), old)?;
            kept.pack(old, new)?;
            for id in pinned.iter().filter(|id| kept.ids.contains(id)) {
                carry_over(&pin(id))?;
            }
            let bytes = bytes_under(&new.path().join("objects"));
            new.write(BASELINE, &bytes.to_string())
        })
    }
}

struct Kept {
    /// Commits and tags.
    ids: BTreeSet<ObjectId>,
    /// The commits that have a parent which is not kept.
    boundary: BTreeSet<ObjectId>,
}

impl Kept {
    fn within<'a>(
        depth: Depth,
        starts: impl Iterator<Item = &'a ObjectId>,
        mirror: &Directory,
    ) -> Result<Self, Error> {
        let objects = Objects::open(mirror.path().join("objects"), Arc::default())?;
        let (mut ids, mut level, mut commits) = (BTreeSet::new(), Vec::new(), Vec::new());
        for &id in starts {
            if let Some(commit) = objects.peel(id)? {
                ids.extend((commit != id).then_some(id));
                level.push(commit);
            }
        }
        let mut levels_left = depth.commits();
        while levels_left > 0 && !level.is_empty() {
            for id in std::mem::take(&mut level) {
                if !ids.contains(&id)
                    && let Some(Commit { parents, .. }) = objects.find_commit(id)?
                {
                    ids.insert(id);
                    level.extend(&parents);
                    commits.push((id, parents));
                }
            }
            levels_left -= 1;
        }
        commits.retain(|(_, parents)| !parents.iter().all(|it| ids.contains(it)));
        let boundary = commits.into_iter().map(|(id, _)| id).collect();
        Ok(Self { ids, boundary })
    }

    fn pack(&self, old: &Directory, new: &Directory) -> Result<(), Error> {
        if !self.boundary.is_empty() {
            new.write(SHALLOW, &id_lines(&self.boundary))?;
        }
        let cuts = self.boundary.iter().map(|id| format!("--shallow {id}\n"));
        let mut git = Git::impersonal(old.path(), None);
        git.args(&["pack-objects", "--revs", "--delta-base-offset", "-q"])
            .args(&["--non-empty"])
            .path(&new.path().join(PACKS).join("pack"))
            .input(String::from_iter(cuts) + &id_lines(&self.ids));
        let reason = match git.run() {
            Ok(output) if output.status.success() => return Ok(()),
            Ok(output) => said(&output),
            Err(error) => error.to_string(),
        };
        let path = old.path().to_owned();
        Err(Error::Objects { path, reason })
    }
}

/// Files may come and go meanwhile.
fn bytes_under(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(it) if it.is_dir() => bytes_under(&entry.path()),
        found => found.map_or(0, |it| it.len()),
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(size).sum()
}
