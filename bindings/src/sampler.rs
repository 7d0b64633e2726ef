use crate::workers::{Workers, bounded, writable};
use napi::bindgen_prelude::*;
use napi_derive::napi;
use std::sync::Arc;
use tksvm_sampler::{self as sampler, OBSERVABLES, Rotations, SiteKind, magnet};

/// Matrices are 3 × 3 and row-major.
#[napi(object, object_to_js = false)]
pub struct MagnetTable {
    pub sites: u32,
    pub components: u32,
    /// From, to and coupling of each bond.
    pub bonds: Uint32Array,
    /// J and then K of each coupling.
    pub couplings: Float64Array,
    /// A for each site of a cell, or nothing.
    pub anisotropy: Float64Array,
    pub field: Vec<f64>,
}

#[napi(object, object_to_js = false)]
pub struct GaugeTable {
    pub sites: u32,
    /// As in `MagnetTable`.
    pub bonds: Uint32Array,
    /// The matrices of the point group.
    pub group: Float64Array,
    pub coupling: Vec<f64>,
    /// Whether the triads are right-handed.
    pub proper: bool,
}

fn matrix(entries: &[f64]) -> [[f64; 3]; 3] {
    [0, 1, 2].map(|a| [0, 1, 2].map(|b| entries[3 * a + b]))
}

fn single(entries: &[f64]) -> [[f32; 3]; 3] {
    matrix(entries).map(|row| row.map(|entry| entry as f32))
}

/// A model, ready for sampling.
#[napi]
pub struct System(Arc<dyn sampler::System>);

#[napi]
impl System {
    #[napi(factory, catch_unwind)]
    pub fn magnet(table: MagnetTable) -> Self {
        let coupling = |c: &[f64]| magnet::Coupling { exchange: single(c), biquadratic: c[9] as f32 };
        let hamiltonian = magnet::Hamiltonian {
            sites: bounded("the lattice", f64::from(table.sites) * 256.0) / 256,
            components: table.components as usize,
            bonds: table
                .bonds
                .chunks(3)
                .map(|b| magnet::Bond { from: b[0], to: b[1], coupling: b[2] })
                .collect(),
            couplings: table.couplings.chunks(10).map(coupling).collect(),
            anisotropy: table.anisotropy.chunks(9).map(single).collect(),
            field: [0, 1, 2].map(|a| table.field[a] as f32),
        };
        Self(hamiltonian.system(hamiltonian.step()).into())
    }

    #[napi(factory, catch_unwind)]
    pub fn gauge(table: GaugeTable) -> Self {
        let sites = bounded("the lattice", f64::from(table.sites) * 256.0) / 256;
        let bonds = table.bonds.chunks(3).map(|b| [b[0] as usize, b[1] as usize]).collect();
        let group: Vec<_> = table.group.chunks(9).map(single).collect();
        Self(Arc::new(sampler::Gauge::new(sites, bonds, &group, single(&table.coupling), table.proper)))
    }
}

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
pub struct Record {
    /// By temperature, observable, chain and measurement.
    pub series: Float64Array,
    /// Swaps made between neighbouring temperatures, over all chains.
    pub swaps: Vec<u32>,
    pub round_trips: u32,
}

#[napi(object, object_to_js = false)]
pub struct SymmetryTable {
    pub size: Vec<u32>,
    pub periodic: Vec<bool>,
    /// For each point operation, the site that each site's spin comes from, and the spin matrix.
    pub sources: Vec<Uint32Array>,
    pub matrices: Vec<Vec<f64>>,
    pub internal: Vec<Vec<f64>>,
    /// The axes of continuous rotations: none, one or three.
    pub axes: Vec<Vec<f64>>,
    /// A site holds `vectors` vectors of `dimension` components.
    pub dimension: u32,
    pub vectors: u32,
}

/// A symmetry group, ready to apply.
#[napi]
pub struct Symmetry(Arc<(sampler::Symmetry, usize, usize)>);

#[napi]
impl Symmetry {
    #[napi(constructor, catch_unwind)]
    pub fn new(table: SymmetryTable) -> Self {
        let symmetry = sampler::Symmetry {
            size: [0, 1, 2].map(|k| table.size.get(k).map_or(1, |&cells| cells as usize)),
            periodic: [0, 1, 2].map(|k| table.periodic.get(k) == Some(&true)),
            operations: table
                .sources
                .iter()
                .zip(&table.matrices)
                .map(|(s, m)| (s.to_vec(), matrix(m)))
                .collect(),
            internal: table.internal.iter().map(|entries| matrix(entries)).collect(),
            rotations: match table.axes.as_slice() {
                [] => Rotations::None,
                [axis] => Rotations::About([axis[0], axis[1], axis[2]]),
                _ => Rotations::All,
            },
        };
        assert!(table.dimension <= 3 && table.vectors <= 3, "a site holds at most three vectors of three");
        Self(Arc::new((symmetry, table.dimension as usize, table.vectors as usize)))
    }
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

    /// Advances `state` in place, and fills `samples` by temperature, round and chain.
    #[napi(ts_return_type = "Promise<Record>")]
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
            Ok(Record {
                series: Float64Array::new(series),
                swaps: (0..replicas - 1)
                    .map(|k| records.iter().map(|record| record.swaps[k]).sum())
                    .collect(),
                round_trips: records.iter().map(|record| record.round_trips).sum(),
            })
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
