//! What an estimator declares, so that everything after a fit comes with it.

use crate::data::sample::{Outcome, Response};
use crate::engine::model::Model;
use crate::math::column::{At, Column, Span};
use crate::math::jet::Jet;
use crate::math::simd::Simd;
use crate::options::Covariance;

/// The default standard errors of a likelihood.
pub const OBSERVED: &str = "observed information";

/// See the module.
pub struct Family {
    /// Its name in saved fits. Messages use the part before any colon.
    pub key: &'static str,
    /// The first line of a summary.
    pub title: &'static str,
    /// How a summary describes the default standard errors.
    pub errors: &'static str,
    /// The statistics that count the observations on sides −1, 0 and +1.
    pub sides: [Option<&'static str>; 3],
    /// How it reads its outcome.
    pub outcome: &'static dyn Outcome,
    /// What its first equation explains.
    pub response: Response,
    /// Its likelihood or its estimating equations.
    pub model: &'static dyn Model,
    /// The same with the expected information in place of the observed, if that is offered.
    pub expected: Option<&'static dyn Model>,
    /// Whether its estimating equations are the scores of a likelihood.
    pub is_likelihood: bool,
    /// What it can predict. The first is the default, and the mean of the outcome as observed.
    pub targets: &'static [Target],
}

impl Family {
    /// Its name in messages.
    pub fn name(&self) -> &'static str {
        self.key.split(':').next().unwrap_or(self.key)
    }

    /// Whether it offers a kind of covariance.
    pub fn offers(&self, kind: Covariance) -> bool {
        match kind {
            Covariance::Expected => self.expected.is_some(),
            Covariance::OuterProduct => self.is_likelihood,
            _ => true,
        }
    }
}

impl std::fmt::Debug for Family {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.key)
    }
}

/// Which limits a target reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Limits {
    /// None.
    None,
    /// The model's.
    Model,
    /// The caller's range.
    Range,
}

/// Something that a model predicts: a function of its indices.
#[derive(Clone, Copy)]
pub struct Target {
    /// The name by which it is asked for.
    pub name: &'static str,
    /// The equations whose regressors it needs.
    pub equations: &'static [usize],
    /// The limits that it needs.
    pub limits: Limits,
    /// Targets whose derivatives add up to this one's.
    pub parts: &'static [&'static str],
    /// Whether it is such a part, and so has derivatives but no value.
    pub is_part: bool,
    /// Writes its value, its derivative by each index, then its second derivatives as a triangle.
    pub formula: fn(&Inputs, &mut [Column]),
}

impl Target {
    /// A function of the first equation alone.
    pub const fn new(name: &'static str, formula: fn(&Inputs, &mut [Column])) -> Self {
        Self { name, equations: &[0], limits: Limits::None, parts: &[], is_part: false, formula }
    }

    /// The same, as a function of these equations.
    pub const fn on(self, equations: &'static [usize]) -> Self {
        Self { equations, ..self }
    }
}

/// What a target is computed from.
pub struct Inputs<'a> {
    /// The rows.
    pub span: &'a Span,
    /// The linear indices, in the caller's units.
    pub indices: &'a [Column],
    /// The natural value of each constant, and its derivative by the working one.
    pub constants: &'a [(f64, f64)],
    /// The lower and the upper limit.
    pub limits: [&'a Column; 2],
}

impl Inputs<'_> {
    /// The indices, then the constants on their natural scale. Second derivatives by two constants
    /// are never needed, and are not kept.
    #[inline(always)]
    pub fn jets<S: Simd, const K: usize>(&self, i: At<S>) -> [Jet<S, K>; K] {
        let mut jets = [Jet::constant(i.splat(0.0)); K];
        for (k, jet) in jets.iter_mut().enumerate() {
            *jet = match k.checked_sub(self.indices.len()) {
                None => Jet::variable(self.indices[k].at(i), k, 1.0),
                Some(own) => {
                    Jet::variable(i.splat(self.constants[own].0), k, self.constants[own].1)
                }
            };
        }
        jets
    }
}

/// Stores a jet as [`Target::formula`] lays it out.
#[inline(always)]
pub fn store<S: Simd, const K: usize>(jet: Jet<S, K>, i: At<S>, out: &mut [Column]) {
    let out = &mut out[..1 + K + K * (K + 1) / 2];
    out[0].set(i, jet.value);
    for k in 0..K {
        out[1 + k].set(i, jet.slope[k]);
        for l in 0..=k {
            out[1 + K + k * (k + 1) / 2 + l].set(i, jet.bend[k][l]);
        }
    }
}

/// A [`Target::formula`] from an expression in the indices, and perhaps the limits:
/// `formula!(|[mean, sigma]| mean * sigma)` or `formula!(|[mean, sigma], limits| …)`.
macro_rules! formula {
    (|$indices:pat_param| $body:expr) => {
        $crate::fit::family::formula!(|$indices, _limits| $body)
    };
    (|$indices:pat_param, $limits:ident| $body:expr) => {
        |inputs, out| {
            $crate::math::column::for_rows!(inputs.span, i => {
                let $indices = inputs.jets(i);
                let $limits = [inputs.limits[0].at(i), inputs.limits[1].at(i)];
                $crate::fit::family::store($body, i, out);
            })
        }
    };
}
pub(crate) use formula;
