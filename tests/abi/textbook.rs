//! The models as textbooks write them, on numbers that carry their own derivatives.

use std::f64::consts::PI;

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

/// Φ(a)Φ(b) plus the integral of the density over the correlation, by Boole's rule.
fn bivariate_cdf(a: Dual, b: Dual, rho: Dual) -> Dual {
    const STEPS: usize = 128;
    let term = |k: usize| {
        let r = rho * (k as f64 / STEPS as f64);
        let root = (-r * r + 1.0).sqrt();
        let weight = if k.is_multiple_of(STEPS) { 7.0 } else { [14.0, 32.0, 12.0, 32.0][k % 4] };
        pdf(a) * pdf((b - r * a) / root) / root * weight
    };
    cdf(a) * cdf(b) + (0..=STEPS).map(term).sum::<Dual>() * rho * (2.0 / 45.0 / STEPS as f64)
}

fn logistic(x: Dual) -> Dual {
    ((-x).exp() + 1.0).recip()
}

/// Γ(1 + x), by Stirling's series at x + 30.
fn factorial(x: Dual) -> Dual {
    let y = x + 30.0;
    let series = y.recip() / 12.0 - y.powi(-3) / 360.0 + y.powi(-5) / 1260.0 - y.powi(-7) / 1680.0;
    let log = (y + 0.5) * y.ln() - y + 0.5 * (2.0 * PI).ln() + series;
    (1..=30).fold(log.exp(), |value, k| value / (x + f64::from(k)))
}

/// The classes of [`crate::simulate`].
fn labels(estimator: Estimator) -> &'static [f64] {
    if estimator == Mlogit { &[-1.0, 2.5, 7.0] } else { &[0.0, 1.0, 2.0, 3.0] }
}

/// One row's indices and ancillary parameters.
pub struct Row {
    estimator: Estimator,
    /// The index of each regime or of each class but the base. With a treatment, without it and
    /// with it.
    means: Vec<Dual>,
    q: Dual,
    /// The parameters after the coefficients.
    rest: Vec<Dual>,
    limits: [f64; 2],
}

impl Row {
    /// `x` and `z` hold the row's regressors, and `theta` the parameters as a fit reports them.
    pub fn new(p: &Problem, theta: &[Dual], x: &[Dual], z: &[Dual]) -> Self {
        let (estimator, mut theta) = (p.estimator, theta.iter().copied());
        let index = |cells: &[Dual], theta: &mut dyn Iterator<Item = Dual>| {
            let constant = if estimator.is_ordered() || estimator == Cox {
                0.0.into()
            } else {
                theta.next().unwrap()
            };
            cells.iter().zip(theta).fold(constant, |sum, (x, b)| sum + *x * b)
        };
        let mut means = vec![index(x, &mut theta)];
        if estimator.treats() {
            means.push(means[0] + theta.next().unwrap());
        } else if estimator.switches() || estimator == Mlogit {
            means.push(index(x, &mut theta));
        }
        let q = if estimator.has_indicator() { index(z, &mut theta) } else { 0.0.into() };
        Self { estimator, means, q, rest: theta.collect(), limits: p.limits }
    }

    pub fn of(p: &Problem, theta: &[Dual], i: usize) -> Self {
        let cells = |columns: &[Vec<f64>]| {
            columns.iter().map(|column| Dual::from(column[i])).collect::<Vec<_>>()
        };
        Self::new(p, theta, &[cells(&p.x), cells(&p.endogenous)].concat(), &cells(&p.z))
    }

    fn mean(&self, regime: usize) -> Dual {
        self.means[regime.min(self.means.len() - 1)]
    }

    /// A regime's σ and ρ, or its λ and 1.
    fn errors(&self, regime: usize) -> (Dual, Dual) {
        let (count, own) = if self.estimator.switches() { (2, regime) } else { (1, 0) };
        let at = |k: usize| self.rest.get(k).copied().unwrap_or(1.0.into());
        (at(own), at(count + own))
    }

    /// E[v | indicator].
    fn mills(&self, indicator: usize) -> Dual {
        let side = 2.0 * indicator as f64 - 1.0;
        pdf(self.q) / cdf(self.q * side) * side
    }

    fn mean_given(&self, regime: usize, indicator: usize) -> Dual {
        let (sigma, rho) = self.errors(regime);
        self.mean(regime) + sigma * rho * self.mills(indicator)
    }

