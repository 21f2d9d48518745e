//! Predictions, residuals and scores.

use std::ptr::{null, null_mut};

use crate::after::*;
use crate::harness::{Estimator::*, *};
use crate::simulate;
use crate::textbook::{Row, delta_method, scores};

/// One problem for each estimator without instruments, and two more with both limits or only the
/// upper.
pub fn problems(n: usize, cols: usize) -> Vec<Problem> {
    let limited = [(Tobit, [-0.5, 1.5]), (Truncreg, [-INF, 2.0])];
    let limited = limited.map(|(estimator, limits)| Problem {
        estimator,
        limits,
        ..simulate::problem(Ols, 3, n, cols)
    });
    Estimator::those(|estimator| !estimator.is_instrumented())
        .map(|estimator| simulate::problem(estimator, 3, n, cols))
        .chain(limited)
        .collect()
}

#[test]
fn every_target_and_its_error_match_the_textbook_on_new_rows() {
    for problem in problems(400, 3) {
        let fit = problem.fit();
        let new = simulate::problem(problem.estimator, 4, 150, 3).without_outcome();
        let new = Problem { limits: problem.limits, layout: Layout::RowMajor, ..new };
        for target in fit.plain_targets() {
            let [values, errors] = fit.predict(&new, &Request::new(&target)).unwrap();
            for i in 0..150 {
                let (value, se) = delta_method(&fit, |theta| {
                    let value = Row::of(&new, theta, i).target(&target);
                    (value.re, value.eps1)
                });
                assert!(
                    (values[i] - value).abs() < 1e-11 && (errors[i] - se).abs() < 1e-11,
                    "{target} in row {i}"
                );
            }
        }
    }
}

/// A Tobit whose index is x and whose sigma is 1.
fn standard_tobit(limits: [f64; 2]) -> Fitted {
    Problem {
        limits,
        start: Some(vec![0.0, 1.0, 1.0]),
        max_iterations: Some(0),
        ..Problem::new(Tobit, &T, &[&X])
    }
    .fit()
}

#[test]
fn tobit_targets_are_named_apart() {
    let (fit, at_zero) = (standard_tobit([0.0, INF]), Problem::new(Tobit, &[], &[&[0.0]]));
    let expected = [
        ("latent_mean", 0.0),
        ("censored_mean", 0.398942),
        ("truncated_mean", 0.797885),
        ("probability_uncensored", 0.5),
    ];
    expected
        .into_iter()
        .for_each(|(target, value)| printed(fit.values(&at_zero, target)[0], value));

    let mut request = Request::new("probability_in_range");
    fit.predict(&at_zero, &request).unwrap_err().is(MILLS_ERROR_OPTION, &["`range`"]);
    mills_options_set_range(Some(&mut request.options), -1.0, 1.0);
    printed(fit.predict(&at_zero, &request).unwrap()[0][0], 0.682689);
    fit.predict(&at_zero, &Request::new("mean"))
        .unwrap_err()
        .is(MILLS_ERROR_ARGUMENT, &["no target `mean`", "`latent_mean`"]);
    fit.predict(&at_zero, &Request::new("intensive"))
        .unwrap_err()
        .is(MILLS_ERROR_ARGUMENT, &["has no value"]);
}

#[test]
fn means_keep_their_digits_far_beyond_a_limit_and_in_narrow_ranges() {
    use mills::ffi::normal::{mills_censored_mean, mills_truncated_mean};
    let indices = [-30.0, -8.0, 0.2, 9.0, 30.0];
    for limits in [[0.0, INF], [0.0, 4.5], [0.999, 1.001]] {
        let (fit, rows) = (standard_tobit(limits), Problem::new(Tobit, &[], &[&indices]));
        let [truncated, censored] =
            ["truncated_mean", "censored_mean"].map(|target| fit.values(&rows, target));
        for (i, mu) in indices.into_iter().enumerate() {
            close(truncated[i], mills_truncated_mean(mu, 1.0, limits[0], limits[1]), 1e-11);
            close(censored[i], mills_censored_mean(mu, 1.0, limits[0], limits[1]), 1e-11);
        }
    }
}

