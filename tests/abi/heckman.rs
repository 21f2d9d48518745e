//! Selection models: several maxima, boundaries, and cells that are not observed.

use crate::files::{case, number, numbers, problem};
use crate::harness::{Estimator::*, *};
use crate::simulate::{self, Draw};

fn tiny(estimator: Estimator) -> Problem {
    Problem::new(estimator, &[NAN, NAN, 9.0, NAN, 6.0, NAN, 3.0, 2.0], &[]).selecting(&B, &[&X])
}

#[test]
fn the_lower_maximum_is_noted_and_start_values_reach_it() {
    let case = case("heckman_mroz_greene_ml");
    let (problem, other) = (problem(&case), &case["expected"]["other_maxima"][0]);
    let expected = (numbers(&other["coef"]), numbers(&other["se"]));
    let fit = problem.fit();
    fit.notes(MILLS_NOTE_OTHER_MAXIMUM, &["rho = -0.131959", "-1581.258", "start values"]);

    let mut row = fit.table(mills_fit_maxima).rows().swap_remove(1);
    close(row.pop().unwrap(), number(&other["loglik"]), 1e-10);
    let only_rho = |rho: f64| [vec![NAN; 12], vec![rho]].concat();
    for start in [row, only_rho(-0.13), only_rho(0.0), only_rho(-0.95)] {
        problem.with(|p| p.start = Some(start)).fit().matches(&expected, 1e-6);
    }
    problem.with(|p| p.start = Some(only_rho(0.5))).fit().matches(&fit.estimated(), 1e-6);
}

#[test]
fn the_profile_has_a_default_grid_and_refuses_the_boundary() {
    let default = tiny(Heckman).profile(None).unwrap().rows();
    assert!(default.len() == 141 && default.iter().all(|row| row[1].is_finite()));
    tiny(Heckman).profile(Some(&[1.0])).err().unwrap().is(MILLS_ERROR_ARGUMENT, &["rho is 1"]);
}

#[test]
fn the_likelihood_ratio_test_compares_with_separate_fits() {
    let problem = simulate::problem(Heckman, 1, 800, 3);
    let probit =
        problem.with(|p| (p.estimator, p.y, p.x) = (Probit, p.selected.clone(), p.z.clone())).fit();
    let separate = probit.loglik + problem.with(|p| p.estimator = Ols).fit().loglik;
    let fit = problem.fit();
    let tests = fit.table(mills_fit_tests);
    let statistic = 2.0 * (fit.loglik - separate);
    close(tests.get("selection", "statistic"), statistic, 1e-9);
    close(tests.get("selection", "p"), libm::erfc((statistic / 2.0).sqrt()), 1e-8);
}

#[test]
fn rho_running_to_the_boundary_suggests_two_steps() {
    tiny(Heckman).failure().is(MILLS_ERROR_NO_MAXIMUM, &["rho runs to +1", "two-step"]);
}

#[test]
fn a_two_step_rho_beyond_one_is_reported_and_bounded() {
    let fit = tiny(TwoStep).fit();
    printed(fit.coef[3], 7.033806);
    printed(fit.statistic("raw_sigma"), 4.984634);
    printed(fit.statistic("raw_rho"), 1.411098);
    assert_eq!([fit.statistic("rho"), fit.statistic("sigma")], [1.0, fit.coef[3]]);
    fit.notes(MILLS_NOTE_RHO_OUT_OF_RANGE, &["1.411098", "4.984634"]);
    close(
        fit.table(mills_fit_tests).get("selection", "statistic"),
        (fit.coef[3] / fit.se[3]).powi(2),
        1e-12,
    );
}

#[test]
fn no_small_sample_hides_a_maximum_from_the_search() {
    let (mut boundaries, mut failures) = (0, 0);
    for seed in 0..150 {
        let mut problem = simulate::problem(Heckman, seed, 60, 1);
        if seed % 2 == 0 {
            problem.y.iter_mut().for_each(|y| *y = (0.5 * *y).exp());
        }
        let profile: Vec<_> =
            problem.profile(None).unwrap().rows().iter().map(|row| row[1]).collect();
        let peaks = profile.windows(3).filter(|three| three[1] > three[0].max(three[2]) + 1e-4);
        let highest = peaks.map(|three| three[1]).fold(-INF, f64::max);
        match problem.run() {
            Ok(fit) => {
                assert!(fit.loglik >= highest - 1e-6, "seed {seed}");
                let higher = profile[0].max(profile[140]) - fit.loglik;
                let noted = fit.note(MILLS_NOTE_BOUNDARY_HIGHER).is_some();
                assert!(noted == (higher > 0.0) || higher.abs() < 0.01, "seed {seed}");
                boundaries += usize::from(noted);
            }
            Err(failure) => {
                failure.is(MILLS_ERROR_NO_MAXIMUM, &[]);
                assert_eq!(highest, -INF, "seed {seed}");
                failures += 1;
            }
        }
    }
    assert!(boundaries > 0 && failures > 0);
}

