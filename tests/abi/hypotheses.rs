//! Tests after a fit, ratios, and measures of fit.

use crate::files::{case, problem};
use crate::harness::{Estimator::*, *};
use crate::simulate;

#[test]
fn wald_after_least_squares_is_the_f_of_two_residual_sums() {
    let full = problem(&case("ols_mroz"));
    let squares = |fit: &Fitted| fit.statistic("rmse").powi(2) * fit.statistic("df_residual");
    // educ = 0.1, and exper = expersq = 0.
    let restricted = full.with(|p| {
        p.offset = Some(p.x[0].iter().map(|educ| 0.1 * educ).collect());
        (p.x, p.x_names) = (p.x.split_off(3), Vec::new());
    });
    let fit = full.fit();
    let f = (squares(&restricted.fit()) / squares(&fit) - 1.0) * 423.0 / 3.0;
    let rows: [&[f64]; 4] =
        [&[0.0, 0.0, 1.0], &[1.0, 0.0, 0.0], &[2.0, 1.0, 5.0], &[1.0, 1.0, 1.0]];
    let test = fit.wald(&rows, &["exper", "expersq", "educ"], Some(&[0.1, 0.0, 0.5, 0.1])).unwrap();
    close(test[0], f, 1e-10);
    assert_eq!(test[1..3], [3.0, 423.0]);
}

#[test]
fn one_restriction_is_the_square_of_its_combination() {
    let fit = simulate::problem(Heckman, 1, 500, 2).fit();
    let weights = [0.0, 1.0, -2.0, 0.0, 0.5, 0.0, 0.0, 1.0, 3.0];
    let value: f64 = weights.iter().zip(&fit.coef).map(|(weight, coef)| weight * coef).sum();
    let variance: f64 =
        (0..81).map(|cell| weights[cell / 9] * fit.vcov[cell] * weights[cell % 9]).sum();
    let table = fit.combine(&[&weights], &[]).unwrap();
    close(table.get("1", "estimate"), value, 1e-13);
    close(table.get("1", "se"), variance.sqrt(), 1e-12);
    let test = fit.wald(&[&weights], &[], None).unwrap();
    close(test[0], value * value / variance, 1e-11);
    close(test[3], table.get("1", "p"), 1e-9);
}

#[test]
fn raw_powers_of_the_year_are_tested_as_well_as_centred_ones() {
    let base = simulate::problem(Probit, 1, 2000, 1);
    let statistic = |origin: f64| {
        let power = |k: i32| {
            base.x[0].iter().map(|x| ((2005.0 + 6.0 * x).round() - origin).powi(k)).collect()
        };
        let fit = base.with(|p| p.x = (1..=4).map(power).collect()).fit();
        fit.wald(&[&[1.0, 0.0, 0.0], &[0.0, 1.0, 0.0], &[0.0, 0.0, 1.0]], &["x2", "x3", "x4"], None)
            .unwrap()
    };
    let (raw, centred) = (statistic(0.0), statistic(2005.0));
    close(raw[0], centred[0], 1e-6);
    assert_eq!(raw[1], 3.0);
}

#[test]
fn restrictions_that_cannot_be_tested_are_refused() {
    let fit = Problem::new(Ols, &T, &[&X, &X]).fit();
    let refused = |rows: &[&[f64]], names: &[&str], values, status, words: &str| {
        fit.wald(rows, names, values).unwrap_err().is(status, &[words])
    };
    refused(&[&[1.0]], &[], None, MILLS_ERROR_ARGUMENT, "1 columns for 3 parameters");
    refused(&[&[1.0]], &["age"], None, MILLS_ERROR_ARGUMENT, "no parameter `age`");
    refused(&[&[1.0]], &["x2"], None, MILLS_ERROR_NOT_IDENTIFIED, "`x2`");
    refused(&[&[NAN]], &["x1"], None, MILLS_ERROR_ARGUMENT, "NaN");
    refused(&[&[0.0]], &["x1"], None, MILLS_ERROR_ARGUMENT, "restrict nothing");
    refused(
        &[&[1.0], &[2.0]],
        &["x1"],
        Some(&[1.0, 1.0]),
        MILLS_ERROR_ARGUMENT,
        "restriction 2 contradicts",
    );
    refused(&[&[1.0]], &["x1"], Some(&[1.0, 1.0]), MILLS_ERROR_ARGUMENT, "one finite value");
    let two_clusters =
        Problem { clusters: [Some(B.into()), None], ..Problem::new(Ols, &T, &[&X]) }.fit();
    two_clusters
        .wald(&[&[1.0, 0.0], &[0.0, 1.0]], &[], None)
        .unwrap_err()
        .is(MILLS_ERROR_NOT_IDENTIFIED, &["too few clusters"]);
}

