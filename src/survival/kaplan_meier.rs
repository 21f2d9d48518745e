//! Kaplan and Meier's survival curve, and Nelson and Aalen's cumulative hazard.
//!
//! With d events among the n at risk, a time multiplies the first by 1 − d/n and adds d/n to the
//! second. It adds d/(n(n − d)) to the variance of ln S, by Greenwood's formula, and d/n² to that of
//! the hazard. Weights that are not counts call for the sum of each row's squared influence.

use super::curves::{Curve, Curves, Point, is_after};
use super::groups::by_groups;
use crate::buffer::Buffer;
use crate::data::{Data, Vector};
use crate::engine::runner::Runner;
use crate::error::Result;
use crate::memory::zeros;
use crate::options::{Group, Options, USUAL_LEVEL, inapplicable};
use crate::report::Table;
use crate::risk::sets::{RiskSets, Step, Stratum, Times};
use crate::risk::sums::Row;

/// The curves of each group, at every time at which a row ends, or at the option `horizons`.
pub fn kaplan_meier(data: &Data, groups: Option<&Vector>, options: &Options) -> Result<Table> {
    tabulate((data, groups), None, options)
}

/// The time by which a share `probability` of each group has had the event, and its interval.
pub fn kaplan_meier_quantiles(
    data: &Data,
    groups: Option<&Vector>,
    probability: f64,
    options: &Options,
) -> Result<Table> {
    tabulate((data, groups), Some(probability), options)
}

fn tabulate(
    rows @ (data, groups): (&Data, Option<&Vector>),
    probability: Option<f64>,
    options: &Options,
) -> Result<Table> {
    let honoured = [Group::Level, Group::Band, Group::Horizons];
    let honoured = &honoured[..if probability.is_some() { 2 } else { 3 }];
    by_groups("kaplan_meier", rows, (options, honoured), |sample, runner| {
        if data.strata.is_some() {
            return Err(inapplicable("strata"));
        }
        let labels = Vec::from_iter(groups.cloned());
        let sets = RiskSets::new(sample, &labels, Times::All, runner)?;
        let (estimates, mut curves) =
            (Estimates::new(&sets, runner)?, Curves::new(probability, options, USUAL_LEVEL)?);
        curves
            .reserve(sets.strata.iter().map(|own| curves.rows_for(own.steps().len())).sum(), 3)?;
        for (number, stratum) in sets.strata.iter().enumerate() {
            runner.poll()?;
            let step = |k: usize| stratum.steps().end - 1 - k;
            let curve = Curve::Steps {
                len: stratum.steps().len(),
                time: &|k| sets.steps[step(k)].time,
                point: &|k| estimates.point(step(k)),
                end: stratum.end,
                tolerance: sets.tolerance,
            };
            let counts = curves
                .horizons
                .map(|own| counts_at(own, (&sets, stratum), data, runner))
                .transpose()?;
            let counts = |k: usize| match &counts {
                Some(counts) => [counts[3 * k], counts[3 * k + 1], counts[3 * k + 2]],
                None => {
                    let own = &sets.steps[step(k)];
                    let censored = own.censored().fold(0.0, |sum, place| sum + sets.weight(place));
                    [estimates.at_risk[step(k)], own.deaths, censored]
                }
            };
            let group = groups.map_or(f64::NAN, |groups| groups.get(sets.member(stratum)) + 0.0);
            let as_given = |k: usize| counts(k).map(|weight| weight / sample.weight_scale);
            curves.add([number as f64 + 1.0, group], &curve, as_given, runner)?;
        }
        Ok(curves.table(["curve", "group"], &["at_risk", "events", "censored"]))
    })
}

/// For each step: the weight at risk; and −ln S, the hazard, and the variance of each.
struct Estimates {
    at_risk: Buffer<f64>,
    totals: Buffer<[f64; 4]>,
}

impl Estimates {
    fn new(sets: &RiskSets, runner: &Runner) -> Result<Self> {
        let len = sets.steps.len();
        let (mut at_risk, mut totals) = (Buffer::zeros(len)?, Buffer::<[f64; 4]>::zeros(len)?);
        let weight = |place: usize| Row([sets.weight(place)]);
        let store = |k: usize, step: &Step, [Row([n]), _]: [Row<1>; 2]| {
            let (d, spared) =
                (step.deaths, if n - step.deaths > 1e-14 * n { n - step.deaths } else { 0.0 });
            (at_risk[k], totals[k]) =
                (n, [(d / spared).ln_1p(), d / n, d / (n * spared), d / (n * n)]);
        };
        sets.sweep(weight, store, runner)?;
        if sets.weights.is_some() && !sets.repeated {
            influences(sets, &at_risk, &mut totals, runner)?;
        }
        for stratum in sets.strata.iter() {
            let later_first = totals[stratum.steps()].iter_mut().rev();
            runner.fold(later_first, Row::ZERO, |before, own| {
                *own = (before + Row(*own)).0;
                Row(*own)
            })?;
        }
        Ok(Self { at_risk, totals })
    }

