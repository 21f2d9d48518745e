//! What a caller may set, and the check that a call honours all of it.

use crate::data::{Vector, Weights};
use crate::error::{Result, error};
use crate::math::simd::Level;
use crate::text::exact;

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
    /// One weight for each row.
    pub weights: Option<Weights<'a>>,
    /// Added to the outcome's index with a coefficient of 1.
    pub offset: Option<Vector<'a>>,
    /// See [`ProgressCallback`].
    pub progress: Option<ProgressCallback<'a>>,
    /// See [`AllReduce`].
    pub all_reduce: Option<AllReduce<'a>>,
    /// The instruction set, if not the processor's best.
    pub simd: Option<Level>,
}

/// A group of options that a call honours or refuses as one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Group {
    /// What defines a model's sample and precision. An exact solution meets any tolerance.
    Estimation,
    /// Start values, and evaluation at them.
    Start,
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
            ("weights", self.weights.is_some(), Group::Estimation),
            ("offset", self.offset.is_some(), Group::Estimation),
        ];
        if let Some((name, ..)) =
            given.iter().find(|(_, set, group)| *set && !honoured.contains(group))
        {
            return Err(error!(Option, "the option `{name}` does not apply here; unset it"));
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
