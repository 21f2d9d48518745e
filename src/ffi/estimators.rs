//! The estimators of one equation.

use super::error::{mills_error, mills_status};
use super::fit::mills_fit;
use super::options::{mills_options, with_rows};
use super::processes::create_together;
use super::views::{matrix, mills_matrix, mills_vector, optional, vector};
use crate::data::{Data, Limit};
use crate::error::Result;
use crate::fit::Fit;
use crate::models;
use crate::options::Options;

/// Converts the arguments, runs an estimator, and hands its fit to the caller.
pub(super) unsafe fn run<'a>(
    estimator: impl FnOnce(&Data, &Options) -> Result<Fit>,
    data: impl FnOnce() -> Result<Data<'a>>,
    (options, fit, error): (
        Option<&mills_options>,
        Option<&mut *mut mills_fit>,
        Option<&mut *mut mills_error>,
    ),
) -> mills_status {
    create_together(options, fit, error, || {
        // SAFETY: the contract is passed on.
        unsafe { with_rows(options, data()?, estimator) }.map(mills_fit::new)
    })
}

pub(super) unsafe fn outcome<'a>(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
) -> Result<Data<'a>> {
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

/// Firth's logit, which has finite estimates even where `x` separates `y`. Parameters: const, x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_firth(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { run(models::firth, || outcome(y, x), (options, fit, error)) }
}

/// Multinomial logit. Each value of `y` is a class; see `mills_options_set_base`. Parameters: const
/// and x for each class but the base, in ascending order, named as in "2:const".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_mlogit(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { run(models::mlogit, || outcome(y, x), (options, fit, error)) }
}

/// Ordered logit: P(y <= class j) = F(cut_j - xb). Each value of `y` is a class, in the order of the
/// values. Parameters: x, cut points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_ologit(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { run(models::ologit, || outcome(y, x), (options, fit, error)) }
}

/// Ordered probit, as `mills_ologit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_oprobit(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { run(models::oprobit, || outcome(y, x), (options, fit, error)) }
}

/// Poisson regression of a `y` that is not negative, and need not be whole. The logarithm of an
/// exposure is the offset. Parameters: const, x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_poisson(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { run(models::poisson, || outcome(y, x), (options, fit, error)) }
}

/// Interval regression. NaN or an infinity is an open end, equal ends are an exact value, and a row
/// with two open ends is missing. Parameters: const, x, sigma.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_intreg(
    lower: Option<&mills_vector>,
    upper: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe {
        let data = || {
            let [lower, upper] =
                [vector(lower, "`lower`")?, vector(upper, "`upper`")?].map(Limit::PerRow);
            Ok(Data { x: Some(matrix(x, "`x`")?), lower, upper, ..Data::default() })
        };
        run(models::intreg, data, (options, fit, error))
    }
}

/// Two-stage least squares. `x` holds the exogenous regressors, and `instruments` only those that are
/// excluded from it. Parameters: const, x, endogenous.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_iv(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    endogenous: Option<&mills_matrix>,
    instruments: Option<&mills_matrix>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe {
        let data = || {
            let (endogenous, instruments) =
                (matrix(endogenous, "`endogenous`")?, matrix(instruments, "`instruments`")?);
            Ok(Data {
                endogenous: Some(endogenous),
                instruments: Some(instruments),
                ..outcome(y, x)?
            })
        };
        run(models::iv, data, (options, fit, error))
    }
}

/// The normal distribution that fits `y` best. Parameters: mean, variance (which divides by n).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_normal_fit(
    y: Option<&mills_vector>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe { run(models::normal_fit, || super::penalty::outcome(y), (options, fit, error)) }
}
