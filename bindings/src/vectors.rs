use crate::workers::writable;
use napi::bindgen_prelude::*;
use napi_derive::napi;

/// See `vectors` in the readers crate. It runs on the calling thread, where the numbers are in the cache.
#[napi(catch_unwind)]
pub fn normalize(mut spins: Float32Array, dimension: u32, empty: &[u8]) -> Option<u32> {
    tksvm_readers::vectors::normalize(writable(&mut spins), dimension as usize, empty).map(|spin| spin as u32)
}
