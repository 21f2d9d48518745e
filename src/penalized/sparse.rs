//! A matrix in compressed sparse columns, and that as a design.

use std::array::from_fn;
use std::borrow::Cow;

use super::design::{Design, Entries, Packed, Survey, beyond_rounding};
use crate::buffer::Buffer;
use crate::engine::runner::Runner;
use crate::engine::sort::check_length;
use crate::engine::team::Team;
use crate::error::{Result, error};
use crate::math::simd::{Level, dispatch};
use crate::memory::{grow, zeros};
use crate::risk::sums::Row;

/// What a scattered read costs, in multiply-adds.
const ENTRY_WORK: usize = 20;

/// The columns in one task.
const BAND: usize = 256;

/// The vectors that are laid side by side: one cache line for each row.
const GROUP: usize = 8;

/// One element of each vector, with the last repeated to fill the group.
#[inline(always)]
fn side_by_side(vectors: &[&[f64]], at: usize) -> Row<GROUP> {
    Row(from_fn(|k| vectors[k.min(vectors.len() - 1)][at]))
}

/// A matrix in compressed sparse columns. It borrows its values.
#[derive(Clone, Debug, Default)]
pub struct Sparse<'a> {
    len: usize,
    starts: Cow<'a, [usize]>,
    rows: Cow<'a, [u32]>,
    values: Cow<'a, [f64]>,
    names: Vec<&'a str>,
    /// What has been subtracted from each column, if anything has.
    origins: Vec<f64>,
}

impl<'a> Sparse<'a> {
    /// Column j has the `values` from `starts[j]` up to `starts[j + 1]`, in the rows that `indices`
    /// give, in any order. Both count from `base`.
    pub fn new<I: Copy + Into<i64>>(
        rows: usize,
        starts: &[I],
        indices: &[I],
        values: &'a [f64],
        base: i64,
    ) -> Result<Self> {
        check_length(rows)?;
        let place =
            |index: I| usize::try_from(index.into().saturating_sub(base)).unwrap_or(usize::MAX);
        let starts: Vec<_> = starts.iter().map(|&start| place(start)).collect();
        let is_whole = starts.first() == Some(&0) && starts.last() == Some(&values.len());
        if !(is_whole && starts.is_sorted() && indices.len() == values.len()) {
            return Err(error!(
                Argument,
                "the starts of the columns must rise from {base} to the end of the values"
            ));
        }
        let (mut own, mut last_col) = (Vec::new(), Vec::new());
        grow(&mut own, indices.len(), 0u32)?;
        grow(&mut last_col, rows, usize::MAX)?;
        for (col, &[start, end]) in starts.array_windows().enumerate() {
            for (own, &index) in own[start..end].iter_mut().zip(&indices[start..]) {
                let fault =
                    match last_col.get_mut(place(index)).map(|last| std::mem::replace(last, col)) {
                        Some(last) if last == col => "twice",
                        Some(_) => "",
                        None => "out of range",
                    };
                if !fault.is_empty() {
                    let (index, col) = (index.into(), col + 1);
                    return Err(error!(
                        Argument,
                        "column {col} (counting from 1) has the row index {index} {fault}"
                    ));
                }
                *own = place(index) as u32;
            }
        }
        Ok(Self {
            len: rows,
            starts: starts.into(),
            rows: own.into(),
            values: values.into(),
            ..Sparse::default()
        })
    }

    /// Names the columns.
    pub fn named(self, names: Vec<&'a str>) -> Result<Self> {
        if names.len() != self.shape()[1] {
            return Err(error!(Argument, "{} names for {} columns", names.len(), self.shape()[1]));
        }
        Ok(Self { names, ..self })
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> [usize; 2] {
        [self.len, self.starts.len().saturating_sub(1)]
    }

    pub(super) fn name(&self, col: usize) -> Option<&'a str> {
        self.names.get(col).copied()
    }

