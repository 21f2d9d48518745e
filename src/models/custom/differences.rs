//! A caller's likelihood as an objective, with the derivatives that it lacks taken by differences.
//!
//! Differences are of fourth order, along directions that the last Hessian made uncorrelated, so
//! neither the parameters' units nor their correlation costs digits. Each direction's length is set
//! by how much it bends the rows that it touches, and shrinks where the likelihood is not finite.

use std::cell::RefCell;

use nalgebra::{DMatrix, DVector};

use crate::buffer::Buffer;
use crate::engine::objective::{Objective, Order, Sums};
use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::math::ldl::Ldl;
use crate::math::linear::{add_scaled, dot, symmetric};
use crate::memory::reserve;

/// Writes each row's log-likelihood at some parameters and, if asked, its scores one row after
/// another. It returns `false` if it fails.
pub type RowCallback<'a> = &'a dyn Fn(&[f64], &mut [f64], Option<&mut [f64]>) -> bool;

/// A likelihood that the caller computes.
#[derive(Clone, Copy)]
pub struct Custom<'a> {
    /// The number of rows.
    pub rows: usize,
    /// The function.
    pub callback: RowCallback<'a>,
    /// Whether it can write scores.
    pub has_scores: bool,
    /// One name for each parameter, if not theta1, theta2 and so on.
    pub names: Option<&'a [&'a str]>,
}

/// A step should bend a row's log-likelihood of size 1 by this much. Rounding and the error of the
/// rule then each cost about 1e-10 of a second derivative.
const BEND: f64 = 5e-6;

/// The share that is added to the diagonal, so that rounding cannot send a step along a ridge.
pub const RIDGE: f64 = 1e-14;

/// See the module.
pub struct Differences<'a> {
    custom: Custom<'a>,
    /// Each row's weight. A row with none may hold anything.
    weights: &'a [f64],
    /// The rows of all the processes, and their weight.
    totals: [f64; 2],
    runner: &'a Runner<'a>,
    /// One direction in each column, of an upper triangle.
    directions: RefCell<DMatrix<f64>>,
    /// How many times longer a direction may become in one evaluation.
    reach: std::cell::Cell<f64>,
}

/// The rows' log-likelihoods at one and two steps along a direction: −2, −1, +1, +2.
type Line = [Buffer<f64>; 4];
const STEPS: [f64; 4] = [-2.0, -1.0, 1.0, 2.0];
const FIRST: [f64; 4] = [1.0 / 12.0, -8.0 / 12.0, 8.0 / 12.0, -1.0 / 12.0];
const SECOND: [f64; 4] = [-1.0 / 12.0, 16.0 / 12.0, 16.0 / 12.0, -1.0 / 12.0];

impl<'a> Differences<'a> {
    /// The objective, with first steps that suit parameters of the size of `start`.
    pub fn new(
        custom: Custom<'a>,
        weights: &'a [f64],
        start: &[f64],
        runner: &'a Runner<'a>,
    ) -> Result<Self> {
        let steps = start.iter().map(|value| 1e-3 * if *value == 0.0 { 1.0 } else { value.abs() });
        let directions = DMatrix::from_diagonal(&DVector::from_iterator(start.len(), steps));
        let totals = runner.team.totals([weights.len() as f64, weights.iter().sum()])?;
        let (directions, reach) = (RefCell::new(directions), 1e20.into());
        Ok(Self { custom, weights, totals, runner, directions, reach })
    }

    /// NaNs for the caller to fill. They come from the heap, which gives the same memory to each of
    /// many calls, where a mapping would be cleared afresh.
    fn blank(&self, len: usize) -> Result<Buffer<f64>> {
        let mut values = Vec::new();
        reserve(&mut values, len)?;
        self.runner.runs(0..len, |run| values.resize(run.end, f64::NAN))?;
        Ok(Buffer::Heap(values))
    }

