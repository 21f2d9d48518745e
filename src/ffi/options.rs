//! The options handle.

use std::ffi::c_void;

use libc::size_t;

use super::error::{MILLS_ERROR_ARGUMENT, mills_status, set};
use super::penalty::PenaltyViews;
use super::processes::{Membership, with_processes};
use super::views::{mills_vector, optional, vector};
use crate::data::{Data, WeightKind, Weights};
use crate::error::{Result, error};
use crate::options::{Band, Base, Baseline, Covariance, Options, Progress, Stage, Ties};

/// What a weight means: one of `MILLS_WEIGHTS_*`.
pub type mills_weights = i32;

/// The row stands for this many identical rows. It must be a whole number.
pub const MILLS_WEIGHTS_FREQUENCY: mills_weights = 0;
/// The row is a mean over a group of this size. Only ratios of weights matter.
pub const MILLS_WEIGHTS_ANALYTIC: mills_weights = 1;
/// The inverse of the probability that the row was sampled. The covariance must be a sandwich.
pub const MILLS_WEIGHTS_PROBABILITY: mills_weights = 2;

/// How standard errors are estimated: one of `MILLS_VCOV_*`.
pub type mills_vcov = i32;

/// The observed information; for least squares and two steps, their own formulas.
pub const MILLS_VCOV_OIM: mills_vcov = 0;
/// The outer product of the scores, for maximum likelihood.
pub const MILLS_VCOV_OPG: mills_vcov = 1;
/// The sandwich.
pub const MILLS_VCOV_ROBUST: mills_vcov = 2;
/// The sandwich over clusters, one-way or two-way.
pub const MILLS_VCOV_CLUSTER: mills_vcov = 3;
/// Newey and West's sandwich, over the rows in their order.
pub const MILLS_VCOV_HAC: mills_vcov = 4;
/// The expected information, for logit and probit.
pub const MILLS_VCOV_EIM: mills_vcov = 5;

/// What a long call is doing: one of `MILLS_STAGE_*`.
pub type mills_stage = i32;

/// Reading and checking the data.
pub const MILLS_STAGE_READING: mills_stage = 0;
/// Climbing to a maximum.
pub const MILLS_STAGE_MAXIMISING: mills_stage = 1;
/// Tracing the likelihood over rho.
pub const MILLS_STAGE_SEARCHING: mills_stage = 2;
/// Fitting a path without each fold.
pub const MILLS_STAGE_VALIDATING: mills_stage = 3;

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
    no_intercept: bool,
    weights: Option<(mills_vector, WeightKind)>,
    offset: Option<mills_vector>,
    entry: Option<mills_vector>,
    strata: Option<mills_vector>,
    pub(super) ties: Option<Ties>,
    pub(super) band: Option<Band>,
    pub(super) baseline: Option<Baseline>,
    horizons: Option<mills_vector>,
    pub(super) penalty: PenaltyViews,
    clusters: [Option<mills_vector>; 2],
    covariance: Option<Covariance>,
    lags: Option<usize>,
    large_sample: bool,
    level: Option<f64>,
    range: Option<[f64; 2]>,
    base: Option<f64>,
    break_row: Option<usize>,
    progress: Option<(mills_progress_callback, *mut c_void)>,
    pub(super) processes: Option<Membership>,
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
/// errors, and its standard errors by less than this share. The default is 1e-8 up to 625 rows,
/// and grows to 4e-7 for a million. For a path it bounds the residual of the optimality conditions, as
/// a share of the largest gradient of a standardised column at the start.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_tolerance(
    options: Option<&mut mills_options>,
    tolerance: f64,
) -> mills_status {
    set(options, |options| options.tolerance = Some(tolerance))
}

/// The most Newton steps in one climb; the default is 200. With 0, a likelihood is evaluated at its
/// start values, and the fit holds the log-likelihood, gradient and covariance there. A path may take
/// 1,000 at each lambda.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_max_iterations(
    options: Option<&mut mills_options>,
    iterations: size_t,
) -> mills_status {
    set(options, |options| options.max_iterations = Some(iterations))
}

/// Start values, one for each parameter as the fit reports them; NaN leaves one to mills. A model
/// with a rho then climbs from that rho and does not search. NULL unsets them.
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

