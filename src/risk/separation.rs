//! Finds the directions along which a partial likelihood rises for ever.
//!
//! A direction d *separates* if every event has the highest x'd of its risk set. In the limit along
//! it the rows with a lower x'd have no risk beside the event, so the likelihood is that of a model
//! with a stratum for each *level* of x'd.

use std::iter::repeat;

use std::ops::Range;

use super::partial::Partial;
use super::sets::{RiskSets, Stratum, Times};
use crate::buffer::Buffer;
use crate::data::Vector;
use crate::data::equation::Direction;
use crate::data::rows::Rows;
use crate::data::sample::Sample;
use crate::engine::newton::Newton;
use crate::engine::objective::{Objective, Order};
use crate::engine::pass::Pass;
use crate::engine::runner::Runner;
use crate::engine::scan::tally;
use crate::engine::separation::{BOUNDARY, part_in, tolerance};
use crate::engine::sort::{self, Item, sort};
use crate::error::Result;
use crate::math::gram::combine;
use crate::math::linear::add_scaled;
use crate::memory::grow;
use crate::options::Ties;

/// A Newton step moves the nearest rows that it separates apart by 1, and others by almost nothing.
const APART: f64 = 0.02;

/// Each row's level along each of some directions, and NaN for a row that is not used.
pub struct Levels(pub Vec<Buffer<f64>>);

impl Levels {
    /// x'd itself.
    pub fn raw(sample: &Sample, directions: &[Direction], runner: &Runner) -> Result<Self> {
        let along = |direction: &Direction| {
            let (mut sample, mut levels) = (sample.clone(), Buffer::zeros(sample.rows)?);
            sample.equations[0].basis.unsettle();
            let (sample, rows) = (&sample, Rows::all(sample.rows));
            let pass = Pass { sample, rows, equations: &[0], sums: 0, scratch: 1 };
            runner.write(&pass, ([&mut levels], 1), &|block, scratch, [out]| {
                combine(
                    &block.span,
                    block.frames[0].design(),
                    &direction.coefficients,
                    &mut scratch[0],
                );
                block.deliver(&scratch[0], out);
                Ok(())
            })?;
            Ok(levels)
        };
        directions.iter().map(along).collect::<Result<_>>().map(Self)
    }

    /// The same, made equal where no gap exceeds a direction's tolerance.
    pub fn new(sample: &Sample, directions: &[Direction], runner: &Runner) -> Result<Self> {
        let mut levels = Self::raw(sample, directions, runner)?;
        for (levels, direction) in levels.0.iter_mut().zip(directions) {
            let item = |(row, &level)| Item { key: sort::key(level), row: row as u32, tag: 0 };
            let mut items = runner.collect(levels.iter().enumerate().map(item))?;
            sort(&mut items, &mut runner.scattered(levels.len())?, runner)?;
            let near =
                |a: &Item, b: &Item| sort::value(b.key) - sort::value(a.key) <= direction.tolerance;
            let firsts = items.chunk_by(near).flat_map(|run| run.iter().zip(repeat(run[0].key)));
            runner.each(firsts, |(item, first)| levels[item.row as usize] = sort::value(first))?;
        }
        Ok(levels)
    }

    /// The caller's strata, if any, then the levels.
    pub fn labels<'a>(&'a self, sample: &Sample<'a>) -> Vec<Vector<'a>> {
        let levels = self.0.iter().map(|levels| Vector::from(&levels[..]));
        sample.data.strata.iter().cloned().chain(levels).collect()
    }

    /// The risk sets of the limit.
    pub fn risk_sets(&self, sample: &Sample, runner: &Runner) -> Result<RiskSets> {
        RiskSets::new(sample, &self.labels(sample), Times::OfEvents, runner)
    }

    /// Scales the weights of a counted sample as a fit does: on the rows that are not set aside.
    pub fn scale_weights(&self, sample: &mut Sample, runner: &Runner) -> Result<()> {
        if self.0.is_empty() || !sample.scales_weights() {
            return Ok(());
        }
        let mut aside = Vec::new();
        grow(&mut aside, sample.rows, false)?;
        self.risk_sets(sample, runner)?.mark_parted(sample.data.strata.as_ref(), &mut aside);
        let mut rest = Sample { aside: Some(&aside), normalised: false, ..sample.clone() };
        tally(&mut rest, runner)?;
        sample.weight_scale = rest.weight_scale;
        tally(sample, runner)
    }
}

