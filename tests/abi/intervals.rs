//! Interval regression.

use crate::after::*;
use crate::harness::{Estimator::*, *};
use crate::simulate;

fn between(ends: &[[f64; 2]], x: &[&[f64]]) -> Problem {
    let row_limits = Some([0, 1].map(|end| ends.iter().map(|ends| ends[end]).collect()));
    Problem { row_limits, ..Problem::new(Intreg, &vec![0.0; ends.len()], x) }
}

#[test]
fn exact_and_open_intervals_are_a_tobit() {
    for open in [NAN, -INF] {
        let fit = between(&T.map(|y| if y == 0.0 { [open, 0.0] } else { [y, y] }), &[&X]).fit();
        let tobit = Problem::new(Tobit, &T, &[&X]).fit();
        fit.matches(&tobit.estimated(), 1e-7);
        ["loglik", "loglik_null", "left_censored"]
            .into_iter()
            .for_each(|name| close(fit.statistic(name), tobit.statistic(name), 1e-9));
        assert_eq!(fit.statistic("exact"), 5.0);
    }
}

#[test]
fn narrow_intervals_tend_to_exact_values() {
    let base = simulate::problem(Ols, 1, 300, 2);
    let with = |half: f64| {
        between(&base.y.iter().map(|y| [y - half, y + half]).collect::<Vec<_>>(), &[&base.x[0]])
            .fit()
    };
    let (narrow, exact) = (with(1e-7), with(0.0));
    narrow.matches(&exact.estimated(), 1e-7);
    close(narrow.loglik, exact.loglik + 300.0 * 2e-7f64.ln(), 1e-9);
}

#[test]
fn a_dummy_on_open_intervals_and_two_open_ends_drop_their_rows() {
    let mut ends = T.map(|y| [y - 0.3, y + 0.3]);
    (ends[0], ends[1], ends[2]) = ([5.0, NAN], [1.0, INF], [NAN, INF]);
    let fit = between(&ends, &[&X, &[1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]]).fit();
    fit.matches(&between(&ends[3..], &[&X[3..]]).fit().estimated(), 1e-7);
    assert_eq!(
        (fit.states()[2], fit.statistic("missing"), fit.statistic("separated")),
        (MILLS_STATE_SEPARATES_UP, 1.0, 2.0)
    );
}

#[test]
fn intervals_that_leave_sigma_no_estimate_are_diagnosed() {
    let wide = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0].map(|k| [k - 1.0 - (k % 3.0), k + 2.0]);
    between(&wide, &[&X]).failure().is(MILLS_ERROR_NO_MAXIMUM, &["within its interval"]);
    let touching = [[0.0, 1.0], [0.0, 1.0], [1.0, 2.0], [1.0, 2.0], [1.0, 3.0]];
    between(&touching, &[]).failure().is(MILLS_ERROR_NO_MAXIMUM, &["sigma falls to 0"]);
    let one_threshold = B.map(|b| if b == 1.0 { [3.0, NAN] } else { [NAN, 3.0] });
    between(&one_threshold, &[&X]).failure().is(MILLS_ERROR_NOT_IDENTIFIED, &["probit"]);
    between(&X.map(|x| [x * x, NAN]), &[&X]).failure().is(MILLS_ERROR_NO_MAXIMUM, &["same side"]);
    let backwards = [[3.0, NAN], [4.0, NAN], [1.0, NAN], [NAN, 0.0], [NAN, 2.0], [NAN, 1.5]];
    between(&backwards, &[]).failure().is(MILLS_ERROR_NO_MAXIMUM, &["sigma grows"]);
    between(&[[0.0, 1.0], [3.0, 2.0]], &[])
        .failure()
        .is(MILLS_ERROR_DATA, &["3 is above", "row 2"]);
}

#[test]
fn a_range_gives_a_probability_and_a_mean() {
    let problem = simulate::problem(Intreg, 1, 300, 1);
    let (fit, new) = (problem.fit(), Problem::new(Intreg, &[], &[&[0.0]]));
    let above_the_mean = |target: &str| {
        let mut request = Request::new(target);
        mills_options_set_range(Some(&mut request.options), fit.coef[0], INF);
        fit.predict(&new, &request).unwrap()[0][0]
    };
    close(above_the_mean("probability_in_range"), 0.5, 1e-12);
    close(
        above_the_mean("mean_in_range"),
        fit.coef[0] + fit.coef[2] * std::f64::consts::FRAC_2_PI.sqrt(),
        1e-12,
    );
}

#[test]
fn a_huge_end_stands_for_an_open_one() {
    let base = simulate::problem(Intreg, 1, 300, 2);
    for huge in [999_999_999_999.0, 1e30, f64::MAX] {
        let [lower, upper] = base.ends().unwrap();
        let closed = |ends: Vec<f64>, huge: f64| {
            ends.into_iter().map(|end| if end.is_finite() { end } else { huge }).collect()
        };
        base.with(|p| p.row_limits = Some([closed(lower, -huge), closed(upper, huge)]))
            .fit()
            .matches(&base.fit().estimated(), 1e-7);
    }
}
