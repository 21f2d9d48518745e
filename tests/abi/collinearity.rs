//! Units, columns that only look collinear, and columns that are.

use crate::files::{case, problem};
use crate::harness::{Estimator::*, *};
use crate::simulate::{self, Draw};

#[test]
fn tobit_does_not_mind_the_units_of_a_column() {
    for (scale, shift) in
        [(1.0, 2000.0), (1e6, 0.0), (1.0, 1.7e12), (1e3, 1.7e12), (1e-140, 0.0), (1e140, 0.0)]
    {
        let fit = Problem::new(Tobit, &T, &[&X.map(|x| scale * x + shift)]).fit();
        printed(fit.coef[1] * scale, 0.968996);
        printed(fit.se[1] * scale, 0.233721);
        printed(fit.coef[2], 1.098993);
    }
}

#[test]
fn logit_and_probit_on_years() {
    let logit = Problem::new(Logit, &B, &[&X.map(|x| x + 2000.0)]).fit();
    printed(logit.coef[1], 0.594084);
    printed(logit.se[1], 0.432242);
    printed(Problem::new(Probit, &B, &[&X]).fit().se[1], 0.255064);
}

#[test]
fn a_cubic_is_recovered_exactly() {
    let power = |k: i32| X.map(|x| (100.0 * (x - 1.0)).powi(k));
    let fit = Problem::new(
        Ols,
        &power(3).map(|cube| 1.0 + cube / 1e6),
        &[&power(1), &power(2), &power(3)],
    )
    .fit();
    assert_eq!(fit.states(), [MILLS_STATE_ESTIMATED; 4]);
    for (k, expected) in [1.0, 0.0, 0.0, 1e-6].into_iter().enumerate() {
        assert!((fit.coef[k] - expected).abs() * 700f64.powi(k as i32) < 1e-11, "{:?}", fit.coef);
    }
    fit.notes(MILLS_NOTE_EXACT_FIT, &["exactly"]);
}

#[test]
fn longley_has_ten_digits_of_the_certified_values() {
    // NIST Statistical Reference Datasets.
    let certified = [
        (-3482258.63459582, 890420.383607373),
        (15.0618722713733, 84.9149257747669),
        (-0.0358191792925910, 0.0334910077722432),
        (-2.02022980381683, 0.488399681651699),
        (-1.03322686717359, 0.214274163161675),
        (-0.0511041056535807, 0.226073200069370),
        (1829.15146461355, 455.478499142212),
    ];
    let fit = problem(&case("ols_longley")).fit();
    for (k, (coef, se)) in certified.into_iter().enumerate() {
        close(fit.coef[k], coef, 1e-10);
        close(fit.se[k], se, 1e-10);
    }
}

#[test]
fn raw_powers_of_the_year_fit_as_well_as_centred_ones() {
    for estimator in Estimator::ALL {
        let base = simulate::problem(estimator, 1, 2000, 1);
        let years: Vec<_> = base.x[0].iter().map(|x| (2005.0 + 6.0 * x).round()).collect();
        let powers = |origin: f64| {
            let x: Vec<Vec<_>> = (1..=4)
                .map(|k| years.iter().map(|year| (year - origin).powi(k)).collect())
                .collect();
            base.with(|p| p.x = x).fit()
        };
        let (raw, centred) = (powers(0.0), powers(2005.0));
        let k = raw.position("x4");
        assert!((raw.coef[k] - centred.coef[k]).abs() < 1e-6 * centred.se[k], "{estimator:?}");
        close(raw.se[k], centred.se[k], 1e-6);
        close(raw.loglik, centred.loglik, 1e-9);
    }
}

#[test]
fn a_multiple_is_omitted_and_degrees_of_freedom_follow_the_rank() {
    let fit = Problem::new(Ols, &[1.0, 3.0, 2.0, 5.0], &[&X[..4], &[2.0, 4.0, 6.0, 8.0]]).fit();
    assert_eq!(
        (fit.coef[2], fit.states()[2], fit.statistic("df_residual")),
        (0.0, MILLS_STATE_COLLINEAR, 2.0)
    );
    assert!(fit.se[2].is_nan());
    printed(fit.coef[1], 1.1);
    printed(fit.se[1], 0.519615);
    fit.notes(MILLS_NOTE_COLLINEAR, &["`x2`"]);
}

