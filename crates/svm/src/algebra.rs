//! Dense linear algebra on features, in double precision. Matrices are row-major. Work is cut into
//! pieces of a fixed size and summed in a fixed order, so the threads never change a result.

use crate::Features;
use faer::linalg::matmul::{matmul, triangular, triangular::BlockStructure};
use faer::{Accum, ColRef, Mat, MatMut, MatRef, Par, Side};
use rayon::prelude::*;
use std::ops::Range;
use tksvm_simd::vectorized;

/// Samples, and features, per piece.
const SAMPLES: usize = 256;
const SLICE: usize = 2048;

/// Some features of some samples, a sample to a column.
pub(crate) fn gather(features: Features, rows: &[u32], range: Range<usize>) -> Mat<f64> {
    let mut block = Mat::zeros(range.len(), rows.len());
    vectorized!(_ => for (k, &row) in rows.iter().enumerate() {
        for (target, &value) in block.col_as_slice_mut(k).iter_mut().zip(&features.row(row)[range.clone()]) {
            *target = f64::from(value);
        }
    });
    block
}

/// Adds Σ weight φφᵀ to a symmetric matrix.
pub fn add_moment(features: Features, rows: &[u32], weights: &[f64], moment: &mut [f64]) {
    let d = features.dimension;
    let add = |sum: &mut [f64], rows: &[u32], weights: &[f64]| {
        let mut sum = MatMut::from_column_major_slice_mut(sum, d, d);
        for (rows, weights) in rows.chunks(SAMPLES).zip(weights.chunks(SAMPLES)) {
            let block = gather(features, rows, 0..d);
            let mut weighted = block.clone();
            vectorized!(_ => for (k, weight) in weights.iter().enumerate() {
                weighted.col_as_slice_mut(k).iter_mut().for_each(|entry| *entry *= weight);
            });
            let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            triangular::matmul(
                sum.as_mut(),
                lower,
                Accum::Add,
                &weighted,
                full,
                block.transpose(),
                full,
                1.0,
                Par::Seq,
            );
        }
    };
    let share = rows.len().div_ceil(16).max(4 * SAMPLES).max(4 * d);
    if rows.len() <= share {
        add(moment, rows, weights);
    } else {
        let part = |(rows, weights)| {
            let mut sum = vec![0.0; d * d];
            add(&mut sum, rows, weights);
            sum
        };
        for part in rows.par_chunks(share).zip(weights.par_chunks(share)).map(part).collect::<Vec<_>>() {
            moment.iter_mut().zip(part).for_each(|(sum, value)| *sum += value);
        }
    }
    for a in 0..d {
        for b in 0..a {
            moment[a * d + b] = moment[b * d + a];
        }
    }
}

/// A symmetric matrix times a vector.
pub(crate) fn times(matrix: &[f64], vector: &[f64]) -> Vec<f64> {
    let d = vector.len();
    (MatRef::from_column_major_slice(matrix, d, d) * ColRef::from_slice(vector)).iter().copied().collect()
}

/// φ·v for each sample (rows) and each of the `vectors` (columns).
pub fn project(features: Features, rows: &[u32], vectors: &[f64]) -> Vec<f64> {
    let d = features.dimension;
    let k = vectors.len() / d;
    let vectors = MatRef::from_row_major_slice(vectors, k, d);
    let mut products = vec![0.0; rows.len() * k];
    products.par_chunks_mut(SAMPLES * k.max(1)).zip(rows.par_chunks(SAMPLES)).for_each(|(products, rows)| {
        let mut products = MatMut::from_column_major_slice_mut(products, k, rows.len());
        for start in (0..d).step_by(SLICE) {
            let block = gather(features, rows, start..d.min(start + SLICE));
            matmul(
                products.as_mut(),
                Accum::Add,
                vectors.subcols(start, block.nrows()),
                &block,
                1.0,
                Par::Seq,
            );
        }
    });
    products
}

/// The mean and the variance of φ·v, for each list of samples and then each of the `vectors`.
pub fn statistics(features: Features, lists: &[&[u32]], vectors: &[f64]) -> Vec<[f64; 2]> {
    let k = vectors.len() / features.dimension;
    let of = |rows: &&[u32]| {
        let (products, count) = (project(features, rows, vectors), rows.len() as f64);
        (0..k).map(move |vector| {
            let own = products.iter().skip(vector).step_by(k);
            let mean = own.clone().sum::<f64>() / count;
            [mean, own.map(|x| (x - mean).powi(2)).sum::<f64>() / count]
        })
    };
    lists.par_iter().flat_map_iter(of).collect()
}

/// Σ weight φ for each column of `weights`, which has a row for each sample. One sum to a row.
pub fn combine(features: Features, rows: &[u32], weights: &[f64]) -> Vec<f64> {
    let (d, k) = (features.dimension, weights.len() / rows.len());
    let mut sums = vec![0.0; k * d];
    let (mut rest, mut slices) = (MatMut::from_column_major_slice_mut(&mut sums, d, k), Vec::new());
    while rest.nrows() > 0 {
        let height = SLICE.min(rest.nrows());
        let (slice, below) = rest.split_at_row_mut(height);
        slices.push(slice);
        rest = below;
    }
    slices.into_par_iter().enumerate().for_each(|(index, mut sums)| {
        for (rows, weights) in rows.chunks(SAMPLES).zip(weights.chunks(SAMPLES * k)) {
            let block = gather(features, rows, index * SLICE..index * SLICE + sums.nrows());
            matmul(
                sums.as_mut(),
                Accum::Add,
                &block,
                MatRef::from_row_major_slice(weights, rows.len(), k),
                1.0,
                Par::Seq,
            );
        }
    });
    sums
}

/// The product of an m × `inner` and an `inner` × n matrix, the latter given `transposed` or not.
pub fn multiply(left: &[f64], right: &[f64], inner: usize, transposed: bool) -> Vec<f64> {
    let (m, n) = (left.len() / inner, right.len() / inner);
    let mut product = vec![0.0; m * n];
    let left = MatRef::from_row_major_slice(left, m, inner);
    let right = if transposed {
        MatRef::from_column_major_slice(right, inner, n)
    } else {
        MatRef::from_row_major_slice(right, inner, n)
    };
    matmul(MatMut::from_row_major_slice_mut(&mut product, m, n), Accum::Replace, left, right, 1.0, Par::Seq);
    product
}

/// The eigenvalues of a symmetric matrix in ascending order, and its eigenvectors as rows.
pub fn eigen(matrix: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let n = matrix.len().isqrt();
    assert!(matrix.iter().all(|entry| entry.is_finite()), "a matrix entry is not a finite number");
    eigen_of(MatRef::from_column_major_slice(matrix, n, n))
}

/// Reads only the lower triangle.
pub(crate) fn eigen_of(matrix: MatRef<f64>) -> (Vec<f64>, Vec<f64>) {
    let decomposition = matrix.self_adjoint_eigen(Side::Lower).expect("the eigenvalues converge");
    let values = decomposition.S().column_vector().iter().copied().collect();
    (values, decomposition.U().col_iter().flat_map(|column| column.iter().copied()).collect())
}
