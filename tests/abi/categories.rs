//! Multinomial and ordered outcomes.

use crate::after::*;
use crate::files::{case, csv, problem};
use crate::harness::{Estimator::*, *};
use crate::simulate::{self, Draw};

const CATEGORICAL: [Estimator; 3] = [Mlogit, Ologit, Oprobit];

#[test]
fn two_classes_are_a_binary_model_in_any_units() {
    let x = X.map(|x| x + 2000.0);
    let fit = Problem::new(Mlogit, &B.map(|b| 3.0 * b - 7.5), &[&x]).fit();
    assert_eq!(fit.names(), ["-4.5:const", "-4.5:x1"]);
    printed(fit.coef[1], 0.594084);
    printed(fit.se[1], 0.432242);
    for (ordered, binary) in [(Ologit, Logit), (Oprobit, Probit)] {
        let (ordered, binary) =
            (Problem::new(ordered, &B, &[&x]).fit(), Problem::new(binary, &B, &[&x]).fit());
        assert_eq!(ordered.names(), ["x1", "cut1"]);
        ordered.matches(
            &(vec![binary.coef[1], -binary.coef[0]], vec![binary.se[1], binary.se[0]]),
            1e-7,
        );
        close(ordered.statistic("loglik_null"), binary.statistic("loglik_null"), 1e-12);
    }
}

#[test]
fn another_base_changes_the_coefficients_and_not_the_probabilities() {
    let lowest = simulate::problem(Mlogit, 1, 500, 2);
    let (fit, middle) = (lowest.fit(), lowest.with(|p| p.base = Some(2.5)).fit());
    assert_eq!(middle.names(), ["-1:const", "-1:x1", "-1:x2", "7:const", "7:x1", "7:x2"]);
    for k in 0..3 {
        close(middle.coef[k], -fit.coef[k], 1e-7);
        close(middle.coef[3 + k], fit.coef[3 + k] - fit.coef[k], 1e-7);
    }
    for target in ["probability:-1", "probability:2.50", "probability:7"] {
        let [ours, expected] = [&middle, &fit]
            .map(|fit| fit.predict(&lowest, &Request::new(target)).unwrap().concat());
        ours.into_iter().zip(expected).for_each(|(ours, expected)| close(ours, expected, 1e-7));
    }
    close(fit.table(mills_fit_ratios).get("7:x1", "estimate"), fit.coef[4].exp(), 1e-14);
    lowest.with(|p| p.base = Some(3.0)).failure().is(MILLS_ERROR_ARGUMENT, &["base is 3"]);
    fit.predict(&lowest, &Request::new("probability:3"))
        .unwrap_err()
        .is(MILLS_ERROR_ARGUMENT, &["`probability:2.5`"]);
}

#[test]
fn probabilities_add_to_one_however_far_out() {
    for estimator in CATEGORICAL {
        let fit = simulate::problem(estimator, 1, 500, 1).fit();
        let new = Problem::new(estimator, &[], &[&[-1e8, -900.0, -3.0, 0.0, 40.0, 1e8]]);
        let classes = mills_fit_class_count(Some(&fit.handle));
        let columns: Vec<_> =
            fit.targets()[..classes].iter().map(|target| fit.values(&new, target)).collect();
        for i in 0..6 {
            assert!(columns.iter().all(|column| column[i] >= 0.0));
            close(columns.iter().map(|column| column[i]).sum(), 1.0, 1e-15);
        }
    }
}

#[test]
fn a_continuous_or_constant_outcome_is_refused() {
    let mroz = csv("mroz.csv");
    for estimator in CATEGORICAL {
        let refused = |y: &[f64], words: &[&str]| {
            Problem::new(estimator, y, &[]).failure().is(MILLS_ERROR_DATA, words)
        };
        refused(&Draw::new(1).normals(200_000), &["looks continuous", "more than 256"]);
        refused(&Draw::new(1).normals(12), &["looks continuous", "12 values"]);
        refused(&mroz["hours"], &["looks continuous"]);
        if estimator == Mlogit {
            refused(
                &Draw::new(1)
                    .normals(3000)
                    .iter()
                    .map(|z| (10.0 * z).round() / 10.0)
                    .collect::<Vec<_>>(),
                &["fractions"],
            );
        }
        refused(&[4.0, NAN, 4.0], &["`y` is 4 in every row"]);
        assert_eq!(
            mills_fit_class_count(Some(&Problem::new(estimator, &mroz["age"], &[]).fit().handle)),
            31
        );
    }
}

