//! A caller's own likelihood, and the ready fit of a normal.

use std::ffi::c_void;
use std::ptr::null;
use std::slice;

use mills::ffi::likelihood::*;
use num_dual::DualNum;

use crate::after::*;
use crate::harness::{Estimator::*, *};
use crate::simulate::{self, Draw};
use crate::textbook::{Dual, logliks, seeded};

/// Each row's log-likelihood, or nothing for a failure.
type Rows<'a> = &'a dyn Fn(&[Dual]) -> Option<Vec<Dual>>;

unsafe extern "C" fn callback(
    user: *mut c_void,
    theta: *const f64,
    len: usize,
    loglik: *mut f64,
    scores: *mut f64,
    rows: usize,
) -> i32 {
    let (function, theta) = unsafe { (*user.cast::<Rows>(), slice::from_raw_parts(theta, len)) };
    for k in 0..if scores.is_null() { 1 } else { len } {
        let Some(values) = function(&seeded(theta, k, len)) else { return 1 };
        for (i, value) in values.into_iter().enumerate().take(rows) {
            unsafe { *loglik.add(i) = value.re };
            if !scores.is_null() {
                unsafe { *scores.add(i * len + k) = value.eps1 };
            }
        }
    }
    0
}

/// Maximises with the options and the number of rows of a problem.
pub fn mle(
    like: &Problem,
    mut function: Rows,
    start: &[f64],
    has_scores: bool,
) -> Result<Fitted, Failure> {
    let user = (&raw mut function).cast();
    let likelihood = mills_likelihood {
        callback: Some(callback),
        user,
        rows: like.y.len(),
        has_scores: has_scores.into(),
        names: null(),
    };
    let start = Layout::RowMajor.vector(start);
    like.with_options(|options| {
        make(|fit, error| unsafe {
            mills_mle(Some(&likelihood), Some(&start.vector), Some(options), fit, error)
        })
    })
    .map(Fitted::new)
}

#[test]
fn textbook_likelihoods_give_the_built_in_fits_under_every_covariance() {
    let settings: [&dyn Fn(&mut Problem); 6] = [
        &|_| {},
        &|p| p.vcov = Some(MILLS_VCOV_OPG),
        &|p| {
            p.weights = Some(((0..200).map(|i| (i % 3) as f64).collect(), MILLS_WEIGHTS_FREQUENCY))
        },
        &|p| {
            p.weights =
                Some(((0..200).map(|i| 1e3 + i as f64).collect(), MILLS_WEIGHTS_PROBABILITY))
        },
        &|p| {
            p.clusters[0] =
                Some((0..200).map(|i| if i == 3 { NAN } else { (i % 29) as f64 }).collect())
        },
        &|p| p.lags = Some(2),
    ];
    for (estimator, start) in
        [(Logit, &[0.0; 3][..]), (Poisson, &[0.0; 3]), (Tobit, &[0.0, 0.0, 0.0, 3.0])]
    {
        for (setting, has_scores) in
            settings.into_iter().flat_map(|setting| [(setting, false), (setting, true)])
        {
            let problem = simulate::problem(estimator, 1, 200, 2).with(setting);
            let (fit, expected) = (
                mle(&problem, &|theta| Some(logliks(&problem, theta)), start, has_scores).unwrap(),
                problem.fit(),
            );
            fit.matches(&expected.estimated(), 1e-7);
            close(fit.loglik, expected.loglik, 1e-12);
            assert_eq!(fit.nobs, expected.nobs);
            assert!(
                fit.gradient
                    .iter()
                    .zip(&fit.se)
                    .all(|(slope, se)| (slope * se / fit.loglik).abs() < 1e-9)
            );
            let names = [["theta2"], ["x1"]];
            close(
                fit.wald(&[&[1.0]], &names[0], None).unwrap()[0],
                expected.wald(&[&[1.0]], &names[1], None).unwrap()[0],
                1e-6,
            );
            assert_eq!(load(fit.save().as_bytes()).unwrap().summary(), fit.summary());
        }
    }
}

