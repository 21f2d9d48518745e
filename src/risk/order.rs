//! Puts the rows in the order of the risk sets, and decides which times are tied.

use crate::buffer::Buffer;
use crate::data::Vector;
use crate::data::rows::Rows;
use crate::data::sample::Sample;
use crate::engine::pass::Pass;
use crate::engine::runner::Runner;
use crate::engine::scan::tally;
use crate::engine::sort::{self, Item, check_length, sort};
use crate::error::Result;
use crate::memory::ensure_room;

/// Times are tied within this share of the typical time. It is √ε, as in R's survival.
const TIED: f64 = 1.4901161193847656e-8;

/// The rows in use, sorted.
pub struct Order {
    /// Their keys are the leading label, and their tags twice the rank of the time, plus the event.
    pub items: Buffer<Item>,
    /// As long as `items`.
    pub spare: Buffer<Item>,
    /// The time of each rank.
    pub times: Buffer<f64>,
    /// The gap within which times are tied.
    pub tolerance: f64,
}

impl Order {
    /// Sorts by each of `labels`, then from the latest time to the earliest, with the events of a
    /// time after its censored rows. The sample must have been counted.
    pub fn new(sample: &Sample, labels: &[Vector], runner: &Runner) -> Result<Self> {
        check_length(sample.rows)?;
        // One request for all that a small fit needs makes the allocator keep it for the next fit,
        // which then faults in no fresh pages.
        ensure_room(64 * sample.rows.min(1 << 17))?;
        let mut items = censored_then_events(sample, runner)?;
        let mut spare = runner.scattered(items.len())?;
        sort(&mut items, &mut spare, runner)?;
        let mut times = rank(&mut items, runner)?;
        let tolerance = tolerance(&times, runner)?;
        if snap(&mut times, tolerance, runner)? {
            regroup([&mut items, &mut spare], &times, runner)?;
        }
        for labels in labels.iter().rev() {
            sort::rekey(&mut items, |item| labels.get(item.row as usize), runner)?;
            sort(&mut items, &mut spare, runner)?;
        }
        Ok(Self { items, spare, times, tolerance })
    }
}

/// The rows in use, keyed by falling time and tagged by the event.
fn censored_then_events(sample: &Sample, runner: &Runner) -> Result<Buffer<Item>> {
    let mut sides = sample.tally.side_rows;
    if !runner.team.is_alone() {
        let mut own = sample.clone();
        runner.team.apart(|| tally(&mut own, runner))?;
        sides = own.tally.side_rows;
    }
    let [_, events, censored] = sides.map(|rows| rows as usize);
    let mut items = Buffer::zeros(events + censored)?;
    let (slots, mut next) = (&mut items[..], [0, censored]);
    let pass = Pass { sample, rows: Rows::all(sample.rows), equations: &[], sums: 0, scratch: 0 };
    runner.stream(
        &pass,
        3,
        &|block, _, records| {
            let roles = &block.roles;
            for (i, record) in records.as_chunks_mut().0.iter_mut().enumerate() {
                let event = if roles.weight[i] > 0.0 { roles.indicator[i] } else { -1.0 };
                *record = [roles.y[i], event, (block.first_row + i) as f64];
            }
            Ok(())
        },
        &mut |records| {
            for &[time, event, row] in records.as_chunks().0.iter().filter(|own| own[1] >= 0.0) {
                let tag = usize::from(event > 0.0);
                slots[next[tag]] = Item { key: !sort::key(time), row: row as u32, tag: tag as u32 };
                next[tag] += 1;
            }
            Ok(())
        },
    )?;
    Ok(items)
}

/// Moves each item's time from its key to its tag, and returns the distinct times.
fn rank(items: &mut [Item], runner: &Runner) -> Result<Buffer<f64>> {
    let mut times = Buffer::zeros(items.len())?;
    let (slots, mut count, mut last) = (&mut times[..], 0, 0);
    runner.each(items.iter_mut(), |item| {
        count += usize::from(item.key != last);
        (slots[count - 1], last) = (sort::value(!item.key), item.key);
        (item.key, item.tag) = (0, item.tag + 2 * (count as u32 - 1));
    })?;
    times.truncate(count);
    Ok(times)
}

/// The typical time is the mean size of the distinct ones. A far origin, as of a timestamp, or one
/// huge value would make that too large, so it is at most a hundred times their spread.
fn tolerance(times: &[f64], runner: &Runner) -> Result<f64> {
    let (sizes, team) = (runner.add_up(times.iter().map(|time| time.abs()))?, &runner.team);
    let [sizes, count] = team.totals([sizes, times.len() as f64])?;
    if count == 0.0 {
        return Ok(0.0);
    }
    let leasts = team.gather([times.last().copied().unwrap_or(f64::INFINITY)])?;
    let least = leasts.into_iter().flatten().fold(f64::INFINITY, f64::min);
    let median = team.select(times, count as usize / 2)?;
    Ok(TIED * (sizes / count).min(100.0 * (median - least)) + 8.0 * f64::EPSILON * median.abs())
}

/// Moves each time to the first of those that it is tied with, and says whether any moved. Ties do
/// not chain, or a hundred million distinct times would all be one.
fn snap(times: &mut [f64], tolerance: f64, runner: &Runner) -> Result<bool> {
    let (mut first, mut moved) = (f64::NEG_INFINITY, false);
    runner.each(times.iter_mut().rev(), |time| {
        if *time - first <= tolerance {
            (*time, moved) = (first, true);
        }
        first = *time;
    })?;
    Ok(moved)
}

/// Gives the rows of times that were snapped together one rank, and their events the last places.
fn regroup([items, spare]: [&mut [Item]; 2], times: &[f64], runner: &Runner) -> Result<()> {
    let (time, mut done) = (|item: &Item| times[item.tag as usize / 2], 0);
    for tied in items.chunk_by_mut(|a, b| time(a) == time(b)) {
        let rank = tied[0].tag & !1;
        if tied[tied.len() - 1].tag & !1 != rank {
            let order = |item: &Item| f64::from(item.tag << 31 | item.row);
            sort::rekey(tied, order, runner)?;
            sort(tied, spare, runner)?;
            runner.each(tied.iter_mut(), |item| (item.key, item.tag) = (0, rank | item.tag & 1))?;
        }
        runner.cover(done..done + tied.len())?;
        done += tied.len();
    }
    Ok(())
}
