//! Cluster and loop updates. If the mirror S → S − 2 (n·S) n commutes with every J, the choice of the
//! spins to reflect is an Ising model. Its bonds are shared out among units: cliques, and single bonds.
//!
//! Each unit is cut in two, or left whole. With w = e^(−ΔE/T) for reflecting one side of a cut and
//! Z = 1 + Σ w, a cut has the probability w / (Z − min(1, w)), so that the weight of the unit times that
//! probability is the same before and after. Spins on one side are tied, and each cluster of tied spins
//! is reflected by a heat bath in its field and anisotropy.
//!
//! For a bond this is Swendsen and Wang's rule. A tetrahedron that obeys the ice rule is cut into two
//! opposite pairs, which link up into loops; a frustrated triangle sets one of its spins free.

use super::forest::{Forest, Graph, Lanes, mask};
use super::local::{Local, Vector};
use super::table::{Hamiltonian, Table};
use crate::random_state::direction;
use tksvm_simd::{math::*, *};

/// For each cut of a unit, the bonds that cross it, as bits in the order 01, 02, 12, 03, 13, 23.
const BOND: [u8; 1] = [0b1];
const TRIANGLE: [u8; 3] = [0b011, 0b101, 0b110];
const TETRAHEDRON: [u8; 7] = [0b001_011, 0b010_101, 0b100_110, 0b111_000, 0b011_110, 0b101_101, 0b110_011];

/// Sites are in the lattice's order here, in which most have a neighbour before them.
pub struct Clusters {
    /// An orthonormal basis of the normals n to draw from.
    mirror: Vec<[f32; 3]>,
    graph: Graph,
    /// n·J·n and K of each bond.
    couplings: Vec<[f32; 2]>,
    singles: Vec<[u32; 1]>,
    triangles: Vec<[u32; 3]>,
    tetrahedra: Vec<[u32; 6]>,
}

/// Memory that outlasts an update, to save allocating it.
#[derive(Default)]
pub struct Scratch {
    forest: Forest,
    /// n·S for each site; later, the cost of reflecting it.
    values: Vec<Row>,
    reflected: Vec<Lanes>,
}

impl Clusters {
    /// A clique is left out if it lacks a bond, or if an earlier one took it.
    pub fn new(hamiltonian: &Hamiltonian, mirror: &[[f32; 3]], cliques: &[Vec<u32>]) -> Self {
        let mut bonds = hamiltonian.bonds.clone();
        bonds.sort_by_key(|bond| bond.from.max(bond.to));
        let ends: Vec<_> =
            bonds.iter().map(|bond| [bond.from.min(bond.to), bond.from.max(bond.to)]).collect();
        let starts =
            (0..=hamiltonian.sites as u32).map(|site| ends.partition_point(|end| end[1] < site) as u32);
        let graph = Graph { starts: starts.collect(), ends };

        let (mut is_free, mut triangles, mut tetrahedra) = (vec![true; bonds.len()], Vec::new(), Vec::new());
        for sites in cliques {
            let between = |(a, b): (u32, u32)| {
                let fits = |&bond: &usize| is_free[bond] && graph.ends[bond][0] == a.min(b);
                graph.bonds_of(a.max(b) as usize).find(fits).map(|bond| bond as u32)
            };
            let pairs = (1..sites.len()).flat_map(|b| (0..b).map(move |a| (sites[a], sites[b])));
            let Some(own) = pairs.map(between).collect::<Option<Vec<_>>>() else { continue };
            own.iter().for_each(|&bond| is_free[bond as usize] = false);
            match own[..] {
                [a, b, c] => triangles.push([a, b, c]),
                _ => tetrahedra.push(own.try_into().expect("a clique has three or four sites")),
            }
        }
        let (n, singles) = (mirror[0], (0..bonds.len()).filter(|&bond| is_free[bond]));
        let couplings =
            bonds.iter().map(|bond| hamiltonian.couplings[bond.coupling as usize]).map(|coupling| {
                [
                    (0..9).map(|k| n[k / 3] * coupling.exchange[k / 3][k % 3] * n[k % 3]).sum(),
                    coupling.biquadratic,
                ]
            });
        Self {
            mirror: mirror.to_vec(),
            graph,
            couplings: couplings.collect(),
            singles: singles.map(|bond| [bond as u32]).collect(),
            triangles,
            tetrahedra,
        }
    }

