//! The ways in which this kind of software goes wrong, for every estimator that they apply to.

use mills::ffi::normal::{mills_inverse_mills, mills_normal_logcdf};

use crate::after::Request;
use crate::files::{case, problem};
use crate::harness::{Estimator::*, *};
use crate::simulate::{self, Draw};

/// A problem of each estimator that a test holds for. Its name is printed, for a failure to show.
pub fn each(wanted: impl Fn(Estimator) -> bool, rows: usize) -> impl Iterator<Item = Problem> {
    Estimator::those(wanted).map(move |estimator| {
        println!("{estimator:?}, {rows} rows");
        simulate::problem(estimator, 4, rows, 3)
    })
}

#[test]
fn nothing_is_clipped_in_a_far_tail() {
    close(mills_normal_logcdf(-40.0), -804.608_442_013_753_8, 1e-15);
    close(mills_inverse_mills(-40.0), 40.024_968_847_207_26, 1e-15);
    // An offset moves one row far above its outcome, where its cost must grow as a line or a square.
    for base in each(|own| own.is_likelihood() && !matches!(own, Mlogit | Poisson), 300) {
        let is_low = |&i: &usize| base.event.get(i).map_or(base.y[i] < 0.5, |event| *event == 1.0);
        let is_seen = |&i: &usize| base.y[i] >= 0.0;
        let (row, start) = ((0..300).filter(is_seen).find(is_low).unwrap(), base.fit().coef);
        let cost = |distance: f64| {
            let offset = (0..300).map(|i| distance * f64::from(i == row)).collect();
            let (offset, start) = (Some(offset), Some(start.clone()));
            -Problem { offset, start, max_iterations: Some(0), ..base.clone() }.fit().loglik
        };
        let [near, middle, far] = [1e5, 2e5, 4e5].map(cost);
        let power = ((far - middle) / (middle - near)).log2();
        assert!([1.0, 2.0].iter().any(|own| (power - own).abs() < 1e-3), "{power}");
    }
}

#[test]
fn an_outcome_that_a_column_fixes_has_no_maximum() {
    for base in each(|own| own.is_likelihood() || own == Cox, 200) {
        let words = match base.estimator {
            // An exact line is an ordinary fit for a model without a scale.
            Poisson | Exponential => continue,
            own if own.is_continuous() || (own.is_timed() && own != Cox) => "sigma falls to 0",
            _ => "`x1` predicts",
        };
        let fixed = base.with(|p| {
            let is_timed = p.estimator.is_timed();
            p.x[0] = p.y.iter().map(|&y| if is_timed { y.ln() } else { y }).collect();
            if p.estimator == Cox {
                (p.y, p.event) = ((1..=200).map(f64::from).collect(), vec![1.0; 200]);
                p.x[0].clone_from(&p.y);
            }
        });
        fixed.failure().is(MILLS_ERROR_NO_MAXIMUM, &[words]);
    }
}