#[test]
fn units_and_correlation_cost_no_digits() {
    for ((scale, shift), has_scores) in [(1.0, 2000.0), (1e6, 0.0), (1e-7, 0.0), (1e5, 3e7)]
        .into_iter()
        .flat_map(|units| [(units, false), (units, true)])
    {
        let problem = Problem::new(Logit, &B, &[&X.map(|x| scale * x + shift)]);
        let fit =
            mle(&problem, &|theta| Some(logliks(&problem, theta)), &[0.0; 2], has_scores).unwrap();
        fit.matches(&problem.fit().estimated(), 1e-6);
    }
}

fn normal_rows(y: &[f64], theta: &[Dual]) -> Option<Vec<Dual>> {
    Some(
        y.iter()
            .map(|&y| {
                ((theta[1] * std::f64::consts::TAU).ln() + (theta[0] - y).powi(2) / theta[1]) * -0.5
            })
            .collect(),
    )
}

#[test]
fn a_normal_has_its_closed_form_and_nan_shortens_the_step() {
    for (centre, spread) in [(0.0, 1.0), (50.0, 1e-3), (-3e4, 500.0)] {
        let y: Vec<_> = Draw::new(1).normals(100).iter().map(|z| centre + spread * z).collect();
        let mean = y.iter().sum::<f64>() / 100.0;
        let variance = y.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / 100.0;
        let expected =
            (vec![mean, variance], vec![(variance / 100.0).sqrt(), variance * 0.02f64.sqrt()]);
        let stored = Layout::Padded.vector(&y);
        let ready = Fitted::new(
            make(|fit, error| unsafe { mills_normal_fit(Some(&stored.vector), None, fit, error) })
                .unwrap(),
        );
        ready.matches(&expected, 1e-8);
        assert_eq!(ready.names(), ["mean", "variance"]);
        let like = Problem::new(Ols, &y, &[]);
        close(ready.residuals(&like, MILLS_RESIDUAL_GENERALISED).unwrap()[0], y[0] - mean, 1e-8);
        for (start, has_scores) in [
            ([0.0, 1.0], false),
            ([centre, 1e4 * variance], true),
            ([centre, 1.9 * variance], false),
        ] {
            let own = mle(&like, &|theta| normal_rows(&y, theta), &start, has_scores).unwrap();
            own.matches(&expected, 1e-6);
            close(own.loglik, ready.loglik, 1e-11);
        }
    }
}

#[test]
fn a_climb_that_runs_into_an_edge_far_from_the_maximum_begins_again() {
    // Two groups with the variances a and a + b. Neither parameter may be negative.
    let y: Vec<_> =
        Draw::new(2).normals(100).iter().zip([1.0, 2.0].repeat(50)).map(|(z, s)| z * s).collect();
    let rows = |theta: &[Dual]| {
        let row = |(i, y): (usize, &f64)| {
            let (variance, gap) = (theta[1] + theta[2] * (i % 2) as f64, theta[0] - *y);
            (variance.ln() + gap * gap / variance) * -0.5 + (theta[1].ln() + theta[2].ln()) * 0.0
        };
        Some(y.iter().enumerate().map(row).collect())
    };
    let like = Problem::new(Ols, &y, &[]);
    let expected = mle(&like, &rows, &[0.0, 1.0, 3.0], false).unwrap().estimated();
    for mean in [-20.0, 5.0] {
        for [a, b] in [[0.01, 0.01], [50.0, 0.1], [0.1, 50.0], [50.0, 50.0]] {
            mle(&like, &rows, &[mean, a, b], false).unwrap().matches(&expected, 1e-6);
        }
    }
}