#[test]
fn options_and_outcomes_that_do_not_apply_are_refused() {
    let [mlogit, ologit, _] = CATEGORICAL.map(|estimator| simulate::problem(estimator, 1, 300, 1));
    mlogit.with(|p| p.offset = Some(p.y.clone())).failure().is(MILLS_ERROR_OPTION, &["`offset`"]);
    ologit.with(|p| p.intercept = false).failure().is(MILLS_ERROR_OPTION, &["`intercept`"]);
    ologit.with(|p| p.base = Some(0.0)).failure().is(MILLS_ERROR_OPTION, &["`base`"]);
    ologit
        .with(|p| p.start = Some(vec![0.0, 1.0, 0.5, 2.0]))
        .failure()
        .is(MILLS_ERROR_ARGUMENT, &["must rise"]);
    let new = ologit.with(|p| p.y[9] = 1.5);
    ologit
        .fit()
        .residuals(&new, MILLS_RESIDUAL_GENERALISED)
        .unwrap_err()
        .is(MILLS_ERROR_DATA, &["1.5 in row 10"]);
}

#[test]
fn cut_points_combine_and_test_as_reported() {
    let fit = problem(&case("oprobit_anes96")).fit();
    let (len, [a, b]) = (fit.coef.len(), ["cut1", "cut3"].map(|name| fit.position(name)));
    let gap = fit.combine(&[&[-1.0, 1.0], &[1.0, 0.0]], &["cut1", "cut3"]).unwrap();
    let variance = fit.vcov[a * len + a] + fit.vcov[b * len + b] - 2.0 * fit.vcov[a * len + b];
    close(gap.get("1", "estimate"), fit.coef[b] - fit.coef[a], 1e-12);
    close(gap.get("1", "se"), variance.sqrt(), 1e-10);
    close(gap.get("2", "se"), fit.se[a], 1e-10);
}

#[test]
fn a_dummy_that_predicts_a_class_sets_its_rows_aside() {
    let (y, dummy) = ([0.0, 1.0, 0.0, 1.0, 1.0, 1.0], [0.0, 0.0, 0.0, 0.0, 1.0, 1.0]);
    for (estimator, constant_error) in
        [(Mlogit, 1.0), (Ologit, 1.0), (Oprobit, std::f64::consts::FRAC_PI_8.sqrt())]
    {
        let problem = Problem::new(estimator, &y, &[&dummy]);
        let (fit, k) = (problem.fit(), usize::from(estimator == Mlogit));
        assert_eq!((fit.coef[k], fit.states()[k], fit.nobs), (0.0, MILLS_STATE_SEPARATES_UP, 4.0));
        fit.matches(&(vec![0.0], vec![constant_error]), 1e-7);
        close(fit.loglik, 4.0 * 0.5f64.ln(), 1e-12);
        fit.notes(MILLS_NOTE_SEPARATION, &["x1`", "2 rows"]);
        assert_eq!(fit.values(&problem, "probability:0")[4..], [0.0; 2]);
    }
}

#[test]
fn an_empty_cell_rules_out_one_class_and_keeps_its_rows() {
    // Two groups with their own shares: in the second, one class never occurs.
    let counts = [[5.0, 3.0, 2.0], [4.0, 6.0, 7.0]];
    for (absent, ones) in [(0, 1.0), (1, 1.0), (2, 1.0), (0, 0.0), (1, 0.0), (2, 0.0)] {
        let mut counts = counts;
        counts[1][absent] = 0.0;
        let (y, group) = (
            [0.0, 1.0, 2.0, 0.0, 1.0, 2.0],
            [1.0 - ones, 1.0 - ones, 1.0 - ones, ones, ones, ones],
        );
        let problem = Problem {
            weights: Some((counts.concat(), MILLS_WEIGHTS_FREQUENCY)),
            ..Problem::new(Mlogit, &y, &[&group])
        };
        let (fit, shares) =
            (problem.fit(), counts.map(|row| row.map(|count| count / row.iter().sum::<f64>())));
        let loglik =
            counts.concat().into_iter().zip(shares.concat()).filter(|(count, _)| *count > 0.0);
        close(fit.loglik, loglik.map(|(count, share)| count * share.ln()).sum(), 1e-11);
        assert_eq!(
            (fit.estimated().0.len(), fit.statistic("rank"), fit.statistic("separated")),
            (3, 3.0, 0.0)
        );
        for class in [0, 1, 2] {
            let [values, errors] =
                fit.predict(&problem, &Request::new(&format!("probability:{class}"))).unwrap();
            for (row, own) in [(0, 0), (3, 1)] {
                let (share, total) = (shares[own][class], counts[own].iter().sum::<f64>());
                close(values[row], share, 1e-8);
                close(errors[row], (share * (1.0 - share) / total).sqrt(), 1e-7);
            }
        }
        if ones == 1.0 && absent > 0 {
            assert_eq!(fit.states()[2 * absent - 1], MILLS_STATE_SEPARATES_DOWN);
            close(fit.coef[0], (3.0f64 / 5.0).ln(), 1e-8);
            close(fit.se[0], (1.0f64 / 3.0 + 1.0 / 5.0).sqrt(), 1e-7);
        }
        assert_eq!(
            load(fit.save().as_bytes()).unwrap().values(&problem, "probability:1"),
            fit.values(&problem, "probability:1")
        );
    }
}

