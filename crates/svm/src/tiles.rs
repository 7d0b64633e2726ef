//! Samples in the SIMD lanes, and the one matrix-product kernel that works on them.

use tksvm_simd::*;

/// Vectors multiplied at once. Fewer sums would wait for each other's multiply-adds.
pub const VECTORS: usize = 6;
/// A tile is `dimension` lines of this many rows.
pub const WIDTH: usize = 4;
/// Samples per tile.
pub const TILE: usize = WIDTH * LANES;

pub type Line = [Row; WIDTH];

/// The tiles of `samples`, padded with zeros.
pub fn pack(samples: &[f32], dimension: usize) -> Vec<Line> {
    let mut lines = vec![Line::default(); (samples.len() / dimension).div_ceil(TILE) * dimension];
    let mut rows = vec![Row::default(); dimension];
    for (index, sixteen) in samples.chunks(LANES * dimension).enumerate() {
        to_lanes(sixteen, &mut rows);
        for (line, row) in lines[index / WIDTH * dimension..].iter_mut().zip(&rows) {
            line[index % WIDTH] = *row;
        }
    }
    lines
}

/// The dot product of each vector with each sample of a tile.
/// Inlined, it would lose its registers to the caller's sums.
#[inline(never)]
pub fn dots<S: Simd>(simd: S, vectors: [&[f32]; VECTORS], tile: &[Line]) -> [Line; VECTORS] {
    let mut result = [Line::default(); VECTORS];
    // All sums fit the registers only where one register holds a whole row.
    if S::f32s::LEN == LANES {
        simd.vectorize(
            #[inline(always)]
            || some_dots::<S, WIDTH>(simd, vectors, tile, &mut result),
        );
    } else {
        simd.vectorize(
            #[inline(always)]
            || some_dots::<S, 1>(simd, vectors, tile, &mut result),
        );
    }
    result
}

/// `N` rows of each line at a time.
#[inline(always)]
fn some_dots<S: Simd, const N: usize>(
    simd: S,
    vectors: [&[f32]; VECTORS],
    tile: &[Line],
    result: &mut [Line; VECTORS],
) {
    let vectors = vectors.map(|vector| &vector[..tile.len()]);
    for first in (0..WIDTH).step_by(N) {
        let mut sums = [[splat(simd, 0.0); N]; VECTORS];
        for (k, line) in tile.iter().enumerate() {
            for w in 0..N {
                let samples = line[first + w].load(simd);
                for v in 0..VECTORS {
                    sums[v][w] = samples.mul_add(vectors[v][k], sums[v][w]);
                }
            }
        }
        for v in 0..VECTORS {
            for w in 0..N {
                result[v][first + w] = Row::of(sums[v][w]);
            }
        }
    }
}

/// The first rows of a matrix, from column `start` on.
#[inline(always)]
pub fn first_rows(matrix: &[f32], dimension: usize, start: usize) -> [&[f32]; VECTORS] {
    std::array::from_fn(|row| &matrix[row * dimension + start..])
}

/// a·b in double precision.
#[inline(always)]
pub fn wide_dot<A: Copy + Into<f64>, B: Copy + Into<f64>>(a: &[A], b: &[B]) -> f64 {
    let ((a8, a1), (b8, b1)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a8.iter().zip(b8) {
        for k in 0..8 {
            sums[k] += a[k].into() * b[k].into();
        }
    }
    sums.iter().sum::<f64>() + a1.iter().zip(b1).map(|(&a, &b)| a.into() * b.into()).sum::<f64>()
}
