//! The estimators.

use super::error::{create, mills_error, mills_status};
use super::fit::mills_fit;
use super::options::{mills_options, with_rows};
use super::table::mills_table;
use super::views::{matrix, mills_matrix, mills_vector, optional, vector};
use crate::data::{Data, Limit};
use crate::error::{Result, error};
use crate::fit::Fit;
use crate::models;
use crate::options::Options;

/// How to estimate a model with two equations: one of `MILLS_METHOD_*`.
pub type mills_method = i32;

/// Maximum likelihood.
pub const MILLS_METHOD_ML: mills_method = 0;
/// A probit, then least squares with the Mills ratio.
pub const MILLS_METHOD_TWOSTEP: mills_method = 1;

/// Converts the arguments, runs an estimator, and hands its fit to the caller.
unsafe fn run<'a>(
    estimator: impl FnOnce(&Data, &Options) -> Result<Fit>,
    data: impl FnOnce() -> Result<Data<'a>>,
    (options, fit, error): (
        Option<&mills_options>,
        Option<&mut *mut mills_fit>,
        Option<&mut *mut mills_error>,
    ),
) -> mills_status {
    create(fit, error, || {
        // SAFETY: the contract is passed on.
        unsafe { with_rows(options, data()?, estimator) }.map(mills_fit::new)
    })
}

unsafe fn outcome<'a>(y: Option<&mills_vector>, x: Option<&mills_matrix>) -> Result<Data<'a>> {
    // SAFETY: the contract is passed on.
    unsafe { Ok(Data::new(vector(y, "`y`")?, matrix(x, "`x`")?)) }
}

unsafe fn per_row<'a>(
    data: Data<'a>,
    lower: Option<&mills_vector>,
    upper: Option<&mills_vector>,
) -> Result<Data<'a>> {
    // SAFETY: the contract is passed on.
    let limit =
        |view, name| Ok(unsafe { optional(view, name) }?.map_or(Limit::None, Limit::PerRow));
    Ok(data.between(limit(lower, "`lower`")?, limit(upper, "`upper`")?))
}

unsafe fn selection<'a>(
    data: Data<'a>,
    selected: Option<&mills_vector>,
    z: Option<&mills_matrix>,
) -> Result<Data<'a>> {
    // SAFETY: the contract is passed on.
    unsafe { Ok(data.selected(vector(selected, "`selected`")?, matrix(z, "`z`")?)) }
}

/// Least squares of `y` on `x`. Parameters: const, x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_ols(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { run(models::ols, || outcome(y, x), (options, fit, error)) }
}

/// Logistic regression of a `y` of zeros and ones on `x`. Parameters: const, x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_logit(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { run(models::logit, || outcome(y, x), (options, fit, error)) }
}

/// Probit regression of a `y` of zeros and ones on `x`. Parameters: const, x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_probit(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { run(models::probit, || outcome(y, x), (options, fit, error)) }
}

/// Tobit regression. A `y` at or beyond a limit is censored; -INFINITY and INFINITY mean no limit.
/// Parameters: const, x, sigma.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_tobit(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    lower: f64,
    upper: f64,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe {
        let data = || Ok(outcome(y, x)?.between(Limit::Fixed(lower), Limit::Fixed(upper)));
        run(models::tobit, data, (options, fit, error))
    }
}

/// `mills_tobit` with limits for each row. A null vector or an infinite element means no limit,
/// and NaN a missing row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_tobit_varying(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    lower: Option<&mills_vector>,
    upper: Option<&mills_vector>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { run(models::tobit, || per_row(outcome(y, x)?, lower, upper), (options, fit, error)) }
}

/// Truncated regression. A row with `y` at or beyond a limit is dropped; -INFINITY and INFINITY
/// mean no limit. Parameters: const, x, sigma.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_truncreg(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    lower: f64,
    upper: f64,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe {
        let data = || Ok(outcome(y, x)?.between(Limit::Fixed(lower), Limit::Fixed(upper)));
        run(models::truncreg, data, (options, fit, error))
    }
}

/// `mills_truncreg` with limits for each row. A null vector or an infinite element means no limit,
/// and NaN a missing row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_truncreg_varying(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    lower: Option<&mills_vector>,
    upper: Option<&mills_vector>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe {
        run(models::truncreg, || per_row(outcome(y, x)?, lower, upper), (options, fit, error))
    }
}

/// Heckman's selection model. `selected` is 0 or 1; `y` and `x` are read only where it is 1.
/// Parameters: const, x; const, z; then sigma and rho (`MILLS_METHOD_ML`) or lambda
/// (`MILLS_METHOD_TWOSTEP`).
///
/// Maximum likelihood searches over rho and returns the highest interior maximum.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_heckman(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    selected: Option<&mills_vector>,
    z: Option<&mills_matrix>,
    method: mills_method,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    let estimator = |data: &Data, options: &Options| match method {
        MILLS_METHOD_ML => models::heckman(data, options),
        MILLS_METHOD_TWOSTEP => models::heckman_twostep(data, options),
        _ => Err(error!(
            Argument,
            "heckman: the method {method} is not MILLS_METHOD_ML or MILLS_METHOD_TWOSTEP"
        )),
    };
    // SAFETY: the contract is passed on.
    unsafe { run(estimator, || selection(outcome(y, x)?, selected, z), (options, fit, error)) }
}

/// The log-likelihood of Heckman's model, maximised over everything but rho, as a table with
/// columns `rho` and `loglik`. A null `rho` means 141 values, evenly spaced in atanh(rho) from -7
/// to 7. `loglik` is NaN where it cannot be maximised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_heckman_profile(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    selected: Option<&mills_vector>,
    z: Option<&mills_matrix>,
    rho: Option<&mills_vector>,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(table, error, || unsafe {
        let (data, rho) = (selection(outcome(y, x)?, selected, z)?, optional(rho, "`rho`")?);
        with_rows(options, data, |data, options| {
            models::heckman_profile(data, rho.as_ref(), options)
        })
        .map(mills_table::new)
    })
}
