//! The outer loop: choose the samples nearest the margins, optimise them, refresh every value.

use crate::class::{BOUNDS, Pair, PerSample, snapped};
use crate::decision::Decision;
use crate::newton::{self, Free};
use crate::smo::{self, Goal};
use crate::{Machine, Status};
use tksvm_simd::{Cancelled, Control};

/// A pair with more samples starts from the solution for a quarter of them.
const LARGE: usize = 3000;
/// The most samples of one class in a working set.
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
    let mut decision = Decision::new(pair);
    decision.update(&first_guess(pair, control)?);
    let mut multipliers = hardest(pair, &decision.values);
    let spread = spread(pair);
    let least_norm = (TOUCHING * pair.mass()).powi(2) * spread;
    let mut budget = 1_000_000 + 200 * (pair.counts[0] + pair.counts[1]);
    let mut is_polished = false;
    loop {
        control.check()?;
        decision.update(&multipliers);
        let values = &decision.values;
        let margins = [0, 1].map(|side| Margin::of(side, &multipliers[side], &values[side]));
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
            let chosen = [0, 1].map(|side| nearest(side, &multipliers[side], &values[side], size(side)));
            let steps = budget.min(2000 + 40 * (margins[0].free + margins[1].free));
            let goal = Goal {
                gap: gap / 1000.0,
                relative_gap: relative_gap / 2.0,
                norm,
                least_norm: least_norm / 2.0,
                steps,
            };
            let made = smo::optimise(pair, &chosen, values, &mut multipliers, goal);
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

/// Multipliers whose f ranks the samples roughly as the solution will.
fn first_guess(pair: Pair, control: &Control) -> Result<PerSample, Cancelled> {
    let mut guess = pair.zeros();
    if pair.counts[0] + pair.counts[1] > LARGE {
        let mut coarse = Pair { counts: pair.counts.map(|count| count.div_ceil(4)), ..pair };
        coarse.settings.tolerance = 0.01;
        let solution = solve(coarse, control)?;
        if solution.status != Status::Indistinguishable {
            for (all, some) in guess.iter_mut().zip(&solution.multipliers) {
                all[..some.len()].copy_from_slice(some);
            }
            return Ok(guess);
        }
    }
    let count = pair.counts[0].min(pair.counts[1]).min(128);
    guess[0][..count].fill(-1.0);
    guess[1][..count].fill(1.0);
    Ok(guess)
}

/// Feasible multipliers, on the samples of each class that lie furthest towards the other.
fn hardest(pair: Pair, values: &PerSample) -> PerSample {
    let mut multipliers = pair.zeros();
    let whole = pair.mass() as usize;
    for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
        let mut order: Vec<(f64, usize)> = values[side].iter().map(|f| sign * f).zip(0..).collect();
        let (first, next, _) = order.select_nth_unstable_by(whole, |a, b| a.0.total_cmp(&b.0));
        multipliers[side][next.1] = sign * pair.mass().fract();
        for entry in first {
            multipliers[side][entry.1] = sign;
        }
    }
    multipliers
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

/// About `size` samples: those with the lowest f that may rise, and the highest f that may fall.
fn nearest(side: usize, multipliers: &[f64], values: &[f64], size: usize) -> Vec<usize> {
    let (low, high) = BOUNDS[side];
    let mut chosen: Vec<(usize, usize)> = Vec::new();
    let mut taken = vec![false; values.len()];
    // Support vectors first: they are the fewer, and the others fill what they leave.
    let ends = if side == 0 { [(1.0, high), (-1.0, low)] } else { [(-1.0, low), (1.0, high)] };
    for (pass, (sign, bound)) in ends.into_iter().enumerate() {
        let movable = (0..values.len()).filter(|&k| multipliers[k] != bound && !taken[k]);
        let mut order: Vec<(f64, usize)> = movable.map(|k| (sign * values[k], k)).collect();
        let count = if pass == 0 { size * 3 / 5 } else { size - chosen.len() };
        if count < order.len() {
            order.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0));
            order.truncate(count);
        }
        // The cache computes neighbouring rows together, so put the likely ones side by side.
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (place, &(_, k)) in order.iter().enumerate() {
            taken[k] = true;
            chosen.push((place, k));
        }
    }
    chosen.into_iter().map(|entry| entry.1).collect()
}
