//! Loads each project by itself, with nothing beside it but what is common.
//!
//! The result depends only on what is in the cluster, never on what was there before. So every
//! replica, server and command comes to the same, and no gate waits behind someone else's typo.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::Arc;

use towpath_cluster::json::TOO_DEEP;
use towpath_engine::load_compactly;
use towpath_model::load::{self, Diagnostic, Severity, SourceFile, Submission};
use towpath_model::{FreightSpec, Manifests, built_in_templates};
use towpath_steps::Catalog;

use super::mirror::{Batch, COMMON, bar_in_common};
use super::object::{Key, Manifest};
use super::source::{CUSTOM_STEP, FREIGHT, PIPELINE, SECRET, STAGE, WAREHOUSE, is_common};
use super::verdict::Verdict;

type Entry = (Key, Arc<Manifest>);

/// What came of the objects of one scope.
#[derive(Clone, Default)]
pub(crate) struct Outcome {
    pub(crate) verdicts: BTreeMap<Key, Verdict>,
    /// Of the objects that were judged. Others may have taken their names since.
    pub(crate) uids: BTreeMap<Key, String>,
    /// Valid, and yet to be taken in.
    pub(crate) freight: Vec<(Key, FreightSpec)>,
    /// Why nothing in it is run.
    pub(super) bar: Option<Verdict>,
}

pub(super) struct Loading {
    pub(super) manifests: Manifests,
    pub(super) outcomes: BTreeMap<String, Arc<Outcome>>,
}

/// `projects` are loaded anew, and the others are taken from `in_use`.
pub(super) fn load(
    common: Batch,
    projects: BTreeMap<String, Batch>,
    in_use: &Manifests,
) -> io::Result<Loading> {
    let mut outcome = Outcome::default();
    let mut entries = common.manifests;
    entries.retain(|entry| match bar_in_common(&entry.0) {
        Some(bar) => {
            outcome.judge(entry, bar);
            false
        }
        None => true,
    });
    let mut manifests = load_compactly(in_use, || outcome.load(COMMON, &mut entries, &[]))?;
    outcome.bar = common.bar.or(outcome.bar);
    manifests.trust = in_use.trust.clone();

    let is_kept = |name: &str| !is_common(name) && !projects.contains_key(name);
    if outcome.bar.is_none() {
        let kept = in_use.projects.iter().filter(|(name, _)| is_kept(name));
        (manifests.projects).extend(kept.map(|(name, it)| (name.clone(), it.clone())));
        let analyses = in_use.analyses.iter().filter(|it| is_kept(it.project()));
        manifests.analyses.extend(analyses.cloned());
    }

    let mut outcomes = BTreeMap::new();
    for (name, mut batch) in projects {
        let mut own = Outcome::default();
        if let Some(bar) = batch.bar.or_else(|| outcome.bar.clone()) {
            own.hold(&batch.manifests, bar);
        } else {
            let loaded = load_compactly(in_use, || {
                let mut all = own.load(&name, &mut batch.manifests, &entries);
                all.projects.retain(|it, _| *it == name);
                all.analyses.retain(|it| it.project() == name);
                all
            })?;
            manifests.projects.extend(loaded.projects);
            manifests.analyses.extend(loaded.analyses);
        }
        outcomes.insert(name, Arc::new(own));
    }
    outcomes.insert(COMMON.to_owned(), Arc::new(outcome));
    Ok(Loading {
        manifests,
        outcomes,
    })
}