#[test]
fn errors_of_predictions_do_not_mind_a_timestamp() {
    let at = |shift: f64| {
        let problem = Problem::new(Probit, &B, &[&X.map(|x| x + shift)]);
        problem.fit().predict(&problem, &Request::new("probability")).unwrap().concat()
    };
    at(1.7e12).into_iter().zip(at(0.0)).for_each(|(ours, expected)| close(ours, expected, 1e-9));
}

#[test]
fn a_separated_row_is_predicted_at_its_limit() {
    let dummy = X.map(|x| f64::from(x <= 2.0));
    let tobit = Problem::new(Tobit, &T, &[&X, &dummy]);
    let fit = tobit.fit();
    let limits = [("latent_mean", -INF), ("censored_mean", 0.0), ("probability_uncensored", 0.0)];
    limits
        .into_iter()
        .for_each(|(target, limit)| assert_eq!(fit.values(&tobit, target)[..2], [limit; 2]));
    assert!(fit.values(&tobit, "truncated_mean")[0].abs() < 1e-8);
    assert_eq!(fit.residuals(&tobit, MILLS_RESIDUAL_GENERALISED).unwrap()[0], 0.0);

    let logit =
        Problem::new(Logit, &[0.0, 1.0, 0.0, 1.0, 1.0, 1.0], &[&[0.0, 0.0, 0.0, 0.0, 1.0, 1.0]]);
    let new = Problem::new(Logit, &[], &[&[0.0, 1.0, -2.0]]);
    let values = logit.fit().values(&new, "probability");
    assert!((values[0] - 0.5).abs() < 1e-12 && values[1..] == [1.0, 0.0]);
}

#[test]
fn a_row_needs_only_what_its_target_reads() {
    let problem = simulate::problem(Heckman, 5, 300, 2);
    let (fit, new) = (problem.fit(), problem.without_outcome());
    let holed = new.with(|p| (p.x[0][1], p.z[2][2]) = (NAN, NAN));
    let missing = |target: &str| {
        fit.values(&holed, target)[..4].iter().map(|value| value.is_nan()).collect::<Vec<_>>()
    };
    assert_eq!(missing("conditional_mean"), [false, true, true, false]);
    assert_eq!(missing("latent_mean"), [false, true, false, false]);
    assert_eq!(missing("probability_selected"), [false, false, true, false]);
    assert_eq!(
        fit.values(&new.with(|p| p.z.clear()), "latent_mean"),
        fit.values(&new, "latent_mean")
    );
    assert_eq!(
        fit.values(&new.with(|p| p.x.clear()), "mills_ratio"),
        fit.values(&new, "mills_ratio")
    );
}

#[test]
fn rows_that_do_not_match_the_fit_are_refused() {
    let base = Problem {
        x_names: vec!["age".into(), "educ".into()],
        ..simulate::problem(Tobit, 1, 100, 2)
    };
    let refused = |fitted: &Problem, new: &Problem, status, word: &str| {
        fitted.fit().predict(new, &Request::new("censored_mean")).unwrap_err().is(status, &[word]);
    };
    refused(
        &base,
        &base.with(|p| p.x_names.reverse()),
        MILLS_ERROR_ARGUMENT,
        "is `educ` but was `age`",
    );
    refused(
        &base,
        &simulate::problem(Tobit, 1, 100, 3),
        MILLS_ERROR_ARGUMENT,
        "3 columns but the fit has 2",
    );
    refused(
        &base,
        &base.with(|p| p.x[1][70] = INF),
        MILLS_ERROR_DATA,
        "`educ` (column 2 of `x`) is inf in row 71",
    );
    let offset = base.with(|p| p.offset = Some(vec![1.0; 100]));
    refused(&offset, &base, MILLS_ERROR_ARGUMENT, "the fit has an offset");
    refused(&base, &offset, MILLS_ERROR_ARGUMENT, "the fit has none");
    let varying = base.with(|p| p.row_limits = Some([vec![0.0; 100], vec![INF; 100]]));
    refused(&varying, &base, MILLS_ERROR_ARGUMENT, "varies by row");
    assert_eq!(
        varying.fit().values(&varying, "censored_mean"),
        base.fit().values(&base, "censored_mean")
    );

    let (fit, mut out) = (base.fit(), [7.0; 100]);
    let predict = |out: *mut f64, se: *mut f64, len: usize| {
        base.with_data(|data| {
            call(|error| unsafe {
                mills_fit_predict(Some(&fit.handle), Some(data), null(), out, se, len, None, error)
            })
        })
    };
    let start = out.as_mut_ptr();
    predict(start, null_mut(), 99).unwrap_err().is(MILLS_ERROR_ARGUMENT, &["room for 99", "100"]);
    predict(start, start, 100).unwrap_err().is(MILLS_ERROR_ARGUMENT, &["overlap"]);
    predict(null_mut(), null_mut(), 100).unwrap_err().is(MILLS_ERROR_ARGUMENT, &["`out`"]);
    assert_eq!(out, [7.0; 100]);
}

