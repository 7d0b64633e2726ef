//! Ranks the samples by f: for a first guess, and for the working set.

use crate::class::{Pair, PerSample};
use std::cmp::Ordering;

/// The sign of λ on each class.
const SIGNS: [f64; 2] = [-1.0, 1.0];

/// Equal values keep the order of their samples.
fn by_value(a: &(f64, usize), b: &(f64, usize)) -> Ordering {
    a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
}

/// The `count` samples `among` some with the lowest `sign` f. The cache computes neighbouring rows together, so they are sorted.
fn lowest(values: &[f64], sign: f64, among: impl Iterator<Item = usize>, count: usize) -> Vec<usize> {
    let mut order = Vec::with_capacity(values.len());
    order.extend(among.map(|k| (sign * values[k], k)));
    if count < order.len() {
        order.select_nth_unstable_by(count, by_value);
        order.truncate(count);
    }
    order.sort_unstable_by(by_value);
    order.into_iter().map(|entry| entry.1).collect()
}

/// The `count` samples of each class that lie furthest towards the other.
pub fn foremost(values: &PerSample, count: usize) -> [Vec<usize>; 2] {
    [0, 1].map(|side| lowest(&values[side], SIGNS[side], 0..values[side].len(), count))
}

/// Feasible multipliers, on the foremost samples.
pub fn hardest(pair: Pair, values: &PerSample) -> PerSample {
    pair.each(|side| {
        let (sign, mut multipliers) = (SIGNS[side], vec![0.0; pair.counts[side]]);
        let mut order: Vec<(f64, usize)> = values[side].iter().map(|f| sign * f).zip(0..).collect();
        let (first, next, _) = order.select_nth_unstable_by(pair.mass() as usize, by_value);
        multipliers[next.1] = sign * pair.mass().fract();
        first.iter().for_each(|entry| multipliers[entry.1] = sign);
        multipliers
    })
}

/// About `size` samples: those with the lowest f that may rise, and the highest f that may fall.
pub fn nearest(side: usize, multipliers: &[f64], values: &[f64], size: usize) -> Vec<usize> {
    let (sign, all) = (SIGNS[side], 0..values.len());
    // Support vectors first: they are the fewer, and the others fill what they leave.
    let mut chosen = lowest(values, -sign, all.clone().filter(|&k| multipliers[k] != 0.0), size * 3 / 5);
    let mut taken = vec![false; values.len()];
    chosen.iter().for_each(|&k| taken[k] = true);
    chosen.extend(lowest(
        values,
        sign,
        all.filter(|&k| multipliers[k] != sign && !taken[k]),
        size - chosen.len(),
    ));
    chosen
}