    /// The cdf and the density of the standardised y* at each limit.
    fn ends(&self, limits: [f64; 2]) -> [(Dual, Dual); 2] {
        [0, 1].map(|k| {
            let end = (-self.mean(0) + limits[k]) / self.errors(0).0;
            if limits[k].is_finite() {
                (cdf(end), pdf(end))
            } else {
                ((k as f64).into(), 0.0.into())
            }
        })
    }

    fn probability(&self, label: f64) -> Dual {
        let class = labels(self.estimator).iter().position(|own| *own == label).unwrap();
        if self.estimator == Mlogit {
            let odds = [1.0.into(), self.means[0].exp(), self.means[1].exp()];
            return odds[class] / odds.iter().copied().sum::<Dual>();
        }
        let link = if self.estimator == Ologit { logistic } else { cdf };
        let up_to =
            |class: usize| self.rest.get(class).map_or(1.0.into(), |cut| link(*cut - self.mean(0)));
        up_to(class) - class.checked_sub(1).map_or(0.0.into(), up_to)
    }

    /// The survival function of a failure time, and its density.
    pub fn lifetime(&self, time: f64) -> (Dual, Dual) {
        let sigma = self.errors(0).0;
        let z = (-self.mean(0) + time.ln()) / sigma;
        let (survival, density) = match self.estimator {
            _ if time == 0.0 => return (1.0.into(), 0.0.into()),
            Lognormal => (cdf(-z), pdf(z)),
            Loglogistic => (logistic(-z), logistic(z) * logistic(-z)),
            _ => ((-z.exp()).exp(), (z - z.exp()).exp()),
        };
        (survival, density / sigma / time)
    }

    pub fn target(&self, name: &str) -> Dual {
        let (mean, [(below, at_lower), (up_to, at_upper)]) = (self.mean(0), self.ends(self.limits));
        let (inside, [lower, upper]) =
            (up_to - below, self.limits.map(|limit| if limit.is_finite() { limit } else { 0.0 }));
        let sigma = self.errors(0).0;
        let truncated = mean + sigma * (at_lower - at_upper) / inside;
        match (name, name.split_once(':')) {
            (_, Some(("probability", label))) => self.probability(label.parse().unwrap()),
            ("index:-1", _) => 0.0.into(),
            ("index:7" | "latent_mean1", _) => self.means[1],
            ("probability", _) if matches!(self.estimator, Logit | Firth) => logistic(mean),
            ("probability", _) => cdf(mean),
            ("hazard_ratio", _) => mean.exp(),
            ("mean", _) if matches!(self.estimator, Poisson | Exponential) => mean.exp(),
            ("median", _) if matches!(self.estimator, Lognormal | Loglogistic) => mean.exp(),
            ("median", _) => (mean + sigma * 2f64.ln().ln()).exp(),
            ("mean", _) if self.estimator == Lognormal => (mean + sigma * sigma * 0.5).exp(),
            ("mean", _) if self.estimator == Loglogistic => {
                mean.exp() * sigma * PI / (sigma * PI).sin()
            }
            ("mean", _) if self.estimator == Weibull => mean.exp() * factorial(sigma),
            ("mean" | "index" | "index:2.5" | "latent_mean" | "latent_mean0", _) => mean,
            ("probability_uncensored", _) => inside,
            ("truncated_mean", _) => truncated,
            ("censored_mean", _) => below * lower + inside * truncated + (-up_to + 1.0) * upper,
            ("conditional_mean" | "treated_mean0", _) => self.mean_given(0, 1),
            ("unselected_mean" | "untreated_mean" | "untreated_mean0", _) => self.mean_given(0, 0),
            ("treated_mean" | "treated_mean1", _) => self.mean_given(1, 1),
            ("untreated_mean1", _) => self.mean_given(1, 0),
            ("difference", _) => self.mean_given(1, 1) - self.mean_given(0, 0),
            ("effect", _) => self.mean(1) - mean,
            ("effect_treated", _) => self.mean_given(1, 1) - self.mean_given(0, 1),
            ("effect_untreated", _) => self.mean_given(1, 0) - self.mean_given(0, 0),
            ("joint_probability", _) => bivariate_cdf(mean, self.q, self.rest[0]),
            ("conditional_probability", _) => self.target("joint_probability") / cdf(self.q),
            ("probability_selected" | "probability_treated", _) => cdf(self.q),
            ("mills_ratio", _) => self.mills(1),
            ("selection_index" | "treatment_index", _) => self.q,
            _ => panic!("no target {name}"),
        }
    }
}

