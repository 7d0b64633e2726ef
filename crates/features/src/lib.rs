//! The features of the tensorial kernel: the distinct degree-n monomials of a cluster's spin
//! components, averaged over clusters, each times √(number of its permutations). Then φ·φ′ equals
//! the product of the full tensors.

mod average;
mod monomials;

pub use average::{Probe, extract};
pub use monomials::Monomials;
