//! A caller's own likelihood: any sum over rows that a callback computes.
//!
//! Once the maximum is found, the rows' scores stand in for regressors, so every covariance is the
//! one that the other models use.

mod differences;

pub use differences::{Custom, RowCallback};

use self::differences::{Differences, RIDGE};
use super::shared::estimator::{CLIMBED, USUAL, estimate, refuse};
use crate::buffer::Buffer;
use crate::data::block::Block;
use crate::data::equation::{Equation, Response, Shape};
use crate::data::rows::Rows;
use crate::data::sample::Sample;
use crate::data::{Data, Matrix, Vector};
use crate::engine::likelihood::Likelihood;
use crate::engine::maximise::{Maximum, stop};
use crate::engine::model::{Model, Terms};
use crate::engine::newton::{Ending, Newton, Stop};
use crate::engine::objective::{Objective, Order};
use crate::engine::pass::Pass;
use crate::engine::runner::Runner;
use crate::engine::team::together;
use crate::error::{ErrorKind, Result, error};
use crate::fit::{Family, Fit};
use crate::math::column::{Column, for_rows};
use crate::math::ldl::Ldl;
use crate::math::linear::add_scaled;
use crate::memory::zeros;
use crate::options::{Covariance, Options, Stage};
use crate::text::{exact, list, significant};

pub(super) static CUSTOM: Family = Family {
    key: "mle",
    title: "Maximum likelihood",
    equations: &[Shape::on_x(Response::Other)],
    model: |_| Box::new(GivenScores),
    ..USUAL
};

/// The most parameters. A Hessian of this many takes half a million calls without scores.
const MOST_PARAMETERS: usize = 500;

/// How many times a climb that fails is begun again from better start values.
const FRESH_STARTS: usize = 4;

/// Maximises a caller's likelihood from `start`. `data` holds only weights and clusters, if any.
pub fn mle(custom: Custom, start: &Vector, data: &Data, options: &Options) -> Result<Fit> {
    together(options.processes, || fit(custom, start, data, options))
}

fn fit(custom: Custom, start: &Vector, data: &Data, options: &Options) -> Result<Fit> {
    refuse(&CUSTOM, "intercept", options.no_intercept)?;
    refuse(&CUSTOM, "offset", data.offset.is_some())?;
    refuse(&CUSTOM, "start", options.start.is_some())?;
    let (rows, y) = (custom.rows, Vector::strided(&[0.0], custom.rows, 0)?);
    let data =
        Data { y: Some(y), x: Some(Matrix::strided(&[], [rows, 0], [0, 0])?), ..data.clone() };
    estimate(&CUSTOM, (&data, options), CLIMBED, |sample, runner| {
        let (names, weights) = (names(custom, start)?, weights(&sample, runner)?);
        let start: Vec<_> = start.iter().collect();
        let has_scores = &custom.has_scores;
        runner.team.agree(&[
            ("`start`", &start),
            ("`names`", &names),
            ("`has_scores`", has_scores),
        ])?;
        let objective = Differences::new(custom, &weights, &start, runner)?;
        if let Some((row, value)) = objective
            .values(&start)?
            .iter()
            .copied()
            .enumerate()
            .find(|(_, value)| !value.is_finite())
        {
            return Err(error!(
                Data,
                "at the start values the log-likelihood of row {} (counting from 1) is {value}; \
                 start elsewhere, or give a row that is missing a weight of 0",
                row + 1
            ));
        }
        if custom.has_scores {
            objective.scores(&start, true)?;
        }
        runner.enter(Stage::Maximising);
        let stop = stop(&Likelihood::new(&sample, &GivenScores, runner));
        let (mut objective, mut start) = (objective, start);
        let mut outcome = climb(&objective, start.clone(), stop, &names);
        for _ in (0..FRESH_STARTS).filter(|_| options.max_iterations.is_none()) {
            if !outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotConverged) {
                break;
            }
            improve_each(&objective, &mut start)?;
            objective = Differences::new(custom, &weights, &start, runner)?;
            outcome = climb(&objective, start.clone(), stop, &names);
        }
        let maximum = outcome?;

        let needs_scores = Covariance::choose(options, &data)? != Covariance::Observed;
        let scores = if needs_scores {
            objective.scores(&maximum.theta, false)?
        } else {
            Buffer::zeros(names.len())?
        };
        let stride = if needs_scores { names.len() as isize } else { 0 };
        let x = Matrix::strided(&scores, [rows, names.len()], [stride, 1])?
            .named(names.iter().map(String::as_str).collect())?;
        let data = Data { x: Some(x), ..data.clone() };
        let mut equation = Equation::new(&data, CUSTOM.equations[0], false)?;
        equation.regression.weight = sample.tally.weight();
        let sample = Sample { data: &data, equations: vec![equation], ..sample };
        let mut fit = Fit::of_maximum(
            &CUSTOM,
            &Likelihood::new(&sample, &GivenScores, runner),
            &maximum,
            None,
        )?;
        fit.tests.clear();
        Ok(fit)
    })
}

