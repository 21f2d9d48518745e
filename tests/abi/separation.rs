//! Rows that are predicted perfectly, and likelihoods with no finite maximum.

use crate::faults::each;
use crate::harness::{Estimator::*, *};
use crate::simulate::{self, Draw};

#[test]
fn a_dummy_that_predicts_success_sets_its_rows_aside() {
    for estimator in [Logit, Probit] {
        let fit = Problem::new(
            estimator,
            &[0.0, 1.0, 0.0, 1.0, 1.0, 1.0],
            &[&[0.0, 0.0, 0.0, 0.0, 1.0, 1.0]],
        )
        .fit();
        assert_eq!(fit.states(), [MILLS_STATE_ESTIMATED, MILLS_STATE_SEPARATES_UP]);
        assert!(fit.coef[0].abs() < 1e-12 && fit.coef[1] == 0.0 && fit.se[1].is_nan());
        assert_eq!((fit.nobs, fit.statistic("separated")), (4.0, 2.0));
        close(fit.loglik, 4.0 * 0.5f64.ln(), 1e-14);
        fit.notes(MILLS_NOTE_SEPARATION, &["`x1`", "2 rows"]);
        assert!(fit.summary().contains("separates, towards +infinity"));
    }
}

#[test]
fn a_dummy_on_censored_rows_sets_them_aside() {
    let fit = Problem::new(Tobit, &T, &[&X, &X.map(|x| f64::from(x <= 2.0))]).fit();
    assert_eq!(fit.states()[2], MILLS_STATE_SEPARATES_DOWN);
    fit.matches(&Problem::new(Tobit, &T[2..], &[&X[2..]]).fit().estimated(), 1e-7);
}

/// Gives the first `count` rows the lowest outcome, or censors their times.
fn lower(p: &mut Problem, count: usize) {
    match p.estimator {
        own if own.is_timed() => p.event[..count].fill(0.0),
        Mlogit | Intreg => p.y[..count].fill(-1.0),
        _ => p.y[..count].fill(0.0),
    }
}

/// Lowers the first `count` rows and adds `columns`. The fit must be that of the other rows, with one
/// added column flagged.
#[track_caller]
fn sets_aside(base: &Problem, count: usize, columns: &[&dyn Fn(usize) -> f64]) {
    let n = base.y.len();
    let problem = base.with(|p| {
        lower(p, count);
        p.x.extend(columns.iter().map(|column| (0..n).map(column).collect()));
    });
    let fit = problem.fit();
    assert_eq!(fit.statistic("separated"), count as f64, "{}", fit.summary());
    assert!(fit.states().iter().any(|state| *state >= MILLS_STATE_SEPARATES_UP));
    let rest = problem.rows(count..n).fit();
    fit.matches(&rest.estimated(), 1e-6);
    close(fit.loglik, rest.loglik, 1e-9);
}

#[test]
fn a_fit_that_separation_leaves_no_column_is_whole_and_can_be_saved() {
    let bases = each(|own| own.separates() && !own.is_ordered(), 300);
    let vcovs = [MILLS_VCOV_OIM, MILLS_VCOV_ROBUST, MILLS_VCOV_HAC];
    for (base, vcov) in bases.into_iter().flat_map(|own| vcovs.map(|vcov| (own.clone(), vcov))) {
        let problem = base.with(|p| {
            lower(p, 20);
            p.x = vec![(0..p.y.len()).map(|i| f64::from(i < 20)).collect()];
            (p.intercept, p.vcov) = (p.estimator == Cox && p.intercept, Some(vcov));
        });
        let fit = problem.fit();
        assert_eq!(fit.statistic("separated"), 20.0, "{}", fit.summary());
        if base.estimator.is_binary() {
            close(fit.loglik, 280.0 * 0.5f64.ln(), 1e-13);
        }
        let loaded = crate::after::load(fit.save().as_bytes()).ok().unwrap();
        assert_eq!(loaded.summary(), fit.summary());
        let target = &fit.plain_targets()[0];
        assert_eq!(loaded.values(&problem, target), fit.values(&problem, target));
    }
}

