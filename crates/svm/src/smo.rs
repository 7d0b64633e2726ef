//! Sequential minimal optimisation on a working set. Each step raises one multiplier and lowers
//! another of the same class, chosen by the second-order rule of Fan, Chen and Lin (2005).

use crate::cache::{KernelCache, Member};
use crate::class::{BOUNDS, Pair, PerSample, snapped};
use crate::newton::{self, Free};
use crate::tiles::{TILE, wide_dot};
use std::ops::Range;
use tksvm_simd::*;

/// The gap is the largest f that may be lowered less the smallest that may be raised. Once it is this
/// share of what it was, samples outside the working set matter more.
const REDUCTION: f64 = 1e-3;

/// When to stop before that. SMO goes on to half of each bound, so that the true values meet it too.
pub struct Goal {
    /// A gap of this many times ‖w‖² is small enough.
    pub relative_gap: f64,
    /// A ‖w‖² below this is zero.
    pub least_norm: f64,
    pub steps: usize,
}

/// It only grows: a sample that was near a margin once is likely to be so again, and its kernel row is known.
pub struct WorkingSet<'a> {
    cache: KernelCache<'a>,
    slots: Vec<Option<Member>>,
    /// Whether each sample has a slot.
    holds: [Vec<bool>; 2],
    /// The rows of each class.
    ranges: [Vec<Range<usize>>; 2],
    multipliers: Vec<f64>,
    /// f in the cache's unit, less a constant for each class.
    gradient: Vec<Row>,
    /// 0 where λ may rise, and where it may fall; otherwise ∞.
    no_rise: Vec<Row>,
    no_fall: Vec<Row>,
}

/// The running maximum of each lane, and the row where it was seen.
#[derive(Clone, Copy)]
struct Best<S: Simd> {
    value: f32x16<S>,
    row: u32x16<S>,
}

impl<S: Simd> Best<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { value: splat(simd, f32::NEG_INFINITY), row: u32x16::splat(simd, 0) }
    }

    #[inline(always)]
    fn offer(&mut self, value: f32x16<S>, row: usize) {
        self.row = value.simd_gt(self.value).select(u32x16::splat(value.simd, row as u32), self.row);
        self.value = value.max(self.value);
    }

    #[inline(always)]
    fn slot(self, top: f32) -> usize {
        let lane = self.value.simd_eq(top).to_bitmask().trailing_zeros() as usize % LANES;
        self.row[lane] as usize * LANES + lane
    }
}

impl<'a> WorkingSet<'a> {
    pub fn new(pair: Pair<'a>) -> Self {
        Self {
            cache: KernelCache::new(pair),
            slots: vec![],
            holds: pair.counts.map(|count| vec![false; count]),
            ranges: [vec![], vec![]],
            multipliers: vec![],
            gradient: vec![],
            no_rise: vec![],
            no_fall: vec![],
        }
    }

    fn size(&self) -> usize {
        self.slots.len()
    }

    pub fn size_with(&self, chosen: &[Vec<usize>; 2]) -> usize {
        let lacking = |side: usize| chosen[side].iter().filter(|&&index| !self.holds[side][index]).count();
        self.size() + lacking(0) + lacking(1)
    }

    /// Takes in those of the `chosen` samples that it lacks.
    pub fn admit(&mut self, chosen: &[Vec<usize>; 2]) {
        let first = self.size();
        for side in 0..2 {
            let start = self.size() / LANES;
            let is_new = |&&index: &&usize| !std::mem::replace(&mut self.holds[side][index], true);
            self.slots.extend(chosen[side].iter().filter(is_new).map(|&index| Some((side, index))));
            self.slots.resize(self.size().next_multiple_of(LANES), None);
            self.ranges[side].push(start..self.slots.len() / LANES);
        }
        self.slots.resize(self.size().next_multiple_of(TILE), None);
        self.cache.extend(&self.slots[first..]);
        let (rows, blocked) = (self.size() / LANES, Row([f32::INFINITY; LANES]));
        self.multipliers.resize(self.size(), 0.0);
        self.gradient.resize(rows, Row::default());
        self.no_rise.resize(rows, blocked);
        self.no_fall.resize(rows, blocked);
    }

