//! Cox's model against sums over every risk set, written out one event at a time.

use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;

use crate::after::*;
use crate::harness::{Estimator::Cox, *};
use crate::simulate::Draw;
use crate::timed::*;

/// What the definitions give at some coefficients.
struct Textbook {
    loglik: f64,
    information: DMatrix<f64>,
    martingales: Vec<f64>,
    /// One column for each row.
    scores: DMatrix<f64>,
    schoenfeld: DMatrix<f64>,
}

fn at_risk(p: &Problem, row: usize, event: usize) -> bool {
    let same = p.strata.as_ref().is_none_or(|own| own[row] == own[event]);
    same && p.y[row] >= p.y[event] && p.entry.as_ref().is_none_or(|own| own[row] < p.y[event])
}

fn index(p: &Problem, coef: &[f64], i: usize) -> f64 {
    let offset = p.offset.as_ref().map_or(0.0, |own| own[i]);
    offset + p.x.iter().zip(coef).map(|(x, b)| x[i] * b).sum::<f64>()
}

fn weight(p: &Problem, i: usize) -> f64 {
    p.weights.as_ref().map_or(1.0, |own| own.0[i])
}

fn textbook(p: &Problem, coef: &[f64]) -> Textbook {
    let (n, k) = (p.y.len(), coef.len());
    let x = |i: usize| DVector::from_fn(k, |j, _| p.x[j][i]);
    let mut book = Textbook {
        loglik: 0.0,
        information: DMatrix::zeros(k, k),
        martingales: p.event.clone(),
        scores: DMatrix::zeros(k, n),
        schoenfeld: DMatrix::from_fn(k, n, |j, i| if p.event[i] == 1.0 { p.x[j][i] } else { NAN }),
    };
    for event in (0..n).filter(|&i| p.event[i] == 1.0) {
        let set: Vec<_> = (0..n).filter(|&i| at_risk(p, i, event)).collect();
        let tied: Vec<_> =
            set.iter().copied().filter(|&i| p.event[i] == 1.0 && p.y[i] == p.y[event]).collect();
        let (d, turn) = (tied.len() as f64, tied.iter().position(|&i| i == event).unwrap() as f64);
        let gone = if p.ties == Some(MILLS_TIES_BRESLOW) { 0.0 } else { turn / d };
        let highest = set.iter().map(|&i| index(p, coef, i)).fold(-INF, f64::max);
        let risk = |i: usize| {
            (index(p, coef, i) - highest).exp() * if tied.contains(&i) { 1.0 - gone } else { 1.0 }
        };
        let total: f64 = set.iter().map(|&i| weight(p, i) * risk(i)).sum();
        let mean = set
            .iter()
            .fold(DVector::zeros(k), |sum, &i| sum + x(i) * (weight(p, i) * risk(i) / total));
        let share = tied.iter().map(|&i| weight(p, i)).sum::<f64>() / d;
        book.loglik += weight(p, event) * index(p, coef, event) - share * (total.ln() + highest);
        for &i in &set {
            let (gap, expected, own) =
                (x(i) - &mean, share * risk(i) / total, f64::from(tied.contains(&i)) / d);
            book.information += &gap * gap.transpose() * (weight(p, i) * expected);
            book.martingales[i] -= expected;
            book.scores.column_mut(i).axpy(own - expected, &gap, 1.0);
            book.schoenfeld.column_mut(i).axpy(-own, &mean, 1.0);
        }
    }
    book
}

/// The concordance, and its error from the derivative by each weight.
fn concordance(p: &Problem, coef: &[f64]) -> [f64; 2] {
    let n = p.y.len();
    let mut parts = vec![[0.0; 2]; n];
    for (event, other) in (0..n).flat_map(|a| (0..n).map(move |b| (a, b))) {
        let is_tied = p.event[other] == 1.0 && p.y[other] == p.y[event];
        if p.event[event] == 1.0 && at_risk(p, other, event) && !is_tied {
            let gap = index(p, coef, event) - index(p, coef, other);
            let (score, pair) = (
                if gap == 0.0 { 0.5 } else { f64::from(gap > 0.0) },
                weight(p, event) * weight(p, other),
            );
            for i in [event, other] {
                parts[i] = [parts[i][0] + score * pair, parts[i][1] + pair];
            }
        }
    }
    let [good, all] = [0, 1].map(|k| parts.iter().map(|own| own[k]).sum::<f64>() / 2.0);
    let squares = parts.iter().map(|own| ((own[0] - good / all * own[1]) / all).powi(2));
    [good / all, squares.sum::<f64>().sqrt()]
}

