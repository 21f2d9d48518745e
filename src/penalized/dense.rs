//! A dense matrix as a design. It is read in place, a tile at a time.

use std::ops::Range;
use std::sync::Mutex;

use super::design::{Design, MOST_GRAM, Packed, Survey};
use crate::buffer::Buffer;
use crate::data::Matrix;
use crate::data::copy::copy;
use crate::engine::runner::Runner;
use crate::engine::team::Team;
use crate::engine::threads::{OrderedSum, lock};
use crate::error::Result;
use crate::math::column::{Column, ROWS, Span, for_rows, pieces, sum_rows};
use crate::math::gram::{add_combinations, cross, gram};
use crate::math::simd::Level;
use crate::memory::{grow, zeros};

/// The columns in a tile that is used at once, and so should stay in the first-level cache.
const PANEL: usize = 24;

/// The columns in one task of a pass that can be divided by columns.
const BAND: usize = 10 * PANEL;

/// See the module.
pub struct Dense<'a> {
    x: &'a Matrix<'a>,
    origins: Vec<f64>,
    ones: Vec<f64>,
    has_faults: bool,
}

/// Reads some columns, block after block.
struct Reader<'a> {
    dense: &'a Dense<'a>,
    span: Span,
    /// A constant, then the columns that were last read.
    columns: Vec<Column>,
}

/// Copies some rows of each vector into a column.
fn load<'a>(columns: &mut [Column], vectors: impl Iterator<Item = &'a [f64]>, rows: &Range<usize>) {
    for (column, vector) in columns.iter_mut().zip(vectors) {
        column.load(&vector[rows.clone()]);
    }
}

impl Reader<'_> {
    /// Moves to a block.
    fn seek(&mut self, rows: &Range<usize>) {
        self.span.reset(rows.len(), Some(rows.end));
    }

    /// Reads up to as many columns as there is room for.
    fn read(&mut self, rows: &Range<usize>, cols: &[usize]) {
        let (Dense { x, origins, ones, has_faults }, mut at) = (self.dense, 1);
        for run in cols.chunk_by(|a, b| a + 1 == *b) {
            let (matrix, standards) =
                (x.columns(run[0], run.len()), [&origins[run[0]..], &ones[..]]);
            copy(
                self.span.level,
                &matrix,
                std::iter::once(rows.clone()),
                standards,
                &mut self.columns[at..],
            );
            at += run.len();
        }
        for column in self.columns[1..at].iter_mut().filter(|_| rows.len() < ROWS) {
            column[rows.len()..ROWS].fill(0.0);
        }
        for column in self.columns[1..at].iter_mut().filter(|_| *has_faults) {
            for_rows!(self.span, i => {
                column.set(i, column.at(i).abs().le(f64::MAX).pick(column.at(i), 0.0));
            });
        }
    }
}

impl<'a> Dense<'a> {
    /// The columns as they are.
    pub fn new(x: &'a Matrix<'a>, has_faults: bool) -> Self {
        Self { x, origins: vec![0.0; x.cols()], ones: vec![1.0; x.cols()], has_faults }
    }

    /// See [`super::Regressors::design`].
    pub fn measured_from(mut self, origin: Option<usize>, team: &Team) -> Result<Self> {
        for (col, own) in self.origins.iter_mut().enumerate() {
            let value = origin.map(|row| self.x.get(row, col));
            *own = value.filter(|own| own.is_finite()).unwrap_or(0.0);
        }
        team.merge(&mut self.origins).map(|()| self)
    }