#[test]
fn likelihoods_without_one_maximum_are_diagnosed() {
    for has_scores in [false, true] {
        let run = |problem: Problem| {
            let start = vec![0.0; 1 + problem.x.len()];
            let outcome =
                mle(&problem, &|theta| Some(logliks(&problem, theta)), &start, has_scores);
            outcome.map(|fit| fit.summary()).unwrap_err()
        };
        let separated = run(Problem::new(Logit, &X.map(|x| f64::from(x > 4.0)), &[&X]));
        assert!(
            [MILLS_ERROR_NO_MAXIMUM, MILLS_ERROR_NOT_IDENTIFIED].contains(&separated.status),
            "{}",
            separated.message
        );
        let partly = run(Problem::new(Logit, &B, &[&X.map(|x| f64::from(x > 6.0))]));
        assert!(
            [MILLS_ERROR_NO_MAXIMUM, MILLS_ERROR_NOT_IDENTIFIED].contains(&partly.status),
            "{}",
            partly.message
        );
        run(Problem::new(Logit, &B, &[&X, &X.map(|x| 3.0 * x - 1.0)]))
            .is(MILLS_ERROR_NOT_IDENTIFIED, &["`theta3`"]);
        run(Problem::new(Logit, &B, &[&X, &[0.0; 8]]))
            .is(MILLS_ERROR_NOT_IDENTIFIED, &["`theta3`"]);
    }
}

#[test]
fn callbacks_that_fail_or_lie_get_a_status() {
    let like = Problem::new(Ols, &T, &[]);
    let failure = |function: Rows, start: &[f64]| mle(&like, function, start, true).err().unwrap();
    failure(&|_| None, &[0.0, 1.0]).is(MILLS_ERROR_CALLBACK, &["reported a failure"]);
    failure(&|theta| normal_rows(&T, theta), &[0.0, -1.0]).is(MILLS_ERROR_DATA, &["row 1", "NaN"]);
    failure(&|theta| normal_rows(&T[..5], theta), &[0.0, 1.0]).is(MILLS_ERROR_DATA, &["row 6"]);
    failure(&|theta| normal_rows(&T, theta), &[NAN, 1.0])
        .is(MILLS_ERROR_ARGUMENT, &["start value 1"]);
    failure(&|theta| normal_rows(&T, theta), &[]).is(MILLS_ERROR_ARGUMENT, &["`start`"]);
    let doubled = |theta: &[Dual]| normal_rows(&T, &[theta[0], theta[1] * 2.0 - theta[1].re]);
    failure(&doubled, &[0.0, 1.0]).is(MILLS_ERROR_CALLBACK, &["scores of parameter 2"]);
    let fit = mle(&like, &|theta| normal_rows(&T, theta), &[0.0, 1.0], false).unwrap();
    fit.residuals(&like, MILLS_RESIDUAL_RESPONSE)
        .unwrap_err()
        .is(MILLS_ERROR_ARGUMENT, &["own likelihood"]);
}

#[test]
fn starts_where_every_row_is_zero_or_enormous_still_reach_the_maximum() {
    // The density θ·y^(θ − 1) is 1 at θ = 1, and its maximum is at −1/mean(ln y).
    let y = X.map(|x| x / 9.0);
    let power = |theta: &[Dual]| {
        Some(y.iter().map(|y| theta[0].ln() + (theta[0] - 1.0) * y.ln()).collect())
    };
    let fit = mle(&Problem::new(Ols, &y, &[]), &power, &[1.0], false).unwrap();
    close(fit.coef[0], -8.0 / y.iter().map(|y| y.ln()).sum::<f64>(), 1e-8);
    for (unit, has_scores) in [(1.0, false), (1.0, true), (1e8, true)] {
        let problem = Problem::new(Poisson, &T.map(|y| unit * y), &[&X.map(|x| 1e4 * x)]);
        mle(&problem, &|theta| Some(logliks(&problem, theta)), &[0.0, 1e-3], has_scores)
            .unwrap()
            .matches(&problem.fit().estimated(), 1e-4);
    }
}
