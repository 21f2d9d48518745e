//! Processes that each hold some rows get the fit that one process gets from them all.

use std::ops::Range;

use num_dual::DualNum;
use proptest::prelude::*;

use crate::after::load;
use crate::harness::Estimator::{self, *};
use crate::harness::*;
use crate::likelihoods::mle;
use crate::ranks::{cut, splits};
use crate::simulate::{self, Draw};
use crate::textbook::Dual;

/// Every rank's fit has the same bits, and is the `whole` one to 1e-8 standard errors.
#[track_caller]
fn same_fit(saved: &[String], whole: &Fitted) {
    assert!(saved.iter().all(|own| *own == saved[0]));
    let fit = load(saved[0].as_bytes()).unwrap();
    fit.matches(&whole.estimated(), 1e-8);
    assert_eq!((fit.names(), fit.states(), fit.nobs), (whole.names(), whole.states(), whole.nobs));
    assert!((0..20).all(|code| fit.note(code) == whole.note(code)), "{}", fit.summary());
    for table in [mills_fit_statistics, mills_fit_tests] {
        let (ours, theirs) = (fit.table(table), whole.table(table));
        assert_eq!(ours.row_names(), theirs.row_names());
        for (name, (a, b)) in ours.row_names().iter().zip(ours.rows().iter().zip(theirs.rows())) {
            let is_same = a[0] == b[0] || (a[0].is_nan() && b[0].is_nan());
            let is_near = (a[0] - b[0]).abs() <= 1e-7 * b[0].abs().max(1.0);
            assert!(is_same || is_near || name == "iterations", "{name}: {a:?} is not {b:?}");
        }
    }
}

/// The ranks get the fit of one process, or its failure.
#[track_caller]
fn agrees(problem: &Problem, shares: &[Range<usize>]) {
    let problem = problem.stratified(shares);
    match problem.run() {
        Ok(whole) => same_fit(&problem.shared(shares, |own| own.fit().save()), &whole),
        Err(failure) => assert_eq!(problem.common_failure(shares, |own| own.run()), failure),
    }
}

#[track_caller]
fn always_agrees(problem: &Problem) {
    splits(problem.y.len()).iter().for_each(|shares| agrees(problem, shares));
}

fn column(rows: usize, value: impl Fn(usize) -> usize) -> Vec<f64> {
    (0..rows).map(|row| value(row) as f64).collect()
}

#[test]
fn one_two_and_five_ranks_give_the_fit_of_one_process() {
    for estimator in Estimator::ALL {
        let problem = simulate::problem(estimator, 1, 1500, 3);
        problem.fit();
        // Sorted by the outcome, a rank lacks a class, a regime, or any uncensored row.
        for problem in [problem.sorted_by(&problem.y), problem.sorted_by(&problem.x[2]), problem] {
            always_agrees(&problem);
        }
    }
}

#[test]
fn so_do_samples_large_enough_for_pilots() {
    for estimator in Estimator::ALL {
        let problem = simulate::problem(estimator, 2, 70_000, 3);
        let [_, halves, uneven] = splits(70_000);
        agrees(&problem.sorted_by(&problem.y), &halves);
        agrees(&problem, &uneven);
    }
}

#[test]
fn so_do_wide_fits_whose_sums_travel_in_pieces() {
    agrees(&simulate::problem(Ols, 2, 900, 300), &cut(&[0, 100, 900]));
}

#[test]
fn three_hundred_ranks_share_a_fit_or_a_failure() {
    let shares = cut(&Vec::from_iter((0..=300).map(|rank| 2 * rank)));
    let problem = simulate::problem(Ols, 2, 600, 2);
    agrees(&problem, &shares);
    let failure = problem.with(|p| p.y[581..].fill(INF)).common_failure(&shares, |own| own.run());
    failure.is(MILLS_ERROR_DATA, &["rank 290: ", "row 2 "]);
}

#[test]
fn what_a_pilot_misses_on_one_rank_counts_on_all() {
    for estimator in [Logit, Tobit, Mlogit, Cox] {
        for value in [NAN, -1e4] {
            let problem = simulate::problem(estimator, 3, 70_000, 9).with(|p| {
                (p.x[0][35_777], p.layout) = (value, Layout::RowMajor);
            });
            agrees(&problem, &cut(&[0, 20_003, 41_237, 70_000]));
        }
    }
}

