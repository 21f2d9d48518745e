//! A model on a sample: the fused pass that gives its log-likelihood, gradient and information.

use std::ops::Deref;

use super::chain::Chain;
use super::model::{Constant, Model};
use super::objective::{Bounded, Objective, Order, Sums};
use super::pass::Pass;
use super::runner::Runner;
use crate::data::block::Fate;
use crate::data::rows::Rows;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::math::column::sum_rows;
use crate::math::ldl::{add_scaled, dot};

/// Maxima with |atanh ρ| below this are interior. There |ρ| = 0.999998.
pub const RHO_BOUND: f64 = 7.0;

/// How many rows' worth of information pull a pilot towards its anchor.
const ANCHOR_ROWS: f64 = 0.25;

/// A [`Chain`] with the rows to sum it over, and the runner that does so.
#[derive(Clone)]
pub struct Likelihood<'a> {
    /// The part that other threads may use.
    pub chain: Chain<'a>,
    /// Runs the passes.
    pub runner: &'a Runner<'a>,
    rows: Rows,
    /// The share of the sample that `rows` visits.
    share: f64,
    anchor: Option<&'a [f64]>,
}

impl<'a> Deref for Likelihood<'a> {
    type Target = Chain<'a>;
    fn deref(&self) -> &Chain<'a> {
        &self.chain
    }
}

impl<'a> Likelihood<'a> {
    /// The likelihood of the whole sample, which must have been scanned.
    pub fn new(sample: &'a Sample<'a>, model: &'a dyn Model, runner: &'a Runner<'a>) -> Self {
        Self {
            chain: Chain::new(sample, model),
            runner,
            rows: Rows::all(sample.rows),
            share: 1.0,
            anchor: None,
        }
    }

    /// The likelihood of about `wanted` of the rows in use. A slight pull towards an `anchor`
    /// keeps its maximum finite when a rare dummy is absent from those rows or separates them.
    pub fn pilot(&self, wanted: f64, anchor: Option<&'a [f64]>) -> Self {
        let share = wanted / self.sample.tally.rows(Fate::Used);
        let rows = Rows::pilot(self.sample.rows, (share * self.sample.rows as f64) as usize);
        Self { rows, share, anchor, ..self.clone() }
    }

    /// [`Chain::pass`] over this likelihood's rows.
    pub fn pass(&self, sums: usize, extra: usize) -> Pass<'a> {
        self.chain.pass(self.rows, sums, extra)
    }

    /// For each column of the first index, the information that it adds to those before it, as a
    /// share of what it would add if every row had unit information.
    pub fn information_shares(&self, theta: &[f64], pivots: &[f64]) -> impl Iterator<Item = f64> {
        let regression = &self.sample.equations[self.model.equations()[0]].regression;
        let factor = self.unit(theta).powi(2) / self.share;
        let share = move |(&pivot, full): (&f64, &f64)| {
            if pivot.is_finite() { factor * pivot / full } else { 0.0 }
        };
        pivots[self.blocks[0].clone()].iter().zip(&regression.pivots).map(share)
    }

    /// Subtracts a multiple of the mean squared change in each linear index since the anchor.
    fn pull(&self, anchor: &[f64], theta: &[f64], sums: &mut Sums) {
        for (index, own) in self.blocks.iter().enumerate() {
            let gram = &self.sample.equations[self.model.equations()[index]].regression.gram;
            let unit = if index == 0 { self.unit(anchor) } else { 1.0 };
            let strength = ANCHOR_ROWS / (self.sample.tally.rows(Fate::Used) * unit * unit);
            let gap: Vec<_> = own.clone().map(|i| theta[i] - anchor[i]).collect();
            for ((i, column), own_gap) in
                own.clone().zip(gram.as_slice().chunks(own.len().max(1))).zip(&gap)
            {
                let force = strength * dot(column, &gap);
                sums.loglik -= 0.5 * force * own_gap;
                sums.gradient[i] -= force;
                if let Some(row) =
                    sums.information.get_mut(i * self.len() + own.start..=i * self.len() + i)
                {
                    add_scaled(row, strength, column);
                }
            }
        }
    }
}

impl Objective for Likelihood<'_> {
    fn evaluate(&self, theta: &[f64], order: Order) -> Result<Sums> {
        let (chain, len, indices) = (&self.chain, self.len(), self.indices());
        let square = if order == Order::Hessian { len * len } else { 0 };
        let mut information =
            self.runner.sum(&self.pass(square + len + 1, 0), &|block, scratch, sums| {
                let terms = chain.terms(block, theta, scratch);
                sums[square + len] += sum_rows!(block.span, i => terms[0].at(i));
                chain.add_chained(block, &terms[1..=indices], &mut sums[square..]);
                if order == Order::Hessian {
                    chain.add_outer(block, &terms[1 + indices..], sums);
                }
                Ok(())
            })?;
        let (loglik, gradient) = (information[square + len], information[square..][..len].to_vec());
        information.truncate(square);
        let mut sums = Sums { loglik, gradient, information };
        match self.anchor {
            Some(anchor) => self.pull(anchor, theta, &mut sums),
            None if self.share == 1.0 && !self.sample.is_null => self.runner.reached(loglik),
            None => {}
        }
        Ok(sums)
    }

    fn bounded(&self) -> Vec<Bounded> {
        let regression = &self.sample.equations[0].regression;
        let describe = |constant: &Constant| match *constant {
            Constant::Sigma { power, most } => Bounded {
                range: [regression.rounding.ln(), (most * regression.residual).ln()],
                scales: Some((self.blocks[0].clone(), power)),
            },
            Constant::Lambda => Bounded { range: [f64::NEG_INFINITY, f64::INFINITY], scales: None },
            Constant::Rho => Bounded { range: [-RHO_BOUND, RHO_BOUND], scales: None },
        };
        self.model.constants().iter().map(describe).collect()
    }

    fn flatness(&self, theta: &[f64], pivots: &[f64]) -> f64 {
        if self.model.can_separate() {
            self.information_shares(theta, pivots).fold(1.0, f64::min)
        } else {
            1.0
        }
    }

    fn observations(&self) -> f64 {
        self.share * self.sample.tally.weight()
    }

    fn hessian_cost(&self) -> f64 {
        // A small pass is all overhead, so nothing is saved by leaving the Hessian out.
        let len = self.len() as f64;
        if self.share * self.sample.total_rows() * len * len < 1e6 { 1.0 } else { 1.0 + len / 25.0 }
    }
}
