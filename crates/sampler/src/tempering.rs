//! Parallel tempering. Lane k of every pack belongs to the k-th independent ladder.

use crate::{Observables, Pack};
use tksvm_simd::*;

pub(crate) struct Ladder {
    /// Which end each configuration saw last: 1 the hot one, −1 the cold one after the hot, 0 neither.
    pub headings: Vec<Row>,
    /// For each pair of neighbouring temperatures, the swaps made.
    pub swaps: Vec<u32>,
    pub round_trips: u32,
}

impl Ladder {
    /// Offers a swap to each neighbouring pair of packs, hottest first: even pairs, then odd ones.
    pub fn exchange(&mut self, packs: &mut [Pack], seen: &[Observables], sites: usize, random: &mut Random) {
        let mut energies: Vec<_> = seen.iter().map(|observables| observables[0]).collect();
        let pairs = packs.len() - 1;
        for k in (0..pairs).step_by(2).chain((1..pairs).step_by(2)) {
            let [hot, cold] = packs.get_disjoint_mut([k, k + 1]).expect("distinct packs");
            let gap = 1.0 / f64::from(cold.temperature) - 1.0 / f64::from(hot.temperature);
            let mut chosen = Row::default();
            for lane in 0..LANES {
                // The weight of a swap is exp[(1/T − 1/T′)(E − E′)].
                let (e_hot, e_cold) = (energies[k][lane], energies[k + 1][lane]);
                if random.uniform().ln() < gap * (e_cold - e_hot) * sites as f64 {
                    (energies[k][lane], energies[k + 1][lane]) = (e_cold, e_hot);
                    chosen.0[lane] = 1.0;
                    self.swaps[k] += 1;
                }
            }
            let (above, below) = self.headings.split_at_mut(k + 1);
            swap_lanes(chosen, &mut hot.rows, &mut cold.rows);
            swap_lanes(chosen, &mut above[k..], below);
        }
        for lane in 0..LANES {
            self.round_trips += u32::from(self.headings[0].0[lane] < 0.0);
            self.headings[0].0[lane] = 1.0;
            self.headings[pairs].0[lane] = -self.headings[pairs].0[lane].abs();
        }
    }
}
