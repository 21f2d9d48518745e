//! Seeded data for any estimator.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::harness::{Estimator, NAN, Problem};

pub struct Draw(pub StdRng);

impl Draw {
    pub fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed))
    }

    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.uniform()).ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }

    pub fn normals(&mut self, n: usize) -> Vec<f64> {
        (0..n).map(|_| self.normal()).collect()
    }
}

/// Correlated columns of which every third is a dummy, and errors with a correlation of 0.5.
pub fn problem(estimator: Estimator, seed: u64, n: usize, cols: usize) -> Problem {
    let mut draw = Draw::new(seed);
    let common = draw.normals(n);
    let mut column = |j: usize| -> Vec<f64> {
        let values = common.iter().map(|c| 0.5 * c + draw.normal());
        values.map(|value| if j % 3 == 2 { f64::from(value > 0.2) } else { value }).collect()
    };
    let x: Vec<_> = (0..cols).map(&mut column).collect();
    let [excluded, v, own] = [(); 3].map(|()| draw.normals(n));
    let slope = |j: usize| [0.6, -0.4, 0.5][j % 3] / (cols as f64).sqrt();
    let index = |i: usize| 0.4 + (0..cols).map(|j| slope(j) * x[j][i]).sum::<f64>();
    let latent: Vec<_> = (0..n).map(|i| index(i) + 0.5 * v[i] + 0.75f64.sqrt() * own[i]).collect();
    let selected: Vec<_> =
        (0..n).map(|i| f64::from(0.5 * index(i) + excluded[i] + v[i] > 0.0)).collect();
    let observe = |(&latent, &selected): (&f64, &f64)| match estimator {
        Estimator::Logit | Estimator::Probit => f64::from(latent > 0.0),
        Estimator::Tobit => latent.max(0.0),
        Estimator::TwoStep | Estimator::Heckman if selected == 0.0 => NAN,
        _ => latent,
    };
    let y: Vec<_> = latent.iter().zip(&selected).map(observe).collect();
    let mut problem = Problem::new(estimator, &y, &[]);
    if estimator.selects() {
        (problem.selected, problem.z) = (selected, x.iter().cloned().chain([excluded]).collect());
    }
    if estimator == Estimator::Truncreg {
        problem.limits[0] = -0.5;
    }
    Problem { x, ..problem }
}