fn names(custom: Custom, start: &Vector) -> Result<Vec<String>> {
    let len = start.len();
    if len > MOST_PARAMETERS {
        return Err(error!(
            TooLarge,
            "{len} parameters are more than the limit of {MOST_PARAMETERS}"
        ));
    }
    if len == 0 || custom.names.is_some_and(|names| names.len() != len) {
        return Err(error!(
            Argument,
            "`start` needs one value for each parameter and each name, and has {len}"
        ));
    }
    if let Some(k) = start.iter().position(|value| !value.is_finite()) {
        return Err(error!(
            Argument,
            "start value {} (counting from 1) is {}",
            k + 1,
            exact(start.get(k))
        ));
    }
    Ok((0..len)
        .map(|k| custom.names.map_or_else(|| format!("theta{}", k + 1), |names| names[k].into()))
        .collect())
}

/// The weight of each row, as the sample scales it, and 0 where the row is dropped.
fn weights(sample: &Sample, runner: &Runner) -> Result<Vec<f64>> {
    let mut weights = zeros(sample.rows)?;
    let pass = Pass { sample, rows: Rows::all(sample.rows), equations: &[], sums: 0, scratch: 0 };
    runner.write(&pass, ([&mut weights[..]], 1), &|block, _, [out]| {
        out.copy_from_slice(&block.roles.weight[..out.len()]);
        Ok(())
    })?;
    Ok(weights)
}

/// Moves each parameter in turn, by strides that double while they help. Newton's steps can lead to
/// an edge of the likelihood's range that is far from the maximum, and then point only outwards.
fn improve_each(objective: &Differences, theta: &mut [f64]) -> Result<()> {
    let mut height = objective.loglik(theta)?;
    for j in (0..theta.len()).cycle().take(2 * theta.len()) {
        for sign in [1.0, -1.0] {
            let mut stride = sign * 0.01 * if theta[j] == 0.0 { 1.0 } else { theta[j].abs() };
            for _ in 0..40 {
                let before = theta[j];
                theta[j] += stride;
                let loglik = objective.loglik(theta)?;
                if !(loglik.is_finite() && loglik > height) {
                    theta[j] = before;
                    break;
                }
                (height, stride) = (loglik, 2.0 * stride);
            }
        }
    }
    Ok(())
}

