//! Keeps a mirror quick while it is open, and so without deleting an object.
//!
//! A pin is a ref named after its object. Pins tell a server what the mirror already has, and keep
//! commits in use safe from a `git gc` run by hand. Git reads every ref each time that it runs, so
//! there must not be many.

use std::fs::File;
use std::time::{Duration, Instant, SystemTime};

use crate::directory::{Lock, PACKS, PINS};
use crate::{Error, Mirror, ObjectId};

const PIN_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// How far back a new pin looks for one that it makes redundant.
const PIN_REACH: usize = 50;
const MOST_PACKS: usize = 32;
/// In one of the 256 folders of loose objects, so about 5,000 in all.
const MOST_LOOSE_OBJECTS: usize = 20;

impl Mirror {
    pub(crate) fn pin(&self, id: ObjectId) -> Result<(), Error> {
        let name = format!("{PINS}/{id}");
        let (line, path) = (format!("{id}\n"), self.directory().path().join(&name));
        let renew = || File::open(&path)?.set_modified(SystemTime::now());
        // One that a power cut has left empty is written again.
        if self.directory().read(&name)? == line && renew().is_ok() {
            return Ok(());
        }
        self.directory().write(&name, &line)?;
        let mut commit = self.find_commit(id)?;
        for _ in 0..PIN_REACH {
            let Some(&parent) = commit.as_ref().and_then(|commit| commit.parents.first()) else {
                break;
            };
            if self.directory().remove(&format!("{PINS}/{parent}"))? {
                break;
            }
            commit = self.find_commit(parent)?;
        }
        Ok(())
    }

    pub(crate) fn tidy_unless_busy(&self) {
        if self.is_cluttered()
            && let Ok(Some(lock)) = self.directory().lock(Some(Instant::now()))
        {
            self.tidy(&lock);
        }
    }

    /// A failure here costs only speed, so it must not fail the fetch or push that came before.
    pub(crate) fn tidy(&self, _: &Lock) {
        if !self.is_cluttered() {
            return;
        }
        for pin in self
            .directory()
            .list(PINS)
            .map(|name| format!("{PINS}/{name}"))
        {
            let used = self
                .directory()
                .path()
                .join(&pin)
                .metadata()
                .and_then(|file| file.modified());
            if used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > PIN_LIFETIME)) {
                self.directory().remove(&pin).ok();
            }
        }
        // A geometric repack merges the small packs and loose objects, reachable or not.
        let repack = [
            "repack",
            "-d",
            "-n",
            "-q",
            "--geometric=2",
            "--no-write-bitmap-index",
        ];
        self.git().args(&repack).run().ok();
    }

    fn is_cluttered(&self) -> bool {
        let packs = self
            .directory()
            .list(PACKS)
            .filter(|name| name.ends_with(".pack"));
        packs.count() > MOST_PACKS
            || self.directory().list("objects/17").count() > MOST_LOOSE_OBJECTS
    }
}
