//! See `algebra` in the svm crate.

use crate::svm::FeatureMatrix;
use crate::workers::{Workers, bounded};
use napi::bindgen_prelude::*;
use napi_derive::napi;
use tksvm_svm::{algebra, laplacian};

#[napi(object, object_from_js = false)]
pub struct Eigen {
    /// Ascending.
    pub values: Float64Array,
    /// One to a row.
    pub vectors: Float64Array,
}

#[napi]
impl Workers {
    /// Σ weight φφᵀ.
    #[napi(ts_return_type = "Promise<Float64Array>")]
    pub fn moment<'env>(
        &self,
        env: &'env Env,
        features: FeatureMatrix,
        rows: Uint32Array,
        weights: Float64Array,
    ) -> Result<Object<'env>> {
        self.spawn(env, move |_| {
            let features = features.view();
            let mut moment = vec![0.0; bounded("the matrix", (features.dimension as f64).powi(2) * 8.0) / 8];
            algebra::add_moment(features, &rows, &weights, &mut moment);
            Ok(Float64Array::new(moment))
        })
    }

    /// φ·v for each sample (rows) and vector (columns).
    #[napi(ts_return_type = "Promise<Float64Array>")]
    pub fn project<'env>(
        &self,
        env: &'env Env,
        features: FeatureMatrix,
        rows: Uint32Array,
        vectors: Float64Array,
    ) -> Result<Object<'env>> {
        self.spawn(env, move |_| {
            let features = features.view();
            bounded("the product", (rows.len() * (vectors.len() / features.dimension)) as f64);
            Ok(Float64Array::new(algebra::project(features, &rows, &vectors)))
        })
    }

    /// The mean and the variance of φ·v, by list and vector. `rows` holds the lists, of `lengths`, one after another.
    #[napi(ts_return_type = "Promise<Float64Array>")]
    pub fn statistics<'env>(
        &self,
        env: &'env Env,
        features: FeatureMatrix,
        rows: Uint32Array,
        lengths: Uint32Array,
        vectors: Float64Array,
    ) -> Result<Object<'env>> {
        self.spawn(env, move |_| {
            let (features, mut rest) = (features.view(), &rows[..]);
            bounded("the product", (rows.len() * (vectors.len() / features.dimension)) as f64);
            let lists: Vec<_> = lengths
                .iter()
                .map(|&length| rest.split_off(..length as usize).expect("whole lists"))
                .collect();
            Ok(Float64Array::new(algebra::statistics(features, &lists, &vectors).into_flattened()))
        })
    }

    /// Σ weight φ for each column of `weights`, one sum to a row.
    #[napi(ts_return_type = "Promise<Float64Array>")]
    pub fn combine<'env>(
        &self,
        env: &'env Env,
        features: FeatureMatrix,
        rows: Uint32Array,
        weights: Float64Array,
    ) -> Result<Object<'env>> {
        self.spawn(env, move |_| {
            let features = features.view();
            bounded("the product", (weights.len() / rows.len() * features.dimension) as f64);
            Ok(Float64Array::new(algebra::combine(features, &rows, &weights)))
        })
    }

    #[napi(ts_return_type = "Promise<Float64Array>")]
    pub fn multiply<'env>(
        &self,
        env: &'env Env,
        left: Float64Array,
        right: Float64Array,
        inner: u32,
        transposed: bool,
    ) -> Result<Object<'env>> {
        self.spawn_if_large(env, left.len() as f64 * right.len() as f64 / f64::from(inner), move || {
            let inner = inner as usize;
            bounded("the product", (left.len() / inner * (right.len() / inner)) as f64);
            Float64Array::new(algebra::multiply(&left, &right, inner, transposed))
        })
    }

    /// The second eigenvalue of a graph's Laplacian, and its vector. `ends` has two vertices for each weight.
    #[napi(ts_return_type = "Promise<Eigen>")]
    pub fn fiedler<'env>(
        &self,
        env: &'env Env,
        size: u32,
        ends: Uint32Array,
        weights: Float64Array,
    ) -> Result<Object<'env>> {
        self.spawn(env, move |_| {
            let (value, vector) = laplacian::fiedler(size as usize, ends.as_chunks().0, &weights);
            Ok(Eigen { values: Float64Array::new(vec![value]), vectors: Float64Array::new(vector) })
        })
    }

    /// The decomposition of a symmetric matrix.
    #[napi(ts_return_type = "Promise<Eigen>")]
    pub fn eigen<'env>(&self, env: &'env Env, matrix: Float64Array) -> Result<Object<'env>> {
        self.spawn_if_large(env, 30.0 * (matrix.len() as f64).powf(1.5), move || {
            let (values, vectors) = algebra::eigen(&matrix);
            Eigen { values: Float64Array::new(values), vectors: Float64Array::new(vectors) }
        })
    }
}