    fn point(&self, k: usize) -> Point {
        let [log, hazard, log_variance, variance] = self.totals[k];
        let log_se = if log.is_finite() { log_variance.max(0.0).sqrt() } else { f64::NAN };
        Point { log_survival: [-log, log_se], hazard: [hazard, variance.max(0.0).sqrt()] }
    }
}

/// Replaces each step's two variances by what it adds to the sum of the squared influences.
///
/// A step moves a row's influence by its weight times (event − d/n)/m, where m is n − d for ln S and
/// n for the hazard. The classical variance is the sum of d/(n·m), so until its own event a row's
/// influence is its weight times that sum at its entry, less that sum now.
fn influences(
    sets: &RiskSets,
    at_risk: &[f64],
    totals: &mut [[f64; 4]],
    runner: &Runner,
) -> Result<()> {
    let mut classical = Buffer::<Row<2>>::zeros(totals.len() + 1)?;
    for k in (0..totals.len()).rev() {
        let is_first = sets.steps.get(k + 1).is_none_or(|next| next.is_fresh());
        let own =
            Row([totals[k][2], totals[k][3]].map(|own| if own.is_finite() { own } else { 0.0 }));
        classical[k] = if is_first { own } else { classical[k + 1] + own };
        runner.pace(k)?;
    }
    let value = |place: usize| {
        let Row([log, hazard]) = classical[sets.exit(place)];
        Row([log, hazard, 1.0]) * sets.weight(place).powi(2)
    };
    sets.sweep(
        value,
        |k, step, [Row(all), Row(events)]| {
            let (n, share) = (at_risk[k], step.deaths / at_risk[k]);
            for (j, divisor) in [n - step.deaths, n].into_iter().enumerate() {
                let before = classical[k].0[j] - share / divisor;
                let past = |sums: [f64; 3]| sums[j] - before * sums[2];
                let squares = events[2] * (1.0 - 2.0 * share) + all[2] * share * share;
                totals[k][2 + j] =
                    (squares / divisor + 2.0 * (past(events) - share * past(all))) / divisor;
            }
        },
        runner,
    )
}

/// For each horizon: the weight at risk, then that of the events and of the censored rows since the
/// next earlier horizon.
fn counts_at(
    horizons: &Vector,
    (sets, stratum): (&RiskSets, &Stratum),
    data: &Data,
    runner: &Runner,
) -> Result<Vec<f64>> {
    let mut sorted = Buffer::collect((0..horizons.len()).map(|k| horizons.get(k)))?;
    sorted.sort_unstable_by(f64::total_cmp);
    let up_to = |time: f64| {
        sorted.partition_point(|&horizon| {
            horizon <= time + sets.tolerance || f64::from(horizon as f32) == time
        })
    };
    let before =
        |time: f64| sorted.partition_point(|&horizon| is_after(time, horizon, sets.tolerance));
    let mut sums = Buffer::<[f64; 3]>::zeros(sorted.len() + 1)?;
    for step in &sets.steps[stratum.steps()] {
        let (from, to) = (before(step.time), up_to(step.time));
        for place in step.joining() {
            let entry = data.entry.as_ref().map(|entry| entry.get(sets.rows[place] as usize));
            let weight = sets.weight(place);
            sums[entry.map_or(0, up_to).min(from)][0] += weight;
            sums[to][0] -= weight;
            sums[from][if step.events().contains(&place) { 1 } else { 2 }] += weight;
            runner.pace(place)?;
        }
    }
    sums.iter_mut().fold(0.0, |before, own| {
        own[0] += before;
        own[0]
    });
    let mut counts = zeros(3 * sorted.len())?;
    for (horizon, counts) in horizons.iter().zip(counts.as_chunks_mut().0) {
        *counts = sums[sorted.partition_point(|&own| own < horizon)].map(|sum| sum.max(0.0));
    }
    Ok(counts)
}
