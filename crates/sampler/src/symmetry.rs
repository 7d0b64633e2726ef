//! Random symmetry operations on samples. Without them a machine learns the frame that a chain
//! froze in, not the order parameter.

use rayon::prelude::*;
use tksvm_simd::Random;

type Matrix = [[f64; 3]; 3];

/// The continuous rotations of spin space that leave the energy unchanged.
pub enum Rotations {
    None,
    About([f64; 3]),
    All,
}

/// A group, as a product of four factors that are drawn independently.
pub struct Symmetry {
    /// Cells along each axis, the first running fastest.
    pub size: [usize; 3],
    /// Whether the lattice can be translated along each axis.
    pub periodic: [bool; 3],
    /// Point operations: the site that each site's spin comes from, and the matrix applied to it.
    pub operations: Vec<(Vec<u32>, Matrix)>,
    /// Discrete operations on the spins alone.
    pub internal: Vec<Matrix>,
    pub rotations: Rotations,
}

impl Symmetry {
    /// Transforms each sample by its own random element. A site holds `vectors` vectors of `dimension`.
    pub fn apply(&self, dimension: usize, vectors: usize, seed: u64, samples: &mut [f32]) {
        let width = self.operations[0].0.len() * vectors * dimension;
        samples.par_chunks_exact_mut(width).enumerate().for_each_init(
            || vec![0.0; width],
            |copy, (index, sample)| {
                let mut random = Random(seed).branch(index);
                self.translate(sample, copy, &mut random);
                let (sources, matrix) = &self.operations[random.below(self.operations.len())];
                let internal = self.internal[random.below(self.internal.len())];
                let matrix = product(self.rotation(&mut random), product(internal, *matrix));
                match dimension {
                    1 => transform::<1>(copy, sources, vectors, matrix, sample),
                    2 => transform::<2>(copy, sources, vectors, matrix, sample),
                    _ => transform::<3>(copy, sources, vectors, matrix, sample),
                }
            },
        );
    }

    fn translate(&self, sample: &[f32], moved: &mut [f32], random: &mut Random) {
        let [nx, ny, nz] = self.size;
        let [dx, dy, dz] = [0, 1, 2].map(|k| if self.periodic[k] { random.below(self.size[k]) } else { 0 });
        let line = sample.len() / (ny * nz);
        let cut = dx * line / nx;
        for (index, target) in moved.chunks_exact_mut(line).enumerate() {
            let from = (index / ny + dz) % nz * ny + (index + dy) % ny;
            let source = &sample[from * line..][..line];
            target[..line - cut].copy_from_slice(&source[cut..]);
            target[line - cut..].copy_from_slice(&source[..cut]);
        }
    }

    fn rotation(&self, random: &mut Random) -> Matrix {
        let (w, v) = match self.rotations {
            Rotations::None => (1.0, [0.0; 3]),
            Rotations::About(axis) => {
                let along = random.normal();
                (random.normal(), axis.map(|component| component * along))
            }
            Rotations::All => (random.normal(), [(); 3].map(|()| random.normal())),
        };
        // The rotation of the quaternion (w, v): [(w² − v²) 1 + 2 v vᵀ + 2 w v×] / (w² + v²).
        let v2: f64 = v.iter().map(|x| x * x).sum();
        let cross = [[0.0, -v[2], v[1]], [v[2], 0.0, -v[0]], [-v[1], v[0], 0.0]];
        matrix(|a, b| {
            let diagonal = if a == b { w * w - v2 } else { 0.0 };
            (diagonal + 2.0 * (v[a] * v[b] + w * cross[a][b])) / (w * w + v2)
        })
    }
}

fn matrix(entry: impl Fn(usize, usize) -> f64) -> Matrix {
    [0, 1, 2].map(|a| [0, 1, 2].map(|b| entry(a, b)))
}

fn product(left: Matrix, right: Matrix) -> Matrix {
    matrix(|a, b| (0..3).map(|c| left[a][c] * right[c][b]).sum())
}

fn transform<const D: usize>(from: &[f32], sources: &[u32], vectors: usize, matrix: Matrix, to: &mut [f32]) {
    let matrix = matrix.map(|row| row.map(|entry| entry as f32));
    let (from, to) = (from.as_chunks::<D>().0, to.as_chunks_mut::<D>().0);
    for vector in 0..vectors {
        for (site, &source) in to.chunks_exact_mut(vectors).zip(sources) {
            let spin = from[source as usize * vectors + vector];
            site[vector] = std::array::from_fn(|a| (0..D).map(|b| matrix[a][b] * spin[b]).sum());
        }
    }
}
