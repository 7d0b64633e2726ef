//! The yardstick: one chain in double precision, written plainly and with no needless work.
//! Every site has four neighbours, and every bond the same J: 1 unless `MATRIX`.

use std::f64::consts::TAU;
use tksvm_sampler::magnet::{Hamiltonian, Sweep};
use tksvm_simd::Random;

pub struct Scalar<const D: usize, const MATRIX: bool> {
    spins: Vec<[f64; D]>,
    neighbors: Vec<[u32; 4]>,
    exchange: [[f64; 3]; 3],
    applied: [f64; D],
    easy_axis: f64,
    biquadratic: f64,
    temperature: f64,
    random: Random,
}

fn dot<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    (1..D).fold(a[0] * b[0], |sum, c| sum + a[c] * b[c])
}

impl<const D: usize, const MATRIX: bool> Scalar<D, MATRIX> {
    pub fn new(hamiltonian: &Hamiltonian, temperature: f64) -> Self {
        let mut neighbors = vec![Vec::new(); hamiltonian.sites];
        for bond in &hamiltonian.bonds {
            neighbors[bond.from as usize].push(bond.to);
            neighbors[bond.to as usize].push(bond.from);
        }
        let mut scalar = Self {
            spins: Vec::new(),
            neighbors: neighbors.into_iter().map(|four| four.try_into().unwrap()).collect(),
            exchange: hamiltonian.couplings[0].exchange.map(|row| row.map(f64::from)),
            applied: std::array::from_fn(|c| f64::from(hamiltonian.field[c])),
            easy_axis: hamiltonian.anisotropy.first().map_or(0.0, |matrix| f64::from(matrix[2][2])),
            biquadratic: f64::from(hamiltonian.couplings[0].biquadratic),
            temperature,
            random: Random(1),
        };
        scalar.spins = (0..hamiltonian.sites).map(|_| scalar.direction()).collect();
        scalar
    }

    fn direction(&mut self) -> [f64; D] {
        let (sin, cos) = (TAU * self.random.uniform()).sin_cos();
        let z = if D == 3 { 2.0 * self.random.uniform() - 1.0 } else { 0.0 };
        let radius = (1.0 - z * z).sqrt();
        std::array::from_fn(|c| if D == 1 { cos.signum() } else { [radius * cos, radius * sin, z][c] })
    }

    #[inline(always)]
    fn field(&self, site: usize) -> [f64; D] {
        let mut field = self.applied;
        for neighbor in self.neighbors[site] {
            let spin = self.spins[neighbor as usize];
            for a in 0..D {
                field[a] -=
                    if MATRIX { dot(std::array::from_fn(|b| self.exchange[a][b]), spin) } else { spin[a] };
            }
        }
        field
    }

    pub fn sweep(&mut self, sweep: Sweep) {
        let sites = 0..self.spins.len();
        match sweep {
            Sweep::HeatBath if D == 1 => sites.for_each(|site| self.ising(site)),
            Sweep::HeatBath => sites.for_each(|site| self.heat_bath(site)),
            Sweep::Overrelaxation => sites.for_each(|site| self.overrelax(site)),
            _ => sites.for_each(|site| self.metropolis(site)),
        }
        std::hint::black_box(&self.spins);
    }

    fn ising(&mut self, site: usize) {
        let odds = (-2.0 * self.field(site)[0] / self.temperature).exp();
        self.spins[site] = [1f64.copysign(1.0 - self.random.uniform() * (1.0 + odds)); D];
    }

    fn heat_bath(&mut self, site: usize) {
        let field = self.field(site);
        let length = dot(field, field).sqrt();
        let [x, y, z] = [0, 1, 2].map(|c| field[c % D] / length);
        let (a, u) = (length / self.temperature, self.random.uniform());
        let along = 1.0 + (if a > 20.0 { u } else { u + (1.0 - u) * (-2.0 * a).exp() }).ln() / a;
        let radius = (1.0 - along * along).max(0.0).sqrt();
        let (sin, cos) = (TAU * self.random.uniform()).sin_cos();
        let (p, q) = (radius * cos, radius * sin);
        let overlap = x * p + y * q;
        let shift = along - overlap / (1.0 + z.abs());
        let spin = [p + x * shift, q + y * shift, z * along - overlap * z.signum()];
        self.spins[site] = std::array::from_fn(|c| spin[c]);
    }

    fn overrelax(&mut self, site: usize) {
        let (field, spin) = (self.field(site), self.spins[site]);
        let factor = 2.0 * dot(spin, field) / dot(field, field);
        self.spins[site] = std::array::from_fn(|c| factor * field[c] - spin[c]);
    }

    fn metropolis(&mut self, site: usize) {
        let (field, spin, step) = (self.field(site), self.spins[site], self.direction());
        let trial: [f64; D] = std::array::from_fn(|c| spin[c] + 0.3 * step[c]);
        let scale = 1.0 / dot(trial, trial).sqrt();
        let trial = trial.map(|x| x * scale);
        let mut cost = dot(spin, field) - dot(trial, field)
            + self.easy_axis * (trial[D - 1].powi(2) - spin[D - 1].powi(2));
        if self.biquadratic != 0.0 {
            for other in self.neighbors[site].map(|neighbor| self.spins[neighbor as usize]) {
                cost += self.biquadratic * (dot(trial, other).powi(2) - dot(spin, other).powi(2));
            }
        }
        if cost <= 0.0 || self.random.uniform() < (-cost / self.temperature).exp() {
            self.spins[site] = trial;
        }
    }
}
