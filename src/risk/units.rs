//! Keeps risks within the range of a double, whatever the indices.
//!
//! If any index is large, each step's sums are in units of the highest risk in its set. While rows only
//! join, that rises from step to step, and a running sum *fades* into the new unit. If they also leave,
//! the rows that remain may be far below the rounding of those that left. So nothing is subtracted:
//! each row is filed in a [`Tree`] under the step at which it leaves, and a step sums those that stay.

use std::iter::successors;
use std::ops::Range;

use super::sets::{RiskSets, Step, Stratum};
use super::sums::{Row, Total};
use crate::buffer::Buffer;
use crate::engine::runner::Runner;
use crate::error::Result;

/// No risk is further than e to this power from its unit, so that squares of risks are doubles.
pub const WIDEST: f64 = 300.0;

/// A sum of 32 digits keeps half of them after it has held a risk e to this power above the rest.
const WIDEST_LEAVING: f64 = 36.0;

/// A step with more places than this is swept in parts.
const LONG_STEP: usize = 512;

/// See the module. It is empty if no index is large.
#[derive(Default)]
pub struct Units {
    /// The highest index at risk at each step.
    pub shifts: Buffer<f64>,
    /// If rows only join: at each step, exp(the shift before it − its own).
    pub(super) fades: Buffer<f64>,
    /// If rows also leave: the step at which each place is first out of the risk set.
    ends: Buffer<u32>,
    /// If rows also leave: the logarithm of the unit of each place's risk. That is the shift of the
    /// step that it joins, unless the place is too far below.
    scales: Buffer<f64>,
}

/// What a sweep carries from one step to the next.
pub struct Carried<const N: usize> {
    total: Total<N>,
    tree: Tree<N>,
    /// The sum over the events so far of a long step that has been begun.
    events: Row<N>,
}

impl Units {
    /// The units for some indices, each of which is then measured from that of the step it joins.
    pub fn of(sets: &RiskSets, index: &mut [f64], runner: &Runner) -> Result<Self> {
        let mut units = Self::default();
        if is_mild(sets, index) {
            return Ok(units);
        }
        units.shifts = Buffer::zeros(sets.steps.len())?;
        if sets.exits.is_empty() {
            units.follow_joiners(sets, index, runner)?;
        } else {
            units.follow_leavers(sets, index, runner)?;
        }
        for (step, shift) in sets.steps.iter().zip(units.shifts.iter()) {
            index[step.joining()].iter_mut().for_each(|own| *own -= shift);
            runner.cover(step.joining())?;
        }
        index.iter_mut().for_each(|own| *own = own.clamp(f64::MIN, WIDEST));
        Ok(units)
    }

    fn follow_joiners(&mut self, sets: &RiskSets, index: &[f64], runner: &Runner) -> Result<()> {
        self.fades = Buffer::zeros(sets.steps.len())?;
        let mut highest = f64::MIN;
        for (k, step) in sets.steps.iter().enumerate() {
            let before = if step.is_fresh() { f64::MIN } else { highest };
            highest = index[step.joining()].iter().fold(before, |most, own| most.max(*own));
            (self.shifts[k], self.fades[k]) = (highest, (before - highest).exp());
            runner.cover(step.joining())?;
        }
        Ok(())
    }

    fn follow_leavers(&mut self, sets: &RiskSets, index: &[f64], runner: &Runner) -> Result<()> {
        (self.ends, self.scales) = (Buffer::zeros(index.len())?, Buffer::zeros(index.len())?);
        let len = sets.steps.len();
        let mut fresh = len;
        for (k, step) in sets.steps.iter().enumerate().rev() {
            step.joining().for_each(|place| self.ends[place] = sets.exit(place).min(fresh) as u32);
            fresh = if step.is_fresh() { k } else { fresh };
            runner.cover(step.joining())?;
        }
        let mut highest = runner.collect(std::iter::repeat_n(f64::MIN, len))?;
        for (k, step) in sets.steps.iter().enumerate() {
            for place in step.joining() {
                for node in holding(len - self.ends[place] as usize, len) {
                    highest[node] = highest[node].max(index[place]);
                }
                runner.pace(place)?;
            }
            let shift = covering(len - k).map(|node| highest[node]).fold(f64::MIN, f64::max);
            step.joining().for_each(|place| self.scales[place] = shift.min(index[place] + WIDEST));
            self.shifts[k] = shift;
        }
        Ok(())
    }

