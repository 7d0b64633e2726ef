//! Unit spins with H = Σ_bonds [Sᵢ·J·Sⱼ + K (Sᵢ·Sⱼ)²] + Σᵢ [Sᵢ·A·Sᵢ − h·Sᵢ].

mod clusters;
mod cuts;
mod dipoles;
mod forest;
mod heat_bath;
mod local;
mod metropolis;
mod observe;
mod rings;
mod table;

pub(crate) use clusters::Scratch;
pub use dipoles::Dipoles;
pub use table::{Bond, Coupling, Hamiltonian};

use crate::{Observables, Pack, SiteKind, System, random_state::store};
use clusters::Clusters;
use local::{DIAGONAL, DIPOLAR, FULL, Local, SCALAR, Shared, Spins};
use metropolis::Proposal;
use rayon::prelude::*;
use std::ops::Range;
use table::Table;
use tksvm_simd::*;

/// One pass over all sites.
#[derive(Clone, Copy, Debug)]
pub enum Sweep {
    /// Draws each spin from its Boltzmann distribution. Ising and Heisenberg spins, A = K = 0.
    HeatBath,
    /// Reflects each spin about its field, which conserves the energy if A = K = 0.
    Overrelaxation,
    /// Metropolis with a step of the pack's width.
    Nudge,
    /// Metropolis with the overrelaxation move.
    Reflect,
    /// Metropolis with S → −S, which crosses the barrier of an easy axis.
    Flip,
}

/// An update of many spins at once. Sites have the lattice's numbers.
pub enum Move {
    /// Reflects clusters. `mirror` is an orthonormal basis of normals n, on which every J and its
    /// transpose act as one number. With frustrated `cliques` of three or four sites, the clusters are loops.
    Clusters { mirror: Vec<[f32; 3]>, cliques: Vec<Vec<u32>> },
    /// Reflects rings. Those that wrap around onto themselves are left out.
    Rings(Vec<Vec<u32>>),
}

/// A [`Move`], arranged for the table.
enum Collective {
    Clusters(Clusters),
    Rings(Vec<Vec<u32>>),
}

impl Hamiltonian {
    /// The sweeps of one Monte Carlo step, exact for the terms present. Beside clusters, Ising spins need fewer.
    pub fn step(&self, moves: &[Move]) -> Vec<Sweep> {
        use Sweep::*;
        let has_clusters =
            moves.iter().any(|kind| matches!(kind, Move::Clusters { cliques, .. } if cliques.is_empty()));
        match (self.components, self.is_linear()) {
            (1, _) if !self.dipoles.matrices.is_empty() => vec![HeatBath; 2],
            (1, _) => vec![HeatBath; if has_clusters { 2 } else { 5 }],
            (2, true) => vec![Nudge, Overrelaxation, Overrelaxation, Nudge, Overrelaxation, Overrelaxation],
            (_, true) => vec![HeatBath, Overrelaxation, Overrelaxation, Overrelaxation, Overrelaxation],
            (_, false) => vec![Nudge, Reflect, Nudge, Reflect, Flip],
        }
    }

    /// The system whose step is `moves` and then `sweeps`, with kernels for the simplest form that fits every J.
    pub fn system(&self, sweeps: Vec<Sweep>, moves: &[Move]) -> Box<dyn System> {
        let table = Table::new(self);
        let is_simple = |ring: &&Vec<u32>| (1..ring.len()).all(|k| !ring[..k].contains(&ring[k]));
        let placed = |ring: &Vec<u32>| ring.iter().map(|&site| table.places[site as usize]).collect();
        let moves = moves.iter().map(|kind| match kind {
            Move::Clusters { mirror, cliques } => Collective::Clusters(Clusters::new(self, mirror, cliques)),
            Move::Rings(rings) => Collective::Rings(rings.iter().filter(is_simple).map(placed).collect()),
        });
        let moves = moves.collect();
        let all = |holds: fn(&[[f32; 3]; 3], usize, usize) -> bool| {
            let d = self.components;
            self.couplings.iter().all(|c| (0..d * d).all(|k| holds(&c.exchange, k / d, k % d)))
        };
        let diagonal = all(|j, a, b| a == b || j[a][b] == 0.0);
        let scalar = diagonal && all(|j, a, _| j[a][a] == j[0][0]);
        let is_far = !self.dipoles.matrices.is_empty();
        match (self.components, scalar, diagonal) {
            (1, ..) if is_far => Box::new(Magnet::<1, DIPOLAR> { table, sweeps, moves }),
            (2, ..) if is_far => Box::new(Magnet::<2, DIPOLAR> { table, sweeps, moves }),
            (3, ..) if is_far => Box::new(Magnet::<3, DIPOLAR> { table, sweeps, moves }),
            (1, ..) => Box::new(Magnet::<1, SCALAR> { table, sweeps, moves }),
            (2, true, _) => Box::new(Magnet::<2, SCALAR> { table, sweeps, moves }),
            (2, ..) => Box::new(Magnet::<2, FULL> { table, sweeps, moves }),
            (3, true, _) => Box::new(Magnet::<3, SCALAR> { table, sweeps, moves }),
            (3, _, true) => Box::new(Magnet::<3, DIAGONAL> { table, sweeps, moves }),
            (3, ..) => Box::new(Magnet::<3, FULL> { table, sweeps, moves }),
            _ => panic!("a spin has 1, 2 or 3 components"),
        }
    }
}

