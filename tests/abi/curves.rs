//! Survival curves without a model, and smooth ones with one.

use num_dual::DualNum;

use crate::after::Request;
use crate::files::{case, csv, numbers, problem};
use crate::harness::{Estimator::*, *};
use crate::simulate;
use crate::textbook::{Row, delta_method};
use crate::timed::*;

fn veterans(groups: &str) -> Problem {
    let data = csv("veteran.csv");
    Problem::new(Cox, &data["time"], &[&data[groups]]).ending(&data["event"])
}

#[test]
fn kaplan_meier_curves_and_their_quartiles_are_those_of_r() {
    let heart = problem(&case("cox_heart_entry")).with(|p| p.x.clear());
    let weights = csv("heart.csv")["id"].iter().map(|id| 0.5 + id % 3.0).collect();
    let weighted = heart.with(|p| p.weights = Some((weights, MILLS_WEIGHTS_PROBABILITY)));
    for (name, problem, band) in [
        ("by_treatment", veterans("test"), None),
        ("delayed", heart, Some(MILLS_BAND_LOG)),
        ("weighted", weighted, Some(MILLS_BAND_PLAIN)),
    ] {
        let (reading, expected) = (Reading { band, ..Reading::default() }, from_r(name));
        let table = problem.by_groups(Wanted::Curves, &reading).unwrap();
        for column in
            ["time", "survival", "lower", "upper", "cumhaz", "cumhaz_se", "at_risk", "events"]
        {
            println!("{name} {column}");
            agrees(&table.column(column), &expected[column]);
        }
        let quartiles = problem.by_groups(Wanted::Quantile(0.25), &reading).unwrap().rows();
        agrees(
            &quartiles.iter().flat_map(|row| row[2..].to_vec()).collect::<Vec<_>>(),
            &expected["quartile"],
        );
    }
}

#[test]
fn a_curve_is_read_at_horizons_in_any_order() {
    let problem = Problem::new(Cox, &[2.0, 3.0, 5.0, 6.0], &[]).ending(&[1.0, 0.0, 1.0, 0.0]);
    let problem = problem.with(|p| p.entry = Some(vec![0.0, 0.0, 0.0, 4.0]));
    let table = problem.by_groups(Wanted::Curves, &Reading::at(&[5.0, 1.0, 3.5, 7.0])).unwrap();
    all_close(&table.column("survival"), &[1.0 / 3.0, 1.0, 2.0 / 3.0, NAN], 1e-15);
    assert_eq!(table.column("at_risk"), [2.0, 3.0, 1.0, 0.0]);
    assert_eq!(table.column("events"), [1.0, 0.0, 1.0, 0.0]);
    assert_eq!(table.column("censored"), [0.0, 0.0, 1.0, 1.0]);
    problem
        .by_groups(Wanted::Curves, &Reading::at(&[NAN]))
        .err()
        .unwrap()
        .is(MILLS_ERROR_ARGUMENT, &["horizon 1"]);
}

#[test]
fn without_censoring_the_median_is_the_samples() {
    for (len, median) in [(7, 4.0), (8, 4.5)] {
        let problem = Problem::new(Cox, &X[..len], &[]).ending(&vec![1.0; len]);
        assert_eq!(
            problem.by_groups(Wanted::Quantile(0.5), &Reading::default()).unwrap().get("1", "time"),
            median
        );
    }
    let rare = Problem::new(Cox, &X, &[]).ending(&X.map(|x| f64::from(x == 2.0)));
    assert!(
        rare.by_groups(Wanted::Quantile(0.5), &Reading::default())
            .unwrap()
            .get("1", "time")
            .is_nan()
    );
    rare.by_groups(Wanted::Quantile(50.0), &Reading::default())
        .err()
        .unwrap()
        .is(MILLS_ERROR_ARGUMENT, &["50"]);
}

#[test]
fn the_log_rank_test_is_that_of_r() {
    let by_cell = veterans("celltype").by_groups(Wanted::Logrank, &Reading::default()).unwrap();
    let within = veterans("test").with(|p| p.strata = Some(csv("veteran.csv")["celltype"].clone()));
    let within = within.by_groups(Wanted::Logrank, &Reading::default()).unwrap();
    let mut ours: Vec<_> = by_cell.column("statistic").into_iter().step_by(2).collect();
    ours.push(within.get("logrank", "statistic"));
    all_close(&ours, &numbers(&from_r("logrank")), 1e-10);
    assert_eq!([&by_cell, &within].map(|table| table.get("logrank", "df")), [3.0, 1.0]);
    let alone = veterans("test").with(|p| p.x[0].fill(1.0));
    alone
        .by_groups(Wanted::Logrank, &Reading::default())
        .err()
        .unwrap()
        .is(MILLS_ERROR_DATA, &["two `groups`"]);
}

