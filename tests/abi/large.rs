//! A large sample's regressors are scanned on a pilot alone. What the pilot misses must still count.

use crate::after::Request;
use crate::harness::Estimator::{self, *};
use crate::harness::*;
use crate::{allocator, simulate};

const ROWS: usize = 70_000;
const SKIMMED: [Estimator; 9] =
    [Logit, Probit, Tobit, Poisson, Intreg, Mlogit, Ologit, Cox, Weibull];

/// Rows far apart, so that a pilot of one row in 32 misses some of them.
const PLACES: [usize; 3] = [131, 35_777, 69_999];

/// The same rows and one that lacks everything, which calls for a full scan.
fn scanned_in_full(problem: &Problem) -> Fitted {
    problem.rows((0..ROWS).chain([0])).with(|p| p.y[ROWS] = NAN).fit()
}

#[test]
fn memory_does_not_grow_with_the_rows() {
    for estimator in Estimator::those(|estimator| estimator != Cox) {
        let [few, many] = [15_000, 120_000].map(|rows| {
            let weights = (0..rows).map(|i| 1.0 + (i % 3) as f64).collect();
            let problem = simulate::problem(estimator, 5, rows, 2).with(|p| {
                (p.weights, p.threads) = (Some((weights, MILLS_WEIGHTS_PROBABILITY)), 1);
            });
            let (fit, mut peaks) = (problem.fit(), vec![allocator::peak()]);
            problem
                .with(|p| p.clusters[0] = Some((0..rows).map(|i| (i % 50) as f64).collect()))
                .fit();
            peaks.push(allocator::peak());
            let mut request = Request::new(&fit.plain_targets()[0]);
            mills_options_set_threads(Some(&mut request.options), 1);
            fit.margins(&problem, &request).unwrap();
            peaks.push(allocator::peak());
            fit.predict(&problem, &request).unwrap();
            peaks.push(allocator::peak());
            peaks
        });
        for (few, many) in few.into_iter().zip(many) {
            assert!(few > 0 && many < few + 20_000, "{estimator:?}: {few} bytes, then {many}");
        }
    }
}

#[test]
fn one_missing_regressor_drops_its_row() {
    for (estimator, row) in SKIMMED.into_iter().zip(PLACES.into_iter().cycle()) {
        let problem = simulate::problem(estimator, 1, ROWS, 3);
        let fit = problem.with(|p| p.x[1][row] = NAN).fit();
        assert_eq!(fit.statistic("missing"), 1.0);
        fit.matches(&problem.rows((0..ROWS).filter(|&i| i != row)).fit().estimated(), 1e-6);
    }
}

#[test]
fn one_infinite_regressor_is_named() {
    for (estimator, row) in SKIMMED.into_iter().zip(PLACES.into_iter().cycle()) {
        let failure =
            simulate::problem(estimator, 2, ROWS, 3).with(|p| p.x[0][row] = INF).failure();
        failure.is(MILLS_ERROR_DATA, &["`x1`", &format!("row {} ", row + 1)]);
    }
}

#[test]
fn one_outlier_gives_the_fit_of_a_full_scan() {
    for (estimator, row) in SKIMMED.into_iter().zip(PLACES.into_iter().cycle()) {
        for size in [30.0, -1e4] {
            let problem = simulate::problem(estimator, 3, ROWS, 3).with(|p| p.x[0][row] = size);
            problem.fit().matches(&scanned_in_full(&problem).estimated(), 1e-6);
        }
    }
}

#[test]
fn weights_and_clusters_give_the_fit_of_a_full_scan() {
    for estimator in SKIMMED {
        let problem = simulate::problem(estimator, 4, ROWS, 3).with(|p| {
            p.weights = Some(((0..ROWS).map(|i| (i % 7) as f64).collect(), MILLS_WEIGHTS_ANALYTIC));
            p.clusters[0] = Some((0..ROWS).map(|i| (i % 501) as f64).collect());
        });
        let (fit, expected) = (problem.fit(), scanned_in_full(&problem));
        fit.matches(&expected.estimated(), 1e-6);
        close(fit.loglik, expected.loglik, 1e-12);
        close(fit.statistic("loglik_null"), expected.statistic("loglik_null"), 1e-12);
    }
}
