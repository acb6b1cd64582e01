//! Mirrors and registry content that have long been unused.

use std::collections::HashSet;
use std::time::SystemTime;

use towpath_git::Unused;
use towpath_model::decide::Retention;
use towpath_model::{PromotionStatus, STAGE_LABEL};

use super::Haul;
use crate::{Engine, Error, stage_labels};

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
            ..Haul::default()
        })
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
