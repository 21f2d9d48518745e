//! The models of a time, and their checks.

use libc::size_t;

use super::bytes::mills_bytes;
use super::data::{mills_data, rows};
use super::error::{MILLS_ERROR_ARGUMENT, create, meaning, mills_error, mills_status, set};
use super::estimators::run;
use super::fit::{inner, mills_fit};
use super::options::{mills_options, with_options};
use super::table::mills_table;
use super::views::{matrix, mills_matrix, mills_vector, vector};
use crate::data::Data;
use crate::error::Result;
use crate::models::{self, Distribution};
use crate::options::Ties;
use crate::survival::Transform;

/// How a Cox model treats events at one time: one of `MILLS_TIES_*`.
pub type mills_ties = i32;
/// Each of them leaves the risk set by an equal share.
pub const MILLS_TIES_EFRON: mills_ties = 0;
/// Each of them sees the whole risk set.
pub const MILLS_TIES_BRESLOW: mills_ties = 1;

/// The distribution of a failure time: one of `MILLS_DISTRIBUTION_*`.
pub type mills_distribution = i32;
/// Weibull, with a shape of 1 / sigma.
pub const MILLS_DISTRIBUTION_WEIBULL: mills_distribution = 0;
/// Exponential, which has no sigma.
pub const MILLS_DISTRIBUTION_EXPONENTIAL: mills_distribution = 1;
/// Lognormal.
pub const MILLS_DISTRIBUTION_LOGNORMAL: mills_distribution = 2;
/// Log-logistic.
pub const MILLS_DISTRIBUTION_LOGLOGISTIC: mills_distribution = 3;

/// The function of time along which a coefficient may move: one of `MILLS_TRANSFORM_*`.
pub type mills_transform = i32;
/// One less the Kaplan-Meier curve of all the rows, just before the time.
pub const MILLS_TRANSFORM_KM: mills_transform = 0;
/// The rank of the time among those of all the rows.
pub const MILLS_TRANSFORM_RANK: mills_transform = 1;
/// Its logarithm.
pub const MILLS_TRANSFORM_LOG: mills_transform = 2;
/// The time itself.
pub const MILLS_TRANSFORM_IDENTITY: mills_transform = 3;

fn transform_of(transform: mills_transform) -> Result<Transform> {
    use Transform::*;
    meaning(transform, &[KaplanMeier, Rank, Log, Identity], "MILLS_TRANSFORM")
}

pub(super) unsafe fn spells<'a>(
    time: Option<&mills_vector>,
    event: Option<&mills_vector>,
) -> Result<Data<'a>> {
    // SAFETY: the contract is passed on.
    let (time, event) = unsafe { (vector(time, "`time`")?, vector(event, "`event`")?) };
    Ok(Data { y: Some(time), ..Data::default() }.ending(event))
}

/// The rule for ties in a Cox model. The default is Efron's.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_ties(
    options: Option<&mut mills_options>,
    ties: mills_ties,
) -> mills_status {
    let Ok(ties) = meaning(ties, &[Ties::Efron, Ties::Breslow], "MILLS_TIES") else {
        return MILLS_ERROR_ARGUMENT;
    };
    set(options, |options| options.ties = Some(ties))
}

/// Cox's proportional-hazards regression. `event` is 1 if it happened at `time`, and 0 if the row was
/// censored then. Rows may be in any order. Parameters: x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_cox(
    time: Option<&mills_vector>,
    event: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe {
        let data = || Ok(Data { x: Some(matrix(x, "`x`")?), ..spells(time, event)? });
        run(models::cox, data, (options, fit, error))
    }
}

/// An accelerated failure time model: log(time) = xb + sigma * e. The log-likelihood is that of the
/// times. Parameters: const, x, and sigma unless the distribution is exponential.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_aft(
    time: Option<&mills_vector>,
    event: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    distribution: mills_distribution,
    options: Option<&mills_options>,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    unsafe {
        use Distribution::*;
        let known = [Weibull, Exponential, Lognormal, Loglogistic];
        let data = || Ok(Data { x: Some(matrix(x, "`x`")?), ..spells(time, event)? });
        let distribution = meaning(distribution, &known, "MILLS_DISTRIBUTION");
        run(|data, options| models::aft(data, distribution?, options), data, (options, fit, error))
    }
}

/// Harrell's concordance of a Cox or failure-time model, on its own `data` or on new ones. The table
/// has one column, `value`, and the rows `concordance`, `se`, and the pairs that are `concordant`,
/// `discordant` and `tied` in their index. The error is over clusters if `data` has them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_concordance(
    fit: Option<&mills_fit>,
    data: Option<&mills_data>,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(table, error, || unsafe {
        let (fit, data) = (inner(fit)?, rows(data)?);
        with_options(options, |options| fit.concordance(&data, options)).map(mills_table::new)
    })
}

/// The score test that a Cox model's hazards are proportional, in the columns of `mills_fit_tests`:
/// a row for each estimated parameter, and last `global`. `data` are those that it was fitted to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_ph_test(
    fit: Option<&mills_fit>,
    data: Option<&mills_data>,
    transform: mills_transform,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(table, error, || unsafe {
        let (fit, data, transform) = (inner(fit)?, rows(data)?, transform_of(transform)?);
        with_options(options, |options| fit.proportional_hazards_test(&data, transform, options))
            .map(mills_table::new)
    })
}

/// One parameter's scaled Schoenfeld residuals over time, with a smooth estimate of its coefficient,
/// as SVG text. `data` are those that the Cox model was fitted to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_schoenfeld_svg(
    fit: Option<&mills_fit>,
    data: Option<&mills_data>,
    parameter: size_t,
    transform: mills_transform,
    options: Option<&mills_options>,
    bytes: Option<&mut *mut mills_bytes>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(bytes, error, || unsafe {
        let (fit, data, transform) = (inner(fit)?, rows(data)?, transform_of(transform)?);
        let text = with_options(options, |options| {
            fit.schoenfeld_svg(&data, parameter, transform, options)
        })?;
        Ok(mills_bytes::new(text.into()))
    })
}
