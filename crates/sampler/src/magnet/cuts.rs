//! Which bonds tie their spins together in a cluster update. The bonds are shared out among units:
//! frustrated cliques, and single bonds.
//!
//! Each unit is cut in two, or left whole. With w = e^(−ΔE/T) for reflecting one side of a cut and
//! Z = 1 + Σ w, a cut has the probability w / (Z − min(1, w)), so that the weight of the unit times that
//! probability is the same before and after. Spins on one side are tied.
//!
//! For a bond this is Swendsen and Wang's rule. A tetrahedron that obeys the ice rule is cut into two
//! opposite pairs, which link up into loops; a frustrated triangle sets one of its spins free.

use super::forest::{Graph, Lanes, mask};
use super::local::Local;
use super::table::Hamiltonian;
use tksvm_simd::{math::*, *};

/// For each cut of a clique, the bonds that cross it, as bits in the order 01, 02, 12, 03, 13, 23.
const TRIANGLE: [u8; 3] = [0b011, 0b101, 0b110];
const TETRAHEDRON: [u8; 7] = [0b001_011, 0b010_101, 0b100_110, 0b111_000, 0b011_110, 0b101_101, 0b110_011];

/// Sites are in the lattice's order here, in which most have a neighbour before them.
pub struct Units {
    pub graph: Graph,
    /// For each bond, its place in `couplings`.
    kinds: Vec<u32>,
    /// n·J·n and K.
    couplings: Vec<[f32; 2]>,
    singles: Vec<u32>,
    triangles: Vec<[u32; 3]>,
    tetrahedra: Vec<[u32; 6]>,
}

impl Units {
    /// `n` is a normal of the mirror. A clique is left out if it lacks a bond, or if an earlier one took it.
    pub fn new(hamiltonian: &Hamiltonian, n: [f32; 3], cliques: &[Vec<u32>]) -> Self {
        let mut bonds = hamiltonian.bonds.clone();
        bonds.sort_by_key(|bond| bond.from.max(bond.to));
        let ends: Vec<_> =
            bonds.iter().map(|bond| [bond.from.min(bond.to), bond.from.max(bond.to)]).collect();
        let graph = Graph { sites: hamiltonian.sites, ends };

        let (mut is_free, mut triangles, mut tetrahedra) = (vec![true; bonds.len()], Vec::new(), Vec::new());
        for sites in cliques {
            let between = |(a, b): (u32, u32)| {
                let mut own = graph.bonds_of(a.max(b));
                own.find(|&bond| is_free[bond] && graph.ends[bond][0] == a.min(b)).map(|bond| bond as u32)
            };
            let pairs = (1..sites.len()).flat_map(|b| (0..b).map(move |a| (sites[a], sites[b])));
            let Some(own) = pairs.map(between).collect::<Option<Vec<_>>>() else { continue };
            own.iter().for_each(|&bond| is_free[bond as usize] = false);
            match own[..] {
                [a, b, c] => triangles.push([a, b, c]),
                _ => tetrahedra.push(own.try_into().expect("a clique has three or four sites")),
            }
        }
        let along = |j: [[f32; 3]; 3]| (0..9).map(|k| n[k / 3] * j[k / 3][k % 3] * n[k % 3]).sum();
        Self {
            graph,
            kinds: bonds.iter().map(|bond| bond.coupling).collect(),
            couplings: hamiltonian.couplings.iter().map(|c| [along(c.exchange), c.biquadratic]).collect(),
            singles: (0..bonds.len() as u32).filter(|&bond| is_free[bond as usize]).collect(),
            triangles,
            tetrahedra,
        }
    }

    /// The bonds of cliques are cut afresh. If `is_repeated`, `ties` are those of an update with the same
    /// mirror just before, and each single bond changes its state as often as its probability allows.
    #[inline(always)]
    pub fn cut<S: Simd, const D: usize, const FORM: u8>(
        &self,
        state: &Embedded<S, D, FORM>,
        is_repeated: bool,
        ties: &mut [Lanes],
        random: &mut LaneRandom<S>,
    ) {
        self.cut_singles(state, is_repeated, ties, random);
        self.cut_cliques(state, &self.triangles, TRIANGLE, ties, random);
        self.cut_cliques(state, &self.tetrahedra, TETRAHEDRON, ties, random);
    }

