//! The two sweeps: over each risk set, and over each row's time at risk.
//!
//! With delayed entry both subtract what they once added, and risks can differ by many orders of
//! magnitude. So they then carry their rounding errors, which gives them 32 digits.

use std::ops::{Add, Mul, Range, Sub};

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::sets::{RiskSets, Step};
use super::units::{Tree, Units};
use crate::buffer::Buffer;
use crate::engine::runner::Runner;
use crate::error::Result;
use crate::math::column::{ROWS, pieces};

/// The most places in a run of steps: see [`RiskSets::sweep_by_runs`].
const RUN: usize = 64;

/// N numbers that are summed side by side.
#[derive(Clone, Copy, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(transparent)]
pub struct Row<const N: usize>(pub [f64; N]);

impl<const N: usize> Row<N> {
    /// Zeros.
    pub const ZERO: Self = Self([0.0; N]);

    /// The first N values.
    #[inline(always)]
    pub fn of(values: &[f64]) -> Self {
        let mut row = Self::ZERO;
        row.0.copy_from_slice(&values[..N]);
        row
    }
}

macro_rules! elementwise {
    ($($trait:ident $method:ident $other:ty, |$own:ident, $k:ident| $element:expr;)*) => {$(
        impl<const N: usize> $trait<$other> for Row<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, $own: $other) -> Self {
                for $k in 0..N {
                    self.0[$k] = self.0[$k].$method($element);
                }
                self
            }
        }
    )*};
}

elementwise! {
    Add add Self, |other, k| other.0[k];
    Sub sub Self, |other, k| other.0[k];
    Mul mul f64, |factor, _k| factor;
}

/// A running sum and its rounding error.
#[derive(Clone, Copy)]
pub struct Total<const N: usize> {
    high: Row<N>,
    low: Row<N>,
}

impl<const N: usize> Total<N> {
    /// An empty sum.
    pub const ZERO: Self = Self { high: Row::ZERO, low: Row::ZERO };

    /// The sum, with any error that was kept.
    #[inline(always)]
    pub(super) fn sum(&self) -> Row<N> {
        self.high + self.low
    }

    /// Adds a value, and if `exact` keeps the error too, by Knuth's two-sum.
    #[inline(always)]
    fn add(&mut self, value: Row<N>, exact: bool) {
        let sum = self.high + value;
        if exact {
            let taken = sum - self.high;
            self.low = self.low + ((self.high - (sum - taken)) + (value - taken));
        }
        self.high = sum;
    }
}

impl RiskSets {
    /// Gives `visit` each step's number, the sum of `value` over its risk set, and that over its
    /// events.
    #[inline(always)]
    pub fn sweep<const N: usize>(
        &self,
        value: impl Fn(usize) -> Row<N>,
        mut visit: impl FnMut(usize, &Step, [Row<N>; 2]),
        runner: &Runner,
    ) -> Result<()> {
        let mut total = Total::ZERO;
        pieces(0..self.steps.len(), ROWS).try_for_each(|steps| {
            self.sweep_fading((steps.clone(), &[]), &mut total, &value, &mut visit);
            runner.cover(self.places(steps))
        })
    }

    /// The same for some steps where no row leaves. `total` carries on from those before.
    ///
    /// A loop over each step's few places would mispredict its end, so runs of short steps are read
    /// from one running sum. The sum over a step's events is then a difference, with the rounding
    /// of the sum over its risk set.
    #[inline(always)]
    pub(super) fn sweep_by_runs<const N: usize>(
        &self,
        steps: Range<usize>,
        total: &mut Total<N>,
        value: impl Fn(usize) -> Row<N>,
        mut visit: impl FnMut(usize, &Step, [Row<N>; 2]),
    ) {
        let (mut running, mut k) = ([Row::ZERO; RUN + 1], steps.start);
        let all = &self.steps[..steps.end];
        while let [step, rest @ ..] = &all[k..] {
            let first = step.joining().start;
            let joins = |own: &&Step| !own.is_fresh() && own.joining().end - first <= RUN;
            let run = &all[k..=k + rest.iter().take_while(joins).count()];
            if let [_, .., last] = run {
                let mut sum = if step.is_fresh() { Row::ZERO } else { total.high };
                running[0] = sum;
                for (slot, place) in running[1..].iter_mut().zip(first..last.joining().end) {
                    sum = sum + value(place);
                    *slot = sum;
                }
                for (k, step) in (k..).zip(run) {
                    let Range { start, end } = step.events();
                    let all = running[end - first];
                    visit(k, step, [all, all - running[start - first]]);
                }
                total.high = sum;
            } else {
                self.sweep_as::<N, false>((k..k + 1, &[]), total, &value, &mut visit);
            }
            k += run.len();
        }
    }

