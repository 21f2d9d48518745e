//! Treatment effects, switching, and the probit with selection.

use crate::after::*;
use crate::harness::{Estimator::*, *};
use crate::simulate;
use crate::textbook::{Row, delta_method};

#[test]
fn average_effects_are_the_means_of_their_rows() {
    let effects = [
        ("difference", "difference", NAN),
        ("ate", "effect", NAN),
        ("att", "effect_treated", 1.0),
        ("atu", "effect_untreated", 0.0),
    ];
    for estimator in [Treatment, TreatmentTwoStep, Switching, SwitchingTwoStep] {
        let weights: Vec<_> = (0..500).map(|i| 1.0 + (i % 4) as f64).collect();
        let whole = simulate::problem(estimator, 1, 500, 2).with(|p| {
            (p.weights, p.offset) = (
                Some((weights.clone(), MILLS_WEIGHTS_PROBABILITY)),
                Some(p.z[2].iter().map(|z| 0.01 * z).collect()),
            );
            (p.x[0][0], p.y[1], p.offset.as_mut().unwrap()[2]) = (NAN, NAN, NAN);
        });
        let (fit, count) = (whole.fit(), if estimator.treats() { 2 } else { 3 });
        let table = fit.table(mills_fit_effects);
        assert_eq!(table.row_names().len(), count);
        for (name, target, group) in
            effects.into_iter().filter(|(name, ..)| table.row_names().contains(&name.to_string()))
        {
            let rows = || (3..500).filter(|&i| group.is_nan() || whole.selected[i] == group);
            let total: f64 = rows().map(|i| weights[i]).sum();
            let (value, se) = delta_method(&fit, |theta| {
                let mean: crate::textbook::Dual = rows()
                    .map(|i| Row::of(&whole, theta, i).target(target) * (weights[i] / total))
                    .sum();
                (mean.re, mean.eps1)
            });
            close(table.get(name, "estimate"), value, 1e-10);
            close(table.get(name, "se"), se, 1e-9);
            if fit.targets().contains(&target.into()) {
                let mut request = Request::new(target);
                request.effect(MILLS_EFFECT_LEVEL);
                close(fit.margins(&whole, &request).unwrap().get("overall", "se"), se, 1e-9);
            }
        }
    }
}

#[test]
fn the_instrumented_treatment_is_two_stages_on_the_fitted_probability() {
    for vcov in [MILLS_VCOV_OIM, MILLS_VCOV_ROBUST] {
        let problem = Problem {
            vcov: Some(vcov),
            small_sample: false,
            ..simulate::problem(TreatmentIv, 1, 600, 2)
        };
        let probit = Problem {
            estimator: Probit,
            y: problem.selected.clone(),
            x: problem.z.clone(),
            selected: Vec::new(),
            z: Vec::new(),
            ..problem.clone()
        };
        let z = vec![probit.fit().values(&probit, "probability")];
        let stages = Problem {
            estimator: Iv,
            endogenous: vec![problem.selected.clone()],
            z,
            ..problem.clone()
        }
        .fit();
        let (fit, probit) = (problem.fit(), probit.fit());
        fit.matches(
            &([stages.coef.clone(), probit.coef].concat(), [stages.se.clone(), probit.se].concat()),
            1e-8,
        );
        let [ours, expected] = [(&fit, "endogeneity"), (&stages, "wu_hausman")]
            .map(|(fit, name)| fit.table(mills_fit_tests).get(name, "p"));
        close(ours, expected, 1e-7);
        let with = |treated: f64| {
            fit.values(&problem.with(|p| p.selected.fill(treated)), "latent_mean")[0]
        };
        close(with(1.0) - with(0.0), fit.coef[3], 1e-10);
    }
}

#[test]
fn the_endogeneity_test_compares_with_separate_fits() {
    for estimator in [Treatment, Switching, Heckprobit] {
        let problem = simulate::problem(estimator, 1, 900, 2);
        let apart = |estimator, rows: &Problem| Problem { estimator, ..rows.clone() }.fit().loglik;
        let group = |value: f64| problem.rows((0..900).filter(|&i| problem.selected[i] == value));
        let outcome = match estimator {
            Treatment => apart(Ols, &problem.with(|p| p.x.push(p.selected.clone()))),
            Switching => apart(Ols, &group(0.0)) + apart(Ols, &group(1.0)),
            _ => apart(Probit, &group(1.0)),
        };
        let indicator =
            apart(Probit, &problem.with(|p| (p.y, p.x) = (p.selected.clone(), p.z.clone())));
        let fit = problem.fit();
        let test = fit.table(mills_fit_tests).rows().pop().unwrap();
        close(test[0], 2.0 * (fit.loglik - outcome - indicator), 1e-7);
        assert_eq!(test[1], if estimator == Switching { 2.0 } else { 1.0 });
    }
}

