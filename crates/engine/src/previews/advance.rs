//! A run's work on previews. Any of them may be broken, so they come after the other Stages, go side
//! by side, and give up what they wait for once it is out of date.

use towpath_model::{
    Phase, PreviewStatus, Project, Promotion, PromotionStatus, Stage, Trigger, decide,
};

use super::Survey;
use crate::run::has_work;
use crate::side_by_side::side_by_side;
use crate::{Engine, Error, RunReport};

const MOST_AT_ONCE: usize = 16;

impl Engine {
    /// `report` has each Pipeline's survey.
    pub(crate) fn advance_previews(
        &mut self,
        skip_steps: &[String],
        report: &mut RunReport,
    ) -> Result<(), Error> {
        self.advance_side_by_side(|_| true, skip_steps, report)?;
        // What was removed has made room, and may have been opened again meanwhile.
        let mut opened = Vec::new();
        for at in 0..report.previews.len() {
            let survey = &mut report.previews[at];
            if !survey.removed.is_empty() {
                let before = survey.opened.len();
                report
                    .refreshes
                    .extend(self.look_for_previews(survey, false)?);
                opened.extend(survey.opened[before..].iter().cloned());
            }
        }
        if !opened.is_empty() {
            self.advance_side_by_side(|name| opened.contains(name), skip_steps, report)?;
        }
        report.previews.extend(self.abandoned_previews()?);
        Ok(())
    }

    /// Why the promotion is no longer worth waiting for, if it is to a preview.
    pub(crate) fn outdated_reason(&self, promotion: &Promotion) -> Result<Option<String>, Error> {
        let (spec, projects) = (&promotion.spec, &self.runtime.manifests.projects);
        let project = projects.get(promotion.project());
        let project = project.filter(|it| it.previews.contains_key(&spec.stage));
        let Some((project, stage)) = project.and_then(|it| Some((it, it.stages.get(&spec.stage)?)))
        else {
            return Ok(None);
        };
        Ok(match self.refuse_ended_preview(project, stage) {
            _ if spec.trigger == Trigger::Teardown => None,
            Err(Error::PreviewEnded(_)) => Some("the preview has ended".to_owned()),
            Err(error) => return Err(error),
            Ok(()) => decide::due_instead(&self.snapshot_for(project, [stage])?, stage, promotion)
                .map(|newer| format!("{newer} supersedes it")),
        })
    }

    fn advance_side_by_side(
        &self,
        is_chosen: impl Fn(&String) -> bool,
        skip_steps: &[String],
        report: &mut RunReport,
    ) -> Result<(), Error> {
        let mut tasks = Vec::new();
        for survey in &mut report.previews {
            self.update_comments(survey)?;
            let project = self.project_of(survey)?;
            let snapshot = self.snapshot(project)?;
            for (name, preview) in (project.previews.iter()).filter(|it| is_chosen(it.0)) {
                let stage = &project.stages[name];
                let is_due = !preview.is_open() || has_work(&snapshot, stage);
                if preview.pipeline == survey.pipeline && is_due {
                    tasks.push((project, stage, preview));
                }
            }
        }
        let advance = |&(project, stage, preview): &_| {
            self.advance_preview(project, stage, preview, skip_steps)
        };
        let parts = side_by_side(&tasks, MOST_AT_ONCE, |it| it.1.name(), advance);
        (parts.into_iter()).try_for_each(|part| part.map(|it| report.absorb(it)))
    }

    fn advance_preview(
        &self,
        project: &Project,
        stage: &Stage,
        preview: &PreviewStatus,
        skip_steps: &[String],
    ) -> Result<RunReport, Error> {
        let mut survey = Survey::of(project.name(), &preview.pipeline);
        let mut report = RunReport::default();
        if self.is_in_other_hands(project, stage)? {
            return Ok(report);
        }
        let outcome = match preview.is_open() {
            true => self.deploy(project, stage, skip_steps, &mut report),
            false => self.remove(project, stage, skip_steps, &mut survey, &mut report),
        };
        match outcome {
            Ok(()) | Err(Error::PreviewEnded(_)) => {}
            Err(error @ (Error::Store(_) | Error::Unrecorded { .. })) => return Err(error),
            Err(error) => survey.errors.push(format!("{}: {error}", stage.name())),
        }
        self.update_comments(&mut survey)?;
        report.previews.push(survey);
        Ok(report)
    }

    /// Whether another command is running a promotion there that is still wanted.
    fn is_in_other_hands(&self, project: &Project, stage: &Stage) -> Result<bool, Error> {
        let Some(current) = self.stage_status(stage)?.current_promotion else {
            return Ok(false);
        };
        let promotion = self
            .stored::<PromotionStatus>(project.name())
            .get(&current.name)?;
        let reason = promotion.map(|it| self.outdated_reason(&it)).transpose()?;
        Ok(reason.flatten().is_none()
            && self
                .store
                .try_claim(project.name(), stage.name())?
                .is_none())
    }

    /// A promotion that gives way to a newer one is no news.
    fn deploy(
        &self,
        project: &Project,
        stage: &Stage,
        skip_steps: &[String],
        report: &mut RunReport,
    ) -> Result<(), Error> {
        loop {
            self.advance(project, stage, skip_steps, report)?;
            let Some(aborted) = report.promotions.pop_if(|it| it.phase == Phase::Aborted) else {
                return Ok(());
            };
            self.refuse_ended_preview(project, stage)?;
            let stored = self
                .stored::<PromotionStatus>(project.name())
                .get(&aborted.name)?;
            if stored
                .map(|it| self.outdated_reason(&it))
                .transpose()?
                .flatten()
                .is_none()
            {
                report.promotions.push(aborted);
                return Ok(());
            }
        }
    }
}
