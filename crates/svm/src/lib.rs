//! ν-SVC with the kernel (φ·φ′)², for many pairs of classes.
//!
//! With signed multipliers λ, in [−1, 0] on class A and [0, 1] on class B, the problem is
//!
//! ```text
//! minimise ‖w‖² = Σᵢⱼ λᵢ λⱼ K(φᵢ, φⱼ)   subject to   −Σ_A λ = Σ_B λ = ν n / 2,
//! ```
//!
//! the distance between the classes' reduced convex hulls. With f = Σᵢ λᵢ K(φᵢ, ·) at the levels
//! r_A and r_B on the two margins, the decision function is d = 2f / (r_B − r_A) − ρ, where
//! ρ = (r_A + r_B) / (r_B − r_A). Its margins lie at d = ±1, as in LIBSVM.

pub mod algebra;
mod cache;
mod class;
mod decision;
mod decomposition;
pub mod laplacian;
mod newton;
mod screen;
mod selection;
mod smo;
mod span;
mod tiles;

use class::{Class, Pair};
use rayon::prelude::*;
use tksvm_simd::{Cancelled, Control};

#[derive(Clone, Copy, PartialEq)]
pub enum Kernel {
    Quadratic,
    Linear,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub kernel: Kernel,
    pub nu: f64,
    /// The largest violation of the optimality conditions, relative to the margin.
    pub tolerance: f64,
    /// Whether to return the support vectors.
    pub support: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Resolved,
    /// Unseen samples are not told apart, or the hulls overlap, so that w = 0 and ρ is 0/0.
    Indistinguishable,
    NotConverged,
}

/// d(φ) = Σₖ coefficients[k] K(φ of rows[k], φ) − ρ, positive on class B.
pub struct Machine {
    pub status: Status,
    /// NaN if indistinguishable.
    pub rho: f64,
    /// The norm of C, or of w for the linear kernel.
    pub norm: f64,
    pub rows: Vec<u32>,
    pub coefficients: Vec<f64>,
}

impl Machine {
    fn indistinguishable() -> Self {
        Self {
            status: Status::Indistinguishable,
            rho: f64::NAN,
            norm: 0.0,
            rows: vec![],
            coefficients: vec![],
        }
    }
}

/// A matrix with the features of one sample in each row.
#[derive(Clone, Copy)]
pub struct Features<'a> {
    pub values: &'a [f32],
    pub dimension: usize,
}

impl<'a> Features<'a> {
    fn row(&self, index: u32) -> &'a [f32] {
        &self.values[index as usize * self.dimension..][..self.dimension]
    }
}

/// Trains a machine for each pair (A, B) of `classes`, a class being a list of rows.
pub fn train(
    features: Features,
    classes: &[&[u32]],
    pairs: &[[usize; 2]],
    settings: Settings,
    control: &Control,
) -> Result<Vec<Machine>, Cancelled> {
    assert!(
        settings.nu > 0.0 && settings.nu < 1.0 && settings.tolerance > 0.0,
        "ν or the tolerance is out of range"
    );
    assert!(classes.iter().all(|rows| rows.len() >= 2), "a class needs two samples");
    if span::is_smaller(features, classes) {
        return span::train(features, classes, pairs, settings, control);
    }
    let classes: Vec<_> = classes.par_iter().map(|rows| Class::new(features, rows)).collect();
    let machine = |&[a, b]: &[usize; 2]| {
        control.check()?;
        let pair = Pair::balanced([&classes[a], &classes[b]], settings);
        if !screen::tells_apart(pair) {
            return Ok(Machine::indistinguishable());
        }
        decomposition::train(pair, control)
    };
    pairs.par_iter().with_max_len(1).map(machine).collect()
}
