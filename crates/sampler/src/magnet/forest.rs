//! The clusters that tied bonds make, in sixteen chains at once.
//!
//! As in Hoshen and Kopelman's scan, a site joins the tree of the first earlier site that it is tied
//! to, which takes the same instructions in every lane. Only where two trees meet does one lane do
//! scalar work, to graft the later tree onto the earlier.

use std::ops::Range;
use tksvm_simd::*;

/// A bit for each lane.
pub type Lanes = u16;

pub struct Graph {
    pub sites: usize,
    /// The two sites of each bond, the earlier first, in the order of the later.
    pub ends: Vec<[u32; 2]>,
}

impl Graph {
    /// Those to earlier sites.
    pub fn bonds_of(&self, site: u32) -> Range<usize> {
        self.ends.partition_point(|end| end[1] < site)..self.ends.partition_point(|end| end[1] <= site)
    }
}

/// A spin of one chain is named by 16 × site + lane.
#[derive(Default)]
pub struct Forest {
    /// For each bond, the lanes in which it leads its later site into a tree.
    branches: Vec<Lanes>,
    /// An earlier spin of the same cluster, or the spin itself if it is the cluster's root.
    parents: Vec<[u32; LANES]>,
    /// A root, and the root that it was grafted onto, in the order in which that happened.
    grafts: Vec<[u32; 2]>,
}

/// Trees are grafted after this many bonds, while their parents are still in the nearest cache.
const STRETCH: usize = 128;
/// Room for the spins at the ends of a stretch's bonds, and for some entries that are not kept.
type Pairs = [[u32; 2]; 2 * STRETCH * LANES];

#[inline(always)]
pub fn mask<S: Simd>(simd: S, lanes: Lanes) -> mask32x16<S> {
    mask32x16::from_bitmask(simd, u64::from(lanes))
}

impl Forest {
    /// `ties` has the lanes in which each bond is tied.
    pub fn grow(&mut self, graph: &Graph, ties: &[Lanes]) {
        self.branches.resize(ties.len(), 0);
        self.parents.resize(graph.sites, [0; LANES]);
        self.grafts.clear();
        let (mut meetings, mut pairs) = ([0; STRETCH], [[0; 2]; _]);
        let (mut joined, mut next) = (0, 0);
        let stretches =
            graph.ends.chunks(STRETCH).zip(ties.chunks(STRETCH)).zip(self.branches.chunks_mut(STRETCH));
        for ((ends, ties), branches) in stretches {
            let (parents, meets) = (&mut self.parents[..], &mut meetings);
            (joined, next) = vectorized!(simd => {
                let (mut joined, mut next) = (joined, next);
                let mut root = u32x16::from_slice(simd, &parents[next.max(1) - 1]);
                for (((&[earlier, site], &tied), branch), meets) in ends.iter().zip(ties).zip(branches).zip(meets) {
                    while next <= site as usize {
                        root = u32x16::from_fn(simd, |lane| lane as u32) + (next * LANES) as u32;
                        parents[next] = *root;
                        (joined, next) = (0, next + 1);
                    }
                    let other = u32x16::from_slice(simd, &parents[earlier as usize]);
                    *meets = tied & joined & !(root.simd_eq(other).to_bitmask() as Lanes);
                    *branch = tied & !joined;
                    root = mask(simd, tied & !joined).select(other, root);
                    parents[site as usize] = *root;
                    joined |= tied;
                }
                (joined, next)
            });
            // For the instructions that count bits.
            let count = vectorized!(_ => list(ends, &meetings, &mut pairs));
            let kept = graft(&mut pairs[..count], self.parents.as_flattened_mut());
            self.grafts.extend(&pairs[..kept]);
        }
        for (site, parents) in self.parents.iter_mut().enumerate().skip(next) {
            *parents = std::array::from_fn(|lane| (site * LANES + lane) as u32);
        }
    }

    /// The root of a spin's cluster.
    pub fn root(&self, site: usize, lane: usize) -> u32 {
        root_of(self.parents.as_flattened(), (site * LANES + lane) as u32)
    }

    /// Adds the values of each cluster up at its root.
    pub fn gather(&self, graph: &Graph, values: &mut [Row]) {
        vectorized!(simd => for (&[earlier, site], &lanes) in graph.ends.iter().zip(&self.branches).rev() {
            let (sum, value) = (values[earlier as usize].load(simd), values[site as usize].load(simd));
            values[earlier as usize] = Row::of(mask(simd, lanes).select(sum + value, sum));
        });
        let values = flat_mut(values);
        for &[tree, onto] in &self.grafts {
            values[onto as usize] += values[tree as usize];
        }
    }

    /// Gives each spin the bit of its cluster's root.
    pub fn spread(&self, graph: &Graph, bits: &mut [Lanes]) {
        let mut copy = |from: usize, to: usize, lanes: Lanes| bits[to] ^= (bits[to] ^ bits[from]) & lanes;
        for &[tree, onto] in self.grafts.iter().rev() {
            copy(onto as usize / LANES, tree as usize / LANES, 1 << (tree as usize % LANES));
        }
        for (&[earlier, site], &lanes) in graph.ends.iter().zip(&self.branches) {
            copy(earlier as usize, site as usize, lanes);
        }
    }
}

/// Lists the spins at which trees meet, and counts them. Mispredicted branches would take most of the
/// time here and in [`graft`], so entries are written whether or not they are kept.
#[inline(always)]
fn list(ends: &[[u32; 2]], meetings: &[Lanes], pairs: &mut Pairs) -> usize {
    let (mut busy, mut bonds, mut count) = ([0; STRETCH + 1], 0, 0);
    for (bond, &lanes) in meetings[..ends.len()].iter().enumerate() {
        busy[bonds] = bond;
        bonds += usize::from(lanes != 0);
    }
    for &bond in &busy[..bonds] {
        let ([earlier, later], mut lanes) = (ends[bond], meetings[bond]);
        while lanes != 0 {
            for _ in 0..5 {
                let lane = u32::from(lanes).trailing_zeros();
                pairs[count % pairs.len()] = [earlier * LANES as u32 + lane, later * LANES as u32 + lane];
                count += usize::from(lanes != 0);
                lanes &= lanes.wrapping_sub(1);
            }
        }
    }
    count
}

/// Joins the trees of each pair of spins. Leaves the grafts in `pairs`, and counts them.
fn graft(pairs: &mut [[u32; 2]], parents: &mut [u32]) -> usize {
    let mut kept = 0;
    for k in 0..pairs.len() {
        let trees = [parents[pairs[k][0] as usize], parents[pairs[k][1] as usize]];
        let (a, b) = (root_of(parents, trees[0]), root_of(parents, trees[1]));
        for spin in [trees[0], trees[1], a.max(b)] {
            parents[spin as usize] = a.min(b);
        }
        pairs[kept] = [a.max(b), a.min(b)];
        kept += usize::from(a != b);
    }
    kept
}

/// Paths are short, so the first steps are taken without asking.
#[inline(always)]
fn root_of(parents: &[u32], spin: u32) -> u32 {
    let mut spin = parents[parents[spin as usize] as usize];
    while parents[spin as usize] != spin {
        spin = parents[parents[spin as usize] as usize];
    }
    spin
}
