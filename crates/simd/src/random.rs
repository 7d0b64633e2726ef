use crate::{LANES, f32x16, u32x16};
use fearless_simd::prelude::*;

/// SplitMix64: seeds the lanes, and serves where one number at a time is enough.
#[derive(Clone, Copy)]
pub struct Random(pub u64);

impl Random {
    /// An independent generator, named by `index`.
    pub fn branch(self, index: usize) -> Self {
        Self(Self(self.0 ^ Self(index as u64).bits()).bits())
    }

    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    /// Uniform in (0, 1).
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        ((self.bits() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }
}

/// The state of sixteen xoshiro128++ generators, at rest in memory.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Streams([[u32; LANES]; 4]);

impl Streams {
    pub fn new(mut seed: Random) -> Self {
        Self([[0; LANES]; 4].map(|word| word.map(|_| seed.bits() as u32)))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> LaneRandom<S> {
        let [a, b, c, d] = self.0;
        LaneRandom([a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)])
    }

    #[inline(always)]
    pub fn save<S: Simd>(&mut self, LaneRandom([a, b, c, d]): LaneRandom<S>) {
        self.0 = [*a, *b, *c, *d];
    }
}

/// [`Streams`] in registers.
pub struct LaneRandom<S: Simd>([u32x16<S>; 4]);

impl<S: Simd> LaneRandom<S> {
    #[inline(always)]
    pub fn bits(&mut self) -> u32x16<S> {
        let [a, b, c, d] = self.0;
        let (sum, c, d) = (a + d, c ^ a, d ^ b);
        self.0 = [a ^ d, b ^ c, c ^ (b << 9), (d << 11) | (d >> 21)];
        ((sum << 7) | (sum >> 25)) + a
    }

    /// Uniform in (0, 1) and symmetric about 1/2, in steps of 2⁻²³.
    #[inline(always)]
    pub fn uniform(&mut self) -> f32x16<S> {
        unit_interval(self.bits())
    }

    /// A uniform point (cos φ, sin φ) of the unit circle.
    #[inline(always)]
    pub fn circle(&mut self) -> (f32x16<S>, f32x16<S>) {
        let bits = self.bits();
        let (cos, sin) = crate::math::cos_sin((unit_interval(bits) - 0.5) * std::f32::consts::PI);
        (f32x16::from_bits(cos.to_bits() ^ (bits << 31)), sin)
    }
}

#[inline(always)]
fn unit_interval<S: Simd>(bits: u32x16<S>) -> f32x16<S> {
    f32x16::from_bits((bits >> 9) | 1f32.to_bits()) - (1.0 - f32::EPSILON / 2.0)
}
