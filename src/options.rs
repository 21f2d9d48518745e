//! What a caller may set, and the check that a call honours all of it.

use crate::data::Vector;
use crate::error::{Error, Result, error};
use crate::math::simd::Level;
use crate::text::exact;

/// The confidence level, unless the options or a fit have another.
pub(crate) const USUAL_LEVEL: f64 = 0.95;

/// What a long call is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// Reading and checking the data.
    #[default]
    Reading,
    /// Climbing to a maximum.
    Maximising,
    /// Tracing the likelihood over rho.
    Searching,
    /// Fitting a path without each fold.
    Validating,
}

/// What the progress callback is told.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What the call is doing.
    pub stage: Stage,
    /// The number of passes over the rows that are complete.
    pub passes: usize,
    /// How much of the current pass is done, from 0 to 1.
    pub fraction: f64,
    /// The last log-likelihood of the whole sample, or NaN.
    pub loglik: f64,
}

/// Hears of progress on the calling thread, and returns `false` to cancel.
pub type ProgressCallback<'a> = &'a dyn Fn(&Progress) -> bool;

/// Replaces a buffer by its sum over all the processes that hold rows, or returns `false`.
pub type AllReduce<'a> = &'a dyn Fn(&mut [f64]) -> bool;

/// The processes that each hold some of a call's rows. All must make the call, and each gets the
/// answer for the whole sample.
#[derive(Clone, Copy)]
pub struct Processes<'a> {
    /// The number of this one, counting from 0.
    pub rank: usize,
    /// How many there are.
    pub ranks: usize,
    /// See [`AllReduce`].
    pub all_reduce: AllReduce<'a>,
}

/// How standard errors are estimated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Covariance {
    /// The inverse of the observed information; for least squares and two steps, their own formulas.
    Observed,
    /// The inverse of the expected information.
    Expected,
    /// The inverse of the outer product of the scores.
    OuterProduct,
    /// The sandwich, robust to heteroskedasticity and to a wrong likelihood.
    Robust,
    /// The sandwich over clusters, one-way or two-way.
    Cluster,
    /// The sandwich with Bartlett weights on neighbouring rows.
    NeweyWest,
}

/// The class that a multinomial logit compares the others with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Base {
    /// The one with this label.
    Label(f64),
    /// The lowest of those with the most weight.
    MostFrequent,
}

/// How a Cox model treats events at one time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ties {
    /// Each of them leaves the risk set by an equal share.
    Efron,
    /// Each of them sees the whole risk set.
    Breslow,
}

/// The scale on which the confidence band of a survival curve S is symmetric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Band {
    /// ln(−ln S).
    LogLog,
    /// ln S.
    Log,
    /// S.
    Plain,
}

/// A formula for the baseline hazard of a Cox model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    /// a.
    Constant,
    /// a·α·t^(α − 1).
    Weibull,
    /// a·exp(αt).
    Gompertz,
}

/// How cross-validation scores a fold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The mean deviance.
    Deviance,
    /// The mean squared error, added over the classes if there are any.
    SquaredError,
    /// The share of rows whose likeliest class is not their own.
    Misclassification,
    /// The area under the ROC curve.
    Auc,
    /// Harrell's concordance.
    Concordance,
}

/// Settings for a penalised path.
#[derive(Clone, Default)]
pub struct Penalty<'a> {
    /// The λs, in any order, in place of the automatic grid.
    pub lambdas: Option<Vector<'a>>,
    /// The most λs in the automatic grid. The default is 100.
    pub lambda_count: Option<usize>,
    /// Its last λ over its first: by default 1e-4, or 1e-2 with fewer rows than columns.
    pub lambda_ratio: Option<f64>,
    /// What multiplies each column's penalty. 0 frees the column, and infinity leaves it out.
    pub factors: Option<Vector<'a>>,
    /// The least and the greatest coefficient of each column. They must allow 0.
    pub bounds: [Option<Vector<'a>>; 2],
    /// Penalises the coefficients in the columns' own units.
    pub unstandardised: bool,
    /// Each row's fold, which asks for cross-validation.
    pub folds: Option<Vector<'a>>,
    /// The same, by a number of folds and the seed that draws them.
    pub random_folds: Option<(usize, u64)>,
    /// The default is the deviance.
    pub measure: Option<Measure>,
}

