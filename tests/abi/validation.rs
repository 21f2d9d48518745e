//! Cross-validation of a path.

use crate::files::{csv, number, numbers, path_cases, problem};
use crate::harness::{Estimator::*, *};
use crate::net::*;
use crate::paths::exact;
use crate::roc::area;
use crate::simulate;

#[test]
fn the_reference_scores_and_choices_agree_dense_or_sparse() {
    let cases: Vec<_> = path_cases("enet")
        .into_iter()
        .filter(|case| case["expected"].get("cv").is_some())
        .collect();
    assert_eq!(cases.len(), 5);
    for (case, sparse) in cases.iter().flat_map(|case| [(case, false), (case, true)]) {
        println!("{}", case["id"]);
        let (expected, folds) =
            (&case["expected"]["cv"], csv(case["data"].as_str().unwrap()).remove("fold"));
        let net = Net { folds, sparse, ..Net::new(number(&case["args"]["alpha"])) };
        let path = net.at(&numbers(&case["expected"]["lambda"])).path(&exact(problem(case)));
        all_close(&path.steps().column("cv"), &numbers(&expected["cvm"]), 1e-6);
        all_close(&path.steps().column("cv_se"), &numbers(&expected["cvsd"]), 1e-5);
        for end in ["min", "1se"] {
            assert_eq!(
                path.statistic(&format!("step_{end}")),
                number(&expected[format!("position_{end}")])
            );
            assert_eq!(
                path.statistic(&format!("lambda_{end}")),
                number(&expected[format!("lambda_{end}")])
            );
        }
    }
}

#[test]
fn each_measure_scores_the_rows_that_a_path_did_not_see() {
    for (estimator, measure) in [
        (Poisson, MILLS_MEASURE_SQUARED_ERROR),
        (Logit, MILLS_MEASURE_SQUARED_ERROR),
        (Logit, MILLS_MEASURE_MISCLASSIFICATION),
        (Mlogit, MILLS_MEASURE_MISCLASSIFICATION),
        (Logit, MILLS_MEASURE_AUC),
        (Cox, MILLS_MEASURE_CONCORDANCE),
    ] {
        let (problem, net) =
            (exact(simulate::problem(estimator, 2, 300, 5)), Net::new(1.0).at(&[9.0, 0.02]));
        let score = |fold: usize| {
            let (held, path) = (
                problem.rows((fold..300).step_by(3)),
                net.path(&problem.rows((0..300).filter(|i| i % 3 != fold))),
            );
            let (means, classes) = (path.predict(&held, 0.02).unwrap(), path.classes());
            let each = held.y.iter().zip(means.chunks(classes.len().max(1)));
            let likeliest =
                |own: &[f64]| classes[(0..3).max_by(|&a, &b| own[a].total_cmp(&own[b])).unwrap()];
            let total: f64 = match (measure, estimator) {
                (MILLS_MEASURE_AUC, _) => 100.0 * area(&held.y, &means),
                (_, Cox) => {
                    let scored = held.with(|p| {
                        (p.x, p.offset) =
                            (Vec::new(), Some(means.iter().map(|own| own.ln()).collect()))
                    });
                    100.0 * scored.fit().concordance(&scored)[0]
                }
                (MILLS_MEASURE_SQUARED_ERROR, _) => each
                    .map(|(y, own)| {
                        (y - own[0]).powi(2) * if estimator == Logit { 2.0 } else { 1.0 }
                    })
                    .sum(),
                (_, Logit) => each.map(|(y, own)| (y - own[0].round()).abs()).sum(),
                _ => each.map(|(y, own)| f64::from(*y != likeliest(own))).sum(),
            };
            total / 300.0
        };
        let folds = Some((0..300).map(|i| f64::from(i % 3) - 0.5).collect());
        let path = Net { folds, measure: Some(measure), ..net.clone() }.path(&problem);
        close(path.steps().get("2", "cv"), (0..3).map(score).sum(), 1e-8);
        let (scores, is_gain) = (path.steps().column("cv"), measure >= MILLS_MEASURE_AUC);
        let second_wins = if is_gain { scores[1] > scores[0] } else { scores[1] < scores[0] };
        assert_eq!(path.statistic("step_min"), f64::from(second_wins));
    }
}

#[test]
fn a_seed_fixes_the_folds_whatever_the_threads() {
    let problem = simulate::problem(Logit, 1, 3000, 12);
    let scores = |seed: u64, threads: usize| {
        Net { random_folds: (20, seed), ..Net::new(1.0) }
            .path(&problem.with(|p| p.threads = threads))
            .steps()
            .column("cv_se")
    };
    assert!(scores(1, 1) == scores(1, 4) && scores(1, 1) != scores(2, 1));
}

#[test]
fn a_fold_that_leaves_a_constant_outcome_gives_no_nan() {
    let (y, folds) =
        ([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0], vec![1.0, 2.0, 1.0, 2.0, 1.0, 3.0, 3.0, 3.0]);
    for estimator in PENALISED {
        let mut problem =
            Problem::new(estimator, &y, &[&T, &[0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0]]);
        if estimator == Cox {
            (problem.y, problem.event) = (vec![8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 1.0, 2.0], y.into());
        }
        let path = Net { folds: Some(folds.clone()), ..Net::new(0.5) }.path(&problem);
        assert!(
            path.steps().rows().concat().iter().all(|own| own.is_finite()),
            "{}",
            path.summary()
        );
    }
}

#[test]
fn a_measure_or_folds_that_cannot_apply_are_named() {
    let (problem, net) =
        (Problem::new(Ols, &T, &[&X]), Net { folds: Some(B.into()), ..Net::new(1.0) });
    Net { measure: Some(MILLS_MEASURE_AUC), ..net.clone() }
        .failure(&problem)
        .is(MILLS_ERROR_OPTION, &["AUC"]);
    Net { folds: Some(vec![1.0; 8]), ..net.clone() }
        .failure(&problem)
        .is(MILLS_ERROR_ARGUMENT, &["two folds"]);
    Net { folds: Some(vec![NAN; 8]), ..net.clone() }
        .failure(&problem)
        .is(MILLS_ERROR_DATA, &["row 1"]);
    Net { random_folds: (2, 0), ..net }.failure(&problem).is(MILLS_ERROR_OPTION, &["both set"]);
    Net::new(1.0)
        .path(&problem)
        .text(mills_path_validation_svg)
        .unwrap_err()
        .is(MILLS_ERROR_ARGUMENT, &["not cross-validated"]);
}