/// Data with any mix of ties, strata, entry, weights and offsets. Short spells leave gaps in follow-up.
pub fn spells() -> impl Strategy<Value = Problem> {
    let shape =
        (any::<u64>(), 150..260usize, prop_oneof![1..6usize, 7..28usize], any::<[bool; 7]>());
    let draw = |(seed, n, cols, [tied, strata, entry, short, weights, offset, breslow]): (
        u64,
        usize,
        usize,
        [bool; 7],
    )| {
        let mut draw = Draw::new(seed);
        let n = n + 6 * cols;
        let mut uniform =
            |map: &dyn Fn(f64) -> f64| (0..n).map(|_| map(draw.uniform())).collect::<Vec<_>>();
        let round = |value: f64| if tied { value.ceil() } else { value };
        let x: Vec<_> = (0..cols)
            .map(|j| uniform(&|u| if j % 2 == 0 { (3.0 * u).floor() } else { u }))
            .collect();
        let y: Vec<_> = uniform(&|u| u)
            .iter()
            .zip(&x[0])
            .map(|(u, x)| round(25.0 * u.powf(1.0 + 0.3 * x)))
            .collect();
        let lengths = uniform(&|u| round(if short { 2.0 } else { 30.0 } * u));
        Problem {
            event: uniform(&|u| f64::from(u < 0.7)),
            entry: entry.then(|| y.iter().zip(lengths).map(|(y, length)| y - length).collect()),
            strata: strata.then(|| uniform(&|u| (3.0 * u * u).floor() - 0.5)),
            weights: weights.then(|| (uniform(&|u| 0.2 + 3.0 * u), MILLS_WEIGHTS_PROBABILITY)),
            offset: offset.then(|| uniform(&|u| u)),
            ties: breslow.then_some(MILLS_TIES_BRESLOW),
            vcov: Some(MILLS_VCOV_ROBUST),
            x,
            ..Problem::new(Cox, &y, &[])
        }
    };
    shape.prop_map(draw).no_shrink()
}

/// Everything that follows a fit, as numbers that do not depend on the rows' order or number.
fn aftermath(p: &Problem) -> Vec<Vec<f64>> {
    let (fit, point) = (p.fit(), vec![0.5; p.x.len()]);
    let curves =
        |reading: Reading| fit.baseline(p, Some(&point), &reading).unwrap().rows().concat();
    let tests = [MILLS_TRANSFORM_KM, MILLS_TRANSFORM_RANK]
        .map(|own| fit.ph_test(p, own).unwrap().column("statistic"));
    vec![
        fit.coef.clone(),
        fit.se.clone(),
        vec![fit.loglik, fit.statistic("loglik_null")],
        fit.table(mills_fit_tests).column("statistic"),
        tests.concat(),
        fit.concordance(p)[..2].into(),
        curves(Reading::default()),
        curves(Reading { baseline: Some(MILLS_BASELINE_GOMPERTZ), ..Reading::at(&[3.0, 40.0]) }),
    ]
}

fn follows_the_definitions(p: &Problem) {
    let (fit, n) = (p.fit(), p.y.len());
    let book = textbook(p, &fit.coef);
    close(fit.loglik, book.loglik, 1e-11);
    let weighted = &book.scores * DMatrix::from_diagonal(&DVector::from_fn(n, |i, _| weight(p, i)));
    let dfbeta = book.information.try_inverse().unwrap() * &weighted;
    assert!(dfbeta.column_sum().iter().zip(&fit.se).all(|(step, se)| step.abs() < 1e-8 * se));
    all_close(
        &fit.vcov,
        (&dfbeta * dfbeta.transpose() * (n as f64 / (n - 1) as f64)).as_slice(),
        1e-6,
    );
    all_close(&fit.scores(p), weighted.as_slice(), 1e-8);
    for (kind, expected) in [
        (MILLS_RESIDUAL_MARTINGALE, &book.martingales[..]),
        (MILLS_RESIDUAL_SCORE, book.scores.as_slice()),
        (MILLS_RESIDUAL_SCHOENFELD, book.schoenfeld.as_slice()),
        (MILLS_RESIDUAL_DFBETA, dfbeta.as_slice()),
    ] {
        all_close(&fit.residuals(p, kind).unwrap(), expected, 1e-8);
    }
    all_close(&fit.concordance(p)[..2], &concordance(p, &fit.coef), 1e-10);
}