/// Settings for a call. The default suits nearly every use.
#[derive(Clone, Default)]
pub struct Options<'a> {
    /// The most threads to use; 0 means one for each core. Results do not depend on it.
    pub threads: usize,
    /// A fit ends when more Newton steps would move its estimates by less than this many standard
    /// errors, and its standard errors by less than this share.
    pub tolerance: Option<f64>,
    /// The most Newton steps in one climb. Zero evaluates the model at its start values.
    pub max_iterations: Option<usize>,
    /// One start value for each parameter, as the fit reports them. NaN leaves one to mills.
    pub start: Option<Vector<'a>>,
    /// Leaves the constant out of the outcome's equation.
    pub no_intercept: bool,
    /// The kind of covariance. Without one, it follows from the clusters, lags and weights given.
    pub covariance: Option<Covariance>,
    /// The lags of a Newey-West covariance, by default ⌊4(n/100)^(2/9)⌋; or of the Breusch-Godfrey
    /// test, by default 1.
    pub lags: Option<usize>,
    /// Leaves out every small-sample factor, and tests by z and χ² throughout.
    pub large_sample: bool,
    /// The confidence level, between 0 and 1. The default is 0.95, or after a fit that of the fit.
    pub level: Option<f64>,
    /// The ends of the range for the target `probability_in_range`.
    pub range: Option<[f64; 2]>,
    /// The default is the lowest class.
    pub base: Option<Base>,
    /// For Chow's test, the row at which the second regime starts, counting from 0.
    pub break_row: Option<usize>,
    /// The default is Efron's.
    pub ties: Option<Ties>,
    /// The default is the log-log scale.
    pub band: Option<Band>,
    /// The times at which curves are read. The default is wherever they step.
    pub horizons: Option<Vector<'a>>,
    /// Replaces the steps of a Cox model's baseline hazard.
    pub baseline: Option<Baseline>,
    /// See [`Penalty`].
    pub penalty: Penalty<'a>,
    /// See [`ProgressCallback`].
    pub progress: Option<ProgressCallback<'a>>,
    /// See [`Processes`].
    pub processes: Option<Processes<'a>>,
    /// The instruction set, if not the processor's best.
    pub simd: Option<Level>,
}

/// A group of options that a call honours or refuses as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    /// What defines a model's sample and precision. An exact solution meets any tolerance.
    Estimation,
    /// Start values, and evaluation at them.
    Start,
    /// The kind of covariance.
    Covariance,
    /// The confidence level.
    Level,
    /// The range of a probability.
    Range,
    /// The base class.
    Base,
    /// The lags and the break of the diagnostics.
    Diagnostics,
    /// The rule for ties.
    Ties,
    /// The scale of a band.
    Band,
    /// The times at which curves are read.
    Horizons,
    /// A formula for the baseline.
    Baseline,
    /// Those of a path.
    Penalty,
}

/// The error for an option that a call cannot honour.
pub(crate) fn inapplicable(name: &str) -> Error {
    error!(Option, "the option `{name}` does not apply here; unset it")
}

impl Options<'_> {
    /// Checks the values, and refuses by name any option outside the `honoured` groups.
    pub(crate) fn check(&self, honoured: &[Group]) -> Result<()> {
        let given = [
            ("start", self.start.is_some(), Group::Start),
            ("max_iterations = 0", self.max_iterations == Some(0), Group::Start),
            ("max_iterations", self.max_iterations.is_some(), Group::Estimation),
            ("tolerance", self.tolerance.is_some(), Group::Estimation),
            ("intercept", self.no_intercept, Group::Estimation),
            ("vcov", self.covariance.is_some(), Group::Covariance),
            (
                "lags",
                self.lags.is_some() && !honoured.contains(&Group::Diagnostics),
                Group::Covariance,
            ),
            ("small_sample", self.large_sample, Group::Covariance),
            ("level", self.level.is_some(), Group::Level),
            ("range", self.range.is_some(), Group::Range),
            ("base", self.base.is_some(), Group::Base),
            ("ties", self.ties.is_some(), Group::Ties),
            ("band", self.band.is_some(), Group::Band),
            ("horizons", self.horizons.is_some(), Group::Horizons),
            ("baseline", self.baseline.is_some(), Group::Baseline),
            ("lambdas", self.penalty.lambdas.is_some(), Group::Penalty),
            ("lambda_count", self.penalty.lambda_count.is_some(), Group::Penalty),
            ("lambda_ratio", self.penalty.lambda_ratio.is_some(), Group::Penalty),
            ("penalty_factors", self.penalty.factors.is_some(), Group::Penalty),
            ("bounds", self.penalty.bounds.iter().any(Option::is_some), Group::Penalty),
            ("standardise", self.penalty.unstandardised, Group::Penalty),
            ("folds", self.penalty.folds.is_some(), Group::Penalty),
            ("random_folds", self.penalty.random_folds.is_some(), Group::Penalty),
            ("measure", self.penalty.measure.is_some(), Group::Penalty),
            ("break", self.break_row.is_some(), Group::Diagnostics),
        ];
        if let Some((name, ..)) =
            given.iter().find(|(_, set, group)| *set && !honoured.contains(group))
        {
            return Err(inapplicable(name));
        }
        if let Some(level) = self.level.filter(|level| !(*level > 0.0 && *level < 1.0)) {
            return Err(error!(
                Argument,
                "the confidence level is {}; it must lie between 0 and 1, as 0.95 does",
                exact(level)
            ));
        }
        match self.tolerance {
            Some(value) if !(value > 0.0 && value.is_finite()) => Err(error!(
                Argument,
                "the tolerance is {}; it must be positive and finite",
                exact(value)
            )),
            _ => Ok(()),
        }
    }
}
