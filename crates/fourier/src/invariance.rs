//! How much of the correlations c_ij = ⟨S_i·S_j⟩ is invariant under translations. That part has the norm
//!
//! ```text
//! Σ_ij c̄_ij² = Σ_q Σ_ab |⟨P_ab(q)⟩|²,    P_ab(q) = A_a(q)·A_b(q)*
//! ```
//!
//! where a and b are sublattices. It is a projection, and Σ c_ij² does not depend on how the sites are
//! numbered. So for an invariant ensemble no numbering gives more than the true one.

use crate::transform::Transform;
use rayon::prelude::*;
use rustfft::num_complex::{Complex32, Complex64};
use tksvm_simd::{Cancelled, Control};

/// For each sample, Σ P_ab(q) ⟨P_ab(q)⟩* with the mean over the other samples. Their mean has no bias.
/// A sample lies by cell, sublattice and component.
pub fn invariant_correlation(
    shape: &[usize],
    sublattices: usize,
    components: usize,
    samples: &[f32],
    control: &Control,
) -> Result<Vec<f64>, Cancelled> {
    let (cells, fields) = (shape.iter().product::<usize>(), sublattices * components);
    let (count, transform) = (samples.len() / (cells * fields), Transform::new(shape));
    assert!(count > 1, "there is no other sample");
    let mut amplitudes = vec![Complex32::ZERO; count * cells * fields];
    amplitudes.par_chunks_mut(cells * fields).zip(samples.par_chunks(cells * fields)).try_for_each_init(
        || transform.buffers(),
        |[grid, scratch], (amplitudes, sample)| {
            for field in 0..fields {
                grid.iter_mut().zip(sample[field..].iter().step_by(fields)).for_each(|(z, &x)| *z = x.into());
                transform.apply(grid, scratch);
                amplitudes[field..].iter_mut().step_by(fields).zip(&*grid).for_each(|(to, from)| *to = *from);
            }
            control.check()
        },
    )?;

    let (mut overlaps, mut powers) = (vec![0.0; count], vec![Complex64::ZERO; count]);
    for q in 0..cells {
        control.check()?;
        let of = |sample: usize, a: usize| {
            &amplitudes[(sample * cells + q) * fields + a * components..][..components]
        };
        for (a, b) in (0..sublattices).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            for (sample, power) in powers.iter_mut().enumerate() {
                let z: Complex32 = of(sample, a).iter().zip(of(sample, b)).map(|(x, y)| x * y.conj()).sum();
                *power = Complex64::new(z.re.into(), z.im.into()) / cells as f64;
            }
            let (total, weight) = (powers.iter().sum::<Complex64>(), if a == b { 1.0 } else { 2.0 });
            for (overlap, power) in overlaps.iter_mut().zip(&powers) {
                *overlap += weight * (power * (total - power).conj()).re / (count - 1) as f64;
            }
        }
    }
    Ok(overlaps)
}
