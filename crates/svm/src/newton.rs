//! A Newton step on the free multipliers. Features that are nearly constant make the kernel
//! ill-conditioned, and there one such step does the work of thousands of SMO steps.

use crate::class::BOUNDS;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::{Mat, Par};
use tksvm_simd::vectorized;

pub struct Free {
    side: usize,
    pub gradient: f64,
    /// The least and the largest change that the bounds allow.
    room: (f64, f64),
}

impl Free {
    pub fn new(side: usize, multiplier: f64, gradient: f64) -> Self {
        Self { side, gradient, room: (BOUNDS[side].0 - multiplier, BOUNDS[side].1 - multiplier) }
    }
}

/// Replaces the lower triangle by its Cholesky factor, if the matrix is positive definite.
pub fn factorize(matrix: &mut Mat<f64>) -> Option<()> {
    let mut scratch =
        MemBuffer::new(cholesky_in_place_scratch::<f64>(matrix.nrows(), Par::Seq, Default::default()));
    let stack = MemStack::new(&mut scratch);
    cholesky_in_place(matrix.as_mut(), Default::default(), Par::Seq, stack, Default::default()).ok().map(drop)
}

/// Changes that lower ‖w‖² and keep each class's sum. `kernel(i, j)` is asked for i ≥ j.
///
/// Heads for the minimum. A multiplier that meets its bound stays there, and the rest head for the
/// minimum under that further constraint.
pub fn step(free: &[Free], kernel: impl Fn(usize, usize) -> f64) -> Option<Vec<f64>> {
    let n = free.len();
    let mut factor = Mat::<f64>::zeros(n, n);
    for j in 0..n {
        let column = factor.col_as_slice_mut(j);
        (j..n).for_each(|i| column[i] = kernel(i, j));
    }
    factorize(&mut factor)?;
    let mut changes = vectorized!(_ => walk(free, &factor));
    // Rounding must never spoil the sums: the multiplier furthest from its bounds takes up the excess.
    for side in 0..2 {
        let members = || (0..n).filter(|&i| free[i].side == side);
        let excess: f64 = members().map(|i| changes[i]).sum();
        let slack = |i: usize| (changes[i] - free[i].room.0).min(free[i].room.1 - changes[i]);
        if let Some(i) = members().max_by(|&i, &j| slack(i).total_cmp(&slack(j))) {
            (excess.abs() < slack(i).clamp(1e-12, 1e-4)).then_some(())?;
            changes[i] -= excess;
        }
    }
    Some(changes)
}

#[inline(always)]
fn walk(free: &[Free], factor: &Mat<f64>) -> Vec<f64> {
    let n = free.len();
    let mut direction: Vec<f64> = free.iter().map(|variable| -variable.gradient).collect();
    solve(factor, &mut direction);
    let mut constraints = Vec::new();
    for side in 0..2 {
        let normal: Vec<f64> = free.iter().map(|variable| f64::from(variable.side == side)).collect();
        constrain(factor, &mut constraints, &normal, &mut direction);
    }
    let (mut changes, mut held) = (vec![0.0; n], vec![false; n]);
    let mut left = [0, 1].map(|side| free.iter().filter(|variable| variable.side == side).count());
    loop {
        let (mut share, mut blocker) = (1.0, None);
        for i in 0..n {
            // The last multiplier of a class is held by the sum.
            if held[i] || left[free[i].side] == 1 {
                direction[i] = 0.0;
            }
            let room = if direction[i] > 0.0 { free[i].room.1 } else { free[i].room.0 } - changes[i];
            if room.abs() < share * direction[i].abs() {
                (share, blocker) = ((room / direction[i]).abs(), Some(i));
            }
        }
        for i in 0..n {
            changes[i] += share * direction[i];
            direction[i] *= 1.0 - share;
        }
        let Some(i) = blocker else { return changes };
        held[i] = true;
        left[free[i].side] -= 1;
        let normal: Vec<f64> = (0..n).map(|k| f64::from(k == i)).collect();
        constrain(factor, &mut constraints, &normal, &mut direction);
    }
}

/// Keeps `direction` orthogonal to `normal` from now on. The constrained inverse is K⁻¹ − Σ v vᵀ.
#[inline(always)]
fn constrain(factor: &Mat<f64>, constraints: &mut Vec<Vec<f64>>, normal: &[f64], direction: &mut [f64]) {
    let support: Vec<usize> = (0..normal.len()).filter(|&i| normal[i] != 0.0).collect();
    let along = |vector: &[f64]| support.iter().map(|&i| vector[i]).sum::<f64>();
    let mut v = normal.to_vec();
    solve(factor, &mut v);
    for earlier in constraints.iter() {
        subtract(&mut v, along(earlier), earlier);
    }
    let weight = along(&v);
    if weight > 0.0 {
        subtract(direction, along(direction) / weight, &v);
        v.iter_mut().for_each(|entry| *entry *= weight.sqrt().recip());
        constraints.push(v);
    }
}

#[inline(always)]
fn subtract(target: &mut [f64], factor: f64, vector: &[f64]) {
    target.iter_mut().zip(vector).for_each(|(entry, x)| *entry -= factor * x);
}

/// x → (L Lᵀ)⁻¹ x. On the few dozen unknowns that are usual, faer's set-up would cost more than this.
#[inline(always)]
fn solve(factor: &Mat<f64>, x: &mut [f64]) {
    let n = x.len();
    for j in x.iter().position(|&entry| entry != 0.0).unwrap_or(n)..n {
        let (column, (done, rest)) = (factor.col_as_slice(j), x.split_at_mut(j + 1));
        done[j] /= column[j];
        subtract(rest, done[j], &column[j + 1..]);
    }
    for j in (0..n).rev() {
        let column = factor.col_as_slice(j);
        x[j] = (x[j] - crate::tiles::wide_dot(&column[j + 1..], &x[j + 1..])) / column[j];
    }
}