#[test]
fn a_large_sample_has_the_maxima_of_the_small_one_that_it_repeats() {
    let small = problem(&case("heckman_mroz_greene_ml"));
    let (fit, mut expected) =
        (small.rows((0..753 * 100).map(|i| i / 100)).fit(), small.fit().estimated());
    expected.1.iter_mut().for_each(|se| *se /= 10.0);
    fit.matches(&expected, 1e-6);
}

#[test]
fn unselected_cells_are_never_read() {
    for estimator in Estimator::those(Estimator::selects) {
        let base = simulate::problem(estimator, 2, 700, 3);
        let expected = base.fit();
        assert_eq!(expected.statistic("selected") + expected.statistic("unselected"), 700.0);
        for filler in [NAN, -999.0, 1e300, INF] {
            let filled = base.with(|p| {
                for column in [&mut p.y].into_iter().chain(&mut p.x) {
                    (0..700).filter(|&i| base.selected[i] == 0.0).for_each(|i| column[i] = filler);
                }
            });
            assert_eq!(filled.fit().bits(), expected.bits());
        }
    }
}

#[test]
fn no_exclusion_restriction_fits_with_the_inflation_of_the_mills_ratio() {
    use mills::ffi::normal::mills_inverse_mills;
    for estimator in [TwoStep, Heckman] {
        let base = simulate::problem(estimator, 3, 2000, 2);
        assert!(base.fit().note(MILLS_NOTE_NO_EXCLUSION).is_none());
        let problem = base.with(|p| p.x = p.z.clone());
        let gamma = problem.with(|p| (p.estimator, p.y) = (Probit, p.selected.clone())).fit().coef;
        let mills = |i: usize| {
            mills_inverse_mills(gamma[0] + (0..3).map(|j| gamma[j + 1] * base.z[j][i]).sum::<f64>())
        };
        let on_x = problem.with(|p| {
            (p.estimator, p.y) = (Ols, (0..2000).map(|i| mills(i) + 0.0 * p.y[i]).collect())
        });
        let fit = problem.fit();
        fit.notes(MILLS_NOTE_NO_EXCLUSION, &["variance inflation"]);
        close(fit.statistic("mills_vif"), 1.0 / (1.0 - on_x.fit().statistic("r2")), 1e-7);
    }
}

#[test]
fn a_mills_ratio_that_x_spans_is_not_identified() {
    let mut draw = Draw::new(1);
    let dummy: Vec<_> = (0..300).map(|_| f64::from(draw.uniform() < 0.5)).collect();
    let problem = simulate::problem(TwoStep, 4, 300, 1)
        .with(|p| (p.x, p.z) = (vec![dummy.clone()], vec![dummy]));
    problem.failure().is(MILLS_ERROR_NOT_IDENTIFIED, &["Mills ratio"]);
}

#[test]
fn degenerate_outcomes_and_selection_are_named() {
    let exact = simulate::problem(TwoStep, 6, 300, 1)
        .with(|p| p.y = p.x[0].iter().map(|x| 1.0 + 0.1 * x).collect());
    exact.fit().notes(MILLS_NOTE_EXACT_FIT, &["exactly"]);
    exact.with(|p| p.estimator = Heckman).failure().is(MILLS_ERROR_NO_MAXIMUM, &["exactly"]);
    tiny(Heckman)
        .with(|p| p.y.fill(NAN))
        .failure()
        .is(MILLS_ERROR_DATA, &["4 rows with missing values"]);
    tiny(Heckman).with(|p| p.z.clear()).failure().is(MILLS_ERROR_NOT_IDENTIFIED, &["Mills ratio"]);
}