/// Whether the outcome's equation has a constant: 0 for no. An equation on z always has one.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_intercept(
    options: Option<&mut mills_options>,
    intercept: i32,
) -> mills_status {
    set(options, |options| options.no_intercept = intercept == 0)
}

/// One weight for each row, of a kind. A row with a weight of 0 or NaN is dropped. NULL unsets them.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_weights(
    options: Option<&mut mills_options>,
    weights: Option<&mills_vector>,
    kind: mills_weights,
) -> mills_status {
    let kind = match kind {
        MILLS_WEIGHTS_FREQUENCY => WeightKind::Frequency,
        MILLS_WEIGHTS_ANALYTIC => WeightKind::Analytic,
        MILLS_WEIGHTS_PROBABILITY => WeightKind::Probability,
        _ => return MILLS_ERROR_ARGUMENT,
    };
    set(options, |options| options.weights = weights.map(|weights| (*weights, kind)))
}

/// Numbers that are added to the outcome's index with a coefficient of 1. NULL unsets them.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_offset(
    options: Option<&mut mills_options>,
    offset: Option<&mills_vector>,
) -> mills_status {
    set(options, |options| options.offset = offset.copied())
}

/// For a model of a time: each row is at risk on (entry, time]. NULL unsets them.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_entry(
    options: Option<&mut mills_options>,
    entry: Option<&mills_vector>,
) -> mills_status {
    set(options, |options| options.entry = entry.copied())
}

/// For a Cox model or the log-rank test: a label for each row, any numbers in any order. Each
/// stratum has a baseline hazard of its own. NULL unsets them.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_strata(
    options: Option<&mut mills_options>,
    strata: Option<&mills_vector>,
) -> mills_status {
    set(options, |options| options.strata = strata.copied())
}

/// The times at which survival curves are read, in any order. NULL unsets them, and a curve is then
/// read wherever it steps.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_horizons(
    options: Option<&mut mills_options>,
    horizons: Option<&mills_vector>,
) -> mills_status {
    set(options, |options| options.horizons = horizons.copied())
}

/// The kind of covariance. If it is not set, clusters imply `MILLS_VCOV_CLUSTER`, lags
/// `MILLS_VCOV_HAC`, and probability weights `MILLS_VCOV_ROBUST`.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_vcov(
    options: Option<&mut mills_options>,
    vcov: mills_vcov,
) -> mills_status {
    let kind = match vcov {
        MILLS_VCOV_OIM => Covariance::Observed,
        MILLS_VCOV_OPG => Covariance::OuterProduct,
        MILLS_VCOV_ROBUST => Covariance::Robust,
        MILLS_VCOV_CLUSTER => Covariance::Cluster,
        MILLS_VCOV_HAC => Covariance::NeweyWest,
        MILLS_VCOV_EIM => Covariance::Expected,
        _ => return MILLS_ERROR_ARGUMENT,
    };
    set(options, |options| options.covariance = Some(kind))
}

/// A cluster label for each row: any numbers, in any order. A row whose label is NaN is dropped.
/// NULL unsets them.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_clusters(
    options: Option<&mut mills_options>,
    clusters: Option<&mills_vector>,
) -> mills_status {
    set(options, |options| options.clusters[0] = clusters.copied())
}

/// A second set of labels, for two-way clustering. NULL unsets them.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_clusters2(
    options: Option<&mut mills_options>,
    clusters: Option<&mills_vector>,
) -> mills_status {
    set(options, |options| options.clusters[1] = clusters.copied())
}

/// The lags of `MILLS_VCOV_HAC`. The default is 4 * (n / 100)^(2/9), rounded down. Also those of
/// the Breusch-Godfrey test in `mills_fit_diagnostics`, where the default is 1.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_lags(
    options: Option<&mut mills_options>,
    lags: size_t,
) -> mills_status {
    set(options, |options| options.lags = Some(lags))
}

/// Whether small-sample factors apply, as they do by default: 0 for no. Without them least squares
/// divides by n, and tests by z and chi-squared.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_small_sample(
    options: Option<&mut mills_options>,
    small_sample: i32,
) -> mills_status {
    set(options, |options| options.large_sample = small_sample == 0)
}

/// The confidence level, between 0 and 1. The default is 0.95, or after a fit that of the fit.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_level(
    options: Option<&mut mills_options>,
    level: f64,
) -> mills_status {
    set(options, |options| options.level = Some(level))
}

