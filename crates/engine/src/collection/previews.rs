//! All that a removed preview has left. Its record may be long gone, so it is found by its name.

use towpath_model::decide::{self, Remains};
use towpath_model::{
    ActionStatus, CollectedFreight, CollectedPromotions, FreightStatus, Labels, PreviewStatus,
    StageStatus, WAREHOUSE_LABEL, WarehouseStatus,
};

use super::Collector;
use crate::previews::survey_claim;
use crate::promotion::dated;
use crate::verification::measuring_claim;
use crate::{Error, stage_labels};

impl Collector<'_> {
    pub(super) fn removed_previews(&mut self) -> Result<(), Error> {
        let (engine, project) = (self.engine, self.project);
        let pipelines = project.pipelines.iter();
        let pipelines = Vec::from_iter(
            pipelines.filter_map(|(name, it)| it.previews.as_ref().and(Some(name.as_str()))),
        );
        if pipelines.is_empty() {
            return Ok(());
        }
        let mut names =
            (engine.stored::<FreightStatus>(project.name())).label_values(WAREHOUSE_LABEL)?;
        let records = (engine.stored::<PreviewStatus>(project.name())).list(&Labels::new())?;
        names.extend(records.into_iter().map(|it| it.metadata.name));
        for name in names.iter().filter(|it| !project.stages.contains_key(it)) {
            let mut owners = pipelines.clone();
            owners.retain(|pipeline| project.is_preview_of(pipeline, name));
            if !owners.is_empty() && self.spent_remains(name)?.is_some() {
                self.forget_unless_busy(name, &owners)?;
            }
        }
        Ok(())
    }

    fn spent_remains(&self, name: &str) -> Result<Option<Remains>, Error> {
        let (engine, project) = (self.engine, self.project.name());
        let mut history = engine.promotions(self.project, &stage_labels(name))?;
        history.reverse();
        let snapshot = engine.warehouse_snapshot(self.project, name)?;
        let remains = Remains {
            record: engine.stored(project).get(name)?.map(|it| it.status),
            has_state: engine.stored::<StageStatus>(project).get(name)?.is_some(),
            freight: snapshot.all_freight().to_vec(),
            history,
        };
        Ok(decide::is_preview_spent(&remains, self.keep, snapshot.now).then_some(remains))
    }

    /// With these claims it can be neither opened again nor promoted to.
    fn forget_unless_busy(&mut self, name: &str, pipelines: &[&str]) -> Result<(), Error> {
        let (engine, project) = (self.engine, self.project.name());
        let claim = |name: &str| engine.try_hold(project, name);
        let surveys = pipelines.iter().map(|it| claim(&survey_claim(it)));
        if let Some(_surveys) = surveys.collect::<Result<Option<Vec<_>>, _>>()?
            && let Some(promoting) = claim(name)?
            && let Some(measuring) = claim(&measuring_claim(name))?
        {
            self.under(&promoting, |it| match it.spent_remains(name)? {
                Some(remains) => it.forget(name, pipelines, &remains),
                None => Ok(()),
            })?;
            measuring.retire();
            promoting.retire();
        }
        Ok(())
    }

    /// What it is found by goes last, so that a crash leaves nothing behind.
    fn forget(&mut self, name: &str, pipelines: &[&str], remains: &Remains) -> Result<(), Error> {
        let (engine, project) = (self.engine, self.project.name());
        let marks = engine.stored::<CollectedPromotions>(project);
        let writers = (remains.history.iter()).filter(|it| it.status.may_have_written());
        let earlier = marks.get(name)?.and_then(|it| it.status.writes_until);
        let until = (writers.filter_map(dated).max()).max(earlier);
        for pipeline in pipelines {
            marks.set_status(pipeline, |it| {
                it.preview_writes_until = it.preview_writes_until.max(until)
            })?;
        }
        self.delete_promotions(&remains.history)?;
        let actions = engine.stored::<ActionStatus>(project);
        for action in actions.list(&stage_labels(name))? {
            actions.delete(action.name())?;
            self.haul.actions += 1;
        }
        marks.delete(name)?;
        engine.stored::<CollectedFreight>(project).delete(name)?;
        engine.stored::<WarehouseStatus>(project).delete(name)?;
        self.delete_unchanged(&remains.freight)?;
        engine.stored::<PreviewStatus>(project).delete(name)?;
        self.haul.previews += 1;
        Ok(())
    }
}
