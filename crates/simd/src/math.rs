//! Elementary functions to single precision, by range reduction and Taylor series.

use crate::{f32x16, mask32x16, splat};
use fearless_simd::{i32x16, prelude::*};
use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Σ cₖ xᵏ.
#[inline(always)]
fn series<S: Simd, const N: usize>(x: f32x16<S>, coefficients: [f32; N]) -> f32x16<S> {
    let mut sum = splat(x.simd, coefficients[N - 1]);
    for k in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[k]);
    }
    sum
}

/// ln(1 − x) for 0 ≤ x < 1, without cancellation at small x.
#[inline(always)]
pub fn ln_one_minus<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    // 1 − x = 2ᵏ (1 + f) with 1/√2 ≤ 1 + f < √2, and ln(1 + f) = 2 artanh(f / (2 + f)).
    let bits: i32x16<S> = (splat(x.simd, 1.0) - x).bitcast();
    let k = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa: f32x16<S> = (bits - (k << 23)).bitcast();
    let f = k.simd_eq(0).select(-x, mantissa - 1.0);
    let s = f / (f + 2.0);
    let odd = series(s * s, [2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0]);
    k.to_float::<f32x16<S>>().mul_add(LN_2, s * odd)
}

/// (2ᵏ, p) such that eˣ = 2ᵏ (1 + p), for x ≤ 80.
#[inline(always)]
fn exp_parts<S: Simd>(x: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    // Adding 1.5 × 2²³ rounds to an integer and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = x.max(-60.0);
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let r = (shifted - ROUNDER).mul_add(-LN_2, x);
    let p = r * series(r, [1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0]);
    (f32x16::from_bits((shifted.to_bits() << 23) + 1f32.to_bits()), p)
}

/// eˣ for x ≤ 80. Below x = −60 it stays at e⁻⁶⁰, which keeps slow subnormal numbers away.
#[inline(always)]
pub fn exp<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let (power, p) = exp_parts(x);
    power.mul_add(p, power)
}

/// eˣ − 1 for x ≤ 80, without cancellation at small x.
#[inline(always)]
pub fn exp_minus_one<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let (power, p) = exp_parts(x);
    power.mul_add(p, power - 1.0)
}

/// (cos x, sin x) for |x| ≤ π/2.
#[inline(always)]
pub fn cos_sin<S: Simd>(x: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    let y = x * x;
    let cos = [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40320.0, -1.0 / 3628800.0, 1.0 / 479001600.0];
    let sin = [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362880.0, -1.0 / 39916800.0];
    (series(y, cos), x * series(y, sin))
}

#[inline(always)]
pub fn dot<S: Simd, const D: usize>(a: [f32x16<S>; D], b: [f32x16<S>; D]) -> f32x16<S> {
    let mut sum = a[0] * b[0];
    for c in 1..D {
        sum = a[c].mul_add(b[c], sum);
    }
    sum
}

#[inline(always)]
pub fn scaled<S: Simd, const D: usize>(mut a: [f32x16<S>; D], factor: f32x16<S>) -> [f32x16<S>; D] {
    for c in 0..D {
        a[c] *= factor;
    }
    a
}

/// The first D numbers, the same in every lane.
#[inline(always)]
pub fn vector<S: Simd, const D: usize>(simd: S, components: &[f32]) -> [f32x16<S>; D] {
    let mut vector = [splat(simd, 0.0); D];
    for c in 0..D {
        vector[c] = splat(simd, components[c]);
    }
    vector
}

/// `a` in the lanes of the mask, and `b` in the others.
#[inline(always)]
pub fn chosen<S: Simd, const D: usize>(
    mask: mask32x16<S>,
    mut a: [f32x16<S>; D],
    b: [f32x16<S>; D],
) -> [f32x16<S>; D] {
    for c in 0..D {
        a[c] = mask.select(a[c], b[c]);
    }
    a
}

/// a − 2 (a·n) n.
#[inline(always)]
pub fn mirrored<S: Simd, const D: usize>(mut a: [f32x16<S>; D], normal: [f32x16<S>; D]) -> [f32x16<S>; D] {
    let factor = dot(a, normal) * -2.0;
    for c in 0..D {
        a[c] = normal[c].mul_add(factor, a[c]);
    }
    a
}

#[inline(always)]
pub fn normalized<S: Simd, const D: usize>(mut a: [f32x16<S>; D]) -> [f32x16<S>; D] {
    let length = dot(a, a).sqrt();
    for c in 0..D {
        a[c] /= length;
    }
    a
}

/// A vector that is within 10⁻³ of unit length, brought back to it by one Newton step.
#[inline(always)]
pub fn renormalized<S: Simd, const D: usize>(a: [f32x16<S>; D]) -> [f32x16<S>; D] {
    scaled(a, dot(a, a).mul_add(-0.5, 1.5))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectorized;

    fn assert_close(value: f32, exact: f64) {
        assert!((f64::from(value) - exact).abs() <= 6e-7 * exact.abs(), "{value} is not {exact}");
    }

    #[test]
    fn functions_match_the_standard_library() {
        for k in 0..3000 {
            let x = 0.999_999 * 0.99f32.powi(k);
            let wide = f64::from(x);
            vectorized!(simd => {
                assert_close(ln_one_minus(splat(simd, x))[0], (-wide).ln_1p());
                assert_close(exp_minus_one(splat(simd, -32.0 * x))[0], (-32.0 * wide).exp_m1());
                assert_close(exp(splat(simd, 16.0 * x))[0], (16.0 * wide).exp());
                let (cos, sin) = cos_sin(splat(simd, x));
                assert_close(cos[0], wide.cos());
                assert_close(sin[0], wide.sin());
            });
        }
    }
}
