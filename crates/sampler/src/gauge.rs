//! Triads coupled through a point group G: H = −Σ_bonds Tr(Rᵢᵀ J U Rⱼ), with U in G on each bond.
//!
//! The rows of a pack are R for each site and then W = J U for each bond, nine rows to a matrix.

use crate::random_state::store;
use crate::{OBSERVABLES, Observables, Pack, SiteKind, System};
use tksvm_simd::{math::*, *};

type Entries = [f32; 9];
type Matrix<S> = [f32x16<S>; 9];

pub struct Gauge {
    bonds: Vec<[usize; 2]>,
    /// The bonds of each site.
    adjacent: Vec<Vec<usize>>,
    group: Catalog,
    /// J U for each U.
    links: Vec<Entries>,
    link_catalog: Catalog,
    proper: bool,
}

#[inline(always)]
fn load<S: Simd>(simd: S, rows: &[Row], index: usize) -> Matrix<S> {
    let mut matrix = [splat(simd, 0.0); 9];
    for (entry, row) in matrix.iter_mut().zip(&rows[9 * index..][..9]) {
        *entry = row.load(simd);
    }
    matrix
}

#[inline(always)]
fn transposed<S: Simd>(m: Matrix<S>) -> Matrix<S> {
    [m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]]
}

/// `sum` + `left` `right`.
#[inline(always)]
fn add_product<S: Simd>(mut sum: Matrix<S>, left: Matrix<S>, right: Matrix<S>) -> Matrix<S> {
    for k in 0..9 {
        for c in 0..3 {
            sum[k] = left[k - k % 3 + c].mul_add(right[3 * c + k % 3], sum[k]);
        }
    }
    sum
}

#[inline(always)]
fn row<S: Simd>(m: &Matrix<S>, a: usize) -> [f32x16<S>; 3] {
    [m[3 * a], m[3 * a + 1], m[3 * a + 2]]
}

/// Matrices with one to a lane, so that a shuffle looks up sixteen at once.
struct Catalog(Vec<[Row; 9]>);

impl Catalog {
    fn new(matrices: &[Entries]) -> Self {
        let row = |some: &[Entries], k: usize| Row(std::array::from_fn(|lane| some[lane % some.len()][k]));
        Self(matrices.chunks(LANES).map(|some| std::array::from_fn(|k| row(some, k))).collect())
    }

    #[inline(always)]
    fn look_up<S: Simd>(&self, indices: u32x16<S>) -> Matrix<S> {
        let bytes = ((indices & (LANES as u32 - 1)) * 0x0404_0404 + 0x0302_0100).to_bytes();
        let mut matrix = [splat(indices.simd, 0.0); 9];
        for (page, rows) in self.0.iter().enumerate() {
            let is_here = (indices >> LANES.ilog2()).simd_eq(page as u32);
            for k in 0..9 {
                matrix[k] = is_here.select(rows[k].load(indices.simd).swizzle_dyn(bytes), matrix[k]);
            }
        }
        matrix
    }
}

impl Gauge {
    pub fn new(
        sites: usize,
        bonds: Vec<[usize; 2]>,
        group: &[[[f32; 3]; 3]],
        coupling: [[f32; 3]; 3],
        proper: bool,
    ) -> Self {
        assert!(
            sites > 0 && !group.is_empty() && bonds.iter().all(|[i, j]| i != j),
            "the gauge model is malformed"
        );
        let mut adjacent = vec![Vec::new(); sites];
        for (index, bond) in bonds.iter().enumerate() {
            bond.iter().for_each(|&site| adjacent[site].push(index));
        }
        let link = |u: &[[f32; 3]; 3]| {
            std::array::from_fn(|k| (0..3).map(|c| coupling[k / 3][c] * u[c][k % 3]).sum())
        };
        let flat = |u: &[[f32; 3]; 3]| std::array::from_fn(|k| u[k / 3][k % 3]);
        let (links, group): (Vec<Entries>, Vec<Entries>) = group.iter().map(|u| (link(u), flat(u))).unzip();
        Self {
            bonds,
            adjacent,
            group: Catalog::new(&group),
            link_catalog: Catalog::new(&links),
            links,
            proper,
        }
    }

    /// Rᵢ Rⱼᵀ, whose product with W is minus the bond's energy.
    #[inline(always)]
    fn overlap<S: Simd>(&self, simd: S, rows: &[Row], bond: usize) -> Matrix<S> {
        let [i, j] = self.bonds[bond];
        add_product([splat(simd, 0.0); 9], load(simd, rows, i), transposed(load(simd, rows, j)))
    }

    /// Draws each U from its Boltzmann distribution over the whole group.
    #[inline(always)]
    fn update_links<S: Simd>(&self, simd: S, rows: &mut [Row], beta: f32, random: &mut LaneRandom<S>) {
        let zero = splat(simd, 0.0);
        let mut weights = vec![zero; self.links.len()];
        for bond in 0..self.bonds.len() {
            let overlap = scaled(self.overlap(simd, rows, bond), splat(simd, beta));
            let mut top = splat(simd, f32::NEG_INFINITY);
            for (weight, link) in weights.iter_mut().zip(&self.links) {
                *weight = overlap[0] * link[0];
                for k in 1..9 {
                    *weight = overlap[k].mul_add(link[k], *weight);
                }
                top = top.max(*weight);
            }
            let mut total = zero;
            for weight in &mut weights {
                total += exp(*weight - top);
                *weight = total;
            }
            let (target, mut choice) = (total * random.uniform(), zero);
            for &cumulative in &weights[..self.links.len() - 1] {
                choice = cumulative.simd_lt(target).select(choice + 1.0, choice);
            }
            store(&mut rows[9 * (self.sites() + bond)..], self.link_catalog.look_up(choice.to_int()));
        }
    }