#[test]
fn combinations_and_continuous_columns_separate_too() {
    for base in [300, 40_000].into_iter().flat_map(|n| each(Estimator::separates, n)) {
        let noise = Draw::new(9).normals(base.y.len());
        let level = |k: usize| move |i: usize| f64::from(i >= 20 && i % 2 == k);
        let on_first = |i: usize| f64::from(i < 20);
        sets_aside(&base, 20, &[&level(0), &level(1)]);
        sets_aside(&base, 1, &[&|i| f64::from(i == 0)]);
        sets_aside(&base, 20, &[&|i| f64::from(i < 5), &|i| -f64::from((5..20).contains(&i))]);
        sets_aside(&base, 20, &[&|i| on_first(i) * (2.0 * noise[i]).exp()]);
        sets_aside(&base, 20, &[&|i| noise[i], &|i| noise[i] + on_first(i)]);
        sets_aside(&base, 20, &[&on_first, &|i| on_first(i) * noise[i]]);
        sets_aside(&base, 20, &[&|i| 1.7e12 + 1e3 * on_first(i)]);
    }
}

#[test]
fn a_margin_far_thinner_than_its_column_still_separates() {
    for base in each(Estimator::separates, 200) {
        for thinnest in [1e-6, 1e-7, 3e-8, 1e-8, 1e-9, 1e-10] {
            println!("{thinnest}");
            let one = |i: usize| if i == 7 { thinnest } else { f64::from(i < 7) };
            let graded = |i: usize| f64::from(i < 8) * f64::powf(thinnest, i as f64 / 7.0);
            for margin in [&one as &dyn Fn(usize) -> f64, &graded] {
                sets_aside(&base, 8, &[margin]);
                // In a Cox model, rows whose combinations agree to 1e-9 are of equal rank.
                if base.estimator != Cox || thinnest > 1e-9 {
                    sets_aside(&base, 8, &[&|i| base.x[0][i] + margin(i)]);
                }
            }
        }
    }
}

#[test]
fn a_column_that_is_nearly_a_combination_separates_by_what_is_left_of_it() {
    for base in each(Estimator::separates, 200) {
        for (margin, count) in [(1e-5, 1), (1e-7, 1), (1e-7, 8), (1e-9, 8), (1e-10, 1)] {
            println!("{margin} on {count} rows");
            // A row that is never at risk has no margin in a Cox model.
            let base = base.with(|p| p.y[..count].fill(60.0));
            let (x, left) = (&base.x, |i: usize| margin * f64::from(i < count));
            sets_aside(&base, count, &[&|i| x[0][i] + left(i)]);
            sets_aside(&base, count, &[&|i| 0.3 * x[0][i] - 0.7 * x[1][i] + 5.0 + left(i)]);
        }
    }
}

#[test]
fn a_thin_margin_rules_out_every_other_class_and_nothing_else() {
    for seed in 0..40 {
        let base = simulate::problem(Mlogit, seed, 200, 3);
        for thinnest in [3e-8, 1e-8, 3e-9, 1e-10] {
            println!("seed {seed}, {thinnest}");
            let graded = |i: usize| f64::from(i < 8) * f64::powf(thinnest, i as f64 / 7.0);
            sets_aside(&base, 8, &[&graded]);
            sets_aside(&base, 8, &[&|i| base.x[0][i] + graded(i)]);
        }
    }
}

/// The same rows with weights of a kind, which are heavy on the first `count`.
fn weighted(base: &Problem, count: usize, kind: mills_weights) -> Problem {
    let weight = |i: usize| if i < count { 9.0 } else { 0.5 + (i % 7) as f64 / 4.0 };
    base.with(|p| p.weights = Some(((0..p.y.len()).map(weight).collect(), kind)))
}

#[test]
fn weights_are_scaled_on_the_rows_that_are_left() {
    for base in each(Estimator::separates, 300) {
        for kind in [MILLS_WEIGHTS_ANALYTIC, MILLS_WEIGHTS_PROBABILITY] {
            sets_aside(&weighted(&base, 20, kind), 20, &[&|i| f64::from(i < 20)]);
        }
    }
    for base in each(Estimator::selects, 600) {
        let never =
            weighted(&base, 15, MILLS_WEIGHTS_ANALYTIC).with(|p| p.selected[..15].fill(0.0));
        let dummy = (0..600).map(|i| f64::from(i < 15)).collect();
        let (fit, rest) = (never.with(|p| p.z.push(dummy)).fit(), never.rows(15..600).fit());
        fit.matches(&rest.estimated(), 1e-6);
        close(fit.loglik, rest.loglik, 1e-10);
        let [ours, theirs] = [fit, rest].map(|own| own.table(mills_fit_tests).column("statistic"));
        all_close(&ours, &theirs, 1e-6);
    }
}