    #[inline(always)]
    pub fn update<S: Simd, const D: usize, const FORM: u8>(
        &self,
        local: Local<S, D, FORM>,
        temperature: f32,
        Scratch { forest, values, reflected }: &mut Scratch,
        random: &mut LaneRandom<S>,
    ) {
        let (simd, Table { places, .. }, beta) = (local.simd, local.table, 1.0 / temperature);
        let normal = self.normal::<S, D>(random);
        values.resize(places.len(), Row::default());
        reflected.resize(places.len(), 0);
        forest.ties.resize(self.couplings.len(), 0);
        for (along, &place) in values.iter_mut().zip(places) {
            *along = Row::of(dot(local.spin(place as usize), normal));
        }
        let cutter = Cutter { clusters: self, local, along: values, beta };
        cutter.cut(&self.singles, BOND, &mut forest.ties, random);
        cutter.cut(&self.triangles, TRIANGLE, &mut forest.ties, random);
        cutter.cut(&self.tetrahedra, TETRAHEDRON, &mut forest.ties, random);
        forest.grow(simd, &self.graph);

        if local.has_site_terms() {
            for (cost, &place) in values.iter_mut().zip(places) {
                let spin = local.spin(place as usize);
                *cost = Row::of(local.site_cost(place as usize, spin, mirrored(spin, normal)));
            }
            forest.gather(simd, &self.graph, values);
            for (lanes, cost) in reflected.iter_mut().zip(values) {
                let odds = exp((cost.load(simd) * beta).min(60.0));
                *lanes = (random.uniform() * (odds + 1.0)).simd_lt(1.0).to_bitmask() as Lanes;
            }
        } else {
            for coins in reflected.chunks_mut(2 * LANES) {
                coins
                    .copy_from_slice(&bytemuck::cast::<_, [Lanes; 2 * LANES]>(*random.bits())[..coins.len()]);
            }
        }
        forest.spread(&self.graph, reflected);
        for (&lanes, &place) in reflected.iter().zip(places) {
            let spin = local.spin(place as usize);
            local.set(place as usize, chosen(mask(simd, lanes), mirrored(spin, normal), spin));
        }
    }

    /// A uniform direction within the mirror's normals, for each lane.
    #[inline(always)]
    fn normal<S: Simd, const D: usize>(&self, random: &mut LaneRandom<S>) -> Vector<S, D> {
        let drawn = direction::<S, D>(random);
        let simd = drawn[0].simd;
        let mut normal = [splat(simd, 0.0); D];
        for axis in &self.mirror {
            let axis = vector(simd, axis);
            // The offset gives a direction to a draw that is perpendicular to them all.
            let weight = dot(drawn, axis) + 1e-15;
            for c in 0..D {
                normal[c] = axis[c].mul_add(weight, normal[c]);
            }
        }
        normalized(normal)
    }
}

struct Cutter<'a, S: Simd, const D: usize, const FORM: u8> {
    clusters: &'a Clusters,
    local: Local<'a, S, D, FORM>,
    along: &'a [Row],
    beta: f32,
}

impl<S: Simd, const D: usize, const FORM: u8> Cutter<'_, S, D, FORM> {
    /// −ΔE/T for reflecting one end of a bond.
    #[inline(always)]
    fn gain(&self, bond: usize) -> f32x16<S> {
        let (Self { local, along, .. }, [j, k]) = (self, self.clusters.couplings[bond]);
        let [a, b] = self.clusters.graph.ends[bond].map(|site| site as usize);
        let product = along[a].load(local.simd) * along[b].load(local.simd);
        if k == 0.0 {
            return product * (2.0 * j * self.beta);
        }
        let [first, second] = [a, b].map(|site| local.table.places[site] as usize);
        product
            * (dot(local.spin(first), local.spin(second)) - product).mul_add(2.0 * k, j)
            * (2.0 * self.beta)
    }

    #[inline(always)]
    fn cut<const BONDS: usize, const CUTS: usize>(
        &self,
        units: &[[u32; BONDS]],
        cuts: [u8; CUTS],
        ties: &mut [Lanes],
        random: &mut LaneRandom<S>,
    ) {
        let zero = splat(self.local.simd, 0.0);
        for unit in units {
            let mut weights = [zero; CUTS];
            for (k, &bond) in unit.iter().enumerate() {
                let gain = self.gain(bond as usize);
                for cut in 0..CUTS {
                    if cuts[cut] >> k & 1 == 1 {
                        weights[cut] += gain;
                    }
                }
            }
            let chances = chances(weights);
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
                ties[unit[k] as usize] = !crossed[k];
            }
        }
    }
}

/// The probability of each cut, from its ln w.
#[inline(always)]
fn chances<S: Simd, const CUTS: usize>(mut weights: [f32x16<S>; CUTS]) -> [f32x16<S>; CUTS] {
    if CUTS == 1 {
        return [exp(weights[0].min(0.0)); CUTS];
    }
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
