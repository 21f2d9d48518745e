//! Survival curves, with or without a model.

use super::data::{mills_data, rows};
use super::error::{
    MILLS_ERROR_ARGUMENT, create, meaning, mills_error, mills_status, required, set,
};
use super::fit::{inner, mills_fit};
use super::options::{mills_options, with_options, with_rows};
use super::survival::spells;
use super::table::mills_table;
use super::views::{mills_vector, optional};
use crate::data::{Data, Vector};
use crate::error::Result;
use crate::fit::Fit;
use crate::options::{Band, Baseline, Options};
use crate::report::Table;
use crate::survival::{kaplan_meier, kaplan_meier_quantiles, logrank};

/// The scale on which the band of a survival curve S is symmetric: one of `MILLS_BAND_*`.
pub type mills_band = i32;
/// log(-log S).
pub const MILLS_BAND_LOGLOG: mills_band = 0;
/// log S.
pub const MILLS_BAND_LOG: mills_band = 1;
/// S.
pub const MILLS_BAND_PLAIN: mills_band = 2;

/// The form of a Cox model's baseline hazard: one of `MILLS_BASELINE_*`.
pub type mills_baseline = i32;
/// A step at each event time, by the fit's rule for ties.
pub const MILLS_BASELINE_STEPS: mills_baseline = 0;
/// a.
pub const MILLS_BASELINE_CONSTANT: mills_baseline = 1;
/// a * alpha * t^(alpha - 1).
pub const MILLS_BASELINE_WEIBULL: mills_baseline = 2;
/// a * exp(alpha * t).
pub const MILLS_BASELINE_GOMPERTZ: mills_baseline = 3;

/// The scale of the confidence bands of survival curves. The default is `MILLS_BAND_LOGLOG`.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_band(
    options: Option<&mut mills_options>,
    band: mills_band,
) -> mills_status {
    let Ok(band) = meaning(band, &[Band::LogLog, Band::Log, Band::Plain], "MILLS_BAND") else {
        return MILLS_ERROR_ARGUMENT;
    };
    set(options, |options| options.band = Some(band))
}

/// The baseline of a Cox model's curves. The default is `MILLS_BASELINE_STEPS`. Any other is fitted
/// by maximum likelihood with the coefficients held, and its curves go on past the last event.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_baseline(
    options: Option<&mut mills_options>,
    baseline: mills_baseline,
) -> mills_status {
    let Ok(baseline) = meaning(
        baseline,
        &[None, Some(Baseline::Constant), Some(Baseline::Weibull), Some(Baseline::Gompertz)],
        "MILLS_BASELINE",
    ) else {
        return MILLS_ERROR_ARGUMENT;
    };
    set(options, |options| options.baseline = baseline)
}

/// Converts the arguments of a comparison of groups, and runs it.
unsafe fn by_groups(
    [time, event, groups]: [Option<&mills_vector>; 3],
    options: Option<&mills_options>,
    body: impl FnOnce(&Data, Option<&Vector>, &Options) -> Result<Table>,
) -> Result<mills_table> {
    // SAFETY: the contract is passed on.
    unsafe {
        let groups = optional(groups, "`groups`")?;
        with_rows(options, spells(time, event)?, |data, options| {
            body(data, groups.as_ref(), options)
        })
        .map(mills_table::new)
    }
}

/// Converts the arguments of a call on a fit that may need its own data, and runs it.
unsafe fn of_fit(
    (fit, data): (Option<&mills_fit>, Option<&mills_data>),
    options: Option<&mills_options>,
    body: impl FnOnce(&Fit, Option<&Data>, &Options) -> Result<Table>,
) -> Result<mills_table> {
    // SAFETY: the contract is passed on.
    unsafe {
        let (fit, data) = (inner(fit)?, data.map(|data| rows(Some(data))).transpose()?);
        with_options(options, |options| body(fit, data.as_ref(), options)).map(mills_table::new)
    }
}

