//! Decides whether two classes can be told apart on samples that the classifier has not seen.
//!
//! Alike classes are the slowest to train and give a ρ that is noise, so this comes first. It uses
//! leave-one-out predictions of kernel least squares on a subsample. Those are exact and cheap, and
//! a weak difference beneath strong fluctuations counts in full, as it would not by distance.

use crate::Kernel;
use crate::class::Pair;
use crate::newton::factorize;
use crate::tiles::wide_dot;
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Mat, Par};

/// Samples per class of the first look, which settles classes that lie far apart.
const GLANCE: usize = 24;

pub fn tells_apart(pair: Pair) -> bool {
    let available = pair.counts[0].min(pair.counts[1]);
    if available > GLANCE && separation(nearest_mean(&gram(pair, GLANCE))) > 0.95 {
        return true;
    }
    let d = pair.dimension();
    let unknowns = if pair.settings.kernel == Kernel::Linear { d } else { d * (d + 1) / 2 };
    // Large classes, and many features, are costly to train and deserve a closer look.
    let half = (2 * unknowns).clamp(48, 96).max((available / 32).max(d / 4).min(512)).min(available);
    // The reduced hulls of large samples separate only below an error of about 0.4 ν, so an error
    // above 0.05 + ν/2 is hopeless. The second bound is Kolmogorov and Smirnov's, at p = 10⁻⁴.
    let needed = (0.9 - pair.settings.nu).max((9.2 / half as f64).sqrt()).min(0.95);
    let kernel = gram(pair, half);
    // With about as many unknowns as samples an exact fit is wild, so a firmer ridge is tried too.
    let ridges: &[f64] = if unknowns > half && unknowns < 6 * half { &[1e-2, 1e-9] } else { &[1e-9] };
    separation(nearest_mean(&kernel)) > needed
        || ridges
            .iter()
            .any(|&ridge| least_squares(&kernel, ridge).is_some_and(|scores| separation(scores) > needed))
}

/// The kernel of `half` samples of A and then of B.
fn gram(pair: Pair, half: usize) -> Mat<f64> {
    pair.kernel_of(&pair.classes.map(|class| &class.rows[..half]).concat())
}

fn label(index: usize, count: usize) -> f64 {
    if 2 * index < count { -1.0 } else { 1.0 }
}

/// Each sample's overlap with the difference of the class means, itself left out.
fn nearest_mean(kernel: &Mat<f64>) -> Vec<f64> {
    let m = kernel.nrows();
    let (half, ones) = (m / 2, vec![1.0; m / 2]);
    let score = |k: usize| {
        let (a, b) = kernel.col_as_slice(k).split_at(half);
        let mean = |class: &[f64], is_own: bool| {
            let sum = wide_dot(class, &ones);
            if is_own { (sum - kernel[(k, k)]) / (half - 1) as f64 } else { sum / half as f64 }
        };
        mean(b, k >= half) - mean(a, k < half)
    };
    (0..m).map(score).collect()
}

/// The leave-one-out predictions yᵢ − (G y)ᵢ / Gᵢᵢ of a ridge fit, with G = (K + ridge)⁻¹.
fn least_squares(kernel: &Mat<f64>, ridge: f64) -> Option<Vec<f64>> {
    let m = kernel.nrows();
    let typical = (0..m).map(|k| kernel[(k, k)]).sum::<f64>() / m as f64;
    // The constant stands for the intercept.
    let mut factor = kernel.clone();
    for j in 0..m {
        factor.col_as_slice_mut(j)[j..].iter_mut().for_each(|entry| *entry += typical);
        factor[(j, j)] += ridge * typical;
    }
    factorize(&mut factor)?;
    let mut inverse = Mat::<f64>::zeros(m, m);
    invert_lower_triangular(inverse.as_mut(), factor.as_ref(), Par::Seq);
    let mut half_solved = vec![0.0; m];
    for j in 0..m {
        let y = label(j, m);
        half_solved.iter_mut().zip(inverse.col_as_slice(j)).for_each(|(sum, entry)| *sum += y * entry);
    }
    let predict = |k: usize| {
        let column = inverse.col(k).subrows(k, m - k);
        label(k, m)
            - column.transpose() * faer::ColRef::from_slice(&half_solved[k..]) / column.squared_norm_l2()
    };
    Some((0..m).map(predict).collect())
}

/// 1 − 2 × the error rate at the best threshold, B scoring higher. Ties count against.
fn separation(scores: Vec<f64>) -> f64 {
    let m = scores.len();
    let mut ranked: Vec<(f64, f64)> =
        scores.into_iter().enumerate().map(|(k, score)| (score, -label(k, m))).collect();
    ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let (mut lead, mut best) = (0.0, 0.0f64);
    for (_, vote) in ranked {
        lead += vote;
        best = best.max(lead);
    }
    2.0 * best / m as f64
}
