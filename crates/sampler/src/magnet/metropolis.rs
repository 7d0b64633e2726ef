//! Metropolis updates, exact for every term. Each proposal is as likely as its reverse.

use super::{Sweep, heat_bath::reflected, local::Local};
use crate::random_state::direction;
use std::ops::Range;
use tksvm_simd::{math::*, *};

#[derive(Clone, Copy)]
pub enum Proposal {
    Nudge(Row),
    Reflect,
    Flip,
}

impl Proposal {
    pub fn of(sweep: Sweep, width: Row) -> Self {
        match sweep {
            Sweep::Nudge => Self::Nudge(width),
            Sweep::Flip => Self::Flip,
            _ => Self::Reflect,
        }
    }
}

const BATCH: usize = 32;

/// Returns the number of accepted nudges in each lane.
#[inline(always)]
pub fn sweep<S: Simd, const D: usize, const FORM: u8>(
    local: Local<S, D, FORM>,
    tile: Range<usize>,
    proposal: Proposal,
    temperature: f32,
    random: &mut LaneRandom<S>,
) -> Row {
    let one = splat(local.simd, 1.0);
    let mut accepted = splat(local.simd, 0.0);
    let (mut trials, mut budgets) = ([[one; D]; BATCH], [one; BATCH]);
    for first in tile.clone().step_by(BATCH) {
        let count = BATCH.min(tile.end - first);
        for k in 0..count {
            budgets[k] = ln_one_minus(random.uniform()) * -temperature;
        }
        if let Proposal::Nudge(width) = proposal {
            for k in 0..count {
                // S + r n with a uniform direction n: the density depends on the angle to S alone.
                let (mut trial, step) = (local.spin(first + k), direction::<S, D>(random));
                let reach = width.load(local.simd) * 3.0;
                for c in 0..D {
                    trial[c] = step[c].mul_add(reach, trial[c]);
                }
                // Where the two cancel, the trial has no direction: stay.
                let square = dot(trial, trial);
                budgets[k] = square.simd_gt(1e-6).select(budgets[k], one * f32::NEG_INFINITY);
                trials[k] = scaled(trial, one / square.max(1e-6).sqrt());
            }
        }
        for k in 0..count {
            let site = first + k;
            let (spin, field) = (local.spin(site), local.field(site));
            let trial = match proposal {
                Proposal::Nudge(_) => trials[k],
                Proposal::Reflect => renormalized(reflected(spin, field)),
                Proposal::Flip => scaled(spin, -one),
            };
            let accept = local.cost(site, field, spin, trial).simd_lt(budgets[k]);
            local.set(site, chosen(accept, trial, spin));
            accepted = accept.select(accepted + one, accepted);
        }
    }
    if matches!(proposal, Proposal::Nudge(_)) { Row::of(accepted) } else { Row::default() }
}
