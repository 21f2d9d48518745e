//! Censoring and truncation limits.

use crate::harness::{Estimator::*, *};
use crate::simulate::{self, Draw};

#[test]
fn a_limit_rounded_to_float32_is_still_the_limit() {
    let y = T.map(|t| f64::from((t + 0.1) as f32));
    let problem = Problem { limits: [0.1, INF], ..Problem::new(Tobit, &y, &[&X]) };
    let fit = problem.fit();
    printed(fit.coef[1], 0.968996);
    assert_eq!([fit.statistic("left_censored"), fit.statistic("uncensored")], [3.0, 5.0]);
    let mirrored = problem.with(|p| (p.y, p.limits) = (y.map(|y| -y).into(), [-INF, -0.1])).fit();
    printed(mirrored.coef[1], -0.968996);
    assert_eq!(mirrored.statistic("right_censored"), 3.0);
    assert_eq!(problem.with(|p| p.estimator = Truncreg).fit().statistic("truncated"), 3.0);
}

#[test]
fn without_a_binding_limit_the_coefficients_are_least_squares() {
    let ols = Problem::new(Ols, &T, &[&X]).fit();
    printed(ols.coef[1], 0.702381);
    for (estimator, limits) in [(Tobit, [-1.0, INF]), (Tobit, [-INF, INF]), (Truncreg, [-INF, INF])]
    {
        let fit = Problem { limits, ..Problem::new(estimator, &T, &[&X]) }.fit();
        close(fit.coef[1], ols.coef[1], 1e-12);
        close(fit.se[1], ols.se[1] * (6.0f64 / 8.0).sqrt(), 1e-9);
        close(fit.loglik, ols.loglik, 1e-12);
        assert_eq!(fit.note(MILLS_NOTE_NONE_CENSORED).is_some(), estimator == Tobit);
    }
}

#[test]
fn an_outcome_beyond_a_limit_is_censored_at_the_limit_or_dropped() {
    let latent = Problem { limits: [-0.3, 1.5], ..simulate::problem(Ols, 1, 500, 2) };
    let beyond = latent.with(|p| p.estimator = Tobit).fit();
    let clamped = latent
        .with(|p| (p.estimator, p.y) = (Tobit, p.y.iter().map(|y| y.clamp(-0.3, 1.5)).collect()));
    assert_eq!(beyond.bits(), clamped.fit().bits());

    let truncated = latent.with(|p| p.estimator = Truncreg);
    let inside: Vec<_> = (0..500).filter(|&i| latent.y[i] > -0.3 && latent.y[i] < 1.5).collect();
    let fit = truncated.fit();
    fit.notes(MILLS_NOTE_TRUNCATED, &[&format!("{} rows", 500 - inside.len())]);
    fit.matches(&truncated.rows(inside).fit().estimated(), 1e-7);
}

#[test]
fn limits_that_move_with_a_regressor_shift_its_coefficient() {
    for estimator in [Tobit, Truncreg] {
        let fixed = Problem { estimator, limits: [-0.5, 2.0], ..simulate::problem(Ols, 2, 600, 2) };
        let moved = fixed.with(|p| {
            let along = |start: f64| p.x[0].iter().map(|x| start + 3.0 * x).collect();
            p.row_limits = Some(p.limits.map(along));
            p.y.iter_mut().zip(&p.x[0]).for_each(|(y, x)| *y += 3.0 * x);
        });
        let mut expected = fixed.fit().estimated();
        expected.0[1] += 3.0;
        moved.fit().matches(&expected, 1e-7);
    }
}

#[test]
fn a_row_limit_may_be_open_or_missing_but_not_reversed() {
    let base = Problem {
        row_limits: Some([vec![0.0; 8], vec![INF; 8]]),
        ..Problem::new(Tobit, &T, &[&X])
    };
    let with_limit = |end: usize, row: usize, value: f64| {
        base.with(|p| p.row_limits.as_mut().unwrap()[end][row] = value)
    };
    printed(with_limit(0, 7, -INF).fit().coef[1], 0.968996);
    assert_eq!(with_limit(0, 7, NAN).fit().statistic("missing"), 1.0);
    with_limit(1, 4, -2.0)
        .failure()
        .is(MILLS_ERROR_DATA, &["lower limit 0", "upper limit -2", "row 5"]);
}

