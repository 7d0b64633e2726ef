//! Reflects short closed rings of spins along their staggered moment, by Metropolis in the whole energy.
//!
//! The reflection only reverses that moment, so it is its own inverse. It flips a ring of alternating
//! Ising spins, also on a plateau or with further neighbours, where a long loop would be refused. For
//! coplanar spins it is a weathervane's half turn.

use super::local::Local;
use tksvm_simd::{math::*, *};

/// The sites of each ring are the table's, distinct, and in their order around it.
#[inline(always)]
pub fn update<S: Simd, const D: usize, const FORM: u8>(
    local: Local<S, D, FORM>,
    rings: &[Vec<u32>],
    temperature: f32,
    random: &mut LaneRandom<S>,
) {
    let (zero, mut before) = (splat(local.simd, 0.0), Vec::new());
    for ring in rings {
        before.clear();
        let mut moment = [zero; D];
        for &site in ring {
            let spin = local.spin(site as usize);
            before.push(spin);
            for c in 0..D {
                moment[c] = spin[c] - moment[c];
            }
        }
        // Without a moment there is no mirror: stay.
        let has_mirror = dot(moment, moment).simd_gt(1e-6);
        let normal = normalized(chosen(has_mirror, moment, before[0]));
        let mut budget = ln_one_minus(random.uniform()) * -temperature;
        for (&site, &spin) in ring.iter().zip(&before) {
            let (site, image) = (site as usize, renormalized(mirrored(spin, normal)));
            budget -= local.cost(site, local.field(site), spin, image);
            local.set(site, image);
        }
        let accept = has_mirror & budget.simd_gt(0.0);
        for (&site, &spin) in ring.iter().zip(&before) {
            local.set(site as usize, chosen(accept, local.spin(site as usize), spin));
        }
    }
}
