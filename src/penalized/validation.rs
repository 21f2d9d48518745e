//! K-fold cross-validation. Each fold is scored by a path that is standardised and fitted without it.

use super::design::Design;
use super::driver::unsolved;
use super::folds::assign;
use super::loss::{Loss, PathFamily, RowLoss};
use super::path::{Step, Validation, support};
use super::predict::{add_indices, to_means};
use super::solver::Solver;
use super::task::Task;
use crate::buffer::Buffer;
use crate::data::Vector;
use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::options::{Measure, Stage};
use crate::roc::auc;
use crate::survival::Comparison;

/// Folds are fitted side by side, a batch at a time, if the design has fewer cells than this. A
/// larger one keeps every thread busy with one fold, and a batch on one thread would be long.
const SIDE_BY_SIDE: usize = 30_000_000;

/// The most folds that are held at once.
const GROUP: usize = 16;

/// glmnet keeps a predicted probability this far from 0 and 1, so that one row cannot decide.
const CLIP: f64 = 1e-5;

/// The validation of the λs of some steps, if the options ask for one. It ends where any fold's
/// path does.
pub(super) fn run(task: &Task, steps: &[Step], runner: &Runner) -> Result<Option<Validation>> {
    let (penalty, lambdas) =
        (&task.options.penalty, Vec::from_iter(steps.iter().map(|step| step.lambda)));
    let measure = penalty.measure.unwrap_or(Measure::Deviance);
    let applies = match measure {
        Measure::Deviance => true,
        Measure::SquaredError => task.family != PathFamily::Cox,
        Measure::Misclassification => {
            matches!(task.family, PathFamily::Binomial | PathFamily::Multinomial)
        }
        Measure::Auc => task.family == PathFamily::Binomial,
        Measure::Concordance => task.family == PathFamily::Cox,
    };
    if !applies {
        return Err(error!(
            Option,
            "the `measure` {} does not apply to this family",
            measure.label()
        ));
    }
    let team = &runner.team;
    let (rows, ends) = assign(penalty, &task.weights, runner)?;
    let folds: Vec<_> =
        [0].iter().chain(&ends).zip(&ends).map(|(&start, &end)| &rows[start..end]).collect();
    runner.enter(Stage::Validating);
    let mut scores = Vec::new();
    // Only the calling thread can sum across processes.
    let side_by_side = task.size.cells < SIDE_BY_SIDE && team.is_alone();
    for folds in folds.chunks(if side_by_side { GROUP } else { 1 }) {
        let weights = folds
            .iter()
            .map(|fold| without(&task.weights, fold, runner))
            .collect::<Result<Vec<_>>>()?;
        let losses =
            weights.iter().map(|own| task.loss(own, runner)).collect::<Result<Vec<_>>>()?;
        let mut solvers = Vec::new();
        for (weights, loss) in weights.iter().zip(&losses) {
            let (mut solver, _, largest) = task.solver(weights, &**loss, runner)?;
            solver.aim(&lambdas, largest);
            solvers.push(solver);
        }
        finish(&mut solvers, task.size.cells, runner)?;
        for (solver, fold) in solvers.iter().zip(folds) {
            if solver.steps.is_empty() {
                return Err(unsolved(lambdas[0]).within("cross-validation"));
            }
            let size = team.total(fold.iter().map(|&row| task.weights[row]).sum())?;
            let own = match task.family {
                PathFamily::Cox => score_times(task, (fold, size), &solver.steps, measure, runner)?,
                _ => score_rows(task, (fold, size), &solver.steps, measure, runner)?,
            };
            // A fold with one class, or with no pair to compare, has no area and no concordance.
            scores.extend(own.iter().all(|score| !score.is_nan()).then_some((size, own)));
        }
    }
    match scores.len() {
        _ if folds.is_empty() => Ok(None),
        0 | 1 => Err(error!(
            Data,
            "fewer than two folds have a value of {}; use fewer folds",
            measure.label()
        )),
        _ => Ok(Some(summarise(measure, &scores))),
    }
}

/// The weights without some rows, adding to 1 again.
fn without(weights: &[f64], fold: &[usize], runner: &Runner) -> Result<Buffer<f64>> {
    let mut rest = runner.collect(weights.iter().copied())?;
    runner.each(fold.iter(), |&row| rest[row] = 0.0)?;
    let total = runner.team.total(runner.add_up(rest.iter().copied())?)?;
    runner.runs(0..rest.len(), |run| rest[run].iter_mut().for_each(|weight| *weight /= total))?;
    Ok(rest)
}

/// Takes every solver to the end of its path.
fn finish(solvers: &mut [Solver], cells: usize, runner: &Runner) -> Result<()> {
    loop {
        let mut open: Vec<_> = solvers.iter_mut().filter(|solver| !solver.is_finished()).collect();
        match &mut open[..] {
            [] => return Ok(()),
            [only] => only.advance(runner)?,
            _ => runner.run_long(
                (100 * cells * open.len(), true),
                open.into_iter(),
                &|solver, runner| solver.advance(runner),
            )?,
        }
    }
}