#[test]
fn scores_and_residuals_match_the_textbook() {
    for problem in problems(300, 2).into_iter().filter(|problem| problem.estimator != Cox) {
        let (fit, estimator) = (problem.fit(), problem.estimator);
        let (expected, len, names) = (scores(&problem, &fit.coef), fit.coef.len(), fit.names());
        let [response, generalised, selection] =
            [MILLS_RESIDUAL_RESPONSE, MILLS_RESIDUAL_GENERALISED, MILLS_RESIDUAL_SELECTION]
                .map(|kind| fit.residuals(&problem, kind));
        assert_eq!(
            response.is_ok(),
            !(estimator.has_classes() || estimator.is_timed() || estimator == Intreg)
        );
        assert_eq!(
            [generalised.is_ok(), selection.is_ok()],
            [estimator != Mlogit, estimator.has_indicator()]
        );
        let (ours, means) = (fit.scores(&problem), fit.values(&problem, &fit.targets()[0]));
        let [lower, upper] =
            if matches!(estimator, Tobit | Truncreg) { problem.limits } else { [-INF, INF] };
        for (i, &y) in problem.y.iter().enumerate() {
            let row = &ours[i * len..][..len];
            if estimator == Truncreg && (y <= lower || y >= upper) {
                let residuals = [&response, &generalised].map(|own| &own.as_ref().unwrap()[i]);
                assert!(row.iter().chain(residuals).all(|value| value.is_nan()));
                continue;
            }
            (0..len).for_each(|k| {
                assert!((row[k] - expected[(i, k)]).abs() < 1e-10, "{estimator:?} {i} {k}")
            });
            // The score of an index is that of its first column, over that column.
            let by_index = |name: &str, x: f64| {
                expected[(i, names.iter().position(|own| own == name).unwrap())] / x
            };
            let regime =
                if estimator.switches() { problem.selected[i].to_string() } else { String::new() };
            let sigma = names
                .iter()
                .position(|name| *name == format!("sigma{regime}"))
                .map_or(1.0, |k| fit.coef[k]);
            let x1 = if estimator.switches() { format!("regime{regime}:x1") } else { "x1".into() };
            let z1 = if estimator.selects() { "select:z1" } else { "treat:z1" };
            response.iter().for_each(|own| close(own[i], y.clamp(lower, upper) - means[i], 1e-10));
            generalised.iter().for_each(|own| {
                close(own[i], sigma * sigma * by_index(&x1, problem.x[0][i]), 1e-9)
            });
            selection.iter().for_each(|own| close(own[i], by_index(z1, problem.z[0][i]), 1e-9));
        }
    }
}

#[test]
fn weighted_scores_of_a_long_sample_add_to_zero() {
    let n = 100_003;
    let weights = Some(((0..n).map(|i| (i % 5) as f64).collect(), MILLS_WEIGHTS_ANALYTIC));
    let problem = Problem { weights, ..simulate::problem(Tobit, 1, n, 9) };
    let (fit, len) = (problem.fit(), 11);
    let scores = fit.scores(&problem);
    assert!(scores.chunks(len).enumerate().all(|(i, row)| row[0].is_nan() == (i % 5 == 0)));
    for k in 0..len {
        assert!(
            scores[k..].iter().step_by(len).filter(|score| !score.is_nan()).sum::<f64>().abs()
                < 1e-6
        );
    }
}
