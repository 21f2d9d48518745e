//! Weights, offsets, the intercept and the confidence level.

use proptest::prelude::*;

use crate::after::Request;
use crate::harness::{Estimator::*, *};
use crate::properties::{config, problems};
use crate::simulate::{self, Draw};

#[test]
fn equal_weights_matter_only_as_frequencies() {
    let weighted = |kind| {
        Problem {
            weights: Some((vec![10.0; 4], kind)),
            ..Problem::new(Ols, &[1.0, 3.0, 2.0, 5.0], &[&X[..4]])
        }
        .fit()
    };
    let (analytic, frequency) =
        (weighted(MILLS_WEIGHTS_ANALYTIC), weighted(MILLS_WEIGHTS_FREQUENCY));
    printed(analytic.se[1], 0.519615);
    printed(frequency.se[1], 0.119208);
    assert_eq!([analytic.nobs, frequency.nobs], [4.0, 40.0]);
}

#[track_caller]
fn same_table(ours: &Table, expected: &Table) {
    for (ours, expected) in ours.rows().iter().zip(expected.rows()) {
        assert!((ours[0] - expected[0]).abs() <= 1e-6 * expected[1].abs().max(expected[0].abs()));
        close(ours[1], expected[1], 1e-6);
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn frequency_weights_equal_repeated_rows_everywhere(problem in problems(), seed: u64, vcov in 0..5) {
        prop_assume!(vcov != MILLS_VCOV_OPG || problem.estimator.is_likelihood());
        let (mut draw, n) = (Draw::new(seed), problem.y.len());
        let counts: Vec<_> = (0..n).map(|_| (7.0 * draw.uniform().powi(2)).floor()).collect();
        let problem = problem.with(|p| {
            p.vcov = Some(vcov);
            p.lags = (vcov == MILLS_VCOV_HAC).then_some(3);
            p.clusters[0] = (vcov == MILLS_VCOV_CLUSTER).then(|| (0..n).map(|i| (i % 97) as f64).collect());
        });
        let repeated = problem.rows((0..n).flat_map(|i| vec![i; counts[i] as usize]));
        let weighted = problem.with(|p| p.weights = Some((counts, MILLS_WEIGHTS_FREQUENCY)));
        let (fit, expected) = (weighted.fit(), repeated.fit());
        fit.matches(&expected.estimated(), 1e-6);
        for name in ["nobs", "loglik", "loglik_null", "bic", "r2_adjusted", "uncensored", "sigma"] {
            close(fit.statistic(name), expected.statistic(name), 1e-7);
        }
        same_table(&fit.table(mills_fit_tests), &expected.table(mills_fit_tests));
        let mut request = Request::new(&fit.targets()[0]);
        request.at_means(seed % 2 == 0 && fit.targets()[0] != "observed_mean");
        same_table(&fit.margins(&weighted, &request).unwrap(), &expected.margins(&repeated, &request).unwrap());
    }

    #[test]
    fn only_ratios_of_other_weights_matter(problem in problems(), seed: u64, kind in 1..3, power in -9..9) {
        let mut draw = Draw::new(seed);
        let weights: Vec<_> = problem.y.iter().map(|_| 0.2 + draw.uniform()).collect();
        let scaled = |scale: f64| problem.with(|p| p.weights = Some((weights.iter().map(|w| scale * w).collect(), kind))).fit();
        let (fit, expected) = (scaled(10f64.powi(power)), scaled(1.0));
        fit.matches(&expected.estimated(), 1e-7);
        let factor = if kind == MILLS_WEIGHTS_PROBABILITY { 10f64.powi(power) } else { 1.0 };
        // A partial likelihood has the weights in its risk sets too.
        let events = problem.event.iter().zip(&weights).map(|(event, weight)| event * weight);
        let risks = if problem.estimator == Cox { events.sum::<f64>() * factor.ln() } else { 0.0 };
        close(fit.loglik, factor * (expected.loglik - risks), 1e-10);
    }

    #[test]
    fn an_offset_takes_its_share_of_a_coefficient(problem in problems(), share in -3.0..3.0, shift in -20.0..20.0f64) {
        prop_assume!(problem.estimator != Mlogit);
        let offset = problem.with(|p| p.offset = Some(p.x[0].iter().map(|x| shift + share * x).collect()));
        let (fit, plain) = (offset.fit(), problem.fit());
        let mut expected = plain.estimated();
        for (name, coef) in plain.names().iter().zip(&mut expected.0) {
            match name.trim_start_matches("regime0:").trim_start_matches("regime1:") {
                "const" => *coef -= shift,
                "x1" => *coef -= share,
                name if name.starts_with("cut") => *coef += shift,
                _ => {}
            }
        }
        fit.matches(&expected, 1e-6);
        let target = &fit.targets()[0];
        for (ours, expected) in fit.values(&offset, target).into_iter().zip(plain.values(&problem, target)) {
            let unabsorbed = if problem.estimator == Cox { shift.exp() } else { 1.0 };
            prop_assert!((ours / unabsorbed - expected).abs() < 1e-7 * expected.max(1.0));
        }
    }

    #[test]
    fn a_column_of_ones_stands_in_for_the_intercept(problem in problems()) {
        prop_assume!(!problem.estimator.is_ordered());
        let explicit = problem.with(|p| {
            p.intercept = false;
            p.x.insert(0, vec![1.0; p.y.len()]);
        });
        let (fit, expected) = (explicit.fit(), problem.fit());
        fit.matches(&expected.estimated(), 1e-6);
        close(fit.loglik, expected.loglik, 1e-11);
    }
}

#[test]
fn without_an_intercept_r2_is_about_zero() {
    let fit =
        Problem { intercept: false, ..Problem::new(Ols, &[1.0, 3.0, 2.0, 5.0], &[&X[..4]]) }.fit();
    assert_eq!(fit.names(), ["x1"]);
    close(fit.coef[0], 33.0 / 30.0, 1e-14);
    close(fit.statistic("r2"), 33.0 * 33.0 / (30.0 * 39.0), 1e-14);
    Problem { intercept: false, ..Problem::new(Ols, &T, &[]) }
        .failure()
        .is(MILLS_ERROR_ARGUMENT, &["intercept"]);
    Problem { intercept: false, ..Problem::new(Logit, &B, &[&[0.0; 8]]) }
        .failure()
        .is(MILLS_ERROR_DATA, &["is 0"]);
}

#[test]
fn bad_weights_are_named_and_absent_ones_drop_their_rows() {
    for estimator in Estimator::ALL {
        let base = simulate::problem(estimator, 1, 200, 2).with(|p| p.limits[0] = -9.0);
        let with_weight = |weight: f64, kind| {
            base.with(|p| {
                p.weights =
                    Some(((0..200).map(|i| if i == 4 { weight } else { 1.0 }).collect(), kind))
            })
        };
        with_weight(-2.0, MILLS_WEIGHTS_ANALYTIC)
            .failure()
            .is(MILLS_ERROR_DATA, &["weight is -2 in row 5"]);
        with_weight(INF, MILLS_WEIGHTS_PROBABILITY)
            .failure()
            .is(MILLS_ERROR_DATA, &["weight is inf in row 5"]);
        with_weight(1.5, MILLS_WEIGHTS_FREQUENCY)
            .failure()
            .is(MILLS_ERROR_DATA, &["1.5 in row 5", "whole"]);
        for (weight, count) in [(0.0, "zero_weight"), (NAN, "missing")] {
            let fit = with_weight(weight, MILLS_WEIGHTS_ANALYTIC).fit();
            assert_eq!([fit.nobs, fit.statistic(count)], [199.0, 1.0]);
            fit.matches(&base.rows((0..200).filter(|&i| i != 4)).fit().estimated(), 1e-7);
        }
    }
}

#[test]
fn a_billion_degrees_of_freedom_give_the_normal_interval() {
    let weights = Some((vec![1.25e8; 8], MILLS_WEIGHTS_FREQUENCY));
    let fit = Problem { weights, ..Problem::new(Ols, &T, &[&X]) }.fit();
    close(
        (fit.table(mills_fit_coefficients).get("x1", "upper") - fit.coef[1]) / fit.se[1],
        1.959964,
        1e-7,
    );
}

#[test]
fn the_confidence_level_sets_the_intervals() {
    let at = |level: f64| Problem { level: Some(level), ..Problem::new(Probit, &B, &[&X]) };
    let fit = at(0.9).fit();
    close(
        fit.table(mills_fit_coefficients).get("x1", "upper"),
        fit.coef[1] + 1.644_853_626_951_472_2 * fit.se[1],
        1e-12,
    );
    assert!(fit.summary().contains("Upper 90%"));
    at(95.0).failure().is(MILLS_ERROR_ARGUMENT, &["level is 95"]);
}
