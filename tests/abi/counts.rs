//! Poisson regression.

use crate::harness::{Estimator::*, *};
use crate::simulate;

#[test]
fn a_constant_alone_is_the_log_of_the_rate() {
    let y = [0.0, 0.25, 1.0, 9.5, 10.0, 123.0, 4e5, 7.0];
    let fit =
        Problem { offset: Some(X.map(f64::ln).into()), ..Problem::new(Poisson, &y, &[]) }.fit();
    let (total, rate) = (y.iter().sum::<f64>(), y.iter().sum::<f64>() / 36.0);
    fit.matches(&(vec![rate.ln()], vec![total.sqrt().recip()]), 1e-7);
    let row = |i: usize| y[i] * (rate * X[i]).ln() - rate * X[i] - libm::lgamma(y[i] + 1.0);
    close(fit.loglik, (0..8).map(row).sum(), 1e-13);
    close(fit.statistic("loglik_null"), fit.loglik, 1e-13);
}

#[test]
fn the_units_of_the_outcome_move_only_the_constant() {
    let base = Problem { vcov: Some(MILLS_VCOV_ROBUST), ..simulate::problem(Poisson, 1, 2000, 3) };
    for unit in [1e-12, 1e-3, 1e9, 1e15] {
        let mut expected = base.fit().estimated();
        expected.0[0] += f64::ln(unit);
        base.with(|p| p.y.iter_mut().for_each(|y| *y *= unit)).fit().matches(&expected, 1e-7);
    }
}

#[test]
fn a_dummy_on_zeros_alone_sets_its_rows_aside() {
    let problem = Problem::new(Poisson, &T, &[&X, &[1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]]);
    let (fit, rest) = (problem.fit(), Problem::new(Poisson, &T[2..], &[&X[2..]]).fit());
    fit.matches(&rest.estimated(), 1e-7);
    assert_eq!((fit.states()[2], fit.nobs), (MILLS_STATE_SEPARATES_DOWN, 6.0));
    ["loglik", "loglik_null", "deviance"]
        .into_iter()
        .for_each(|name| close(fit.statistic(name), rest.statistic(name), 1e-10));
    assert_eq!(fit.values(&problem, "mean")[..2], [0.0; 2]);
}

#[test]
fn outcomes_and_offsets_that_cannot_be_are_refused() {
    Problem::new(Poisson, &T.map(|y| 2.0 - y), &[&X])
        .failure()
        .is(MILLS_ERROR_DATA, &["`y` is -1 in row 5"]);
    Problem::new(Poisson, &[0.0; 8], &[&X])
        .failure()
        .is(MILLS_ERROR_NO_MAXIMUM, &["0 in every row"]);
    Problem { offset: Some(X.map(|x| 1e3 * x).into()), ..Problem::new(Poisson, &T, &[]) }
        .failure()
        .is(MILLS_ERROR_DATA, &["logarithm of an exposure"]);
}
