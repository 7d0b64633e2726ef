//! The free energy of the state that a chain is in, by Frenkel and Ladd's integration.
//!
//! Each spin is tethered to where it was, R, by the weight exp{−[(1 − t) H − t Σ R·S] / T}. At t = 1
//! the spins are free in a field of unit length, whatever the state, and d ln Z / dt = ⟨H + Σ R·S⟩ / T.
//! The way there and back is taken, so that the lag behind equilibrium cancels. Near t = 0 the tether
//! no longer picks one domain of an ordered state, and random symmetries on R count the domains.

use crate::{Pack, Symmetry, System, chains::Stored};
use rayon::prelude::*;
use tksvm_simd::*;

/// The tether picks one domain where its energy is this many times T.
const GRIP: f64 = 32.0;

/// ln Z of one chain's state, up to a constant that depends on the temperature and the lattice alone.
pub struct Weight {
    pub log: f64,
    /// Half the difference between the ways there and back, which bracket ln Z.
    pub lag: f64,
}

/// A weight for each chain of `state`, from three legs of `steps` steps. `system` must be a magnet.
pub fn weights(
    (system, symmetry): (&dyn System, &Symmetry),
    state: &[f32],
    (temperature, steps): (f64, usize),
    seed: u64,
    control: &Control,
) -> Result<Vec<Weight>, Cancelled> {
    let grip = (GRIP * temperature / system.sites() as f64).min(0.25);
    let path = |from: f64, to: f64, power: i32| -> Vec<f64> {
        (0..=steps).map(|k| from + (to - from) * (k as f64 / steps as f64).powi(power)).collect()
    };
    let packs = state.par_chunks_exact(Stored::length(system)).enumerate().map(|(index, stored)| {
        let mut random = Random(seed).branch(index);
        let pack = Stored::read(system, stored, &mut random).pack;
        let mut chain = Tethered { system, anchors: pack.rows.clone(), pack, temperature, random, control };
        // The spins start on their anchors, which they must first leave.
        chain.integrate(&vec![grip; steps / 8], None)?;
        let mut strong = path(grip, 1.0, 3);
        let there = chain.integrate(&strong, None)?;
        strong.reverse();
        let back = chain.integrate(&strong, None)?;
        let mut weak = path(0.0, grip, 2);
        weak.reverse();
        let release = chain.integrate(&weak, Some(symmetry))?;
        Ok((0..LANES).map(move |k| Weight {
            log: (back[k] - there[k]) / 2.0 + release[k],
            lag: -(back[k] + there[k]) / 2.0,
        }))
    });
    Ok(packs.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

struct Tethered<'a> {
    system: &'a dyn System,
    pack: Pack,
    /// R, laid out like the pack's rows.
    anchors: Vec<Row>,
    temperature: f64,
    random: Random,
    control: &'a Control,
}

impl Tethered<'_> {
    /// The change of ln Z along a path of t, with a step at the middle of each interval.
    fn integrate(&mut self, path: &[f64], symmetry: Option<&Symmetry>) -> Result<[f64; LANES], Cancelled> {
        let mut change = [0.0; LANES];
        for ends in path.windows(2) {
            self.control.check()?;
            let t = (ends[0] + ends[1]) / 2.0;
            self.pack.temperature = (self.temperature / (1.0 - t)) as f32;
            self.pack.tether.clone_from(&self.anchors);
            flat_mut(&mut self.pack.tether).iter_mut().for_each(|x| *x *= (t / (1.0 - t)) as f32);
            if let Some(accepted) = self.system.step(&mut self.pack, false) {
                self.pack.tune(accepted);
            }
            if let Some(symmetry) = symmetry {
                self.move_anchors(symmetry, t);
            }
            let (energy, overlap) = (self.system.observe(&self.pack.rows)[0], self.overlap(&self.anchors));
            for k in 0..LANES {
                let slope = (energy[k] * self.system.sites() as f64 + overlap[k]) / self.temperature;
                change[k] += (ends[1] - ends[0]) * slope;
            }
        }
        Ok(change)
    }

    /// Σ R·S.
    fn overlap(&self, anchors: &[Row]) -> [f64; LANES] {
        let mut sums = [0.0; LANES];
        vectorized!(simd => for (anchor, spin) in anchors.iter().zip(&self.pack.rows) {
            accumulate(simd, &mut sums, anchor.load(simd) * spin.load(simd));
        });
        sums
    }

    /// Metropolis with R → gR.
    fn move_anchors(&mut self, symmetry: &Symmetry, t: f64) {
        let (mut sample, mut images) = (self.anchors.clone(), self.anchors.clone());
        let mut samples = vec![0.0; flat(&sample).len()];
        self.system.snapshot(&self.anchors, &mut sample, self.random);
        from_lanes(&sample, &mut samples);
        symmetry.apply(self.system.components(), 1, self.random.bits(), &mut samples);
        to_lanes(&samples, &mut sample);
        self.system.load(&sample, &mut images);
        let (old, new) = (self.overlap(&self.anchors), self.overlap(&images));
        let accepts =
            |k: usize| f32::from(self.random.uniform().ln() < t * (new[k] - old[k]) / self.temperature);
        swap_lanes(Row(std::array::from_fn(accepts)), &mut self.anchors, &mut images);
    }
}