    /// A reader of `cols`, `width` at a time.
    fn reader(&self, level: Level, cols: &[usize], width: usize) -> Result<Reader<'_>> {
        let (mut span, mut columns) = (Span::new(level, ROWS), vec![Column::filled(1.0)]);
        grow(&mut columns, 1 + width.min(cols.len()), Column::filled(0.0))?;
        let runs = cols.chunk_by(|a, b| a + 1 == *b).filter(|_| cols.len() <= 2 * BAND);
        span.plan(
            runs.flat_map(|run| self.x.columns(run[0], run.len()).pieces().collect::<Vec<_>>()),
        );
        Ok(Reader { dense: self, span, columns })
    }

    /// The rows in pieces whose sums are added in order. A piece costs at most about 10 ms.
    fn chunks(
        &self,
        row_work: usize,
        least: usize,
    ) -> impl ExactSizeIterator<Item = Range<usize>> + Send + Clone + use<> {
        let len = (self.x.rows() / 16).min(200_000_000 / row_work.max(1));
        pieces(0..self.x.rows(), len.clamp(least, 128 * ROWS).next_multiple_of(ROWS))
    }

    /// Some columns, one after another.
    pub fn copy(&self, cols: &[usize], runner: &Runner) -> Result<Buffer<f64>> {
        let (len, level) = (self.x.rows(), runner.level);
        let mut values = Buffer::zeros(len * cols.len())?;
        // A matrix that is stored by rows is read faster in long runs.
        let width = cols.len().div_ceil(4).clamp(PANEL, BAND);
        runner.run_long(
            (8 * values.len(), len * width > 1 << 21),
            values.chunks_mut(len.max(1) * width).zip(cols.chunks(width)),
            &|(values, cols), runner| {
                let mut reader = self.reader(level, cols, width)?;
                for rows in pieces(0..len, ROWS) {
                    reader.seek(&rows);
                    reader.read(&rows, cols);
                    runner.cover(rows.start * width..rows.end * width)?;
                    for (values, column) in values.chunks_mut(len).zip(&reader.columns[1..]) {
                        values[rows.clone()].copy_from_slice(&column[..rows.len()]);
                    }
                }
                Ok(())
            },
        )?;
        Ok(values)
    }

    /// The panel of products, and after it that of the weighted squares if there are `weights`.
    fn products(
        &self,
        cols: &[usize],
        vectors: &[&[f64]],
        weights: Option<&[f64]>,
        runner: &Runner,
    ) -> Result<Vec<f64>> {
        let (height, level) = (vectors.len() + usize::from(weights.is_some()), runner.level);
        // The first block of a task is not read ahead, so tasks are long where there are enough.
        let bands = cols.len().div_ceil(BAND);
        let chunks: Vec<_> = self.chunks(BAND * (8 + height), bands.clamp(2, 16) * ROWS).collect();
        let totals: Vec<_> = (0..bands).map(|_| Mutex::new(OrderedSum::default())).collect();
        runner.run(
            self.x.rows() * cols.len() * (8 + height),
            0..bands * chunks.len(),
            &|task| {
                let (band, number) = (task / chunks.len(), task % chunks.len());
                let cols = &cols[band * BAND..cols.len().min((band + 1) * BAND)];
                let (mut reader, mut sums) =
                    (self.reader(level, cols, PANEL)?, zeros(height * cols.len())?);
                let mut loaded = Vec::new();
                grow(&mut loaded, height, Column::filled(0.0))?;
                for rows in pieces(chunks[number].clone(), ROWS) {
                    load(&mut loaded, vectors.iter().copied().chain(weights), &rows);
                    let (own, weights) = loaded.split_at(vectors.len());
                    reader.seek(&rows);
                    for panel in pieces(0..cols.len(), PANEL) {
                        reader.read(&rows, &cols[panel.clone()]);
                        let (span, columns) = (&reader.span, &reader.columns[1..=panel.len()]);
                        cross(span, own, columns, None, &mut sums[panel.start..], cols.len());
                        let [weights] = weights else { continue };
                        for (sum, x) in
                            sums[vectors.len() * cols.len() + panel.start..].iter_mut().zip(columns)
                        {
                            *sum += sum_rows!(span, i => weights.at(i) * x.at(i) * x.at(i));
                        }
                    }
                }
                lock(&totals[band]).add(number, sums);
                Ok(())
            },
        )?;
        let mut panel = zeros(height * cols.len())?;
        for (band, total) in pieces(0..cols.len(), BAND).zip(totals) {
            let total = lock(&total).take().unwrap_or_default();
            for (row, part) in panel.chunks_mut(cols.len()).zip(total.chunks(band.len())) {
                row[band.clone()].copy_from_slice(part);
            }
        }
        runner.team.sum(&mut panel).map(|()| panel)
    }
}

