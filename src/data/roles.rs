//! The caller's views, by the role that each plays in a model.

use super::{Matrix, Vector};
use crate::error::{Result, error};
use crate::text::exact;

/// A censoring or truncation limit.
#[derive(Clone, Debug, Default)]
pub enum Limit<'a> {
    /// There is none.
    #[default]
    None,
    /// The same for every row.
    Fixed(f64),
    /// One for each row. An infinite value means no limit, and NaN a missing row.
    PerRow(Vector<'a>),
}

/// What a weight means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeightKind {
    /// The row stands for this many identical rows.
    Frequency,
    /// The row is a mean over a group of this size. Only ratios of weights matter.
    Analytic,
    /// The inverse of the probability that the row was sampled.
    Probability,
}

/// One weight for each row.
#[derive(Clone, Debug)]
pub struct Weights<'a> {
    /// The weights.
    pub values: Vector<'a>,
    /// What they mean.
    pub kind: WeightKind,
}

/// The rows that a model reads. NaN marks a missing value.
#[derive(Clone, Debug, Default)]
pub struct Data<'a> {
    /// The outcome.
    pub y: Option<Vector<'a>>,
    /// The regressors of the outcome, without a constant.
    pub x: Option<Matrix<'a>>,
    /// More regressors of the outcome, which are correlated with its error.
    pub endogenous: Option<Matrix<'a>>,
    /// The instruments that are not in `x`.
    pub instruments: Option<Matrix<'a>>,
    /// 1 where the row is selected or treated, and 0 where it is not.
    pub indicator: Option<Vector<'a>>,
    /// The regressors of the indicator, without a constant.
    pub z: Option<Matrix<'a>>,
    /// The lower limit, or the lower end of an interval outcome.
    pub lower: Limit<'a>,
    /// The upper limit, or the upper end.
    pub upper: Limit<'a>,
    /// Where y is a time: 1 if the event happened then, and 0 if the row was censored.
    pub event: Option<Vector<'a>>,
    /// The time after which each row is at risk.
    pub entry: Option<Vector<'a>>,
    /// A label for each row. Rows with equal labels share a baseline hazard.
    pub strata: Option<Vector<'a>>,
    /// One weight for each row.
    pub weights: Option<Weights<'a>>,
    /// Added to the outcome's index with a coefficient of 1.
    pub offset: Option<Vector<'a>>,
    /// A label for each row in up to two clusterings. Equal labels are one cluster.
    pub clusters: [Option<Vector<'a>>; 2],
}

impl<'a> Data<'a> {
    /// An outcome and its regressors.
    pub fn new(y: impl Into<Vector<'a>>, x: Matrix<'a>) -> Self {
        Self { y: Some(y.into()), x: Some(x), ..Self::default() }
    }

    /// Adds limits.
    pub fn between(self, lower: Limit<'a>, upper: Limit<'a>) -> Self {
        Self { lower, upper, ..self }
    }

    /// Adds the equation of selection or treatment.
    pub fn selected(self, indicator: impl Into<Vector<'a>>, z: Matrix<'a>) -> Self {
        Self { indicator: Some(indicator.into()), z: Some(z), ..self }
    }

    /// Makes the outcome a time, which ends in an event or in censoring.
    pub fn ending(self, event: impl Into<Vector<'a>>) -> Self {
        Self { event: Some(event.into()), ..self }
    }

    /// Checks the limits that are the same for every row.
    pub(super) fn check_limits(&self) -> Result<()> {
        for (name, limit, open) in
            [("lower", &self.lower, "-INFINITY"), ("upper", &self.upper, "INFINITY")]
        {
            if matches!(limit, Limit::Fixed(value) if value.is_nan()) {
                return Err(error!(Argument, "the {name} limit is NaN; use {open} for no limit"));
            }
        }
        if let (Limit::Fixed(lower), Limit::Fixed(upper)) = (&self.lower, &self.upper)
            && lower >= upper
        {
            let (lower, upper) = (exact(*lower), exact(*upper));
            return Err(error!(
                Argument,
                "the lower limit {lower} is not below the upper limit {upper}"
            ));
        }
        Ok(())
    }

    /// Whether a y that equals a limit rounded to float32 is at that limit.
    ///
    /// A whole limit above 2²⁴ rounds to another whole number, which exact data hold by chance. So
    /// for such a limit the rule needs every y to be a float32.
    pub(super) fn may_be_single(&self) -> bool {
        let rounds = |value: f64| f64::from(value as f32) != value && !value.is_nan();
        let is_large = |limit: &Limit| limit.fixed(0.0).fract() == 0.0 && rounds(limit.fixed(0.0));
        !(is_large(&self.lower) || is_large(&self.upper))
            || !self.y.iter().flat_map(Vector::iter).any(rounds)
    }

    pub(crate) fn has_limits(&self) -> bool {
        !matches!((&self.lower, &self.upper), (Limit::None, Limit::None))
    }

    /// The lower and the upper limit of one row.
    pub(crate) fn limits(&self, row: usize) -> [f64; 2] {
        [(&self.lower, f64::NEG_INFINITY), (&self.upper, f64::INFINITY)]
            .map(|(limit, open)| limit.vector().map_or(limit.fixed(open), |vector| vector.get(row)))
    }
}

impl<'a> Limit<'a> {
    /// The limit of every row: `open` if there is none, and NaN if it varies.
    pub(crate) fn fixed(&self, open: f64) -> f64 {
        match self {
            Self::None => open,
            Self::Fixed(value) => *value,
            Self::PerRow(_) => f64::NAN,
        }
    }

    pub(crate) fn vector(&self) -> Option<&Vector<'a>> {
        match self {
            Self::PerRow(vector) => Some(vector),
            _ => None,
        }
    }
}