/// The Kaplan-Meier curve and the Nelson-Aalen cumulative hazard of each group; `groups` holds any
/// labels, or is NULL for one group. A curve has a row for each time at which a row ends, or for each
/// of the option `horizons`. The columns are `curve`, `group`, `time`, `survival`, `se`, `lower`,
/// `upper`, `cumhaz`, `cumhaz_se`, `at_risk`, `events` and `censored`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_kaplan_meier(
    time: Option<&mills_vector>,
    event: Option<&mills_vector>,
    groups: Option<&mills_vector>,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(table, error, || unsafe { by_groups([time, event, groups], options, kaplan_meier) })
}

/// The time by which a share `probability` of each group has had the event: 0.5 gives the median.
/// The columns are `curve`, `group`, `time`, `lower` and `upper`. A time that is not reached is NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_kaplan_meier_quantiles(
    time: Option<&mills_vector>,
    event: Option<&mills_vector>,
    groups: Option<&mills_vector>,
    probability: f64,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(table, error, || unsafe {
        by_groups([time, event, groups], options, |data, groups, options| {
            kaplan_meier_quantiles(data, groups, probability, options)
        })
    })
}

/// The log-rank test that the groups share one hazard, within the option `strata` if it is set. The
/// columns are those of `mills_fit_tests`, and the rows `logrank`, then `observed:` and `expected:`
/// with each label.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_logrank(
    time: Option<&mills_vector>,
    event: Option<&mills_vector>,
    groups: Option<&mills_vector>,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(table, error, || unsafe {
        by_groups([time, event, groups], options, |data, groups, options| {
            logrank(data, required(groups, "`groups`")?, options)
        })
    })
}

/// The survival curve of each row of `profiles`, at each event time or at the option `horizons`. A
/// Cox model needs the `data` that it was fitted to; for `mills_aft` they may be NULL. If `profiles`
/// have no strata, each has a curve in every stratum. The columns are `row` (from 1), `stratum`,
/// `time`, `survival`, `se`, `lower`, `upper`, `cumhaz` and `cumhaz_se`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_curves(
    fit: Option<&mills_fit>,
    data: Option<&mills_data>,
    profiles: Option<&mills_data>,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(table, error, || unsafe {
        let profiles = rows(Some(required(profiles, "`profiles`")?))?;
        of_fit((fit, data), options, |fit, data, options| fit.curves(data, &profiles, options))
    })
}

/// The time by which each curve of `mills_fit_curves` has lost a share `probability`: 0.5 gives the
/// median. The columns are `row`, `stratum`, `time`, `lower` and `upper`. A time that is not reached
/// is NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_quantiles(
    fit: Option<&mills_fit>,
    data: Option<&mills_data>,
    profiles: Option<&mills_data>,
    probability: f64,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(table, error, || unsafe {
        let profiles = rows(Some(required(profiles, "`profiles`")?))?;
        of_fit((fit, data), options, |fit, data, options| {
            fit.quantiles(data, &profiles, probability, options)
        })
    })
}

/// The baseline in each stratum, as `mills_fit_curves` gives it for a row whose x is `reference` and
/// whose offset is 0. A null `reference` is x = 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_baseline(
    fit: Option<&mills_fit>,
    data: Option<&mills_data>,
    reference: Option<&mills_vector>,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(table, error, || unsafe {
        let reference = optional(reference, "`reference`")?;
        of_fit((fit, data), options, |fit, data, options| {
            fit.baseline(data, reference.as_ref(), options)
        })
    })
}

/// The estimates `a` and `alpha` of the option `baseline` at the same point, in the columns of
/// `mills_fit_coefficients`. With strata, each name starts with a label and a colon. The test of
/// `alpha` is of a constant hazard.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_baseline_parameters(
    fit: Option<&mills_fit>,
    data: Option<&mills_data>,
    reference: Option<&mills_vector>,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(table, error, || unsafe {
        let reference = optional(reference, "`reference`")?;
        of_fit((fit, data), options, |fit, data, options| {
            fit.baseline_parameters(required(data, "`data`")?, reference.as_ref(), options)
        })
    })
}
