//! Calls whose rows lie in several processes.

use std::ffi::c_void;

use libc::size_t;

use super::error::{RESULT, create, guard, mills_error, mills_status, required, set};
use super::options::mills_options;
use crate::engine::team::together;
use crate::error::Result;
use crate::options::Processes;

/// Replaces each of `len` values by its sum over all the processes, as `MPI_Allreduce` does with
/// `MPI_IN_PLACE` and `MPI_SUM`. Every process is given the same `len`, from 1 to 131,072. It returns
/// 0, or anything else to end this process's call at once with `MILLS_ERROR_CALLBACK`.
pub type mills_all_reduce_callback =
    Option<unsafe extern "C" fn(user: *mut c_void, values: *mut f64, len: size_t) -> i32>;

/// The arguments of [`mills_options_set_processes`].
#[derive(Clone, Copy)]
pub(super) struct Membership {
    rank: usize,
    ranks: usize,
    callback: unsafe extern "C" fn(*mut c_void, *mut f64, size_t) -> i32,
    user: *mut c_void,
}

/// Says that this is process `rank`, counting from 0, of `ranks` that each hold some of the rows.
/// All must make the same calls, in the same order, and each gets the answer for the whole sample. An
/// error or a cancel on one ends the call on all, with one status. `callback` is given `user`, and runs
/// on the calling thread. A null `callback` unsets it.
///
/// Predictions, residuals and the normal functions work row by row, and never call it. What needs
/// the rows in order is refused: Newey-West errors, ROC and survival curves, the checks and residuals
/// of a Cox model, and the model itself unless each stratum lies in one process.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_processes(
    options: Option<&mut mills_options>,
    rank: size_t,
    ranks: size_t,
    callback: mills_all_reduce_callback,
    user: *mut c_void,
) -> mills_status {
    let membership = callback.map(|callback| Membership { rank, ranks, callback, user });
    set(options, |options| options.processes = membership)
}

/// Runs `body` with the Rust form of the options' processes.
pub(super) fn with_processes<T>(
    options: Option<&mills_options>,
    body: impl FnOnce(Option<Processes>) -> T,
) -> T {
    let membership = options.and_then(|options| options.processes);
    let all_reduce = |values: &mut [f64]| {
        // SAFETY: by the contract the callback and its user data are valid during the call.
        membership.is_some_and(|own| unsafe {
            (own.callback)(own.user, values.as_mut_ptr(), values.len()) == 0
        })
    };
    body(membership.map(|Membership { rank, ranks, .. }| Processes {
        rank,
        ranks,
        all_reduce: &all_reduce,
    }))
}

/// As [`create`], for a call that the processes make together. They all hear of a bad argument.
pub(super) fn create_together<T>(
    options: Option<&mills_options>,
    out: Option<&mut *mut T>,
    error: Option<&mut *mut mills_error>,
    body: impl FnOnce() -> Result<T>,
) -> mills_status {
    with_processes(options, |processes| match out {
        Some(_) => create(out, error, || together(processes, body)),
        None => guard(error, || together(processes, || required(None, RESULT))),
    })
}
