//! Who is at risk at each step.

use std::hint::select_unpredictable;
use std::ops::Range;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::order::Order;
use crate::buffer::Buffer;
use crate::data::Vector;
use crate::data::sample::Sample;
use crate::engine::runner::Runner;
use crate::engine::sort::{self, Item, sort};
use crate::engine::team::Team;
use crate::error::{Result, error};
use crate::memory::zeros;
use crate::text::exact;

/// Which exit times are steps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Times {
    /// Those with an event.
    OfEvents,
    /// All of them. Then no row is idle.
    All,
}

/// How the risk set changes on the way to one time from the next later one.
#[derive(Clone, Copy, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct Step {
    /// The time.
    pub time: f64,
    /// The weight of its events.
    pub deaths: f64,
    /// The first place that joins, the first that is an event, and the end of both.
    places: [u32; 3],
    /// Twice the end of its leavers, plus 1 if nobody stays from the step before.
    left: u32,
}

impl Step {
    /// The places that join the risk set.
    #[inline(always)]
    pub fn joining(&self) -> Range<usize> {
        self.places[0] as usize..self.places[2] as usize
    }

    /// Those of them that are censored.
    #[inline(always)]
    pub fn censored(&self) -> Range<usize> {
        self.places[0] as usize..self.places[1] as usize
    }

    /// The others.
    #[inline(always)]
    pub fn events(&self) -> Range<usize> {
        self.places[1] as usize..self.places[2] as usize
    }

    /// Whether the risk set starts afresh, as in a new stratum.
    #[inline(always)]
    pub fn is_fresh(&self) -> bool {
        self.left & 1 == 1
    }
}

/// The rows that share all their labels.
#[derive(Clone, Copy, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct Stratum {
    /// Its latest time.
    pub end: f64,
    places: [u32; 2],
    steps: [u32; 2],
}

impl Stratum {
    /// Its places. Those after its last step are never at risk.
    pub fn places(&self) -> Range<usize> {
        self.places[0] as usize..self.places[1] as usize
    }

    /// Its steps.
    pub fn steps(&self) -> Range<usize> {
        self.steps[0] as usize..self.steps[1] as usize
    }
}

/// See the module.
#[derive(Default)]
pub struct RiskSets {
    /// The caller's row at each place.
    pub rows: Buffer<u32>,
    /// The weight at each place, unless all are 1.
    pub weights: Option<Buffer<f64>>,
    /// Whether a weight counts rows.
    pub repeated: bool,
    /// The steps.
    pub steps: Buffer<Step>,
    /// For each place, twice the step at which it joins, plus 1 if it is an event there. A place that
    /// is never at risk has an even mark beyond all others.
    pub(super) marks: Buffer<u32>,
    /// The strata, by ascending labels.
    pub strata: Buffer<Stratum>,
    /// The gap within which times are tied.
    pub tolerance: f64,
    /// With delayed entry, the places that join at a step but whose time at risk holds none. Sums
    /// need their values to be 0.
    pub idle: Buffer<u32>,
    /// The places in the order in which they leave.
    leavers: Buffer<u32>,
    /// With delayed entry, the step at which each place leaves. It is the number of steps if the
    /// place stays until a fresh one.
    pub(super) exits: Buffer<u32>,
}

impl RiskSets {
    /// The risk sets of a sample that has been counted. Rows that share `labels` are a stratum.
    pub fn new(sample: &Sample, labels: &[Vector], kept: Times, runner: &Runner) -> Result<Self> {
        let mut order = Order::new(sample, labels, runner)?;
        let rows = runner.collect(order.items.iter().map(|item| item.row))?;
        let mut sets = Self {
            rows,
            repeated: sample.has_frequencies(),
            tolerance: order.tolerance,
            ..Self::default()
        };
        if let Some(weights) = &sample.data.weights {
            let weight = |row| sample.weight_scale * weights.values.get(row);
            sets.weights = Some(sets.gather(weight, runner)?);
        }
        sets.divide(&order, labels.get(1..).unwrap_or_default(), kept, runner)?;
        if !runner.team.is_alone() {
            sets.check_whole(sample.data.strata.as_ref(), &runner.team)?;
        }
        if let Some(entry) = &sample.data.entry {
            sets.delay(&mut order, entry, runner)?;
        }
        Ok(sets)
    }

