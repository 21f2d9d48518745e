//! What a model tells the engine.
//!
//! A row's log-likelihood depends on the parameters through a few *indices*: first the linear ones,
//! each a combination of one equation's columns, then the constants. A model gives derivatives with
//! respect to the indices, and the engine applies the chain rule.

use crate::data::block::Block;
use crate::data::sample::Sample;
use crate::error::Error;
use crate::math::column::{At, Column, Span};
use crate::math::simd::{Lanes, Simd};

/// A parameter that is the same for every row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// ln σ. The first is the scale of the first index, and a second that of the second. The
    /// likelihood is concave in β/σᵏ and 1/σᵏ, where k is `power`, so Newton's steps are straight
    /// in those.
    Sigma {
        /// 1 for Olsen's parameters, 2 for the natural parameters of a normal.
        power: f64,
        /// σ counts as infinite at this multiple of the least-squares residual.
        most: f64,
    },
    /// The coefficient of a Mills ratio, which no climb estimates.
    Lambda,
    /// atanh ρ. One or two come last.
    Rho,
    /// A cut point, measured from the first: see [`Model::has_cuts`].
    Cut,
    /// ln σ, reported as σ².
    Variance,
}

/// How a combination of columns can take a likelihood to a limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Separation {
    /// It cannot.
    None,
    /// By predicting whole rows perfectly, on their side, through the first index.
    Rows,
    /// By ruling out some of a row's classes, through any of the parameters. A class that trails by
    /// this much in its index has a probability of about 1e-6.
    Classes(f64),
}

/// A likelihood, or a set of estimating equations, that is a sum over rows.
pub trait Model: Sync {
    /// For each linear index, the equation whose columns it combines.
    fn equations(&self) -> &[usize] {
        &[0]
    }

    /// The constants.
    fn constants(&self) -> &[Constant] {
        &[]
    }

    /// Whether a row's information can involve index `k` with an earlier one, `l`.
    fn couples(&self, _k: usize, _l: usize) -> bool {
        true
    }

    /// Whether minus the first index's constant is reported as the first of the cut points.
    fn has_cuts(&self) -> bool {
        false
    }

    /// How its likelihood can reach a limit.
    fn separation(&self) -> Separation {
        Separation::None
    }

    /// What to try when the likelihood has no maximum inside the range of ρ.
    fn without_rho(&self) -> &'static str {
        "try the two-step estimator"
    }

    /// Its own reason, if it has one, for a likelihood that has become flat along a working column.
    fn levels_off(&self, _sample: &Sample, _column: usize) -> Option<Error> {
        None
    }

    /// Start values, in working coordinates. The default suits one equation and ln σ.
    fn start(&self, sample: &Sample) -> Vec<f64> {
        let regression = &sample.equations[0].regression;
        [&regression.coefficients[..], &[regression.residual.max(regression.rounding).ln()]]
            .concat()
    }

    /// Each row's log-likelihood and its derivatives, given the linear indices and the constants.
    fn terms(&self, block: &Block, indices: &[Column], constants: &[f64], out: &mut Terms);
}

/// What a model computes for a block.
pub struct Terms<'a> {
    /// The log-likelihood; the score of each index; then minus the Hessian, as the coupled pairs of
    /// its lower triangle by rows. Each is weighted, and 0 on the rows that are not used.
    pub columns: &'a mut [Column],
    /// The weights.
    pub weight: &'a Column,
    /// The block's rows.
    pub span: &'a Span,
}

impl Terms<'_> {
    /// Weighs and stores one vector of rows, for a model whose indices are all coupled.
    #[inline(always)]
    pub fn set<S: Simd, const INDICES: usize, const PAIRS: usize>(
        &mut self,
        i: At<S>,
        loglik: Lanes<S>,
        scores: [Lanes<S>; INDICES],
        information: [Lanes<S>; PAIRS],
    ) {
        const { assert!(PAIRS == INDICES * (INDICES + 1) / 2) };
        self.span.read_ahead(i);
        let weight = self.weight.at(i);
        let used = weight.gt(0.0);
        let columns = &mut self.columns[..1 + INDICES + PAIRS];
        columns[0].set(i, used.pick(weight * loglik, 0.0));
        for k in 0..INDICES {
            columns[1 + k].set(i, used.pick(weight * scores[k], 0.0));
        }
        for k in 0..PAIRS {
            columns[1 + INDICES + k].set(i, used.pick(weight * information[k], 0.0));
        }
    }
}
