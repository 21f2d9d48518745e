//! A path's checked data, from which it is set up under any weights: the sample's, or a fold's.

use super::batch::Problem;
use super::cox::CoxLoss;
use super::design::{Design, Regressors, Size};
use super::loss::{Loss, PathFamily, RowLoss};
use super::penalty::Term;
use super::solver::{Limits, Solver};
use crate::buffer::Buffer;
use crate::data::outcome::Classes;
use crate::data::rows::Rows;
use crate::data::sample::Sample;
use crate::data::{Data, Vector, WeightKind, Weights};
use crate::engine::pass::Pass;
use crate::engine::runner::Runner;
use crate::engine::scan::tally;
use crate::engine::team::Team;
use crate::error::{Result, error};
use crate::models::shared::estimator::every_row;
use crate::models::shared::{binary, categories, spell};
use crate::options::{Options, Ties};
use crate::risk::sets::{RiskSets, Times};

/// See the module.
pub(super) struct Task<'a> {
    pub family: PathFamily,
    pub sample: Sample<'a>,
    pub design: Box<dyn Design + 'a>,
    pub size: Size,
    /// Each is 0 on the rows that are not used. The weights add to 1.
    pub y: Buffer<f64>,
    pub offset: Buffer<f64>,
    pub weights: Buffer<f64>,
    pub options: &'a Options<'a>,
    pub x: Regressors<'a>,
    pub alpha: f64,
    /// If the model has no constant, the design with origins, which gives the variances.
    centred: Option<Box<dyn Design + 'a>>,
}

/// The first row of the greatest weight, if this process has it.
fn heaviest(weights: &[f64], team: &Team) -> Result<Option<usize>> {
    let first_greatest =
        |values: &[f64]| (0..values.len()).rev().max_by(|&a, &b| values[a].total_cmp(&values[b]));
    let own = first_greatest(weights);
    let all = team.gather([own.map_or(0.0, |row| weights[row])])?;
    Ok(own.filter(|_| first_greatest(all.as_flattened()) == Some(team.rank())))
}

