//! From each row's index η to the partial likelihood and its derivative by η. No regressor is read.
//!
//! A row's *risk* is its weight times exp(η). With S the risk in a step's set and W the weight of its
//! events, the step adds Σ weight·η − W·ln S over the events to the log-likelihood, and W/S to the
//! baseline hazard. Efron's rule changes both by the sums in [`super::ties`].

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::sets::{RiskSets, Step};
use super::sums::{Past, Row};
use super::ties::Efron;
use super::units::{Units, WIDEST};
use crate::buffer::Buffer;
use crate::engine::paced::PACE;
use crate::engine::runner::Runner;
use crate::error::Result;
use crate::math::column::{Column, ROWS, Span, pieces, sum_rows};
use crate::math::elementary::{exp, ln};
use crate::options::Ties;

/// What a step's risk set amounts to.
#[derive(Clone, Copy, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct Risk {
    /// 1/S.
    pub inverse: f64,
    /// The share of S that its events hold.
    pub share: f64,
    /// The mean lag of its events: see [`Efron`]. It is 0 under Breslow's rule.
    pub lag: f64,
    /// The variance of their lags.
    pub scatter: f64,
}

impl Risk {
    /// The rise of the baseline hazard, for each unit of the events' weight.
    #[inline(always)]
    pub fn hazard(&self) -> f64 {
        self.inverse * (1.0 + self.share * self.lag)
    }

    /// The same for its variance.
    pub fn variance(&self) -> f64 {
        self.hazard().powi(2) + (self.inverse * self.share).powi(2) * self.scatter
    }

    /// Whether one row has the event and all the risk. The step's derivatives are then 0, but would
    /// be computed as differences of that row's values, which may be huge.
    #[inline(always)]
    pub fn is_decided(&self, step: &Step) -> bool {
        self.share >= 1.0 && step.events().len() == 1
    }

    /// From the sums of risk·x over the set and over its events: the mean of x that the events see,
    /// and the *gap* along which it moves with their lag.
    #[inline(always)]
    pub fn means<const N: usize>(&self, [all, events]: [Row<N>; 2]) -> [Row<N>; 2] {
        let gap = (all * self.share - events) * self.inverse;
        [all * self.inverse + gap * self.lag, gap]
    }

    /// From [`Self::means`]: minus the derivative of [`Self::hazard`] by the coefficients.
    #[inline(always)]
    pub fn drift<const N: usize>(&self, [mean, gap]: [Row<N>; 2]) -> Row<N> {
        mean * self.hazard() + gap * (self.inverse * self.share * self.scatter)
    }
}

impl RiskSets {
    /// The least upper bound of the log-likelihood, where each step's events hold all its risk.
    pub fn saturated(&self, ties: Ties, runner: &Runner) -> Result<f64> {
        let part = |steps: &[Step]| {
            let (mut deaths, mut counts) = (Column::filled(1.0), Column::filled(1.0));
            for (k, step) in steps.iter().enumerate() {
                (deaths[k], counts[k]) = (step.deaths, self.tied(step, ties));
            }
            sum_rows!(Span::new(runner.level, steps.len()), i => {
                deaths.at(i) * (Efron::new(counts.at(i), i.splat(1.0)).log - ln(deaths.at(i)))
            })
        };
        pieces(0..self.steps.len(), ROWS)
            .map(|own| runner.cover(own.clone()).map(|()| part(&self.steps[own])))
            .sum()
    }

    /// The events that share a step under a rule. Breslow's takes them as one.
    #[inline(always)]
    fn tied(&self, step: &Step, ties: Ties) -> f64 {
        if ties == Ties::Efron { self.count(step) } else { 1.0 }
    }
}

/// See the module. Its arrays are reused from one evaluation to the next.
pub struct Hazards<'a> {
    /// The risk sets.
    pub sets: &'a RiskSets,
    /// The risk at each place. Before [`Self::update`] it is the index.
    pub risk: Buffer<f64>,
    /// One for each step.
    pub steps: Buffer<Risk>,
    /// What the risks and the steps are measured in.
    pub units: Units,
    /// The events that each place is expected to have, times its weight: see [`Self::expect`].
    pub expected: Buffer<f64>,
    /// Its events less those: the derivative of the log-likelihood by its index.
    pub residual: Buffer<f64>,
    past: Past<1>,
    ties: Ties,
}

impl<'a> Hazards<'a> {
    /// Room for these risk sets, with every index 0.
    pub fn new(sets: &'a RiskSets, ties: Ties) -> Result<Self> {
        let places = || Buffer::zeros(sets.rows.len());
        Ok(Self {
            sets,
            risk: places()?,
            steps: Buffer::zeros(sets.steps.len())?,
            units: Units::default(),
            expected: places()?,
            residual: places()?,
            past: Past::new(sets, &Units::default())?,
            ties,
        })
    }

    /// Turns the indices into risks, sums them over each set, and returns the log-likelihood.
    pub fn update(&mut self, runner: &Runner) -> Result<f64> {
        let sets = self.sets;
        self.units = Units::of(sets, &mut self.risk, runner)?;
        if self.units.has_tree() {
            self.past = Past::new(sets, &self.units)?;
        }
        Ok(self.exponentiate(runner)? + self.sum_risks(runner)?)
    }