struct Magnet<const D: usize, const FORM: u8> {
    table: Table,
    sweeps: Vec<Sweep>,
    moves: Vec<Collective>,
}

/// Below this many tiles in a colour, waking other threads costs more than it saves.
const TILES_TO_SPLIT: usize = 2;

impl<const D: usize, const FORM: u8> Magnet<D, FORM> {
    /// Updates sites that share no bond, and counts the accepted nudges.
    fn update(
        &self,
        sweep: Sweep,
        tile: Range<usize>,
        shared: (Spins, &[Row], f32, Row),
        streams: &mut Streams,
    ) -> Row {
        let (spins, tether, temperature, width) = shared;
        macro_rules! kernel {
            (|$local:ident, $random:ident| $body:expr) => {
                vectorized!(simd => {
                    let $local = Local::<_, D, FORM>::new(simd, &self.table, spins, tether);
                    let mut $random = streams.load(simd);
                    let result = $body;
                    streams.save($random);
                    result
                })
            };
        }
        match sweep {
            Sweep::HeatBath => {
                kernel!(|local, random| heat_bath::sweep(local, tile, temperature, &mut random))
            }
            Sweep::Overrelaxation => vectorized!(simd => {
                heat_bath::overrelax(Local::<_, D, FORM>::new(simd, &self.table, spins, tether), tile)
            }),
            Sweep::Nudge | Sweep::Reflect | Sweep::Flip => {
                let proposal = Proposal::of(sweep, width);
                return kernel!(|local, random| metropolis::sweep(
                    local,
                    tile,
                    proposal,
                    temperature,
                    &mut random
                ));
            }
        }
        Row::default()
    }
}

impl<const D: usize, const FORM: u8> System for Magnet<D, FORM> {
    fn sites(&self) -> usize {
        self.table.order.len()
    }

    fn components(&self) -> usize {
        D
    }

    fn rows(&self) -> usize {
        self.sites() * D
    }

    fn streams(&self) -> usize {
        self.table.colours.iter().map(Vec::len).max().unwrap_or(0)
    }

    fn randomize(&self, rows: &mut [Row], random: Random) {
        SiteKind::Spin(D).randomize(rows, random);
    }

    fn step(&self, pack: &mut Pack, split: bool) -> Option<Row> {
        let temperature = pack.temperature;
        for collective in &self.moves {
            vectorized!(simd => {
                let local = Local::<_, D, FORM>::new(simd, &self.table, Spins::writable(&mut pack.rows), &pack.tether);
                let mut random = pack.streams[0].load(simd);
                match collective {
                    Collective::Clusters(clusters) => clusters.update(local, temperature, &mut pack.scratch, &mut random),
                    Collective::Rings(rings) => rings::update(local, rings, temperature, &mut random),
                }
                pack.streams[0].save(random);
            });
        }
        let shared = Shared::new(&mut pack.rows);
        let add = |a: Row, b: Row| Row(std::array::from_fn(|lane| a.0[lane] + b.0[lane]));
        let mut accepted = Row::default();
        for &sweep in &self.sweeps {
            for tiles in &self.table.colours {
                let update = |(tile, streams): (&Range<usize>, _)| {
                    // SAFETY: the tiles under way are distinct and of one colour. A sweep reads only its own sites and
                    // their neighbours, which have other colours; with dipoles, a colour is one site.
                    let spins = unsafe { shared.tile(tile) };
                    self.update(sweep, tile.clone(), (spins, &pack.tether, temperature, pack.width), streams)
                };
                // The counts are whole numbers, so the order of the sum does not matter.
                accepted = if split && tiles.len() >= TILES_TO_SPLIT {
                    add(
                        accepted,
                        tiles.par_iter().zip(&mut pack.streams).map(update).reduce(Row::default, add),
                    )
                } else {
                    tiles.iter().zip(&mut pack.streams).map(update).fold(accepted, add)
                };
            }
        }
        let nudges = self.sites() * self.sweeps.iter().filter(|sweep| matches!(sweep, Sweep::Nudge)).count();
        (nudges > 0).then(|| Row(accepted.0.map(|count| count / nudges as f32)))
    }

    fn observe(&self, rows: &[Row]) -> Observables {
        vectorized!(simd => observe::observe(Local::<_, D, FORM>::new(simd, &self.table, Spins::readable(rows), &[])))
    }

    fn gap(&self, rows: &[Row]) -> f32 {
        vectorized!(simd => observe::gap(Local::<_, D, FORM>::new(simd, &self.table, Spins::readable(rows), &[])))
    }

    fn energy(&self, sample: &[Row]) -> Option<[f64; LANES]> {
        let mut rows = vec![Row::default(); self.rows()];
        self.load(sample, &mut rows);
        Some(self.observe(&rows)[0])
    }

    fn load(&self, sample: &[Row], rows: &mut [Row]) {
        for (spin, &original) in rows.as_chunks_mut::<D>().0.iter_mut().zip(&self.table.order) {
            spin.copy_from_slice(&sample[original as usize * D..][..D]);
        }
    }

    fn snapshot(&self, rows: &[Row], sample: &mut [Row], _: Random) {
        vectorized!(simd => {
            let local = Local::<_, D, FORM>::new(simd, &self.table, Spins::readable(rows), &[]);
            for (site, &original) in self.table.order.iter().enumerate() {
                store(&mut sample[original as usize * D..], math::renormalized(local.spin(site)));
            }
        })
    }
}