    fn members(&self) -> Vec<(usize, Member)> {
        self.slots.iter().enumerate().filter_map(|(slot, member)| Some((slot, (*member)?))).collect()
    }

    /// Optimises multipliers that are zero outside the set, so that its kernel alone gives f.
    pub fn start(&mut self, multipliers: &mut PerSample, goal: Goal) {
        for (slot, (side, index)) in self.members() {
            self.assign(slot, side, multipliers[side][index]);
            if self.multipliers[slot] != 0.0 {
                self.cache.request(slot);
                vectorized!(simd => self.shift(simd, slot, self.multipliers[slot]));
            }
        }
        let norm = wide_dot(&self.multipliers, flat(&self.gradient)) * self.cache.unit;
        self.optimise(norm, multipliers, goal);
    }

    /// Optimises from the true `values`, which are `levels` at the margins, and returns the number of steps.
    pub fn resume(
        &mut self,
        values: &PerSample,
        levels: [f64; 2],
        norm: f64,
        multipliers: &mut PerSample,
        goal: Goal,
    ) -> usize {
        for (slot, (side, index)) in self.members() {
            self.assign(slot, side, multipliers[side][index]);
            flat_mut(&mut self.gradient)[slot] =
                ((values[side][index] - levels[side]) / self.cache.unit) as f32;
        }
        self.optimise(norm, multipliers, goal)
    }

    fn optimise(&mut self, norm: f64, multipliers: &mut PerSample, goal: Goal) -> usize {
        let steps = vectorized!(simd => self.descend(simd, norm, &goal));
        for (slot, (side, index)) in self.members() {
            multipliers[side][index] = self.multipliers[slot];
        }
        steps
    }

    #[inline(always)]
    fn assign(&mut self, slot: usize, side: usize, multiplier: f64) {
        let (low, high) = BOUNDS[side];
        let multiplier = snapped(side, multiplier);
        self.multipliers[slot] = multiplier;
        flat_mut(&mut self.no_rise)[slot] = if multiplier == high { f32::INFINITY } else { 0.0 };
        flat_mut(&mut self.no_fall)[slot] = if multiplier == low { f32::INFINITY } else { 0.0 };
    }

    fn side(&self, slot: usize) -> usize {
        self.slots[slot].map_or(0, |member| member.0)
    }

    #[inline(always)]
    fn free_slots<S: Simd>(&self, simd: S) -> Vec<usize> {
        let mut slots = Vec::new();
        for (k, (no_rise, no_fall)) in self.no_rise.iter().zip(&self.no_fall).enumerate() {
            let mut lanes = (no_rise.load(simd) + no_fall.load(simd)).simd_eq(0.0).to_bitmask();
            while lanes != 0 {
                slots.push(k * LANES + lanes.trailing_zeros() as usize);
                lanes &= lanes - 1;
            }
        }
        slots
    }

    /// Updates the gradient for a change of one multiplier.
    #[inline(always)]
    fn shift<S: Simd>(&mut self, simd: S, slot: usize, change: f64) {
        for (f, entry) in self.gradient.iter_mut().zip(self.cache.row(slot)) {
            *f = Row::of(entry.load(simd).mul_add(change as f32, f.load(simd)));
        }
    }

