//! The kernels against exact distributions, on whichever instruction set runs the tests.

use tksvm_sampler::magnet::{Bond, Coupling, Hamiltonian};
use tksvm_sampler::{Schedule, SiteKind, advance, hot_start, random_samples};
use tksvm_simd::Control;

/// The energies of each chain over time, and the last sample of each.
fn run(
    hamiltonian: &Hamiltonian,
    temperature: f64,
    measurements: usize,
    split: bool,
) -> (Vec<Vec<f64>>, Vec<f32>) {
    let system = hamiltonian.system(hamiltonian.step(&[]), &[]);
    let mut state = hot_start(&*system, 2, 7);
    let mut samples = vec![0.0; 32 * hamiltonian.sites * hamiltonian.components];
    let mut schedule = Schedule {
        temperatures: vec![temperature],
        cooling: 1.0,
        interval: 1,
        measurements: measurements.min(200),
        tune: true,
        sampled: vec![],
        stride: measurements,
        seed: 1,
        split,
    };
    advance(&*system, &schedule, &mut state, &mut [], &Control::default()).unwrap();
    schedule = Schedule { measurements, tune: false, sampled: vec![0], seed: 2, ..schedule };
    let records = advance(&*system, &schedule, &mut state, &mut samples, &Control::default()).unwrap();
    let chain = |k: usize| records[k / 16].series.iter().map(|seen| seen[0][k % 16]).collect();
    ((0..32).map(chain).collect(), samples)
}

/// Fails if values that should be uniform on (0, 1) fail Kolmogorov's test at p = 10⁻⁴.
fn assert_uniform(mut values: Vec<f64>, what: &str) {
    values.sort_by(f64::total_cmp);
    let n = values.len() as f64;
    let distance =
        values.iter().enumerate().map(|(k, value)| (value - (k as f64 + 0.5) / n).abs()).fold(0.0, f64::max);
    assert!(distance * n.sqrt() < 2.23, "{what}: distance {distance}");
}

fn dot(a: &[f32], b: [f64; 3]) -> f64 {
    a.iter().zip(b).map(|(&a, b)| f64::from(a) * b).sum()
}

#[test]
fn the_heat_bath_draws_its_exact_distribution_in_every_field() {
    let frames = [
        [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        [[0.6, 0.0, -0.8], [0.8, 0.0, 0.6], [0.0, 1.0, 0.0]],
    ];
    for a in [0.0f64, 1e-9, 1e-6, 1e-4, 0.01, 0.3, 1.0, 5.0, 30.0, 1e3, 1e6] {
        for [axis, first, second] in frames {
            let field = axis.map(|x| if a > 0.0 { x as f32 } else { 0.0 });
            let free = Hamiltonian { sites: 16_000, components: 3, field, ..Default::default() };
            let (_, samples) = run(&free, if a > 0.0 { 1.0 / a } else { 1.0 }, 1, false);
            let (mut depths, mut angles) = (Vec::new(), Vec::new());
            for spin in samples.chunks(3) {
                let (p, q) = (dot(spin, first), dot(spin, second));
                let depth = 2.0 * (p.hypot(q).atan2(dot(spin, axis)) / 2.0).sin().powi(2);
                depths.push(if a > 0.0 { (-a * depth).exp_m1() / (-2.0 * a).exp_m1() } else { depth / 2.0 });
                angles.push(q.atan2(p) / std::f64::consts::TAU + 0.5);
            }
            assert_uniform(depths, &format!("1 − cos θ at a = {a}"));
            assert_uniform(angles, &format!("φ at a = {a}"));
        }
    }
}

fn open_chain(sites: u32, components: usize) -> Hamiltonian {
    Hamiltonian {
        sites: sites as usize,
        components,
        bonds: (1..sites).map(|to| Bond { from: to - 1, to, coupling: 0 }).collect(),
        couplings: vec![Coupling {
            exchange: [[-1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, -1.0]],
            biquadratic: 0.0,
        }],
        ..Default::default()
    }
}

#[test]
fn open_chains_have_their_exact_energies() {
    // ⟨S·S′⟩ at T = 1 is tanh 1, I₁(1)/I₀(1) and coth 1 − 1. At T → 0 each of two modes holds T/2.
    for (components, temperature, correlation) in [
        (1, 1.0, 1f64.tanh()),
        (2, 1.0, 0.446_389_966),
        (3, 1.0, 1.0 / 1f64.tanh() - 1.0),
        (3, 1e-5, 1.0 - 1e-5),
    ] {
        let (chains, _) = run(&open_chain(6, components), temperature, 4000, false);
        let means: Vec<f64> = chains.iter().map(|chain| -1.2 * chain.iter().sum::<f64>() / 4000.0).collect();
        let mean = means.iter().sum::<f64>() / 32.0;
        let error = (means.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (31.0 * 32.0)).sqrt();
        assert!(
            error < 0.003 * temperature && (mean - correlation).abs() < 4.0 * error,
            "{components}: {mean} ± {error}"
        );
    }
}

#[test]
fn threads_within_a_pack_change_nothing() {
    for components in 1..=3 {
        let chain = open_chain(10_000, components);
        assert!(run(&chain, 0.5, 3, false) == run(&chain, 0.5, 3, true));
    }
}

#[test]
fn random_triads_are_orthogonal_and_uniform() {
    let mut triads = vec![0.0; 9 * 100 * 320];
    random_samples(SiteKind::Triad { proper: false }, 100, 3, &mut triads);
    for m in triads.chunks(9) {
        for (a, b) in (0..9).map(|k| (k / 3, k % 3)) {
            let product = dot(&m[3 * a..][..3], [0, 1, 2].map(|c| f64::from(m[3 * b + c])));
            assert!((product - f64::from(a == b)).abs() < 1e-5);
        }
    }
    for entry in 0..9 {
        assert_uniform(
            triads.chunks(9).map(|m| f64::from(m[entry] + 1.0) / 2.0).collect(),
            "an entry of a triad",
        );
    }
}