    /// −ΔE/T for reflecting one end of a bond.
    #[inline(always)]
    fn gain<S: Simd, const D: usize, const FORM: u8>(
        &self,
        state: &Embedded<S, D, FORM>,
        bond: usize,
    ) -> f32x16<S> {
        let (Embedded { local, along, signs, beta }, [j, k]) =
            (state, self.couplings[self.kinds[bond] as usize]);
        let [a, b] = self.graph.ends[bond].map(|site| site as usize);
        if D == 1 {
            let parallel = splat(local.simd, 2.0 * j * beta);
            return mask(local.simd, signs[a] ^ signs[b]).select(-parallel, parallel);
        }
        let product = along[a].load(local.simd) * along[b].load(local.simd);
        if k == 0.0 {
            return product * (2.0 * j * beta);
        }
        let [first, second] = [a, b].map(|site| local.table.places[site] as usize);
        product * (dot(local.spin(first), local.spin(second)) - product).mul_add(2.0 * k, j) * (2.0 * beta)
    }

    #[inline(always)]
    fn cut_singles<S: Simd, const D: usize, const FORM: u8>(
        &self,
        state: &Embedded<S, D, FORM>,
        is_repeated: bool,
        ties: &mut [Lanes],
        random: &mut LaneRandom<S>,
    ) {
        if D > 1 {
            for &bond in &self.singles {
                let chance = exp(self.gain(state, bond as usize).min(0.0));
                ties[bond as usize] = random.uniform().simd_gt(chance).to_bitmask() as Lanes;
            }
            return;
        }
        // A satisfied Ising bond has one probability w of being cut. Metropolis between its two states
        // cuts it with w / (1 − w) if it was tied, and with 2 − 1/w if not.
        let rules = self.couplings.iter().map(|&[j, _]| {
            let w = f64::from(-2.0 * j.abs() * state.beta).exp();
            let chances = if is_repeated { [w / (1.0 - w), 2.0 - 1.0 / w] } else { [w; 2] };
            (chances.map(|chance| (chance * 2f64.powi(32)) as u32), if j < 0.0 { Lanes::MAX } else { 0 })
        });
        let (rules, simd): (Vec<_>, _) = (rules.collect(), state.local.simd);
        for &bond in &self.singles {
            let ([a, b], tied) = (self.graph.ends[bond as usize], &mut ties[bond as usize]);
            let ([if_tied, if_cut], is_ferro) = rules[self.kinds[bond as usize] as usize];
            let chance = mask(simd, *tied).select(u32x16::splat(simd, if_tied), u32x16::splat(simd, if_cut));
            let satisfied = state.signs[a as usize] ^ state.signs[b as usize] ^ is_ferro;
            *tied = satisfied & !(random.bits().simd_lt(chance).to_bitmask() as Lanes);
        }
    }

    #[inline(always)]
    fn cut_cliques<S: Simd, const D: usize, const FORM: u8, const BONDS: usize, const CUTS: usize>(
        &self,
        state: &Embedded<S, D, FORM>,
        cliques: &[[u32; BONDS]],
        cuts: [u8; CUTS],
        ties: &mut [Lanes],
        random: &mut LaneRandom<S>,
    ) {
        for clique in cliques {
            let mut logs = [splat(state.local.simd, 0.0); CUTS];
            for k in 0..BONDS {
                let gain = self.gain(state, clique[k] as usize);
                for cut in 0..CUTS {
                    if cuts[cut] >> k & 1 == 1 {
                        logs[cut] += gain;
                    }
                }
            }
            let chances = chances(logs);
            let (mut left, mut crossed, mut taken) = (random.uniform(), [0; BONDS], 0);
            for cut in 0..CUTS {
                left -= chances[cut];
                let lanes = left.simd_lt(0.0).to_bitmask() as Lanes & !taken;
                taken |= lanes;
                for k in 0..BONDS {
                    crossed[k] |= lanes * Lanes::from(cuts[cut] >> k & 1);
                }
            }
            for k in 0..BONDS {
                ties[clique[k] as usize] = !crossed[k];
            }
        }
    }
}

/// The spins as a mirror sees them.
pub struct Embedded<'a, S: Simd, const D: usize, const FORM: u8> {
    pub local: Local<'a, S, D, FORM>,
    /// n·S for each site, if the spins are continuous.
    pub along: &'a [Row],
    /// The lanes in which each site is −1, if they are Ising spins.
    pub signs: &'a [Lanes],
    pub beta: f32,
}

/// The probability of each cut, from its ln w.
#[inline(always)]
fn chances<S: Simd, const CUTS: usize>(mut weights: [f32x16<S>; CUTS]) -> [f32x16<S>; CUTS] {
    let mut top = splat(weights[0].simd, 0.0);
    for weight in weights {
        top = top.max(weight);
    }
    let whole = exp(-top);
    let mut total = whole;
    for weight in &mut weights {
        *weight = exp(*weight - top);
        total += *weight;
    }
    for weight in &mut weights {
        *weight /= total - weight.min(whole);
    }
    weights
}
