//! A fitted model. It owns its numbers and never changes, so threads may share it.

mod assemble;
mod note;

pub(crate) use assemble::Estimate;
pub use note::{Note, NoteKind};

use crate::engine::parameters::Ancillary;
use crate::math::tails;

/// What distinguishes one estimator's fits.
#[derive(Debug)]
pub(crate) struct Family {
    /// The name in messages: "tobit".
    pub name: &'static str,
    /// The first line of a summary.
    pub title: &'static str,
    /// How a summary describes the default standard errors.
    pub errors: &'static str,
    /// The statistics that count the observations on sides −1, 0 and +1.
    pub sides: [Option<&'static str>; 3],
}

/// The default standard errors of a likelihood.
pub(crate) const OBSERVED: &str = "observed information";

/// Whether a parameter was estimated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It was.
    Estimated,
    /// Its column is a combination of earlier ones. It is reported as 0 with a NaN error.
    Collinear,
    /// The likelihood rises as it goes to +∞. It is reported as 0 with a NaN error.
    SeparatesUp,
    /// The same, towards −∞.
    SeparatesDown,
}

/// One parameter of a fit.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// "const", a column's name, "select:" and one of those, "sigma", "rho" or "lambda".
    pub name: String,
    /// Whether it was estimated.
    pub state: State,
    /// Its linear index, counting from 0, if it is a coefficient.
    pub(crate) index: Option<usize>,
    pub(crate) ancillary: Option<Ancillary>,
}

/// A hypothesis test.
#[derive(Clone, Debug)]
pub struct Test {
    /// Its name in tables.
    pub name: &'static str,
    /// Its name in a summary.
    pub title: &'static str,
    /// A χ² statistic, or F if `df2` is finite.
    pub statistic: f64,
    /// Its degrees of freedom.
    pub df: f64,
    /// The denominator's degrees of freedom, or infinity.
    pub df2: f64,
}

impl Test {
    pub(crate) fn chi_squared(
        name: &'static str,
        title: &'static str,
        statistic: f64,
        df: usize,
    ) -> Self {
        Self { name, title, statistic, df: df as f64, df2: f64::INFINITY }
    }

    /// The p-value.
    pub fn p(&self) -> f64 {
        if self.df2.is_infinite() {
            tails::chi_squared(self.statistic, self.df)
        } else {
            tails::f(self.statistic, self.df, self.df2)
        }
    }
}

/// See the module.
#[derive(Clone, Debug)]
pub struct Fit {
    pub(crate) family: &'static Family,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) coef: Vec<f64>,
    pub(crate) se: Vec<f64>,
    pub(crate) vcov: Vec<f64>,
    pub(crate) gradient: Vec<f64>,
    /// The degrees of freedom of the t statistics, or infinity for z.
    pub(crate) df: f64,
    pub(crate) level: f64,
    pub(crate) converged: bool,
    pub(crate) statistics: Vec<(&'static str, f64)>,
    pub(crate) tests: Vec<Test>,
    pub(crate) notes: Vec<Note>,
    /// The log-likelihood and the parameters at each lower maximum.
    pub(crate) other_maxima: Vec<(f64, Vec<f64>)>,
}

impl Fit {
    /// The parameters, in the order of every other result.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The estimates.
    pub fn coef(&self) -> &[f64] {
        &self.coef
    }

    /// Their standard errors.
    pub fn se(&self) -> &[f64] {
        &self.se
    }

    /// Their covariance: a symmetric square. The row and column of an omitted parameter are NaN.
    pub fn vcov(&self) -> &[f64] {
        &self.vcov
    }

    /// The gradient of the log-likelihood where it was last evaluated, or NaN if there is none.
    pub fn gradient(&self) -> &[f64] {
        &self.gradient
    }

    /// The log-likelihood, or NaN if the estimator has none.
    pub fn loglik(&self) -> f64 {
        self.statistic("loglik").unwrap_or(f64::NAN)
    }

    /// The number of observations: rows used, or the sum of their frequency weights.
    pub fn nobs(&self) -> f64 {
        self.statistic("nobs").unwrap_or(f64::NAN)
    }

    /// False only if the model was evaluated with zero iterations: any other fit is at its maximum.
    pub fn converged(&self) -> bool {
        self.converged
    }

    /// A row of [`Self::statistics`].
    pub fn statistic(&self, name: &str) -> Option<f64> {
        self.statistics.iter().find(|(own, _)| *own == name).map(|&(_, value)| value)
    }

    /// A row of [`Self::tests`].
    pub fn test(&self, name: &str) -> Option<&Test> {
        self.tests.iter().find(|test| test.name == name)
    }

    /// What the user should know before publishing.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub(crate) fn note(&mut self, kind: NoteKind, text: impl Into<String>) {
        self.notes.push(Note { kind, text: text.into() });
    }
}
