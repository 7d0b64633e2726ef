use tksvm_features::{Monomials, Probe, extract};
use tksvm_simd::{Control, Random};

/// All variablesⁿ averaged products, the way the paper defines them.
fn full_tensor(
    sample: &[f32],
    places: &[u32],
    Monomials { variables, rank, distinct }: Monomials,
) -> Vec<f64> {
    let entry = |index: usize| {
        let factors: Vec<usize> = (0..rank).map(|k| index / variables.pow(k as u32) % variables).collect();
        let repeats = distinct
            .is_some_and(|site| (0..rank).any(|a| (0..a).any(|b| factors[a] / site == factors[b] / site)));
        let product = |cluster: &[u32]| {
            factors.iter().map(|&k| f64::from(sample[cluster[k] as usize])).product::<f64>()
        };
        if repeats {
            0.0
        } else {
            places.chunks(variables).map(product).sum::<f64>() * variables as f64 / places.len() as f64
        }
    };
    (0..variables.pow(rank as u32)).map(entry).collect()
}

#[test]
fn products_of_features_equal_products_of_full_tensors() {
    let mut random = Random(5);
    for case in 0..60 {
        let (rank, site) = (1 + case % 6, 1 + random.below(3));
        let sites = 1 + random.below(if rank > 3 { 2 } else { 4 });
        let monomials = Monomials {
            variables: site * sites,
            rank,
            distinct: (sites >= rank && case % 4 == 1).then_some(site),
        };
        let (width, count) = (1 + random.below(70), 1 + random.below(20));
        let clusters = 1 + random.below(if rank > 4 { 12 } else { 300 });
        let places: Vec<u32> =
            (0..clusters * monomials.variables).map(|_| random.below(width) as u32).collect();
        let samples: Vec<f32> = (0..count * width).map(|_| (2.0 * random.uniform() - 0.8) as f32).collect();

        let probe = Probe::new(monomials, &places);
        let mut features = vec![0.0; count * probe.dimension()];
        extract(&samples, width, &[&probe], vec![&mut features], &Control::default()).unwrap();

        let tensors: Vec<_> =
            samples.chunks(width).map(|sample| full_tensor(sample, &places, monomials)).collect();
        let square = |k: usize| tensors[k].iter().map(|x| x * x).sum::<f64>();
        for (a, b) in (0..count).map(|a| (a, (a + case) % count)) {
            let row = |k: usize| {
                features[k * probe.dimension()..][..probe.dimension()].iter().map(|&x| f64::from(x))
            };
            let ours: f64 = row(a).zip(row(b)).map(|(x, y)| x * y).sum();
            let exact: f64 = tensors[a].iter().zip(&tensors[b]).map(|(x, y)| x * y).sum();
            assert!(
                (ours - exact).abs() <= 1e-5 * (square(a) * square(b)).sqrt() + 1e-9,
                "case {case}: {ours} is not {exact}"
            );
        }
    }
}