    /// Whether sums need a [`Tree`].
    #[inline(always)]
    pub fn has_tree(&self) -> bool {
        !self.ends.is_empty()
    }

    /// A tree with a position for each step, or with none if sums need none.
    pub(super) fn tree<const N: usize>(&self) -> Result<Tree<N>> {
        if !self.has_tree() {
            return Ok(Tree::default());
        }
        let len = self.shifts.len();
        let mut tree = Tree { scales: Buffer::zeros(len)?, rows: Buffer::zeros(len)? };
        tree.clear();
        Ok(tree)
    }

    /// The start of a [`Self::sweep`].
    pub fn start<const N: usize>(&self) -> Result<Carried<N>> {
        Ok(Carried { total: Total::ZERO, tree: self.tree()?, events: Row::ZERO })
    }

    /// As [`RiskSets::sweep`] on some of the steps, for values that are multiples of the risks.
    #[inline(always)]
    pub fn sweep<const N: usize>(
        &self,
        (sets, steps): (&RiskSets, Range<usize>),
        Carried { total, tree, .. }: &mut Carried<N>,
        value: impl Fn(usize) -> Row<N>,
        mut visit: impl FnMut(usize, &Step, [Row<N>; 2]),
    ) {
        if self.shifts.is_empty() && !sets.has_leavers() && N <= 8 {
            return sets.sweep_by_runs(steps, total, value, visit);
        }
        if !self.has_tree() {
            return sets.sweep_fading((steps, &self.fades), total, value, visit);
        }
        let len = sets.steps.len();
        for (k, step) in steps.clone().zip(&sets.steps[steps]) {
            let mut events = Row::ZERO;
            for place in step.joining() {
                let own = value(place);
                tree.add(len - self.ends[place] as usize, self.scales[place], own);
                events = if place < step.events().start { events } else { events + own };
            }
            visit(k, step, [tree.sum(len - k, self.shifts[k]), events]);
        }
    }

    /// The same on the steps that end among some places, which follow those of the call before. A long
    /// step is summed as its places come, so no call takes long, and each reads rows that are in cache.
    #[inline(always)]
    pub fn sweep_places<const N: usize>(
        &self,
        (sets, places): (&RiskSets, Range<usize>),
        carried: &mut Carried<N>,
        value: impl Fn(usize) -> Row<N>,
        mut visit: impl FnMut(usize, &Step, [Row<N>; 2]),
    ) {
        let long = |k: usize| {
            sets.steps.get(k).filter(|step| step.joining().len() > LONG_STEP && !self.has_tree())
        };
        let mut steps = sets.ending_among(places.clone());
        if let Some(step) = long(steps.start).filter(|_| !steps.is_empty()) {
            self.join_part((sets, steps.start, &places), carried, &value);
            let events = std::mem::replace(&mut carried.events, Row::ZERO);
            visit(steps.start, step, [carried.total.sum(), events]);
            steps.start += 1;
        }
        self.sweep((sets, steps.clone()), carried, &value, visit);
        if long(steps.end).is_some_and(|step| step.joining().start < places.end) {
            self.join_part((sets, steps.end, &places), carried, &value);
        }
    }

    /// Adds those of the places of step `k` that are among some.
    #[inline(always)]
    fn join_part<const N: usize>(
        &self,
        (sets, k, places): (&RiskSets, usize, &Range<usize>),
        Carried { total, events, .. }: &mut Carried<N>,
        value: impl Fn(usize) -> Row<N>,
    ) {
        let own = sets.steps[k].joining();
        let part = (k, own.start.max(places.start)..own.end.min(places.end), &*self.fades);
        let sum = if sets.has_leavers() {
            sets.join::<N, true>(part, total, value)
        } else {
            sets.join::<N, false>(part, total, value)
        };
        *events = *events + sum;
    }