#[test]
fn without_ties_the_log_rank_test_is_coxs_score_test() {
    let problem = simulate::problem(Cox, 1, 500, 3).with(|p| {
        p.y.iter_mut().enumerate().for_each(|(i, time)| *time += i as f64 / 1000.0);
        p.x.drain(..2);
    });
    let test = problem.by_groups(Wanted::Logrank, &Reading::default()).unwrap();
    close(
        test.get("logrank", "statistic"),
        problem.fit().table(mills_fit_tests).get("score", "statistic"),
        1e-10,
    );
}

#[test]
fn frequency_weights_give_the_curves_and_the_test_of_repeated_rows() {
    let problem = veterans("celltype");
    let weights = (0..137).map(|i| f64::from(i % 4)).collect();
    let weighted = problem.with(|p| p.weights = Some((weights, MILLS_WEIGHTS_FREQUENCY)));
    for wanted in [|| Wanted::Curves, || Wanted::Logrank] {
        let [ours, expected] = [&weighted, &problem.rows((0..137).flat_map(|i| vec![i; i % 4]))]
            .map(|own| own.by_groups(wanted(), &Reading::default()).unwrap().rows().concat());
        all_close(&ours, &expected, 1e-12);
    }
}

#[test]
fn a_failure_time_curve_is_its_formula_with_the_delta_methods_error() {
    for estimator in [Weibull, Exponential, Lognormal, Loglogistic] {
        let problem = simulate::problem(estimator, 1, 300, 2);
        let (fit, row) = (problem.fit(), problem.rows([7]).without_outcome());
        let curve = fit.curves([&problem, &row], None, &Reading::at(&[0.0, 45.0])).unwrap();
        let chance = |from: f64, to: f64| {
            delta_method(&fit, |theta| {
                let own = Row::of(&row, theta, 0);
                let value = own.lifetime(from).0 - own.lifetime(to).0;
                (value.re, value.eps1)
            })
        };
        all_close(&curve.column("survival"), &[1.0, 1.0 - chance(0.0, 45.0).0], 1e-12);
        all_close(&curve.column("se"), &[0.0, chance(0.0, 45.0).1], 1e-9);
        let mut request = Request::new("probability_in_range");
        mills_options_set_range(Some(&mut request.options), 20.0, 45.0);
        all_close(
            &fit.predict(&row, &request).unwrap().concat(),
            &<[f64; 2]>::from(chance(20.0, 45.0)),
            1e-9,
        );

        let median =
            fit.curves([&problem, &row], Some(0.5), &Reading::default()).unwrap().rows().remove(0);
        close(median[2], fit.values(&row, "median")[0], 1e-12);
        assert!(median[3] < median[2] && median[2] < median[4]);
        fit.curves([&problem, &row], None, &Reading::default())
            .err()
            .unwrap()
            .is(MILLS_ERROR_OPTION, &["`horizons`"]);
        let sign = fit.concordance(&problem)[0]
            - simulate::problem(Cox, 1, 300, 2)
                .fit()
                .concordance(&Problem { estimator: Cox, ..problem })[0];
        assert!(sign.abs() < 0.01);
    }
}

#[test]
fn a_formula_for_a_baseline_without_columns_is_a_failure_time_model() {
    for (estimator, baseline, seed) in [
        (Weibull, MILLS_BASELINE_WEIBULL, 1),
        (Weibull, MILLS_BASELINE_WEIBULL, 2),
        (Exponential, MILLS_BASELINE_CONSTANT, 1),
    ] {
        let reading = Reading::at(&[5.0, 60.0, 400.0]);
        let [model, cox] =
            [estimator, Cox].map(|own| simulate::problem(own, seed, 400, 1).with(|p| p.x.clear()));
        let ours = cox.fit().baseline(
            &cox,
            None,
            &Reading { baseline: Some(baseline), ..reading.clone() },
        );
        let (fit, formula) = (model.fit(), cox.fit().formula(&cox, baseline).unwrap());
        all_close(
            &ours.unwrap().rows().concat(),
            &fit.baseline(&model, None, &reading).unwrap().rows().concat(),
            1e-7,
        );
        let shape = fit.coef.get(1).map_or(1.0, |sigma| sigma.recip());
        close(formula.get("a", "estimate"), (-fit.coef[0] * shape).exp(), 1e-7);
        close(formula.get("alpha", "se"), fit.se.get(1).map_or(NAN, |se| se * shape * shape), 1e-7);
    }
}

