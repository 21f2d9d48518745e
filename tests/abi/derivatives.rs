//! The analytic derivatives against automatic differentiation of the textbook likelihoods.

use nalgebra::DMatrix;
use num_dual::{DualNum, HyperDual64 as Dual};

use crate::harness::{Estimator::*, *};
use crate::simulate;

fn pdf(x: Dual) -> Dual {
    (x * x * -0.5).exp() / std::f64::consts::TAU.sqrt()
}

fn cdf(x: Dual) -> Dual {
    let density = pdf(Dual::from(x.re)).re;
    let second = density * (x.eps1eps2 - x.re * x.eps1 * x.eps2);
    Dual::new(0.5 * libm::erfc(-x.re / 2f64.sqrt()), density * x.eps1, density * x.eps2, second)
}

/// The log-likelihood in the coefficients, ln σ and atanh ρ.
fn loglik(p: &Problem, theta: &[Dual]) -> Dual {
    let index = |columns: &[Vec<f64>], b: &[Dual], i: usize| {
        columns.iter().zip(&b[1..]).fold(b[0], |sum, (x, b)| sum + *b * x[i])
    };
    let (one, last) = (Dual::from(1.0), theta[theta.len() - 1]);
    let row = |i: usize| {
        let (y, mean) = (p.y[i], index(&p.x, theta, i));
        let [lower, upper] = p.limits;
        let below = |limit: f64| {
            if limit.is_finite() {
                cdf((-mean + limit) / last.exp())
            } else {
                Dual::from(f64::from(limit > 0.0))
            }
        };
        let density = |sigma: Dual| pdf((-mean + y) / sigma) / sigma;
        match p.estimator {
            Logit => (mean * y).exp() / (mean.exp() + 1.0),
            Probit => cdf(mean * (2.0 * y - 1.0)),
            Tobit if y <= lower => below(lower),
            Tobit if y >= upper => one - below(upper),
            Tobit => density(last.exp()),
            Truncreg if y <= lower || y >= upper => one,
            Truncreg => density(last.exp()) / (below(upper) - below(lower)),
            _ => {
                let (q, sigma, rho) = (
                    index(&p.z, &theta[p.x.len() + 1..], i),
                    theta[theta.len() - 2].exp(),
                    last.tanh(),
                );
                if p.selected[i] == 0.0 {
                    cdf(-q)
                } else {
                    density(sigma) * cdf((q + rho * (-mean + y) / sigma) / (one - rho * rho).sqrt())
                }
            }
        }
    };
    (0..p.y.len()).map(|i| row(i).ln()).sum()
}

#[test]
fn loglik_gradient_and_covariance_away_from_the_maximum() {
    let limits = [[0.0, INF], [-INF, 1.5], [-0.5, 2.0]];
    let limited = [Tobit, Truncreg]
        .into_iter()
        .flat_map(|estimator| limits.map(|limits| (estimator, limits)));
    for (estimator, limits) in
        limited.chain([Logit, Probit, Heckman].map(|estimator| (estimator, [-INF, INF])))
    {
        println!("{estimator:?} {limits:?}");
        let source = if estimator == Tobit { Ols } else { estimator };
        let problem = Problem { estimator, limits, ..simulate::problem(source, 5, 700, 3) };
        let best = problem.fit();
        let start: Vec<_> =
            (0..best.coef.len()).map(|k| best.coef[k] + best.se[k] * [0.3, -0.2][k % 2]).collect();
        let fit =
            problem.with(|p| (p.start, p.max_iterations) = (Some(start.clone()), Some(0))).fit();
        assert_eq!(mills_fit_converged(Some(&fit.handle)), 0);
        fit.notes(MILLS_NOTE_NOT_ITERATED, &["start values"]);

        let working = |(name, value): (&String, &f64)| match name.as_str() {
            "sigma" => (value.ln(), *value),
            "rho" => (value.atanh(), 1.0 - value * value),
            _ => (*value, 1.0),
        };
        let (theta, slopes): (Vec<_>, Vec<_>) = fit.names().iter().zip(&start).map(working).unzip();
        let len = theta.len();
        let at = |i: usize, j: usize| {
            let seed = |k: usize| Dual::new(theta[k], f64::from(k == i), f64::from(k == j), 0.0);
            loglik(&problem, &(0..len).map(seed).collect::<Vec<_>>())
        };
        close(fit.loglik, at(0, 0).re, 1e-13);
        let covariance =
            DMatrix::from_fn(len, len, |i, j| -at(i, j).eps1eps2).try_inverse().unwrap();
        for i in 0..len {
            close(fit.coef[i], start[i], 1e-13);
            close(fit.gradient[i], at(i, i).eps1 / slopes[i], 1e-10);
            for j in 0..len {
                let gap = fit.vcov[i * len + j] - covariance[(i, j)] * slopes[i] * slopes[j];
                assert!(
                    gap.abs() < 1e-10 * fit.se[i] * fit.se[j],
                    "covariance {i}, {j} is off by {gap}"
                );
            }
        }
    }
}

#[test]
fn curvature_stays_one_in_the_far_tail() {
    // One row is on the wrong side by |z|, and the other's weight is 0, so the information is m(m + z).
    let table = crate::files::csv("normal.csv");
    for (&z, &delta) in table["x"].iter().zip(&table["delta"]).filter(|(z, _)| **z < -40.0) {
        let problem = Problem::new(Probit, &[1.0, 0.0], &[]);
        let fit = problem.with(|p| (p.start, p.max_iterations) = (Some(vec![z]), Some(0))).fit();
        close(fit.vcov[0].recip(), delta, 1e-14);
    }
}