    fn call(&self, theta: &[f64], scores: Option<&mut [f64]>) -> Result<Buffer<f64>> {
        let mut values = self.blank(self.custom.rows)?;
        self.runner.run(0, 0..0, &|_| Ok(()))?;
        if !(self.custom.callback)(theta, &mut values, scores) {
            return Err(error!(Callback, "the likelihood's callback reported a failure"));
        }
        self.runner.runs(0..values.len(), |run| {
            let rows = values[run.clone()].iter_mut().zip(&self.weights[run]);
            rows.for_each(|(value, weight)| *value = if *weight == 0.0 { 0.0 } else { *value });
        })?;
        Ok(values)
    }

    /// Each row's log-likelihood, and 0 where it has no weight.
    pub fn values(&self, theta: &[f64]) -> Result<Buffer<f64>> {
        self.call(theta, None)
    }

    /// The weighted sum of such values.
    fn weighted(&self, values: &[f64]) -> Result<f64> {
        self.runner.team.total(dot(values, self.weights))
    }

    /// The log-likelihood.
    pub fn loglik(&self, theta: &[f64]) -> Result<f64> {
        self.weighted(&self.values(theta)?)
    }

    fn given_scores(&self, theta: &[f64]) -> Result<Buffer<f64>> {
        let mut scores = self.blank(self.custom.rows.saturating_mul(theta.len()))?;
        self.call(theta, Some(&mut scores))?;
        Ok(scores)
    }

    fn total(&self, scores: &[f64], len: usize) -> Result<DVector<f64>> {
        let mut total = vec![0.0; len];
        let rows = scores.chunks(len).zip(self.weights).filter(|(_, weight)| **weight > 0.0);
        self.runner.each(rows, |(row, &weight)| add_scaled(&mut total, weight, row))?;
        self.runner.team.sum(&mut total).map(|()| total.into())
    }

    /// The weighted sum of a rule over a line, each row measured from its `centre`.
    fn rule(&self, rule: [f64; 4], line: &Line, centre: &[f64]) -> Result<f64> {
        let line = slices(line);
        let row = |(i, weight): (usize, &f64)| {
            weight * (0..4).map(|k| rule[k] * (line[k][i] - centre[i])).sum::<f64>()
        };
        self.runner.team.total(self.runner.add_up(self.weights.iter().enumerate().map(row))?)
    }

    fn line(&self, theta: &[f64], direction: &[f64]) -> Result<Line> {
        let [a, b, c, d] = STEPS.map(|step| self.values(&moved(theta, step, direction)));
        Ok([a?, b?, c?, d?])
    }

    /// Sets the length of a direction, and returns the line along it.
    fn calibrate(&self, theta: &[f64], centre: &[f64], direction: &mut [f64]) -> Result<Line> {
        let team = &self.runner.team;
        let size = team.total(self.runner.add_up(centre.iter().map(|value| value.abs()))?)?
            / self.totals[0];
        let (wanted, mut room) =
            ((BEND * size.max(1e-3).cbrt()).max(1e-11 * size), self.reach.get());
        let mut line = self.line(theta, direction)?;
        for _ in 0..60 {
            let [first, second, third, last] = slices(&line);
            let sums = self.runner.fold(0..centre.len(), [0.0; 3], |[sum, squares, lost], i| {
                let bend = (first[i] + last[i] - 2.0 * centre[i]).abs() / 4.0;
                let is_lost = !(second[i].is_finite() && third[i].is_finite());
                [sum + bend, squares + bend * bend, lost + f64::from(is_lost)]
            })?;
            let [sum, squares, lost] = team.totals(sums)?;
            let is_finite = squares.is_finite() && lost == 0.0;
            let bend = if sum > 0.0 { squares / sum } else { 0.0 };
            let factor =
                if is_finite { (wanted / bend).sqrt().clamp(1e-3, 100.0).min(room) } else { 0.03 };
            if (0.4..2.5).contains(&factor) {
                break;
            }
            // After meeting an edge of the likelihood, a step does not grow back to it.
            room = if is_finite { room / factor.max(1.0) } else { 1.0 };
            direction.iter_mut().for_each(|value| *value *= factor);
            line = self.line(theta, direction)?;
        }
        Ok(line)
    }