impl Outcome {
    /// Takes the faulty entries out of `own` until the rest load. The result is empty if they must
    /// not be used without those.
    fn load(&mut self, scope: &str, own: &mut Vec<Entry>, common: &[Entry]) -> Manifests {
        loop {
            let (mut manifests, diagnostics) = attempt(scope, own, common);
            let mut by_file = HashMap::<_, Vec<_>>::new();
            for found in &diagnostics {
                by_file.entry(found.file.as_str()).or_default().push(found);
            }
            let about = |key: &Key| by_file.get(&*key.to_string()).map_or(&[][..], |it| it);
            if !diagnostics.iter().any(is_fatal) {
                for entry in own.iter() {
                    self.judge(entry, Verdict::accepted(about(&entry.0), &entry.1.text));
                }
                if let Some(project) = manifests.projects.get_mut(scope) {
                    let keys = own.iter().map(|it| &it.0).filter(|it| it.kind == FREIGHT);
                    self.freight = (keys.cloned().zip(project.freight.drain(..))).collect();
                }
                return manifests;
            }

            let fault_of = |(key, manifest): &Entry| {
                let errors = Vec::from_iter(about(key).iter().copied().filter(|it| is_fatal(it)));
                (!errors.is_empty()).then(|| Verdict::invalid(&errors, &manifest.text))
            };
            let (count, mut bar) = (own.len(), None);
            own.retain(|entry| {
                let Some(verdict) = fault_of(entry) else {
                    return true;
                };
                if !can_be_left_out(&entry.0) {
                    bar = Some(format!("{} is not valid", entry.0));
                }
                self.judge(entry, verdict);
                false
            });
            if own.len() == count {
                let clash = common.iter().find_map(|it| Some((&it.0, fault_of(it)?)));
                bar = Some(
                    clash.map_or("it does not load".to_owned(), |(key, verdict)| {
                        format!("{key} does not fit it: {}", verdict.message)
                    }),
                );
            }
            if let Some(cause) = bar {
                let message = format!("nothing in the project is run while {cause}");
                self.hold(own, Verdict::refused("ProjectHeld", message));
                if scope == COMMON {
                    // They are sound in themselves.
                    own.iter().for_each(|it| drop(self.verdicts.remove(&it.0)));
                }
                return Manifests::default();
            }
        }
    }

    fn hold(&mut self, entries: &[Entry], bar: Verdict) {
        entries.iter().for_each(|it| self.judge(it, bar.clone()));
        self.bar = Some(bar);
    }

    fn judge(&mut self, (key, manifest): &Entry, mut verdict: Verdict) {
        verdict.generation = manifest.generation;
        self.verdicts.insert(key.clone(), verdict);
        self.uids.insert(key.clone(), manifest.uid.clone());
    }
}

fn attempt(scope: &str, own: &[Entry], common: &[Entry]) -> (Manifests, Vec<Diagnostic>) {
    let entries = || common.iter().chain(own);
    let files = Vec::from_iter(entries().map(|(key, manifest)| SourceFile {
        name: key.to_string(),
        text: manifest.text.to_string(),
        discovered: false,
    }));
    let mut loaded = load::manifests(&files, Some(scope), &Catalog);
    // It has no files beside it, as one that is applied to a server has none.
    for (_, file) in entries()
        .zip(&files)
        .filter(|it| it.0.0.kind == CUSTOM_STEP)
    {
        let (files, project) = (std::slice::from_ref(file), None);
        (loaded.diagnostics).extend(Submission { files, project }.documents().diagnostics);
    }
    loaded
        .diagnostics
        .retain(|it| !it.needs_server && !it.needs_controller);
    (loaded.diagnostics).extend(files.iter().filter_map(cut_short));
    (loaded.value, loaded.diagnostics)
}

/// What the client could not read has a text in its place, which must not pass for the user's.
fn cut_short(file: &SourceFile) -> Option<Diagnostic> {
    file.text.find(TOO_DEEP).map(|offset| Diagnostic {
        severity: Severity::Error,
        message: "this is nested too deeply for a manifest in a cluster".to_owned(),
        file: file.name.clone(),
        line: 1,
        column: offset + 1,
        is_reference: false,
        needs_server: false,
        needs_controller: false,
        excerpt: None,
    })
}

/// An open reference fails only the run that gets there.
fn is_fatal(found: &Diagnostic) -> bool {
    found.severity == Severity::Error && !found.is_reference
}

/// Whether the rest can run without it. That is not so if it holds gates, or if another of its name
/// would silently stand in for it.
fn can_be_left_out(key: &Key) -> bool {
    match key.kind {
        PIPELINE | STAGE | WAREHOUSE | FREIGHT | SECRET => true,
        "MessageChannel" | "EventRouter" | "PromotionTask" => true,
        "ClusterConfig" => false,
        "ClusterPromotionTemplate" => !built_in_templates().contains_key(&key.name),
        _ => is_common(&key.home),
    }
}
