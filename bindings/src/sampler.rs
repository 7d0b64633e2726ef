use crate::models::{Symmetry, System};
use crate::workers::{Workers, bounded, writable};
use napi::bindgen_prelude::*;
use napi_derive::napi;
use tksvm_sampler::{self as sampler, OBSERVABLES, SiteKind, free_energy};
use tksvm_simd::{LANES, Row, to_lanes};

/// See `Schedule` in the sampler crate.
#[napi(object, object_to_js = false)]
pub struct Schedule {
    pub temperatures: Vec<f64>,
    pub cooling: f64,
    pub interval: u32,
    pub measurements: u32,
    pub tune: bool,
    pub sampled: Vec<u32>,
    pub stride: u32,
    pub seed: i64,
    pub split: bool,
}

#[napi(object, object_from_js = false)]
pub struct ChainRecord {
    /// By temperature, observable, chain and measurement.
    pub series: Float64Array,
    /// Swaps made between neighbouring temperatures, over all chains.
    pub swaps: Vec<u32>,
    pub round_trips: u32,
    /// The least energy that a flip of an Ising spin costs at the end, or 0 for continuous spins.
    pub gap: f64,
}

/// See `Weight` in the sampler crate.
#[napi(object, object_from_js = false)]
pub struct Weight {
    pub log: f64,
    pub lag: f64,
}

#[napi(object, object_to_js = false)]
pub struct Integration {
    pub temperature: f64,
    pub steps: u32,
    pub seed: i64,
}

#[napi]
impl Workers {
    /// The state of `packs` × 16 chains at infinite temperature.
    #[napi(ts_return_type = "Promise<Float32Array>")]
    pub fn hot_start<'env>(
        &self,
        env: &'env Env,
        system: &System,
        packs: u32,
        seed: i64,
    ) -> Result<Object<'env>> {
        let system = system.0.clone();
        self.spawn(env, move |_| {
            bounded("the state", f64::from(packs) * 16.0 * system.rows() as f64);
            Ok(Float32Array::new(sampler::hot_start(&*system, packs as usize, seed as u64)))
        })
    }

    /// The state of chains that start from these samples.
    #[napi(ts_return_type = "Promise<Float32Array>")]
    pub fn start_from<'env>(
        &self,
        env: &'env Env,
        system: &System,
        samples: Float32Array,
    ) -> Result<Object<'env>> {
        let system = system.0.clone();
        self.spawn(env, move |_| Ok(Float32Array::new(sampler::start_from(&*system, &samples))))
    }

    /// ln Z of the state that each chain of a magnet is in.
    #[napi(ts_return_type = "Promise<Weight[]>")]
    pub fn weights<'env>(
        &self,
        env: &'env Env,
        system: &System,
        symmetry: &Symmetry,
        integration: Integration,
        state: Float32Array,
    ) -> Result<Object<'env>> {
        let (system, symmetry) = (system.0.clone(), symmetry.0.clone());
        self.spawn(env, move |control| {
            let Integration { temperature, steps, seed } = integration;
            let path = (temperature, steps as usize);
            let weights = free_energy::weights((&*system, &symmetry.0), &state, path, seed as u64, control)?;
            Ok(weights.iter().map(|weight| Weight { log: weight.log, lag: weight.lag }).collect::<Vec<_>>())
        })
    }

    /// Advances `state` in place, and fills `samples` by temperature, round and chain.
    #[napi(ts_return_type = "Promise<ChainRecord>")]
    pub fn advance<'env>(
        &self,
        env: &'env Env,
        system: &System,
        schedule: Schedule,
        mut state: Float32Array,
        mut samples: Float32Array,
    ) -> Result<Object<'env>> {
        let system = system.0.clone();
        self.spawn(env, move |control| {
            let Schedule { temperatures, cooling, tune, split, .. } = schedule;
            let (replicas, measurements) = (temperatures.len(), schedule.measurements as usize);
            bounded("the series", (state.len() / system.rows() * measurements * 64) as f64);
            let schedule = sampler::Schedule {
                temperatures,
                cooling,
                interval: schedule.interval as usize,
                measurements,
                tune,
                sampled: schedule.sampled.iter().map(|&index| index as usize).collect(),
                stride: schedule.stride as usize,
                seed: schedule.seed as u64,
                split,
            };
            let records =
                sampler::advance(&*system, &schedule, writable(&mut state), writable(&mut samples), control)?;
            let mut series = Vec::new();
            for (replica, observable) in
                (0..replicas * OBSERVABLES).map(|k| (k / OBSERVABLES, k % OBSERVABLES))
            {
                for (record, lane) in
                    records.iter().flat_map(|record| (0..16).map(move |lane| (record, lane)))
                {
                    series.extend(record.series.chunks(replicas).map(|seen| seen[replica][observable][lane]));
                }
            }
            Ok(ChainRecord {
                series: Float64Array::new(series),
                swaps: (0..replicas - 1)
                    .map(|k| records.iter().map(|record| record.swaps[k]).sum())
                    .collect(),
                round_trips: records.iter().map(|record| record.round_trips).sum(),
                gap: records.iter().map(|record| f64::from(record.gap)).fold(f64::INFINITY, f64::min),
            })
        })
    }

    /// The energy per site of each sample, in the system's unit.
    #[napi(ts_return_type = "Promise<Float64Array>")]
    pub fn energies<'env>(
        &self,
        env: &'env Env,
        system: &System,
        samples: Float32Array,
    ) -> Result<Object<'env>> {
        let system = system.0.clone();
        self.spawn(env, move |_| {
            let mut rows = vec![Row::default(); system.sites() * system.components()];
            let mut energies = Vec::new();
            for pack in samples.chunks(LANES * rows.len()) {
                to_lanes(pack, &mut rows);
                let all = system.energy(&rows).expect("the samples do not determine the energy");
                energies.extend(&all[..pack.len() / rows.len()]);
            }
            Ok(Float64Array::new(energies))
        })
    }

    /// Applies a random element of the group to each sample, in place.
    #[napi(ts_return_type = "Promise<void>")]
    pub fn symmetrize<'env>(
        &self,
        env: &'env Env,
        symmetry: &Symmetry,
        seed: i64,
        mut samples: Float32Array,
    ) -> Result<Object<'env>> {
        let symmetry = symmetry.0.clone();
        self.spawn(env, move |_| {
            symmetry.0.apply(symmetry.1, symmetry.2, seed as u64, writable(&mut samples));
            Ok(())
        })
    }

    /// Fills `samples` with random unit vectors, or with random triads if `components` is 9.
    #[napi(ts_return_type = "Promise<void>")]
    pub fn randomize<'env>(
        &self,
        env: &'env Env,
        sites: RandomSites,
        seed: i64,
        mut samples: Float32Array,
    ) -> Result<Object<'env>> {
        self.spawn(env, move |_| {
            let kind = match sites.components {
                9 => SiteKind::Triad { proper: sites.proper },
                components @ 1..=3 => SiteKind::Spin(components as usize),
                _ => panic!("a site holds 1, 2, 3 or 9 numbers"),
            };
            let width = sites.count as usize * kind.components();
            assert!(
                samples.len() >= width && samples.len().is_multiple_of(width),
                "the samples are not whole"
            );
            sampler::random_samples(kind, sites.count as usize, seed as u64, writable(&mut samples));
            Ok(())
        })
    }
}

#[napi(object, object_to_js = false)]
pub struct RandomSites {
    pub count: u32,
    pub components: u32,
    /// Whether triads are right-handed.
    pub proper: bool,
}
