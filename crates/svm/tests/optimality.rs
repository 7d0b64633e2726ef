//! Solutions against the optimality conditions, evaluated naively in double precision.

use tksvm_simd::{Control, Random};
use tksvm_svm::{Features, Kernel, Settings, Status, train};

fn check(dimension: usize, counts: [usize; 2], offset: f64, kernel: Kernel, nu: f64) {
    let mut random = Random(dimension as u64);
    let value = |k: usize| {
        let shift = if k / dimension < counts[0] || k % dimension > 1 {
            0.0
        } else {
            4.0 + (dimension as f64).powf(0.4)
        };
        (offset + shift + random.normal()) as f32
    };
    let values: Vec<f32> = (0..(counts[0] + counts[1]) * dimension).map(value).collect();
    let rows: Vec<u32> = (0..(counts[0] + counts[1]) as u32).collect();
    let (a, b) = rows.split_at(counts[0]);
    let settings = Settings { kernel, nu, tolerance: 1e-4, support: true };
    let machine =
        train(Features { values: &values, dimension }, &[a, b], &[[0, 1]], settings, &Control::default())
            .unwrap()
            .remove(0);
    assert_eq!(machine.status, Status::Resolved);

    let row = |k: u32| values[k as usize * dimension..][..dimension].iter().map(|&x| f64::from(x));
    let power = if kernel == Kernel::Linear { 1 } else { 2 };
    let terms = || machine.rows.iter().copied().zip(machine.coefficients.iter().copied());
    // The two classes' multipliers have equal sums of ν n / 2 times the upper bound.
    let bound = terms().map(|term| term.1.abs()).sum::<f64>() / (nu * rows.len() as f64);
    assert!(terms().map(|term| term.1).sum::<f64>().abs() < 1e-6 * bound);
    for &k in rows.iter().step_by(1 + rows.len() / 500) {
        let f: f64 = terms()
            .map(|(j, lambda)| lambda * row(j).zip(row(k)).map(|(x, y)| x * y).sum::<f64>().powi(power))
            .sum();
        let sign = if (k as usize) < counts[0] { -1.0 } else { 1.0 };
        let (margin, alpha) = (
            sign * (f - machine.rho),
            terms().find(|term| term.0 == k).map_or(0.0, |term| sign * term.1 / bound),
        );
        assert!((0.0..1.0 + 1e-6).contains(&alpha), "α = {alpha}");
        assert!(alpha == 0.0 || margin < 1.002, "a support vector lies outside the margin: {margin}");
        assert!(
            alpha > 1.0 - 1e-6 || margin > 0.998,
            "a sample inside the margin is not at its bound: {margin}"
        );
    }
}

#[test]
fn few_and_many_features() {
    for dimension in [1, 3, 17, 150] {
        check(dimension, [200, 260], 5.0, Kernel::Quadratic, 0.1);
    }
}

#[test]
fn nearly_constant_features() {
    check(6, [300, 300], 300.0, Kernel::Quadratic, 0.1);
}

#[test]
fn large_classes() {
    check(8, [5000, 4000], 3.0, Kernel::Quadratic, 0.5);
}

#[test]
fn far_more_features_than_samples() {
    check(2500, [40, 40], 1.0, Kernel::Quadratic, 0.5);
}

#[test]
fn the_linear_kernel() {
    check(12, [150, 150], 0.0, Kernel::Linear, 0.3);
}
