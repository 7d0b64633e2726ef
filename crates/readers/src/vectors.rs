//! Brings vectors to unit length.

use tksvm_simd::vectorized;

/// NetCDF fills what was never written with 10³⁷.
const LONGEST: f64 = 1e36;
/// The vectors that are tested at once.
const GROUP: usize = 64;

/// A vector that is a unit to single precision is left exactly as it is.
#[inline(always)]
fn is_unit<const N: usize>(vector: &[f32; N]) -> bool {
    (vector.iter().map(|x| x * x).sum::<f32>() - 1.0).abs() < 1e-6
}

fn normalize_all<const N: usize>(vectors: &mut [[f32; N]], empty: &[u8]) -> Option<usize> {
    vectorized!(_ => vectors.chunks_mut(GROUP).enumerate().find_map(#[inline(always)] |(group, vectors)| {
        if empty.is_empty() && vectors.iter().fold(true, |all, vector| all & is_unit(vector)) {
            return None;
        }
        (group * GROUP..).zip(vectors).find_map(|(index, vector)| {
            let length = vector.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt();
            if !empty.is_empty() && empty[index % empty.len()] != 0 {
                return (length != 0.0).then_some(index);
            }
            if !(length > 0.0 && length < LONGEST) {
                return Some(index);
            }
            let scale = if is_unit(vector) { 1.0 } else { 1.0 / length };
            *vector = vector.map(|x| (f64::from(x) * scale) as f32);
            None
        })
    }))
}

/// Returns the first vector that is 0 or not finite, or is not 0 where its sample's site is `empty`.
pub fn normalize(numbers: &mut [f32], dimension: usize, empty: &[u8]) -> Option<usize> {
    match dimension {
        1 => normalize_all::<1>(numbers.as_chunks_mut().0, empty),
        2 => normalize_all::<2>(numbers.as_chunks_mut().0, empty),
        _ => normalize_all::<3>(numbers.as_chunks_mut().0, empty),
    }
}
