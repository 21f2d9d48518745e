//! Stata's four kinds of weight.

use mills::{WeightKind, Weights};

use super::{Column, Frame};
use crate::failure::{Result, failure};
use crate::request::{Request, choose};

/// A kind of weight.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    Frequency,
    Analytic,
    Probability,
    /// It multiplies a row's log-likelihood. The library fits it as analytic, and the results are
    /// scaled back by the weights' mean.
    Importance,
}

/// A kind of weight, and its variable.
pub struct Weighting {
    pub kind: Weight,
    pub column: Column,
}

impl Weighting {
    /// Reads the kind, which must be among those `allowed`. `source` holds the weights.
    pub fn parse(
        request: &mut Request,
        source: Option<String>,
        allowed: &[Weight],
    ) -> Result<Option<Self>> {
        let Some(word) = request.text("weight") else { return Ok(None) };
        let kinds = [
            ("fweight", Weight::Frequency),
            ("aweight", Weight::Analytic),
            ("pweight", Weight::Probability),
            ("iweight", Weight::Importance),
        ];
        match (choose("weight", &word, &kinds)?, source) {
            (kind, _) if !allowed.contains(&kind) => {
                Err(failure!(NotAllowed, "{word}s not allowed"))
            }
            (kind, Some(source)) => Ok(Some(Self { kind, column: Column::of(&source) })),
            (_, None) => Err(failure!(Syntax, "{word}s need a variable")),
        }
    }

    /// The weights as the library takes them, once they have passed Stata's checks.
    pub fn view<'a>(&self, frame: &'a Frame) -> Result<Weights<'a>> {
        let values = frame.column(&self.column);
        if values.iter().any(|weight| *weight < 0.0) {
            return Err(failure!(NegativeWeights, "negative weights encountered"));
        }
        let kind = match self.kind {
            Weight::Frequency if values.iter().any(|weight| weight.fract() > 0.0) => {
                return Err(failure!(
                    FractionalWeights,
                    "may not use noninteger frequency weights"
                ));
            }
            Weight::Frequency => WeightKind::Frequency,
            Weight::Analytic | Weight::Importance => WeightKind::Analytic,
            Weight::Probability => WeightKind::Probability,
        };
        Ok(Weights { values: values.into(), kind })
    }
}
