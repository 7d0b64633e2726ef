//! What the hot loops share: a vector of sixteen lanes, functions and random numbers on it, and
//! cancellation. The width is the same on every processor, so a seed means the same chains.
//!
//! Everything generic over `S: Simd` is `#[inline(always)]`: it must end up inside [`vectorized!`]
//! to be compiled for the instruction set that was detected.

mod control;
pub mod math;
mod random;
mod transpose;

pub use control::{Cancelled, Control};
pub use fearless_simd::{self, f32x16, f64x8, mask32x16, prelude::*, u32x16};
pub use random::{LaneRandom, Random, Streams};
pub use transpose::{extend_lanes, from_lanes, to_lanes};

pub const LANES: usize = 16;

/// Sixteen numbers in memory, on one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub [f32; LANES]);

impl Row {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn of<S: Simd>(vector: f32x16<S>) -> Self {
        Self(vector.to_array())
    }
}

#[inline(always)]
pub fn flat(rows: &[Row]) -> &[f32] {
    bytemuck::cast_slice(rows)
}

#[inline(always)]
pub fn flat_mut(rows: &mut [Row]) -> &mut [f32] {
    bytemuck::cast_slice_mut(rows)
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> f32x16<S> {
    f32x16::splat(simd, value)
}

/// Adds a vector to sixteen double-precision sums.
#[inline(always)]
pub fn accumulate<S: Simd>(simd: S, sums: &mut [f64; LANES], vector: f32x16<S>) {
    let (low, high) = vector.widen();
    let (first, second) = sums.split_at_mut(LANES / 2);
    (f64x8::from_slice(simd, first) + low).store_slice(first);
    (f64x8::from_slice(simd, second) + high).store_slice(second);
}

/// Exchanges the lanes in which `chosen` is positive.
pub fn swap_lanes(chosen: Row, first: &mut [Row], second: &mut [Row]) {
    vectorized!(simd => {
        let chosen = chosen.load(simd).simd_gt(0.0);
        for (a, b) in first.iter_mut().zip(second) {
            let (x, y) = (a.load(simd), b.load(simd));
            (*a, *b) = (Row::of(chosen.select(y, x)), Row::of(chosen.select(x, y)));
        }
    })
}

/// The best instruction set of this processor.
#[inline]
pub fn level() -> fearless_simd::Level {
    #[cfg(feature = "portable")]
    return fearless_simd::Level::fallback();
    #[cfg(not(feature = "portable"))]
    fearless_simd::Level::new()
}

/// Compiles an expression for every instruction set, and runs the best one.
#[macro_export]
macro_rules! vectorized {
    ($simd:pat => $work:expr) => {
        $crate::fearless_simd::dispatch!($crate::level(), $simd => $work)
    };
}