#[test]
fn weights_offsets_missing_rows_and_covariances_are_those_of_the_whole_sample() {
    const ROWS: usize = 900;
    let settings: [&dyn Fn(&mut Problem); 7] = [
        &|p| p.weights = Some((column(ROWS, |i| i / 300), MILLS_WEIGHTS_FREQUENCY)),
        &|p| p.weights = Some((column(ROWS, |i| 1 + i), MILLS_WEIGHTS_ANALYTIC)),
        &|p| p.weights = Some((column(ROWS, |i| 1 + i % 7), MILLS_WEIGHTS_PROBABILITY)),
        &|p| (p.offset, p.vcov) = (Some(p.x[0].clone()), Some(MILLS_VCOV_ROBUST)),
        &|p| p.vcov = Some(MILLS_VCOV_OPG),
        &|p| (p.intercept, p.small_sample) = (false, false),
        &|p| p.x[1][..130].fill(NAN),
    ];
    for estimator in Estimator::ALL {
        for setting in settings {
            agrees(&simulate::problem(estimator, 4, ROWS, 3).with(setting), &splits(ROWS)[2]);
        }
    }
}

#[test]
fn clusters_may_span_ranks() {
    const ROWS: usize = 900;
    let labels = [
        [Some(column(ROWS, |i| i % 37)), None],
        [Some(column(ROWS, |i| i / 11)), None],
        [Some(column(ROWS, |i| (i * i % 401) << 30)), Some(column(ROWS, |i| i / 40))],
        [Some(vec![-0.5; ROWS]), None],
    ];
    for estimator in Estimator::ALL {
        for clusters in &labels {
            let problem = simulate::problem(estimator, 5, ROWS, 2);
            agrees(&problem.with(|p| p.clusters = clusters.clone()), &splits(ROWS)[2]);
        }
    }
}

#[test]
fn many_clusters_travel_in_batches_and_sorted_ones_not_at_all() {
    const ROWS: usize = 60_000;
    let (problem, shares) = (simulate::problem(Ols, 6, ROWS, 9), cut(&[0, 25_001, 41_000, ROWS]));
    let sent = |labels: Vec<f64>| {
        let problem = problem.with(|p| p.clusters[0] = Some(labels));
        agrees(&problem, &shares);
        problem.shared(&shares, |own| (own.fit(), own.rank.unwrap().traffic()[1]).1)[0]
    };
    assert!(sent(column(ROWS, |i| i * 7919 % 21_001)) > 21_001 * 10);
    assert!(sent(column(ROWS, |i| i / 3)) < 10_000);
}

#[test]
fn collinearity_and_separation_are_judged_on_all_the_rows() {
    const ROWS: usize = 700;
    for estimator in Estimator::ALL {
        let base = simulate::problem(estimator, 7, ROWS, 2);
        let y = |i: usize| if estimator.is_timed() { base.event[i] } else { base.y[i] };
        let least = (0..ROWS).map(y).fold(INF, f64::min);
        let extras = [
            // It is constant on each half, and yet no combination of the others.
            column(ROWS, |i| 2 * i / ROWS),
            base.x[0].iter().map(|x| 2.0 * x + 1e3).collect(),
            base.x[0].iter().map(|x| f64::from((x / 3.0) as f32)).collect(),
            column(ROWS, |i| usize::from(y(i) == least && i > 500)),
            column(ROWS, |i| usize::from(y(i) == least && i % 4 == 0)),
            // Only the first rank shows that this does not separate.
            column(ROWS, |i| usize::from(i < 3 || (y(i) == least && i > 500))),
            column(ROWS, |i| 1_700_000_000_000 + 1000 * i),
        ];
        for extra in extras {
            let problem = base.with(|p| p.x.push(extra));
            splits(ROWS)[1..].iter().for_each(|shares| agrees(&problem, shares));
        }
    }
}

