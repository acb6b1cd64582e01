//! The project's own state, as the running step reads and changes it.

use towpath_model::{Metadata, MetadataHolder, StateChange, StepRecord, WriteRecord, WriteState};

use super::{Miss, Reader, Writer};
use crate::job::State;
use crate::outcome::{Done, Halt, Outcome};
use crate::timeline::Timeline;
use crate::workspace::Workspace;

impl<'a> Reader<'a> {
    /// As it was when this step first came to run. None if there is no such Stage or Freight.
    pub(crate) fn metadata(
        &self,
        kind: MetadataHolder,
        name: &str,
    ) -> Result<Option<Metadata>, Halt> {
        let metadata = self.timeline().metadata(self.state(), kind, name);
        metadata.map_err(Halt::outside)
    }

    /// As it was when this step first came to run. None if there is no such Freight.
    pub(crate) fn alias(&self, freight: &str) -> Result<Option<String>, Halt> {
        let freight = self.state().freight(freight).map_err(Halt::outside)?;
        Ok(freight.map(|freight| self.timeline().alias(&freight).to_owned()))
    }

    /// The name of the Freight that has this alias, or this very name.
    pub(crate) fn freight_called(&self, alias: &str) -> Result<Option<String>, Halt> {
        if self.alias(alias)?.is_some() {
            return Ok(Some(alias.to_owned()));
        }
        let stored = self.state().freight_called(alias).map_err(Halt::outside)?;
        let timeline = self.timeline();
        for name in stored.as_deref().into_iter().chain(timeline.renamed()) {
            if self.alias(name)?.as_deref() == Some(alias) {
                return Ok(Some(name.to_owned()));
            }
        }
        Ok(None)
    }

    fn timeline(&self) -> Timeline {
        Timeline::at(&self.progress.steps, self.step)
    }

    fn state(&self) -> &'a dyn State {
        self.job.state
    }
}

impl Writer<'_> {
    /// A replay that gives other values, before anything has been pushed, sets those instead.
    pub(crate) fn change_state(
        &mut self,
        workspace: &Workspace,
        changes: Vec<StateChange>,
    ) -> Outcome {
        let is_settled = self.reader.is_behind_push();
        if let Some(write) = &self.reader.record().write
            && write.state == WriteState::Done
            && (is_settled || write.changes == changes)
        {
            return Ok(Done::saying(&write.description));
        }
        let descriptions: Vec<_> = changes.iter().map(StateChange::to_string).collect();
        let description = descriptions.join("; ");
        // What later steps have already set must still come out on top.
        let later = self
            .reader
            .later_records()
            .iter()
            .flat_map(StepRecord::changes);
        let all: Vec<_> = changes.iter().chain(later).cloned().collect();
        let state = self.reader.state();
        let intent = WriteRecord {
            changes,
            ..WriteRecord::new(&description)
        };
        self.write(workspace, intent, || {
            let applied = all.iter().try_for_each(|change| state.apply(change));
            applied
                .map(|()| Done::saying(description))
                .map_err(Miss::Undecided)
        })
    }
}
