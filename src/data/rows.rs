//! Which rows a pass visits: all of them, or a pilot spread evenly among them.

use std::ops::Range;

use crate::math::column::ROWS;

/// Runs of consecutive rows, grouped into blocks.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    /// This process's rows, as the first and the end among those that the runs are laid over.
    own: [usize; 2],
    /// The length of a run. It divides [`ROWS`].
    run: usize,
    /// The first and the end of the runs that hold any of its rows.
    runs: [usize; 2],
    /// The distance between runs.
    spacing: usize,
}

impl Rows {
    /// Every one of `total` rows, in order.
    pub fn all(total: usize) -> Self {
        Self { own: [0, total], run: ROWS, runs: [0, total.div_ceil(ROWS)], spacing: ROWS }
    }

    /// This process's `own` part of about `wanted` of `total` rows. The choice depends on those two
    /// numbers alone, and so not on how the rows are shared out.
    pub fn pilot(total: usize, wanted: usize, own: Range<usize>) -> Self {
        if wanted >= total / 2 || own.is_empty() {
            return Self::all(own.len());
        }
        // Long runs are quick to read, and many runs represent sorted data.
        let run = (wanted / 256).next_power_of_two().clamp(8, ROWS);
        let runs = wanted.div_ceil(run).max(1);
        let spacing = (total / runs).max(run);
        let near = [own.start / spacing, own.end.div_ceil(spacing)].map(|run| run.min(runs));
        let rows = Self { own: [own.start, own.end], run, runs: near, spacing };
        let mut held = (near[0]..near[1]).filter(|&run| !rows.run(run).is_empty());
        let first = held.next();
        let end = held.next_back().or(first).map_or(0, |last| last + 1);
        Self { runs: [first.unwrap_or(0), end], ..rows }
    }

    /// The first row of a block, if it is one run.
    pub fn start_of(&self, block: usize) -> Option<usize> {
        self.runs(block).next().map(|run| run.start).filter(|_| self.run == ROWS)
    }

    /// The number of blocks.
    pub fn blocks(&self) -> usize {
        (self.runs[1] - self.runs[0]).div_ceil(ROWS / self.run)
    }

    /// The runs of one block.
    pub fn runs(&self, block: usize) -> impl Iterator<Item = Range<usize>> + Clone {
        let per_block = ROWS / self.run;
        let first = self.runs[0] + block * per_block;
        (first..self.runs[1].min(first + per_block)).map(|run| self.run(run))
    }

    /// What this process has of one run.
    #[inline]
    fn run(&self, run: usize) -> Range<usize> {
        // The golden-ratio sequence keeps the runs out of step with any period in the data.
        let jitter = (run as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        let slack = (self.spacing - self.run + 1) as u128;
        let start = run * self.spacing + ((u128::from(jitter) * slack) >> 32) as usize;
        let place = |row: usize| row.min(self.own[1]).saturating_sub(self.own[0]);
        place(start)..place(start + self.run)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn visited(rows: Rows, before: usize) -> impl Iterator<Item = usize> {
        let blocks = (0..rows.blocks()).map(move |block| Vec::from_iter(rows.runs(block)));
        blocks.flatten().inspect(|run| assert!(!run.is_empty())).flatten().map(move |k| before + k)
    }

    proptest::proptest! {
        #[test]
        fn processes_share_out_one_pilot(
            sizes in proptest::collection::vec(0..3000usize, 1..6),
            wanted in 0..2000usize,
        ) {
            let (total, mut before, mut parts) = (sizes.iter().sum(), 0, Vec::new());
            for size in sizes {
                parts.extend(visited(Rows::pilot(total, wanted, before..before + size), before));
                before += size;
            }
            assert!(visited(Rows::pilot(total, wanted, 0..total), 0).eq(parts));
        }
    }
}
