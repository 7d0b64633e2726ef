//! The Node addon: converts arguments, runs work on a thread pool, and turns panics into errors.
//!
//! Typed arrays are shared, not copied. The caller leaves them alone until the promise settles.

mod algebra;
mod features;
mod fourier;
pub mod lock;
mod models;
mod sampler;
mod svm;
pub mod workers;
