//! The meat of the Newey-West covariance: Σ (1 − |s − t|/(L + 1))·uₛ·uₜ' over scores within L rows.
//!
//! Two rows share L + 1 − |s − t| windows of L + 1 consecutive rows. So the meat is the outer product
//! of every window's total, over L + 1, and its cost does not grow with L. Rows that are not used
//! leave no gap.

use nalgebra::DMatrix;

use super::Scores;
use super::records::{Layout, Squares, stream};
use crate::engine::runner::Runner;
use crate::error::Result;
use crate::math::column::ROWS;
use crate::memory::zeros;

struct Window {
    layout: Layout,
    /// The scores in the window, as a ring.
    ring: Vec<f64>,
    oldest: usize,
    total: Vec<f64>,
    /// Totals that wait to be squared.
    batch: Vec<f64>,
    squares: Squares,
}

impl Window {
    /// Moves on by one observation with score `share·scores`.
    fn slide(&mut self, scores: &[f64], share: f64) {
        let leaving = &mut self.ring[self.oldest..][..self.layout.scores];
        for ((total, leaving), score) in self.total.iter_mut().zip(leaving).zip(scores) {
            *total += share * score - std::mem::replace(leaving, share * score);
        }
        self.oldest = (self.oldest + self.layout.scores) % self.ring.len();
    }

    /// Counts the present window this many times.
    fn count(&mut self, times: f64) -> Result<()> {
        let root = times.sqrt();
        self.batch.extend(self.total.iter().map(|total| root * total));
        if self.batch.len() == ROWS * self.layout.width {
            self.squares.add(&self.batch)?;
            self.batch.clear();
        }
        Ok(())
    }

    /// Adds `times` equal observations whose scores total `scores`.
    fn push(&mut self, scores: &[f64], times: f64) -> Result<()> {
        // Once they fill the window it no longer changes.
        let steps = (times as usize).min(self.ring.len() / self.layout.scores);
        (1..=steps).try_for_each(|step| {
            self.slide(scores, times.recip());
            self.count(if step == steps { times - (steps - 1) as f64 } else { 1.0 })
        })
    }
}

/// See the module.
pub fn meat(scores: &dyn Scores, runner: &Runner, lags: usize) -> Result<DMatrix<f64>> {
    if scores.count() == 0 {
        return Ok(DMatrix::zeros(0, 0));
    }
    let (layout, repeated) =
        (Layout::new(scores.count()), scores.pass(0, 0).sample.has_frequencies());
    let mut window = Window {
        layout,
        ring: zeros((lags + 1) * layout.scores)?,
        oldest: 0,
        total: zeros(layout.width)?,
        batch: Vec::new(),
        squares: Squares::new(runner.level, layout)?,
    };
    stream(scores, runner, &mut |rows| {
        layout.used(rows).try_for_each(|record| {
            window.push(record, if repeated { record[layout.scores] } else { 1.0 })
        })
    })?;
    window.push(&zeros(layout.scores)?, lags as f64)?;
    window.squares.add(&window.batch)?;
    Ok(window.squares.total() / (lags + 1) as f64)
}
