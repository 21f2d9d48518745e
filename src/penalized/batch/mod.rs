//! Solves for a few λs at once, on the working columns.
//!
//! Each round gives every λ a proximal Newton step, and then evaluates them all in one pass, which
//! costs little more than a pass for one. They share a quadratic model that is rebuilt only when
//! their progress is slow, and Anderson's method makes up for its errors. Gradients are always exact.

mod round;

use super::anderson::Anderson;
use super::design::{Design, Size};
use super::joint::Joint;
use super::loss::{LONG_LOSS, Loss};
use super::penalty::Term;
use super::quadratic::Quadratic;
use crate::buffer::Buffer;
use crate::engine::runner::Runner;
use crate::error::Result;
use crate::math::linear::{add_scaled, dot};

/// What does not change along a path.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// The columns.
    pub design: &'a dyn Design,
    /// Their size over all the processes.
    pub size: Size,
    /// The outcome.
    pub loss: &'a dyn Loss,
    /// What is added to each index. It may be empty.
    pub offset: &'a [f64],
    /// Whether the indices have constants.
    pub has_constant: bool,
    /// Whether the loss is its own quadratic model.
    pub is_quadratic: bool,
}

/// Coefficients on the working columns, with the loss there.
#[derive(Clone, Default)]
pub struct Point {
    /// For each index: the slopes, then the constant.
    pub beta: Vec<f64>,
    /// Minus the gradient of the loss, in the same order.
    pub gradient: Vec<f64>,
    /// The loss.
    pub loss: f64,
}

/// The search at one λ.
pub struct Trial {
    /// λ.
    pub lambda: f64,
    /// The violation that is small enough.
    pub tolerance: f64,
    /// The best point so far.
    pub point: Point,
    /// Its worst violation on the working columns, or infinity before the first step.
    pub violation: f64,
    /// Where the next step starts from, and then where it leads.
    pub ahead: Point,
    /// For each index, minus the derivative of the loss by it at `ahead`.
    pub residuals: Vec<Buffer<f64>>,
    anderson: Anderson,
    /// The share of a step that is taken.
    length: f64,
    /// What the tolerance on the model is multiplied by. It falls while progress is slow.
    care: f64,
}

impl Trial {
    /// A search that starts at `point`.
    pub fn new(lambda: f64, tolerance: f64, point: Point, residuals: Vec<Buffer<f64>>) -> Self {
        let (ahead, anderson) = (point.clone(), Anderson::default());
        Self {
            lambda,
            tolerance,
            point,
            violation: f64::INFINITY,
            ahead,
            residuals,
            anderson,
            length: 1.0,
            care: 1.0,
        }
    }

    /// Whether it is over. `ahead` is then `point`.
    pub fn is_done(&self) -> bool {
        self.violation <= self.tolerance
    }
}

/// The working columns, and the quadratic model on them.
pub struct Working<'a> {
    problem: Problem<'a>,
    /// The columns, in ascending order.
    pub cols: Vec<usize>,
    terms: Vec<Term>,
    /// One for each index, unless there is a joint one or they must be rebuilt.
    models: Vec<Quadratic<'a>>,
    joint: Option<Joint>,
}

impl<'a> Working<'a> {
    /// Some columns, given the terms of all.
    pub fn new(problem: Problem<'a>, cols: Vec<usize>, terms: &[Term]) -> Self {
        Self {
            problem,
            terms: cols.iter().map(|&col| terms[col]).collect(),
            cols,
            models: Vec::new(),
            joint: None,
        }
    }

    /// The length of one index's part of a point.
    pub fn width(&self) -> usize {
        self.cols.len() + 1
    }

    /// Room for a vector for each index.
    pub fn vectors(&self) -> Result<Vec<Buffer<f64>>> {
        (0..self.problem.loss.indices())
            .map(|_| Buffer::zeros(self.problem.design.shape()[0]))
            .collect()
    }

    /// Whether the model tells all about the loss, so that no row need be read again.
    pub fn is_exact(&self) -> bool {
        let has_gram = self.models.first().is_some_and(Quadratic::is_gram);
        self.problem.is_quadratic && self.cols.len() == self.problem.design.shape()[1] && has_gram
    }

    /// Writes the indices of some points.
    fn write_indices(
        &self,
        points: &mut [(&[f64], &mut Vec<Buffer<f64>>)],
        runner: &Runner,
    ) -> Result<()> {
        let betas: Vec<_> = points.iter().flat_map(|(beta, _)| beta.chunks(self.width())).collect();
        let mut vectors: Vec<_> =
            points.iter_mut().flat_map(|(_, own)| own.iter_mut().map(|own| &mut own[..])).collect();
        let (offset, work) =
            (self.problem.offset, 8 * vectors.len() * self.problem.design.shape()[0]);
        let may_last = self.problem.design.shape()[0] > 4 * LONG_LOSS;
        runner.run_long(
            (work, may_last),
            vectors.iter_mut().zip(&betas),
            &|(vector, beta), runner| {
                runner.runs(0..vector.len(), |run| {
                    vector[run.clone()].fill(beta[beta.len() - 1]);
                    add_scaled(&mut vector[run.clone()], 1.0, offset.get(run).unwrap_or_default());
                })
            },
        )?;
        let used: Vec<_> =
            (0..self.cols.len()).filter(|&k| betas.iter().any(|beta| beta[k] != 0.0)).collect();
        // A few gaps cost more to step over than to read.
        let used = if 10 * used.len() > 8 * self.cols.len() {
            Vec::from_iter(0..self.cols.len())
        } else {
            used
        };
        let packed: Vec<Vec<_>> =
            betas.iter().map(|beta| used.iter().map(|&k| beta[k]).collect()).collect();
        let (cols, packed): (Vec<_>, Vec<_>) = (
            used.iter().map(|&k| self.cols[k]).collect(),
            packed.iter().map(|own| &own[..]).collect(),
        );
        self.problem.design.combine(&cols, &packed, &mut vectors, runner)
    }