/// Gives `score` the indices of each step, given the offset and the design's columns among `cols`.
fn each_step(
    (design, offset): (&dyn Design, &[f64]),
    (steps, cols): (&[Step], &[usize]),
    runner: &Runner,
    mut score: impl FnMut(&mut [&mut [f64]]) -> Result<f64>,
) -> Result<Vec<f64>> {
    let (rows, mut scores) = (design.shape()[0], Vec::new());
    let indices = steps.first().map_or(1, |step| step.constants.len());
    for steps in steps.chunks(((1 << 22) / (rows * indices).max(1)).clamp(1, 16)) {
        let mut values = Buffer::zeros(steps.len() * indices * rows)?;
        let (mut rest, count) = (&mut values[..], steps.len() * indices);
        let mut vectors: Vec<_> = (0..count).filter_map(|_| rest.split_off_mut(..rows)).collect();
        for vector in &mut vectors {
            runner.fill(&mut vector[..offset.len()], offset.iter().copied())?;
        }
        add_indices(design, steps, cols, &mut vectors, runner)?;
        for vectors in vectors.chunks_mut(indices) {
            scores.push(score(vectors)?);
        }
    }
    Ok(scores)
}

/// A fold's score at each step, given its rows and its share of the weight.
fn score_rows(
    task: &Task,
    (fold, size): (&[usize], f64),
    steps: &[Step],
    measure: Measure,
    runner: &Runner,
) -> Result<Vec<f64>> {
    let own = |values: &[f64], scale: f64| {
        runner.collect(fold[..values.len().min(fold.len())].iter().map(|&row| values[row] * scale))
    };
    let (y, weights, offset) =
        (own(&task.y, 1.0)?, own(&task.weights, size.recip())?, own(&task.offset, 1.0)?);
    let (classes, family) = (&task.sample.classes, task.family);
    let labels = if family == PathFamily::Binomial { &[1.0][..] } else { &classes.labels };
    let mut score = |indices: &mut [&mut [f64]]| match measure {
        Measure::Auc => auc(&y, indices[0], &weights, runner),
        _ if labels.is_empty() && measure == Measure::Deviance => Ok(2.0
            * RowLoss::new(family, classes, [&y, &weights]).evaluate(indices, &mut [], runner)?),
        _ => {
            to_means(family, indices, runner)?;
            let of_row = |(row, (&y, weight)): (usize, (&f64, &f64))| {
                let (mean, own) =
                    (|k: usize| indices[k][row], labels.iter().position(|label| *label == y));
                let chance = own.map_or_else(|| 1.0 - mean(0), mean);
                weight
                    * match (measure, family) {
                        (Measure::Deviance, _) => -2.0 * chance.clamp(CLIP, 1.0 - CLIP).ln(),
                        (Measure::SquaredError, PathFamily::Binomial) => {
                            2.0 * (y - mean(0)).powi(2)
                        }
                        (Measure::SquaredError, PathFamily::Multinomial) => (0..labels.len())
                            .map(|k| (f64::from(own == Some(k)) - mean(k)).powi(2))
                            .sum(),
                        (Measure::SquaredError, _) => (y - mean(0)).powi(2),
                        (_, PathFamily::Binomial) => f64::from(f64::from(mean(0) > 0.5) != y),
                        _ => f64::from(
                            (0..labels.len()).rev().max_by(|&a, &b| mean(a).total_cmp(&mean(b)))
                                != own,
                        ),
                    }
            };
            runner.add_up(y.iter().zip(weights.iter()).enumerate().map(of_row))
        }
    };
    let (cols, mut scores) = (support(steps), Vec::new());
    task.design.select(fold, &cols, runner, &mut |design| {
        scores = each_step((design, &offset), (steps, &cols), runner, &mut score)?;
        Ok(())
    })?;
    runner.team.summed(Ok(scores))
}

/// The same for a Cox model. A fold's deviance is what it adds to that of the other rows.
fn score_times(
    task: &Task,
    (fold, size): (&[usize], f64),
    steps: &[Step],
    measure: Measure,
    runner: &Runner,
) -> Result<Vec<f64>> {
    let (design, all) =
        ((&*task.design, &task.offset[..]), Vec::from_iter(0..task.design.shape()[1]));
    if measure == Measure::Deviance {
        let whole = task.cox_loss(&task.weights, runner)?;
        let losses = each_step(design, (steps, &all), runner, |indices| {
            whole.evaluate(indices, &mut [], runner)
        })?;
        return Ok(runner
            .team
            .summed(Ok(losses))?
            .iter()
            .zip(steps)
            .map(|(whole, step)| 2.0 * (whole - (1.0 - size) * step.loss) / size)
            .collect());
    }
    let mut weights = Buffer::zeros(task.weights.len())?;
    runner.each(fold.iter(), |&row| weights[row] = 1.0)?;
    let (sets, mut parts) = (task.cox_loss(&weights, runner)?.sets, Buffer::zeros(fold.len())?);
    each_step(design, (steps, &all), runner, |indices| {
        let comparison = Comparison::new(&sets, &[Vector::from(&*indices[0])], runner)?;
        let [concordant, tied, pairs] =
            runner.team.totals(comparison.as_events(&mut parts, runner)?)?;
        Ok((concordant + 0.5 * tied) / pairs)
    })
}

/// The mean of the folds' scores, weighted by their sizes, and its standard error.
fn summarise(measure: Measure, scores: &[(f64, Vec<f64>)]) -> Validation {
    let total: f64 = scores.iter().map(|(size, _)| size).sum();
    let average = |value: &dyn Fn(&[f64]) -> f64| {
        scores.iter().map(|(size, own)| size * value(own)).sum::<f64>() / total
    };
    let len = scores.iter().map(|(_, own)| own.len()).min().unwrap_or(0);
    let at = |k: usize| {
        let mean = average(&|own| own[k]);
        if mean.is_infinite() {
            return [mean; 2];
        }
        [mean, (average(&|own| (own[k] - mean).powi(2)) / (scores.len() - 1) as f64).sqrt()]
    };
    Validation { measure, folds: scores.len(), scores: (0..len).map(at).collect() }
}