    /// The gradient, and if `wanted` the information, along the directions.
    fn along(
        &self,
        theta: &[f64],
        centre: &[f64],
        wanted: bool,
    ) -> Result<(DVector<f64>, DMatrix<f64>)> {
        let (len, mut directions) = (theta.len(), self.directions.borrow_mut());
        let (mut gradient, mut information) = (DVector::zeros(len), DMatrix::zeros(len, len));
        for (j, direction) in directions.as_mut_slice().chunks_mut(len).enumerate() {
            let line = self.calibrate(theta, centre, direction)?;
            gradient[j] = self.rule(FIRST, &line, centre)?;
            information[(j, j)] = -self.rule(SECOND, &line, centre)?;
        }
        self.reach.set(1e3);
        for j in (0..len).filter(|_| wanted) {
            if self.custom.has_scores {
                let mut change = DVector::zeros(len);
                for (step, share) in STEPS.into_iter().zip(FIRST) {
                    let point = moved(theta, step, directions.column(j).as_slice());
                    change -= self.total(&self.given_scores(&point)?, len)? * share;
                }
                information.set_column(j, &directions.tr_mul(&change));
                continue;
            }
            for k in 0..j {
                // Half of each, so that the points lie between those that are known to be finite.
                let between = (directions.column(j) + directions.column(k)) * 0.5;
                let bend = -self.rule(SECOND, &self.line(theta, between.as_slice())?, centre)?;
                information[(j, k)] =
                    2.0 * bend - 0.5 * (information[(j, j)] + information[(k, k)]);
            }
        }
        Ok((gradient, symmetric(information)))
    }

    /// Makes the directions uncorrelated under an information along them. Returns whether they
    /// were so nearly enough for that information to be accurate.
    fn decorrelate(&self, information: &DMatrix<f64>) -> bool {
        let (len, mut directions) = (information.nrows(), self.directions.borrow_mut());
        let (before, mut factor, mut accurate) = (directions.clone(), Ldl::default(), true);
        for (j, column) in information.as_slice().chunks(len).enumerate() {
            let pivot = factor.push(column);
            let share = (pivot / column[j]).abs();
            if !share.is_normal() {
                factor.skip();
                continue;
            }
            let regression = DVector::from_vec(factor.regression(j));
            let own = before.column(j) - before.columns(0, j) * regression;
            directions.set_column(j, &(own / share.sqrt().clamp(1e-4, 1e4)));
            accurate &= (0.05..20.0).contains(&share);
            if pivot < 1e-9 * column[j].abs() {
                factor.skip();
            }
        }
        accurate
    }

    /// The inverse of the directions, which turns derivatives along them into natural ones.
    fn inverse(&self, len: usize) -> DMatrix<f64> {
        let inverse = self.directions.borrow().solve_upper_triangular(&DMatrix::identity(len, len));
        inverse.unwrap_or_else(|| DMatrix::from_element(len, len, f64::NAN))
    }

