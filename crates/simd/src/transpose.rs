//! Between samples that lie one after another and samples that lie one per lane.

use crate::{LANES, Row, f32x16, splat, vectorized};
use fearless_simd::prelude::*;

/// Four perfect shuffles transpose a 16 × 16 block.
#[inline(always)]
fn transposed<S: Simd>(block: [f32x16<S>; LANES]) -> [f32x16<S>; LANES] {
    shuffled(shuffled(shuffled(shuffled(block))))
}

#[inline(always)]
fn shuffled<S: Simd>(block: [f32x16<S>; LANES]) -> [f32x16<S>; LANES] {
    let mut next = block;
    for k in 0..LANES / 2 {
        (next[2 * k], next[2 * k + 1]) = block[k].interleave(block[k + LANES / 2]);
    }
    next
}

/// Puts up to sixteen samples of `rows.len()` numbers into the lanes. Spare lanes repeat the last.
pub fn to_lanes(samples: &[f32], rows: &mut [Row]) {
    extend_lanes(samples, rows, 0, rows.len());
}

/// Continues [`to_lanes`] from row `done` for about `count` rows, and returns how many are then done.
pub fn extend_lanes(samples: &[f32], rows: &mut [Row], done: usize, count: usize) -> usize {
    let width = rows.len();
    let last = samples.len() / width - 1;
    let lanes: [&[f32]; LANES] = std::array::from_fn(|lane| &samples[lane.min(last) * width..][..width]);
    if width < LANES {
        rows.iter_mut().enumerate().for_each(|(k, row)| row.0 = lanes.map(|sample| sample[k]));
        return width;
    }
    // Blocks begin on cache lines, so that each line is read once. The first and the last overlap others.
    let offset = samples.as_ptr() as usize / size_of::<f32>();
    let (mut next, end) = (done, width.min(done + count));
    vectorized!(simd => while next < end {
        let start = next.min(width - LANES);
        let mut block = [splat(simd, 0.0); LANES];
        for lane in 0..LANES {
            block[lane] = f32x16::from_slice(simd, &lanes[lane][start..][..LANES]);
        }
        let (block, target) = (transposed(block), &mut rows[start..][..LANES]);
        for k in 0..LANES {
            target[k] = Row::of(block[k]);
        }
        next += LANES - (offset + next) % LANES;
    });
    next.min(width)
}

/// The inverse of [`to_lanes`], for as many lanes as `samples` has room for.
pub fn from_lanes(rows: &[Row], samples: &mut [f32]) {
    let width = rows.len();
    let (blocks, rest) = rows.as_chunks::<LANES>();
    vectorized!(simd => for (b, source) in blocks.iter().enumerate() {
        let mut block = [splat(simd, 0.0); LANES];
        for k in 0..LANES {
            block[k] = source[k].load(simd);
        }
        for (lane, sample) in transposed(block).iter().zip(samples.chunks_exact_mut(width)) {
            lane.store_slice(&mut sample[b * LANES..][..LANES]);
        }
    });
    for (lane, sample) in samples.chunks_exact_mut(width).enumerate() {
        for (value, row) in sample[blocks.len() * LANES..].iter_mut().zip(rest) {
            *value = row.0[lane];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_hold_the_samples_and_give_them_back() {
        for (count, width) in [(1, 1), (16, 16), (5, 37), (16, 50)] {
            let samples: Vec<f32> = (0..count * width).map(|k| k as f32).collect();
            let mut rows = vec![Row::default(); width];
            to_lanes(&samples, &mut rows);
            assert!(samples.iter().enumerate().all(|(k, &value)| rows[k % width].0[k / width] == value));
            let mut back = vec![0.0; samples.len()];
            from_lanes(&rows, &mut back);
            assert_eq!(back, samples);
        }
    }
}
