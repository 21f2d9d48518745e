//! A target's value on each row, with its delta-method error.

use super::reading::{Needs, check_buffer};
use crate::data::Data;
use crate::data::block::Block;
use crate::data::rows::Rows;
use crate::data::sample::Purpose;
use crate::engine::chain::Chain;
use crate::engine::pass::Pass;
use crate::error::{Result, error};
use crate::fit::family::{Inputs, Target};
use crate::fit::{Fit, Working};
use crate::math::column::{Column, for_rows};
use crate::math::gram::combine;
use crate::options::{Group, Options};

/// Evaluates a target on blocks.
pub struct Predictor<'a> {
    /// The model on the rows.
    pub chain: Chain<'a>,
    /// The parameters, in the chain's coordinates.
    pub theta: &'a [f64],
    target: &'a Target,
    constants: Vec<(f64, f64)>,
    origin: f64,
}

impl<'a> Predictor<'a> {
    /// A predictor for a chain whose sample is not measured from the origin.
    pub fn new(working: &Working, chain: Chain<'a>, theta: &'a [f64], target: &'a Target) -> Self {
        let (constants, origin) =
            (working.chart.constants_at(&working.theta), working.chart.linear[0].1);
        Self { chain, theta, target, constants, origin }
    }

    /// A pass with room for [`Self::evaluate`] and `extra` more scratch columns, which come first.
    pub fn pass(&self, sums: usize, extra: usize) -> Pass<'a> {
        self.chain.pass(Rows::all(self.chain.sample.rows), sums, extra)
    }

    /// Writes the linear indices, which shows whether the block's values are valid.
    pub fn indices(&self, block: &Block, out: &mut [Column]) -> Result<()> {
        let out = &mut out[..self.chain.blocks.len()];
        for (number, index) in out.iter_mut().enumerate() {
            self.chain.index(block, self.theta, number, index);
        }
        self.chain.sample.check(block, out)
    }

    /// The columns of [`Target::formula`]. Rows that are not used hold anything.
    pub fn evaluate<'b>(
        &self,
        block: &Block,
        scratch: &'b mut [Column],
    ) -> Result<&'b mut [Column]> {
        let (chain, span) = (&self.chain, &block.span);
        let (indices, out) = scratch.split_at_mut(chain.blocks.len());
        self.indices(block, indices)?;
        for_rows!(span, i => indices[0].set(i, indices[0].at(i) + self.origin));
        let limits = [&block.roles.lower, &block.roles.upper];
        (self.target.formula)(&Inputs { span, indices, constants: &self.constants, limits }, out);

        // A value that still grows in step with a separated row's index has no finite limit.
        for (number, index) in indices.iter().enumerate() {
            if !chain.sample.equations[number].separations.is_empty() {
                for_rows!(span, i => {
                    let (value, pushed) = (out[0].at(i), block.frames[number].pushed.at(i));
                    let grows = (out[1 + number].at(i) * index.at(i) / value).gt(0.5);
                    out[0].set(i, (grows & !pushed.eq(0.0)).pick(value * f64::INFINITY, value));
                });
            }
        }
        Ok(out)
    }
}

/// Copies a block's values to the caller, with NaN for the rows that are not used.
pub fn deliver(block: &Block, values: &Column, out: &mut [f64]) {
    for ((out, &value), &weight) in out.iter_mut().zip(values.iter()).zip(block.roles.weight.iter())
    {
        *out = if weight > 0.0 { value } else { f64::NAN };
    }
}

impl Fit {
    /// Writes a target's value for each row of `data` to `out`, and its standard error to `se`.
    /// A row that lacks a value gets NaN. No target means the first of [`Self::targets`].
    pub fn predict(
        &self,
        data: &Data,
        target: Option<&str>,
        out: &mut [f64],
        se: Option<&mut [f64]>,
        options: &Options,
    ) -> Result<()> {
        self.after("predict", options, &[Group::Range], |runner| {
            let target = self.target(target)?;
            if target.is_part {
                return Err(error!(
                    Argument,
                    "`{}` is a part of a marginal effect, and has no value", target.name
                ));
            }
            let needs = Needs {
                equations: target.equations,
                limits: target.limits,
                purpose: Purpose::Predicting,
            };
            let data = self.complete(data, needs, options)?;
            let sample = self.sample(&data, needs)?;
            check_buffer("out", out.len(), Some(sample.rows))?;
            se.iter().try_for_each(|se| check_buffer("se", se.len(), Some(sample.rows)))?;

            let Working { theta, covariance, .. } = &self.working;
            let predictor = Predictor::new(
                &self.working,
                Chain::new(&sample, self.family.model),
                theta,
                target,
            );
            let (len, wants_errors) = (theta.len(), se.is_some());
            let pass = predictor.pass(if wants_errors { len * len } else { 0 }, len + 2);
            runner.write(&pass, ([out, se.unwrap_or_default()], 1), &|block, scratch, [out, se]| {
                let (gradient, scratch) = scratch.split_at_mut(len);
                let [variance, earlier, scratch @ ..] = scratch else { return Ok(()) };
                let (span, values) = (&block.span, predictor.evaluate(block, scratch)?);
                deliver(block, &values[0], out);
                if wants_errors {
                    predictor.chain.spread(block, &values[1..], gradient);
                    variance.fill(0.0);
                    for (k, column) in covariance.as_slice().chunks(len).enumerate() {
                        combine(span, &gradient[..k], column, earlier);
                        for_rows!(span, i => {
                            let own = gradient[k].at(i);
                            let part = own.mul_add(column[k], 2.0 * earlier.at(i));
                            variance.set(i, own.mul_add(part, variance.at(i)));
                        });
                    }
                    for_rows!(span, i => {
                        let error = variance.at(i).at_least(0.0).sqrt();
                        variance.set(i, values[0].at(i).infinite().pick(f64::NAN, error));
                    });
                    deliver(block, variance, se);
                }
                Ok(())
            })
        })
    }
}