#[test]
fn events_that_a_line_fits_once_the_censored_rows_are_set_aside_have_no_maximum() {
    // The second column separates every censored row, and two events are left for two parameters.
    let (time, event) = ([1.3, 2.9, 0.7, 4.1, 2.2, 3.3], [1.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
    let x: [&[f64]; 2] = [&[0.3, -1.1, 0.8, 0.1, 1.7, -0.6], &[0.2, 0.2, 1.4, 0.9, 2.3, 0.6]];
    for estimator in [Weibull, Lognormal, Loglogistic] {
        let failure = Problem::new(estimator, &time, &x).ending(&event).failure();
        failure.is(MILLS_ERROR_NO_MAXIMUM, &["sigma falls to 0"]);
    }
}

#[test]
fn the_higher_maximum_of_the_mroz_data_is_returned() {
    let fit = problem(&case("heckman_mroz_greene_ml")).fit();
    assert!((fit.loglik + 1479.654).abs() < 5e-4 && (fit.coef[12] - 0.993).abs() < 5e-4);
}

/// Makes the outcome's error a function of the indicator's, and of its true index.
fn with_error(base: &Problem, outcome: impl Fn(f64, f64) -> f64) -> Problem {
    let v = Draw::new(1).normals(base.y.len());
    base.with(|p| {
        p.selected = p.z[3].iter().zip(&v).map(|(z, v)| f64::from(z + v > 0.0)).collect();
        p.y = (0..v.len()).map(|i| 0.3 * p.x[0][i] + outcome(v[i], p.z[3][i])).collect();
    })
}

#[test]
fn one_error_in_both_equations_takes_rho_to_its_boundary() {
    for base in each(|own| own.has_indicator() && own.is_likelihood(), 300) {
        let mut problem = with_error(&base, |v, _| v);
        if base.estimator == Heckprobit {
            problem.y.iter_mut().for_each(|y| *y = f64::from(*y > 0.0));
        }
        match problem.run() {
            Ok(fit) => fit.notes(MILLS_NOTE_BOUNDARY_HIGHER, &["= +1"]),
            Err(failure) => failure.is(MILLS_ERROR_NO_MAXIMUM, &["rho runs to +1"]),
        }
    }
}

#[test]
fn a_two_step_rho_beyond_one_is_bounded_with_a_note() {
    // An error that is its own conditional mean has too little variance for its lambda.
    let mills = |v: f64, z: f64| (z + v).signum() * mills_inverse_mills((z + v).signum() * z);
    for base in each(Estimator::is_two_step, 600) {
        let fit = with_error(&base, mills).fit();
        fit.notes(MILLS_NOTE_RHO_OUT_OF_RANGE, &["rho"]);
        let regime = if base.estimator.switches() { "1" } else { "" };
        let [raw, rho, sigma] =
            ["raw_rho", "rho", "sigma"].map(|name| fit.statistic(&format!("{name}{regime}")));
        assert!(raw > 1.0 && rho == 1.0 && sigma == fit.coef[fit.coef.len() - 1]);
        assert!(fit.se.iter().all(|se| se.is_normal()));
    }
}

#[test]
fn a_failure_of_the_first_step_reaches_the_caller() {
    for base in each(Estimator::has_indicator, 200) {
        let (place, role) = match base.estimator.selects() {
            true => ("selection equation", "`selected`"),
            false => ("treatment equation", "`treated`"),
        };
        let hurried = base.with(|p| p.max_iterations = Some(1)).failure();
        // A probit with selection climbs its outcome first.
        hurried.is(
            MILLS_ERROR_NOT_CONVERGED,
            &[if base.estimator == Heckprobit { "" } else { place }],
        );
        base.with(|p| p.z[1] = (0..200).map(|i| p.selected[i] + 0.001 * i as f64).collect())
            .failure()
            .is(MILLS_ERROR_NO_MAXIMUM, &[place, "`z2` predicts"]);
        base.with(|p| (p.selected[6], p.y[6]) = (2.0, 1.0))
            .failure()
            .is(MILLS_ERROR_DATA, &[role, "is 2 in row 7"]);
        base.with(|p| p.selected.fill(0.0))
            .failure()
            .is(MILLS_ERROR_DATA, &[role, "is 0 in every row"]);
    }
}

#[test]
fn no_exclusion_restriction_fits_with_a_note() {
    for base in each(Estimator::has_indicator, 3000) {
        assert!(base.fit().note(MILLS_NOTE_NO_EXCLUSION).is_none());
        let fit = base.with(|p| p.x = p.z.clone()).fit();
        fit.notes(MILLS_NOTE_NO_EXCLUSION, &["variance inflation"]);
        assert!(fit.statistic("mills_vif") > 3.0);
    }
}

#[test]
fn a_timestamp_in_milliseconds_fits_as_its_days_do() {
    for base in each(|_| true, 600) {
        let in_units = |origin: f64, day: f64| {
            let stamp = |x: &mut f64| *x = origin + day * (30.0 * *x).round();
            base.with(|p| p.x[0].iter_mut().chain(p.z.iter_mut().take(1).flatten()).for_each(stamp))
        };
        let (fit, days) = (in_units(1.7e12, 8.64e7).fit(), in_units(0.0, 1.0).fit());
        let k = fit.position("x1");
        assert!((8.64e7 * fit.coef[k] - days.coef[k]).abs() < 1e-7 * days.se[k]);
        close(8.64e7 * fit.se[k], days.se[k], 1e-7);
    }
}

#[test]
fn the_unit_of_time_moves_only_the_constant() {
    for estimator in Estimator::those(Estimator::is_timed) {
        let base = simulate::problem(estimator, 5, 600, 3);
        for unit in [1e-9, 8.64e7] {
            let times = |p: &mut Problem| {
                p.y.iter_mut().chain(p.entry.iter_mut().flatten()).for_each(|time| *time *= unit)
            };
            let mut expected = base.fit().estimated();
            expected.0[0] += if estimator == Cox { 0.0 } else { f64::ln(unit) };
            base.with(times).fit().matches(&expected, 1e-6);
        }
    }
}

#[test]
fn data_that_were_float32_give_the_fit_of_the_doubles() {
    for base in each(|own| own != Intreg, 600) {
        let shift = if base.estimator.is_continuous() { 0.1 } else { 0.0 };
        let base = base.with(|p| p.y.iter_mut().chain(&mut p.limits).for_each(|y| *y += shift));
        let single = base.with(|p| {
            let columns = p.x.iter_mut().chain(&mut p.z).chain(&mut p.endogenous).chain([&mut p.y]);
            columns.flatten().for_each(|value| *value = f64::from(*value as f32));
        });
        single.fit().matches(&base.fit().estimated(), 1e-5);
    }
}

#[test]
fn a_binary_outcome_that_is_miscoded_or_constant_is_named() {
    for base in each(Estimator::is_binary, 200) {
        let row = base.y.iter().position(|y| *y == 1.0).unwrap() + 1;
        base.with(|p| p.y.iter_mut().for_each(|y| *y += 1.0))
            .failure()
            .is(MILLS_ERROR_DATA, &[&format!("`y` is 2 in row {row}")]);
        base.with(|p| p.y.fill(1.0)).failure().is(MILLS_ERROR_DATA, &["`y` is 1 in every"]);
    }
}

#[test]
fn a_large_sample_has_the_normal_interval() {
    for base in each(|_| true, 500) {
        for count in [2e4, 2e6] {
            let weights = Some((vec![count; 500], MILLS_WEIGHTS_FREQUENCY));
            let fit = Problem { weights, ..base.clone() }.fit();
            let upper = fit.table(mills_fit_coefficients).column("upper")[0];
            close((upper - fit.coef[0]) / fit.se[0], 1.959964, 2e-7);
        }
    }
}

#[test]
fn a_square_and_its_base_have_the_one_effect_that_predictions_show() {
    for base in each(|_| true, 600) {
        // Under other names, the columns of z do not move with those of x.
        let base = base.with(|p| p.z_names = (0..p.z.len()).map(|j| format!("other{j}")).collect());
        let moved = |step: f64| {
            base.with(|p| {
                p.x[0].iter_mut().for_each(|x| *x += step);
                p.x.push(p.x[0].iter().map(|x| x * x).collect());
            })
        };
        let fit = moved(0.0).fit();
        let target =
            &if base.estimator == TreatmentIv { fit.targets() } else { fit.plain_targets() }[0];
        let [below, above] = [-1e-5, 1e-5].map(|step| fit.values(&moved(step), target));
        let mut request = Request::new(target);
        request.power("x4", "x1", 2.0, 1.0);
        // With an outcome, margins would leave out the rows that the fit does not see.
        let is_partial = base.estimator.selects() || base.estimator == Truncreg;
        let rows = if is_partial { moved(0.0).without_outcome() } else { moved(0.0) };
        let table = fit.margins(&rows, &request).unwrap();
        assert!(!table.row_names().iter().any(|name| name.ends_with("x4")));
        let firsts = below.iter().zip(above).step_by(below.len() / 600);
        let slope = firsts.map(|(below, above)| (above - below) / 2e-5).sum::<f64>() / 600.0;
        close(table.column("estimate")[0], slope, 1e-6);
    }
}
