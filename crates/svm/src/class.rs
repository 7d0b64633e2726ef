//! A class, prepared once for all the pairs that it takes part in.

use crate::tiles::{Line, TILE, pack, wide_dot};
use crate::{Features, Kernel, Settings, algebra::gather};
use faer::{Accum, Mat, Par, linalg::matmul::matmul};
use rayon::prelude::*;
use tksvm_simd::vectorized;

pub struct Class<'a> {
    pub features: Features<'a>,
    /// Ordered so that every prefix is a fair subsample, whatever order the samples came in.
    pub rows: Vec<u32>,
    pub mean: Vec<f64>,
    /// The root mean square of |φ|.
    pub size: f64,
    /// (φ − mean) / size. Centring keeps single precision usable.
    pub tiles: Vec<Line>,
}

impl<'a> Class<'a> {
    pub fn new(features: Features<'a>, rows: &[u32]) -> Self {
        let dimension = features.dimension;
        let mut mean = vec![0.0; dimension];
        let mut by_norm = Vec::with_capacity(rows.len());
        vectorized!(_ => for &row in rows {
            let sample = features.row(row);
            mean.iter_mut().zip(sample).for_each(|(sum, &value)| *sum += f64::from(value));
            by_norm.push((wide_dot(sample, sample), row));
        });
        mean.iter_mut().for_each(|sum| *sum /= rows.len() as f64);
        let size = (by_norm.iter().map(|entry| entry.0).sum::<f64>() / rows.len() as f64).sqrt();
        assert!(size.is_finite(), "a feature is not a finite number");
        let size = if size > 0.0 { size } else { 1.0 };

        // Ranks by |φ|, visited in golden-ratio order, spread evenly over the distribution.
        by_norm.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut ranks: Vec<u64> = (0..rows.len() as u64).collect();
        ranks.sort_unstable_by_key(|rank| (rank + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let rows: Vec<u32> = ranks.iter().map(|&rank| by_norm[rank as usize].1).collect();

        let mut tiles = vec![Line::default(); rows.len().div_ceil(TILE) * dimension];
        tiles.par_chunks_mut(dimension).zip(rows.par_chunks(TILE)).with_min_len(32).for_each(
            |(tile, rows)| {
                let mut centred = vec![0.0; rows.len() * dimension];
                vectorized!(_ => for (target, &row) in centred.chunks_exact_mut(dimension).zip(rows) {
                    centre(features.row(row), &mean, 1.0 / size, target);
                });
                tile.copy_from_slice(&pack(&centred, dimension));
            },
        );
        Self { features, rows, mean, size, tiles }
    }
}

#[inline(always)]
pub fn centre(sample: &[f32], origin: &[f64], scale: f64, target: &mut [f32]) {
    for ((target, &value), origin) in target.iter_mut().zip(sample).zip(origin) {
        *target = ((f64::from(value) - origin) * scale) as f32;
    }
}

/// The range of λ on class A and on class B.
pub const BOUNDS: [(f64, f64); 2] = [(-1.0, 0.0), (0.0, 1.0)];

/// Rounding must not leave a multiplier a hair's breadth from its bound.
#[inline(always)]
pub fn snapped(side: usize, multiplier: f64) -> f64 {
    match BOUNDS[side] {
        (low, _) if multiplier <= low + 1e-11 => low,
        (_, high) if multiplier >= high - 1e-11 => high,
        _ => multiplier,
    }
}

/// One value for each sample of class A, and for each of class B.
pub type PerSample = [Vec<f64>; 2];

/// The first `counts` samples of two classes.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub classes: [&'a Class<'a>; 2],
    pub counts: [usize; 2],
    pub settings: Settings,
}

impl<'a> Pair<'a> {
    /// ν is infeasible once one class is 2/ν − 1 times the other. The larger is thinned to two
    /// thirds of that.
    pub fn balanced(classes: [&'a Class<'a>; 2], settings: Settings) -> Self {
        let counts = classes.map(|class| class.rows.len());
        let ratio = ((2.0 / settings.nu - 1.0) * 2.0 / 3.0).max(1.0);
        let most = (counts[0].min(counts[1]) as f64 * ratio).round() as usize;
        Self { classes, counts: counts.map(|count| count.min(most)), settings }
    }

    pub fn dimension(&self) -> usize {
        self.classes[0].features.dimension
    }

    pub fn sample(&self, side: usize, index: usize) -> &'a [f32] {
        self.classes[side].features.row(self.classes[side].rows[index])
    }

    /// Σ |λ| over one class.
    pub fn mass(&self) -> f64 {
        self.settings.nu * (self.counts[0] + self.counts[1]) as f64 / 2.0
    }

    /// The point halfway between the means.
    pub fn centre(&self) -> Vec<f64> {
        self.classes[0].mean.iter().zip(&self.classes[1].mean).map(|(a, b)| (a + b) / 2.0).collect()
    }

    /// The unit of φ in single-precision work.
    pub fn size(&self) -> f64 {
        self.classes[0].size.max(self.classes[1].size)
    }

    /// The kernel between some rows of the features, in double precision and centred on their mean.
    pub fn kernel_of(&self, rows: &[u32]) -> Mat<f64> {
        let m = rows.len();
        let samples = gather(self.classes[0].features, rows, 0..self.dimension());
        let mut kernel = Mat::<f64>::zeros(m, m);
        matmul(&mut kernel, Accum::Replace, samples.transpose(), &samples, 1.0, Par::Seq);
        let (mut means, share) = (vec![0.0; m], 1.0 / m as f64);
        vectorized!(_ => {
            for j in 0..m {
                let column = kernel.col_as_slice_mut(j);
                if self.settings.kernel == Kernel::Quadratic {
                    column.iter_mut().for_each(|entry| *entry *= *entry);
                }
                means.iter_mut().zip(column).for_each(|(mean, entry)| *mean += *entry * share);
            }
            let overall = means.iter().sum::<f64>() * share;
            for j in 0..m {
                let shift = overall - means[j];
                kernel.col_as_slice_mut(j).iter_mut().zip(&means).for_each(|(entry, mean)| *entry += shift - mean);
            }
        });
        kernel
    }

    /// Work on each class, side by side if they are large.
    pub fn each<T: Send>(&self, work: impl Fn(usize) -> T + Sync) -> [T; 2] {
        if self.counts[0] + self.counts[1] > 8192 {
            rayon::join(|| work(0), || work(1)).into()
        } else {
            [0, 1].map(work)
        }
    }

    pub fn zeros(&self) -> PerSample {
        self.counts.map(|count| vec![0.0; count])
    }
}