    #[inline(always)]
    pub(super) fn entries(&self, col: usize) -> Entries<'_> {
        let own = self.starts[col]..self.starts[col + 1];
        Entries::Some(&self.rows[own.clone()], &self.values[own])
    }

    /// See [`super::Regressors::design`]. The values are copied only if some must change.
    pub(super) fn design(
        &self,
        origin: Option<usize>,
        has_faults: bool,
        team: &Team,
    ) -> Result<Sparse<'_>> {
        let has_gaps = |[start, end]: &[usize; 2]| f64::from(end - start < self.len);
        let gaps = team.summed(Ok(self.starts.array_windows().map(has_gaps).collect()))?;
        let origin_of = |(&[start, end], gaps): (&[usize; 2], f64)| {
            let row = origin.filter(|_| gaps == 0.0)?;
            let at = self.rows[start..end].iter().position(|&own| own as usize == row)?;
            Some(self.values[start + at]).filter(|own| own.is_finite())
        };
        let mut origins: Vec<_> = self
            .starts
            .array_windows()
            .zip(gaps)
            .map(|own| origin_of(own).unwrap_or(0.0))
            .collect();
        team.merge(&mut origins)?;
        let mut values = Cow::from(&self.values[..]);
        if has_faults || origins.iter().any(|own| *own != 0.0) {
            let mut moved = zeros(values.len())?;
            for (&[start, end], origin) in self.starts.array_windows().zip(&origins) {
                let is_kept = |&k: &usize| !has_faults || values[k].is_finite();
                (start..end).filter(is_kept).for_each(|k| moved[k] = values[k] - origin);
            }
            values = moved.into();
        }
        let (starts, rows) = (self.starts[..].into(), self.rows[..].into());
        Ok(Sparse { len: self.len, starts, rows, values, names: Vec::new(), origins })
    }

    fn work(&self, cols: &[usize]) -> usize {
        ENTRY_WORK
            * cols.iter().map(|&col| 2 + self.starts[col + 1] - self.starts[col]).sum::<usize>()
    }

    /// Whether to copy vectors side by side, so that one read of an entry serves several.
    fn repays_interleaving(&self, cols: &[usize], vectors: usize) -> bool {
        vectors >= GROUP / 2 && self.work(cols) > 5 * ENTRY_WORK * self.len
    }

    /// [`Design::project`] for up to [`GROUP`] vectors.
    fn project_group(
        &self,
        cols: &[usize],
        vectors: &[&[f64]],
        panel: &mut [f64],
        level: Level,
    ) -> Result<()> {
        let rows = Buffer::collect((0..self.len).map(|row| side_by_side(vectors, row)))?;
        let rows = &rows[..];
        dispatch!(level, _simd => for (j, &col) in cols.iter().enumerate() {
            let mut sums = Row::ZERO;
            self.entries(col).each(#[inline(always)] |row, x| sums = sums + rows[row] * x);
            let cells = panel[j..].iter_mut().step_by(cols.len());
            cells.zip(sums.0).for_each(|(cell, sum)| *cell = sum);
        });
        Ok(())
    }

    /// [`Design::combine`] for up to [`GROUP`] vectors.
    fn combine_group(
        &self,
        cols: &[usize],
        coefficients: &[&[f64]],
        vectors: &mut [&mut [f64]],
        level: Level,
    ) -> Result<()> {
        let mut rows = Buffer::<Row<GROUP>>::zeros(self.len)?;
        let rows = &mut rows[..];
        dispatch!(level, _simd => for (j, &col) in cols.iter().enumerate() {
            let slopes = side_by_side(coefficients, j);
            self.entries(col).each(#[inline(always)] |row, x| rows[row] = rows[row] + slopes * x);
        });
        for (row, sums) in rows.iter().enumerate() {
            vectors.iter_mut().zip(sums.0).for_each(|(vector, sum)| vector[row] += sum);
        }
        Ok(())
    }

    /// A panel with `height` rows, whose cells `cell` computes from their row and their column.
    fn panel(
        &self,
        (height, cols): (usize, &[usize]),
        runner: &Runner,
        cell: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Result<Vec<f64>> {
        let mut panel = zeros(height * cols.len())?;
        let rows = panel.chunks_mut(cols.len().max(1)).enumerate();
        let bands = rows.flat_map(|(k, row)| {
            row.chunks_mut(BAND).zip(cols.chunks(BAND)).map(move |band| (k, band))
        });
        runner.run(
            height * self.work(cols),
            bands.collect::<Vec<_>>().into_iter(),
            &|(k, (out, cols))| {
                out.iter_mut().zip(cols).for_each(|(out, &col)| *out = cell(k, col));
                Ok(())
            },
        )?;
        runner.team.sum(&mut panel).map(|()| panel)
    }
}

impl Design for Sparse<'_> {
    fn shape(&self) -> [usize; 2] {
        self.shape()
    }

    fn cells(&self) -> usize {
        self.values.len()
    }

    fn origin(&self, col: usize) -> f64 {
        self.origins.get(col).copied().unwrap_or(0.0)
    }

    fn gram_limit(&self, _: usize) -> usize {
        // It costs a sweep for every four columns.
        120
    }

    fn gram(&self, cols: &[usize], weights: &[f64], runner: &Runner) -> Result<Vec<f64>> {
        let (side, mut gram) = (cols.len() + 1, zeros((cols.len() + 1).pow(2))?);
        gram[0] = weights.iter().sum();
        let bands = gram[side..].chunks_mut(32 * side).enumerate();
        runner.run(cols.len() * self.work(cols) / 2, bands, &|(band, rows)| {
            let mut weighted = zeros(self.len)?;
            for (j, out) in (32 * band..).zip(rows.chunks_mut(side)) {
                let own = self.entries(cols[j]);
                own.each(|row, x| weighted[row] = weights[row] * x);
                out[0] = own.dot(weights);
                for (out, &col) in out[1..].iter_mut().zip(&cols[..=j]) {
                    *out = self.entries(col).dot(&weighted);
                }
                own.each(|row, _| weighted[row] = 0.0);
            }
            Ok(())
        })?;
        runner.team.sum(&mut gram).map(|()| gram)
    }

    fn survey(&self, weights: &[f64], vectors: &[&[f64]], runner: &Runner) -> Result<Survey> {
        let all = Vec::from_iter(0..self.shape()[1]);
        let mut products = self.project(&all, &[vectors, &[weights]].concat(), runner)?;
        let means = products.split_off(vectors.len() * all.len());
        let share = if runner.team.is_alone() { 1.0 } else { weights.iter().sum() };
        let mut variances = self.panel((1, &all), runner, |_, col| {
            self.entries(col).squares_about(means[col], weights, share)
        })?;
        for (variance, mean) in variances.iter_mut().zip(&means) {
            *variance = beyond_rounding(*variance, mean * mean);
        }
        Ok(Survey { means, variances, products })
    }

    fn project(&self, cols: &[usize], vectors: &[&[f64]], runner: &Runner) -> Result<Vec<f64>> {
        if !self.repays_interleaving(cols, vectors.len()) {
            let product = |k: usize, col| self.entries(col).dot(vectors[k]);
            return self.panel((vectors.len(), cols), runner, product);
        }
        let (mut panel, level) = (zeros(vectors.len() * cols.len())?, runner.level);
        let groups = panel.chunks_mut(GROUP * cols.len()).zip(vectors.chunks(GROUP));
        runner.run(vectors.len() * self.work(cols), groups, &|(panel, vectors)| {
            self.project_group(cols, vectors, panel, level)
        })?;
        runner.team.sum(&mut panel).map(|()| panel)
    }

    fn combine(
        &self,
        cols: &[usize],
        coefficients: &[&[f64]],
        vectors: &mut [&mut [f64]],
        runner: &Runner,
    ) -> Result<()> {
        if self.repays_interleaving(cols, vectors.len()) {
            let (work, level) = (vectors.len() * self.work(cols), runner.level);
            let groups = vectors.chunks_mut(GROUP).zip(coefficients.chunks(GROUP));
            return runner.run(work, groups, &|(vectors, own)| {
                self.combine_group(cols, own, vectors, level)
            });
        }
        runner.run(
            vectors.len() * self.work(cols),
            vectors.iter_mut().zip(coefficients),
            &|(vector, own)| {
                for (&col, &coefficient) in cols.iter().zip(*own).filter(|(_, own)| **own != 0.0) {
                    self.entries(col).each(|row, x| vector[row] += coefficient * x);
                }
                Ok(())
            },
        )
    }

    fn pack(&self, cols: &[usize], _: &Runner) -> Result<Packed<'_>> {
        Ok(Packed::Sparse(self, cols.into()))
    }

    fn select(
        &self,
        rows: &[usize],
        cols: &[usize],
        runner: &Runner,
        body: &mut dyn FnMut(&dyn Design) -> Result<()>,
    ) -> Result<()> {
        let (mut places, mut starts) = (Vec::new(), vec![0]);
        grow(&mut places, self.len, u32::MAX)?;
        rows.iter().zip(0..).for_each(|(&row, place)| places[row] = place);
        let (mut own, mut values, mut len) = (Vec::new(), zeros(self.work(cols) / ENTRY_WORK)?, 0);
        grow(&mut own, values.len(), 0)?;
        for &col in cols {
            self.entries(col).each(|row, x| {
                (own[len], values[len]) = (places[row], x);
                len += usize::from(places[row] != u32::MAX);
            });
            runner.cover(starts[starts.len() - 1]..len)?;
            starts.push(len);
        }
        body(&Sparse {
            len: rows.len(),
            starts: starts.into(),
            rows: own.into(),
            values: values.into(),
            ..Sparse::default()
        })
    }
}
