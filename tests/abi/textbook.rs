//! The models as textbooks write them, on numbers that carry their own derivatives.

use nalgebra::DMatrix;
use num_dual::DualNum;
pub use num_dual::HyperDual64 as Dual;

use crate::harness::{Estimator::*, *};

fn pdf(x: Dual) -> Dual {
    (x * x * -0.5).exp() / std::f64::consts::TAU.sqrt()
}

fn cdf(x: Dual) -> Dual {
    let density = pdf(Dual::from(x.re)).re;
    let second = density * (x.eps1eps2 - x.re * x.eps1 * x.eps2);
    Dual::new(0.5 * libm::erfc(-x.re / 2f64.sqrt()), density * x.eps1, density * x.eps2, second)
}

/// The parameters with first derivatives by number `i`, and second derivatives with number `j`.
pub fn seeded(values: &[f64], i: usize, j: usize) -> Vec<Dual> {
    let seed =
        |(k, &value): (usize, &f64)| Dual::new(value, f64::from(k == i), f64::from(k == j), 0.0);
    values.iter().enumerate().map(seed).collect()
}

/// One row's indices and ancillary parameters.
pub struct Row {
    pub mean: Dual,
    pub q: Dual,
    sigma: Dual,
    lambda: Dual,
    limits: [f64; 2],
}

impl Row {
    /// `x` and `z` hold the row's regressors, and `theta` the parameters as a fit reports them.
    pub fn new(p: &Problem, theta: &[Dual], x: &[Dual], z: &[Dual]) -> Self {
        let index = |cells: &[Dual], b: &[Dual]| {
            cells.iter().zip(&b[1..]).fold(b[0], |sum, (x, b)| sum + *x * *b)
        };
        let (last, before) = (theta[theta.len() - 1], theta[theta.len().saturating_sub(2)]);
        let (sigma, lambda) =
            if p.estimator == Heckman { (before, before * last) } else { (last, last) };
        let q = if p.estimator.selects() { index(z, &theta[x.len() + 1..]) } else { last };
        Self { mean: index(x, theta), q, sigma, lambda, limits: p.limits }
    }

    pub fn of(p: &Problem, theta: &[Dual], i: usize) -> Self {
        let cells = |columns: &[Vec<f64>]| {
            columns.iter().map(|column| Dual::from(column[i])).collect::<Vec<_>>()
        };
        Self::new(p, theta, &cells(&p.x), &cells(&p.z))
    }

    /// The cdf and the density of the standardised y* at each limit.
    fn ends(&self) -> [(Dual, Dual); 2] {
        self.limits.map(|limit| {
            let end = (-self.mean + limit) / self.sigma;
            if limit.is_finite() {
                (cdf(end), pdf(end))
            } else {
                (f64::from(limit > 0.0).into(), 0.0.into())
            }
        })
    }

    pub fn target(&self, estimator: Estimator, name: &str) -> Dual {
        let [(below, at_lower), (up_to, at_upper)] = self.ends();
        let (inside, [lower, upper]) =
            (up_to - below, self.limits.map(|limit| if limit.is_finite() { limit } else { 0.0 }));
        let truncated = self.mean + self.sigma * (at_lower - at_upper) / inside;
        match name {
            "probability" if estimator == Logit => ((-self.mean).exp() + 1.0).recip(),
            "probability" => cdf(self.mean),
            "mean" | "index" | "latent_mean" => self.mean,
            "probability_uncensored" => inside,
            "truncated_mean" => truncated,
            "censored_mean" => below * lower + inside * truncated + (-up_to + 1.0) * upper,
            "conditional_mean" => self.mean + self.lambda * pdf(self.q) / cdf(self.q),
            "unselected_mean" => self.mean - self.lambda * pdf(self.q) / cdf(-self.q),
            "probability_selected" => cdf(self.q),
            "mills_ratio" => pdf(self.q) / cdf(self.q),
            "selection_index" => self.q,
            _ => panic!("no target {name}"),
        }
    }
}

/// For least squares, minus half the squared residual.
pub fn row_loglik(p: &Problem, theta: &[Dual], i: usize) -> Dual {
    let (row, y, [lower, upper]) = (Row::of(p, theta, i), p.y[i], p.limits);
    let (r, [(below, _), (up_to, _)]) = ((-row.mean + y) / row.sigma, row.ends());
    let density = pdf(r) / row.sigma;
    let likelihood = match p.estimator {
        Ols => return (-row.mean + y).powi(2) * -0.5,
        Logit => (row.mean * y).exp() / (row.mean.exp() + 1.0),
        Probit => cdf(row.mean * (2.0 * y - 1.0)),
        Tobit if y <= lower => below,
        Tobit if y >= upper => -up_to + 1.0,
        Tobit => density,
        Truncreg if y <= lower || y >= upper => 1.0.into(),
        Truncreg => density / (up_to - below),
        _ if p.selected[i] == 0.0 => cdf(-row.q),
        _ => {
            let rho = row.lambda / row.sigma;
            density * cdf((row.q + rho * r) / (-rho * rho + 1.0).sqrt())
        }
    };
    likelihood.ln()
}

/// Row `i` of the estimating equation for parameter `k`, with its derivative by parameter `j`.
fn equation(p: &Problem, coef: &[f64], i: usize, k: usize, j: usize) -> (f64, f64) {
    if p.estimator != TwoStep {
        let loglik = row_loglik(p, &seeded(coef, k, j), i);
        return (loglik.eps1, loglik.eps1eps2);
    }
    let (row, side) = (Row::of(p, &seeded(coef, j, j), i), 2.0 * p.selected[i] - 1.0);
    let mills = pdf(row.q * side) / cdf(row.q * side);
    let residual = if side > 0.0 { -row.mean - row.lambda * mills + p.y[i] } else { 0.0.into() };
    let cell = |columns: &[Vec<f64>], k: usize| if k == 0 { 1.0 } else { columns[k - 1][i] };
    let value = match k.checked_sub(p.x.len() + 1) {
        None => residual * cell(&p.x, k),
        Some(k) if k <= p.z.len() => mills * side * cell(&p.z, k),
        Some(_) => residual * mills,
    };
    (value.re, value.eps1)
}

/// The unweighted scores: one row for each of the data's, and one column for each parameter.
pub fn scores(p: &Problem, coef: &[f64]) -> DMatrix<f64> {
    DMatrix::from_fn(p.y.len(), coef.len(), |i, k| equation(p, coef, i, k, k).0)
}

/// The inverse of minus the Jacobian of the weighted estimating equations.
pub fn bread(p: &Problem, coef: &[f64], weights: &[f64]) -> DMatrix<f64> {
    let cell = |k: usize, j: usize| {
        -(0..p.y.len()).map(|i| weights[i] * equation(p, coef, i, k, j).1).sum::<f64>()
    };
    DMatrix::from_fn(coef.len(), coef.len(), cell).try_inverse().unwrap()
}

/// The value of a function of the parameters, and its delta-method error. The function's own
/// derivatives go in the second direction of a dual number.
pub fn delta_method(fit: &Fitted, function: impl Fn(&[Dual]) -> (f64, f64)) -> (f64, f64) {
    let len = fit.coef.len();
    let at: Vec<_> = (0..len).map(|k| function(&seeded(&fit.coef, k, len))).collect();
    let variance: f64 =
        (0..len * len).map(|cell| at[cell / len].1 * fit.vcov[cell] * at[cell % len].1).sum();
    (at[0].0, variance.sqrt())
}
