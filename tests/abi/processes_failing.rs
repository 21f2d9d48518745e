//! Whatever stops one process stops them all, with one status and one message, and none waits.

use std::cell::Cell;
use std::ffi::c_void;
use std::ops::Range;

use mills::{Data, ErrorKind, Matrix, Options, Processes, Progress};

use crate::harness::Estimator::{self, *};
use crate::harness::*;
use crate::likelihoods::mle;
use crate::net::Net;
use crate::ranks::*;
use crate::textbook::Dual;
use crate::{allocator, simulate};

type Change<'a> = &'a (dyn Fn(&mut Problem) + Sync);

fn thirds(problem: &Problem) -> Vec<Range<usize>> {
    cut(&[0, 1, 2, 3].map(|k| k * problem.y.len() / 3))
}

/// The failure when rank 1 of three has a change.
#[track_caller]
fn with_odd_one(problem: &Problem, change: Change) -> Failure {
    let shares = thirds(problem);
    problem.stratified(&shares).common_failure(&shares, |mut own| {
        if own.number() == 1 {
            change(&mut own);
        }
        own.run()
    })
}

#[test]
fn a_bad_value_or_argument_on_one_rank_is_named_on_all() {
    for estimator in Estimator::ALL {
        let problem = simulate::problem(estimator, 1, 300, 2);
        with_odd_one(&problem, &|p| p.x[1].fill(INF)).is(MILLS_ERROR_DATA, &["rank 1: ", "`x2`"]);
        with_odd_one(&problem, &|p| p.offset = Some(vec![0.0; 7])).is(
            if estimator == Mlogit { MILLS_ERROR_OPTION } else { MILLS_ERROR_ARGUMENT },
            &["rank 1: ", "`offset`"],
        );
        with_odd_one(&problem, &|p| p.level = Some(95.0)).is(MILLS_ERROR_ARGUMENT, &["rank 1: "]);
    }
    let large = simulate::problem(Tobit, 1, 70_000, 2);
    with_odd_one(&large, &|p| p.x[0][130] = INF)
        .is(MILLS_ERROR_DATA, &["rank 1: tobit: ", "row 131 "]);
}

#[test]
fn a_null_pointer_on_one_rank_is_named_on_all() {
    let problem = simulate::problem(Ols, 2, 30, 1);
    for (lacks_x, name) in [(true, "`x`"), (false, "the result")] {
        let failure = problem.common_failure(&thirds(&problem), |own| {
            let ([y, x, ..], is_odd, mut fit) =
                (own.views(), own.number() == 2, std::ptr::null_mut());
            let x = (!(is_odd && lacks_x)).then_some(&x.matrix);
            let out = (!is_odd || lacks_x).then_some(&mut fit);
            own.with_options(|o| {
                call(|e| unsafe { mills_ols(Some(&y.vector), x, Some(o), out, e) })
            })
        });
        failure.is(MILLS_ERROR_ARGUMENT, &["rank 2: ", name, "NULL"]);
    }
}

#[test]
fn ranks_that_disagree_are_told_on_what() {
    let changes: [(Change, &str); 14] = [
        (&|p| p.x.truncate(1), "columns of `x`"),
        (&|p| p.x_names = vec!["b".into(), "a".into()], "columns of `x`"),
        (&|p| p.estimator = Truncreg, "the call"),
        (&|p| p.limits[0] = 0.1, "the limits"),
        (&|p| p.tolerance = Some(1e-3), "`tolerance`"),
        (&|p| p.max_iterations = Some(0), "`max_iterations`"),
        (&|p| p.start = Some(vec![1.0; 4]), "`start`"),
        (&|p| p.intercept = false, "`intercept`"),
        (&|p| p.vcov = Some(MILLS_VCOV_ROBUST), "`vcov`"),
        (&|p| p.small_sample = false, "`small_sample`"),
        (&|p| p.level = Some(0.9), "`level`"),
        (&|p| p.offset = Some(p.y.clone()), "`offset`"),
        (&|p| p.clusters[0] = Some(p.y.clone()), "`clusters`"),
        (&|p| p.weights = Some((p.y.clone(), MILLS_WEIGHTS_ANALYTIC)), "`weights`"),
    ];
    let problem = simulate::problem(Tobit, 3, 300, 2);
    for (change, name) in changes {
        with_odd_one(&problem, change).is(MILLS_ERROR_ARGUMENT, &["rank 1: ", "disagree", name]);
    }
    with_odd_one(&simulate::problem(Heckman, 3, 300, 2), &|p| p.z.truncate(2))
        .is(MILLS_ERROR_ARGUMENT, &["columns of `z`"]);
}

