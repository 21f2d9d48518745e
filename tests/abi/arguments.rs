//! Bad calls, bad values, options and callbacks.

use std::ffi::c_void;
use std::ptr::null;
use std::thread::{self, ThreadId};

use crate::harness::{Estimator::*, *};
use crate::simulate;

fn ols(y: Option<&mills_vector>, x: Option<&mills_matrix>) -> Failure {
    make(|fit, error| unsafe { mills_ols(y, x, None, fit, error) }).err().unwrap()
}

#[test]
fn malformed_views_are_refused_before_they_are_read() {
    let stored = Layout::ColumnMajor.vector(&X);
    let (y, x) = (stored.vector, stored.matrix);
    let with_x = |x: mills_matrix| ols(Some(&y), Some(&x));
    ols(None, Some(&x)).is(MILLS_ERROR_ARGUMENT, &["`y` is NULL"]);
    ols(Some(&y), None).is(MILLS_ERROR_ARGUMENT, &["`x` is NULL"]);
    with_x(mills_matrix { data: null(), ..x }).is(MILLS_ERROR_ARGUMENT, &["`x`", "NULL"]);
    with_x(mills_matrix { data: x.data.wrapping_byte_add(1), ..x })
        .is(MILLS_ERROR_ARGUMENT, &["aligned"]);
    with_x(mills_matrix { rows: 7, ..x })
        .is(MILLS_ERROR_ARGUMENT, &["`x` has 7 rows but `y` has 8"]);
    with_x(mills_matrix { rows: usize::MAX, ..x }).is(MILLS_ERROR_ARGUMENT, &["overflow"]);
    with_x(mills_matrix { row_stride: isize::MIN, ..x }).is(MILLS_ERROR_ARGUMENT, &["overflow"]);
    with_x(mills_matrix { row_stride: -(1 << 50), ..x }).is(MILLS_ERROR_ARGUMENT, &["overflow"]);
    with_x(mills_matrix { cols: 1 << 40, col_stride: 0, ..x }).is(MILLS_ERROR_TOO_LARGE, &["4096"]);
    with_x(mills_matrix { names: [null()].as_ptr(), ..x })
        .is(MILLS_ERROR_ARGUMENT, &["column 1 is NULL"]);
    with_x(mills_matrix { names: [c"\xff".as_ptr()].as_ptr(), ..x })
        .is(MILLS_ERROR_ARGUMENT, &["UTF-8"]);
    let endless = mills_vector { len: 1 << 50, stride: 0, ..y };
    ols(Some(&endless), Some(&mills_matrix { rows: 1 << 50, row_stride: 0, ..x }))
        .is(MILLS_ERROR_TOO_LARGE, &["rows"]);

    assert_eq!(unsafe { mills_ols(Some(&y), Some(&x), None, None, None) }, MILLS_ERROR_ARGUMENT);
    let heckman = make(|fit, error| unsafe {
        mills_heckman(Some(&y), Some(&x), Some(&y), Some(&x), 9, None, fit, error)
    });
    heckman.err().unwrap().is(MILLS_ERROR_ARGUMENT, &["method 9"]);
}

#[test]
fn null_handles_are_harmless() {
    assert_eq!(
        (mills_fit_len(None), mills_fit_coef(None), mills_fit_summary(None)),
        (0, null(), null())
    );
    assert!(
        mills_fit_loglik(None).is_nan()
            && unsafe { mills_table_get(None, null(), null()) }.is_nan()
    );
    assert_eq!(
        (string(mills_error_message(None)), mills_options_set_threads(None, 1)),
        (String::new(), MILLS_ERROR_ARGUMENT)
    );
    make(|table, error| mills_fit_coefficients(None, table, error))
        .err()
        .unwrap()
        .is(MILLS_ERROR_ARGUMENT, &["`fit`"]);
    let fit = Problem::new(Ols, &T, &[&X]).fit();
    assert_eq!(
        (mills_fit_name(Some(&fit.handle), 2), mills_fit_state(Some(&fit.handle), 2)),
        (null(), MILLS_STATE_NONE)
    );
    assert!(fit.statistic("no such thing").is_nan());
}

#[test]
fn the_first_infinite_value_is_named_whatever_the_threads() {
    for estimator in Estimator::ALL {
        let mut base = simulate::problem(estimator, 1, 60_000, 3);
        base.x_names = ["age", "income", "city"].map(String::from).into();
        let used: Vec<_> = (30_000..60_000).filter(|&i| base.y[i] > 0.0).collect();
        let place = format!("row {}", used[0] + 1);
        let infinite = base.with(|p| used.iter().step_by(4000).for_each(|&i| p.x[1][i] = -INF));
        infinite.failure().is(MILLS_ERROR_DATA, &["`income`", "column 2", "-inf", &place]);
        if estimator != Intreg {
            base.with(|p| p.y[used[0]] = INF).failure().is(
                MILLS_ERROR_DATA,
                &[if estimator.is_timed() { "`time` is inf" } else { "`y` is inf" }, &place],
            );
        }
        base.with(|p| p.x[0][used[0]] = 1e300).failure().is(MILLS_ERROR_DATA, &["rescale"]);
    }
}