#[test]
fn separated_rows_of_a_large_sample_leave_the_fit_of_the_rest() {
    for (estimator, seed) in
        CATEGORICAL.into_iter().flat_map(|estimator| (0..4).map(move |seed| (estimator, seed)))
    {
        let base = simulate::problem(estimator, seed, [400, 30_000][seed as usize % 2], 3);
        let (n, top) = (base.y.len(), if estimator == Mlogit { 7.0 } else { 3.0 });
        let marked: Vec<_> = (0..n).map(|i| f64::from(i < 30 && base.y[i] == top)).collect();
        let column = marked
            .iter()
            .zip(&base.x[0])
            .map(|(mark, x)| if seed < 2 { *mark } else { 2000.0 + x - 3.0 * mark });
        let (fit, rest) = (
            base.with(|p| p.x.push(column.collect())).fit(),
            base.rows((0..n).filter(|&i| marked[i] == 0.0)).fit(),
        );
        fit.matches(&rest.estimated(), 1e-6);
        assert_eq!(fit.nobs, rest.nobs);
        close(fit.loglik, rest.loglik, 1e-10);
    }
}

#[test]
fn complete_separation_names_its_column() {
    let (y, noise) =
        ([0.0, 0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 2.0], [3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0, 6.0]);
    for estimator in CATEGORICAL {
        Problem::new(estimator, &y, &[&noise, &X])
            .failure()
            .is(MILLS_ERROR_NO_MAXIMUM, &["`x2` predicts the outcome perfectly"]);
    }
}

#[test]
fn two_classes_separate_as_a_binary_model_does() {
    let mut outcomes = [0; 3];
    for seed in 0..900 {
        // Few rows, sparse columns, and margins down to the fifth decimal.
        let (mut draw, n) = (Draw::new(seed), 8 + seed as usize % 23);
        let mut column = |j: u64| {
            (0..n)
                .map(|_| {
                    f64::from(draw.uniform() < 0.4)
                        * if j == 0 { 1.0 } else { (draw.normal().powi(3) * 1e5).round() / 1e5 }
                })
                .collect()
        };
        let x: Vec<Vec<f64>> = (0..1 + seed % 3).map(&mut column).collect();
        let y: Vec<_> = (0..n)
            .map(|i| f64::from(x.iter().map(|x| 3.0 * x[i]).sum::<f64>() + draw.normal() > 0.5))
            .collect();
        for (estimator, binary) in [(Mlogit, Logit), (Ologit, Logit), (Oprobit, Probit)] {
            let [ours, expected] = [estimator, binary]
                .map(|own| Problem { x: x.clone(), ..Problem::new(own, &y, &[]) }.run());
            match (ours, expected) {
                (Ok(ours), Ok(expected)) => {
                    for name in ["nobs", "rank", "loglik", "loglik_null"] {
                        close(ours.statistic(name), expected.statistic(name), 1e-7);
                    }
                    outcomes[usize::from(ours.statistic("separated") > 0.0)] += 1;
                }
                (ours, expected) => {
                    assert_eq!(
                        ours.err().map(|own| own.status),
                        expected.err().map(|own| own.status),
                        "seed {seed}"
                    );
                    outcomes[2] += 1;
                }
            }
        }
    }
    assert!(outcomes.iter().all(|count| *count > 200), "{outcomes:?}");
}