fn climb(
    objective: &Differences,
    start: Vec<f64>,
    stop: Stop,
    names: &[String],
) -> Result<Maximum> {
    let mut newton = Newton::at(objective, start)?;
    if stop.iterations == 0 {
        let Newton { theta, sums, .. } = newton;
        return Ok(Maximum {
            theta,
            sums,
            iterations: 0,
            flat: Vec::new(),
            limit: None,
            converged: false,
        });
    }
    let (before, ending) = (newton.theta.clone(), newton.climb(stop)?);
    let (len, distance) = (names.len(), newton.step(None).decrement);
    let at = |j: usize| format!("{} = {}", list(&[&names[j]]), significant(newton.theta[j], 6));
    let levels_off = |j: usize| {
        error!(
            NoMaximum,
            "the likelihood levels off without a maximum, at {}; no finite estimate may exist",
            at(j)
        )
    };
    let travel = |j: &usize| (newton.theta[*j] - before[*j]).abs() / (1.0 + before[*j].abs());
    let furthest = (0..len).max_by(|a, b| travel(a).total_cmp(&travel(b))).unwrap_or(0);
    if newton.sums.loglik.is_nan() {
        return Err(error!(
            Data,
            "the likelihood has no finite derivatives at the start values; start inside its range"
        ));
    }
    if newton.sums.loglik.abs() < 1e-9 && ending != Ending::Converged {
        return Err(levels_off(furthest));
    }
    match ridge(objective, &newton)? {
        Some((j, true)) if distance < 1e-3 => {
            return Err(error!(
                NotIdentified,
                "with the parameters before it, the likelihood is flat along {}, so no single \
                 maximum exists",
                at(j)
            ));
        }
        // Rounding in a large likelihood can keep its Hessian from settling, even at the top.
        None if distance < 1e-4 || ending == Ending::Converged => {
            let maximum = Maximum::reached(newton.clone());
            let sums = objective.evaluate(&maximum.theta, Order::Hessian)?;
            let maximum = if sums.loglik.is_nan() { maximum } else { Maximum { sums, ..maximum } };
            return level_side(objective, &maximum)?.map_or(Ok(maximum), |j| Err(levels_off(j)));
        }
        _ => {}
    }
    Err(error!(
        NotConverged,
        "no convergence after {} iterations, at {}; try other start values{}, and if the search \
         runs into an edge of a parameter's range, transform that parameter",
        newton.iterations,
        at(furthest),
        if ending == Ending::Exhausted { " or more `max_iterations`" } else { "" }
    ))
}

/// The first parameter that adds no curvature to those before it, and whether the likelihood stays
/// level when it moves and they follow.
fn ridge(objective: &Differences, newton: &Newton) -> Result<Option<(usize, bool)>> {
    let (mut factor, len) = (Ldl::default(), newton.theta.len());
    for (j, row) in newton.sums.information.chunks(len).enumerate() {
        if factor.push(row) <= 30.0 * RIDGE * row[j].abs() {
            let (mut theta, step) = (newton.theta.clone(), 1e-2 * (1.0 + newton.theta[j].abs()));
            add_scaled(&mut theta, -step, &factor.regression(j));
            theta[j] += step;
            let change = objective.loglik(&theta)? - newton.sums.loglik;
            return Ok(Some((j, change.abs() < 1e-6)));
        }
    }
    Ok(None)
}

/// A parameter on one side of which the likelihood does not fall. One standard error from a true
/// maximum it has fallen by about a half.
fn level_side(objective: &Differences, maximum: &Maximum) -> Result<Option<usize>> {
    let covariance = maximum.covariance();
    for (j, column) in covariance.as_slice().chunks(maximum.theta.len()).enumerate() {
        for sign in [-1.0, 1.0] {
            let mut theta = maximum.theta.clone();
            add_scaled(&mut theta, sign / column[j].sqrt(), column);
            let is_level = || Ok((objective.loglik(&theta)? - maximum.sums.loglik).abs() < 1e-3);
            if !column[j].is_normal() || is_level()? {
                return Ok(Some(j));
            }
        }
    }
    Ok(None)
}

/// A model whose columns are its scores.
struct GivenScores;

impl Model for GivenScores {
    fn terms(&self, block: &Block, _: &[Column], _: &[f64], out: &mut Terms) {
        for_rows!(block.span, i => out.set(i, i.splat(0.0), [i.splat(1.0)], [i.splat(0.0)]));
    }
}