impl RiskSets {
    /// The strata of the limit that make up each of the caller's, and its label or NaN.
    pub fn families<'a>(
        &'a self,
        labels: Option<&'a Vector>,
    ) -> impl Iterator<Item = (f64, Range<usize>)> + 'a {
        let label = move |own: &Stratum| labels.map(|labels| labels.get(self.member(own)));
        self.strata.chunk_by(move |a, b| label(a) == label(b)).scan(0, move |start, strata| {
            *start += strata.len();
            Some((label(&strata[0]).unwrap_or(f64::NAN), *start - strata.len()..*start))
        })
    }

    /// The strata that the levels have parted from their family, and that compare no rows.
    fn parted<'a>(&'a self, labels: Option<&'a Vector>) -> impl Iterator<Item = &'a Stratum> {
        let is_one_row = |places: Range<usize>| {
            places.len() == 1 && (!self.repeated || self.weight(places.start) == 1.0)
        };
        let split = self.families(labels).filter(|(_, strata)| strata.len() > 1);
        let strata = split.flat_map(|(_, strata)| &self.strata[strata]);
        strata.filter(move |own| own.steps().is_empty() || is_one_row(own.places()))
    }

    /// Marks their rows, and says whether there were any.
    pub fn mark_parted(&self, labels: Option<&Vector>, aside: &mut [bool]) -> bool {
        let rows = self.parted(labels).flat_map(|own| &self.rows[own.places()]);
        rows.for_each(|&row| aside[row as usize] = true);
        self.parted(labels).next().is_some()
    }

    /// What they add to the log-likelihood, with the weights multiplied by `scale`: an event of weight
    /// w adds −w·ln w, whatever the coefficients.
    pub fn parted_loglik(&self, labels: Option<&Vector>, scale: f64) -> f64 {
        let steps = self.parted(labels).flat_map(|own| &self.steps[own.steps()]);
        steps.map(|step| -scale * step.deaths * (scale * step.deaths).ln()).sum()
    }

    /// Whether any event has another row at risk beside it.
    pub fn compares(&self) -> bool {
        let is_idle = |k: usize, place: usize| self.exit(place) == k;
        self.steps.iter().enumerate().any(|(k, step)| {
            !step.is_fresh() || step.joining().filter(|&place| !is_idle(k, place)).count() > 1
        })
    }

    /// Whether no place has a value above that of an event at which it is at risk.
    fn is_led_by_events(&self, value: impl Fn(usize) -> f64, tolerance: f64) -> Result<bool> {
        // The steps since the last fresh one whose lowest event is below those of all later times.
        let mut lows = Buffer::<u32>::zeros(self.steps.len())?;
        let (mut lowest, mut len) = (Buffer::<f64>::zeros(self.steps.len())?, 0);
        for (k, step) in self.steps.iter().enumerate().rev() {
            lowest[k] = step.events().map(&value).fold(f64::INFINITY, f64::min);
            len = lows[..len].partition_point(|&low| lowest[low as usize] < lowest[k]) + 1;
            lows[len - 1] = k as u32;
            for place in step.joining() {
                let first = lows[..len].partition_point(|&low| low as usize >= self.exit(place));
                if first < len && value(place) > lowest[lows[first] as usize] + tolerance {
                    return Ok(false);
                }
            }
            len = if step.is_fresh() { 0 } else { len };
        }
        Ok(true)
    }
}

impl Partial<'_> {
    /// A direction that separates, if the last step of a climb suggests one that does. The risk sets
    /// are already those of the `known` directions.
    pub fn separating(&self, newton: &Newton, known: &[Direction]) -> Result<Option<Direction>> {
        // Each true direction leaves a column redundant.
        if known.len() >= self.x.sample.equations[0].basis.terms() {
            return Ok(None);
        }
        let step = newton.step(None).change;
        let coefficients = self.x.sample.equations[0].basis.to_standardised(&step);
        let mut guess = Direction { coefficients, tolerance: APART };
        // A row whose margin is too thin for the step to show tilts the guess. Finer levels part it.
        for coarseness in [30.0, 3.0, 1.0, 0.0] {
            let free = self.free_of(&[known, &[guess]].concat())?;
            if free.is_empty() {
                break;
            }
            let guesses = [&step, &newton.theta].map(|target| part_in(&free, target));
            guess = self.direction(&guesses[0]);
            guess.tolerance *= coarseness;
            if let found @ Some(_) = self.verified(free, guesses)? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// The directions that change nothing within the levels of some others.
    fn free_of(&self, directions: &[Direction]) -> Result<Vec<(usize, Vec<f64>)>> {
        let (sample, runner) = (self.x.sample, self.runner);
        let sets = Levels::new(sample, directions, runner)?.risk_sets(sample, runner)?;
        let limit = Partial::new(sample, &sets, Ties::Breslow, runner)?;
        Ok(limit.null_space(&limit.evaluate(&vec![0.0; self.x.width], Order::Hessian)?.information))
    }

    /// The sum of the `free` directions that separate, or else the first of the `guesses` that does.
    fn verified(
        &self,
        free: Vec<(usize, Vec<f64>)>,
        guesses: [Vec<f64>; 2],
    ) -> Result<Option<Direction>> {
        let (mut values, mut total) =
            (Buffer::zeros(self.sets.rows.len())?, vec![0.0; self.x.width]);
        let simple = free.len();
        for (number, candidate) in free.into_iter().map(|(_, null)| null).chain(guesses).enumerate()
        {
            let tolerance = self.direction(&candidate).tolerance;
            if tolerance == 0.0 || (number >= simple && total.iter().any(|own| *own != 0.0)) {
                continue;
            }
            self.combine(&candidate, &mut values)?;
            let leads = |sign: f64| -> Result<bool> {
                let is_led = self.sets.is_led_by_events(|place| sign * values[place], tolerance)?;
                Ok(!self.runner.team.any(!is_led)?)
            };
            // One that leads both ways parts no rows.
            let sign = f64::from(leads(1.0)?) - f64::from(leads(-1.0)?);
            add_scaled(&mut total, sign * BOUNDARY / tolerance, &candidate);
        }
        Ok(total.iter().any(|own| *own != 0.0).then(|| self.direction(&total)))
    }

    /// A working direction on the standardised terms, without the parts that are only rounding.
    fn direction(&self, working: &[f64]) -> Direction {
        let equation = &self.x.sample.equations[0];
        let (basis, tolerance) = (&equation.basis, tolerance(equation, working, BOUNDARY));
        let mut coefficients = basis.to_standardised(working);
        for (term, own) in coefficients.iter_mut().enumerate() {
            *own = if own.abs() * basis.size(term) > 1e-3 * tolerance { *own } else { 0.0 };
        }
        Direction { coefficients, tolerance }
    }
}
