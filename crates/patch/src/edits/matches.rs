//! Which of a patch's operations have matched something so far.

use std::collections::BTreeMap;
use std::fmt;

use super::Fault;

#[derive(Default)]
pub struct Matches {
    /// Set if no document was selected, so that no operation was tried.
    unselected: Option<Fault>,
    /// By operation: its first miss, until it matches.
    operations: BTreeMap<usize, Result<(), Fault>>,
}

impl Matches {
    pub(super) fn unselected(fault: Fault) -> Self {
        Self {
            unselected: Some(fault),
            ..Self::default()
        }
    }

    /// Keeps a match or a miss, and returns any other fault.
    pub(super) fn note(
        &mut self,
        operation: usize,
        result: Result<(), Fault>,
    ) -> Result<(), Fault> {
        match result {
            Ok(()) => {
                self.operations.insert(operation, Ok(()));
            }
            Err(miss) if miss.is_missing() => {
                self.operations.entry(operation).or_insert(Err(miss));
            }
            fault => return fault,
        }
        Ok(())
    }

    /// Adds these, which are of `file`, to those of earlier files: a match in any file counts.
    pub fn add_to(self, earlier: &mut Option<Self>, file: impl fmt::Display) {
        let mut all = earlier
            .take()
            .filter(|all| all.unselected.is_none() || self.unselected.is_some())
            .unwrap_or(Self {
                unselected: self.unselected,
                operations: BTreeMap::new(),
            });
        for (operation, result) in self.operations {
            let known = all
                .operations
                .entry(operation)
                .or_insert_with(|| result.clone().map_err(|miss| miss.in_file(&file)));
            if result.is_ok() {
                *known = Ok(());
            }
        }
        *earlier = Some(all);
    }

    /// Fails with the first operation that has matched nothing.
    pub fn require(&self) -> Result<(), Fault> {
        let miss = self.unselected.as_ref().or_else(|| {
            self.operations
                .values()
                .find_map(|result| result.as_ref().err())
        });
        miss.cloned().map_or(Ok(()), Err)
    }
}