    /// Each row's scores, one row after another. If the caller gives them, they are `checked`.
    pub fn scores(&self, theta: &[f64], checked: bool) -> Result<Buffer<f64>> {
        let (len, centre) = (theta.len(), self.values(theta)?);
        let mut scores = Buffer::zeros(self.custom.rows.saturating_mul(len))?;
        if checked || !self.custom.has_scores {
            for (j, direction) in
                self.directions.borrow_mut().as_mut_slice().chunks_mut(len).enumerate()
            {
                let line = self.calibrate(theta, &centre, direction)?;
                let (line, centre) = (slices(&line), &centre[..]);
                self.runner.each(scores.chunks_mut(len).enumerate(), |(i, row)| {
                    row[j] = (0..4).map(|k| FIRST[k] * (line[k][i] - centre[i])).sum();
                })?;
            }
        }
        if self.custom.has_scores {
            let given = self.given_scores(theta)?;
            return if checked {
                self.check(&given, &scores, len).map(|()| given)
            } else {
                Ok(given)
            };
        }
        let inverse = self.inverse(len);
        for (i, row) in scores.chunks_mut(len).enumerate() {
            self.runner.cover(i * len..(i + 1) * len)?;
            let natural = inverse.tr_mul(&DVector::from_column_slice(row));
            row.copy_from_slice(natural.as_slice());
        }
        Ok(scores)
    }

    /// Refuses scores that are not the derivatives `along` the directions.
    fn check(&self, given: &[f64], along: &[f64], len: usize) -> Result<()> {
        for (j, direction) in self.directions.borrow().as_slice().chunks(len).enumerate() {
            let rows = given
                .chunks(len)
                .zip(along.chunks(len))
                .zip(self.weights)
                .filter(|(_, weight)| **weight > 0.0);
            let pairs = rows.map(|((given, along), _)| (dot(given, direction), along[j]));
            let (gap, size) =
                self.runner.fold(pairs, (0.0, 0.0), |(gap, size), (given, own)| {
                    (gap + (given - own).abs(), size + own.abs())
                })?;
            let [gap, size] = self.runner.team.totals([gap, size])?;
            if gap.is_nan() || gap > 1e-2 * size + 1e-9 * BEND {
                return Err(error!(
                    Callback,
                    "the scores of parameter {} (counting from 1) are not the derivatives of the \
                     rows' log-likelihoods; mend them, or leave them to mills",
                    j + 1
                ));
            }
        }
        Ok(())
    }
}

fn slices(line: &Line) -> [&[f64]; 4] {
    line.each_ref().map(|own| &own[..])
}

fn moved(theta: &[f64], step: f64, direction: &[f64]) -> Vec<f64> {
    let mut moved = theta.to_vec();
    add_scaled(&mut moved, step, direction);
    moved
}

impl Objective for Differences<'_> {
    fn evaluate(&self, theta: &[f64], order: Order) -> Result<Sums> {
        let (len, centre, wanted) = (theta.len(), self.values(theta)?, order == Order::Hessian);
        let loglik = self.weighted(&centre)?;
        let (mut gradient, mut information) = (DVector::zeros(len), DMatrix::zeros(len, len));
        for _ in (0..3).filter(|_| loglik.is_finite() && (wanted || !self.custom.has_scores)) {
            let (slopes, bends) = self.along(theta, &centre, wanted)?;
            let inverse = self.inverse(len);
            (gradient, information) = (inverse.tr_mul(&slopes), inverse.tr_mul(&bends) * &inverse);
            if !wanted || self.decorrelate(&bends) {
                break;
            }
        }
        if self.custom.has_scores && loglik.is_finite() {
            gradient = self.total(&self.given_scores(theta)?, len)?;
        }
        information.set_diagonal(&(information.diagonal() * (1.0 + RIDGE)));
        // A point that has no derivatives is as bad as one that has no value.
        let is_finite = loglik.is_finite()
            && gradient.iter().chain(&information).all(|value| value.is_finite());
        let loglik = if is_finite { loglik } else { f64::NAN };
        self.runner.reached(loglik);
        Ok(Sums {
            loglik,
            gradient: gradient.data.into(),
            information: symmetric(information).data.into(),
        })
    }

    /// Nothing is known of it, so a climb must see the Hessian settle, as it never does on a slope
    /// that only levels off.
    fn flatness(&self, _: &[f64], _: &[f64]) -> f64 {
        1e-30
    }

    fn observations(&self) -> f64 {
        self.totals[1]
    }
}
