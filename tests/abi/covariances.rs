//! Every covariance against its definition, and the two steps' against simulation.

use nalgebra::DMatrix;

use crate::harness::{Estimator::*, *};
use crate::simulate::{self, Draw};
use crate::textbook::{bread, scores};

const N: usize = 300;

/// A problem in which every row is used, with two sets of labels and some weights.
fn sample(estimator: Estimator) -> (Problem, [Vec<f64>; 3]) {
    let (problem, mut draw) = (simulate::problem(estimator, 1, 2 * N, 2), Draw::new(2));
    let used = (0..2 * N).filter(|&i| estimator != Truncreg || problem.y[i] > problem.limits[0]);
    let mut column = |of: fn(f64) -> f64| (0..N).map(|_| of(draw.uniform())).collect();
    let columns = [
        column(|u| (40.0 * u).floor() * 1e9 - 7.5),
        column(|u| (25.0 * u).floor()),
        column(|u| 0.5 + u),
    ];
    (problem.rows(used.take(N)), columns)
}

#[track_caller]
fn agree(fit: &Fitted, expected: &DMatrix<f64>) {
    for (cell, (ours, expected)) in fit.vcov.iter().zip(expected.iter()).enumerate() {
        let scale = fit.se[cell / fit.se.len()] * fit.se[cell % fit.se.len()];
        assert!(
            (ours - expected).abs() < 1e-7 * scale,
            "{ours} is not {expected}\n{}",
            fit.summary()
        );
    }
}

#[test]
fn sandwiches_equal_their_double_sums() {
    let cases = Estimator::those(|own| !own.is_instrumented() && own != Cox)
        .flat_map(|estimator| [(estimator, true), (estimator, false)]);
    for (estimator, small_sample) in cases {
        let (problem, [first, second, weights]) = sample(estimator);
        let problem = Problem {
            small_sample,
            weights: Some((weights.clone(), MILLS_WEIGHTS_PROBABILITY)),
            ..problem
        };
        let robust = problem.fit();
        let (n, k) = (N as f64, robust.coef.len() as f64);
        let (bread, scores) =
            (bread(&problem, &robust.coef, &weights), scores(&problem, &robust.coef));
        let small = |factor: f64| if small_sample { factor } else { 1.0 };
        let sandwich = |kernel: &dyn Fn(usize, usize) -> f64| {
            let kernel = DMatrix::from_fn(N, N, |s, t| weights[s] * kernel(s, t) * weights[t]);
            &bread * scores.transpose() * kernel * &scores * bread.transpose()
        };
        let clustered = |labels: &[f64]| {
            let groups = (0..N).filter(|&s| !labels[..s].contains(&labels[s])).count() as f64;
            let factor =
                groups / (groups - 1.0) * if estimator == Ols { (n - 1.0) / (n - k) } else { 1.0 };
            sandwich(&|s, t| f64::from(labels[s] == labels[t])) * small(factor)
        };

        agree(
            &robust,
            &(sandwich(&|s, t| f64::from(s == t))
                * small(n / if estimator == Ols { n - k } else { n - 1.0 })),
        );
        let one_way = problem.with(|p| p.clusters[0] = Some(first.clone()));
        agree(&one_way.fit(), &clustered(&first));
        let both: Vec<_> = first.iter().zip(&second).map(|(a, b)| a + b).collect();
        let two_way = one_way.with(|p| p.clusters[1] = Some(second.clone())).fit();
        agree(&two_way, &(clustered(&first) + clustered(&second) - clustered(&both)));
        assert_eq!([two_way.statistic("clusters"), two_way.statistic("clusters2")], [40.0, 25.0]);
        for lags in [0, 1, 5, 200] {
            let bartlett =
                sandwich(&|s, t| (1.0 - s.abs_diff(t) as f64 / (lags + 1) as f64).max(0.0));
            agree(
                &problem.with(|p| (p.vcov, p.lags) = (Some(MILLS_VCOV_HAC), Some(lags))).fit(),
                &(bartlett * small(n / (n - k))),
            );
        }
    }
}

#[test]
fn the_outer_product_inverts_the_squared_scores() {
    for estimator in Estimator::those(Estimator::is_likelihood) {
        let problem = Problem { vcov: Some(MILLS_VCOV_OPG), ..sample(estimator).0 };
        let fit = problem.fit();
        let scores = scores(&problem, &fit.coef);
        agree(&fit, &(scores.transpose() * &scores).try_inverse().unwrap());
    }
}

#[test]
fn the_expected_information_differs_for_probit_alone() {
    let with = |estimator, vcov| {
        Problem { vcov: Some(vcov), ..Problem::new(estimator, &B, &[&X]) }.fit().se[1]
    };
    printed(with(Probit, MILLS_VCOV_OIM), 0.255064);
    printed(with(Probit, MILLS_VCOV_EIM), 0.244110);
    printed(with(Logit, MILLS_VCOV_EIM), 0.432242);
}

