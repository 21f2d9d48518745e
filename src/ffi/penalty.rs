//! The elastic net and its options.

use libc::size_t;

use super::error::{MILLS_ERROR_ARGUMENT, meaning, mills_error, mills_status, set};
use super::options::{mills_options, with_rows};
use super::path::mills_path;
use super::processes::create_together;
use super::survival::spells;
use super::views::{mills_matrix, mills_sparse, mills_vector, sparse, vector, wide_matrix};
use crate::data::{Data, Vector};
use crate::error::Result;
use crate::options::{Measure, Penalty};
use crate::penalized::{PathFamily, Regressors, elastic_net};

/// The likelihood that a path penalises: one of `MILLS_FAMILY_*`.
pub type mills_family = i32;
/// Least squares.
pub const MILLS_FAMILY_GAUSSIAN: mills_family = 0;
/// Logit, for a `y` of zeros and ones.
pub const MILLS_FAMILY_BINOMIAL: mills_family = 1;
/// Poisson regression.
pub const MILLS_FAMILY_POISSON: mills_family = 2;
/// Multinomial logit, with coefficients for every class.
pub const MILLS_FAMILY_MULTINOMIAL: mills_family = 3;

/// How cross-validation scores a fold: one of `MILLS_MEASURE_*`.
pub type mills_measure = i32;
/// The mean deviance, for any family.
pub const MILLS_MEASURE_DEVIANCE: mills_measure = 0;
/// The mean squared error, added over the classes if there are any. Not for Cox.
pub const MILLS_MEASURE_SQUARED_ERROR: mills_measure = 1;
/// The share of rows whose likeliest class is not their own.
pub const MILLS_MEASURE_MISCLASSIFICATION: mills_measure = 2;
/// The area under the ROC curve, for the binomial family.
pub const MILLS_MEASURE_AUC: mills_measure = 3;
/// Harrell's concordance, for Cox.
pub const MILLS_MEASURE_CONCORDANCE: mills_measure = 4;

/// [`Penalty`] with views that have not been checked.
#[derive(Clone, Default)]
pub(super) struct PenaltyViews {
    lambdas: Option<mills_vector>,
    lambda_count: Option<usize>,
    lambda_ratio: Option<f64>,
    factors: Option<mills_vector>,
    bounds: [Option<mills_vector>; 2],
    unstandardised: bool,
    folds: Option<mills_vector>,
    random_folds: Option<(usize, u64)>,
    measure: Option<Measure>,
}

impl PenaltyViews {
    pub(super) fn convert<'a>(
        &self,
        view: impl Fn(&Option<mills_vector>, &'static str) -> Result<Option<Vector<'a>>>,
    ) -> Result<Penalty<'a>> {
        Ok(Penalty {
            lambdas: view(&self.lambdas, "`lambdas`")?,
            lambda_count: self.lambda_count,
            lambda_ratio: self.lambda_ratio,
            factors: view(&self.factors, "`penalty_factors`")?,
            bounds: [view(&self.bounds[0], "`bounds`")?, view(&self.bounds[1], "`bounds`")?],
            unstandardised: self.unstandardised,
            folds: view(&self.folds, "`folds`")?,
            random_folds: self.random_folds,
            measure: self.measure,
        })
    }
}

/// The lambdas of a path, in any order, in place of the automatic grid. Every one is fitted, from the
/// largest. NULL unsets them.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_lambdas(
    options: Option<&mut mills_options>,
    lambdas: Option<&mills_vector>,
) -> mills_status {
    set(options, |options| options.penalty.lambdas = lambdas.copied())
}

/// The most lambdas in the automatic grid. The default is 100.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_lambda_count(
    options: Option<&mut mills_options>,
    count: size_t,
) -> mills_status {
    set(options, |options| options.penalty.lambda_count = Some(count))
}

/// Its last lambda over its first: by default 1e-4, or 1e-2 with fewer rows than columns.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_lambda_ratio(
    options: Option<&mut mills_options>,
    ratio: f64,
) -> mills_status {
    set(options, |options| options.penalty.lambda_ratio = Some(ratio))
}

/// What multiplies each column's penalty: 0 frees it, and INFINITY leaves it out. They are rescaled
/// to a mean of 1. NULL unsets them.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_penalty_factors(
    options: Option<&mut mills_options>,
    factors: Option<&mills_vector>,
) -> mills_status {
    set(options, |options| options.penalty.factors = factors.copied())
}

