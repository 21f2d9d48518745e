//! What a sandwich is made from.

use crate::data::block::Block;
use crate::data::rows::Rows;
use crate::engine::chain::Chain;
use crate::engine::pass::Pass;
use crate::math::column::Column;

/// Each row's part of some estimating equations.
pub trait Scores: Sync {
    /// The number of equations.
    fn count(&self) -> usize;

    /// A pass over every row with room for [`Self::write`], after `extra` scratch columns.
    fn pass(&self, sums: usize, extra: usize) -> Pass<'_>;

    /// Writes one column for each equation: weighted, and 0 on the rows that are not used.
    fn write(&self, block: &Block, out: &mut [Column], scratch: &mut [Column]);
}

/// A model's scores at some parameters.
pub struct AtPoint<'a> {
    /// The model on its sample.
    pub chain: &'a Chain<'a>,
    /// The parameters.
    pub theta: &'a [f64],
}

impl Scores for AtPoint<'_> {
    fn count(&self) -> usize {
        self.theta.len()
    }

    fn pass(&self, sums: usize, extra: usize) -> Pass<'_> {
        self.chain.pass(Rows::all(self.chain.sample.rows), sums, extra)
    }

    fn write(&self, block: &Block, out: &mut [Column], scratch: &mut [Column]) {
        self.chain.spread(block, &self.chain.terms(block, self.theta, scratch)[1..], out);
    }
}
