//! Mirrors and registry content that have long been unused, and the old history in other mirrors.

use std::collections::HashSet;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use towpath_git::{ObjectId, Overgrown, Unused, Wanted};
use towpath_model::decide::Retention;
use towpath_model::{PromotionStatus, STAGE_LABEL};

use super::Haul;
use crate::{Engine, Error, stage_labels};

/// How long to wait for a moment in which nobody has a mirror open.
const PATIENCE: Duration = Duration::from_secs(60);

impl Engine {
    /// A repository that a kept promotion pushed to keeps its mirror. That may be the last place to
    /// have a commit which a rollback needs, after a forced push or a deleted branch.
    pub fn collect_caches(&self, keep: &Retention) -> Result<Haul, Error> {
        let now = SystemTime::try_from(self.runtime.clock.now()).ok();
        let Some(since) = now.and_then(|it| it.checked_sub(keep.cache_age)) else {
            return Ok(Haul::default());
        };
        let mut mirrors = Unused::list(&self.runtime.cache, since);
        if !mirrors.is_empty() {
            Unused::spare(&mut mirrors, &self.repositories_pushed_to()?);
        }
        Ok(Haul {
            mirrors: (mirrors.into_iter().map(Unused::remove).map(usize::from)).sum(),
            registry_files: towpath_registry::remove_unused(&self.runtime.cache, since),
            trimmed_mirrors: self.trim_mirrors(since)?,
            ..Haul::default()
        })
    }

    fn trim_mirrors(&self, used_since: SystemTime) -> Result<usize, Error> {
        let overgrown = Overgrown::list(&self.runtime.cache);
        if overgrown.is_empty() {
            return Ok(0);
        }
        // Whatever is named after this has just been used.
        let mut named = HashSet::new();
        self.store.export(&mut |_, record| {
            add_ids(&record.spec, &mut named);
            add_ids(&record.status, &mut named);
            Ok(())
        })?;
        let named = &named;
        let trim = |mirror: Overgrown| mirror.trim(&Wanted { named, used_since }, PATIENCE);
        // One that cannot be trimmed is still whole, and is tried again the next time.
        Ok(overgrown.into_iter().flat_map(trim).map(usize::from).sum())
    }

    /// By any project, dormant or not.
    fn repositories_pushed_to(&self) -> Result<HashSet<String>, Error> {
        let mut urls = HashSet::new();
        for project in self.store.projects()? {
            let promotions = self.stored::<PromotionStatus>(&project).glancing(true);
            for stage in promotions.label_values(STAGE_LABEL)? {
                for promotion in promotions.list(&stage_labels(&stage))? {
                    urls.extend(promotion.status.pushes().map(|it| it.repo_url.clone()));
                }
            }
        }
        Ok(urls)
    }
}

/// From any field, since a step's outputs name commits too.
fn add_ids(value: &Value, ids: &mut HashSet<ObjectId>) {
    match value {
        Value::String(text) => ids.extend(text.parse::<ObjectId>()),
        Value::Array(items) => items.iter().for_each(|it| add_ids(it, ids)),
        Value::Object(fields) => fields.values().for_each(|it| add_ids(it, ids)),
        _ => {}
    }
}