/// For least squares, minus half the squared residual. `ends` are the row's interval, if it has one.
fn row_loglik(p: &Problem, theta: &[Dual], i: usize, ends: &Option<[Vec<f64>; 2]>) -> Dual {
    let (row, y, indicator) =
        (Row::of(p, theta, i), p.y[i], p.selected.get(i).map_or(0, |s| *s as usize));
    let [lower, upper] = ends.as_ref().map_or(p.limits, |ends| [ends[0][i], ends[1][i]]);
    let (mean, (sigma, rho), side) = (row.mean(indicator), row.errors(indicator), 2.0 * y - 1.0);
    let (r, [(below, _), (up_to, _)]) = ((-mean + y) / sigma, row.ends([lower, upper]));
    let density = pdf(r) / sigma;
    let likelihood = match p.estimator {
        Ols => return (-mean + y).powi(2) * -0.5,
        Poisson => return mean * y - mean.exp() - libm::lgamma(y + 1.0),
        _ if p.estimator.is_timed() => {
            let ((survival, density), entry) =
                (row.lifetime(y), p.entry.as_ref().map_or(0.0, |own| own[i]));
            (if p.event[i] == 1.0 { density } else { survival }) / row.lifetime(entry).0
        }
        Logit | Firth => logistic(mean * side),
        Probit => cdf(mean * side),
        Mlogit | Ologit | Oprobit => row.probability(y),
        Tobit if y <= lower => below,
        Tobit if y >= upper => -up_to + 1.0,
        Intreg if lower != upper => up_to - below,
        Tobit | Intreg => density,
        Truncreg if y <= lower || y >= upper => 1.0.into(),
        Truncreg => density / (up_to - below),
        _ if p.estimator.selects() && indicator == 0 => cdf(-row.q),
        Heckprobit => bivariate_cdf(mean * side, row.q, row.rest[0] * side),
        _ => {
            density
                * cdf((row.q + rho * r) / (-rho * rho + 1.0).sqrt() * (2.0 * indicator as f64 - 1.0))
        }
    };
    likelihood.ln()
}

/// Each row's log-likelihood.
pub fn logliks(p: &Problem, theta: &[Dual]) -> Vec<Dual> {
    let ends = p.ends();
    (0..p.y.len()).map(|i| row_loglik(p, theta, i, &ends)).collect()
}

/// Each row's estimating equation for parameter `k`, with its derivative by parameter `j`.
fn equations(p: &Problem, coef: &[f64], k: usize, j: usize) -> Vec<(f64, f64)> {
    if !p.estimator.is_two_step() {
        return logliks(p, &seeded(coef, k, j))
            .iter()
            .map(|own| (own.eps1, own.eps1eps2))
            .collect();
    }
    // Least squares of the residual, with the Mills term held fixed, and then the probit.
    let first_z = coef.len() - p.z.len() - 1 - if p.estimator.switches() { 2 } else { 1 };
    let equation = |i: usize| {
        let (row, indicator) = (Row::of(p, &seeded(coef, j, j), i), p.selected[i] as usize);
        let slope = Row::of(p, &seeded(coef, k, k), i);
        let value = if (first_z..=first_z + p.z.len()).contains(&k) {
            row.mills(indicator) * slope.q.eps1
        } else if p.y[i].is_nan() {
            0.0.into()
        } else {
            let column =
                row.mills(indicator) * slope.errors(indicator).0.eps1 + slope.mean(indicator).eps1;
            (-row.mean_given(indicator, indicator) + p.y[i]) * column
        };
        (value.re, value.eps1)
    };
    (0..p.y.len()).map(equation).collect()
}

/// The unweighted scores: one row for each of the data's, and one column for each parameter.
pub fn scores(p: &Problem, coef: &[f64]) -> DMatrix<f64> {
    let values = (0..coef.len()).flat_map(|k| equations(p, coef, k, k)).map(|(value, _)| value);
    DMatrix::from_iterator(p.y.len(), coef.len(), values)
}

/// The inverse of minus the Jacobian of the weighted estimating equations.
pub fn bread(p: &Problem, coef: &[f64], weights: &[f64]) -> DMatrix<f64> {
    let cell = |k: usize, j: usize| {
        -equations(p, coef, k, j)
            .iter()
            .zip(weights)
            .map(|((_, slope), weight)| weight * slope)
            .sum::<f64>()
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
