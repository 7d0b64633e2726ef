//! The value of each field in each cell.

use std::collections::BTreeMap;
use tksvm_simd::{LANES, vectorized};

/// Every tensor on every unit. Field number u × tensors + t is tensor t on unit u.
pub struct Table<'a> {
    /// The components of a spin.
    pub dimension: usize,
    pub rank: usize,
    /// For each spin that a unit uses, and each cell: where it starts in a sample, or −1 beyond a boundary.
    pub places: Vec<&'a [i32]>,
    /// `rank` entries of `places` for each unit.
    pub units: &'a [u32],
    /// A factor for each unit.
    pub scales: &'a [f64],
    /// Each of `dimension`^`rank` entries, the last index running fastest.
    pub tensors: &'a [f64],
}

struct Unit {
    /// The variables of each monomial, and its coefficient in each tensor that has it.
    monomials: BTreeMap<Vec<usize>, BTreeMap<usize, f32>>,
    /// 1 in the cells where the unit is whole, and 0 elsewhere.
    present: Vec<f32>,
}

pub struct Fields<'a> {
    table: Table<'a>,
    units: Vec<Unit>,
    tensors: usize,
}

/// The fields of one sample, and the memory to compute them in.
pub(crate) struct Values {
    /// By field and cell, less their means.
    pub planes: Vec<f32>,
    pub means: Vec<f32>,
    variables: Vec<f32>,
    product: Vec<f32>,
}

/// Σ a b, in sixteen partial sums so that it vectorises.
#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

impl<'a> Fields<'a> {
    pub fn new(table: Table<'a>) -> Self {
        let Table { dimension, rank, .. } = table;
        let (cells, entries) = (table.places[0].len(), dimension.pow(rank as u32));
        assert!(table.places.iter().all(|places| places.len() == cells), "the places are not whole");
        let unit = |(spins, scale): (&[u32], &f64)| {
            let mut monomials = BTreeMap::<_, BTreeMap<_, f32>>::new();
            for (k, entry) in table.tensors.iter().enumerate().filter(|(_, entry)| entry.abs() > 1e-9) {
                let axis = |slot: usize| k / dimension.pow((rank - 1 - slot) as u32) % dimension;
                let mut variables: Vec<_> =
                    (0..rank).map(|slot| spins[slot] as usize * dimension + axis(slot)).collect();
                variables.sort_unstable();
                *monomials.entry(variables).or_default().entry(k / entries).or_default() +=
                    (entry * scale) as f32;
            }
            let is_whole = |cell: usize| spins.iter().all(|&spin| table.places[spin as usize][cell] >= 0);
            Unit { monomials, present: (0..cells).map(|cell| f32::from(is_whole(cell))).collect() }
        };
        let units = table.units.chunks(rank).zip(table.scales).map(unit).collect();
        Self { units, tensors: table.tensors.len() / entries, table }
    }

    pub fn count(&self) -> usize {
        self.units.len() * self.tensors
    }

    pub fn cells(&self) -> usize {
        self.table.places[0].len()
    }

    pub(crate) fn values(&self) -> Values {
        Values {
            planes: vec![0.0; self.count() * self.cells()],
            means: vec![0.0; self.count()],
            variables: vec![0.0; self.table.places.len() * self.table.dimension * self.cells()],
            product: vec![0.0; self.cells()],
        }
    }

    pub(crate) fn evaluate(&self, sample: &[f32], values: &mut Values) {
        let (cells, dimension) = (self.cells(), self.table.dimension);
        let Values { planes, means, variables, product } = values;
        for (variable, plane) in variables.chunks_mut(cells).enumerate() {
            let components = &sample[variable % dimension..];
            for (value, &place) in plane.iter_mut().zip(self.table.places[variable / dimension]) {
                *value = components.get(place as usize).copied().unwrap_or(0.0);
            }
        }
        planes.fill(0.0);
        let own = planes.chunks_mut(self.tensors * cells).zip(means.chunks_mut(self.tensors));
        vectorized!(_ => for (unit, (planes, means)) in self.units.iter().zip(own) {
            for (factors, coefficients) in &unit.monomials {
                product.copy_from_slice(&variables[factors[0] * cells..][..cells]);
                for &factor in &factors[1..] {
                    for (product, value) in product.iter_mut().zip(&variables[factor * cells..][..cells]) {
                        *product *= value;
                    }
                }
                for (&tensor, &coefficient) in coefficients {
                    for (value, product) in planes[tensor * cells..][..cells].iter_mut().zip(&*product) {
                        *value += coefficient * product;
                    }
                }
            }
            let whole = dot(&unit.present, &unit.present).max(1.0);
            for (plane, mean) in planes.chunks_mut(cells).zip(means) {
                let centre = dot(plane, &unit.present) / whole;
                for (value, present) in plane.iter_mut().zip(&unit.present) {
                    *value -= centre * present;
                }
                *mean = centre;
            }
        })
    }
}
