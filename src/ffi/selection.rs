//! The estimators with an equation of selection or treatment.

use super::error::{mills_error, mills_status};
use super::estimators::{outcome, run};
use super::fit::mills_fit;
use super::options::{mills_options, with_rows};
use super::processes::create_together;
use super::table::mills_table;
use super::views::{matrix, mills_matrix, mills_vector, optional, vector};
use crate::data::{Data, Vector};
use crate::error::{Result, error};
use crate::fit::Fit;
use crate::models;
use crate::options::Options;
use crate::report::Table;

/// How to estimate a model with two equations: one of `MILLS_METHOD_*`.
pub type mills_method = i32;

/// Maximum likelihood.
pub const MILLS_METHOD_ML: mills_method = 0;
/// A probit, then least squares with the Mills ratio.
pub const MILLS_METHOD_TWOSTEP: mills_method = 1;
/// For a treatment: two-stage least squares, with the probit's probability as the instrument.
pub const MILLS_METHOD_IV: mills_method = 2;

/// The outcome and its regressors, the indicator with its name, and z.
type Views<'a> = (
    Option<&'a mills_vector>,
    Option<&'a mills_matrix>,
    (Option<&'a mills_vector>, &'a str),
    Option<&'a mills_matrix>,
);

unsafe fn rows<'a>((y, x, (indicator, name), z): Views) -> Result<Data<'a>> {
    // SAFETY: the contract is passed on.
    unsafe { Ok(outcome(y, x)?.selected(vector(indicator, name)?, matrix(z, "`z`")?)) }
}

type Estimator = fn(&Data, &Options) -> Result<Fit>;

/// The one of a model's `methods` that was asked for. They are in the order of their codes.
fn by(
    model: &str,
    methods: &[Estimator],
    method: mills_method,
) -> impl FnOnce(&Data, &Options) -> Result<Fit> {
    move |data, options| match methods.get(method as usize) {
        Some(estimator) => estimator(data, options),
        None => {
            let known = ["MILLS_METHOD_ML", "MILLS_METHOD_TWOSTEP", "MILLS_METHOD_IV"]
                [..methods.len()]
                .join(" or ");
            Err(error!(Argument, "{model}: the method {method} is not {known}"))
        }
    }
}

unsafe fn trace(
    profile: fn(&Data, Option<&Vector>, &Options) -> Result<Table>,
    (views, rho): (Views, Option<&mills_vector>),
    (options, table, error): (
        Option<&mills_options>,
        Option<&mut *mut mills_table>,
        Option<&mut *mut mills_error>,
    ),
) -> mills_status {
    // SAFETY: the contract is passed on.
    create_together(options, table, error, || unsafe {
        let (data, rho) = (rows(views)?, optional(rho, "`rho`")?);
        with_rows(options, data, |data, options| profile(data, rho.as_ref(), options))
            .map(mills_table::new)
    })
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
    let methods = [models::heckman, models::heckman_twostep];
    // SAFETY: the contract is passed on.
    unsafe {
        run(
            by("heckman", &methods, method),
            || rows((y, x, (selected, "`selected`"), z)),
            (options, fit, error),
        )
    }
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
    unsafe {
        trace(
            models::heckman_profile,
            ((y, x, (selected, "`selected`"), z), rho),
            (options, table, error),
        )
    }
}

/// Probit with selection, by maximum likelihood with the search over rho. `y` is 0 or 1; it and `x`
/// are read only where `selected` is 1. Parameters: const, x; const, z; rho.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_heckprobit(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    selected: Option<&mills_vector>,
    z: Option<&mills_matrix>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe {
        run(models::heckprobit, || rows((y, x, (selected, "`selected`"), z)), (options, fit, error))
    }
}

/// `mills_heckman_profile` for `mills_heckprobit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_heckprobit_profile(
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
    unsafe {
        trace(
            models::heckprobit_profile,
            ((y, x, (selected, "`selected`"), z), rho),
            (options, table, error),
        )
    }
}

/// A linear outcome with a treatment of 0 or 1 that a probit on `z` chooses. Leave `treated` out of
/// `x`. Parameters: const, x, treated; const, z; then sigma and rho (`MILLS_METHOD_ML`), lambda
/// (`MILLS_METHOD_TWOSTEP`) or nothing (`MILLS_METHOD_IV`). See also `mills_fit_effects`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_treatment(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    treated: Option<&mills_vector>,
    z: Option<&mills_matrix>,
    method: mills_method,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    let methods = [models::treatment, models::treatment_twostep, models::treatment_iv];
    // SAFETY: the contract is passed on.
    unsafe {
        run(
            by("treatment", &methods, method),
            || rows((y, x, (treated, "`treated`"), z)),
            (options, fit, error),
        )
    }
}

/// `mills_heckman_profile` for `mills_treatment`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_treatment_profile(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    treated: Option<&mills_vector>,
    z: Option<&mills_matrix>,
    rho: Option<&mills_vector>,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe {
        trace(
            models::treatment_profile,
            ((y, x, (treated, "`treated`"), z), rho),
            (options, table, error),
        )
    }
}

/// Endogenous switching: one linear outcome where `treated` is 0 and another where it is 1.
/// Parameters: const, x for regime 0; the same for regime 1; const, z; then sigma0, sigma1, rho0 and
/// rho1 (`MILLS_METHOD_ML`) or lambda0 and lambda1 (`MILLS_METHOD_TWOSTEP`). See also
/// `mills_fit_effects`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_switching(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    treated: Option<&mills_vector>,
    z: Option<&mills_matrix>,
    method: mills_method,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    let methods = [models::switching, models::switching_twostep];
    // SAFETY: the contract is passed on.
    unsafe {
        run(
            by("switching", &methods, method),
            || rows((y, x, (treated, "`treated`"), z)),
            (options, fit, error),
        )
    }
}

/// `mills_heckman_profile` for `mills_switching`: one row for each pair of values, with columns
/// `rho0`, `rho1` and `loglik`. A null `rho` means 29 values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_switching_profile(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    treated: Option<&mills_vector>,
    z: Option<&mills_matrix>,
    rho: Option<&mills_vector>,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe {
        trace(
            models::switching_profile,
            ((y, x, (treated, "`treated`"), z), rho),
            (options, table, error),
        )
    }
}
