//! The outer loop: choose the samples nearest the margins, optimise them, refresh every value.

use crate::class::{BOUNDS, Pair, PerSample, snapped};
use crate::decision::Decision;
use crate::newton::{self, Free};
use crate::selection::{foremost, hardest, nearest};
use crate::smo::{Goal, WorkingSet};
use crate::{Machine, Status};
use tksvm_simd::{Cancelled, Control};

/// The first working set holds this many samples of each class beyond its support vectors.
const SPARE: usize = 150;
/// A pair that it does not hold starts from the solution for up to this many times fewer samples.
const THINNING: usize = 8;
/// The steps that a working set may take, besides those for its free multipliers.
const LEAST_STEPS: usize = 2000;
/// The most samples of one class that are chosen at once. A working set past twice that starts anew.
const WORKING_SET: usize = 1536;
/// Hulls closer than this, relative to the spread of f that a unit w can give, overlap.
const TOUCHING: f64 = 3e-4;
/// The rounding of f relative to its spread, below which no gap can be closed.
const ROUNDING: f64 = 7e-7;

/// Up to this many times the ‖w‖² of touching hulls, single precision cannot resolve the kernel.
const FAINT: f64 = 300.0;

struct Solution {
    status: Status,
    multipliers: PerSample,
    /// r_A and r_B.
    levels: [f64; 2],
    /// ‖w‖².
    norm: f64,
}

pub fn train(pair: Pair, control: &Control) -> Result<Machine, Cancelled> {
    let Solution { status, multipliers, levels: [r_a, r_b], norm } = solve(pair, control)?;
    if status == Status::Indistinguishable || r_b <= r_a {
        return Ok(Machine::indistinguishable());
    }
    let scale = 2.0 / (r_b - r_a);
    let terms = (0..2).flat_map(|side| pair.classes[side].rows.iter().zip(&multipliers[side]));
    let support = terms.filter(|term| pair.settings.support && *term.1 != 0.0);
    let (rows, coefficients) = support.map(|(&row, lambda)| (row, lambda * scale)).unzip();
    Ok(Machine { status, rho: (r_a + r_b) / (r_b - r_a), norm: norm.sqrt() * scale, rows, coefficients })
}

fn solve(pair: Pair, control: &Control) -> Result<Solution, Cancelled> {
    let (mut decision, mut set) = (Decision::new(pair), WorkingSet::new(pair));
    let first = pair.mass() as usize + SPARE;
    if pair.counts[0].max(pair.counts[1]) > first {
        decision.update(&first_guess(pair, control)?);
    }
    let mut multipliers = hardest(pair, &decision.values);
    let spread = spread(pair);
    let least_norm = (TOUCHING * pair.mass()).powi(2) * spread;
    let mut budget = 1_000_000 + 200 * (pair.counts[0] + pair.counts[1]);
    let mut is_polished = false;
    if first <= WORKING_SET {
        set.admit(&foremost(&decision.values, first));
        let relative_gap = pair.settings.tolerance / pair.mass();
        set.start(&mut multipliers, Goal { relative_gap, least_norm, steps: LEAST_STEPS });
    }
    loop {
        control.check()?;
        decision.update(&multipliers);
        let values = &decision.values;
        let margins = pair.each(|side| Margin::of(side, &multipliers[side], &values[side]));
        let norm = margins[0].norm + margins[1].norm;
        let gap = margins[0].gap.max(margins[1].gap);
        // ‖w‖² / Σλ is the margin in units of f, or a little less.
        let relative_gap = (pair.settings.tolerance / pair.mass()).max(ROUNDING * (spread / norm).sqrt());
        let status = if norm < least_norm {
            Status::Indistinguishable
        } else if gap <= relative_gap * norm {
            Status::Resolved
        } else if budget == 0 {
            Status::NotConverged
        } else if !is_polished
            && norm < FAINT * least_norm
            && margins[0].free + margins[1].free <= WORKING_SET
        {
            polish(pair, values, &mut multipliers);
            is_polished = true;
            continue;
        } else {
            is_polished = false;
            let size = |side: usize| {
                (96 + (pair.mass() as usize / 2).min(400) + 3 * margins[side].free / 2).min(WORKING_SET)
            };
            let chosen = pair.each(|side| nearest(side, &multipliers[side], &values[side], size(side)));
            let steps = budget.min(LEAST_STEPS + 40 * (margins[0].free + margins[1].free));
            if set.size_with(&chosen) > 2 * WORKING_SET {
                set = WorkingSet::new(pair);
            }
            set.admit(&chosen);
            let (levels, goal) =
                (margins.map(|margin| margin.level), Goal { relative_gap, least_norm, steps });
            let made = set.resume(values, levels, norm, &mut multipliers, goal);
            budget = budget.saturating_sub(made + 1000);
            continue;
        };
        return Ok(Solution { status, multipliers, levels: margins.map(|margin| margin.level), norm });
    }
}

