//! Processes that each hold some rows get the path that one process gets from them all.

use std::ops::Range;

use crate::harness::{Estimator::*, *};
use crate::net::*;
use crate::ranks::{cut, splits};
use crate::simulate;

#[track_caller]
fn agrees(net: &Net, problem: &Problem, shares: &[Range<usize>]) {
    let problem = problem.stratified(shares).with(|p| p.tolerance = Some(1e-11));
    let saved = problem.shared(shares, |own| {
        let folds = net.folds.as_ref().map(|folds| folds[shares[own.number()].clone()].into());
        Net { folds, ..net.clone() }.path(&own).text(mills_path_save).unwrap()
    });
    assert!(saved.iter().all(|own| *own == saved[0]));
    let (ours, whole) = (Path::load(&saved[0]).unwrap(), net.path(&problem));
    all_close(&ours.lambdas(), &whole.lambdas(), 1e-10);
    all_close(&ours.all(), &whole.all(), 1e-7);
    all_close(&ours.steps().rows().concat(), &whole.steps().rows().concat(), 1e-7);
    assert_eq!(ours.statistic("nobs"), whole.statistic("nobs"));
}

fn short(alpha: f64) -> Net {
    Net { grid: Some((8, 0.02)), ..Net::new(alpha) }
}

#[test]
fn every_family_has_the_path_of_one_process() {
    for (estimator, sparse) in PENALISED.into_iter().flat_map(|own| [(own, false), (own, true)]) {
        let problem = simulate::problem(estimator, 1, 600, 14);
        for shares in splits(600) {
            agrees(&Net { sparse, ..short(0.7) }, &problem.sorted_by(&problem.y), &shares);
        }
        // The dummy is full on the last rank and absent from the others.
        agrees(
            &Net { sparse, ..short(1.0) },
            &problem.sorted_by(&problem.x[2]),
            &cut(&[0, 9, 550, 600]),
        );
    }
}

#[test]
fn weights_offsets_and_missing_values_count_as_in_one_process() {
    let settings: [&dyn Fn(&mut Problem); 4] = [
        &|p| p.weights = Some(((0..400).map(f64::from).collect(), MILLS_WEIGHTS_FREQUENCY)),
        &|p| p.offset = (p.estimator != Mlogit).then(|| p.x[0].clone()),
        &|p| (p.x[3][0], p.x[1][399], p.layout) = (NAN, NAN, Layout::RowMajor),
        &|p| p.intercept = p.estimator == Cox,
    ];
    for (estimator, sparse) in PENALISED.into_iter().flat_map(|own| [(own, false), (own, true)]) {
        for setting in settings {
            let problem = simulate::problem(estimator, 2, 400, 5).with(setting);
            agrees(&Net { sparse, ..short(0.5) }, &problem, &splits(400)[2]);
        }
    }
}

#[test]
fn more_sparse_columns_than_one_process_would_square_give_its_path() {
    let net = Net { sparse: true, ..short(0.0) };
    agrees(&net, &simulate::problem(Logit, 3, 500, 130), &splits(500)[1]);
}

#[test]
fn cross_validation_has_the_folds_and_scores_of_one_process() {
    // Most ranks lack most of these folds.
    let labels = Some((0..400).map(|row| f64::from(row / 110) - 0.5).collect());
    let measures = [
        (Ols, MILLS_MEASURE_DEVIANCE),
        (Logit, MILLS_MEASURE_MISCLASSIFICATION),
        (Poisson, MILLS_MEASURE_SQUARED_ERROR),
        (Mlogit, MILLS_MEASURE_DEVIANCE),
        (Cox, MILLS_MEASURE_DEVIANCE),
        (Cox, MILLS_MEASURE_CONCORDANCE),
    ];
    for (estimator, measure) in measures {
        let problem = simulate::problem(estimator, 4, 400, 4).with(|p| p.y[70] = NAN);
        let net = Net { measure: Some(measure), ..short(1.0) };
        agrees(
            &Net { folds: labels.clone(), sparse: true, ..net.clone() },
            &problem,
            &splits(400)[2],
        );
        agrees(&Net { random_folds: (3, 7), ..net }, &problem, &splits(400)[2]);
    }
}

#[test]
fn what_a_path_cannot_do_is_named_on_every_rank() {
    let (problem, shares) = (simulate::problem(Logit, 5, 200, 3), cut(&[0, 80, 200]));
    let by_area = Net { random_folds: (3, 1), measure: Some(MILLS_MEASURE_AUC), ..short(1.0) };
    problem
        .common_failure(&shares, |own| by_area.run(&own))
        .is(MILLS_ERROR_OPTION, &["AUC", "`processes`"]);
    for (step, words) in [(0.5, "disagree on `alpha`"), (2.0, "`alpha` is 2")] {
        problem
            .common_failure(&shares, |own| short(step * own.number() as f64).run(&own))
            .is(MILLS_ERROR_ARGUMENT, &["rank 1", words]);
    }
    problem
        .common_failure(&shares, |own| short(1.0).run(&own.with(|p| p.x.truncate(2 + p.number()))))
        .is(MILLS_ERROR_ARGUMENT, &["columns of `x`"]);
    problem
        .with(|p| p.x[1][100] = INF)
        .common_failure(&shares, |own| short(1.0).run(&own))
        .is(MILLS_ERROR_DATA, &["rank 1", "`x2`", "row 21 "]);
    simulate::problem(Cox, 5, 200, 3)
        .common_failure(&shares, |own| short(1.0).run(&own))
        .is(MILLS_ERROR_OPTION, &["`strata`"]);
    simulate::problem(Ols, 5, 20, 3100)
        .common_failure(&cut(&[0, 8, 20]), |own| short(0.0).run(&own))
        .is(MILLS_ERROR_TOO_LARGE, &["3000", "`processes`"]);
}