/// The least and the greatest coefficient of each column of a path, which must allow 0. NULL is no
/// bound.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_bounds(
    options: Option<&mut mills_options>,
    lower: Option<&mills_vector>,
    upper: Option<&mills_vector>,
) -> mills_status {
    set(options, |options| options.penalty.bounds = [lower.copied(), upper.copied()])
}

/// Whether the penalty is on the coefficients of standardised columns, as it is by default: 0 for no.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_standardise(
    options: Option<&mut mills_options>,
    standardise: i32,
) -> mills_status {
    set(options, |options| options.penalty.unstandardised = standardise == 0)
}

/// Asks for a path to be cross-validated, with a label for each row's fold. NULL unsets them.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_folds(
    options: Option<&mut mills_options>,
    folds: Option<&mills_vector>,
) -> mills_status {
    set(options, |options| options.penalty.folds = folds.copied())
}

/// The same with `count` folds of equal size, which `seed` draws. A count of 0 unsets them.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_random_folds(
    options: Option<&mut mills_options>,
    count: size_t,
    seed: u64,
) -> mills_status {
    set(options, |options| options.penalty.random_folds = (count > 0).then_some((count, seed)))
}

/// How cross-validation scores a fold. The default is `MILLS_MEASURE_DEVIANCE`.
#[unsafe(no_mangle)]
pub extern "C" fn mills_options_set_measure(
    options: Option<&mut mills_options>,
    measure: mills_measure,
) -> mills_status {
    use Measure::*;
    let known = [Deviance, SquaredError, Misclassification, Auc, Concordance];
    let Ok(measure) = meaning(measure, &known, "MILLS_MEASURE") else {
        return MILLS_ERROR_ARGUMENT;
    };
    set(options, |options| options.penalty.measure = Some(measure))
}

fn family_of(family: mills_family) -> Result<PathFamily> {
    use PathFamily::*;
    meaning(family, &[Gaussian, Binomial, Poisson, Multinomial], "MILLS_FAMILY")
}

pub(super) unsafe fn outcome<'a>(y: Option<&mills_vector>) -> Result<Data<'a>> {
    // SAFETY: the contract is passed on.
    Ok(Data { y: Some(unsafe { vector(y, "`y`") }?), ..Data::default() })
}

unsafe fn run(
    data: Data,
    x: Regressors,
    family: PathFamily,
    alpha: f64,
    options: Option<&mills_options>,
) -> Result<mills_path> {
    // SAFETY: the contract is passed on.
    unsafe {
        with_rows(options, data, |data, options| elastic_net(data, x, family, alpha, options))
    }
    .map(mills_path::new)
}

/// The path of the elastic net, as glmnet defines it: a lasso if `alpha` is 1, and a ridge if it is 0.
/// It is cross-validated if the options have folds. Coefficients: const, x; for every class if there
/// are classes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_elastic_net(
    y: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    family: mills_family,
    alpha: f64,
    options: Option<&mills_options>,
    path: Option<&mut *mut mills_path>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create_together(options, path, error, || unsafe {
        run(
            outcome(y)?,
            Regressors::Dense(&wide_matrix(x, "`x`")?),
            family_of(family)?,
            alpha,
            options,
        )
    })
}

/// `mills_elastic_net` on a sparse matrix.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_elastic_net_sparse(
    y: Option<&mills_vector>,
    x: Option<&mills_sparse>,
    family: mills_family,
    alpha: f64,
    options: Option<&mills_options>,
    path: Option<&mut *mut mills_path>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create_together(options, path, error, || unsafe {
        run(outcome(y)?, Regressors::Sparse(&sparse(x, "`x`")?), family_of(family)?, alpha, options)
    })
}

/// `mills_elastic_net` for the model of `mills_cox`. Coefficients: x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_elastic_net_cox(
    time: Option<&mills_vector>,
    event: Option<&mills_vector>,
    x: Option<&mills_matrix>,
    alpha: f64,
    options: Option<&mills_options>,
    path: Option<&mut *mut mills_path>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create_together(options, path, error, || unsafe {
        run(
            spells(time, event)?,
            Regressors::Dense(&wide_matrix(x, "`x`")?),
            PathFamily::Cox,
            alpha,
            options,
        )
    })
}

/// `mills_elastic_net_cox` on a sparse matrix.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_elastic_net_cox_sparse(
    time: Option<&mills_vector>,
    event: Option<&mills_vector>,
    x: Option<&mills_sparse>,
    alpha: f64,
    options: Option<&mills_options>,
    path: Option<&mut *mut mills_path>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create_together(options, path, error, || unsafe {
        run(
            spells(time, event)?,
            Regressors::Sparse(&sparse(x, "`x`")?),
            PathFamily::Cox,
            alpha,
            options,
        )
    })
}
