//! Each row's residual and scores.

use super::predict::{Predictor, deliver};
use super::reading::{Needs, check_buffer};
use crate::data::Data;
use crate::data::block::{Block, Fate};
use crate::data::rows::Rows;
use crate::data::sample::{Purpose, Sample};
use crate::engine::chain::Chain;
use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::fit::Fit;
use crate::fit::family::Limits;
use crate::math::column::{Column, for_rows};
use crate::options::Options;

/// A kind of residual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Residual {
    /// The outcome as observed, less the default target, which is its mean.
    Response,
    /// The derivative of the row's log-likelihood by xβ, times σ² if there is one. For a probit or
    /// a Tobit it is the mean of the latent error given the outcome.
    Generalised,
    /// The derivative by zγ in a selection model.
    Selection,
}

/// What the estimator itself read.
const AS_FITTED: Needs = Needs { equations: &[], limits: Limits::Model, purpose: Purpose::Fitting };

/// Writes to a block's part of a buffer, given each index's column of scores.
type WriteScores<'a> = &'a (dyn Fn(&Block, &[Column], &mut [f64]) + Sync);

impl Fit {
    /// Writes each row's residual to `out`. It is NaN where the estimator would drop the row, and 0
    /// where the row is separated.
    pub fn residuals(
        &self,
        data: &Data,
        kind: Residual,
        out: &mut [f64],
        options: &Options,
    ) -> Result<()> {
        self.after("residuals", options, &[], |runner| {
            let data = self.complete(data, AS_FITTED, options)?;
            let sample = self.sample(&data, AS_FITTED)?;
            check_buffer("out", out.len(), Some(sample.rows))?;
            let (index, scale) = match kind {
                Residual::Response => return self.response_residuals(sample, runner, out),
                Residual::Generalised => {
                    (0, Chain::new(&sample, self.family.model).unit(&self.working.theta))
                }
                Residual::Selection if sample.equations.len() > 1 => (1, 1.0),
                Residual::Selection => {
                    return Err(error!(Argument, "this model has no selection equation"));
                }
            };
            self.write_scores(&sample, runner, (out, 1), &|block, scores, out| {
                for (row, out) in out.iter_mut().enumerate() {
                    *out = scores[index][row] * scale * scale / block.roles.weight[row];
                }
            })
        })
    }

    fn response_residuals(&self, sample: Sample, runner: &Runner, out: &mut [f64]) -> Result<()> {
        let sample = Sample { purpose: Purpose::Averaging, ..sample };
        let chain = Chain::new(&sample, self.family.model);
        let predictor =
            Predictor::new(&self.working, chain, &self.working.theta, self.target(None)?);
        runner.write(&predictor.pass(0, 0), ([out], 1), &|block, scratch, [out]| {
            let mean = &mut predictor.evaluate(block, scratch)?[0];
            for_rows!(block.span, i => {
                let seen = block.frames[0].weight.at(i).gt(0.0);
                mean.set(i, seen.pick(block.roles.y.at(i) - mean.at(i), f64::NAN));
            });
            deliver(block, mean, out);
            fill_unused(block, 1, out);
            Ok(())
        })
    }

    /// Writes each row's scores to `out`, one row after another: the derivatives of its
    /// log-likelihood by each parameter, times its weight if `data` has weights. Least squares and
    /// two steps give their estimating equations. Rows that are not used are as in [`Self::residuals`].
    pub fn scores(&self, data: &Data, out: &mut [f64], options: &Options) -> Result<()> {
        self.after("scores", options, &[], |runner| {
            let data = self.complete(data, AS_FITTED, options)?;
            let (sample, len) = (self.sample(&data, AS_FITTED)?, self.coef.len());
            check_buffer("out", out.len(), sample.rows.checked_mul(len))?;
            let constants = self.working.chart.constants_at(&self.working.theta);
            self.write_scores(&sample, runner, (out, len), &|block, scores, out| {
                let (linear, ancillary) = scores.split_at(sample.equations.len());
                for (row, out) in out.chunks_mut(len).enumerate() {
                    let mut out = out.iter_mut();
                    for ((equation, frame), score) in
                        sample.equations.iter().zip(&block.frames).zip(linear)
                    {
                        let cols = 0..equation.matrix.cols();
                        let cells = cols.map(|col| equation.matrix.get(block.first_row + row, col));
                        for (cell, out) in std::iter::repeat_n(1.0, equation.basis.first())
                            .chain(cells)
                            .zip(&mut out)
                        {
                            *out = if frame.weight[row] > 0.0 { score[row] * cell } else { 0.0 };
                        }
                    }
                    for (((_, slope), score), out) in constants.iter().zip(ancillary).zip(out) {
                        *out = score[row] / slope;
                    }
                }
            })
        })
    }

    fn write_scores(
        &self,
        sample: &Sample,
        runner: &Runner,
        (out, width): (&mut [f64], usize),
        write: WriteScores,
    ) -> Result<()> {
        let chain = Chain::new(sample, self.family.model);
        runner.write(
            &chain.pass(Rows::all(sample.rows), 0, 0),
            ([out], width),
            &|block, scratch, [out]| {
                let scores = &chain.terms(block, &self.working.theta, scratch)[1..=chain.indices()];
                write(block, scores, out);
                fill_unused(block, width, out);
                sample.check(block, &scratch[..chain.blocks.len()])
            },
        )
    }
}

/// Gives NaN to the rows that are dropped, and 0, which is their limit, to those that are separated.
fn fill_unused(block: &Block, width: usize, out: &mut [f64]) {
    for (row, &fate) in out.chunks_mut(width).zip(block.roles.fate.iter()) {
        if fate != Fate::Used.code() {
            row.fill(if fate == Fate::Separated.code() { 0.0 } else { f64::NAN });
        }
    }
}