#[test]
fn what_follows_a_separated_fit_is_that_of_the_binary_model() {
    let base = simulate::problem(Logit, 1, 300, 2)
        .with(|p| p.x.push((0..300).map(|i| f64::from(i < 30 && p.y[i] == 1.0)).collect()));
    for (estimator, at_means) in [(Mlogit, false), (Mlogit, true), (Ologit, false), (Ologit, true)]
    {
        let [ours, expected] =
            [(estimator, "probability:1"), (Logit, "probability")].map(|(estimator, target)| {
                let (problem, mut request) =
                    (Problem { estimator, ..base.clone() }, Request::new(target));
                request.at_means(at_means);
                request.effect(MILLS_EFFECT_OF_LOG);
                let fit = problem.fit();
                let near =
                    fit.values(&Problem::new(estimator, &[], &[&[0.0], &[0.0], &[1e-3]]), target);
                [
                    fit.margins(&problem, &request).unwrap().rows().concat(),
                    fit.table(mills_fit_tests).rows().concat(),
                    near,
                ]
                .concat()
            });
        ours.into_iter().zip(expected).for_each(|(ours, expected)| close(ours, expected, 1e-6));
    }
}

#[test]
fn sparse_tables_reach_one_limit_in_any_order_of_columns() {
    for (estimator, seed) in
        CATEGORICAL.into_iter().flat_map(|estimator| (0..150).map(move |seed| (estimator, seed)))
    {
        let (base, mut draw) = (simulate::problem(estimator, seed, 40, 1), Draw::new(seed + 1000));
        let factors = [5.0, 4.0].map(|levels| {
            (0..40).map(|_| (levels * draw.uniform().powi(2)).floor()).collect::<Vec<_>>()
        });
        let dummies = factors.iter().flat_map(|own| {
            (1..4).map(move |level| {
                own.iter().map(|own| f64::from(*own == f64::from(level))).collect()
            })
        });
        let problem = base.with(|p| p.x.extend(dummies));
        let (fit, reversed) = (problem.fit(), problem.with(|p| p.x.reverse()).fit());
        ["loglik", "rank", "nobs"]
            .into_iter()
            .for_each(|name| close(fit.statistic(name), reversed.statistic(name), 1e-8));
        // The predictions of the classes that were seen are the likelihood.
        let seen = |i: usize| {
            fit.values(&problem.rows([i]), &format!("probability:{}", problem.y[i]))[0].ln()
        };
        close((0..40).map(seen).sum(), fit.loglik, 1e-8);
    }
}

#[test]
fn a_limit_predicts_its_own_likelihood() {
    let mut separated = 0;
    for (estimator, seed) in
        CATEGORICAL.into_iter().flat_map(|estimator| (0..200).map(move |seed| (estimator, seed)))
    {
        // Levels that overlap in few classes or none, so that cut points run away too.
        let mut draw = Draw::new(seed);
        let levels: Vec<_> = (0..30).map(|_| (4.0 * draw.uniform()).floor()).collect();
        let y: Vec<_> =
            levels.iter().map(|own| (own + 0.4 * draw.normal()).round().clamp(0.0, 3.0)).collect();
        let dummy = |level| levels.iter().map(|own| f64::from(*own == level)).collect();
        let x = [2.0, 0.0, 3.0].map(dummy).into();
        let problem = Problem { x, ..Problem::new(estimator, &y, &[]) };
        let fit = match problem.run() {
            Ok(fit) => fit,
            Err(error) => {
                error.is(MILLS_ERROR_NO_MAXIMUM, &["perfectly"]);
                continue;
            }
        };
        let own = |(i, y): (usize, &f64)| fit.values(&problem, &format!("probability:{y}"))[i].ln();
        close(y.iter().enumerate().map(own).sum(), fit.loglik, 1e-8);
        assert!(fit.coef.iter().all(|coef| coef.abs() < 50.0), "{}", fit.summary());
        separated += usize::from(fit.se.iter().any(|se| se.is_nan()));
    }
    assert!(separated > 400, "{separated}");
}

#[test]
fn the_classes_are_listed_in_ascending_order() {
    let fit = simulate::problem(Mlogit, 1, 200, 1).fit();
    let (labels, count) =
        (mills_fit_classes(Some(&fit.handle)), mills_fit_class_count(Some(&fit.handle)));
    assert_eq!(unsafe { std::slice::from_raw_parts(labels, count) }, [-1.0, 2.5, 7.0]);
}