/// `counts` are dealt to the rows in turn.
fn weights_equal_repeats(p: &Problem, robust: bool, counts: &[usize]) {
    let counts: Vec<_> = counts.iter().copied().cycle().take(p.y.len()).collect();
    let p = p.with(|p| {
        (p.weights, p.vcov) = (None, robust.then_some(MILLS_VCOV_ROBUST));
        p.entry.iter_mut().flatten().for_each(|entry| *entry = entry.max(0.0));
    });
    let repeated = p.rows(counts.iter().enumerate().flat_map(|(i, &count)| vec![i; count]));
    let weights = counts.iter().map(|&count| count as f64).collect();
    let weighted = p.with(|p| p.weights = Some((weights, MILLS_WEIGHTS_FREQUENCY)));
    for (ours, expected) in aftermath(&weighted).iter().zip(aftermath(&repeated)) {
        all_close(ours, &expected, 1e-6);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..crate::properties::config() })]

    #[test]
    fn the_fit_and_its_residuals_follow_their_definitions(p in spells()) {
        follows_the_definitions(&p);
    }

    #[test]
    fn hazard_ratios_may_be_far_beyond_a_double(p in spells()) {
        // Those who last into a later period have no risk beside the rest, as in another stratum.
        let periods: Vec<_> = p.y.iter().map(|y| (y / 6.0).floor()).collect();
        let plain = p.with(|p| (p.entry, p.offset, p.strata) = (None, None, None));
        let steep = plain.with(|p| p.offset = Some(periods.iter().map(|k| -900.0 * k).collect()));
        follows_the_definitions(&steep);
        let apart = plain.with(|p| p.strata = Some(periods));
        let curve = |own: &Problem| {
            let mut row = own.profiles(&[&vec![0.5; p.x.len()]]);
            (row.offset, row.strata) = (own.offset.as_ref().map(|_| vec![-900.0]), own.strata.as_ref().map(|_| vec![1.0]));
            let table = own.fit().curves([own, &row], None, &Reading::at(&[7.0, 9.0])).unwrap();
            [table.column("survival"), table.column("upper")].concat()
        };
        // Its own period's hazard is all that a row has met, so its curve is that of the stratum.
        all_close(&curve(&steep), &curve(&apart), 1e-7);
    }

    #[test]
    fn so_they_may_with_delayed_entry(p in spells(), gap in prop_oneof![Just(45.0), Just(900.0)]) {
        // Each period's rows enter in it, at a level that is no concern of the others.
        let periods: Vec<_> = p.y.iter().map(|y| (y / 6.0).ceil() - 1.0).collect();
        let level = |period: f64| gap * [0.0, 2.0, -1.0, 1.0, -2.0][period as usize];
        let entry = |i: usize| p.entry.as_ref().map_or(-1.0, |own| own[i]).max(6.0 * periods[i]);
        let plain = p.with(|q| {
            (q.entry, q.offset) = (Some((0..p.y.len()).map(entry).collect()), None);
            q.tolerance = Some(1e-11);
        });
        // One row of no risk stays throughout, so that no risk set starts afresh.
        let last = p.y.len();
        let steep = plain.rows((0..last).chain([0])).with(|p| {
            (p.y[last], p.event[last], p.entry.as_mut().unwrap()[last]) = (30.0, 0.0, -1.0);
            p.offset = Some(periods.iter().map(|&k| level(k)).chain([-4.0 * gap]).collect());
        });
        follows_the_definitions(&steep);
        let (fit, expected) = (steep.fit(), plain.fit());
        all_close(&fit.coef, &expected.coef, 1e-7);

        // Until the third period a row of the first's level meets only that period's hazard.
        let curve = |own: &Problem, horizon: f64| {
            let own = own.with(|p| (p.strata, p.vcov, p.weights) = (None, None, None));
            let mut row = own.profiles(&[&vec![0.5; p.x.len()]]);
            row.offset = own.offset.as_ref().map(|_| vec![0.0]);
            let table = own.fit().curves([&own, &row], None, &Reading::at(&[horizon])).unwrap();
            [table.column("survival"), table.column("upper")].concat()
        };
        all_close(&curve(&steep, 11.0), &curve(&plain, 6.0), 1e-7);
    }

    #[test]
    fn hazard_ratios_among_rows_that_come_and_go_may_be_any_size(p in spells(), seed: u64) {
        let mut draw = Draw::new(seed);
        let offset = Some(p.y.iter().map(|_| 400.0 * (3.0 * draw.uniform()).floor()).collect());
        follows_the_definitions(&p.with(|p| p.offset = offset).with(|p| {
            // Only rows of the middle level fail, so some events are far below the top of their set.
            let middle = p.offset.iter().flatten().map(|level| f64::from(*level == 400.0));
            p.event = p.event.iter().zip(middle).map(|(event, middle)| event * middle).collect();
            p.x.truncate(3);
        }));
    }

    #[test]
    fn frequency_weights_equal_repeated_rows_after_the_fit_too(p in spells(), robust: bool) {
        weights_equal_repeats(&p, robust, &[1, 3, 0, 1, 12]);
    }

    #[test]
    fn so_they_do_where_thousands_of_rows_share_a_time(p in spells(), robust: bool) {
        let mut counts = [1; 23];
        (counts[2], counts[9]) = (600, 5000);
        weights_equal_repeats(&p, robust, &counts);
    }

    #[test]
    fn splitting_each_spell_in_two_changes_nothing(p in spells()) {
        let (p, n) = (p.with(|p| (p.weights, p.vcov) = (None, None)), p.y.len());
        let entry = p.entry.clone().unwrap_or(vec![0.0; n]);
        let middle = entry.iter().zip(&p.y).map(|(entry, exit)| 0.4 * entry + 0.6 * exit);
        let split = p.rows((0..n).chain(0..n)).with(|split| {
            split.entry = Some(middle.clone().chain(entry.clone()).collect());
            split.y.splice(n.., middle.clone());
            split.event[n..].fill(0.0);
        });
        let (fit, whole) = (split.fit(), p.fit());
        fit.matches(&whole.estimated(), 1e-7);
        close(fit.concordance(&split)[0], whole.concordance(&p)[0], 1e-12);
    }
}
