//! The kernel on a working set, in single precision, its rows computed when first asked for.
//!
//! With φ = c + δ, s = c·δ and t = δ·δ′, the kernel is (c² + s + s′ + t)². Terms that depend on one
//! sample alone do not change the dual; what is left, 2 s s′ + t [2 (c² + s + s′) + t], does not cancel.

use crate::Kernel;
use crate::class::{Pair, centre};
use crate::tiles::{Line, VECTORS, WIDTH, dots, first_rows, pack, wide_dot};
use tksvm_simd::*;

/// Rounding gives the kernel small negative eigenvalues, along which SMO would wander. Raising the
/// diagonal by this share holds it back. The optimum stays put, as the outer loop uses true values.
const DAMPING: f32 = 1e-6;

/// The class of a sample, and its number there.
pub type Member = (usize, usize);

pub struct KernelCache<'a> {
    pair: Pair<'a>,
    origin: Vec<f64>,
    /// δ of each slot, as a matrix and as tiles.
    centred: Vec<f32>,
    tiles: Vec<Line>,
    centre_square: f32,
    overlaps: Vec<Row>,
    pub diagonal: Vec<Row>,
    /// The true kernel is this many times the cached one.
    pub unit: f64,
    /// The kernel rows of neighbouring slots, as long as they were when last asked for.
    groups: Vec<Vec<Row>>,
}

impl<'a> KernelCache<'a> {
    pub fn new(pair: Pair<'a>) -> Self {
        let (origin, size) = (pair.centre(), pair.size());
        Self {
            pair,
            centre_square: (wide_dot(&origin, &origin) / (size * size)) as f32,
            origin,
            centred: vec![],
            tiles: vec![],
            overlaps: vec![],
            diagonal: vec![],
            unit: size.powi(if pair.settings.kernel == Kernel::Linear { 2 } else { 4 }),
            groups: vec![],
        }
    }

    /// Adds whole tiles of slots, some of which may be empty. The entries that are known stay.
    pub fn extend(&mut self, slots: &[Option<Member>]) {
        let (pair, first) = (self.pair, self.overlaps.len() * LANES);
        let (d, size, end) = (pair.dimension(), pair.size(), first + slots.len());
        self.centred.resize(end.next_multiple_of(VECTORS) * d, 0.0);
        self.overlaps.resize(end / LANES, Row::default());
        vectorized!(_ => for (k, slot) in (first..).zip(slots) {
            if let Some((side, index)) = *slot {
                let delta = &mut self.centred[k * d..][..d];
                centre(pair.sample(side, index), &self.origin, 1.0 / size, delta);
                flat_mut(&mut self.overlaps)[k] = (wide_dot(delta, &self.origin) / size) as f32;
            }
        });
        self.tiles.extend(pack(&self.centred[first * d..end * d], d));
        vectorized!(simd => for k in first / LANES..end / LANES {
            let (s, mut t) = (self.overlaps[k].load(simd), splat(simd, 0.0));
            for line in &self.tiles[k / WIDTH * d..][..d] {
                t = line[k % WIDTH].load(simd).mul_add(line[k % WIDTH].load(simd), t);
            }
            let entry = centred_kernel(pair.settings.kernel, self.centre_square, s, s, t);
            self.diagonal.push(Row::of(entry * (1.0 + DAMPING)));
        });
        // The last group may have gained slots.
        self.groups.truncate(first / VECTORS);
        self.groups.resize(end.div_ceil(VECTORS), vec![]);
    }

    /// Makes `row(slot)` available.
    #[inline(always)]
    pub fn request(&mut self, slot: usize) {
        if self.groups[slot / VECTORS].len() != VECTORS * self.overlaps.len() {
            self.compute(slot / VECTORS);
        }
    }

    #[inline(always)]
    pub fn row(&self, slot: usize) -> &[Row] {
        &self.groups[slot / VECTORS][slot % VECTORS * self.overlaps.len()..][..self.overlaps.len()]
    }

    #[inline(never)]
    fn compute(&mut self, group: usize) {
        let (d, kernel, length) = (self.pair.dimension(), self.pair.settings.kernel, self.overlaps.len());
        let (old, mut rows) = (&self.groups[group], Vec::with_capacity(VECTORS * length));
        let known = old.len() / VECTORS;
        for v in 0..VECTORS {
            rows.extend_from_slice(&old[v * known..][..known]);
            rows.resize((v + 1) * length, Row::default());
        }
        let vectors = first_rows(&self.centred[group * VECTORS * d..], d, 0);
        let own = &flat(&self.overlaps)[group * VECTORS..];
        let count = VECTORS.min(own.len());
        vectorized!(simd => for (index, tile) in self.tiles.chunks_exact(d).enumerate().skip(known / WIDTH) {
            let products = dots(simd, vectors, tile);
            for v in 0..count {
                for w in 0..WIDTH {
                    let k = index * WIDTH + w;
                    let (s, other) = (splat(simd, own[v]), self.overlaps[k].load(simd));
                    rows[v * length + k] = Row::of(centred_kernel(kernel, self.centre_square, s, other, products[v][w].load(simd)));
                }
            }
        });
        for v in 0..count {
            let slot = group * VECTORS + v;
            flat_mut(&mut rows[v * length..])[slot] = flat(&self.diagonal)[slot];
        }
        self.groups[group] = rows;
    }
}

#[inline(always)]
fn centred_kernel<S: Simd>(
    kernel: Kernel,
    c2: f32,
    s: f32x16<S>,
    other: f32x16<S>,
    t: f32x16<S>,
) -> f32x16<S> {
    match kernel {
        Kernel::Linear => t,
        Kernel::Quadratic => (s + other + c2).mul_add(2.0, t).mul_add(t, (s + s) * other),
    }
}
