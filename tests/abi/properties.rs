//! What must not change a fit.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::seq::SliceRandom;

use crate::harness::*;
use crate::simulate::{self, Draw};

pub fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 160,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn problems() -> impl Strategy<Value = Problem> {
    let shape =
        (proptest::sample::select(&Estimator::ALL[..]), any::<u64>(), 500..1400usize, 1..14usize);
    shape
        .prop_map(|(estimator, seed, n, cols)| simulate::problem(estimator, seed, n, cols))
        .no_shrink()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_layout_gives_the_same_bits(problem in problems()) {
        let expected = problem.fit().bits();
        for layout in [Layout::RowMajor, Layout::Padded, Layout::Reversed] {
            prop_assert_eq!(&problem.with(|p| p.layout = layout).fit().bits(), &expected);
        }
    }

    #[test]
    fn row_order_does_not_matter(problem in problems(), seed: u64) {
        let mut order: Vec<_> = (0..problem.y.len()).collect();
        order.shuffle(&mut Draw::new(seed).0);
        let expected = problem.fit().estimated();
        problem.rows(order.clone()).fit().matches(&expected, 1e-7);
        order.sort_by(|&a, &b| problem.y[a].total_cmp(&problem.y[b]));
        problem.rows(order).fit().matches(&expected, 1e-7);
    }

    #[test]
    fn units_rescale_the_estimates(problem in problems(), x_power in -30..30, y_power in -30..30, shift in -1e5..1e5) {
        let x_unit = 10f64.powi(x_power);
        let y_unit = if problem.estimator.is_continuous() { 10f64.powi(y_power) } else { 1.0 };
        let changed = problem.with(|p| {
            p.x[0].iter_mut().for_each(|x| *x = (*x + shift) * x_unit);
            p.y.iter_mut().chain(&mut p.limits).for_each(|y| *y *= y_unit);
        });
        let (fit, expected) = (changed.fit(), problem.fit());
        let k = fit.position("x1");
        prop_assert!((fit.coef[k] * x_unit / y_unit - expected.coef[k]).abs() < 1e-7 * expected.se[k]);
        close(fit.se[k] * x_unit / y_unit, expected.se[k], 1e-7);
    }

    #[test]
    fn a_missing_cell_drops_its_row(problem in problems(), seed: u64) {
        let (mut draw, n) = (Draw::new(seed), problem.y.len());
        let holed = problem.with(|p| {
            let cells = [&mut p.y, &mut p.selected].into_iter().chain(&mut p.x).chain(&mut p.z).chain(&mut p.endogenous).flatten();
            cells.filter(|_| draw.uniform() < 0.01).for_each(|cell| *cell = NAN);
        });
        let whole = |columns: &[Vec<f64>], i: usize| columns.iter().all(|column| !column[i].is_nan());
        let kept: Vec<_> = (0..n).filter(|&i| {
            let outcome = !holed.y[i].is_nan() && whole(&holed.x, i) && whole(&holed.endogenous, i);
            let indicator = holed.selected.get(i).unwrap_or(&1.0);
            let unseen = *indicator == 0.0 && problem.estimator.selects();
            whole(&holed.z, i) && !indicator.is_nan() && (outcome || unseen)
        }).collect();
        let fit = holed.fit();
        prop_assert_eq!(fit.statistic("missing"), (n - kept.len()) as f64);
        fit.matches(&problem.rows(kept).fit().estimated(), 1e-7);
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    for estimator in Estimator::ALL {
        let problem = simulate::problem(estimator, 1, 150_001, 9);
        let bits = [1, 2, 7].map(|threads| problem.with(|p| p.threads = threads).fit().bits());
        assert!(bits[0] == bits[1] && bits[0] == bits[2], "{estimator:?}");
    }
}

#[test]
fn a_large_fit_is_that_of_the_small_one_that_it_repeats() {
    for estimator in Estimator::those(|own| own.is_likelihood() || own.is_two_step()) {
        let small = simulate::problem(estimator, 2, 500, 12);
        let mut expected = small.fit().estimated();
        expected.1.iter_mut().for_each(|se| *se /= 20.0);
        small.rows((0..500 * 400).map(|i| i % 500)).fit().matches(&expected, 1e-6);
    }
}

#[test]
fn a_dummy_too_rare_for_the_pilot_is_still_estimated() {
    for estimator in Estimator::ALL {
        let base = simulate::problem(estimator, 3, 100_000, 3);
        let rare: Vec<_> = (0..100_000).map(|i| f64::from((50_000..50_040).contains(&i))).collect();
        let problem = base.with(|p| {
            [&mut p.x, &mut p.z].into_iter().for_each(|columns| columns.push(rare.clone()))
        });
        let fit = problem.fit();
        assert!(
            fit.states().iter().all(|state| *state == MILLS_STATE_ESTIMATED),
            "{}",
            fit.summary()
        );
        fit.matches(
            &problem.rows((0..100_000).map(|i| i * 7919 % 100_000)).fit().estimated(),
            1e-6,
        );
    }
}
