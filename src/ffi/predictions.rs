//! What a fit writes for each row.

use std::ffi::c_char;

use libc::size_t;

use super::data::{mills_data, rows};
use super::error::{guard, mills_error, mills_status};
use super::fit::{inner, mills_fit};
use super::options::{mills_options, with_options};
use super::views::{optional_text, output, overlap};
use crate::error::error;
use crate::inference::Residual;

/// A kind of residual: one of `MILLS_RESIDUAL_*`.
pub type mills_residual = i32;

/// The outcome as observed, less the default target, which is its mean.
pub const MILLS_RESIDUAL_RESPONSE: mills_residual = 0;
/// The derivative of the row's log-likelihood by the outcome's index, times sigma squared if there
/// is one. For a probit or a Tobit it is the mean of the latent error given the outcome.
pub const MILLS_RESIDUAL_GENERALISED: mills_residual = 1;
/// The derivative by the index of selection or treatment.
pub const MILLS_RESIDUAL_SELECTION: mills_residual = 2;
/// After a Cox model: the row's events less those expected of it.
pub const MILLS_RESIDUAL_MARTINGALE: mills_residual = 3;
/// That on the scale of the deviance.
pub const MILLS_RESIDUAL_DEVIANCE: mills_residual = 4;
/// After a Cox model, one for each parameter: the row's part of the gradient, for a weight of 1.
pub const MILLS_RESIDUAL_SCORE: mills_residual = 5;
/// Likewise: an event's x less the mean of its risk set, and NaN for a censored row.
pub const MILLS_RESIDUAL_SCHOENFELD: mills_residual = 6;
/// Likewise: the estimates, plus that times the number of events times the inverse information.
pub const MILLS_RESIDUAL_SCALED_SCHOENFELD: mills_residual = 7;
/// Likewise: about how much the estimates would fall without the observation.
pub const MILLS_RESIDUAL_DFBETA: mills_residual = 8;

/// Writes a target's value for each row of `data` to `out` and, unless `se` is NULL, its
/// delta-method standard error to `se`. `len` is the number of rows. A null `target` is the fit's
/// default: see `mills_fit_target_name`. A row that lacks a value gets NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_predict(
    fit: Option<&mills_fit>,
    data: Option<&mills_data>,
    target: *const c_char,
    out: *mut f64,
    se: *mut f64,
    len: size_t,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on, and the two buffers are borrowed only if they lie apart.
    guard(error, || unsafe {
        if overlap(out, se, len) {
            return Err(error!(Argument, "`out` and `se` overlap"));
        }
        let (fit, data, target) = (inner(fit)?, rows(data)?, optional_text(target, "`target`")?);
        let se = (!se.is_null()).then(|| output(se, len, "`se`")).transpose()?;
        with_options(options, |options| {
            fit.predict(&data, target, output(out, len, "`out`")?, se, options)
        })
    })
}

/// Writes a residual for each row of `data` to `out`; `len` is the number of rows. It is NaN where
/// the estimator would drop the row, and 0 where the row is separated. A kind that has one for each
/// parameter is written by rows, and `len` is the rows times `mills_fit_len`. A Cox model needs the
/// data that it was fitted to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_residuals(
    fit: Option<&mills_fit>,
    data: Option<&mills_data>,
    kind: mills_residual,
    out: *mut f64,
    len: size_t,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    guard(error, || unsafe {
        let kind = match kind {
            MILLS_RESIDUAL_RESPONSE => Residual::Response,
            MILLS_RESIDUAL_GENERALISED => Residual::Generalised,
            MILLS_RESIDUAL_SELECTION => Residual::Selection,
            MILLS_RESIDUAL_MARTINGALE => Residual::Martingale,
            MILLS_RESIDUAL_DEVIANCE => Residual::Deviance,
            MILLS_RESIDUAL_SCORE => Residual::Score,
            MILLS_RESIDUAL_SCHOENFELD => Residual::Schoenfeld,
            MILLS_RESIDUAL_SCALED_SCHOENFELD => Residual::ScaledSchoenfeld,
            MILLS_RESIDUAL_DFBETA => Residual::Dfbeta,
            _ => return Err(error!(Argument, "the kind {kind} is not one of MILLS_RESIDUAL_*")),
        };
        let (fit, data, out) = (inner(fit)?, rows(data)?, output(out, len, "`out`")?);
        with_options(options, |options| fit.residuals(&data, kind, out, options))
    })
}

/// Writes each row's scores to `out`, one row after another; `len` is the number of rows times
/// `mills_fit_len`. They are the derivatives of the row's log-likelihood by each parameter, times
/// its weight if `data` has weights. Least squares and two steps give their estimating equations,
/// and Firth's logit leaves out its penalty.
/// Rows that are not used are as in `mills_fit_residuals`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_scores(
    fit: Option<&mills_fit>,
    data: Option<&mills_data>,
    out: *mut f64,
    len: size_t,
    options: Option<&mills_options>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    guard(error, || unsafe {
        let (fit, data, out) = (inner(fit)?, rows(data)?, output(out, len, "`out`")?);
        with_options(options, |options| fit.scores(&data, out, options))
    })
}
