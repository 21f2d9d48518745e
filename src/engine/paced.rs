//! Loops over rows that run on the calling thread, and can be cancelled meanwhile.
//!
//! A loop as long as the data belongs in one of these, unless it only streams through memory that has
//! been touched. A first touch can cost ten times as much.

use std::ops::Range;

use zerocopy::IntoBytes;

use super::runner::Runner;
use crate::buffer::{Buffer, HUGE_PAGE, Plain};
use crate::error::Result;
use crate::math::column::pieces;

/// A loop polls after this many rows: a few milliseconds of cache misses.
pub const PACE: usize = 1 << 15;

/// The bytes in the smallest page of memory.
const PAGE: usize = 4096;

impl Runner<'_> {
    /// As [`Self::poll`], for a loop over rows that has done `count` of them.
    #[inline(always)]
    pub fn pace(&self, count: usize) -> Result<()> {
        if count % PACE == PACE - 1 { self.poll() } else { Ok(()) }
    }

    /// As [`Self::poll`], for a loop that has just done this run of rows.
    #[inline(always)]
    pub fn cover(&self, rows: Range<usize>) -> Result<()> {
        if rows.start / PACE == rows.end / PACE { Ok(()) } else { self.poll() }
    }

    /// Visits some rows a run at a time.
    #[inline(always)]
    pub fn runs(&self, rows: Range<usize>, mut visit: impl FnMut(Range<usize>)) -> Result<()> {
        pieces(rows, PACE).try_for_each(|run| {
            visit(run.clone());
            self.cover(run)
        })
    }

    /// As [`Iterator::fold`].
    #[inline(always)]
    pub fn fold<T, A>(
        &self,
        items: impl Iterator<Item = T>,
        start: A,
        mut add: impl FnMut(A, T) -> A,
    ) -> Result<A> {
        items
            .enumerate()
            .try_fold(start, |sum, (count, item)| self.pace(count).map(|()| add(sum, item)))
    }

    /// Visits each item.
    #[inline(always)]
    pub fn each<T>(&self, items: impl Iterator<Item = T>, mut visit: impl FnMut(T)) -> Result<()> {
        self.fold(items, (), |(), item| visit(item))
    }

    /// The sum of some numbers.
    #[inline(always)]
    pub fn add_up(&self, values: impl Iterator<Item = f64>) -> Result<f64> {
        self.fold(values, 0.0, |sum, value| sum + value)
    }

    /// Writes values to `out`.
    pub fn fill<T>(&self, out: &mut [T], mut values: impl Iterator<Item = T>) -> Result<()> {
        self.runs(0..out.len(), |run| {
            out[run].iter_mut().zip(&mut values).for_each(|(slot, value)| *slot = value);
        })
    }

    /// The same into a new buffer.
    pub fn collect<T: Plain>(&self, values: impl ExactSizeIterator<Item = T>) -> Result<Buffer<T>> {
        let mut buffer = Buffer::zeros(values.len())?;
        self.fill(&mut buffer, values).map(|()| buffer)
    }

    /// Zeros that will be written out of order. The first few such writes would touch every page,
    /// with no chance to cancel, so that is done here.
    pub fn scattered<T: Plain>(&self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = Buffer::<T>::zeros(len)?;
        if let Buffer::Mapped(..) = buffer {
            let bytes = buffer.as_mut_bytes();
            self.run(bytes.len(), bytes.chunks_mut(HUGE_PAGE), &|pages| {
                pages.iter_mut().step_by(PAGE).for_each(|byte| *byte = 0);
                Ok(())
            })?;
        }
        Ok(buffer)
    }
}