#[test]
fn ranks_may_differ_in_layout_and_threads() {
    let problem =
        simulate::problem(Probit, 3, 300, 2).with(|p| p.start = Some(vec![0.1, 0.2, 0.3]));
    let fits = problem.shared(&thirds(&problem), |mut own| {
        own.layout = [Layout::RowMajor, Layout::Padded, Layout::Reversed][own.number()];
        own.threads = own.number();
        own.fit().estimated()
    });
    fits.iter().for_each(|own| problem.fit().matches(own, 1e-8));
}

#[test]
fn ranks_that_are_misnumbered_are_refused() {
    let problem = simulate::problem(Ols, 4, 30, 1);
    let claims = [
        ([[0, 3], [0, 3], [2, 3]], "once"),
        ([[0, 3], [0, 3], [0, 3]], "once"),
        ([[1, 3], [2, 3], [3, 3]], "once"),
        ([[0, 0], [1, 0], [2, 0]], "once"),
        ([[0, 3], [1, 4], [2, 3]], "`ranks`"),
        ([[0, 1], [0, 1], [0, 1]], "adds over 3"),
        ([0, 1, 2].map(|rank| [rank, usize::MAX]), "adds over 3"),
    ];
    for (claims, words) in claims {
        let failure = problem.common_failure(&thirds(&problem), |mut own| {
            own.rank.iter_mut().for_each(|rank| rank.claim = claims[rank.number]);
            own.run()
        });
        failure.is(MILLS_ERROR_ARGUMENT, &[words]);
    }
}

#[test]
fn a_null_callback_unsets_the_processes() {
    let problem = simulate::problem(Ols, 4, 30, 1);
    problem.shared(&thirds(&problem), |own| {
        let fit = own.with_options(|options| {
            mills_options_set_processes(Some(options), 0, 0, None, std::ptr::null_mut());
            own.run_with(options).unwrap()
        });
        assert_eq!((fit.nobs, own.rank.unwrap().traffic()), (10.0, [0, 0]));
    });
}

type Call = Box<dyn Fn(&Problem, &mut mills_options) -> Option<Failure> + Sync>;

/// Calls that between them retry, search, sort, pool clusters and cross-validate.
fn long_calls() -> Vec<(Problem, Call)> {
    let fit = || -> Call { Box::new(|own, options| own.run_with(options).err()) };
    let net = Net { grid: Some((3, 0.3)), random_folds: (2, 1), ..Net::new(1.0) };
    let clustered =
        |p: &mut Problem| p.clusters[0] = Some(p.x[0].iter().map(|x| x.round()).collect());
    let mut separated = simulate::problem(Logit, 5, 90, 3);
    separated.y =
        separated.x[0].iter().zip(&separated.x[1]).map(|(a, b)| f64::from(a > b)).collect();
    let calls: Vec<(Problem, Call)> = vec![
        (simulate::problem(Tobit, 5, 66_000, 1).with(|p| p.x[0][65_999] = NAN), fit()),
        (simulate::problem(Heckman, 5, 300, 1), fit()),
        (simulate::problem(Mlogit, 5, 300, 1).with(clustered), fit()),
        (simulate::problem(Cox, 5, 300, 1).with(clustered), fit()),
        (separated.with(|p| p.estimator = Firth), fit()),
        (separated, fit()),
        (
            simulate::problem(Logit, 5, 300, 2).with(|p| p.x[0][0] = NAN),
            Box::new(move |own, options| net.run_with(own, options).err()),
        ),
    ];
    let prepare = |own: Problem| own.stratified(&thirds(&own)).with(|p| p.threads = 1);
    calls.into_iter().map(|(problem, call)| (prepare(problem), call)).collect()
}