/// The ends of the range for the targets that end in "_in_range". Either may be infinite.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_range(
    options: Option<&mut mills_options>,
    lower: f64,
    upper: f64,
) -> mills_status {
    set(options, |options| options.range = Some([lower, upper]))
}

/// The label of the class that `mills_mlogit` compares the others with. The default is the lowest.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_base(
    options: Option<&mut mills_options>,
    label: f64,
) -> mills_status {
    set(options, |options| options.base = Some(label))
}

/// For Chow's test in `mills_fit_diagnostics`: the row, counting from 0, at which the second regime
/// starts.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_break(
    options: Option<&mut mills_options>,
    row: size_t,
) -> mills_status {
    set(options, |options| options.break_row = Some(row))
}

/// Adds the options that are views of the rows to an estimator's data, then does as [`with_options`].
pub(super) unsafe fn with_rows<'a, T>(
    options: Option<&mills_options>,
    mut data: Data<'a>,
    body: impl FnOnce(&Data, &Options) -> Result<T>,
) -> Result<T> {
    let mut options = options.cloned().unwrap_or_default();
    // SAFETY: by the contract the arrays that options borrow are valid during the call.
    unsafe {
        if let Some((values, kind)) = options.weights.take() {
            data.weights = Some(Weights { values: vector(Some(&values), "`weights`")?, kind });
        }
        data.offset = optional(options.offset.take().as_ref(), "`offset`")?;
        data.entry = optional(options.entry.take().as_ref(), "`entry`")?;
        data.strata = optional(options.strata.take().as_ref(), "`strata`")?;
        let [first, second] = std::mem::take(&mut options.clusters);
        data.clusters =
            [optional(first.as_ref(), "`clusters`")?, optional(second.as_ref(), "`clusters2`")?];
        with_options(Some(&options), |options| body(&data, options))
    }
}

/// Runs `body` with the Rust form of the options, or with the defaults.
pub(super) unsafe fn with_options<T>(
    options: Option<&mills_options>,
    body: impl FnOnce(&Options) -> Result<T>,
) -> Result<T> {
    let Some(options) = options else { return body(&Options::default()) };
    let rows = [
        ("weights", options.weights.is_some()),
        ("offset", options.offset.is_some()),
        ("entry", options.entry.is_some()),
        ("strata", options.strata.is_some()),
        ("clusters", options.clusters.iter().any(Option::is_some)),
    ];
    if let Some((name, _)) = rows.iter().find(|(_, set)| *set) {
        return Err(error!(
            Option,
            "the option `{name}` is for estimators; after a fit, rows go in a mills_data"
        ));
    }
    let progress = options.progress.and_then(|(callback, user)| Some((callback?, user))).map(
        |(callback, user)| {
            move |&Progress { stage, passes, fraction, loglik }: &Progress| {
                let stage = match stage {
                    Stage::Reading => MILLS_STAGE_READING,
                    Stage::Maximising => MILLS_STAGE_MAXIMISING,
                    Stage::Searching => MILLS_STAGE_SEARCHING,
                    Stage::Validating => MILLS_STAGE_VALIDATING,
                };
                // SAFETY: by the contract the callback and its user data are valid during the call.
                unsafe { callback(user, &mills_progress { stage, passes, fraction, loglik }) == 0 }
            }
        },
    );
    // SAFETY: by the contract the arrays that options borrow are valid during the call.
    let view = |view: &Option<mills_vector>, name| unsafe { optional(view.as_ref(), name) };
    let own = Options {
        threads: options.threads,
        tolerance: options.tolerance,
        max_iterations: options.max_iterations,
        start: view(&options.start, "`start`")?,
        progress: progress.as_ref().map(|progress| progress as _),
        no_intercept: options.no_intercept,
        covariance: options.covariance,
        lags: options.lags,
        large_sample: options.large_sample,
        level: options.level,
        range: options.range,
        base: options.base.map(Base::Label),
        break_row: options.break_row,
        penalty: options.penalty.convert(view)?,
        ties: options.ties,
        band: options.band,
        baseline: options.baseline,
        horizons: view(&options.horizons, "`horizons`")?,
        ..Options::default()
    };
    with_processes(Some(options), |processes| body(&Options { processes, ..own }))
}