#[test]
fn a_weighted_cox_limit_is_followed_by_what_follows_the_rows_that_are_left() {
    for kind in [MILLS_WEIGHTS_ANALYTIC, MILLS_WEIGHTS_PROBABILITY] {
        // The first row fails before any other, and the next nine are censored.
        let base = weighted(&simulate::problem(Cox, 2, 300, 2), 10, kind).with(|p| {
            p.event[..10].fill(0.0);
            (p.y[0], p.event[0]) = (0.5, 1.0);
        });
        let rank = |i: usize| f64::from(i == 0) - f64::from((1..10).contains(&i));
        let (problem, rest) =
            (base.with(|p| p.x.push((0..300).map(rank).collect())), base.rows(10..300));
        let (fit, expected) = (problem.fit(), rest.fit());
        assert_eq!(fit.statistic("separated"), 10.0);
        fit.matches(&expected.estimated(), 1e-7);
        let [ours, theirs] = [(&fit, &problem), (&expected, &rest)]
            .map(|(fit, own)| fit.ph_test(own, MILLS_TRANSFORM_IDENTITY).unwrap());
        all_close(&ours.column("statistic"), &theirs.column("statistic"), 1e-6);

        // The likelihood ratio is that of all the rows, under an index that all but separates them.
        let as_given = |own: &Problem| {
            own.with(|p| p.weights.as_mut().unwrap().1 = MILLS_WEIGHTS_PROBABILITY).fit()
        };
        let far =
            as_given(&base.with(|p| p.offset = Some((0..300).map(|i| 50.0 * rank(i)).collect())));
        let weights = &rest.weights.as_ref().unwrap().0;
        let mean = weights.iter().sum::<f64>() / 290.0;
        let scale = if kind == MILLS_WEIGHTS_ANALYTIC { mean.recip() } else { 1.0 };
        let gain = scale * (far.loglik - as_given(&base).statistic("loglik_null"));
        close(fit.loglik - fit.statistic("loglik_null"), gain, 1e-9);
    }
}

#[test]
fn one_contrary_row_keeps_the_estimate_finite() {
    // With one dummy, the logit is the log odds ratio.
    let n = 100_000;
    let dummy: Vec<_> = (0..n).map(|i| f64::from(i % 2 == 0)).collect();
    let y: Vec<_> = (0..n).map(|i| f64::from(i == 0 || i % 4 == 1)).collect();
    let fit = Problem::new(Logit, &y, &[&dummy]).fit();
    close(fit.coef[1], -(49_999f64.ln()), 1e-9);
    assert!(fit.note(MILLS_NOTE_SEPARATION).is_none());
}

#[test]
fn a_rare_outcome_with_a_strong_rare_dummy_converges() {
    let n = 200_000;
    let dummy: Vec<_> = (0..n).map(|i| f64::from(i < 20)).collect();
    let y: Vec<_> = (0..n).map(|i| f64::from(i < 19 || i >= n - 10)).collect();
    close(
        Problem::new(Logit, &y, &[&dummy]).fit().coef[1],
        (19.0 * 199_970.0 / 10.0f64).ln(),
        1e-9,
    );
}

#[test]
fn an_outlier_on_the_right_side_is_not_separation() {
    for estimator in [Logit, Probit] {
        let base = simulate::problem(estimator, 6, 400, 2);
        for outlier in [1e3, 1e7, 1e10] {
            let fit = base.with(|p| (p.x[0][0], p.y[0]) = (outlier, 1.0)).fit();
            assert_eq!(fit.nobs, 400.0);
            fit.matches(&base.rows(1..400).fit().estimated(), 1e-6);
        }
    }
}

