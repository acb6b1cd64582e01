//! Metadata and aliases as one step sees them: with the changes of the steps before it, and without
//! those of the steps after.
//!
//! The store alone cannot tell. In a plan it lacks the former, and in a rebuild it has the latter.

use towpath_model::{Freight, Metadata, MetadataHolder, StateChange, StepRecord};

use crate::job::State;

#[derive(Clone, Default)]
pub(crate) struct Timeline {
    behind: Vec<StateChange>,
    ahead: Vec<StateChange>,
}

impl Timeline {
    /// For the step whose record is at `position`.
    pub(crate) fn at(records: &[StepRecord], position: usize) -> Self {
        let changes = |records: &[StepRecord]| {
            records
                .iter()
                .flat_map(StepRecord::changes)
                .cloned()
                .collect()
        };
        let (behind, ahead) = records.split_at(position);
        Self {
            behind: changes(behind),
            ahead: changes(ahead),
        }
    }

    /// None if there is no such Stage or Freight.
    pub(crate) fn metadata(
        &self,
        state: &dyn State,
        holder: MetadataHolder,
        holder_name: &str,
    ) -> Result<Option<Metadata>, String> {
        let stored = match holder {
            MetadataHolder::Stage => state.stage_metadata(holder_name)?,
            MetadataHolder::Freight => state.freight(holder_name)?.map(|it| it.status.metadata),
        };
        let Some(mut metadata) = stored else {
            return Ok(None);
        };
        let undone = self.ahead.iter().rev().map(|change| (change, false));
        for (change, is_made) in undone.chain(self.behind.iter().map(|change| (change, true))) {
            if let StateChange::Metadata {
                kind,
                name,
                before,
                after,
            } = change
                && (*kind, name.as_str()) == (holder, holder_name)
            {
                metadata.retain(|key, _| !after.contains_key(key));
                metadata.extend(if is_made { after } else { before }.clone());
            }
        }
        Ok(Some(metadata))
    }

    pub(crate) fn alias<'a>(&'a self, freight: &'a Freight) -> &'a str {
        let of_it = |changes| renames(changes).filter(|(name, ..)| *name == freight.name());
        let given = of_it(&self.behind).last().map(|(.., after)| after);
        let replaced = of_it(&self.ahead).next().map(|(_, before, _)| before);
        given.or(replaced).unwrap_or(&freight.spec.alias)
    }

    /// The names of the Freight whose stored alias may not be the one to go by.
    pub(crate) fn renamed(&self) -> impl Iterator<Item = &str> {
        renames(&self.behind)
            .chain(renames(&self.ahead))
            .map(|(name, ..)| name)
    }
}

/// Each as the Freight's name, its alias before and its alias after.
fn renames(changes: &[StateChange]) -> impl Iterator<Item = (&str, &str, &str)> {
    changes.iter().filter_map(|change| match change {
        StateChange::Alias {
            freight,
            before,
            after,
        } => Some((&**freight, &**before, &**after)),
        StateChange::Metadata { .. } => None,
    })
}
