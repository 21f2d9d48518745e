//! Solves for a few λs at once, on the working columns.
//!
//! Each round gives every λ a proximal Newton step, and then evaluates them all in one pass, which
//! costs little more than a pass for one. They share a quadratic model that is rebuilt only when
//! their progress is slow, and Anderson's method makes up for its errors. Gradients are always exact.

use super::anderson::Anderson;
use super::design::Design;
use super::loss::Loss;
use super::penalty::Term;
use super::quadratic::Quadratic;
use crate::buffer::Buffer;
use crate::engine::runner::Runner;
use crate::error::Result;
use crate::math::ldl::{add_scaled, dot};
use crate::math::simd::Level;

/// How many λs in a row start from each other's first step. Such runs are solved in parallel.
const RUN: usize = 4;

/// What does not change along a path.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// The columns.
    pub design: &'a dyn Design,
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
    /// One for each index, or none if they must be rebuilt.
    models: Vec<Quadratic<'a>>,
}

impl<'a> Working<'a> {
    /// Some columns, given the terms of all.
    pub fn new(problem: Problem<'a>, cols: Vec<usize>, terms: &[Term]) -> Self {
        Self {
            problem,
            terms: cols.iter().map(|&col| terms[col]).collect(),
            cols,
            models: Vec::new(),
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
        for (vector, beta) in vectors.iter_mut().zip(&betas) {
            vector.fill(beta[self.cols.len()]);
            add_scaled(vector, 1.0, self.problem.offset);
        }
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
        let (mut indices, mut curvatures) = (self.vectors()?, self.vectors()?);
        self.models.clear();
        if !self.problem.is_quadratic {
            self.write_indices(&mut [(beta, &mut indices)], runner)?;
        }
        self.problem.loss.evaluate(&mut slices(&mut indices), &mut slices(&mut curvatures))?;
        let Problem { design, has_constant, .. } = self.problem;
        self.models = Quadratic::all(design, &self.cols, curvatures, has_constant, runner)?;
        Ok(())
    }

    /// Whether there is a model.
    pub fn has_model(&self) -> bool {
        !self.models.is_empty()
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
        runner.run(work, trials.iter_mut(), &|Trial { ahead, residuals, .. }| {
            ahead.loss = loss.evaluate(&mut slices(residuals), &mut [])?;
            for (gradient, residual) in ahead.gradient.chunks_mut(width).zip(residuals) {
                let sum = residual.chunks(1024).map(|part| dot(part, &[1.0; 1024])).sum();
                gradient[width - 1] = if has_constant { sum } else { 0.0 };
            }
            Ok(())
        })?;
        let vectors: Vec<_> =
            trials.iter().flat_map(|own| own.residuals.iter().map(|own| &own[..])).collect();
        let panel = design.project(&self.cols, &vectors, runner)?;
        let gradients = trials.iter_mut().flat_map(|own| own.ahead.gradient.chunks_mut(width));
        gradients
            .zip(panel.chunks(self.cols.len().max(1)))
            .for_each(|(own, row)| own[..width - 1].copy_from_slice(row));
        Ok(())
    }

    /// One step for each trial that is not done. Returns the worst share of its violation that any
    /// of them kept.
    pub fn round(&self, trials: &mut [Trial], runner: &Runner) -> Result<f64> {
        let mut open: Vec<_> = trials.iter_mut().filter(|trial| !trial.is_done()).collect();
        let (work, level) = (
            open.len() * self.models.len() * 30 * self.width() * self.width().min(1000),
            runner.level,
        );
        let run = if open.iter().all(|trial| trial.violation.is_finite()) { 1 } else { RUN };
        runner.run(work, open.chunks_mut(run), &|run| {
            for k in 0..run.len() {
                if let [.., a, b, next] = &mut run[..=k] {
                    next.ahead.beta = self.extrapolate(
                        [(a.lambda, &a.ahead.beta), (b.lambda, &b.ahead.beta)],
                        next.lambda,
                    );
                }
                self.step(run[k], level)?;
            }
            Ok(())
        })?;
        self.evaluate(&mut open, runner)?;
        Ok(open.into_iter().map(|trial| self.judge(trial)).fold(0.0, f64::max))
    }

    /// Where two solutions point to at another λ, with no slope past 0 or its bounds.
    pub fn extrapolate(
        &self,
        [(far, before), (near, last)]: [(f64, &[f64]); 2],
        lambda: f64,
    ) -> Vec<f64> {
        let reach =
            Some((near - lambda) / (far - near)).filter(|own| own.is_finite()).unwrap_or(0.0);
        let ahead = before.iter().zip(last).map(|(before, last)| last + reach * (last - before));
        self.confine(ahead.collect(), last)
    }

    /// Keeps each slope within its bounds, and on the side of 0 that it has in `like`.
    fn confine(&self, mut beta: Vec<f64>, like: &[f64]) -> Vec<f64> {
        for (beta, like) in beta.chunks_mut(self.width()).zip(like.chunks(self.width())) {
            for ((beta, like), Term { bounds, lasso, .. }) in
                beta.iter_mut().zip(like).zip(&self.terms)
            {
                let is_stuck = bounds.contains(like) || (*like == 0.0 && *lasso > 0.0);
                let has_crossed = *beta * like < 0.0 && *lasso > 0.0;
                *beta = if is_stuck {
                    *like
                } else if has_crossed {
                    0.0
                } else {
                    beta.clamp(bounds[0], bounds[1])
                };
            }
        }
        beta
    }

    fn step(&self, trial: &mut Trial, level: Level) -> Result<()> {
        let (point, width, lambda) = (&trial.point, self.width(), trial.lambda);
        // There is no use in solving a rough model finely.
        let rough =
            if self.problem.is_quadratic { 0.0 } else { 0.01 * self.violation(point, lambda) };
        let (goal, mut image) =
            ((&self.terms[..], lambda, rough.max(0.4 * trial.tolerance)), trial.ahead.beta.clone());
        let anchors = point.beta.chunks(width).zip(point.gradient.chunks(width));
        for ((model, anchor), beta) in self.models.iter().zip(anchors).zip(image.chunks_mut(width))
        {
            model.minimise(anchor.into(), beta, goal, level)?;
        }
        for (k, term) in self.terms.iter().enumerate().filter(|_| self.models.len() > 1) {
            let mut betas: Vec<_> = image[k..].iter().step_by(width).copied().collect();
            term.recentre(&mut betas);
            image[k..].iter_mut().step_by(width).zip(betas).for_each(|(own, beta)| *own = beta);
        }
        if trial.length < 1.0 {
            image
                .iter_mut()
                .zip(&point.beta)
                .for_each(|(to, from)| *to = from + trial.length * (*to - from));
        } else if !self.problem.is_quadratic {
            let mut step: Vec<_> =
                image.iter().zip(&point.beta).map(|(to, from)| to - from).collect();
            for step in step.chunks_mut(width) {
                step[width - 1] +=
                    self.terms.iter().zip(&*step).map(|(term, step)| term.mean * step).sum::<f64>();
                step.iter_mut().zip(&self.terms).for_each(|(step, term)| *step /= term.unit);
            }
            trial.anderson.push(step, image.clone());
            image = trial
                .anderson
                .mixture()
                .map(|mixture| self.confine(mixture, &image))
                .unwrap_or(image);
        }
        trial.ahead.beta = image;
        Ok(())
    }

    /// The worst residual of the Karush-Kuhn-Tucker conditions.
    fn violation(&self, point: &Point, lambda: f64) -> f64 {
        let of_index = |(beta, gradient): (&[f64], &[f64])| {
            let constant = gradient[self.cols.len()];
            let slopes = self.terms.iter().zip(beta.iter().zip(gradient));
            let slopes = slopes.map(|(term, (&beta, own))| {
                term.violation(lambda, beta, own - term.mean * constant)
            });
            slopes.fold(constant.abs(), f64::max)
        };
        point
            .beta
            .chunks(self.width())
            .zip(point.gradient.chunks(self.width()))
            .map(of_index)
            .fold(0.0, f64::max)
    }

    /// Takes a step if it lowered the objective, and returns the share of the violation that is left.
    fn judge(&self, trial: &mut Trial) -> f64 {
        let Trial { point, ahead, lambda, .. } = &*trial;
        let moves = || point.beta.iter().zip(&ahead.beta);
        let terms = self.terms.iter().map(Some).chain([None]).cycle();
        let penalty: f64 = terms
            .zip(moves())
            .filter_map(|(term, (from, to))| Some(term?.rise(*lambda, *from, *to)))
            .sum();
        let mut rise = ahead.loss - point.loss;
        if (rise + penalty).abs() < 1e-10 * point.loss.abs() {
            // The losses differ by little more than their rounding, but the gradients still tell.
            let slopes = point.gradient.iter().zip(&ahead.gradient);
            rise =
                moves().zip(slopes).map(|((from, to), (a, b))| -0.5 * (to - from) * (a + b)).sum();
        }
        let (before, after) = (self.violation(point, *lambda), self.violation(ahead, *lambda));
        let is_finite = ahead.gradient.iter().chain([&ahead.loss]).all(|own| own.is_finite());
        if is_finite && (rise + penalty <= 0.0 || after <= trial.tolerance) {
            (trial.point, trial.violation, trial.length) =
                (ahead.clone(), after, (2.0 * trial.length).min(1.0));
            return if trial.is_done() { 0.0 } else { after / before };
        }
        // A leap is not to blame on the length of the step.
        trial.length *= if trial.anderson.len() > 1 { 1.0 } else { 0.25 };
        (trial.ahead, trial.anderson) = (trial.point.clone(), Anderson::default());
        trial.violation = before.max(2.0 * trial.tolerance);
        f64::INFINITY
    }

    /// Rebuilds the model at a trial's point, after which the trials' past steps are no guide.
    pub fn refresh(&mut self, trials: &mut [Trial], at: usize, runner: &Runner) -> Result<()> {
        trials.iter_mut().for_each(|trial| trial.anderson = Anderson::default());
        self.rebuild(&trials[at].point.beta, runner)
    }
}

fn slices(vectors: &mut [Buffer<f64>]) -> Vec<&mut [f64]> {
    vectors.iter_mut().map(|vector| &mut vector[..]).collect()
}
