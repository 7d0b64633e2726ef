//! Averages monomials over clusters, for sixteen samples at once: one sample per lane.

use crate::Monomials;
use rayon::prelude::*;
use tksvm_simd::*;

/// Clusters held in registers at once, so that a monomial costs one multiply-add per cluster.
const GROUP: usize = 8;

/// Clusters summed in f32 before the sum moves to f64.
const SHORT_SUM: usize = 128;

/// All monomials that share their first n − 1 factors.
struct Prefix {
    /// The factors that differ from the previous prefix, as (position, variable).
    fresh: Vec<(usize, usize)>,
    /// The last factor runs from here to the last variable.
    first: usize,
}

pub struct Probe {
    monomials: Monomials,
    /// For each cluster, where each of its variables lies in a sample.
    places: Vec<u32>,
    prefixes: Vec<Prefix>,
    /// The weight of each monomial, divided by the number of clusters.
    scales: Vec<f64>,
}

impl Probe {
    pub fn new(monomials: Monomials, places: Vec<u32>) -> Self {
        let whole = !places.is_empty() && places.len().is_multiple_of(monomials.variables);
        assert!(whole && monomials.rank > 0, "a probe needs a rank and whole clusters");
        let (mut prefixes, mut previous) = (Vec::new(), Vec::new());
        monomials.visit(monomials.rank - 1, &mut |tuple| {
            let shared = tuple.iter().zip(&previous).take_while(|(a, b)| a == b).count();
            let fresh = tuple.iter().copied().enumerate().skip(shared).collect();
            prefixes.push(Prefix { fresh, first: tuple.last().map_or(0, |&last| monomials.after(last)) });
            previous = tuple.to_vec();
        });
        let clusters = (places.len() / monomials.variables) as f64;
        let scales = monomials.weights().iter().map(|weight| weight / clusters).collect();
        Self { monomials, places, prefixes, scales }
    }

    pub fn dimension(&self) -> usize {
        self.scales.len()
    }

    /// Adds the monomials of `G` clusters to `sums`. `scratch` holds their variables, then the
    /// products of the first 0, 1, …, n − 1 factors.
    #[inline(always)]
    fn add<S: Simd, const G: usize>(
        &self,
        simd: S,
        rows: &[Row],
        places: &[u32],
        scratch: &mut [Row],
        sums: &mut [Row],
    ) {
        let Monomials { variables, rank, .. } = self.monomials;
        let (values, products) = scratch.as_chunks_mut::<G>().0.split_at_mut(variables);
        for (g, cluster) in places.chunks_exact(variables).enumerate().take(G) {
            for (value, &place) in values.iter_mut().zip(cluster) {
                value[g] = rows[place as usize];
            }
        }
        products[0] = [Row([1.0; LANES]); G];
        let mut sums = sums.iter_mut();
        for prefix in &self.prefixes {
            let mut product = [splat(simd, 1.0); G];
            for &(position, variable) in &prefix.fresh {
                for g in 0..G {
                    product[g] = products[position][g].load(simd) * values[variable][g].load(simd);
                }
                if position + 2 < rank {
                    for g in 0..G {
                        products[position + 1][g] = Row::of(product[g]);
                    }
                }
            }
            for (value, sum) in values[prefix.first..].iter().zip(&mut sums) {
                let mut term = product[0] * value[0].load(simd);
                for g in 1..G {
                    term = product[g].mul_add(value[g].load(simd), term);
                }
                *sum = Row::of(sum.load(simd) + term);
            }
        }
    }

    fn average(&self, rows: &[Row], features: &mut [f32]) {
        let Monomials { variables, rank, .. } = self.monomials;
        let mut scratch = vec![Row::default(); (variables + rank) * GROUP];
        let mut sums = vec![Row::default(); self.dimension()];
        let mut totals = vec![[0.0; LANES]; self.dimension()];
        vectorized!(simd => {
            for places in self.places.chunks(SHORT_SUM * variables) {
                let groups = places.chunks_exact(GROUP * variables);
                for cluster in groups.remainder().chunks_exact(variables) {
                    self.add::<_, 1>(simd, rows, cluster, &mut scratch, &mut sums);
                }
                for group in groups {
                    self.add::<_, GROUP>(simd, rows, group, &mut scratch, &mut sums);
                }
                for (total, sum) in totals.iter_mut().zip(&mut sums) {
                    accumulate(simd, total, std::mem::take(sum).load(simd));
                }
            }
            for ((sum, total), scale) in sums.iter_mut().zip(&totals).zip(&self.scales) {
                for lane in 0..LANES {
                    sum.0[lane] = (total[lane] * scale) as f32;
                }
            }
        });
        from_lanes(&sums, features);
    }
}

/// Writes the features of `samples`, each of `width` numbers, into one output for each probe.
pub fn extract(
    samples: &[f32],
    width: usize,
    probes: &[&Probe],
    outputs: Vec<&mut [f32]>,
    control: &Control,
) -> Result<(), Cancelled> {
    assert!(samples.len() >= width && samples.len().is_multiple_of(width), "the samples are not whole");
    let mut packs: Vec<_> = samples.chunks(LANES * width).map(|pack| (pack, Vec::new())).collect();
    for (probe, output) in probes.iter().zip(outputs) {
        assert_eq!(output.len(), samples.len() / width * probe.dimension(), "an output has the wrong size");
        for ((_, targets), target) in packs.iter_mut().zip(output.chunks_mut(LANES * probe.dimension())) {
            targets.push(target);
        }
    }
    packs.into_par_iter().try_for_each_init(
        || vec![Row::default(); width],
        |rows, (pack, targets)| {
            to_lanes(pack, rows);
            probes.iter().zip(targets).try_for_each(|(probe, target)| {
                probe.average(rows, target);
                control.check()
            })
        },
    )
}
