//! Seeded data for any estimator.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::harness::Estimator::{self, *};
use crate::harness::{NAN, Problem};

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
    let jitter: Vec<_> = (0..n).map(|_| draw.uniform()).collect();
    let endogenous: Vec<_> = (0..n).map(|i| excluded[i] + 0.5 * common[i] + v[i]).collect();
    let observe = |i: usize| match estimator {
        _ if estimator.selects() && selected[i] == 0.0 => NAN,
        Logit | Probit | Firth | Heckprobit => f64::from(latent[i] > 0.0),
        Tobit => latent[i].max(0.0),
        Mlogit => [7.0, -1.0, 2.5][(latent[i] + 2.0 * jitter[i] - 0.4).clamp(0.0, 2.0) as usize],
        Ologit | Oprobit => (1.3 * latent[i] + 1.5).clamp(0.0, 3.0).floor(),
        Poisson => (latent[i].exp() + jitter[i]).floor(),
        _ if estimator.is_timed() => (30.0 * (0.7 * latent[i]).min(2.0 * jitter[i]).exp()).ceil(),
        Iv => latent[i] + 0.7 * endogenous[i],
        _ if estimator.treats() => latent[i] + 0.7 * selected[i],
        _ if estimator.switches() && selected[i] == 1.0 => 1.0 + 1.5 * latent[i] - 1.2 * v[i],
        _ => latent[i],
    };
    let mut problem = Problem::new(estimator, &(0..n).map(observe).collect::<Vec<_>>(), &[]);
    if estimator.has_indicator() {
        (problem.selected, problem.z) = (selected, x.iter().cloned().chain([excluded]).collect());
    } else if estimator == Iv {
        (problem.endogenous, problem.z) = (vec![endogenous], vec![excluded, jitter]);
    } else if estimator.is_timed() {
        problem.event = (0..n).map(|i| f64::from(0.7 * latent[i] < 2.0 * jitter[i])).collect();
        let entry = |i: usize| (problem.y[i] * excluded[i].clamp(0.0, 0.9)).floor();
        problem.entry = (seed % 2 == 1).then(|| (0..n).map(entry).collect());
    }
    match estimator {
        Truncreg => problem.limits[0] = -0.5,
        Intreg => problem.limits = [-0.5, 1.5],
        _ => {}
    }
    Problem { x, ..problem }
}
