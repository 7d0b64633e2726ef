//! A(q) at a few wave vectors, which need not lie on the grid.

use crate::Fields;
use crate::fields::dot;
use rayon::prelude::*;
use rustfft::num_complex::{Complex32, Complex64};
use std::f64::consts::TAU;
use tksvm_simd::{Cancelled, Control, vectorized};

/// For each sample and each of its own `waves`: the real parts of all fields, and then the imaginary ones.
/// `coordinates` places each cell, and every sample has equally many wave vectors.
pub fn amplitudes(
    fields: &Fields,
    coordinates: &[[u32; 3]],
    waves: &[[f64; 3]],
    samples: &[f32],
    width: usize,
    control: &Control,
) -> Result<Vec<f32>, Cancelled> {
    let (cells, count, each) = (fields.cells(), fields.count(), waves.len() / (samples.len() / width));
    assert!(coordinates.len() == cells && each > 0, "each cell needs a place, and each sample a wave vector");
    let ends = [0, 1, 2].map(|axis| coordinates.iter().map(|cell| cell[axis]).max().unwrap_or(0));
    let mut amplitudes = vec![0.0; waves.len() * 2 * count];
    let own = waves.par_chunks(each).zip(amplitudes.par_chunks_mut(each * 2 * count));
    samples.par_chunks(width).zip(own).with_min_len((waves.len() / each).div_ceil(8)).try_for_each_init(
        || (fields.values(), vec![0.0; cells], vec![0.0; cells]),
        |(values, cosines, sines), (sample, (waves, amplitudes))| {
            control.check()?;
            fields.evaluate(sample, values);
            for (q, amplitudes) in waves.iter().zip(amplitudes.chunks_mut(2 * count)) {
                let [x, y, z] = [0, 1, 2].map(|axis| powers(q[axis], ends[axis]));
                for ((cosine, sine), cell) in cosines.iter_mut().zip(&mut *sines).zip(coordinates) {
                    let phase = x[cell[0] as usize] * y[cell[1] as usize] * z[cell[2] as usize];
                    (*cosine, *sine) = (phase.re, phase.im);
                }
                vectorized!(_ => for (field, plane) in values.planes.chunks(cells).enumerate() {
                    amplitudes[field] = dot(plane, cosines) / (cells as f32).sqrt();
                    amplitudes[count + field] = dot(plane, sines) / (cells as f32).sqrt();
                });
            }
            Ok(())
        },
    )?;
    Ok(amplitudes)
}

/// e^(−2πi q n) for n from 0 to `end`.
fn powers(q: f64, end: u32) -> Vec<Complex32> {
    let step = Complex64::cis(-TAU * q);
    std::iter::successors(Some(Complex64::ONE), |z| Some(z * step))
        .take(end as usize + 1)
        .map(|z| Complex32::new(z.re as f32, z.im as f32))
        .collect()
}