    /// Refuses a stratum that has rows in several processes.
    fn check_whole(&self, strata: Option<&Vector>, team: &Team) -> Result<()> {
        let label = |own: &Stratum| strata.map_or(0.0, |labels| labels.get(self.member(own)) + 0.0);
        let mut labels = zeros(self.strata.len())?;
        labels.iter_mut().zip(self.strata.iter()).for_each(|(slot, own)| *slot = label(own));
        labels.dedup();
        let find = |label: &[f64]| labels.binary_search_by(|own| own.total_cmp(&label[0])).ok();
        team.each_shared((&labels, 1), &find, &mut |_, shared| {
            let fault = match strata {
                Some(_) => format!("stratum {} has rows in several", exact(shared[0].0[0])),
                None => "there are no `strata`".into(),
            };
            Err(error!(
                Option,
                "risk sets need their rows in order, so under the option `processes` each stratum \
                 must lie in one process; but {fault}"
            ))
        })
        .map(drop)
    }

    /// A value of the caller's row at each place.
    pub fn gather(&self, value: impl Fn(usize) -> f64, runner: &Runner) -> Result<Buffer<f64>> {
        runner.collect(self.rows.iter().map(|&row| value(row as usize)))
    }

    /// The weight at a place.
    #[inline(always)]
    pub fn weight(&self, place: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[place])
    }

    /// The number of a step's events.
    #[inline(always)]
    pub fn count(&self, step: &Step) -> f64 {
        if self.repeated { step.deaths } else { step.events().len() as f64 }
    }

    /// One of a stratum's rows.
    pub fn member(&self, stratum: &Stratum) -> usize {
        self.rows[stratum.places().start] as usize
    }

    /// The places from the first of some steps to the end of the last.
    pub fn places(&self, steps: Range<usize>) -> Range<usize> {
        self.steps[steps.start].joining().start..self.steps[steps.end - 1].joining().end
    }

    /// The steps whose last place is among some places.
    pub fn ending_among(&self, places: Range<usize>) -> Range<usize> {
        let before = |end| self.steps.partition_point(|step| step.joining().end <= end);
        before(places.start)..before(places.end)
    }

    /// Whether any place leaves before the risk set starts afresh.
    pub fn has_leavers(&self) -> bool {
        !self.leavers.is_empty()
    }

    /// The places that leave on the way to some steps.
    #[inline(always)]
    pub fn leaving(&self, steps: Range<usize>) -> &[u32] {
        let end =
            |steps: usize| steps.checked_sub(1).map_or(0, |k| self.steps[k].left as usize / 2);
        &self.leavers[end(steps.start)..end(steps.end)]
    }

    /// Those that leave on the way to step `k`, dealt out in proportion to some of its places.
    #[inline(always)]
    pub(super) fn leaving_beside(&self, k: usize, places: &Range<usize>) -> &[u32] {
        let (leaving, all) = (self.leaving(k..k + 1), self.steps[k].joining());
        let share = |place: usize| (place - all.start) * leaving.len() / all.len();
        if *places == all { leaving } else { &leaving[share(places.start)..share(places.end)] }
    }

    /// The step at which a place leaves, or the number of steps if it stays until a fresh one.
    pub fn exit(&self, place: usize) -> usize {
        self.exits.get(place).map_or(self.steps.len(), |&exit| exit as usize)
    }

    /// Finds the strata and their steps. The items' keys hold the first label, before the `others`.
    fn divide(
        &mut self,
        order: &Order,
        others: &[Vector],
        kept: Times,
        runner: &Runner,
    ) -> Result<()> {
        let (items, times) = (&order.items[..], &order.times[..]);
        let together = |a: &Item, b: &Item| {
            let same = |labels: &Vector| labels.get(a.row as usize) == labels.get(b.row as usize);
            a.key == b.key && others.iter().all(same)
        };
        let most = if others.is_empty() { items.chunk_by(together).count() } else { items.len() };
        runner.poll()?;
        let mut steps = Buffer::zeros(items.len().min(most.saturating_mul(times.len())) + 1)?;
        let (mut strata, mut marks) = (Buffer::zeros(most)?, Buffer::zeros(items.len())?);
        let (slots, marked) = (&mut steps[..], &mut marks[..]);
        let (mut place, mut count, mut number) = (0, 0, 0);
        for own in items.chunk_by(together) {
            let (first_place, first_step) = (place, count);
            let (mut start, mut first_event) = (place, place);
            // Each place writes its step, and the last one keeps it: a branch would be a coin's toss.
            for (k, item) in own.iter().enumerate() {
                marked[place as usize] = 2 * count + (item.tag & 1);
                place += 1;
                first_event = select_unpredictable(item.tag & 1 == 0, place, first_event);
                slots[count as usize] = Step {
                    time: times[item.tag as usize / 2],
                    deaths: f64::from(place - first_event),
                    places: [start, first_event, place],
                    left: u32::from(count == first_step),
                };
                let is_last = own.get(k + 1).is_none_or(|next| next.tag / 2 != item.tag / 2);
                let ends = is_last & ((first_event < place) | (kept == Times::All));
                start = select_unpredictable(ends, place, start);
                first_event = select_unpredictable(ends, place, first_event);
                count += u32::from(ends);
                runner.pace(place as usize)?;
            }
            marked[start as usize..place as usize].fill(u32::MAX - 1);
            let end = times[own[0].tag as usize / 2];
            strata[number] =
                Stratum { end, places: [first_place, place], steps: [first_step, count] };
            number += 1;
        }
        steps.truncate(count as usize);
        strata.truncate(number);
        if let Some(weights) = self.weights.as_deref() {
            runner
                .each(steps.iter_mut(), |step| step.deaths = weights[step.events()].iter().sum())?;
        }
        (self.steps, self.strata, self.marks) = (steps, strata, marks);
        Ok(())
    }

    /// Makes each place leave at the first step that is not after its entry.
    fn delay(&mut self, order: &mut Order, entry: &Vector, runner: &Runner) -> Result<()> {
        let (len, never) = (self.rows.len(), self.steps.len() as u32);
        let (mut leavers, mut idle) = (Buffer::zeros(len)?, Buffer::zeros(len)?);
        let mut exits = runner.collect(std::iter::repeat_n(never, len))?;
        let (times, mut left, mut idlers) = (&order.times[..], 0, 0);
        for stratum in self.strata.iter() {
            let steps = &mut self.steps[stratum.steps()];
            let Some(last) = steps.last() else { continue };
            let (first, earliest) = (stratum.places().start, last.time);
            let (items, mut count) = (&mut order.items[first..last.joining().end], 0);
            for k in 0..items.len() {
                // An entry that is tied with a time is not before it, unless that is its own exit.
                let own = times[items[k].tag as usize / 2].next_down();
                let gone = own.min(entry.get(items[k].row as usize) + order.tolerance);
                items[count] = Item { key: !sort::key(gone), row: (first + k) as u32, tag: 0 };
                count += usize::from(gone >= earliest);
                runner.pace(first + k)?;
            }
            sort(&mut items[..count], &mut order.spare, runner)?;
            let (leavers, exits, mut waiting) = (&mut leavers[..], &mut exits[..], &items[..count]);
            let mut live = 0;
            for (k, step) in stratum.steps().zip(steps) {
                let (time, before, idle_before) = (!sort::key(step.time), left, idlers);
                while let [item, rest @ ..] = waiting
                    && item.key <= time
                {
                    (exits[item.row as usize], waiting) = (k as u32, rest);
                    if item.row < step.places[0] {
                        (leavers[left], left) = (item.row, left + 1);
                    } else {
                        (idle[idlers], idlers) = (item.row, idlers + 1);
                    }
                    runner.pace(left + idlers)?;
                }
                live -= left - before;
                if live == 0 {
                    leavers[before..left].iter().for_each(|&place| exits[place as usize] = never);
                    left = before;
                }
                step.left = 2 * left as u32 + u32::from(live == 0);
                live += step.joining().len() - (idlers - idle_before);
                runner.pace(k)?;
            }
        }
        leavers.truncate(left);
        idle.truncate(idlers);
        if left + idlers > 0 {
            (self.leavers, self.idle, self.exits) = (leavers, idle, exits);
        }
        Ok(())
    }
}
