//! Firth's logit.

use nalgebra::{DMatrix, DVector};

use crate::harness::{Estimator::*, *};
use crate::simulate;

#[test]
fn a_saturated_table_gains_a_half_in_each_cell() {
    let (y, dummy) = ([0.0, 1.0, 0.0, 1.0, 1.0, 1.0], [0.0, 0.0, 0.0, 0.0, 1.0, 1.0]);
    let fit = Problem::new(Firth, &y, &[&dummy]).fit();
    assert!(fit.coef[0].abs() < 1e-9);
    close(fit.coef[1], (2.5f64 / 0.5).ln(), 1e-8);
    close(fit.se[1], (1.0f64 + 1.0 / (2.0 * 5.0 / 36.0)).sqrt(), 1e-7);
    assert!(fit.loglik.is_nan());
}

#[test]
fn the_modified_scores_vanish_even_under_complete_separation() {
    let shapes = [(8, 1), (12, 5), (30, 3), (40, 15), (300, 4), (40_000, 3)];
    for ((n, cols), seed) in
        shapes.into_iter().flat_map(|shape| (0..12).map(move |seed| (shape, seed)))
    {
        let mut problem = simulate::problem(Firth, seed, n, cols);
        if seed % 2 == 0 {
            problem.y = problem.x[0]
                .iter()
                .map(|x| f64::from(*x > problem.x[0][0].min(problem.x[0][1])))
                .collect();
        }
        problem.x[0].iter_mut().for_each(|x| *x = 1e3 * *x + 50.0);
        let fit = problem.fit();
        if fit.se.iter().any(|se| se.is_nan()) {
            continue;
        }
        let x =
            DMatrix::from_fn(n, cols + 1, |i, j| if j == 0 { 1.0 } else { problem.x[j - 1][i] });
        let index = &x * DVector::from_vec(fit.coef.clone());
        let [p, q] = [-1.0, 1.0].map(|sign| index.map(|index| 1.0 / (1.0 + (sign * index).exp())));
        let information = x.tr_mul(&DMatrix::from_fn(n, cols + 1, |i, j| p[i] * q[i] * x[(i, j)]));
        let covariance = information.clone().try_inverse().unwrap();
        let hat = |i: usize| p[i] * q[i] * (x.row(i) * &covariance).dot(&x.row(i));
        let score =
            x.tr_mul(&DVector::from_fn(n, |i, _| problem.y[i] - p[i] + hat(i) * (0.5 - p[i])));
        assert!(
            score.dot(&(&covariance * &score)).sqrt() < 1e-6,
            "{n} rows, seed {seed}\n{}",
            fit.summary()
        );
        (0..=cols).for_each(|k| close(fit.se[k], covariance[(k, k)].sqrt(), 1e-6));
        let loglik: f64 = (0..n).map(|i| if problem.y[i] == 1.0 { p[i] } else { q[i] }.ln()).sum();
        let penalised = loglik + 0.5 * information.determinant().ln();
        assert!((fit.statistic("penalised_loglik") - penalised).abs() < 1e-7);
    }
}

#[test]
fn an_outlier_gives_two_maxima_and_the_higher_is_returned() {
    // The values at the two maxima are those of the penalised likelihood in NumPy.
    let (y, x) = (
        [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0],
        [-2.0, -1.0, -1.0, 0.0, 0.0, 1.0, 1.0, 2.0, 30.0],
    );
    let fit = Problem::new(Firth, &y, &[&x]).fit();
    close(fit.coef[1], 1.6863, 1e-4);
    close(fit.statistic("penalised_loglik"), -2.2114, 1e-4);
    fit.notes(MILLS_NOTE_OTHER_MAXIMUM, &["-2.739"]);
}