    /// Turns each triad about each of its own axes, by Metropolis and by overrelaxation. Gauge
    /// transformations change no energy, so those, and with them reflections, are left to `snapshot`.
    #[inline(always)]
    fn update_triads<S: Simd>(&self, simd: S, pack: &mut Pack, random: &mut LaneRandom<S>) -> Row {
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        let mut accepted = zero;
        for (site, bonds) in self.adjacent.iter().enumerate() {
            let mut field = [zero; 9];
            for &bond in bonds {
                let ([i, j], link) = (self.bonds[bond], load(simd, &pack.rows, self.sites() + bond));
                let (link, other) = if i == site { (link, j) } else { (transposed(link), i) };
                field = add_product(field, link, load(simd, &pack.rows, other));
            }
            let mut triad = load(simd, &pack.rows, site);
            for (a, b) in [(0, 1), (1, 2), (2, 0)] {
                // Turning rows a and b by θ gives the energy −p cos θ − q sin θ.
                let (first, second) = (row(&triad, a), row(&triad, b));
                let p = dot(first, row(&field, a)) + dot(second, row(&field, b));
                let q = dot(second, row(&field, a)) - dot(first, row(&field, b));
                // t = tan θ/2 is as likely as −t.
                let t = (random.uniform() - 0.5) * pack.width.load(simd) * 6.0;
                let inverse = one / t.mul_add(t, 1.0);
                let (cos, sin) = (t.mul_add(-t, 1.0) * inverse, (t + t) * inverse);
                let accept =
                    (p * (one - cos) - q * sin).simd_lt(ln_one_minus(random.uniform()) * -pack.temperature);
                accepted = accept.select(accepted + one, accepted);
                let (cos, sin) = (accept.select(cos, one), accept.select(sin, zero));
                // Then θ → 2θ₀ − θ about the minimum θ₀, which keeps the energy.
                let p = p + splat(simd, 1e-15).copysign(p);
                let inverse = one / p.mul_add(p, q * q);
                let (cos2, sin2) = (p.mul_sub(p, q * q) * inverse, (p + p) * q * inverse);
                let (cos, sin) = (cos2.mul_add(cos, sin2 * sin), sin2.mul_sub(cos, cos2 * sin));
                for c in 0..3 {
                    triad[3 * a + c] = cos.mul_add(first[c], sin * second[c]);
                    triad[3 * b + c] = cos.mul_sub(second[c], sin * first[c]);
                }
            }
            // One Newton step towards R Rᵀ = 1 undoes the rounding.
            let square = scaled(add_product([zero; 9], triad, transposed(triad)), one * -0.5);
            store(&mut pack.rows[9 * site..], add_product(scaled(triad, one * 1.5), square, triad));
        }
        Row::of(accepted / (3 * self.sites()) as f32)
    }
}

impl System for Gauge {
    fn sites(&self) -> usize {
        self.adjacent.len()
    }

    fn components(&self) -> usize {
        9
    }

    fn rows(&self) -> usize {
        9 * (self.sites() + self.bonds.len())
    }

    fn streams(&self) -> usize {
        1
    }

    fn randomize(&self, rows: &mut [Row], random: Random) {
        // A step draws the links first, so they need no values yet.
        SiteKind::Triad { proper: self.proper }.randomize(&mut rows[..9 * self.sites()], random);
    }

    fn step(&self, pack: &mut Pack, _: bool) -> Option<Row> {
        vectorized!(simd => {
            let mut random = pack.streams[0].load(simd);
            self.update_links(simd, &mut pack.rows, 1.0 / pack.temperature, &mut random);
            let accepted = self.update_triads(simd, pack, &mut random);
            pack.streams[0].save(random);
            Some(accepted)
        })
    }

    /// Only the energy is gauge invariant for every group.
    fn observe(&self, rows: &[Row]) -> Observables {
        let mut seen = [[0.0; LANES]; OBSERVABLES];
        vectorized!(simd => for bond in 0..self.bonds.len() {
            accumulate(simd, &mut seen[0], dot(self.overlap(simd, rows, bond), load(simd, rows, self.sites() + bond)));
        });
        seen[0] = seen[0].map(|sum| -sum / self.sites() as f64);
        seen
    }

    fn load(&self, sample: &[Row], rows: &mut [Row]) {
        rows[..sample.len()].copy_from_slice(sample);
    }

    /// The chains stay in one gauge, so each triad is multiplied by a random element of the group.
    fn snapshot(&self, rows: &[Row], sample: &mut [Row], mut random: Random) {
        vectorized!(simd => for (site, target) in sample.as_chunks_mut::<9>().0.iter_mut().enumerate() {
            let element = self.group.look_up(u32x16::from_fn(simd, |_| random.below(self.links.len()) as u32));
            let turned = add_product([splat(simd, 0.0); 9], element, load(simd, rows, site));
            store(target, turned);
        })
    }
}
