//! Runs packs of chains through a schedule: cooling, measuring, tempering and taking samples.

use crate::{Observables, Pack, System, tempering::Ladder};
use rayon::prelude::*;
use tksvm_simd::*;

/// A pack at rest is its rows, then the Metropolis width, then its heading on the tempering ladder.
pub(crate) struct Stored {
    pub pack: Pack,
    heading: Row,
}

impl Stored {
    const EXTRA_ROWS: usize = 2;

    pub fn length(system: &dyn System) -> usize {
        (system.rows() + Self::EXTRA_ROWS) * LANES
    }

    pub fn read(system: &dyn System, stored: &[f32], random: &mut Random) -> Self {
        let mut rows = vec![Row::default(); system.rows() + Self::EXTRA_ROWS];
        flat_mut(&mut rows).copy_from_slice(stored);
        let [heading, width] = [(); 2].map(|()| rows.pop().expect("an extra row"));
        Self { pack: Pack::new(system, rows, width, random), heading }
    }

    /// `packs` packs whose rows `fill` writes.
    fn fresh(system: &dyn System, packs: usize, fill: impl Fn(usize, &mut [Row])) -> Vec<f32> {
        let length = system.rows() + Self::EXTRA_ROWS;
        let mut state = vec![Row::default(); packs * length];
        for (index, pack) in state.chunks_exact_mut(length).enumerate() {
            fill(index, &mut pack[..system.rows()]);
            pack[system.rows()] = Row([1.0; LANES]);
        }
        flat(&state).to_vec()
    }
}

pub struct Schedule {
    /// One temperature, or a tempering ladder from hot to cold.
    pub temperatures: Vec<f64>,
    /// The run starts this many times hotter and cools geometrically.
    pub cooling: f64,
    /// A measurement, and an exchange between temperatures, follows every `interval` steps.
    pub interval: usize,
    pub measurements: usize,
    /// Whether to adapt the Metropolis width, which breaks detailed balance.
    pub tune: bool,
    /// The temperatures, by index, whose chains are sampled after every `stride` measurements.
    pub sampled: Vec<usize>,
    pub stride: usize,
    pub seed: u64,
    /// Whether one pack may use several threads.
    pub split: bool,
}

/// What one pack of ladders saw.
pub struct Record {
    /// By measurement, then temperature.
    pub series: Vec<Observables>,
    pub swaps: Vec<u32>,
    pub round_trips: u32,
    /// See [`System::gap`]; at the end, and the least of all temperatures.
    pub gap: f32,
}

/// The stored form of `packs` packs at infinite temperature.
pub fn hot_start(system: &dyn System, packs: usize, seed: u64) -> Vec<f32> {
    Stored::fresh(system, packs, |index, rows| system.randomize(rows, Random(seed).branch(index)))
}

/// The stored form of chains that start from these samples, sixteen to a pack.
pub fn start_from(system: &dyn System, samples: &[f32]) -> Vec<f32> {
    let width = system.sites() * system.components();
    let packs: Vec<_> = samples.chunks(width * LANES).collect();
    Stored::fresh(system, packs.len(), |index, rows| {
        let mut sample = vec![Row::default(); width];
        to_lanes(packs[index], &mut sample);
        system.load(&sample, rows);
    })
}

/// Advances `state`, ordered by temperature and then pack, and returns a record for each pack.
/// `samples` is filled by sampled temperature, then round, then chain.
pub fn advance(
    system: &dyn System,
    schedule: &Schedule,
    state: &mut [f32],
    samples: &mut [f32],
    control: &Control,
) -> Result<Vec<Record>, Cancelled> {
    let stored = Stored::length(system);
    let per_pack = stored * schedule.temperatures.len();
    assert!(!state.is_empty() && state.len().is_multiple_of(per_pack), "the state does not fit the system");
    let packs = state.len() / per_pack;
    let states = deal(state, stored, packs);
    let outputs = deal(samples, system.sites() * system.components() * LANES, packs);
    (states, outputs)
        .into_par_iter()
        .enumerate()
        .map(|(index, (state, output))| {
            run_ladder(system, schedule, Random(schedule.seed).branch(index), state, output, control)
        })
        .collect()
}

/// Deals chunks out in turn, like cards.
fn deal(values: &mut [f32], chunk: usize, hands: usize) -> Vec<Vec<&mut [f32]>> {
    let mut dealt: Vec<Vec<_>> = (0..hands).map(|_| Vec::new()).collect();
    for (index, piece) in values.chunks_exact_mut(chunk).enumerate() {
        dealt[index % hands].push(piece);
    }
    dealt
}

fn run_ladder(
    system: &dyn System,
    schedule: &Schedule,
    mut random: Random,
    mut state: Vec<&mut [f32]>,
    mut output: Vec<&mut [f32]>,
    control: &Control,
) -> Result<Record, Cancelled> {
    let mut ladder = Ladder { headings: Vec::new(), swaps: vec![0; state.len() - 1], round_trips: 0 };
    let mut packs = Vec::new();
    for stored in &state {
        let Stored { pack, heading } = Stored::read(system, stored, &mut random);
        ladder.headings.push(heading);
        packs.push(pack);
    }

    let rounds = schedule.measurements / schedule.stride;
    let mut snapshot = vec![Row::default(); system.sites() * system.components()];
    let mut series = Vec::new();
    for measurement in 1..=schedule.measurements {
        let evolve = |(pack, &temperature): (&mut Pack, &f64)| {
            evolve(system, schedule, pack, temperature, measurement, control)
        };
        let seen: Vec<Observables> = if schedule.split {
            packs.par_iter_mut().zip(&schedule.temperatures).map(evolve).collect::<Result<_, _>>()?
        } else {
            packs.iter_mut().zip(&schedule.temperatures).map(evolve).collect::<Result<_, _>>()?
        };
        if measurement.is_multiple_of(schedule.stride) {
            for (k, &index) in schedule.sampled.iter().enumerate() {
                system.snapshot(&packs[index].rows, &mut snapshot, random.branch(measurement).branch(index));
                from_lanes(&snapshot, output[k * rounds + measurement / schedule.stride - 1]);
            }
        }
        if packs.len() > 1 {
            ladder.exchange(&mut packs, &seen, system.sites(), &mut random);
        }
        series.extend(seen);
    }

    let gap = packs.iter().map(|pack| system.gap(&pack.rows)).fold(f32::INFINITY, f32::min);
    for ((stored, pack), heading) in state.iter_mut().zip(&mut packs).zip(ladder.headings) {
        pack.rows.extend([pack.width, heading]);
        stored.copy_from_slice(flat(&pack.rows));
    }
    Ok(Record { series, swaps: ladder.swaps, round_trips: ladder.round_trips, gap })
}

/// The steps before a measurement, which is counted from 1.
fn evolve(
    system: &dyn System,
    schedule: &Schedule,
    pack: &mut Pack,
    temperature: f64,
    measurement: usize,
    control: &Control,
) -> Result<Observables, Cancelled> {
    for step in (measurement - 1) * schedule.interval + 1..=measurement * schedule.interval {
        let left = 1.0 - step as f64 / (schedule.measurements * schedule.interval) as f64;
        pack.temperature = (temperature * schedule.cooling.powf(left)) as f32;
        control.check()?;
        if let Some(accepted) = system.step(pack, schedule.split).filter(|_| schedule.tune) {
            pack.tune(accepted);
        }
    }
    Ok(system.observe(&pack.rows))
}