#[test]
fn a_gompertz_baseline_solves_its_equations_and_carries_the_coefficients_error() {
    let problem = problem(&case("cox_heart_entry"));
    let (fit, entry) = (problem.fit(), problem.entry.clone().unwrap());
    let formula = |coef: &[f64]| {
        let held = problem.with(|p| (p.start, p.max_iterations) = (Some(coef.into()), Some(0)));
        held.fit().formula(&problem, MILLS_BASELINE_GOMPERTZ).unwrap().column("estimate")
    };
    let loglik = |i: usize, j: usize| {
        let [a, alpha] = crate::textbook::seeded(&formula(&fit.coef), i, j)[..] else { panic!() };
        let row = |k: usize| {
            let risk =
                a * problem.x.iter().zip(&fit.coef).map(|(x, b)| x[k] * b).sum::<f64>().exp();
            let exposure = ((alpha * problem.y[k]).exp() - (alpha * entry[k]).exp()) / alpha;
            (risk.ln() + alpha * problem.y[k]) * problem.event[k] - risk * exposure
        };
        (0..entry.len()).map(row).sum::<crate::textbook::Dual>()
    };
    let held = nalgebra::Matrix2::from_fn(|i, j| -loglik(i, j).eps1eps2).try_inverse().unwrap();
    let se = fit.formula(&problem, MILLS_BASELINE_GOMPERTZ).unwrap().column("se");
    for k in 0..2 {
        assert!((loglik(k, k).eps1 * held[(k, k)].sqrt()).abs() < 1e-7);
        let (_, carried) = delta_method(&fit, |theta| {
            let moved = |step: f64| {
                formula(&theta.iter().map(|own| own.re + step * own.eps1).collect::<Vec<_>>())[k]
            };
            (0.0, (moved(1e-5) - moved(-1e-5)) / 2e-5)
        });
        close(se[k], (held[(k, k)] + carried * carried).sqrt(), 1e-5);
    }
    let reading = Reading { baseline: Some(MILLS_BASELINE_GOMPERTZ), ..Reading::at(&[5000.0]) };
    let [a, alpha] = formula(&fit.coef)[..] else { panic!() };
    close(
        fit.baseline(&problem, None, &reading).unwrap().get("1", "cumhaz"),
        a * (alpha * 5000.0).exp_m1() / alpha,
        1e-10,
    );
}

#[test]
fn a_row_has_a_curve_in_its_own_stratum_or_in_each() {
    let problem = problem(&case("cox_veteran_strata_robust"));
    let (fit, reading) = (problem.fit(), Reading::at(&[50.0]));
    let profiles = problem.profiles(&[&[1.0, 60.0, 50.0, 0.0], &[1.0, NAN, 50.0, 0.0]]);
    let all = fit.curves([&problem, &profiles], None, &reading).unwrap();
    let (labels, survival) = (all.column("stratum"), all.column("survival"));
    assert!(labels.len() == 8 && survival[4..].iter().all(|own| own.is_nan()));
    let own = |label: f64| {
        fit.curves(
            [&problem, &profiles.with(|p| p.strata = Some(vec![label, NAN]))],
            None,
            &reading,
        )
    };
    all_close(&own(labels[2]).unwrap().column("survival"), &[survival[2], NAN], 0.0);
    own(9.5).err().unwrap().is(MILLS_ERROR_DATA, &["`strata` is 9.5 in row 1"]);
}

#[test]
fn a_smooth_curve_starts_at_the_earliest_entry() {
    let problem = simulate::problem(Cox, 2, 300, 1);
    let dated = problem.with(|p| {
        (p.y, p.entry) = (p.y.iter().map(|y| y + 19_000.0).collect(), Some(vec![19_000.0; 300]))
    });
    for baseline in [MILLS_BASELINE_CONSTANT, MILLS_BASELINE_GOMPERTZ] {
        let [ours, expected] = [(&dated, 19_040.0), (&problem, 40.0)].map(|(own, time)| {
            let reading = Reading { baseline: Some(baseline), ..Reading::at(&[time]) };
            own.fit().baseline(own, None, &reading).unwrap().rows().concat()
        });
        all_close(&ours[3..], &expected[3..], 1e-9);
    }
}

#[test]
fn times_that_were_float32_are_read_at_their_own_horizons() {
    let times = [1.1, 2.2, 3.3, 4.4];
    let problem =
        Problem::new(Cox, &times.map(|time| f64::from(time as f32)), &[]).ending(&[1.0; 4]);
    let table = problem.by_groups(Wanted::Curves, &Reading::at(&times)).unwrap();
    all_close(&table.column("survival"), &[0.75, 0.5, 0.25, 0.0], 1e-15);
    assert_eq!(table.column("at_risk"), [4.0, 3.0, 2.0, 1.0]);
}