#[test]
fn each_regime_has_its_own_level_and_its_own_redundant_columns() {
    for estimator in [Switching, SwitchingTwoStep] {
        let base = simulate::problem(estimator, 2, 800, 2);
        let moved = base.with(|p| (0..800).for_each(|i| p.y[i] += 1e5 * p.selected[i]));
        let mut expected = base.fit().estimated();
        expected.0[3] += 1e5;
        moved.fit().matches(&expected, 1e-7);
        let fit = base
            .with(|p| p.x.push((0..800).map(|i| p.selected[i] * (i % 2) as f64).collect()))
            .fit();
        assert_eq!(
            [fit.states()[3], fit.states()[7]],
            [MILLS_STATE_COLLINEAR, MILLS_STATE_ESTIMATED]
        );
    }
}

#[test]
fn start_values_for_both_rho_lead_to_the_maximum() {
    let problem = simulate::problem(Switching, 1, 800, 2);
    let fit = problem.fit();
    let start = [vec![NAN; fit.coef.len() - 2], vec![0.2, -0.6]].concat();
    problem.with(|p| p.start = Some(start)).fit().matches(&fit.estimated(), 1e-6);
}

#[test]
fn rows_that_are_sure_to_be_treated_keep_their_outcome() {
    for estimator in Estimator::those(|estimator| estimator.treats() || estimator.switches()) {
        let problem = simulate::problem(estimator, 1, 600, 2).with(|p| {
            let sure = |value: f64| {
                (0..600).map(|i| f64::from(i < 20 && p.selected[i] == value)).collect()
            };
            p.z.extend([sure(1.0), sure(0.0)]);
        });
        let fit = problem.fit();
        let states = ["z4", "z5"].map(|name| fit.states()[fit.position(name)]);
        assert_eq!(
            (states, fit.nobs),
            ([MILLS_STATE_SEPARATES_UP, MILLS_STATE_SEPARATES_DOWN], 600.0)
        );
        fit.notes(MILLS_NOTE_SEPARATION, &["20 rows"]);
        assert_eq!(fit.values(&problem, "probability_treated")[..20], problem.selected[..20]);
    }
}

#[test]
fn a_dummy_that_predicts_a_selected_outcome_is_its_limit() {
    let base = simulate::problem(Heckprobit, 1, 1500, 2);
    let dummy: Vec<_> = (0..1500).map(|i| f64::from(i < 60 && base.y[i] != 0.0)).collect();
    let fit = base.with(|p| p.x.push(dummy.clone())).fit();
    assert_eq!((fit.states()[3], fit.nobs), (MILLS_STATE_SEPARATES_UP, 1500.0));
    let far =
        base.with(|p| p.offset = Some(dummy.iter().map(|dummy| 30.0 * dummy).collect())).fit();
    fit.matches(&far.estimated(), 1e-6);
    close(fit.loglik, far.loglik, 1e-11);
}

#[test]
fn indicators_and_outcomes_that_do_not_fit_are_named() {
    let [treatment, switching, heckprobit] =
        [Treatment, Switching, Heckprobit].map(|estimator| simulate::problem(estimator, 1, 200, 2));
    for problem in [&treatment, &switching] {
        problem
            .with(|p| p.selected[4] = 2.0)
            .failure()
            .is(MILLS_ERROR_DATA, &["`treated` is 2 in row 5"]);
        problem
            .with(|p| p.selected[4] = INF)
            .failure()
            .is(MILLS_ERROR_DATA, &["`treated` is inf in row 5"]);
        problem
            .with(|p| p.selected.fill(1.0))
            .failure()
            .is(MILLS_ERROR_DATA, &["`treated` is 1 in every row"]);
        problem
            .with(|p| p.selected.truncate(9))
            .failure()
            .is(MILLS_ERROR_ARGUMENT, &["`treated` has 9 rows"]);
        let unknown = problem.without_outcome();
        problem
            .fit()
            .predict(&unknown, &Request::new("observed_mean"))
            .unwrap_err()
            .is(MILLS_ERROR_ARGUMENT, &["`treated` was not given"]);
    }
    treatment
        .with(|p| p.x.push(p.selected.clone()))
        .failure()
        .is(MILLS_ERROR_NOT_IDENTIFIED, &["leave it out"]);
    heckprobit
        .with(|p| p.y.fill(1.0))
        .failure()
        .is(MILLS_ERROR_DATA, &["`y` is 1 in every selected row"]);
    heckprobit.with(|p| p.y.fill(3.0)).failure().is(MILLS_ERROR_DATA, &["`y` is 3 in row"]);
    let junk = heckprobit.with(|p| p.y.iter_mut().filter(|y| y.is_nan()).for_each(|y| *y = -999.0));
    assert_eq!(junk.fit().bits(), heckprobit.fit().bits());
}
