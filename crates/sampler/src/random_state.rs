//! Configurations at infinite temperature.

use rayon::prelude::*;
use tksvm_simd::*;

/// What one site holds.
#[derive(Clone, Copy)]
pub enum SiteKind {
    /// A unit vector of 1, 2 or 3 components.
    Spin(usize),
    /// The three rows of an orthogonal matrix, of determinant 1 if `proper`.
    Triad { proper: bool },
}

impl SiteKind {
    pub fn components(self) -> usize {
        match self {
            Self::Spin(components) => components,
            Self::Triad { .. } => 9,
        }
    }

    pub(crate) fn randomize(self, rows: &mut [Row], seed: Random) {
        vectorized!(simd => {
            let mut random = Streams::new(seed).load(simd);
            for site in rows.chunks_exact_mut(self.components()) {
                match self {
                    Self::Spin(1) => store(site, direction::<_, 1>(&mut random)),
                    Self::Spin(2) => store(site, direction::<_, 2>(&mut random)),
                    Self::Spin(_) => store(site, direction::<_, 3>(&mut random)),
                    Self::Triad { proper } => store(site, triad(&mut random, proper)),
                }
            }
        })
    }
}

#[inline(always)]
pub(crate) fn store<S: Simd, const D: usize>(rows: &mut [Row], vector: [f32x16<S>; D]) {
    for c in 0..D {
        rows[c] = Row::of(vector[c]);
    }
}

/// A uniform unit vector.
#[inline(always)]
pub(crate) fn direction<S: Simd, const D: usize>(random: &mut LaneRandom<S>) -> [f32x16<S>; D] {
    let (cos, sin) = random.circle();
    let one = splat(cos.simd, 1.0);
    let mut vector = [one.copysign(cos); D];
    if D == 2 {
        vector.copy_from_slice(&[cos, sin]);
    } else if D == 3 {
        let z = random.uniform().mul_add(2.0, -1.0);
        let radius = z.mul_add(-z, one).sqrt();
        vector.copy_from_slice(&[radius * cos, radius * sin, z]);
    }
    vector
}

/// The rotation matrix of a unit quaternion, row by row.
#[inline(always)]
fn rotation<S: Simd>([w, x, y, z]: [f32x16<S>; 4]) -> [f32x16<S>; 9] {
    let half = splat(w.simd, 0.5);
    #[rustfmt::skip]
    let halved = [
        half - y * y - z * z, x * y - w * z, x * z + w * y,
        x * y + w * z, half - x * x - z * z, y * z - w * x,
        x * z - w * y, y * z + w * x, half - x * x - y * y,
    ];
    math::scaled(halved, half * 4.0)
}

/// A Haar-random matrix of SO(3) or O(3), from a uniform quaternion.
#[inline(always)]
fn triad<S: Simd>(random: &mut LaneRandom<S>, proper: bool) -> [f32x16<S>; 9] {
    let (u, (w, x), (y, z)) = (random.uniform(), random.circle(), random.circle());
    let (a, b) = (u.sqrt(), (-u + 1.0).sqrt());
    let matrix = rotation([a * w, a * x, b * y, b * z]);
    if proper { matrix } else { math::scaled(matrix, direction::<S, 1>(random)[0]) }
}

/// Fills `samples` with independent configurations of `sites` sites.
pub fn random_samples(kind: SiteKind, sites: usize, seed: u64, samples: &mut [f32]) {
    let width = sites * kind.components();
    samples.par_chunks_mut(LANES * width).enumerate().for_each_init(
        || vec![Row::default(); width],
        |rows, (index, pack)| {
            kind.randomize(rows, Random(seed).branch(index));
            from_lanes(rows, pack);
        },
    );
}
