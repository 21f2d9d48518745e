//! The analytic derivatives against automatic differentiation of the textbook likelihoods.

use nalgebra::DMatrix;
use num_dual::DualNum;

use crate::harness::{Estimator::*, *};
use crate::simulate;
use crate::textbook::{Dual, logliks};

#[test]
fn loglik_gradient_and_covariance_away_from_the_maximum() {
    let limits = [[0.0, INF], [-INF, 1.5], [-0.5, 2.0]];
    let limited = [Tobit, Truncreg]
        .into_iter()
        .flat_map(|estimator| limits.map(|limits| (estimator, limits)));
    let others = Estimator::those(|own| own.is_likelihood() && !matches!(own, Tobit | Truncreg));
    for (estimator, limits) in limited.chain(others.map(|estimator| (estimator, limits[2]))) {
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

        let working = |(name, value): (&String, &f64)| match name.trim_end_matches(['0', '1']) {
            "sigma" => (value.ln(), *value),
            "rho" => (value.atanh(), 1.0 - value * value),
            _ => (*value, 1.0),
        };
        let (theta, slopes): (Vec<_>, Vec<_>) = fit.names().iter().zip(&start).map(working).unzip();
        let (len, names) = (theta.len(), fit.names());
        let at = |i: usize, j: usize| {
            let seed = |k: usize| Dual::new(theta[k], f64::from(k == i), f64::from(k == j), 0.0);
            let working: Vec<_> = (0..len).map(seed).collect();
            let natural = |(name, value): (&String, &Dual)| match name.trim_end_matches(['0', '1'])
            {
                "sigma" => value.exp(),
                "rho" => value.tanh(),
                _ => *value,
            };
            let natural: Vec<_> = names.iter().zip(&working).map(natural).collect();
            logliks(&problem, &natural).into_iter().sum::<Dual>()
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