    /// Builds the model at a point.
    pub fn rebuild(&mut self, beta: &[f64], runner: &Runner) -> Result<()> {
        let mut indices = self.vectors()?;
        (self.models, self.joint) = Default::default();
        if !self.problem.is_quadratic {
            self.write_indices(&mut [(beta, &mut indices)], runner)?;
        }
        let Problem { design, size, loss, has_constant, .. } = self.problem;
        if self.is_joint() {
            loss.evaluate(&mut slices(&mut indices), &mut [], runner)?;
            let mut weights = Buffer::zeros(design.shape()[0])?;
            let tie = |classes: [usize; 2]| {
                loss.tie(classes.map(|k| &indices[k][..]), &mut weights, runner)?;
                design.gram(&self.cols, &weights, runner)
            };
            self.joint = Some(Joint::new((indices.len(), &self.terms), has_constant, tie)?);
            return Ok(());
        }
        let mut curvatures = self.vectors()?;
        let excess = loss.excess(&indices[0], (design, size), &self.cols, runner)?;
        loss.evaluate(&mut slices(&mut indices), &mut slices(&mut curvatures), runner)?;
        self.models =
            Quadratic::all((design, size, &self.cols), curvatures, excess, has_constant, runner)?;
        Ok(())
    }

    /// Whether there is a model.
    pub fn has_model(&self) -> bool {
        !self.models.is_empty() || self.joint.is_some()
    }

    fn is_joint(&self) -> bool {
        let Problem { loss, size, .. } = self.problem;
        Joint::repays(loss.indices(), self.cols.len()) && self.cols.len() <= size.gram_limit
    }

    /// Whether the model has the whole second derivative of the loss, or nearly.
    pub fn is_whole(&self) -> bool {
        self.problem.loss.indices() == 1 || self.is_joint()
    }

    /// Fills in the loss, the gradient and the residuals of where each trial's step leads.
    pub fn evaluate(&self, trials: &mut [&mut Trial], runner: &Runner) -> Result<()> {
        if self.is_exact() {
            for Trial { point, ahead, .. } in trials {
                let change: Vec<_> =
                    ahead.beta.iter().zip(&point.beta).map(|(to, from)| to - from).collect();
                ahead.gradient.clone_from(&point.gradient);
                self.models[0].carry(&change, &mut ahead.gradient);
                ahead.loss = point.loss
                    - 0.5 * (dot(&point.gradient, &change) + dot(&ahead.gradient, &change));
            }
            return Ok(());
        }
        let Problem { design, loss, has_constant, .. } = self.problem;
        let mut points: Vec<_> =
            trials.iter_mut().map(|own| (&own.ahead.beta[..], &mut own.residuals)).collect();
        self.write_indices(&mut points, runner)?;
        let (work, width) = (100 * design.shape()[0] * loss.indices() * trials.len(), self.width());
        let may_last = design.shape()[0] * loss.indices() > LONG_LOSS;
        runner.run_long(
            (work, may_last),
            trials.iter_mut(),
            &|Trial { ahead, residuals, .. }, runner| {
                ahead.loss = loss.evaluate(&mut slices(residuals), &mut [], runner)?;
                for (gradient, residual) in ahead.gradient.chunks_mut(width).zip(residuals) {
                    let sum = residual.chunks(1024).map(|part| dot(part, &[1.0; 1024])).sum();
                    gradient[width - 1] = if has_constant { sum } else { 0.0 };
                }
                Ok(())
            },
        )?;
        if !runner.team.is_alone() {
            let mut own: Vec<_> = Vec::new();
            for Trial { ahead, .. } in trials.iter_mut() {
                own.extend(ahead.gradient[width - 1..].iter_mut().step_by(width));
                own.push(&mut ahead.loss);
            }
            let sums = runner.team.summed(Ok(own.iter().map(|own| **own).collect()))?;
            own.into_iter().zip(sums).for_each(|(own, sum)| *own = sum);
        }
        let vectors: Vec<_> =
            trials.iter().flat_map(|own| own.residuals.iter().map(|own| &own[..])).collect();
        let panel = design.project(&self.cols, &vectors, runner)?;
        let gradients = trials.iter_mut().flat_map(|own| own.ahead.gradient.chunks_mut(width));
        gradients
            .zip(panel.chunks(self.cols.len().max(1)))
            .for_each(|(own, row)| own[..width - 1].copy_from_slice(row));
        Ok(())
    }
}

fn slices(vectors: &mut [Buffer<f64>]) -> Vec<&mut [f64]> {
    vectors.iter_mut().map(|vector| &mut vector[..]).collect()
}