#[test]
fn data_without_a_usable_row_are_refused() {
    for estimator in Estimator::ALL {
        let base = simulate::problem(estimator, 1, 40, 2);
        base.rows(0..0).failure().is(MILLS_ERROR_DATA, &["no rows"]);
        let missing = base
            .with(|p| [&mut p.y, &mut p.selected].into_iter().for_each(|column| column.fill(NAN)));
        missing.failure().is(MILLS_ERROR_DATA, &["40 rows with missing values"]);
    }
}

#[test]
fn a_binary_outcome_must_be_zeros_and_ones() {
    for estimator in [Logit, Probit] {
        Problem::new(estimator, &B.map(|b| b + 1.0), &[&X])
            .failure()
            .is(MILLS_ERROR_DATA, &["`y` is 2 in row 3"]);
        Problem::new(estimator, &[1.0; 8], &[&X])
            .failure()
            .is(MILLS_ERROR_DATA, &["`y` is 1 in every row"]);
    }
}

#[test]
fn options_are_checked_or_refused_by_name() {
    let tobit = Problem::new(Tobit, &T, &[&X]);
    for tolerance in [0.0, -1.0, NAN] {
        tobit
            .with(|p| p.tolerance = Some(tolerance))
            .failure()
            .is(MILLS_ERROR_ARGUMENT, &["tolerance"]);
    }
    let starting = |start: &[f64]| tobit.with(|p| p.start = Some(start.to_vec()));
    starting(&[0.0]).failure().is(MILLS_ERROR_ARGUMENT, &["1 start values for 3"]);
    starting(&[0.0, 1.0, -2.0]).failure().is(MILLS_ERROR_ARGUMENT, &["-2", "sigma"]);
    starting(&[0.0, INF, 2.0]).failure().is(MILLS_ERROR_ARGUMENT, &["start value 2"]);
    tobit
        .with(|p| p.max_iterations = Some(1))
        .failure()
        .is(MILLS_ERROR_NOT_CONVERGED, &["1 iteration"]);
    for estimator in [Ols, TwoStep] {
        let problem = simulate::problem(estimator, 1, 100, 1);
        problem
            .with(|p| p.start = Some(vec![0.0; 2]))
            .failure()
            .is(MILLS_ERROR_OPTION, &["`start`"]);
        problem
            .with(|p| p.max_iterations = Some(0))
            .failure()
            .is(MILLS_ERROR_OPTION, &["max_iterations"]);
    }
}

#[test]
fn wild_start_values_reach_the_same_maximum() {
    for estimator in [Logit, Probit, Tobit, Truncreg, Heckman] {
        let problem = simulate::problem(estimator, 2, 400, 3);
        let best = problem.fit();
        let wild = |name: &String| match name.as_str() {
            "sigma" => 1e-9,
            "rho" => 0.2,
            _ => 1e6,
        };
        problem
            .with(|p| p.start = Some(best.names().iter().map(wild).collect()))
            .fit()
            .matches(&best.estimated(), 1e-7);
    }
}

struct Listener {
    thread: ThreadId,
    calls: usize,
    cancel_at: usize,
    loglik: f64,
}

unsafe extern "C" fn listen(user: *mut c_void, progress: *const mills_progress) -> i32 {
    let (listener, progress) = unsafe { (&mut *user.cast::<Listener>(), &*progress) };
    assert!(listener.thread == thread::current().id() && (0.0..=1.0).contains(&progress.fraction));
    listener.calls += 1;
    listener.loglik = progress.loglik;
    i32::from(listener.calls == listener.cancel_at)
}

#[test]
fn progress_is_heard_on_the_calling_thread_and_can_cancel_any_pass() {
    for estimator in Estimator::ALL {
        let problem = simulate::problem(estimator, 3, 50_000, 4);
        let run = |cancel_at: usize| {
            let mut listener =
                Listener { thread: thread::current().id(), calls: 0, cancel_at, loglik: NAN };
            let outcome = problem.with_options(|options| {
                mills_options_set_progress(Some(options), Some(listen), (&raw mut listener).cast());
                problem.run_with(options)
            });
            (outcome, listener)
        };
        let (fit, heard) = run(0);
        let fit = fit.unwrap();
        assert_eq!(fit.bits(), problem.fit().bits());
        // A search over rho need not end at its best.
        if estimator.is_likelihood() && estimator != Heckprobit {
            close(heard.loglik, fit.loglik, 1e-3);
        }
        for cancel_at in [1, 2, heard.calls.div_ceil(2)] {
            let (outcome, heard) = run(cancel_at);
            outcome.err().unwrap().is(MILLS_ERROR_CANCELLED, &["cancelled"]);
            assert_eq!(heard.calls, cancel_at);
        }
    }
}