impl<'a> Task<'a> {
    /// `has_faults` says that some value of x is not finite.
    pub fn new(
        mut sample: Sample<'a>,
        (x, has_faults): (Regressors<'a>, bool),
        (family, alpha): (PathFamily, f64),
        options: &'a Options<'a>,
        runner: &Runner,
    ) -> Result<Self> {
        let is_constant = match family {
            PathFamily::Gaussian => {
                sample.equations[0].regression.is_exact() && !options.no_intercept
            }
            PathFamily::Poisson => sample.tally.side_rows[1] == 0.0,
            PathFamily::Binomial => binary::check_varies(&sample).map(|()| false)?,
            PathFamily::Multinomial => categories::classify(&mut sample, runner).map(|_| false)?,
            PathFamily::Cox => spell::check_events(&sample).map(|()| false)?,
        };
        if is_constant {
            return Err(error!(
                Data,
                "`y`, less any offset, is the same in {}, so there is nothing to explain",
                every_row(&sample)
            ));
        }
        sample.classes.base = sample.classes.labels.len().saturating_sub(1);
        let (rows, total, data) = (sample.rows, sample.tally.weight(), sample.data);
        let mut weights = Buffer::zeros(rows)?;
        let pass =
            Pass { sample: &sample, rows: Rows::all(rows), equations: &[], sums: 0, scratch: 0 };
        runner.write(&pass, ([&mut weights], 1), &|block, _, [out]| {
            out.iter_mut()
                .zip(block.roles.weight.iter())
                .for_each(|(out, weight)| *out = weight / total);
            Ok(())
        })?;
        if has_faults {
            x.check_finite(|row| weights[row] > 0.0)?;
        }
        let used = |vector: &Option<Vector>| {
            let value = |row: usize| {
                vector.as_ref().filter(|_| weights[row] > 0.0).map_or(0.0, |own| own.get(row))
            };
            runner.collect((0..if vector.is_some() { rows } else { 0 }).map(value))
        };
        let (y, offset) = (used(&data.y)?, used(&data.offset)?);
        let team = &runner.team;
        let (mut design, mut centred) =
            (x.design(heaviest(&weights, team)?, has_faults, team)?, None);
        if options.no_intercept && family != PathFamily::Cox {
            centred = Some(std::mem::replace(&mut design, x.design(None, has_faults, team)?));
        }
        let size = Size::of(&*design, team)?;
        Ok(Self { family, sample, design, size, y, offset, weights, options, x, alpha, centred })
    }

    /// The loss of a Cox model on the rows that have a weight.
    pub fn cox_loss(&self, weights: &[f64], runner: &Runner) -> Result<CoxLoss> {
        let given = self.sample.data.weights.as_ref();
        let own = |(row, weight): (usize, &f64)| {
            if *weight > 0.0 { given.map_or(1.0, |own| own.values.get(row)) } else { 0.0 }
        };
        let values = runner.collect(weights.iter().enumerate().map(own))?;
        let kind = given.map_or(WeightKind::Frequency, |own| own.kind);
        let data = Data {
            weights: Some(Weights { values: values[..].into(), kind }),
            ..self.sample.data.clone()
        };
        let mut sample = Sample { data: &data, ..self.sample.clone() };
        tally(&mut sample, runner)?;
        let mut sets = RiskSets::new(&sample, data.strata.as_slice(), Times::OfEvents, runner)?;
        if given.is_none() {
            (sets.weights, sets.repeated) = (None, false);
        }
        CoxLoss::new(sets, self.options.ties.unwrap_or(Ties::Efron), runner)
    }

    /// The loss under some weights that add to 1.
    pub fn loss<'b>(&'b self, weights: &'b [f64], runner: &Runner) -> Result<Box<dyn Loss + 'b>> {
        Ok(match self.family {
            PathFamily::Cox => Box::new(self.cox_loss(weights, runner)?),
            family => Box::new(RowLoss::new(family, &self.sample.classes, [&self.y, weights])),
        })
    }

    /// The weighted sum, over this process's rows, of a function of the outcome and the offset.
    fn weighted(&self, weights: &[f64], value: impl Fn(f64, f64) -> f64) -> f64 {
        let offsets = self.offset.iter().chain(std::iter::repeat(&0.0));
        weights
            .iter()
            .zip(self.y.iter())
            .zip(offsets)
            .map(|((weight, y), offset)| weight * value(*y, *offset))
            .sum()
    }

    /// The constants that fit the outcome's mean, and the spread of what they leave.
    fn constants(&self, weights: &[f64], team: &Team) -> Result<(Vec<f64>, f64)> {
        let (Classes { labels, .. }, free) =
            (&self.sample.classes, f64::from(self.centred.is_none()));
        let log = |mean: f64| mean.clamp(1e-300, 1e300).ln();
        let mean = team.total(self.weighted(weights, |y, _| y))?;
        let shift = team.total(self.weighted(weights, |_, offset| offset))?;
        let (constants, spread) = match self.family {
            PathFamily::Gaussian => {
                let centre = free * (mean - shift);
                let squares = self.weighted(weights, |y, offset| (y - offset - centre).powi(2));
                (vec![centre], team.total(squares)?.sqrt())
            }
            PathFamily::Binomial => {
                (vec![(log(mean) - log(1.0 - mean)).clamp(-40.0, 40.0) - shift], 1.0)
            }
            PathFamily::Poisson => {
                let exposure = self.weighted(weights, |_, offset| (offset - shift).exp());
                (vec![log(mean) - shift - log(team.total(exposure)?)], mean)
            }
            PathFamily::Multinomial => {
                let share = |&label: &f64| self.weighted(weights, |y, _| f64::from(y == label));
                let shares = team.summed(Ok(labels.iter().map(share).collect()))?;
                (shares.into_iter().map(|share| log(share).max(-40.0)).collect(), 1.0)
            }
            PathFamily::Cox => (vec![0.0], 1.0),
        };
        Ok((
            constants.into_iter().map(|own| free * own).collect(),
            if spread > 0.0 { spread } else { 1.0 },
        ))
    }

    /// A solver that has fitted all that has no penalty; the loss of the constants alone; and the λ
    /// at which the automatic grid starts.
    pub fn solver<'b>(
        &'b self,
        weights: &[f64],
        loss: &'b dyn Loss,
        runner: &Runner,
    ) -> Result<(Solver<'b>, f64, f64)> {
        let (design, options, is_quadratic) =
            (&*self.design, self.options, self.family == PathFamily::Gaussian);
        let problem = Problem {
            design,
            size: self.size,
            loss,
            offset: &self.offset,
            has_constant: self.centred.is_none(),
            is_quadratic,
        };
        let (constants, spread) = self.constants(weights, &runner.team)?;
        // The rounding of an index grows with the constant in it.
        let rounding =
            2e-14 * (spread + if is_quadratic { 0.02 * constants[0].abs() } else { 0.0 });
        let limits = Limits {
            tolerance: 0.0,
            fallback: 0.0,
            finest: rounding.max(1e-11 * spread),
            rounds: options.max_iterations.unwrap_or(1000),
        };
        let (mut solver, null) = Solver::new(problem, constants, limits, runner)?;
        let residuals: Vec<_> = null.residuals.iter().map(|own| &own[..]).collect();
        let mut survey = design.survey(weights, &residuals, runner)?;
        let squares: Vec<_> = survey
            .variances
            .iter()
            .zip(&survey.means)
            .map(|(own, mean)| own + mean * mean)
            .collect();
        if let Some(centred) = &self.centred {
            survey.variances = centred.survey(weights, &[], runner)?.variances;
        }
        if !squares
            .iter()
            .chain(&survey.products)
            .chain([&null.point.loss])
            .all(|own| own.is_finite())
        {
            return Err(error!(
                Data,
                "the values are so large that their squares overflow; rescale them"
            ));
        }

        let is_tiny = |col: &usize| survey.means[*col] != 0.0 && squares[*col] < 1e-300;
        if let Some(col) = (0..squares.len()).find(is_tiny) {
            return Err(error!(
                Data,
                "column {} of `x` varies by less than 1e-150; rescale it",
                col + 1
            ));
        }

        let (penalty, cols) = (&options.penalty, squares.len());
        let factor = |col: usize| penalty.factors.as_ref().map_or(1.0, |own| own.get(col));
        let mean_factor = (0..cols)
            .map(|col| if factor(col).is_finite() { factor(col) } else { 1.0 })
            .sum::<f64>()
            / cols as f64;
        let term = |col: usize| {
            let (variance, has_constant) = (survey.variances[col], problem.has_constant);
            let bounds = [(0, f64::NEG_INFINITY), (1, f64::INFINITY)]
                .map(|(end, open)| penalty.bounds[end].as_ref().map_or(open, |own| own.get(col)));
            if variance == 0.0 || factor(col).is_infinite() {
                return Term { lasso: 0.0, ridge: 0.0, bounds: [0.0; 2], mean: 0.0, unit: 1.0 };
            }
            let (scale, factor) = (
                if penalty.unstandardised { 1.0 } else { variance.sqrt() },
                factor(col) / mean_factor,
            );
            Term {
                lasso: self.alpha * factor * scale,
                // glmnet scales a continuous y, and that leaves its mark on the ridge.
                ridge: (1.0 - self.alpha) * factor * scale * scale
                    / if is_quadratic { spread } else { 1.0 },
                bounds,
                mean: if has_constant { survey.means[col] } else { 0.0 },
                unit: if has_constant { variance } else { squares[col] }.sqrt().recip(),
            }
        };
        solver.begin((0..cols).map(term).collect(), &null.point, &survey.products, runner)?;

        let (mut largest, mut steepest) = (0f64, 0f64);
        for (col, term, gradient) in
            solver.gradients().filter(|(_, term, _)| term.lasso + term.ridge > 0.0)
        {
            let scale = if penalty.unstandardised { 1.0 } else { survey.variances[col].sqrt() };
            largest = largest
                .max(gradient.abs() * mean_factor / (scale * factor(col) * self.alpha.max(1e-3)));
            steepest = steepest.max(gradient.abs() * term.unit);
        }
        if steepest < 30.0 * limits.finest && self.options.penalty.factors.is_some() {
            // The free columns have left only rounding.
            largest = 0.0;
        }
        solver.limits.fallback = if options.tolerance.is_none() { 1e-4 * steepest } else { 0.0 };
        let loosest = if self.size.rows < 5 * cols { 1e-4 } else { 2e-5 };
        let tolerance =
            options.tolerance.unwrap_or((1e-11 * self.size.cells as f64).clamp(1e-8, loosest));
        solver.limits.tolerance = (tolerance * steepest).max(rounding);
        solver.limits.finest = solver.limits.tolerance.min(1e-9 * steepest).max(rounding);
        Ok((solver, null.point.loss, largest))
    }
}