/// Breaks each long call at later and later steps, until it ends before the break. `prepare` is given
/// a rank's rows and the step, and returns what becomes of the call.
fn at_every_step(
    status: mills_status,
    prepare: impl Fn(Problem, usize, &Call) -> Option<Failure> + Sync,
) {
    for (problem, call) in long_calls() {
        let usual = problem.with_options(|options| call(&problem, options));
        for step in std::iter::successors(Some(0), |step| Some(step + 1 + step / 12)) {
            let outcomes = problem.shared(&thirds(&problem), |own| prepare(own, step, &call));
            let outcome = common(outcomes);
            if outcome == usual {
                assert!(step > 5);
                break;
            }
            outcome.unwrap().is(status, &[]);
        }
    }
}

unsafe extern "C" fn cancels_once(user: *mut c_void, _: *const mills_progress) -> i32 {
    let left = unsafe { &mut *user.cast::<isize>() };
    *left -= 1;
    i32::from(*left == -1)
}

#[test]
fn a_cancel_on_one_rank_ends_the_call_on_all() {
    at_every_step(MILLS_ERROR_CANCELLED, |own, step, call| {
        let mut left = if own.number() == step % 3 { step as isize } else { -1 };
        let outcome = own.with_options(|options| {
            mills_options_set_progress(Some(options), Some(cancels_once), (&raw mut left).cast());
            call(&own, options)
        });
        let is_cancelled = outcome.as_ref().is_some_and(|own| own.status == MILLS_ERROR_CANCELLED);
        assert!(own.number() != step % 3 || is_cancelled == (left < 0));
        outcome
    });
}

#[test]
fn so_does_a_failed_allocation() {
    at_every_step(MILLS_ERROR_MEMORY, |own, step, call| {
        if own.number() == step % 3 {
            allocator::refuse_after(step);
        }
        own.with_options(|options| call(&own, options))
    });
}

#[test]
fn a_callback_that_fails_is_not_called_again() {
    at_every_step(MILLS_ERROR_CALLBACK, |mut own, step, call| {
        own.rank.iter_mut().for_each(|rank| rank.breaks_at = step);
        own.with_options(|options| call(&own, options))
    });
}

#[test]
fn a_likelihood_that_fails_on_one_rank_ends_the_call_on_all() {
    let problem = simulate::problem(Ols, 6, 30, 1);
    for step in [0, 1, 7, 12] {
        let failure = problem.common_failure(&thirds(&problem), |own| {
            let calls = Cell::new(0);
            let squares = |theta: &[Dual]| {
                let rows = own.y.iter().map(|&y| -(theta[0] - y) * (theta[0] - y)).collect();
                (calls.replace(calls.get() + 1) != step || own.number() != 2).then_some(rows)
            };
            mle(&own, &squares, &[0.0], false)
        });
        failure.is(MILLS_ERROR_CALLBACK, &["rank 2: mle: "]);
    }
}

#[test]
fn a_panic_on_one_rank_is_an_internal_error_on_all() {
    let problem = simulate::problem(Probit, 7, 66_000, 1);
    for passes in [0, 3, 6] {
        let errors = problem.shared(&thirds(&problem), |own| {
            let rank = own.rank.as_ref().unwrap();
            let progress = |progress: &Progress| {
                assert!(rank.number != 1 || progress.passes != passes, "a planted fault");
                true
            };
            let all_reduce = &|values: &mut [f64]| rank.all_reduce(values);
            let processes = Some(Processes { rank: rank.number, ranks: 3, all_reduce });
            let options = Options { processes, progress: Some(&progress), ..Options::default() };
            let x = Matrix::column_major(&own.x[0], own.y.len(), 1).unwrap();
            mills::probit(&Data::new(&own.y[..], x), &options).err().unwrap()
        });
        for error in errors {
            assert_eq!(error.kind(), ErrorKind::Internal);
            assert!(error.to_string().starts_with("rank 1: probit: "), "{error}");
        }
    }
}