#[test]
fn redundant_columns_of_every_kind_leave_the_fit_as_it_was() {
    for estimator in Estimator::ALL {
        let mut base = simulate::problem(estimator, 2, 600, 3);
        let singles = |values: &[f64]| {
            values.iter().map(|&value| f64::from(value as f32)).collect::<Vec<_>>()
        };
        base.x[0] = singles(&base.x[0]);
        base.x[1] = singles(&base.x[1]);
        let [a, b, dummy] = [0, 1, 2].map(|j| &base.x[j]);
        let from = |f: &dyn Fn(usize) -> f64| (0..600).map(f).collect::<Vec<_>>();
        let redundant = [
            from(&|i| 1.0 - dummy[i]),
            from(&|_| 0.1),
            from(&|_| 0.0),
            from(&|i| 1e9 + a[i] / 3.0 - 1e3 * b[i]),
            singles(&from(&|i| a[i] + 0.3 * b[i])),
        ];
        for column in redundant {
            let fit = base.with(|p| p.x.push(column)).fit();
            let k = fit.position("x4");
            assert_eq!(
                (fit.coef[k], fit.states()[k]),
                (0.0, MILLS_STATE_COLLINEAR),
                "{estimator:?}"
            );
            fit.matches(&base.fit().estimated(), 1e-7);
        }
    }
}

#[test]
fn a_column_that_is_constant_among_the_selected_is_omitted() {
    for estimator in Estimator::those(Estimator::selects) {
        let (base, mut draw) = (simulate::problem(estimator, 3, 500, 2), Draw::new(0));
        let column = base
            .selected
            .iter()
            .map(|&selected| if selected == 1.0 { 3.3 } else { draw.normal() })
            .collect();
        let fit = base.with(|p| p.x.insert(0, column)).fit();
        assert_eq!(fit.states()[1], MILLS_STATE_COLLINEAR);
        fit.matches(&base.fit().estimated(), 1e-7);
    }
}

#[test]
fn more_columns_than_rows_leaves_no_degrees_of_freedom() {
    let fit = Problem::new(Ols, &[1.0, 3.0], &[&[1.0, 2.0], &[5.0, 0.0]]).fit();
    close(fit.coef[0], -1.0, 1e-14);
    close(fit.coef[1], 2.0, 1e-14);
    assert!(fit.se.iter().all(|se| se.is_nan()));
    fit.notes(MILLS_NOTE_EXACT_FIT, &[]);
}

#[test]
fn start_values_on_an_omitted_column_count_towards_the_index() {
    let at = |x: &[&[f64]], start: &[f64]| {
        Problem::new(Logit, &B, x)
            .with(|p| (p.start, p.max_iterations) = (Some(start.to_vec()), Some(0)))
            .fit()
    };
    let (split, whole) =
        (at(&[&X, &X.map(|x| 2.0 * x)], &[-1.0, 0.1, 0.2]), at(&[&X], &[-1.0, 0.5]));
    close(split.loglik, whole.loglik, 1e-13);
    close(split.gradient[2], 2.0 * whole.gradient[1], 1e-12);
}

#[test]
fn what_is_computed_from_float32_or_is_a_large_whole_number_is_kept() {
    let months: Vec<_> =
        (0..24).map(|i| f64::from((2018.0 + f64::from(i) / 12.0) as f32)).collect();
    let y: Vec<_> = months.iter().map(|t| (t - 2019.0).powi(2)).collect();
    let square: Vec<_> = months.iter().map(|t| t * t).collect();
    close(Problem::new(Ols, &y, &[&months, &square]).fit().coef[2], 1.0, 1e-8);
    let dates = [20200102.0, 20200102.0, 20200104.0, 20200104.0];
    close(Problem::new(Ols, &[1.0, 2.0, 5.0, 6.0], &[&dates]).fit().coef[1], 2.0, 1e-12);
}

#[test]
fn large_coefficients_that_cancel_are_not_an_exact_fit() {
    let years: Vec<_> = (0..120).map(|i| f64::from(2015 + i % 6)).collect();
    let y: Vec<_> =
        (0..120).map(|i| ((years[i] - 2017.5) / 2.5).powi(4) + 0.1 * (i as f64).cos()).collect();
    let sigma = |origin: f64| {
        let x =
            (1..=4).map(|k| years.iter().map(|year| (year - origin).powi(k)).collect()).collect();
        Problem { x, ..Problem::new(Tobit, &y, &[]) }.fit().coef[5]
    };
    close(sigma(0.0), sigma(2017.5), 1e-4);
    let far = Problem { limits: [1e14, INF], ..Problem::new(Tobit, &T.map(|t| t + 1e14), &[&X]) };
    printed(far.fit().coef[1], 0.968996);
}

#[test]
fn a_variance_beyond_the_range_of_a_double_is_refused() {
    for scale in [1e100, 1e-100] {
        let problem = Problem::new(Tobit, &T.map(|t| t * scale), &[&X.map(|x| x / scale)]);
        problem.failure().is(MILLS_ERROR_DATA, &["`x1`", "rescale"]);
    }
}