#[test]
fn the_null_model_is_the_fit_of_a_constant_on_the_same_rows() {
    for (estimator, offset) in [Ols, Logit, Probit, Tobit, Truncreg]
        .into_iter()
        .flat_map(|estimator| [(estimator, false), (estimator, true)])
    {
        let problem = simulate::problem(estimator, 2, 30_000, 3).with(|p| {
            p.offset = offset.then(|| p.x[1].iter().map(|x| 0.3 * x * x).collect());
            p.x[0][..50].fill(NAN);
        });
        let (fit, null) = (problem.fit(), problem.rows(50..30_000).with(|p| p.x.clear()).fit());
        let (rank, ratio) = (fit.coef.len() as f64, 2.0 * (fit.loglik - null.loglik));
        close(fit.statistic("loglik_null"), null.loglik, 1e-12);
        close(fit.statistic("aic"), 2.0 * rank - 2.0 * fit.loglik, 1e-14);
        close(fit.statistic("bic"), fit.nobs.ln() * rank - 2.0 * fit.loglik, 1e-14);
        close(fit.lr_test(&null).unwrap()[0], ratio, 1e-12);
        assert_eq!(null.lr_test(&fit).unwrap()[1], 3.0);
        if estimator != Ols {
            close(fit.statistic("pseudo_r2"), 1.0 - fit.loglik / null.loglik, 1e-10);
        }
        // A truncated regression has a Wald test: its null model often has no maximum.
        if ![Ols, Truncreg].contains(&estimator) {
            close(fit.table(mills_fit_tests).get("slopes", "statistic"), ratio, 1e-10);
        }
    }
}

#[test]
fn a_sandwich_turns_the_likelihood_ratios_into_wald_tests() {
    for estimator in [Probit, Tobit, TwoStep, Heckman] {
        let fit =
            Problem { vcov: Some(MILLS_VCOV_ROBUST), ..simulate::problem(estimator, 3, 500, 2) }
                .fit();
        let (tests, wald) = (
            fit.table(mills_fit_tests),
            fit.wald(&[&[1.0, 0.0], &[0.0, 1.0]], &["x1", "x2"], None).unwrap(),
        );
        close(tests.get("slopes", "statistic"), wald[0], 1e-11);
        if estimator == Heckman {
            let (rho, se) = (fit.coef[8], fit.se[8]);
            close(
                tests.get("selection", "statistic"),
                (rho.atanh() * (1.0 - rho * rho) / se).powi(2),
                1e-11,
            );
        }
    }
}

#[test]
fn the_likelihood_ratio_needs_one_sample_and_a_trusted_likelihood() {
    let large = simulate::problem(Probit, 4, 300, 3);
    let small = large.with(|p| p.x.truncate(1));
    let refused = |large: &Problem, small: &Problem, words: &str| {
        large.fit().lr_test(&small.fit()).unwrap_err().is(MILLS_ERROR_ARGUMENT, &[words])
    };
    refused(&large.with(|p| p.x[2][0] = NAN), &small, "299 and 300 observations");
    let ones: Vec<_> = (0..300).filter(|&i| large.y[i] == 1.0).collect();
    refused(
        &large.with(|p| p.x[2][ones[0]] = NAN),
        &small.with(|p| p.x[0][ones[1]] = NAN),
        "equal in size",
    );
    refused(&large.with(|p| p.vcov = Some(MILLS_VCOV_ROBUST)), &small, "robust");
    refused(&large, &small.with(|p| p.estimator = Logit), "different models");
    refused(&large, &large, "equally many");
    refused(&large.with(|p| p.x.remove(0).clear()), &small, "not nested");
    let tobit = simulate::problem(Tobit, 4, 300, 2);
    refused(
        &tobit,
        &tobit.with(|p| (p.y.iter_mut().for_each(|y| *y *= 1.01), p.x.truncate(1)).0),
        "equal in size",
    );
    let twostep = simulate::problem(TwoStep, 4, 300, 2);
    refused(&twostep, &twostep.with(|p| p.x.truncate(1)), "maximum of a likelihood");
}

#[test]
fn the_likelihood_ratio_needs_the_named_columns_of_the_smaller_fit_in_the_larger() {
    for base in crate::faults::each(|own| own.is_likelihood() || matches!(own, Ols | Cox), 600) {
        let on = |cols: &[usize]| {
            base.with(|p| {
                p.x.push(p.x[0].iter().zip(&p.x[2]).map(|(a, b)| a - b).collect());
                p.x = cols.iter().map(|&j| p.x[j].clone()).collect();
                p.x_names =
                    cols.iter().map(|&j| ["age", "size", "city", "gap"][j].into()).collect();
            })
            .fit()
        };
        let large = on(&[2, 0]);
        large.lr_test(&on(&[1])).unwrap_err().is(MILLS_ERROR_ARGUMENT, &["`size` is only in"]);
        for (large, small) in [(&large, on(&[0])), (&on(&[2, 0, 3]), on(&[3]))] {
            close(large.lr_test(&small).unwrap()[0], 2.0 * (large.loglik - small.loglik), 1e-9);
        }
    }
}

#[test]
fn the_odds_ratio_of_a_two_by_two_table_has_woolfs_interval() {
    let cells = [30.0, 10.0, 20.0, 25.0];
    let weights = Some((cells.into(), MILLS_WEIGHTS_FREQUENCY));
    let table =
        Problem { weights, ..Problem::new(Logit, &[0.0, 1.0, 0.0, 1.0], &[&[0.0, 0.0, 1.0, 1.0]]) }
            .fit()
            .table(mills_fit_ratios);
    let se = cells.iter().map(|cell| 1.0 / cell).sum::<f64>().sqrt();
    close(table.get("x1", "estimate"), 3.75, 1e-10);
    close(table.get("x1", "se"), 3.75 * se, 1e-8);
    close(table.get("x1", "lower"), 3.75 * (-1.959_963_984_540_054 * se).exp(), 1e-8);
}
