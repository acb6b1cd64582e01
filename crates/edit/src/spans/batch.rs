//! Makes many edits with as few parses as will give the result of making them in order.
//!
//! Edits are planned against the same parse. Only when one looks at something that the plan
//! changes is the plan cut in, parsed and verified, and that edit tried again. All of it happens on
//! a copy, so a failure leaves nothing to undo.

use super::cut::cuts;
use super::habits::Habits;
use super::plan::{Plan, Planner};
use super::verify::verify;
use super::{Document, Syntax};
use crate::change::{apply, offset_before};
use crate::error::Cause;
use crate::resolve::{Purpose, find};
use crate::{Change, Error, Missing, Path, Value};

pub(super) struct Batch<'a> {
    syntax: &'a dyn Syntax,
    habits: &'a Habits,
    original: &'a Document,
    edited: Option<Document>,
    changes: Vec<Change>,
    plan: Plan,
}

impl<'a> Batch<'a> {
    pub(super) fn new(syntax: &'a dyn Syntax, habits: &'a Habits, original: &'a Document) -> Self {
        Self {
            syntax,
            habits,
            original,
            edited: None,
            changes: Vec::new(),
            plan: Plan::default(),
        }
    }

    /// Plans to set `path` to `value`, or without one to delete it.
    pub(super) fn edit(
        &mut self,
        path: &Path,
        value: Option<&Value>,
        missing: Missing,
    ) -> Result<(), Error> {
        let document = self.edited.as_ref().unwrap_or(self.original);
        let plan = &mut self.plan;
        let purpose = value.map_or(Purpose::Delete, |_| Purpose::Set);
        let mut stale = false;
        let resolution = find(document, path, purpose, &mut |id, segment| {
            stale = stale || plan.affects(document, id, segment);
        });
        stale |= match &resolution {
            Ok(resolution) => resolution.found.iter().any(|found| plan.touches(found.id)),
            Err(_) => !plan.changes.is_empty(),
        };
        if stale {
            self.flush()?;
            return self.edit(path, value, missing);
        }
        let mut planner = Planner {
            syntax: self.syntax,
            document,
            plan,
        };
        resolution
            .and_then(|resolution| match value {
                Some(value) => planner.set(path, &resolution, value, missing),
                None => planner.delete(path, &resolution, missing),
            })
            .map_err(|error| self.in_original(error))
    }

    /// The new document, unless nothing changed.
    pub(super) fn finish(mut self) -> Result<(Option<Document>, Vec<Change>), Error> {
        self.flush()?;
        Ok((self.edited, self.changes))
    }

    /// Cuts in the planned edits, and parses and verifies the result.
    fn flush(&mut self) -> Result<(), Error> {
        let mut plan = std::mem::take(&mut self.plan);
        let Some(first) = plan.changes.first().map(|change| change.path.clone()) else {
            return Ok(());
        };
        let old = self.edited.as_ref().unwrap_or(self.original);
        let cuts =
            cuts(self.syntax, self.habits, old, &plan).map_err(|error| self.in_original(error))?;
        let at = cuts.iter().min_by_key(|cut| cut.change);
        let at = at.map_or(0, |cut| cut.range.start);
        let unverified = || self.in_original(Cause::Unverified(first.clone()).at(at));

        let text = apply(&old.text, 0, cuts, &mut plan.changes).ok_or_else(unverified)?;
        let new = Document::parse(self.syntax, text).map_err(|error| match error.cause() {
            limit @ (Cause::TooLarge
            | Cause::TooDeep
            | Cause::TooDeepFor { .. }
            | Cause::TooManyKeys(_)) => limit.clone().into(),
            _ => unverified(),
        })?;
        if !verify(old, &plan, &new) {
            return Err(unverified());
        }
        self.edited = Some(new);
        self.changes.append(&mut plan.changes);
        Ok(())
    }

    /// The caller still has the original text, so that is where an error must point.
    fn in_original(&self, error: Error) -> Error {
        error.map_offset(|offset| offset_before(&self.changes, offset))
    }
}
