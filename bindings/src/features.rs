use crate::workers::{Workers, bounded, writable};
use napi::bindgen_prelude::*;
use napi_derive::napi;
use std::sync::Arc;
use tksvm_features::{Monomials, Probe, extract};

/// The monomials of one rank on one kind of cluster.
#[napi]
pub struct FeatureMap(Monomials, Arc<Probe>);

#[napi]
impl FeatureMap {
    /// `places` lists, cluster by cluster, where each variable lies in a sample. With `distinct`,
    /// variables come in sites of that many and a monomial takes at most one from each.
    #[napi(constructor, catch_unwind)]
    pub fn new(variables: u32, rank: u32, places: Uint32Array, distinct: Option<u32>) -> Self {
        assert!(rank <= 12, "the rank is too large");
        let count: f64 =
            (0..rank).map(|k| (f64::from(variables) + f64::from(k)) / f64::from(k + 1)).product();
        bounded("the number of features", count * 256.0);
        let distinct = distinct.map(|site| site as usize);
        let monomials = Monomials { variables: variables as usize, rank: rank as usize, distinct };
        Self(monomials, Arc::new(Probe::new(monomials, &places)))
    }

    /// The variables of each monomial, in ascending order.
    #[napi(catch_unwind)]
    pub fn monomials(&self) -> Uint32Array {
        Uint32Array::new(self.0.indices())
    }

    /// √(number of permutations) of each monomial.
    #[napi(catch_unwind)]
    pub fn weights(&self) -> Float64Array {
        Float64Array::new(self.0.weights())
    }
}

#[napi]
impl Workers {
    /// Fills one output for each map with the features of `samples`, each of `width` numbers.
    #[napi(ts_return_type = "Promise<void>")]
    pub fn extract<'env>(
        &self,
        env: &'env Env,
        maps: Vec<&FeatureMap>,
        samples: Float32Array,
        width: u32,
        mut outputs: Vec<Float32Array>,
    ) -> Result<Object<'env>> {
        let probes: Vec<_> = maps.iter().map(|map| map.1.clone()).collect();
        self.spawn(env, move |control| {
            let probes: Vec<&Probe> = probes.iter().map(|probe| &**probe).collect();
            extract(&samples, width as usize, &probes, outputs.iter_mut().map(writable).collect(), control)
        })
    }
}
