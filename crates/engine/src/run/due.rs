//! Starts the automatic promotion that is due in a Stage.

use towpath_model::decide::{self, Next, Snapshot};
use towpath_model::{FreightRequest, Project, Stage, Trigger};

use crate::promotion::draft;
use crate::{Engine, Error, HistoryEntry};

impl Engine {
    /// Decides under the claim, since another command may have done the work meanwhile. `foreseen`
    /// is the Freight that the caller has seen to be due.
    pub(crate) fn promote_if_due(
        &self,
        project: &Project,
        stage: &Stage,
        request: &FreightRequest,
        foreseen: Option<&str>,
        skip_steps: &[String],
    ) -> Result<Option<HistoryEntry>, Error> {
        let is_due = |it: &Snapshot<'_>| matches!(decide::next(it, stage, request), Next::Due(_));
        if self.writes_are_dear() && !is_due(&self.glancing().snapshot_for(project, [stage])?) {
            return Ok(None);
        }
        let claimed = self.claim(project, stage)?;
        if claimed.unfinished()?.is_some() {
            return Ok(None);
        }
        let (engine, glancing) = (&claimed.engine, claimed.engine.glancing());
        let snapshot = match glancing.cheap_snapshot(project, stage, request, foreseen)? {
            Some(snapshot) => snapshot,
            None => engine.snapshot_for(project, [stage])?,
        };
        let Next::Due(freight) = decide::next(&snapshot, stage, request) else {
            return Ok(None);
        };
        let actor = self.runtime.actor();
        let promotion = draft(&snapshot, stage, freight, Trigger::Auto, skip_steps, actor)?;
        self.history_entry(claimed.start(promotion)?).map(Some)
    }

    /// One that spares reading all Freight afresh, if Freight is due in it and was read afresh. Any
    /// that is newer could as well have come a moment later.
    fn cheap_snapshot<'a>(
        &'a self,
        project: &'a Project,
        stage: &Stage,
        request: &FreightRequest,
        foreseen: Option<&str>,
    ) -> Result<Option<Snapshot<'a>>, Error> {
        let snapshot = match foreseen {
            Some(name) => self.snapshot_about(project, stage, name)?,
            None if self.writes_are_dear() => self.snapshot_for(project, [stage])?,
            None => return Ok(None),
        };
        let is_sure = match (decide::next(&snapshot, stage, request), foreseen) {
            (Next::Due(freight), Some(name)) => freight.name() == name,
            (Next::Due(freight), None) => self.is_current(&snapshot, stage, freight)?,
            _ => false,
        };
        Ok(is_sure.then_some(snapshot))
    }
}
