//! The value f(φ) = Σⱼ λⱼ K(φⱼ, φ) of every sample, in time linear in their number.
//!
//! With C = Σ λ φφᵀ and φ = c + δ about the class mean, f = cᵀCc + 2 δ·Cc + δᵀCδ. The first two
//! terms, where the cancellation is, are prepared in double precision.

use crate::class::{Pair, PerSample, centre};
use crate::tiles::{Line, TILE, VECTORS, WIDTH, dots, first_rows, wide_dot};
use crate::{Kernel, algebra};
use rayon::prelude::*;
use tksvm_simd::*;

/// Rows of the feature matrix, each with a weight.
type Terms = (Vec<u32>, Vec<f64>);

pub struct Decision<'a> {
    pair: Pair<'a>,
    pub values: PerSample,
    /// The multipliers that `values` belong to.
    current: PerSample,
    /// C, empty until needed, and the multipliers that it belongs to.
    matrix: (Vec<f64>, PerSample),
}

/// δᵀCδ, with φ in units of the pair's size.
enum Quadratic {
    None,
    /// The upper triangle of C, doubled off the diagonal.
    Triangle(Vec<f32>),
    /// The vectors and weights of Σ λⱼ (δ·φⱼ)².
    Squares(Vec<f32>, Vec<f32>),
}

impl<'a> Decision<'a> {
    pub fn new(pair: Pair<'a>) -> Self {
        Self { pair, values: pair.zeros(), current: pair.zeros(), matrix: (Vec::new(), pair.zeros()) }
    }

    /// Brings the values up to date: through C, or through the changed vectors where they are few.
    pub fn update(&mut self, multipliers: &PerSample) {
        let (pair, d) = (self.pair, self.pair.dimension());
        let features = pair.classes[0].features;
        let padded = |count: usize| vec![0.0; count.next_multiple_of(VECTORS) * d];
        let (rows, weights) = self.changes(&self.current, multipliers);
        let quadratic = if pair.settings.kernel == Kernel::Linear {
            Quadratic::None
        } else if 2 * rows.len() > d + 2 * VECTORS {
            let (rows, weights) = self.changes(&self.matrix.1, multipliers);
            self.matrix.0.resize(d * d, 0.0);
            algebra::add_moment(features, &rows, &weights, &mut self.matrix.0);
            self.matrix.1.clone_from(multipliers);
            let (mut triangle, unit) = (padded(d), pair.size().powi(-2));
            for a in 0..d {
                for b in a..d {
                    triangle[a * d + b] =
                        (self.matrix.0[a * d + b] * unit * if a == b { 1.0 } else { 2.0 }) as f32;
                }
            }
            Quadratic::Triangle(triangle)
        } else {
            let (mut vectors, origin) = (padded(rows.len()), vec![0.0; d]);
            vectorized!(_ => for (target, &row) in vectors.chunks_exact_mut(d).zip(&rows) {
                centre(features.row(row), &origin, 1.0 / pair.size(), target);
            });
            let mut weights: Vec<f32> = weights.iter().map(|&weight| weight as f32).collect();
            weights.resize(vectors.len() / d, 0.0);
            Quadratic::Squares(vectors, weights)
        };

        for (side, class) in pair.classes.iter().enumerate() {
            // f ≈ level + δ·slope near the class mean.
            let (mut level, mut slope) = (0.0, vec![0.0; d]);
            if matches!(quadratic, Quadratic::Triangle(_)) {
                self.values[side].fill(0.0);
                slope = algebra::times(&self.matrix.0, &class.mean);
                level = slope.iter().zip(&class.mean).map(|(a, b)| a * b).sum();
                slope.iter_mut().for_each(|entry| *entry *= 2.0);
            } else {
                vectorized!(_ => for (&row, weight) in rows.iter().zip(&weights) {
                    let overlap = wide_dot(features.row(row), &class.mean);
                    let (value, derivative) = match pair.settings.kernel {
                        Kernel::Linear => (overlap, 1.0),
                        Kernel::Quadratic => (overlap * overlap, 2.0 * overlap),
                    };
                    level += weight * value;
                    for (entry, &x) in slope.iter_mut().zip(features.row(row)) {
                        *entry += weight * derivative * f64::from(x);
                    }
                });
            }
            let unit = (class.size * pair.size()).powi(2);
            let slope: Vec<f32> = slope.iter().map(|entry| (entry * class.size / unit) as f32).collect();
            let add = |(values, tile): (&mut [f64], &[Line])| {
                vectorized!(simd => {
                    let sums = evaluate(simd, tile, &slope, &quadratic);
                    for (value, &sum) in values.iter_mut().zip(flat(&sums)) {
                        *value += level + unit * f64::from(sum);
                    }
                })
            };
            let values = &mut self.values[side];
            if values.len() * d * d.min(rows.len()) > 1 << 26 {
                values.par_chunks_mut(TILE).zip(class.tiles.par_chunks(d)).for_each(add);
            } else {
                values.chunks_mut(TILE).zip(class.tiles.chunks(d)).for_each(add);
            }
        }
        self.current.clone_from(multipliers);
    }

    fn changes(&self, old: &PerSample, new: &PerSample) -> Terms {
        let side = |side: usize| {
            let differences = old[side].iter().zip(&new[side]).map(|(old, new)| new - old);
            self.pair.classes[side].rows.iter().copied().zip(differences).filter(|term| term.1 != 0.0)
        };
        side(0).chain(side(1)).unzip()
    }
}

#[inline(always)]
fn evaluate<S: Simd>(simd: S, tile: &[Line], slope: &[f32], quadratic: &Quadratic) -> Line {
    let d = tile.len();
    let mut sums = [splat(simd, 0.0); WIDTH];
    match quadratic {
        Quadratic::None => {}
        Quadratic::Triangle(triangle) => {
            for a in (0..d).step_by(VECTORS) {
                let products = dots(simd, first_rows(&triangle[a * d..], d, a), &tile[a..]);
                for v in 0..VECTORS {
                    // Rows past the last are zero, so any line serves them.
                    let line = &tile[(a + v).min(d - 1)];
                    for w in 0..WIDTH {
                        sums[w] = products[v][w].load(simd).mul_add(line[w].load(simd), sums[w]);
                    }
                }
            }
        }
        Quadratic::Squares(vectors, weights) => {
            for (group, weights) in vectors.chunks_exact(VECTORS * d).zip(weights.as_chunks::<VECTORS>().0) {
                let products = dots(simd, first_rows(group, d, 0), tile);
                for v in 0..VECTORS {
                    for w in 0..WIDTH {
                        sums[w] = (products[v][w].load(simd) * weights[v])
                            .mul_add(products[v][w].load(simd), sums[w]);
                    }
                }
            }
        }
    }
    for (line, &entry) in tile.iter().zip(slope) {
        for w in 0..WIDTH {
            sums[w] = line[w].load(simd).mul_add(entry, sums[w]);
        }
    }
    [Row::of(sums[0]), Row::of(sums[1]), Row::of(sums[2]), Row::of(sums[3])]
}