    /// Makes a Newton step, and returns how far ‖w‖² fell.
    #[inline(always)]
    fn leap<S: Simd>(&mut self, simd: S, slots: &[usize]) -> f64 {
        slots.iter().for_each(|&slot| self.cache.request(slot));
        let describe = |&slot: &usize| {
            Free::new(self.side(slot), self.multipliers[slot], f64::from(flat(&self.gradient)[slot]))
        };
        let free: Vec<Free> = slots.iter().map(describe).collect();
        let rows: Vec<&[f32]> = slots.iter().map(|&slot| flat(self.cache.row(slot))).collect();
        let Some(changes) = newton::step(&free, |i, j| f64::from(rows[j][slots[i]])) else { return 0.0 };
        for (&slot, &change) in slots.iter().zip(&changes) {
            self.shift(simd, slot, change);
            self.assign(slot, self.side(slot), self.multipliers[slot] + change);
        }
        let fall = |k: usize| -changes[k] * (free[k].gradient + f64::from(flat(&self.gradient)[slots[k]]));
        (0..slots.len()).map(fall).sum()
    }

    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, mut norm: f64, goal: &Goal) -> usize {
        let (unit, mut enough) = (self.cache.unit, None);
        let (mut i, mut j, mut step) = (0, 0, 0.0);
        self.cache.request(0);
        let (mut last_leap, mut next_look) = (0, 32);
        for count in 0..goal.steps {
            // A Newton step is due once SMO has spent about as long as it will take.
            if count == next_look {
                let free = self.free_slots(simd);
                let due = last_leap + 32 + free.len().pow(2) / 40 + free.len().pow(3) / 30_000;
                if count >= due {
                    self.shift(simd, i, f64::from(step));
                    self.shift(simd, j, -f64::from(step));
                    step = 0.0;
                    norm -= self.leap(simd, &free) * unit;
                    last_leap = count;
                }
                next_look = due.max(count + 32);
            }

            // Apply the last step, and find each class's gap.
            let (mut gaps, mut lowest) = ([0.0; 2], [(Best::new(simd), 0.0); 2]);
            for side in 0..2 {
                let (mut rise, mut fall) = (Best::new(simd), splat(simd, f32::NEG_INFINITY));
                let (row_i, row_j) = (self.cache.row(i), self.cache.row(j));
                for range in &self.ranges[side] {
                    let gradient = &mut self.gradient[range.clone()];
                    let (row_i, row_j) = (&row_i[range.clone()], &row_j[range.clone()]);
                    let (no_rise, no_fall) = (&self.no_rise[range.clone()], &self.no_fall[range.clone()]);
                    for k in 0..range.len() {
                        let f =
                            (row_i[k].load(simd) - row_j[k].load(simd)).mul_add(step, gradient[k].load(simd));
                        gradient[k] = Row::of(f);
                        rise.offer(-f - no_rise[k].load(simd), range.start + k);
                        fall = fall.max(f - no_fall[k].load(simd));
                    }
                }
                lowest[side] = (rise, rise.value.reduce_max());
                gaps[side] = fall.reduce_max() + lowest[side].1;
            }
            let side = usize::from(gaps[1] > gaps[0]);
            let gap = f64::from(gaps[side]) * unit;
            if gap <= enough.get_or_insert(REDUCTION * gap).max(goal.relative_gap / 2.0 * norm)
                || norm < goal.least_norm / 2.0
            {
                return count;
            }

            i = lowest[side].0.slot(lowest[side].1);
            self.cache.request(i);
            let (f_i, k_ii) = (-lowest[side].1, flat(&self.cache.diagonal)[i]);
            let least_curvature = k_ii.abs() * 2e-7 + 1e-30;
            let (mut gain, row_i) = (Best::new(simd), self.cache.row(i));
            for range in &self.ranges[side] {
                let (gradient, no_fall) = (&self.gradient[range.clone()], &self.no_fall[range.clone()]);
                let (diagonal, row_i) = (&self.cache.diagonal[range.clone()], &row_i[range.clone()]);
                for k in 0..range.len() {
                    let slope = gradient[k].load(simd) - f_i - no_fall[k].load(simd);
                    let curvature =
                        row_i[k].load(simd).mul_add(-2.0, diagonal[k].load(simd) + k_ii).max(least_curvature);
                    gain.offer(slope * curvature.approximate_recip() * slope.abs(), range.start + k);
                }
            }
            j = gain.slot(gain.value.reduce_max());
            self.cache.request(j);

            let slope = f64::from(flat(&self.gradient)[j] - f_i);
            let curvature = k_ii + flat(&self.cache.diagonal)[j] - 2.0 * flat(self.cache.row(i))[j];
            let curvature = f64::from(curvature.max(least_curvature));
            let (low, high) = BOUNDS[side];
            let (lambda_i, lambda_j) = (self.multipliers[i], self.multipliers[j]);
            let change = (slope / curvature).min(high - lambda_i).min(lambda_j - low);
            self.assign(i, side, lambda_i + change);
            self.assign(j, side, lambda_j - change);
            norm -= change * (2.0 * slope - change * curvature) * unit;
            step = change as f32;
        }
        goal.steps
    }
}