    /// The same for any steps. If there are fades, each step first multiplies the sum so far by its
    /// own. With delayed entry there are none.
    #[inline(always)]
    pub(super) fn sweep_fading<const N: usize>(
        &self,
        steps: (Range<usize>, &[f64]),
        total: &mut Total<N>,
        value: impl Fn(usize) -> Row<N>,
        visit: impl FnMut(usize, &Step, [Row<N>; 2]),
    ) {
        if self.has_leavers() {
            self.sweep_as::<N, true>(steps, total, value, visit);
        } else {
            self.sweep_as::<N, false>(steps, total, value, visit);
        }
    }

    #[inline(always)]
    fn sweep_as<const N: usize, const EXACT: bool>(
        &self,
        (steps, fades): (Range<usize>, &[f64]),
        carried: &mut Total<N>,
        value: impl Fn(usize) -> Row<N>,
        mut visit: impl FnMut(usize, &Step, [Row<N>; 2]),
    ) {
        let mut total = *carried;
        for (k, step) in steps.clone().zip(&self.steps[steps]) {
            let events = self.join::<N, EXACT>((k, step.joining(), fades), &mut total, &value);
            visit(k, step, [if EXACT { total.sum() } else { total.high }, events]);
        }
        *carried = total;
    }

    /// Adds some places of step `k` to the total, takes out their share of those that leave, and returns the sum over the events among them. The
    /// first of its places brings the total over from the step before.
    #[inline(always)]
    pub(super) fn join<const N: usize, const EXACT: bool>(
        &self,
        (k, places, fades): (usize, Range<usize>, &[f64]),
        total: &mut Total<N>,
        value: impl Fn(usize) -> Row<N>,
    ) -> Row<N> {
        let step = &self.steps[k];
        if places.start == step.joining().start {
            if step.is_fresh() {
                *total = Total::ZERO;
            } else if !EXACT && let Some(&fade) = fades.get(k) {
                total.high = total.high * fade;
            }
        }
        if EXACT {
            for &place in self.leaving_beside(k, &places) {
                total.add(value(place as usize) * -1.0, EXACT);
            }
        }
        let (split, mut events) =
            (step.events().start.min(places.end).max(places.start), Row::ZERO);
        for place in places.start..split {
            total.add(value(place), EXACT);
        }
        for place in split..places.end {
            let own = value(place);
            total.add(own, EXACT);
            events = events + own;
        }
        events
    }
}

/// The backward sweep, from the earliest time to the latest.
pub struct History<'a, const N: usize> {
    steps: &'a [Step],
    exits: &'a [u32],
    fades: &'a [f64],
    total: Total<N>,
    /// With delayed entry, the total at each step and then zeros.
    past: &'a mut [[Row<N>; 2]],
    /// What serves instead, if the units need a tree.
    filed: Option<(&'a Units, &'a mut Tree<N>)>,
}

/// What a [`History`] remembers. One can serve many sweeps.
pub struct Past<const N: usize>(Buffer<[Row<N>; 2]>, Tree<N>);

impl<const N: usize> Past<N> {
    /// Room for these risk sets, in these units.
    pub fn new(sets: &RiskSets, units: &Units) -> Result<Self> {
        let len = if sets.exits.is_empty() { 0 } else { sets.steps.len() + 1 };
        Ok(Self(Buffer::zeros(len)?, units.tree()?))
    }

    /// A sweep that has not started.
    pub fn history<'a>(&'a mut self, sets: &'a RiskSets, units: &'a Units) -> History<'a, N> {
        let (steps, exits, fades) = (&sets.steps[..], &sets.exits[..], &units.fades[..]);
        self.1.clear();
        let filed = units.has_tree().then_some((units, &mut self.1));
        History { steps, exits, fades, total: Total::ZERO, past: &mut self.0, filed }
    }
}

impl<const N: usize> History<'_, N> {
    /// Moves back to step `k`, and adds its increment.
    #[inline(always)]
    pub fn advance(&mut self, k: usize, increment: Row<N>) {
        if self.steps.get(k + 1).is_some_and(Step::is_fresh) {
            self.total = Total::ZERO;
        } else if let Some(&fade) = self.fades.get(k + 1) {
            self.total.high = self.total.high * fade;
        }
        self.total.add(increment, !self.exits.is_empty());
        if let Some(past) = self.past.get_mut(k) {
            *past = [self.total.high, self.total.low];
            if let Some((units, tree)) = &mut self.filed {
                units.file(tree, k, increment);
            }
        }
    }

    /// The sum over the steps at which a place is at risk. It must join at the present one.
    #[inline(always)]
    pub fn of(&self, place: usize) -> Row<N> {
        match self.exits.get(place) {
            Some(&exit) => {
                if let Some((units, tree)) = &self.filed {
                    return units.met(tree, place);
                }
                let [high, low] = self.past[exit as usize];
                (self.total.high - high) + (self.total.low - low)
            }
            None => self.total.high,
        }
    }
}
