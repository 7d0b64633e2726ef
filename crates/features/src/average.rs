//! Averages monomials over clusters, for sixteen samples at once: one sample per lane.

use crate::Monomials;
use rayon::prelude::*;
use tksvm_simd::*;

/// Clusters held in registers at once, so that a monomial costs one multiply-add per cluster.
const GROUP: usize = 8;

/// Clusters summed in f32 before the sum moves to f64.
const SHORT_SUM: usize = 128;

/// Rows that are moved into the lanes at a time, and used while they are in the nearest cache.
const WINDOW: usize = 144;

/// All monomials that share their first n − 1 factors.
struct Prefix {
    /// The factors that differ from the previous prefix, as (position, variable).
    fresh: Vec<(usize, usize)>,
    /// The last factor runs from here to the last variable.
    first: usize,
}

/// `GROUP` clusters, or one.
struct Group {
    /// For each variable and cluster, where it lies in a sample.
    places: Vec<u32>,
    /// One past the last of them.
    end: usize,
}

pub struct Probe {
    monomials: Monomials,
    /// In the order in which a sample completes them.
    groups: Vec<Group>,
    prefixes: Vec<Prefix>,
    /// The weight of each monomial, divided by the number of clusters.
    scales: Vec<f64>,
}

impl Probe {
    /// `places` lists, cluster by cluster, where each variable lies in a sample.
    pub fn new(monomials: Monomials, places: &[u32]) -> Self {
        let Monomials { variables, rank, .. } = monomials;
        assert!(
            !places.is_empty() && places.len().is_multiple_of(variables) && rank > 0,
            "a probe needs a rank and whole clusters"
        );
        let (mut prefixes, mut previous) = (Vec::new(), Vec::new());
        monomials.visit(rank - 1, &mut |tuple| {
            let shared = tuple.iter().zip(&previous).take_while(|(a, b)| a == b).count();
            let fresh = tuple.iter().copied().enumerate().skip(shared).collect();
            prefixes.push(Prefix { fresh, first: tuple.last().map_or(0, |&last| monomials.after(last)) });
            previous = tuple.to_vec();
        });

        let mut clusters: Vec<&[u32]> = places.chunks(variables).collect();
        clusters.sort_by_key(|cluster| cluster.iter().max());
        let (full, rest) = clusters.as_chunks::<GROUP>();
        let group = |members: &[&[u32]]| {
            let places: Vec<u32> =
                (0..variables).flat_map(|v| members.iter().map(move |cluster| cluster[v])).collect();
            Group { end: places.iter().max().map_or(0, |&last| last as usize + 1), places }
        };
        let groups = full.iter().map(|members| &members[..]).chain(rest.chunks(1)).map(group).collect();
        let scales = monomials.weights().iter().map(|weight| weight / clusters.len() as f64).collect();
        Self { monomials, groups, prefixes, scales }
    }

    pub fn dimension(&self) -> usize {
        self.scales.len()
    }
}

/// The sums of one probe over one pack of samples.
struct Sums<'a> {
    probe: &'a Probe,
    /// The groups that have been added.
    done: usize,
    short: Vec<Row>,
    long: Vec<[f64; LANES]>,
    /// A group's variables, and then the products of its first 1, …, n − 2 factors.
    scratch: Vec<Row>,
}

impl<'a> Sums<'a> {
    fn new(probe: &'a Probe) -> Self {
        let scratch = vec![Row::default(); (probe.monomials.variables + probe.monomials.rank) * GROUP];
        Self {
            probe,
            done: 0,
            short: vec![Row::default(); probe.dimension()],
            long: vec![[0.0; LANES]; probe.dimension()],
            scratch,
        }
    }

    /// Adds the groups that lie within `rows`.
    fn extend(&mut self, rows: &[Row]) {
        let probe = self.probe;
        vectorized!(simd => for group in probe.groups[self.done..].iter().take_while(|group| group.end <= rows.len()) {
            if group.places.len() == probe.monomials.variables {
                self.add::<_, 1>(simd, rows, &group.places);
            } else {
                self.add::<_, GROUP>(simd, rows, &group.places);
            }
            self.done += 1;
            if self.done.is_multiple_of(SHORT_SUM / GROUP) || self.done == probe.groups.len() {
                for (long, short) in self.long.iter_mut().zip(&mut self.short) {
                    accumulate(simd, long, std::mem::take(short).load(simd));
                }
            }
        })
    }

    #[inline(always)]
    fn add<S: Simd, const G: usize>(&mut self, simd: S, rows: &[Row], places: &[u32]) {
        let Monomials { variables, rank, .. } = self.probe.monomials;
        let (values, products) = self.scratch.as_chunks_mut::<G>().0.split_at_mut(variables);
        for (value, places) in values.iter_mut().zip(places.as_chunks::<G>().0) {
            for g in 0..G {
                value[g] = rows[places[g] as usize];
            }
        }
        let mut sums = self.short.as_mut_slice();
        for prefix in &self.probe.prefixes {
            let mut product = [splat(simd, 1.0); G];
            for &(position, variable) in &prefix.fresh {
                for g in 0..G {
                    product[g] = values[variable][g].load(simd);
                }
                if position > 0 {
                    for g in 0..G {
                        product[g] *= products[position - 1][g].load(simd);
                    }
                }
                if position + 2 < rank {
                    for g in 0..G {
                        products[position][g] = Row::of(product[g]);
                    }
                }
            }
            let last = &values[prefix.first..];
            for (value, sum) in last.iter().zip(sums.split_off_mut(..last.len()).unwrap_or_default()) {
                let mut term = sum.load(simd);
                for g in 0..G {
                    term = product[g].mul_add(value[g].load(simd), term);
                }
                *sum = Row::of(term);
            }
        }
    }

    /// Writes the averages, and starts anew.
    fn finish(&mut self, features: &mut [f32]) {
        vectorized!(_ => for ((short, long), scale) in self.short.iter_mut().zip(&mut self.long).zip(&self.probe.scales) {
            for lane in 0..LANES {
                short.0[lane] = (std::mem::take(&mut long[lane]) * scale) as f32;
            }
        });
        from_lanes(&self.short, features);
        self.short.fill(Row::default());
        self.done = 0;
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
        assert!(probe.groups.iter().all(|group| group.end <= width), "a cluster lies outside the sample");
        assert_eq!(output.len(), samples.len() / width * probe.dimension(), "an output has the wrong size");
        for ((_, targets), target) in packs.iter_mut().zip(output.chunks_mut(LANES * probe.dimension())) {
            targets.push(target);
        }
    }
    let share = packs.len().div_ceil(rayon::current_num_threads());
    packs.par_chunks_mut(share).try_for_each(|packs| {
        let mut rows = vec![Row::default(); width];
        let mut all: Vec<_> = probes.iter().map(|probe| Sums::new(probe)).collect();
        for (pack, targets) in packs {
            let mut ready = 0;
            while ready < width {
                control.check()?;
                ready = extend_lanes(pack, &mut rows, ready, WINDOW);
                all.iter_mut().for_each(|sums| sums.extend(&rows[..ready]));
            }
            all.iter_mut().zip(targets).for_each(|(sums, target)| sums.finish(target));
        }
        Ok(())
    })
}