#[test]
fn least_squares_tests_by_the_clusters_or_by_z() {
    let (problem, [labels, ..]) = sample(Ols);
    let clustered = problem.with(|p| p.clusters[0] = Some(labels));
    assert_eq!(clustered.fit().table(mills_fit_tests).get("slopes", "df2"), 39.0);
    let (small, large) = (problem.fit(), problem.with(|p| p.small_sample = false).fit());
    close(large.se[1], small.se[1] * (297.0f64 / 300.0).sqrt(), 1e-13);
    assert_eq!(large.table(mills_fit_tests).get("slopes", "df2"), INF);
}

#[test]
fn missing_rows_and_labels_leave_no_trace() {
    for estimator in Estimator::ALL {
        let (problem, [labels, ..]) = sample(estimator);
        let kept: Vec<_> = (0..N).filter(|i| i % 7 != 3).collect();
        let holes = |values: &[f64]| {
            (0..N).map(|i| if i % 7 == 3 { NAN } else { values[i] }).collect::<Vec<_>>()
        };
        let clustered = problem.with(|p| p.clusters[0] = Some(holes(&labels)));
        clustered.fit().matches(&clustered.rows(kept.clone()).fit().estimated(), 1e-7);
        let lagged = problem.with(|p| {
            (p.lags, p.weights) = (Some(4), Some((holes(&[1.0; N]), MILLS_WEIGHTS_ANALYTIC)))
        });
        lagged.fit().matches(&lagged.rows(kept).fit().estimated(), 1e-7);
    }
}

#[test]
fn any_numbers_are_labels() {
    let problem = simulate::problem(Probit, 1, N, 2);
    let bits = |labels: [f64; 8]| {
        let clusters = [7, 8].map(|groups| Some((0..N).map(|i| labels[i % groups]).collect()));
        problem.with(|p| p.clusters = clusters.clone()).fit().bits()
    };
    let odd = [-0.0, 0.5, -1.0, 1.0, 1_048_575.0, 1_048_576.0, 4_294_967_297.0, 1e300];
    assert!(bits(odd) == bits([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]));
}

#[test]
fn many_clusters_give_the_same_bits_on_any_threads_and_singletons_are_robust() {
    let n = 120_000;
    let problem = simulate::problem(Probit, 1, n, 6);
    let labelled = |label: fn(usize) -> usize| {
        problem.with(|p| p.clusters[0] = Some((0..n).map(|i| label(i) as f64).collect()))
    };
    labelled(|i| i)
        .fit()
        .matches(&problem.with(|p| p.vcov = Some(MILLS_VCOV_ROBUST)).fit().estimated(), 1e-9);
    for problem in [labelled(|i| i * 7919 % 10_007), problem.with(|p| p.lags = Some(30))] {
        let bits = [1, 2, 5].map(|threads| problem.with(|p| p.threads = threads).fit().bits());
        assert!(bits[0] == bits[1] && bits[0] == bits[2]);
    }
}

#[test]
fn negative_two_way_variances_are_mended_with_a_note() {
    let noted = |seed: u64| {
        let clusters = [3, 4].map(|count| Some((0..N).map(|i| (i % count) as f64).collect()));
        let fit = Problem { clusters, ..simulate::problem(Ols, seed, N, 2) }.fit();
        assert!(fit.se.iter().all(|se| *se >= 0.0), "{}", fit.summary());
        fit.note(MILLS_NOTE_NEGATIVE_VARIANCE).is_some()
    };
    assert!((0..20).filter(|&seed| noted(seed)).count() > 0);
}

#[test]
fn options_that_conflict_or_do_not_apply_are_refused() {
    let (probit, labels) = (Problem::new(Probit, &B, &[&X]), Some(T.to_vec()));
    let refused = |change: &dyn Fn(&mut Problem), word: &str| {
        probit.with(change).failure().is(MILLS_ERROR_OPTION, &[word])
    };
    refused(&|p| p.vcov = Some(MILLS_VCOV_CLUSTER), "needs the option `clusters`");
    refused(
        &|p| (p.vcov, p.clusters[0]) = (Some(MILLS_VCOV_ROBUST), labels.clone()),
        "`clusters` is set",
    );
    refused(&|p| p.clusters[1] = labels.clone(), "`clusters2`");
    refused(&|p| (p.vcov, p.lags) = (Some(MILLS_VCOV_OIM), Some(2)), "`lags`");
    refused(
        &|p| {
            (p.vcov, p.weights) =
                (Some(MILLS_VCOV_OPG), Some((X.into(), MILLS_WEIGHTS_PROBABILITY)))
        },
        "probability weights",
    );
    refused(&|p| (p.estimator, p.vcov) = (Tobit, Some(MILLS_VCOV_EIM)), "binary models only");
    refused(&|p| (p.estimator, p.vcov) = (Ols, Some(MILLS_VCOV_OPG)), "maximum likelihood only");
    probit
        .with(|p| p.clusters[0] = Some(vec![4.0; 8]))
        .failure()
        .is(MILLS_ERROR_DATA, &["one cluster"]);
    probit
        .with(|p| p.lags = Some(usize::MAX))
        .failure()
        .is(MILLS_ERROR_ARGUMENT, &["lags are too many"]);
    probit
        .with(|p| p.clusters[0] = Some(vec![1.0; 3]))
        .failure()
        .is(MILLS_ERROR_ARGUMENT, &["`clusters` has 3 rows"]);
    let mut options = mills_options_new();
    assert_eq!(mills_options_set_vcov(Some(&mut options), 6), MILLS_ERROR_ARGUMENT);
    assert_eq!(mills_options_set_weights(Some(&mut options), None, -1), MILLS_ERROR_ARGUMENT);
}

