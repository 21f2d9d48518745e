//! What a model tells the engine.
//!
//! A row's log-likelihood depends on the parameters through a few *indices*: first the linear ones,
//! each a combination of one equation's columns, then the constants. A model gives derivatives with
//! respect to the indices, and the engine applies the chain rule.

use crate::data::block::Block;
use crate::data::sample::Sample;
use crate::math::column::{At, Column};
use crate::math::simd::{Lanes, Simd};

/// A parameter that is the same for every row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// ln σ, the scale of the first index. The likelihood is concave in β/σᵏ and 1/σᵏ, where k is
    /// `power`, so Newton's steps are straight in those.
    Sigma {
        /// 1 for Olsen's parameters, 2 for the natural parameters of a normal.
        power: f64,
        /// σ counts as infinite at this multiple of the least-squares residual.
        most: f64,
    },
    /// The coefficient of a Mills ratio, which no climb estimates.
    Lambda,
    /// atanh ρ. It comes last.
    Rho,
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

    /// Whether a row with a non-zero side can be predicted perfectly by the first index.
    fn can_separate(&self) -> bool {
        false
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

/// The weighted log-likelihood of each row, then its scores, then its information.
pub struct Terms<'a> {
    pub(super) columns: &'a mut [Column],
    pub(super) weight: &'a Column,
}

impl Terms<'_> {
    /// Stores one vector of rows. `information` is minus the Hessian: its lower triangle, by rows.
    #[inline(always)]
    pub fn set<S: Simd, const INDICES: usize, const PAIRS: usize>(
        &mut self,
        i: At<S>,
        loglik: Lanes<S>,
        scores: [Lanes<S>; INDICES],
        information: [Lanes<S>; PAIRS],
    ) {
        const { assert!(PAIRS == INDICES * (INDICES + 1) / 2) };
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
