//! The options handle.

use std::ffi::c_void;

use libc::size_t;

use super::error::{MILLS_ERROR_ARGUMENT, MILLS_OK, mills_status};
use super::views::{mills_vector, optional};
use crate::error::Result;
use crate::options::{Options, Progress, Stage};

/// What a long call is doing: one of `MILLS_STAGE_*`.
pub type mills_stage = i32;

/// Reading and checking the data.
pub const MILLS_STAGE_READING: mills_stage = 0;
/// Climbing to a maximum.
pub const MILLS_STAGE_MAXIMISING: mills_stage = 1;
/// Tracing the likelihood over rho.
pub const MILLS_STAGE_SEARCHING: mills_stage = 2;

/// What a progress callback is told. It lives until the callback returns.
#[repr(C)]
pub struct mills_progress {
    /// What the call is doing.
    pub stage: mills_stage,
    /// The number of passes over the rows that are complete.
    pub passes: size_t,
    /// How much of the current pass is done, from 0 to 1.
    pub fraction: f64,
    /// The last log-likelihood of the whole sample, or NaN.
    pub loglik: f64,
}

/// Hears of progress. Returns 0 to go on, and anything else to end the call with
/// `MILLS_ERROR_CANCELLED`.
pub type mills_progress_callback =
    Option<unsafe extern "C" fn(user: *mut c_void, progress: *const mills_progress) -> i32>;

/// Settings for calls. Several threads may use one at once, if none of them changes it.
#[derive(Clone, Default)]
pub struct mills_options {
    threads: usize,
    tolerance: Option<f64>,
    max_iterations: Option<usize>,
    start: Option<mills_vector>,
    progress: Option<(mills_progress_callback, *mut c_void)>,
}

/// New options, all at their defaults. Free them with `mills_options_free`.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_new() -> Box<mills_options> {
    Box::default()
}

/// Frees options. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_free(options: Option<Box<mills_options>>) {
    drop(options);
}

fn set(
    options: Option<&mut mills_options>,
    change: impl FnOnce(&mut mills_options),
) -> mills_status {
    options.map(change).map_or(MILLS_ERROR_ARGUMENT, |()| MILLS_OK)
}

/// The most threads that a call uses. The default, 0, is one for each core. A small problem starts
/// none, and results do not depend on the number.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_threads(
    options: Option<&mut mills_options>,
    threads: size_t,
) -> mills_status {
    set(options, |options| options.threads = threads)
}

/// A fit ends when more Newton steps would move its estimates by less than this many standard
/// errors, and its standard errors by less than this share. The default is 1e-8 for a hundred rows,
/// and grows to 4e-7 for 160,000.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_tolerance(
    options: Option<&mut mills_options>,
    tolerance: f64,
) -> mills_status {
    set(options, |options| options.tolerance = Some(tolerance))
}

/// The most Newton steps in one climb; the default is 200. With 0, a likelihood is evaluated at its
/// start values, and the fit holds the log-likelihood, gradient and covariance there.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_max_iterations(
    options: Option<&mut mills_options>,
    iterations: size_t,
) -> mills_status {
    set(options, |options| options.max_iterations = Some(iterations))
}

/// Start values, one for each parameter as the fit reports them; NaN leaves one to mills. Heckman's
/// maximum likelihood then climbs from that rho and does not search. NULL unsets them.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_start(
    options: Option<&mut mills_options>,
    start: Option<&mills_vector>,
) -> mills_status {
    set(options, |options| options.start = start.copied())
}

/// A function that is called, on the calling thread, before each pass over the rows and about every
/// 20 ms within one. It is given `user`. NULL unsets it.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_progress(
    options: Option<&mut mills_options>,
    callback: mills_progress_callback,
    user: *mut c_void,
) -> mills_status {
    set(options, |options| options.progress = Some((callback, user)))
}

/// Runs `body` with the Rust form of the options, or with the defaults.
pub(super) unsafe fn with_options<T>(
    options: Option<&mills_options>,
    body: impl FnOnce(&Options) -> Result<T>,
) -> Result<T> {
    let Some(options) = options else { return body(&Options::default()) };
    let progress = options.progress.and_then(|(callback, user)| Some((callback?, user))).map(
        |(callback, user)| {
            move |&Progress { stage, passes, fraction, loglik }: &Progress| {
                let stage = match stage {
                    Stage::Reading => MILLS_STAGE_READING,
                    Stage::Maximising => MILLS_STAGE_MAXIMISING,
                    Stage::Searching => MILLS_STAGE_SEARCHING,
                };
                // SAFETY: by the contract the callback and its user data are valid during the call.
                unsafe { callback(user, &mills_progress { stage, passes, fraction, loglik }) == 0 }
            }
        },
    );
    // SAFETY: by the contract the arrays that options borrow are valid during the call.
    let view = |view: &Option<mills_vector>, name| unsafe { optional(view.as_ref(), name) };
    body(&Options {
        threads: options.threads,
        tolerance: options.tolerance,
        max_iterations: options.max_iterations,
        start: view(&options.start, "`start`")?,
        progress: progress.as_ref().map(|progress| progress as _),
        ..Options::default()
    })
}
