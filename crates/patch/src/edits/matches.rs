//! Which of a patch's operations have matched something so far.

use std::collections::BTreeMap;
use std::fmt;

use towpath_edit::Change;

use super::Fault;

#[derive(Default)]
pub struct Matches {
    /// Set if no document was selected, so that no operation was tried.
    unselected: Option<Fault>,
    /// By operation: its first miss, until it matches.
    operations: BTreeMap<usize, Result<(), Fault>>,
    renames_in_kustomization: bool,
    renames_elsewhere: bool,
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

    pub(super) fn note_renames(&mut self, changes: &[Change]) {
        for path in changes.iter().map(|change| change.path.to_string()) {
            let is_override = ["images[", "images.", "spec.images[", "spec.images."]
                .iter()
                .any(|start| path.starts_with(start));
            self.renames_in_kustomization |= is_override;
            self.renames_elsewhere |= !is_override;
        }
    }

    /// Adds these, which are of `file`, to those of earlier files: a match in any file counts.
    pub fn add_to(self, earlier: &mut Option<Self>, file: impl fmt::Display) {
        let mut all = earlier
            .take()
            .filter(|all| all.unselected.is_none() || self.unselected.is_some())
            .unwrap_or(Self {
                unselected: self.unselected,
                ..Self::default()
            });
        all.renames_in_kustomization |= self.renames_in_kustomization;
        all.renames_elsewhere |= self.renames_elsewhere;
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
        if self.renames_in_kustomization && self.renames_elsewhere {
            return Err(Fault::new(
                "a kustomization sets this image by its old name, and would no longer find the renamed workloads; rename it in the kustomization alone",
            ));
        }
        let miss = self.unselected.as_ref().or_else(|| {
            self.operations
                .values()
                .find_map(|result| result.as_ref().err())
        });
        miss.cloned().map_or(Ok(()), Err)
    }
}