impl Design for Dense<'_> {
    fn shape(&self) -> [usize; 2] {
        [self.x.rows(), self.x.cols()]
    }

    fn cells(&self) -> usize {
        self.x.rows() * self.x.cols()
    }

    fn origin(&self, col: usize) -> f64 {
        self.origins[col]
    }

    fn survey(&self, weights: &[f64], vectors: &[&[f64]], runner: &Runner) -> Result<Survey> {
        let all = Vec::from_iter(0..self.x.cols());
        let mut products =
            self.products(&all, &[vectors, &[weights]].concat(), Some(weights), runner)?;
        let squares = products.split_off((vectors.len() + 1) * all.len());
        let means = products.split_off(vectors.len() * all.len());
        let variance = |(square, mean): (&f64, &f64)| match square - mean * mean {
            rounding if rounding < 1e-13 * square => 0.0,
            variance => variance,
        };
        Ok(Survey {
            variances: squares.iter().zip(&means).map(variance).collect(),
            means,
            products,
        })
    }

    fn project(&self, cols: &[usize], vectors: &[&[f64]], runner: &Runner) -> Result<Vec<f64>> {
        self.products(cols, vectors, None, runner)
    }

    fn combine(
        &self,
        cols: &[usize],
        coefficients: &[&[f64]],
        vectors: &mut [&mut [f64]],
        runner: &Runner,
    ) -> Result<()> {
        let (row_work, level) = (cols.len() * (8 + vectors.len()), runner.level);
        let mut rests: Vec<_> = vectors.iter_mut().map(|vector| &mut **vector).collect();
        let tasks = self.chunks(row_work, 2 * ROWS).map(move |rows| {
            let parts: Vec<_> =
                rests.iter_mut().filter_map(|rest| rest.split_off_mut(..rows.len())).collect();
            (rows, parts)
        });
        runner.run(self.x.rows() * row_work, tasks, &|(chunk, mut parts)| {
            let (mut reader, mut sums) = (self.reader(level, cols, PANEL)?, Vec::new());
            grow(&mut sums, parts.len(), Column::filled(0.0))?;
            for rows in pieces(chunk.clone(), ROWS) {
                let own = rows.start - chunk.start..rows.end - chunk.start;
                load(&mut sums, parts.iter().map(|part| &**part), &own);
                reader.seek(&rows);
                for panel in pieces(0..cols.len(), PANEL) {
                    reader.read(&rows, &cols[panel.clone()]);
                    let coefficients = coefficients.iter().map(|own| &own[panel.clone()]);
                    add_combinations(
                        &reader.span,
                        &reader.columns[1..=panel.len()],
                        coefficients,
                        &mut sums,
                    );
                }
                parts
                    .iter_mut()
                    .zip(&sums)
                    .for_each(|(part, sum)| part[own.clone()].copy_from_slice(&sum[..rows.len()]));
            }
            Ok(())
        })
    }

    fn gram_limit(&self, rows: usize) -> usize {
        // With many more columns than rows, a column is shorter than its row of the Gram matrix.
        MOST_GRAM.min(4 * rows + 100)
    }

    fn gram(&self, cols: &[usize], weights: &[f64], runner: &Runner) -> Result<Vec<f64>> {
        let (side, level, total) =
            (cols.len() + 1, runner.level, Mutex::new(OrderedSum::default()));
        let row_work = side * (side / 2 + 8);
        runner.run(
            self.x.rows() * row_work,
            self.chunks(row_work, 2 * ROWS).enumerate(),
            &|(number, chunk)| {
                let (mut reader, mut sums) =
                    (self.reader(level, cols, cols.len())?, zeros(side * side)?);
                let mut weight = Column::filled(0.0);
                for rows in pieces(chunk, ROWS) {
                    reader.seek(&rows);
                    reader.read(&rows, cols);
                    gram(
                        &reader.span,
                        &reader.columns,
                        Some(weight.load(&weights[rows])),
                        &mut sums,
                        side,
                    );
                }
                lock(&total).add(number, sums);
                Ok(())
            },
        )?;
        runner.team.summed(lock(&total).take().map_or_else(|| zeros(side * side), Ok))
    }

    fn pack(&self, cols: &[usize], runner: &Runner) -> Result<Packed<'_>> {
        Ok(Packed::Dense(self.copy(cols, runner)?, self.x.rows()))
    }

    fn select(
        &self,
        rows: &[usize],
        cols: &[usize],
        runner: &Runner,
        body: &mut dyn FnMut(&dyn Design) -> Result<()>,
    ) -> Result<()> {
        let mut values = Buffer::zeros(rows.len() * cols.len())?;
        for some in pieces(0..rows.len(), 64) {
            runner.cover(some.start * cols.len()..some.end * cols.len())?;
            for (values, &col) in values.chunks_mut(rows.len()).zip(cols) {
                some.clone().for_each(|k| values[k] = self.x.get(rows[k], col) - self.origins[col]);
            }
        }
        body(&Dense::new(&Matrix::column_major(&values, rows.len(), cols.len())?, false))
    }
}
