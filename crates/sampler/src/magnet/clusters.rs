//! Cluster and loop updates. If the mirror S → S − 2 (n·S) n commutes with every J, the choice of the
//! spins to reflect is an Ising model. Some of its bonds are tied, so that reflecting a cluster of tied
//! spins costs only what its field and anisotropy do.

use super::cuts::{Embedded, Units};
use super::forest::{Forest, Lanes, mask};
use super::local::{Local, Vector};
use super::table::Hamiltonian;
use crate::random_state::direction;
use tksvm_simd::{math::*, *};

pub struct Clusters {
    /// An orthonormal basis of the normals n to draw from.
    mirror: Vec<[f32; 3]>,
    units: Units,
    /// Clusters of Ising spins are built several times in a row, each time with as few of the last ties
    /// as possible. Their number then forgets its past sooner, and with it the energy.
    rounds: usize,
}

/// Memory that outlasts an update, to save allocating it.
#[derive(Default)]
pub struct Scratch {
    forest: Forest,
    /// For each bond, the lanes in which it is tied.
    ties: Vec<Lanes>,
    /// For each site, n·S, and later the cost of reflecting it.
    values: Vec<Row>,
    /// For each site, the lanes in which an Ising spin is −1.
    signs: Vec<Lanes>,
    /// For each site, the lanes in which it is to be reflected.
    reflected: Vec<Lanes>,
}

impl Clusters {
    pub fn new(hamiltonian: &Hamiltonian, mirror: &[[f32; 3]], cliques: &[Vec<u32>]) -> Self {
        let rounds = if hamiltonian.components == 1 && cliques.is_empty() { 3 } else { 1 };
        Self { mirror: mirror.to_vec(), units: Units::new(hamiltonian, mirror[0], cliques), rounds }
    }

    #[inline(always)]
    pub fn update<S: Simd, const D: usize, const FORM: u8>(
        &self,
        local: Local<S, D, FORM>,
        temperature: f32,
        scratch: &mut Scratch,
        random: &mut LaneRandom<S>,
    ) {
        let (simd, places, graph, beta) =
            (local.simd, &local.table.places, &self.units.graph, 1.0 / temperature);
        let Scratch { forest, ties, values, signs, reflected } = scratch;
        ties.resize(graph.ends.len(), 0);
        values.resize(if D > 1 || local.has_site_terms() { places.len() } else { 0 }, Row::default());
        signs.resize(places.len(), 0);
        reflected.resize(places.len(), 0);
        let normal = self.normal::<S, D>(random);
        for (site, &place) in places.iter().enumerate() {
            let spin = local.spin(place as usize);
            match D {
                1 => signs[site] = spin[0].simd_lt(0.0).to_bitmask() as Lanes,
                _ => values[site] = Row::of(dot(spin, normal)),
            }
        }
        let spin_at = |site: usize, signs: &[Lanes]| match D {
            1 => [mask(simd, signs[site]).select(splat(simd, -1.0), splat(simd, 1.0)); D],
            _ => local.spin(places[site] as usize),
        };
        for round in 0..self.rounds {
            self.units.cut(&Embedded { local, along: values, signs, beta }, round > 0, ties, random);
            forest.grow(graph, ties);
            if local.has_site_terms() {
                for (site, cost) in values.iter_mut().enumerate() {
                    let spin = spin_at(site, signs);
                    *cost = Row::of(local.site_cost(places[site] as usize, spin, mirrored(spin, normal)));
                }
                forest.gather(graph, values);
                for (lanes, cost) in reflected.iter_mut().zip(&*values) {
                    let odds = exp((cost.load(simd) * beta).min(60.0));
                    *lanes = (random.uniform() * (odds + 1.0)).simd_lt(1.0).to_bitmask() as Lanes;
                }
            } else {
                toss(forest, reflected, random);
            }
            forest.spread(graph, reflected);
            signs.iter_mut().zip(&*reflected).for_each(|(sign, lanes)| *sign ^= lanes);
        }
        for (site, &place) in places.iter().enumerate() {
            let spin = spin_at(site, signs);
            let image =
                if D == 1 { spin } else { chosen(mask(simd, reflected[site]), mirrored(spin, normal), spin) };
            local.set(place as usize, image);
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

/// Chooses the roots to reflect where that costs nothing: each by a coin, unless one cluster is a giant.
/// Then that one alone, which turns it against all others and not half of them, and halves τ at T_c.
#[inline(always)]
fn toss<S: Simd>(forest: &Forest, reflected: &mut [Lanes], random: &mut LaneRandom<S>) {
    let giants = giants(forest, reflected.len(), Random(u64::from(random.bits()[0])));
    let by_coin = (0..LANES).fold(0, |lanes, lane| lanes | u32::from(giants[lane].is_none()) << lane);
    for coins in reflected.chunks_mut(2 * LANES) {
        let bits = random.bits() & (by_coin << LANES | by_coin);
        coins.copy_from_slice(&bytemuck::cast::<_, [Lanes; 2 * LANES]>(*bits)[..coins.len()]);
    }
    for root in giants.into_iter().flatten() {
        reflected[root as usize / LANES] |= 1 << (root as usize % LANES);
    }
}

/// For each lane, the root of the cluster that holds most of some random sites, if that is a fifth of them.
fn giants(forest: &Forest, sites: usize, mut random: Random) -> [Option<u32>; LANES] {
    let voters = [(); 15].map(|()| random.below(sites));
    std::array::from_fn(|lane| {
        let roots = voters.map(|site| forest.root(site, lane));
        let votes = roots.map(|root| (roots.iter().filter(|&&other| other == root).count(), root));
        votes.into_iter().max().filter(|&(count, _)| 5 * count >= voters.len()).map(|(_, root)| root)
    })
}
