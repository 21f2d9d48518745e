//! The one copy that a Cox model makes: its working columns by rows, in the order of the places.

use std::sync::atomic::{AtomicU64, Ordering};

use zerocopy::{FromBytes, IntoBytes};

use super::sets::RiskSets;
use crate::buffer::Buffer;
use crate::covariance::Scores;
use crate::data::Matrix;
use crate::data::block::Block;
use crate::data::rows::Rows;
use crate::data::sample::Sample;
use crate::data::tile::Tile;
use crate::engine::pass::Pass;
use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::math::column::{Column, ROWS, Span, pieces};
use crate::math::simd::{dispatch, prefetch};

/// The most numbers that are read at once from the start of any cell. They may run into the next row.
pub const WINDOW: usize = 24;

/// How many rows ahead a scattered row is fetched.
const AHEAD: usize = 12;

/// The place of a row that has none.
const NOWHERE: u32 = u32::MAX;

/// Some numbers for each place.
pub struct Sorted<'a> {
    /// The sample.
    pub sample: &'a Sample<'a>,
    /// How many there are for each.
    pub width: usize,
    /// The numbers, then [`WINDOW`] zeros.
    pub values: Buffer<f64>,
    /// The place of each of the caller's rows.
    places: Buffer<u32>,
}

impl<'a> Sorted<'a> {
    /// Zeros.
    pub fn zeros(
        sample: &'a Sample<'a>,
        sets: &RiskSets,
        width: usize,
        runner: &Runner,
    ) -> Result<Self> {
        let mut places = runner.collect(std::iter::repeat_n(NOWHERE, sample.rows))?;
        let slots = &mut places[..];
        runner.each(sets.rows.iter().zip(0..), |(&row, place)| slots[row as usize] = place)?;
        Ok(Self {
            sample,
            width,
            values: runner.scattered(sets.rows.len() * width + WINDOW)?,
            places,
        })
    }

    /// The working columns.
    pub fn new(sample: &'a Sample<'a>, sets: &RiskSets, runner: &Runner) -> Result<Self> {
        let mut sorted = Self::zeros(sample, sets, sample.equations[0].basis.kept().len(), runner)?;
        let (width, places) = (sorted.width, &sorted.places[..]);
        // Threads write rows that lie anywhere, and no two write the same one.
        let cells = &*<[AtomicU64]>::mut_from_bytes(sorted.values.as_mut_bytes())
            .map_err(|_| error!(Internal, "a buffer is misaligned"))?;
        let pass =
            Pass { sample, rows: Rows::all(sample.rows), equations: &[0], sums: 0, scratch: 0 };
        runner.sum(&pass, &|block, _, _| {
            let design = block.frames[0].design();
            visit_rows(block, places, (cells.as_ptr().addr(), width), |i, start| {
                for (cell, column) in cells[start..start + width].iter().zip(design) {
                    cell.store(column[i].to_bits(), Ordering::Relaxed);
                }
            });
            Ok(())
        })?;
        Ok(sorted)
    }

    /// The numbers as a matrix.
    pub fn matrix(&self, rows: usize) -> Result<Matrix<'_>> {
        Matrix::row_major(&self.values, rows, self.width)
    }

    /// Fills `out` with a function of each of the first rows, which `formula` computes by blocks.
    pub fn map(
        &self,
        out: &mut [f64],
        runner: &Runner,
        formula: &(dyn Fn(&Span, &[Column], &mut Column) + Sync),
    ) -> Result<()> {
        let (matrix, level) = (self.matrix(out.len())?, runner.level);
        let len = ((1 << 18) / (self.width + 1)).next_multiple_of(ROWS);
        let work = 8 * out.len() * self.width;
        runner.run(work, out.chunks_mut(len).enumerate(), &|(number, out)| {
            let (mut tile, mut result) = (Tile::new(level, self.width)?, Column::filled(0.0));
            let blocks = pieces(number * len..number * len + out.len(), ROWS);
            for (rows, out) in blocks.zip(out.chunks_mut(ROWS)) {
                tile.load(&matrix, rows);
                formula(&tile.span, &tile.columns, &mut result);
                out.copy_from_slice(&result[..out.len()]);
            }
            Ok(())
        })
    }

    /// Writes a block's rows as columns, with zeros for those that have no place.
    pub fn read(&self, block: &Block, out: &mut [Column]) {
        let (values, out) = (&self.values[..], &mut out[..self.width]);
        out.iter_mut().for_each(|column| column.fill(0.0));
        visit_rows(block, &self.places, (values.as_ptr().addr(), self.width), |i, start| {
            for (column, &value) in out.iter_mut().zip(&values[start..start + self.width]) {
                column[i] = value;
            }
        });
    }
}

/// Gives `visit` each row of a block that has a place, and where its cells start in an array.
#[inline(always)]
fn visit_rows(
    block: &Block,
    places: &[u32],
    (address, width): (usize, usize),
    mut visit: impl FnMut(usize, usize),
) {
    let (places, bytes) = (&places[block.first_row..], width * size_of::<f64>());
    dispatch!(block.span.level, simd => {
        for (i, &place) in places.iter().take(ROWS).enumerate() {
            let ahead = address.wrapping_add(*places.get(i + AHEAD).unwrap_or(&place) as usize * bytes);
            (0..bytes + 56).step_by(64).for_each(|line| prefetch(simd, ahead.wrapping_add(line)));
            if place != NOWHERE {
                visit(i % ROWS, place as usize * width);
            }
        }
    });
}

/// Weighted scores serve every sandwich.
impl Scores for Sorted<'_> {
    fn count(&self) -> usize {
        self.width
    }

    fn pass(&self, sums: usize, extra: usize) -> Pass<'_> {
        let sample = self.sample;
        Pass { sample, rows: Rows::all(sample.rows), equations: &[], sums, scratch: extra }
    }

    fn write(&self, block: &Block, out: &mut [Column], _: &mut [Column]) {
        self.read(block, out);
    }
}