    /// Turns the indices into risks, and returns the weighted sum of those of the events.
    fn exponentiate(&mut self, runner: &Runner) -> Result<f64> {
        let (sets, mut observed) = (self.sets, 0.0);
        let (marks, weights) = (&sets.marks[..], sets.weights.as_deref());
        let [mut index, mut weight, mut event] = [const { Column::filled(1.0) }; 3];
        for (risk, places) in self.risk.chunks_mut(ROWS).zip(pieces(0..marks.len(), ROWS)) {
            runner.cover(places.clone())?;
            index.load(risk);
            weights.map(|weights| weight.load(&weights[places.clone()]));
            let flags = marks[places].iter().map(|mark| f64::from(*mark as i32 & 1));
            event.iter_mut().zip(flags).for_each(|(own, flag)| *own = flag);
            observed += sum_rows!(Span::new(runner.level, risk.len()), i => {
                let (own, weight) = (index.at(i), weight.at(i));
                index.set(i, weight * exp(own.at_least(-WIDEST)));
                event.at(i).gt(0.0).pick(weight * own, 0.0)
            });
            risk.copy_from_slice(&index[..risk.len()]);
        }
        let risk = &mut self.risk[..];
        sets.idle.iter().for_each(|&place| risk[place as usize] = 0.0);
        Ok(observed)
    }

    /// Fills in the steps, and returns their part of the log-likelihood.
    fn sum_risks(&mut self, runner: &Runner) -> Result<f64> {
        let (sets, risk, ties) = (self.sets, &self.risk[..], self.ties);
        let (mut carried, mut loglik) = (self.units.start()?, 0.0);
        let [mut sizes, mut shares, mut counts, mut deaths] = [const { Column::filled(1.0) }; 4];
        for (out, steps) in self.steps.chunks_mut(ROWS).zip(pieces(0..sets.steps.len(), ROWS)) {
            let (value, first) = (|place: usize| Row([risk[place]]), steps.start);
            let mut store = |k: usize, step: &Step, [all, events]: [Row<1>; 2]| {
                let k = (k - first) % ROWS;
                (sizes[k], shares[k]) = (all.0[0], events.0[0]);
                (counts[k], deaths[k]) = (sets.tied(step, ties), step.deaths);
            };
            let (units, places) = (&self.units, sets.places(steps.clone()));
            if places.len() > PACE {
                runner.runs(places, |run| {
                    units.sweep_places((sets, run), &mut carried, value, &mut store)
                })?;
            } else {
                units.sweep((sets, steps), &mut carried, value, store);
                runner.cover(places)?;
            }
            for k in out.len()..ROWS {
                (sizes[k], shares[k], counts[k], deaths[k]) = (1.0, 1.0, 1.0, 0.0);
            }
            // The four columns become the fields of a `Risk`.
            loglik += sum_rows!(Span::new(runner.level, out.len()), i => {
                let (all, events, weight) = (sizes.at(i), shares.at(i), deaths.at(i));
                let size = all.lt(events).pick(events, all);
                let share = events / size;
                let Efron { lag, scatter, log } = Efron::new(counts.at(i), share);
                sizes.set(i, 1.0 / size);
                shares.set(i, share);
                counts.set(i, lag);
                deaths.set(i, scatter);
                weight * (log - ln(size))
            });
            for (k, out) in out.iter_mut().enumerate() {
                *out = Risk {
                    inverse: sizes[k],
                    share: shares[k],
                    lag: counts[k],
                    scatter: deaths[k],
                };
            }
        }
        Ok(loglik)
    }

    /// Fills `expected` and `residual`, with each step's events given the weight that `weigh` says.
    pub fn expect(
        &mut self,
        weigh: impl Fn(usize, &Step, &Risk) -> f64,
        runner: &Runner,
    ) -> Result<()> {
        let (sets, mut history) = (self.sets, self.past.history(self.sets, &self.units));
        let (steps, risks, risk) = (&sets.steps[..], &self.steps[..], &self.risk[..]);
        let (expected, residual) = (&mut self.expected[..], &mut self.residual[..]);
        // For each mark: the hazard that its places share, and the events that each counts for. The
        // last is for those that are never at risk.
        let mut parts = [[0.0; 2]; 2 * ROWS + 1];
        let has_exits = !sets.exits.is_empty();
        for first in (0..steps.len()).step_by(ROWS).rev() {
            let end = steps.len().min(first + ROWS);
            for k in (first..end).rev() {
                let (step, own) = (&steps[k], &risks[k]);
                let deaths = weigh(k, step, own);
                history.advance(k, Row([deaths * own.hazard()]));
                let shared = if has_exits {
                    runner
                        .each(step.joining(), |place| expected[place] = history.of(place).0[0])?;
                    0.0
                } else {
                    history.of(step.joining().start).0[0]
                };
                // An event is spared the part of the hazard that comes after it.
                let spared = deaths * own.inverse * own.lag;
                parts[2 * (k - first)] = [shared, 0.0];
                parts[2 * (k - first) + 1] = [shared - spared, deaths / step.deaths];
            }
            // A loop over each step's few places would mispredict its end.
            runner.runs(sets.places(first..end), |places| {
                let inputs = sets.marks[places.clone()].iter().zip(&risk[places.clone()]);
                let outputs =
                    expected[places.clone()].iter_mut().zip(&mut residual[places.clone()]);
                let weights = sets.weights.as_deref().map_or(&[][..], |own| &own[places]);
                for (k, ((&mark, risk), (expected, residual))) in inputs.zip(outputs).enumerate() {
                    let [shared, events] = parts[(mark as usize - 2 * first).min(2 * ROWS)];
                    *expected = risk * if has_exits { *expected + shared } else { shared };
                    *residual = events * weights.get(k).unwrap_or(&1.0) - *expected;
                }
            })?;
        }
        Ok(())
    }
}
