//! What a path needs of its outcome. The likelihoods are those of the models without a penalty.

use super::design::{Design, Size};
use crate::data::block::Block;
use crate::data::outcome::Classes;
use crate::engine::model::{Model, Terms};
use crate::engine::runner::Runner;
use crate::error::Result;
use crate::fit::Family;
use crate::math::column::{Column, ROWS, for_rows, pieces, sum_rows};
use crate::memory::grow;
use crate::models;

/// The likelihood that a path penalises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathFamily {
    /// Least squares.
    Gaussian,
    /// Logit.
    Binomial,
    /// Poisson regression.
    Poisson,
    /// Multinomial logit, with coefficients for every class.
    Multinomial,
    /// Cox's model.
    Cox,
}

impl PathFamily {
    /// The model without a penalty.
    pub(super) fn model(self) -> &'static Family {
        match self {
            Self::Gaussian => &models::OLS,
            Self::Binomial => &models::LOGIT,
            Self::Poisson => &models::POISSON,
            Self::Multinomial => &models::MLOGIT,
            Self::Cox => &models::EFRON,
        }
    }
}

/// A loss on more indices than this can take 20 ms.
pub const LONG_LOSS: usize = 250_000;

/// Half the mean deviance, as a function of one index for each class.
pub trait Loss: Sync {
    /// The number of indices.
    fn indices(&self) -> usize {
        1
    }

    /// With several classes: writes each row's weight times its chances of two, given their residuals.
    fn tie(&self, _residuals: [&[f64]; 2], _out: &mut [f64], _runner: &Runner) -> Result<()> {
        Ok(())
    }

    /// What must be subtracted from the Gram matrix under its curvatures at an `index`, if it can
    /// tell. No constant is then left in the model.
    fn excess(
        &self,
        _index: &[f64],
        _design: (&dyn Design, Size),
        _cols: &[usize],
        _runner: &Runner,
    ) -> Result<Option<Vec<f64>>> {
        Ok(None)
    }

    /// Returns this process's part of the loss, and replaces each index by minus its derivative. Each
    /// vector of `curvatures`, if there are any, gets a stand-in for the second derivative by its index.
    fn evaluate(
        &self,
        indices: &mut [&mut [f64]],
        curvatures: &mut [&mut [f64]],
        runner: &Runner,
    ) -> Result<f64>;
}

/// The loss of a likelihood that is a sum over rows.
pub struct RowLoss<'a> {
    model: Box<dyn Model>,
    classes: &'a Classes,
    y: &'a [f64],
    weights: &'a [f64],
}

/// With a model for each class, a step moves all the indices at once, and they can pull the same way. The
/// true curvature is then up to twice each one's own.
const CROWDING: f64 = 1.4;

impl<'a> RowLoss<'a> {
    /// `weights` add to 1. The base of any `classes` is the last.
    pub fn new(family: PathFamily, classes: &'a Classes, [y, weights]: [&'a [f64]; 2]) -> Self {
        Self { model: (family.model().model)(classes), classes, y, weights }
    }
}

impl Loss for RowLoss<'_> {
    fn indices(&self) -> usize {
        self.classes.labels.len().max(1)
    }

    fn tie(&self, [one, other]: [&[f64]; 2], out: &mut [f64], runner: &Runner) -> Result<()> {
        let tie = |(&weight, (&one, &other)): (&f64, (&f64, &f64))| {
            // A residual is the weight times 1 − p for the row's own class, and −p for any other.
            let part = |own: f64| if own > 0.0 { (weight - own).max(0.0) } else { -own };
            part(one) * (part(other) / weight.max(f64::MIN_POSITIVE))
        };
        runner.fill(out, self.weights.iter().zip(one.iter().zip(other)).map(tie))
    }

    fn evaluate(
        &self,
        indices: &mut [&mut [f64]],
        curvatures: &mut [&mut [f64]],
        runner: &Runner,
    ) -> Result<f64> {
        let (free, labels) = (self.model.equations().len(), &self.classes.labels);
        let (mut block, mut columns, mut loss) = (Block::new(runner.level), Vec::new(), 0.0);
        grow(&mut columns, 2 * free + 2, Column::filled(0.0))?;
        let (own, out) = columns.split_at_mut(free);
        for rows in pieces(0..self.y.len(), ROWS) {
            let Block { span, roles, .. } = &mut block;
            runner.cover(rows.clone())?;
            span.reset(rows.len(), None);
            roles.y.load(&self.y[rows.clone()]);
            roles.weight.load(&self.weights[rows.clone()]);
            for_rows!(span, i => roles.side.set(i, roles.y.at(i).mul_add(2.0, -1.0)));
            for (own, index) in own.iter_mut().zip(&*indices) {
                own.load(&index[rows.clone()]);
                if let Some(base) = indices.get(free) {
                    own.iter_mut().zip(&base[rows.clone()]).for_each(|(own, base)| *own -= base);
                }
            }
            // Classes are given no room for their information, which is not used.
            let (span, weight, columns) = (
                &block.span,
                &block.roles.weight,
                &mut out[..1 + free + usize::from(labels.is_empty())],
            );
            self.model.terms(&block, own, &[], &mut Terms { columns, weight, span });
            loss -= sum_rows!(span, i => out[0].at(i));
            if !labels.is_empty() {
                let (scores, base) = out[1..].split_at_mut(free);
                for_rows!(span, i => {
                    base[0].set(i, scores.iter().fold(i.splat(0.0), |sum, own| sum - own.at(i)));
                });
            }
            for (index, score) in indices.iter_mut().zip(&out[1..]) {
                index[rows.clone()].copy_from_slice(&score[..rows.len()]);
            }
            for (curvature, score) in curvatures.iter_mut().zip(&out[1..]) {
                for (i, curvature) in curvature[rows.clone()].iter_mut().enumerate() {
                    // A class's score is the weight times p or 1 − p.
                    let of_class =
                        || CROWDING * score[i].abs() * (1.0 - score[i].abs() / weight[i]).max(0.0);
                    *curvature = if labels.is_empty() { out[2][i] } else { of_class() };
                }
            }
        }
        Ok(loss)
    }
}