#[test]
fn data_without_a_fit_give_the_message_of_one_process() {
    let (x, classes) = (Draw::new(8).normals(600), column(600, |i| i / 2));
    let signs: Vec<_> = x.iter().map(|x| f64::from(*x > 0.0)).collect();
    let problems = [
        Problem::new(Probit, &signs, &[&classes, &x]),
        Problem::new(Ologit, &signs, &[&classes, &x]),
        Problem::new(Logit, &[1.0; 600], &[&x]),
        Problem::new(Ols, &[NAN; 600], &[&x]),
        Problem::new(Cox, &x, &[&classes, &x]).ending(&[1.0; 600]),
        Problem::new(Mlogit, &classes, &[&x]),
    ];
    for problem in problems {
        problem.failure();
        agrees(&problem, &cut(&[0, 0, 200, 600]));
    }
    agrees(&Problem::new(Tobit, &[], &[&[]]), &cut(&[0, 0, 0]));
}

#[test]
fn a_large_limit_is_rounded_to_float32_only_if_every_rank_holds_such_values() {
    let limit = 16_777_219.0;
    let y = [0.0, 1.0, 1.0, 5.0, 9.0, 0.0, 8.0, 12.5].map(|own| limit + own);
    let problem = Problem::new(Tobit, &y, &[&X]).with(|p| p.limits[0] = limit);
    assert_eq!(problem.fit().statistic("left_censored"), 2.0);
    agrees(&problem, &cut(&[0, 1, 5, 8]));
}

#[test]
fn times_are_tied_by_the_typical_time_of_all_the_ranks() {
    // Beside the second rank's times those of the first are one, though alone they would not be.
    let mut problem = simulate::problem(Cox, 2, 200, 2);
    problem.y =
        (0..200).map(|i| if i < 50 { 1.0 + 1e-6 * i as f64 } else { 1e3 * i as f64 }).collect();
    agrees(&problem, &cut(&[0, 50, 200]));
}

#[test]
fn a_cox_model_needs_each_stratum_on_one_rank() {
    let (problem, shares) = (simulate::problem(Cox, 1, 300, 2), cut(&[0, 100, 200, 300]));
    problem
        .common_failure(&shares, |own| own.run())
        .is(MILLS_ERROR_OPTION, &["`processes`", "`strata`"]);
    same_fit(&problem.shared(&cut(&[0, 0, 300]), |own| own.fit().save()), &problem.fit());
    let mut problem = problem.stratified(&shares);
    problem.strata.as_mut().unwrap()[299] = -0.5;
    problem.common_failure(&shares, |own| own.run()).is(MILLS_ERROR_OPTION, &["stratum -0.5 "]);
    problem.x[0][299] = NAN;
    same_fit(&problem.shared(&shares, |own| own.fit().save()), &problem.fit());
}

#[test]
fn a_callers_likelihood_and_the_normal_fit_are_summed_too() {
    let base = simulate::problem(Poisson, 9, 300, 1);
    let poisson = |own: &Problem, has_scores: bool| {
        let rows = |theta: &[Dual]| {
            let index = own.x[0].iter().map(|&x| theta[0] + theta[1] * x);
            Some(index.zip(&own.y).map(|(index, &y)| index * y - index.exp()).collect())
        };
        mle(own, &rows, &[0.0, 0.0], has_scores).unwrap()
    };
    let normal = |own: &Problem| {
        let y = own.layout.vector(&own.y);
        let fit = own.with_options(|options| {
            make(|fit, e| unsafe { mills_normal_fit(Some(&y.vector), Some(options), fit, e) })
        });
        Fitted::new(fit.unwrap())
    };
    let clustered = base.with(|p| p.clusters[0] = Some(column(300, |i| i % 19)));
    let fits: [&(dyn Fn(&Problem) -> Fitted + Sync); 3] =
        [&|own| poisson(own, true), &|own| poisson(own, false), &normal];
    for (problem, fit) in [base, clustered].iter().flat_map(|own| fits.map(|fit| (own, fit))) {
        for shares in splits(300) {
            same_fit(&problem.shared(&shares, |own| fit(&own).save()), &fit(problem));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, ..crate::properties::config() })]

    #[test]
    fn any_split_gives_the_same_fit(
        estimator in proptest::sample::select(&Estimator::ALL[..]),
        seed in 0..1000u64,
        mut ends in proptest::collection::vec(0..=400usize, 0..6),
    ) {
        ends.extend([0, 400]);
        ends.sort_unstable();
        let problem = simulate::problem(estimator, seed, 400, 3);
        agrees(&problem.sorted_by(&problem.x[seed as usize % 3]), &cut(&ends));
    }
}
