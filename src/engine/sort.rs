//! A stable sort of rows by a double: a radix sort from the highest bits that differ.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::runner::Runner;
use crate::error::{Result, error};

/// Up to this many items, insertion is quicker than another round of buckets.
const FEW: usize = 24;

/// The most bits in a digit. More buckets than this would thrash the first-level cache.
const DIGIT: u32 = 11;

/// The items between two polls. Fewer are sorted on the calling thread.
const RUN: usize = 1 << 15;

/// The most items that one thread sorts without a poll, in about 15 ms.
const LONGEST_TASK: usize = 1 << 19;

/// What sorting an item costs, in multiply-adds.
const ITEM_WORK: usize = 100;

/// The most rows that can be sorted: 2^31 − 1.
pub const MAX_SORTED: usize = i32::MAX as usize;

/// Refuses more than [`MAX_SORTED`] rows.
pub fn check_length(rows: usize) -> Result<()> {
    if rows > MAX_SORTED {
        return Err(error!(TooLarge, "{rows} rows are more than the limit of {MAX_SORTED}"));
    }
    Ok(())
}

/// A row, and what it is sorted by.
#[derive(Clone, Copy, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct Item {
    /// See [`key`].
    pub key: u64,
    /// The row.
    pub row: u32,
    /// Anything that should travel with it.
    pub tag: u32,
}

/// An integer that orders as the double does. −0 and +0 are equal.
#[inline(always)]
pub fn key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

/// The inverse of [`key`].
#[inline(always)]
pub fn value(key: u64) -> f64 {
    f64::from_bits(key ^ ((!key as i64 >> 63) as u64 | 1 << 63))
}

/// Something that is sorted by a [`key`].
pub trait Keyed: Copy + Send {
    /// The key.
    fn key(&self) -> u64;
}

impl Keyed for Item {
    fn key(&self) -> u64 {
        self.key
    }
}

impl Keyed for u64 {
    fn key(&self) -> u64 {
        *self
    }
}

/// Gives each item the key of a number.
pub fn rekey(items: &mut [Item], number: impl Fn(&Item) -> f64, runner: &Runner) -> Result<()> {
    runner.each(items.iter_mut(), |item| item.key = key(number(item)))
}

/// Sorts `items` by their keys. `spare` is at least as long, and from [`Runner::scattered`].
pub fn sort<T: Keyed>(items: &mut [T], spare: &mut [T], runner: &Runner) -> Result<()> {
    if items.len() < RUN {
        finish(items, spare);
        return Ok(());
    }
    let Some(ends) = spread(items, spare, || runner.poll())? else { return Ok(()) };
    let (mut items, mut spare, mut start) = (items, spare, 0);
    let (mut buckets, mut work) = (Vec::with_capacity(ends.len()), 0);
    for end in ends.into_iter().map(|end| end as usize) {
        let len = end - std::mem::replace(&mut start, end);
        let [sorted, bucket] =
            [&mut items, &mut spare].map(|rest| rest.split_off_mut(..len).unwrap_or_default());
        if len > LONGEST_TASK {
            sort(bucket, sorted, runner)?;
            runner.runs(0..len, |run| sorted[run.clone()].copy_from_slice(&bucket[run]))?;
        } else {
            buckets.push((sorted, bucket));
            work += ITEM_WORK * len;
        }
    }
    runner.run(work, buckets.into_iter(), &|(sorted, bucket)| {
        finish(bucket, sorted);
        sorted.copy_from_slice(bucket);
        Ok(())
    })
}

/// Sorts on one thread.
fn finish<T: Keyed>(items: &mut [T], spare: &mut [T]) {
    if items.len() > FEW {
        let Ok(Some(ends)) = spread(items, spare, || Ok(())) else { return };
        let mut start = 0;
        for end in ends.into_iter().map(|end| end as usize) {
            if end - start > FEW {
                finish(&mut spare[start..end], &mut items[start..end]);
            }
            start = end;
        }
        items.copy_from_slice(&spare[..items.len()]);
    }
    // No item is more than a short bucket away from its place.
    for next in 1..items.len() {
        let (item, mut place) = (items[next], next);
        while place > 0 && items[place - 1].key() > item.key() {
            items[place] = items[place - 1];
            place -= 1;
        }
        items[place] = item;
    }
}

/// Deals items into buckets by their leading digit, and returns where each bucket ends; or nothing
/// if all the keys are equal.
fn spread<T: Keyed>(
    from: &[T],
    to: &mut [T],
    poll: impl Fn() -> Result<()>,
) -> Result<Option<Vec<u32>>> {
    let widen = |(low, high): (u64, u64), item: &T| (low.min(item.key()), high.max(item.key()));
    let (low, high) = from
        .chunks(RUN)
        .try_fold((u64::MAX, 0), |ends, run| poll().map(|()| run.iter().fold(ends, widen)))?;
    let Some(top) = (high - low).checked_ilog2() else { return Ok(None) };
    let shift = (top + 1).saturating_sub((from.len().ilog2() + 2).min(DIGIT));
    let digit = |item: &T| ((item.key() - low) >> shift) as usize;
    let mut places = vec![0u32; ((high - low) >> shift) as usize + 1];
    for run in from.chunks(RUN) {
        run.iter().for_each(|item| places[digit(item)] += 1);
        poll()?;
    }
    places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
    for run in from.chunks(RUN) {
        for item in run {
            let place = &mut places[digit(item)];
            to[*place as usize] = *item;
            *place += 1;
        }
        poll()?;
    }
    Ok(Some(places))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::options::Options;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 40,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn it_agrees_with_the_standard_stable_sort(
            pool in prop::collection::vec(prop_oneof![-1e300..1e300, -3.0..3.0, Just(-0.0)], 1..900),
            len in 0..70_000u32,
        ) {
            let number = |row: u32| pool[(row as usize).pow(2) % pool.len()];
            let mut items: Vec<_> =
                (0..len).map(|row| Item { key: key(number(row)), row, tag: 0 }).collect();
            let (mut spare, mut expected) = (items.clone(), Vec::from_iter(0..len));
            expected.sort_by(|&a, &b| number(a).partial_cmp(&number(b)).unwrap());
            sort(&mut items, &mut spare, &Runner::new(&Options::default())).unwrap();
            prop_assert!(items.iter().all(|item| value(item.key) == number(item.row)));
            prop_assert!(items.iter().map(|item| item.row).eq(expected));
        }
    }

    #[test]
    fn one_far_key_leaves_a_long_bucket_that_is_sorted_too() {
        let mut keys = Vec::from_iter((0..LONGEST_TASK as u64 + 9).map(|k| k * 7919 % 100_003));
        keys[5] = u64::MAX;
        let (mut spare, mut expected) = (keys.clone(), keys.clone());
        expected.sort_unstable();
        sort(&mut keys, &mut spare, &Runner::new(&Options::default())).unwrap();
        assert!(keys == expected);
    }
}
