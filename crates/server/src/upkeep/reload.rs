//! Puts the files and the applied documents into use, at the start and whenever either changes.

use std::time::{Duration, Instant};
use std::{io, thread};

use towpath_engine::{Engine, STACK, load_compactly};
use towpath_model::Manifests;
use towpath_model::load::{Applied, Layered, Layers, SourceFile};
use towpath_steps::Catalog;

use super::applied::{self, Library};
use super::source::{Reader, Reading};
use super::{LoadError, ManifestFault, Upkeep, UpkeepOptions};
use crate::app::App;

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// Looking at many files takes no more than this part of a core.
const REST_PER_LOOK: u32 = 300;

/// What the last reload was of.
#[derive(Default)]
pub(super) struct Seen {
    pub(super) reader: Reader,
    /// The files' stamp, and the revision of the applied documents.
    edition: Option<(u64, String)>,
    pub(super) is_in_use: bool,
}

impl UpkeepOptions {
    pub(super) fn layers<'a>(
        &'a self,
        files: &'a [SourceFile],
        applied: &'a [Applied],
    ) -> Layers<'a> {
        Layers {
            files,
            project: self.project.as_deref(),
            applied,
            catalog: &Catalog,
        }
    }
}

impl Upkeep {
    pub(super) fn load_first(
        &self,
        engine: &Engine,
        options: &UpkeepOptions,
    ) -> Result<Manifests, LoadError> {
        let mut seen = self.seen.lock();
        let unsettled = || LoadError::Unreadable("the manifests keep changing".to_owned());
        let reading = seen.reader.read(&*options.source).ok_or_else(unsettled)?;
        let revision = applied::revision(&*engine.store())?;
        seen.edition = Some((reading.stamp, revision.clone()));
        let (manifests, faults) = load(engine, options, reading)?;
        // Applied documents must never keep the server from starting.
        if let Some(name) = options.project.as_ref().filter(|_| revision.is_empty())
            && !manifests.projects.is_empty()
            && !manifests.projects.contains_key(name)
        {
            let known = Vec::from_iter(manifests.projects.into_keys()).join(", ");
            let message = format!("there is no project `{name}`; choose from {known}");
            return Err(LoadError::Unreadable(message));
        }
        seen.is_in_use = true;
        self.show(faults);
        Ok(manifests)
    }

    pub(crate) fn show(&self, faults: Vec<ManifestFault>) {
        let mut shown = self.faults.lock();
        for fault in faults.iter().filter(|it| !shown.contains(it)) {
            let (project, error) = (fault.project.as_deref(), fault.to_string());
            tracing::error!(project, error, "some manifests are not in use");
        }
        *shown = faults;
    }
}

impl App {
    pub(crate) fn follow_manifests(&self) -> io::Result<()> {
        let (app, watcher) = (self.clone(), self.clone());
        self.reconciler.before_relisting(move || app.reload());
        let watch = move || {
            let mut look = Duration::ZERO;
            loop {
                let started = Instant::now();
                watcher.reload();
                // It grows slowly, since one reload or busy moment is no measure of a look.
                look = started.elapsed().min(look * 2 + Duration::from_millis(1));
                thread::sleep((look * REST_PER_LOOK).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
            }
        };
        let builder = thread::Builder::new().name("manifests".to_owned());
        builder.stack_size(STACK).spawn(watch).map(drop)
    }

    /// Does nothing if nothing has changed. The reconciler tells of a store that fails.
    pub(super) fn reload(&self) {
        if let Err(error) = self.catch_up(&mut self.upkeep.seen.lock()) {
            tracing::debug!(%error, "cannot reload the manifests");
        }
    }

    pub(super) fn catch_up(&self, seen: &mut Seen) -> Result<(), LoadError> {
        let Ok(options) = self.upkeep_options() else {
            return Ok(());
        };
        let revision = applied::revision(self.store())?;
        if seen.edition == Some((options.source.stamp(), revision.clone())) {
            return Ok(());
        }
        let Some(reading) = seen.reader.read(&*options.source) else {
            return Ok(());
        };
        let edition = Some((reading.stamp, revision));
        let loaded = load(&self.reconciler.engine(), options, reading);
        seen.is_in_use = loaded.is_ok();
        match loaded {
            Ok((manifests, faults)) => {
                self.reconciler.set_manifests(manifests)?;
                self.upkeep.show(faults);
                tracing::info!("reloaded the manifests");
            }
            Err(error @ (LoadError::Store(_) | LoadError::Engine(_))) => return Err(error),
            Err(error) => {
                let mut faults = ManifestFault::of_files(&error);
                let shown = self.upkeep.faults.lock().clone();
                faults.extend(shown.into_iter().filter(|it| it.project.is_some()));
                self.upkeep.show(faults);
            }
        }
        seen.edition = edition;
        self.feed.publish(crate::feed::News::Renewed);
        Ok(())
    }
}

fn load(
    engine: &Engine,
    options: &UpkeepOptions,
    reading: Reading,
) -> Result<(Manifests, Vec<ManifestFault>), LoadError> {
    let mut faults = Ok(Vec::new());
    let manifests = load_compactly(engine.manifests(), || {
        match load_here(engine, options, reading) {
            Ok((manifests, found)) => {
                faults = Ok(found);
                manifests
            }
            Err(error) => {
                faults = Err(error);
                Manifests::default()
            }
        }
    });
    let manifests = manifests.map_err(|cause| LoadError::Unreadable(cause.to_string()))?;
    Ok((manifests, faults?))
}

fn load_here(
    engine: &Engine,
    options: &UpkeepOptions,
    reading: Reading,
) -> Result<(Manifests, Vec<ManifestFault>), LoadError> {
    let files = reading.files.map_err(LoadError::Unreadable)?;
    let library = Library::read(&*engine.store(), &options.keys)?;
    let Layered {
        mut manifests,
        warnings,
        faults,
        shadowed,
    } = (options.layers(&files, &library.documents))
        .load(engine.manifests())
        .map_err(LoadError::Invalid)?;
    manifests.trust = engine.manifests().trust.clone();
    for warning in &warnings {
        tracing::warn!("{}", ManifestFault::at(None, warning));
    }
    let faults = (faults.into_iter()).map(|(project, it)| ManifestFault::at(project, &it));
    let faults = faults.chain(shadowed.iter().map(ManifestFault::shadowed));
    Ok((manifests, faults.collect()))
}
