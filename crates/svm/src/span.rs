//! With far more features than samples, the samples' coordinates in their own span give the same
//! kernel in much less memory and time.

use crate::{Features, Machine, Settings, algebra};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, Par};
use rayon::prelude::*;
use tksvm_simd::{Cancelled, Control};

/// Features per product, and products that are summed in one go.
const SLICE: usize = 1024;
const SLICES: usize = 4;

pub fn is_smaller(features: Features, classes: &[&[u32]]) -> bool {
    features.dimension > 8 * classes.iter().map(|rows| rows.len()).sum::<usize>().max(256)
}

pub fn train(
    features: Features,
    classes: &[&[u32]],
    pairs: &[[usize; 2]],
    settings: Settings,
    control: &Control,
) -> Result<Vec<Machine>, Cancelled> {
    let rows = classes.concat();
    let n = rows.len();
    let product = |start: &usize| {
        let slice = algebra::gather(features, &rows, *start..features.dimension.min(start + SLICE));
        let (mut gram, full) = (Mat::<f64>::zeros(n, n), BlockStructure::Rectangular);
        let lower = BlockStructure::TriangularLower;
        matmul(&mut gram, lower, Accum::Replace, slice.transpose(), full, &slice, full, 1.0, Par::Seq);
        gram
    };
    let mut gram = Mat::<f64>::zeros(n, n);
    for starts in (0..features.dimension).step_by(SLICE).collect::<Vec<_>>().chunks(SLICES) {
        control.check()?;
        starts.par_iter().map(product).collect::<Vec<_>>().iter().for_each(|part| gram += part);
    }
    let (values, vectors) = algebra::eigen_of(gram.as_ref());
    let coordinate = |k: usize| (vectors[k % n * n + k / n] * values[k % n].max(0.0).sqrt()) as f32;
    let coordinates: Vec<f32> = (0..n * n).map(coordinate).collect();

    let numbers: Vec<u32> = (0..n as u32).collect();
    let mut rest = numbers.as_slice();
    let renumbered: Vec<&[u32]> = classes.iter().filter_map(|class| rest.split_off(..class.len())).collect();
    let mut machines =
        crate::train(Features { values: &coordinates, dimension: n }, &renumbered, pairs, settings, control)?;
    machines.iter_mut().flat_map(|machine| &mut machine.rows).for_each(|row| *row = rows[*row as usize]);
    Ok(machines)
}