#[test]
fn complete_separation_names_the_columns_that_cause_it() {
    for (estimator, n) in [(Logit, 60), (Probit, 60), (Logit, 20_000), (Probit, 20_000)] {
        let mut base = simulate::problem(estimator, 7, n, 5);
        base.x_names = ["offer", "age", "city", "ask", "size"].map(String::from).into();
        let outcome = |rule: &dyn Fn(usize) -> bool| {
            base.with(|p| p.y = (0..n).map(|i| f64::from(rule(i))).collect())
        };
        let one = outcome(&|i| base.x[1][i] > 0.3).failure();
        one.is(MILLS_ERROR_NO_MAXIMUM, &[": `age` predicts the outcome perfectly"]);
        let two = outcome(&|i| base.x[0][i] > base.x[3][i]).failure();
        two.is(MILLS_ERROR_NO_MAXIMUM, &[": `offer` and `ask` together predict"]);
        outcome(&|i| base.x[2][i] == 1.0)
            .failure()
            .is(MILLS_ERROR_NO_MAXIMUM, &[": `city` predicts"]);
    }
}

#[test]
fn ties_on_the_boundary_are_all_that_is_left_of_quasi_separation() {
    let fit = Problem::new(
        Logit,
        &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0],
        &[&[1.0, 2.0, 3.0, 3.0, 3.0, 4.0, 5.0]],
    )
    .fit();
    assert_eq!((fit.nobs, fit.states()[1]), (3.0, MILLS_STATE_SEPARATES_UP));
    close(fit.coef[0], 2f64.ln(), 1e-10);
}

#[test]
fn a_dummy_that_fixes_the_indicator_gives_the_limit_of_an_enormous_index() {
    for base in each(Estimator::has_indicator, 600) {
        let sure: Vec<_> = (0..600).filter(|&i| base.selected[i] == 1.0).take(15).collect();
        let fit =
            base.with(|p| p.z.push((0..600).map(|i| f64::from(sure.contains(&i))).collect())).fit();
        assert_eq!((fit.nobs, fit.states()[fit.position("z5")]), (600.0, MILLS_STATE_SEPARATES_UP));
        let enormous = base.with(|p| sure.iter().for_each(|&i| p.z[3][i] = 100.0));
        fit.matches(&enormous.fit().estimated(), 1e-6);
    }
}

#[test]
fn a_selection_equation_can_be_separated() {
    for estimator in [TwoStep, Heckman] {
        let base = simulate::problem(estimator, 8, 600, 2);
        let never = base.with(|p| {
            p.selected[..15].fill(0.0);
            p.z.push((0..600).map(|i| f64::from(i < 15)).collect());
        });
        let fit = never.fit();
        assert_eq!((fit.nobs, fit.states()[7]), (585.0, MILLS_STATE_SEPARATES_DOWN));
        fit.matches(&base.rows(15..600).fit().estimated(), 1e-6);

        // Rows sure to be selected keep their outcome, as they would with an enormous index.
        let sure: Vec<_> = (0..600).filter(|&i| base.selected[i] == 1.0).take(15).collect();
        let fit =
            base.with(|p| p.z.push((0..600).map(|i| f64::from(sure.contains(&i))).collect())).fit();
        assert_eq!((fit.nobs, fit.states()[7]), (600.0, MILLS_STATE_SEPARATES_UP));
        fit.notes(MILLS_NOTE_SEPARATION, &["`select:z4`", "keeps 15 rows in the other equation"]);
        fit.matches(
            &base.with(|p| sure.iter().for_each(|&i| p.z[2][i] = 100.0)).fit().estimated(),
            1e-6,
        );
    }
}

#[test]
fn a_column_that_matters_only_deep_in_both_tails_leaves_the_rest_estimable() {
    for estimator in [Logit, Probit] {
        let base = simulate::problem(estimator, 9, 300, 2);
        let fit = base.with(|p| {
            (p.x[0][0], p.y[0], p.x[0][1], p.y[1]) = (9e3, 1.0, -9e3, 0.0);
            p.x.push((0..300).map(|i| f64::from(i < 2)).collect());
        });
        let (fit, rest) = (fit.fit(), base.rows(2..300).fit());
        fit.notes(MILLS_NOTE_FLAT, &["`x3`"]);
        assert_eq!((fit.se[3], fit.nobs), (INF, 300.0));
        for k in 0..3 {
            close(fit.coef[k], rest.coef[k], 1e-7);
            close(fit.se[k], rest.se[k], 1e-7);
        }
    }
}