/// The true values of the two steps' parameters in [`selected`].
const TRUTH: [f64; 6] = [1.0, 0.5, 0.3, 0.5, 1.0, 0.8];
const CLUSTERS: usize = 400;
const SIZE: usize = 5;

/// The outcome's own error is heteroskedastic. If `clustered`, half of the variance of each
/// regressor and each error is shared within a cluster.
fn selected(seed: u64, clustered: bool) -> Problem {
    let (mut draw, n) = (Draw::new(seed), CLUSTERS * SIZE);
    let share = if clustered { 0.5f64 } else { 0.0 };
    let [x, excluded, v, own] = [(); 4].map(|()| {
        let common = draw.normals(CLUSTERS);
        (0..n)
            .map(|i| share.sqrt() * common[i / SIZE] + (1.0 - share).sqrt() * draw.normal())
            .collect::<Vec<_>>()
    });
    let [b0, b1, g0, g1, g2, lambda] = TRUTH;
    let y: Vec<_> = (0..n)
        .map(|i| b0 + b1 * x[i] + lambda * v[i] + (0.3 + 0.6 * x[i].abs()) * own[i])
        .collect();
    let chosen: Vec<_> =
        (0..n).map(|i| f64::from(g0 + g1 * x[i] + g2 * excluded[i] + v[i] > 0.0)).collect();
    Problem::new(TwoStep, &y, &[&x]).selecting(&chosen, &[&x, &excluded]).with(|p| {
        p.vcov = Some(if clustered { MILLS_VCOV_CLUSTER } else { MILLS_VCOV_ROBUST });
        p.clusters[0] = clustered.then(|| (0..n).map(|i| (i / SIZE) as f64).collect());
    })
}

fn classical(problem: &Problem) -> Problem {
    problem.with(|p| (p.vcov, p.clusters[0]) = (None, None))
}

#[test]
fn two_step_sandwiches_cover_at_their_nominal_rate() {
    const DRAWS: u64 = 2000;
    for clustered in [false, true] {
        let mut covered = [[0.0; 6]; 2];
        for seed in 0..DRAWS {
            let problem = selected(seed, clustered);
            for (covered, fit) in covered.iter_mut().zip([problem.fit(), classical(&problem).fit()])
            {
                (0..6).for_each(|k| {
                    covered[k] += f64::from((fit.coef[k] - TRUTH[k]).abs() < 1.959964 * fit.se[k])
                });
            }
        }
        let [sandwich, classical] = covered.map(|counts| counts.map(|count| count / DRAWS as f64));
        println!("clustered {clustered}: sandwich {sandwich:?}, classical {classical:?}");
        // Three binomial standard errors are 0.015.
        assert!(sandwich.iter().all(|rate| (rate - 0.95).abs() < 0.015));
        assert!(classical[1] < 0.9);
    }
}

#[test]
fn two_step_sandwiches_agree_with_a_bootstrap() {
    const DRAWS: usize = 2000;
    for (clustered, size) in [(false, 1), (true, SIZE)] {
        let (problem, mut draw, units) =
            (selected(1, clustered), Draw::new(2), CLUSTERS * SIZE / size);
        let (fit, plain, mut squares) = (problem.fit(), classical(&problem), [0.0; 6]);
        for _ in 0..DRAWS {
            let starts = (0..units).map(|_| size * (draw.uniform() * units as f64) as usize);
            let again = plain.rows(starts.flat_map(|start| start..start + size)).fit();
            (0..6).for_each(|k| squares[k] += (again.coef[k] - fit.coef[k]).powi(2) / DRAWS as f64);
        }
        let ratios: Vec<_> = (0..6).map(|k| fit.se[k] / squares[k].sqrt()).collect();
        println!("clustered {clustered}: sandwich over bootstrap {ratios:?}");
        // Three standard errors of a standard deviation of 2000 draws are 4.7%.
        assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 0.05));
    }
}
