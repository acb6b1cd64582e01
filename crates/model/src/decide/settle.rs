//! What a finished promotion means for its Stage and for Freight.
//!
//! The store has no transactions, so these are applied one object at a time, and applying any of
//! them twice changes nothing.

use jiff::Timestamp;

use crate::{
    CurrentFreight, Failure, FinishedPromotion, FreightStatus, Hold, Phase, Promotion, StageStatus,
    Stay, Trigger, Verified,
};

/// The Freight has entered the Stage. With nothing to verify, arriving is passing.
pub fn enter(freight: &mut FreightStatus, stage: &str, is_verified: bool, at: Timestamp) {
    freight
        .currently_in
        .entry(stage.to_owned())
        .or_insert(Stay { since: at });
    if is_verified {
        let verified = Verified {
            verified_at: at,
            longest_soak: Default::default(),
        };
        freight
            .verified_in
            .entry(stage.to_owned())
            .or_insert(verified);
    }
}

/// Other Freight has replaced this in the Stage.
pub fn leave(freight: &mut FreightStatus, stage: &str, at: Timestamp) {
    let stay = freight.currently_in.remove(stage);
    if let (Some(stay), Some(verified)) = (stay, freight.verified_in.get_mut(stage)) {
        verified.longest_soak = verified.longest_soak.max(at.duration_since(stay.since));
    }
}

pub fn settle_stage(stage: &mut StageStatus, promotion: &Promotion, at: Timestamp) {
    let (spec, phase) = (&promotion.spec, promotion.status.phase);
    let (name, freight, warehouse) = (
        promotion.name().to_owned(),
        spec.freight.clone(),
        &spec.origin.name,
    );
    stage.current_promotion = None;
    stage.last_promotion = Some(FinishedPromotion {
        name: name.clone(),
        freight: freight.clone(),
        phase,
        finished_at: at,
    });

    let holds = &mut stage.auto_promotion_holds;
    let hold = Hold {
        name: name.clone(),
        freight: freight.clone(),
        until_resumed: spec.rollback.is_some(),
    };
    if hold.until_resumed && (phase == Phase::Succeeded || promotion.status.may_have_written()) {
        holds.insert(warehouse.clone(), hold.clone());
    }

    match phase {
        Phase::Succeeded => {
            if stage
                .current_freight
                .get(warehouse)
                .is_none_or(|current| current.name != freight)
            {
                let current = CurrentFreight {
                    name: freight.clone(),
                    since: at,
                };
                stage.current_freight.insert(warehouse.clone(), current);
            }
            stage.failures.remove(warehouse);
            match spec.trigger {
                Trigger::Adopt => stage.adopted_at = Some(at),
                _ if holds.get(warehouse).is_some_and(|hold| hold.until_resumed) => {}
                _ if spec.holds_auto_promotion => drop(holds.insert(warehouse.clone(), hold)),
                _ => drop(holds.remove(warehouse)),
            }
        }
        Phase::Failed | Phase::Errored
            if !promotion.status.retryable && spec.rollback.is_none() =>
        {
            let failure = Failure {
                promotion: name,
                freight,
                recipe_fingerprint: spec.recipe_fingerprint.clone(),
            };
            stage.failures.insert(warehouse.clone(), failure);
        }
        _ => {}
    }
}