#[test]
fn fixed_limits_must_be_numbers_in_order() {
    for estimator in [Tobit, Truncreg] {
        let with_limits =
            |limits| Problem { limits, ..Problem::new(estimator, &T, &[&X]) }.failure();
        with_limits([4.0, 1.0]).is(MILLS_ERROR_ARGUMENT, &["lower limit 4", "upper limit 1"]);
        with_limits([INF, INF]).is(MILLS_ERROR_ARGUMENT, &["lower limit inf"]);
        with_limits([0.0, NAN]).is(MILLS_ERROR_ARGUMENT, &["upper limit is NaN"]);
    }
}

#[test]
fn likelihoods_without_a_finite_maximum_say_why() {
    Problem::new(Tobit, &[0.0, 0.0, 1.0, 2.0], &[&X[..4]])
        .failure()
        .is(MILLS_ERROR_NO_MAXIMUM, &["sigma falls to 0"]);
    Problem::new(Tobit, &[0.0; 8], &[&X])
        .failure()
        .is(MILLS_ERROR_NO_MAXIMUM, &["censored in every row"]);
    Problem::new(Truncreg, &X, &[&X]).failure().is(MILLS_ERROR_NO_MAXIMUM, &["exactly"]);
    let heavy = Problem::new(Truncreg, &[0.1, 0.1, 0.2, 0.3, 0.5, 6.0], &[]);
    heavy.failure().is(MILLS_ERROR_NO_MAXIMUM, &["sigma grows without bound"]);
    let ends = Problem {
        limits: [0.0, 1.0],
        ..Problem::new(Truncreg, &[0.01, 0.02, 0.1, 0.9, 0.97, 0.99], &[])
    };
    ends.failure().is(MILLS_ERROR_NO_MAXIMUM, &["sigma grows without bound"]);
}

#[test]
fn a_truncated_normal_has_a_maximum_exactly_when_it_is_lighter_than_an_exponential() {
    // At the maximum of an exponential family, the fitted moments are the sample's.
    use mills::ffi::normal::{mills_truncated_mean, mills_truncated_variance};
    for seed in 0..300 {
        let mut draw = Draw::new(seed);
        let y: Vec<_> = (0..40).map(|_| -draw.uniform().ln()).collect();
        let mean = y.iter().sum::<f64>() / 40.0;
        let variance = y.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / 40.0;
        match Problem::new(Truncreg, &y, &[]).run() {
            Ok(fit) => {
                close(mills_truncated_mean(fit.coef[0], fit.coef[1], 0.0, INF), mean, 1e-8);
                close(mills_truncated_variance(fit.coef[0], fit.coef[1], 0.0, INF), variance, 1e-8);
            }
            Err(failure) => {
                failure.is(MILLS_ERROR_NO_MAXIMUM, &[]);
                assert!(variance > 0.9997 * mean * mean, "seed {seed}");
            }
        }
    }
}

#[test]
fn exact_whole_numbers_are_not_taken_for_a_rounded_limit() {
    let tobit = |y: [f64; 8], lower: f64| {
        Problem { limits: [lower, INF], ..Problem::new(Tobit, &y, &[&X]) }.fit()
    };
    printed(tobit(T.map(|t| t + 20_000_003.0), 20_000_003.0).coef[1], 0.968996);
    let single = tobit(T.map(|t| f64::from((1e6 * t + 20_000_003.0) as f32)), 20_000_003.0);
    assert_eq!(single.statistic("left_censored"), 3.0);
}

#[test]
fn narrow_windows_for_each_row_have_a_maximum_only_if_the_density_bends() {
    let windows = |width: f64, lower: Vec<f64>, places: Vec<f64>| {
        let y: Vec<_> =
            lower.iter().zip(places).map(|(lower, place)| lower + width * place).collect();
        let upper = lower.iter().map(|lower| lower + width).collect();
        Problem { row_limits: Some([lower, upper]), ..Problem::new(Truncreg, &y, &[]) }
    };
    let lower = vec![0.0, 3.0, 6.0, 9.0, 12.0, 15.0];
    for width in [0.3, 0.03, 0.003] {
        // The outcome leans away from the middle window, as no normal density does.
        let outwards = windows(width, lower.clone(), vec![0.2, 0.4, 0.3, 0.6, 0.7, 0.9]);
        outwards.failure().is(MILLS_ERROR_NO_MAXIMUM, &["sigma grows without bound"]);
        // Leaning inwards symmetrically, it has its mean in the middle.
        let inwards = windows(width, lower.clone(), vec![0.9, 0.7, 0.6, 0.4, 0.3, 0.1]);
        close(inwards.fit().coef[0], 7.5 + 0.5 * width, 1e-8);
    }
}
