//! Which rows a pass visits: all of them, or a pilot spread evenly among them.

use std::ops::Range;

use crate::math::column::ROWS;

/// Runs of consecutive rows, grouped into blocks.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    total: usize,
    /// The length of a run. It divides [`ROWS`].
    run: usize,
    runs: usize,
    /// The distance between runs.
    spacing: usize,
}

impl Rows {
    /// Every one of `total` rows, in order.
    pub fn all(total: usize) -> Self {
        Self { total, run: ROWS, runs: total.div_ceil(ROWS), spacing: ROWS }
    }

    /// About `wanted` of `total` rows. The choice depends on those two numbers alone.
    pub fn pilot(total: usize, wanted: usize) -> Self {
        if wanted >= total / 2 {
            return Self::all(total);
        }
        // Long runs are quick to read, and many runs represent sorted data.
        let run = (wanted / 256).next_power_of_two().clamp(8, ROWS);
        let runs = wanted.div_ceil(run).max(1);
        Self { total, run, runs, spacing: (total / runs).max(run) }
    }

    /// The first row of a block, if it is one run.
    pub fn start_of(&self, block: usize) -> Option<usize> {
        self.runs(block).next().map(|run| run.start).filter(|_| self.run == ROWS)
    }

    /// The number of blocks.
    pub fn blocks(&self) -> usize {
        self.runs.div_ceil(ROWS / self.run)
    }

    /// The runs of one block.
    pub fn runs(&self, block: usize) -> impl Iterator<Item = Range<usize>> + Clone {
        let per_block = ROWS / self.run;
        (block * per_block..self.runs.min((block + 1) * per_block)).map(|run| {
            // The golden-ratio sequence keeps the runs out of step with any period in the data.
            let jitter = (run as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
            let slack = (self.spacing - self.run + 1) as u128;
            let start = run * self.spacing + ((u128::from(jitter) * slack) >> 32) as usize;
            start.min(self.total)..(start + self.run).min(self.total)
        })
    }
}
