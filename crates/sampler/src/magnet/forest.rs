//! The clusters that tied bonds make, in sixteen chains at once.
//!
//! As in Hoshen and Kopelman's scan, a site joins the tree of the first earlier site that it is tied
//! to, which takes the same instructions in every lane. Only where two trees meet does one lane do
//! scalar work: about once in five sites at a critical point, and hardly ever in an ordered phase.

use tksvm_simd::*;

/// A bit for each lane.
pub type Lanes = u16;

/// The bonds of site i to earlier sites are `starts[i]..starts[i + 1]`.
pub struct Graph {
    pub starts: Vec<u32>,
    /// The two sites of each bond, the earlier first.
    pub ends: Vec<[u32; 2]>,
}

impl Graph {
    #[inline(always)]
    pub fn bonds_of(&self, site: usize) -> std::ops::Range<usize> {
        self.starts[site] as usize..self.starts[site + 1] as usize
    }
}

/// A spin of one chain is named by 16 × site + lane.
#[derive(Default)]
pub struct Forest {
    /// For each bond, the lanes in which it is tied; after [`Forest::grow`], in which it is a branch.
    pub ties: Vec<Lanes>,
    /// An earlier spin of the same cluster, or the spin itself if it is the cluster's root.
    parents: Vec<[u32; LANES]>,
    /// For each site, the lanes in which it roots a tree that was grafted onto an earlier one.
    grafts: Vec<Lanes>,
    /// The bonds at which two trees meet.
    meetings: Vec<(u32, Lanes)>,
}

#[inline(always)]
pub fn mask<S: Simd>(simd: S, lanes: Lanes) -> mask32x16<S> {
    mask32x16::from_bitmask(simd, u64::from(lanes))
}

#[inline(always)]
fn each(mut lanes: Lanes, mut visit: impl FnMut(usize)) {
    while lanes != 0 {
        visit(lanes.trailing_zeros() as usize);
        lanes &= lanes - 1;
    }
}

impl Forest {
    #[inline(always)]
    pub fn grow<S: Simd>(&mut self, simd: S, graph: &Graph) {
        let sites = graph.starts.len() - 1;
        self.parents.resize(sites, [0; LANES]);
        self.meetings.resize(graph.ends.len() + 1, (0, 0));
        let (mut own, mut met) = (u32x16::from_fn(simd, |lane| lane as u32), 0);
        for site in 0..sites {
            let (mut root, mut joined) = (own, 0);
            for bond in graph.bonds_of(site) {
                let other: u32x16<S> = self.parents[graph.ends[bond][0] as usize].simd_into(simd);
                let tied = self.ties[bond];
                let meets = tied & joined & !(root.simd_eq(other).to_bitmask() as Lanes);
                self.meetings[met] = (bond as u32, meets);
                met += usize::from(meets != 0);
                self.ties[bond] = tied & !joined;
                root = mask(simd, tied & !joined).select(other, root);
                joined |= tied;
            }
            self.parents[site] = *root;
            own += LANES as u32;
        }

        self.grafts.clear();
        self.grafts.resize(sites, 0);
        let parents = self.parents.as_flattened_mut();
        for &(bond, lanes) in &self.meetings[..met] {
            let ends = graph.ends[bond as usize];
            each(lanes, |lane| {
                let [a, b] = ends.map(|site| root_of(parents, site as usize * LANES + lane));
                parents[a.max(b)] = a.min(b) as u32;
                self.grafts[a.max(b) / LANES] |= Lanes::from(a != b) << lane;
            });
        }
    }

    /// Adds the values of each cluster up at its root.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, graph: &Graph, values: &mut [Row]) {
        for site in (0..values.len()).rev() {
            let value = values[site];
            for bond in graph.bonds_of(site) {
                let sum = &mut values[graph.ends[bond][0] as usize];
                *sum = Row::of(
                    sum.load(simd) + mask(simd, self.ties[bond]).select(value.load(simd), splat(simd, 0.0)),
                );
            }
            each(self.grafts[site], |lane| {
                flat_mut(values)[self.parents[site][lane] as usize] += value.0[lane]
            });
        }
    }

    /// Gives each spin the bit of its cluster's root.
    #[inline(always)]
    pub fn spread(&self, graph: &Graph, bits: &mut [Lanes]) {
        for site in 0..bits.len() {
            let mut own = bits[site] & !self.grafts[site];
            for bond in graph.bonds_of(site) {
                own ^= (own ^ bits[graph.ends[bond][0] as usize]) & self.ties[bond];
            }
            each(self.grafts[site], |lane| {
                own |= bits[self.parents[site][lane] as usize / LANES] & (1 << lane)
            });
            bits[site] = own;
        }
    }
}

/// Halves the path on its way up.
#[inline(always)]
fn root_of(parents: &mut [u32], spin: usize) -> usize {
    let mut spin = parents[parents[spin] as usize] as usize;
    while parents[spin] as usize != spin {
        parents[spin] = parents[parents[spin] as usize];
        spin = parents[spin] as usize;
    }
    spin
}