    /// Files the part of step `k` in a sum over time, which is in the inverse of the step's unit.
    pub(super) fn file<const N: usize>(&self, tree: &mut Tree<N>, k: usize, part: Row<N>) {
        tree.add(k, -self.shifts[k], part);
    }

    /// The sum of the parts that were filed while a place was at risk, in the inverse of its unit.
    pub(super) fn met<const N: usize>(&self, tree: &Tree<N>, place: usize) -> Row<N> {
        tree.sum(self.ends[place] as usize, -self.scales[place])
    }

    /// For a sum of such parts from the earliest time of a stratum: each step, the shift of the sum
    /// there, and the factors of the sum so far and of the step's own part.
    pub fn since_start(&self, stratum: &Stratum) -> impl Iterator<Item = (usize, f64, [f64; 2])> {
        stratum.steps().rev().scan(f64::MAX, |lowest, k| {
            let Some(&own) = self.shifts.get(k) else { return Some((k, 0.0, [1.0; 2])) };
            let (before, shift) = (*lowest, own.min(*lowest));
            *lowest = shift;
            Some((k, shift, [before, own].map(|from| (shift - from).exp())))
        })
    }
}

/// Whether the indices can serve as they are.
fn is_mild(sets: &RiskSets, index: &[f64]) -> bool {
    let span = |width: f64| index.iter().fold(true, |small, own| small & (own.abs() < 0.5 * width));
    if !sets.has_leavers() {
        return span(WIDEST);
    }
    // No risk set is smaller than the risk of its event.
    let leaves_digits = || {
        let floor = index.iter().copied().fold(f64::MIN, f64::max) - WIDEST_LEAVING;
        sets.steps.iter().all(|step| index[step.events().start] > floor)
    };
    span(WIDEST_LEAVING) || (span(WIDEST) && leaves_digits())
}

/// Fenwick's tree: the sum over the positions before any one, from a logarithmic number of nodes.
/// Each node is in the largest unit that was added to it.
#[derive(Default)]
pub(super) struct Tree<const N: usize> {
    scales: Buffer<f64>,
    rows: Buffer<Row<N>>,
}

/// The nodes of a tree of `len` whose sums hold a position.
fn holding(position: usize, len: usize) -> impl Iterator<Item = usize> {
    successors(Some(position), |node| Some(node | (node + 1))).take_while(move |node| *node < len)
}

/// The nodes that between them hold each position before `end` once.
fn covering(end: usize) -> impl Iterator<Item = usize> {
    successors(end.checked_sub(1), |node| (node & (node + 1)).checked_sub(1))
}

impl<const N: usize> Tree<N> {
    /// Makes every sum 0.
    pub fn clear(&mut self) {
        self.scales.fill(f64::MIN);
        self.rows.fill(Row::ZERO);
    }

    /// Adds values that are in units of exp(`scale`).
    #[inline(never)]
    fn add(&mut self, position: usize, scale: f64, row: Row<N>) {
        let (scales, rows) = (&mut self.scales[..], &mut self.rows[..]);
        for node in holding(position, rows.len()) {
            let (gap, sum) = (scale - scales[node], rows[node]);
            rows[node] = if gap > 0.0 { sum * (-gap).exp() + row } else { sum + row * gap.exp() };
            scales[node] = scales[node].max(scale);
        }
    }

    /// The sum before a position, in such units.
    #[inline(never)]
    fn sum(&self, end: usize, scale: f64) -> Row<N> {
        let part = |node: usize| self.rows[node] * (self.scales[node] - scale).exp();
        covering(end).fold(Row::ZERO, |sum, node| sum + part(node))
    }
}