/// A Newton step on all free multipliers, with the kernel in double precision.
fn polish(pair: Pair, values: &PerSample, multipliers: &mut PerSample) {
    let is_free = |&(side, k): &(usize, usize)| multipliers[side][k].fract() != 0.0;
    let members: Vec<_> =
        (0..2).flat_map(|side| (0..pair.counts[side]).map(move |k| (side, k))).filter(is_free).collect();
    let free: Vec<_> =
        members.iter().map(|&(side, k)| Free::new(side, multipliers[side][k], values[side][k])).collect();
    let kernel =
        pair.kernel_of(&members.iter().map(|&(side, k)| pair.classes[side].rows[k]).collect::<Vec<_>>());
    // A constant changes nothing under the constraints, and with the ridge makes the kernel definite.
    let typical = kernel.diagonal().column_vector().sum() / members.len() as f64;
    let changes =
        newton::step(&free, |i, j| kernel[(i, j)] + typical * if i == j { 1.0 + 1e-9 } else { 1.0 });
    for (&(side, k), change) in members.iter().zip(changes.unwrap_or_default()) {
        multipliers[side][k] = snapped(side, multipliers[side][k] + change);
    }
}

/// Multipliers whose f ranks the samples roughly as the solution will. The difference of the means would not: it
/// ranks them along the directions in which they vary most, and the solution is blind to those.
fn first_guess(pair: Pair, control: &Control) -> Result<PerSample, Cancelled> {
    let mut guess = pair.zeros();
    let thinning = pair.counts[0].max(pair.counts[1]).div_ceil(SPARE).clamp(2, THINNING);
    let mut coarse = Pair { counts: pair.counts.map(|count| count.div_ceil(thinning)), ..pair };
    coarse.settings.tolerance = 0.01;
    let solution = solve(coarse, control)?;
    if solution.status != Status::Indistinguishable {
        for (all, some) in guess.iter_mut().zip(&solution.multipliers) {
            all[..some.len()].copy_from_slice(some);
        }
        return Ok(guess);
    }
    let count = pair.counts[0].min(pair.counts[1]).min(128);
    guess[0][..count].fill(-1.0);
    guess[1][..count].fill(1.0);
    Ok(guess)
}

/// The mean square distance, in the kernel's space, between samples of one class.
fn spread(pair: Pair) -> f64 {
    let kernel = |a: &[f32], b: &[f32]| {
        let dot = crate::tiles::wide_dot(a, b);
        if pair.settings.kernel == crate::Kernel::Linear { dot } else { dot * dot }
    };
    let distance = |k: usize| {
        let side = k % 2;
        let [a, b] = [k / 2, k / 2 + 1].map(|index| pair.sample(side, index % pair.counts[side]));
        kernel(a, a) + kernel(b, b) - 2.0 * kernel(a, b)
    };
    (0..8).map(distance).sum::<f64>().abs() / 8.0 + f64::MIN_POSITIVE
}

/// How far one class is from optimal.
struct Margin {
    gap: f64,
    /// The mean f of the free support vectors, or else the middle of the feasible interval.
    level: f64,
    free: usize,
    /// This class's part of ‖w‖² = Σ λ f.
    norm: f64,
}

impl Margin {
    fn of(side: usize, multipliers: &[f64], values: &[f64]) -> Self {
        let (low, high) = BOUNDS[side];
        let (mut rise, mut fall) = (f64::INFINITY, f64::NEG_INFINITY);
        let (mut sum, mut free, mut norm) = (0.0, 0, 0.0);
        for (&lambda, &f) in multipliers.iter().zip(values) {
            if lambda < high && f < rise {
                rise = f;
            }
            if lambda > low && f > fall {
                fall = f;
            }
            if lambda > low && lambda < high {
                (sum, free) = (sum + f, free + 1);
            }
            norm += lambda * f;
        }
        Self {
            gap: fall - rise,
            level: if free > 0 { sum / free as f64 } else { (rise + fall) / 2.0 },
            free,
            norm,
        }
    }
}
