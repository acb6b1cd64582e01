//! What the approvals of one Freight for one Stage amount to.
//!
//! An approval can say two things: that the Freight may enter, and that it need not pass the
//! upstream Stages first. A Stage that asks for several people asks for as many for either.

use super::Blocker;
use crate::{Approval, Freight, Stage};

/// At most one of each person, the earliest first.
pub fn approvals<'a>(stage: &Stage, freight: &'a Freight) -> &'a [Approval] {
    let given = freight.status.approvals.get(stage.name());
    given.map_or(&[], Vec::as_slice)
}

/// Whether upstream Stages and soak times are not asked.
pub fn skips_upstream(stage: &Stage, freight: &Freight) -> bool {
    let given = approvals(stage, freight).iter();
    given.filter(|it| it.skips_upstream).count() >= stage.spec.approvals.max(1)
}

pub(super) fn missing_approvals(stage: &Stage, freight: &Freight) -> Option<Blocker> {
    let (given, needed) = (approvals(stage, freight), stage.spec.approvals);
    (given.len() < needed).then(|| Blocker::Approvals {
        needed,
        given: given.iter().map(|it| it.actor.clone()).collect(),
    })
}
