//! Some columns on some observations.

use std::f64::consts::GOLDEN_RATIO;

use mills::{Buffer, Matrix};

use super::{Column, Session, Wanted, labels, load};
use crate::failure::{Failure, Result, failure, zeros};
use crate::host::Observation;

/// See the module.
pub struct Frame {
    /// The observations, in ascending order.
    pub rows: Buffer<Observation>,
    layout: Layout,
    /// The observations that there is room for, which is the distance from one column to the next.
    stride: usize,
    /// The columns, and then the table.
    values: Buffer<f64>,
}

/// The order of a frame's columns, in which each run that it was made from can be viewed as a matrix.
#[derive(Clone)]
pub struct Layout {
    /// Those that are stored one after another.
    columns: Vec<Column>,
    /// Those that are stored by observation.
    table: Vec<Column>,
}

impl Layout {
    /// For runs of several columns that are only ever viewed whole. Stored by observation, they are
    /// written in the order in which Stata gives them, which is faster.
    pub fn by_observation(runs: Vec<Vec<Column>>) -> Self {
        let (wide, single) = runs.into_iter().partition(|run| run.len() > 1);
        Self { columns: lay_out(single), table: lay_out(wide) }
    }
}

impl From<Vec<Vec<Column>>> for Layout {
    fn from(runs: Vec<Vec<Column>>) -> Self {
        Self { columns: lay_out(runs), table: Vec::new() }
    }
}

fn find(columns: &[Column], run: &[Column]) -> Option<usize> {
    if run.is_empty() { Some(0) } else { columns.windows(run.len()).position(|own| own == run) }
}

/// A list that holds each run in one piece. Runs share their columns where they overlap.
fn lay_out(mut runs: Vec<Vec<Column>>) -> Vec<Column> {
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    runs.into_iter().fold(Vec::new(), |columns, run| {
        let overlap = |first: &[Column], second: &[Column]| {
            (0..=run.len())
                .rev()
                .find(|&len| second.get(..len).is_some_and(|own| first.ends_with(own)))
        };
        match (overlap(&columns, &run).unwrap_or(0), overlap(&run, &columns).unwrap_or(0)) {
            _ if find(&columns, &run).is_some() => columns,
            (after, before) if after >= before => [&columns, &run[after..]].concat(),
            (_, before) => [&run, &columns[before..]].concat(),
        }
    })
}

/// About how many observations are wanted. Those that it tries are spread by the golden ratio, which
/// no period in the data can follow.
fn estimate_count(session: &Session, wanted: impl Wanted) -> Result<usize> {
    let range = session.stata.range();
    let (len, mut found) = (range.size_hint().0, 0);
    let tries = len.min(1024);
    for k in 0..tries {
        let place = (k as f64 * GOLDEN_RATIO).fract() * len as f64;
        found += usize::from(wanted(range.start() + place as Observation)?);
    }
    Ok(len * found / tries.max(1))
}

impl Frame {
    /// Reads columns on the observations that `if` and `in` select. `threads` of 0 leaves the number
    /// to the plugin.
    pub fn selected(session: &Session, layout: impl Into<Layout>, threads: usize) -> Result<Self> {
        Self::wanted(session, session.selected(), layout, threads)
    }

    /// The same on those that are `wanted`.
    pub fn wanted(
        session: &Session,
        wanted: impl Wanted,
        layout: impl Into<Layout>,
        threads: usize,
    ) -> Result<Self> {
        // Counting the observations first would be another pass through Stata's memory. So where
        // most seem to be wanted there is room for all, and what is not needed is never touched.
        let (layout, most) = (layout.into(), session.stata.range().size_hint().0);
        let expected = estimate_count(session, &wanted)?;
        let room = (2 * expected > most).then(|| Self::empty(layout.clone(), most).ok()).flatten();
        let Some(mut frame) = room else {
            return Self::listed(session, session.list(wanted)?, layout, threads);
        };
        let (mut rows, mut count, mut outcome) = (Buffer::zeros(most)?, 0, Ok(()));
        let slots = &mut rows[..];
        let found = session.rows_where(wanted, &mut outcome);
        let found = found.inspect(|row| (slots[count], count) = (*row, count + 1));
        frame.read_numbers(session, (found, expected), threads)?;
        rows.truncate(count);
        outcome.and_then(|()| Self { rows, ..frame }.with_labels(session))
    }

    /// The same on some observations.
    pub fn listed(
        session: &Session,
        rows: Buffer<Observation>,
        layout: impl Into<Layout>,
        threads: usize,
    ) -> Result<Self> {
        let mut frame = Self::empty(layout.into(), rows.len())?;
        frame.read_numbers(session, (rows.iter().copied(), rows.len()), threads)?;
        Self { rows, ..frame }.with_labels(session)
    }

    fn empty(layout: Layout, rows: usize) -> Result<Self> {
        // An odd number of cache lines keeps the columns out of each other's cache sets.
        let stride = rows.next_multiple_of(8) | 8;
        let values = zeros(stride.saturating_mul(layout.columns.len() + layout.table.len()))?;
        Ok(Self { rows: Buffer::default(), layout, stride, values })
    }

    fn read_numbers(
        &mut self,
        session: &Session,
        rows: (impl Iterator<Item = Observation>, usize),
        threads: usize,
    ) -> Result<()> {
        let Layout { columns, table } = &self.layout;
        let (first, last) = self.values.split_at_mut(columns.len() * self.stride);
        let panels = columns.chunks(1).zip(first.chunks_mut(self.stride));
        let numeric = panels.filter(|(column, _)| labels::grouped(session, &column[0]).is_none());
        let table = (!table.is_empty()).then_some((&table[..], last));
        load::fill(session, rows, numeric.chain(table).collect(), threads)
    }

    fn with_labels(mut self, session: &Session) -> Result<Self> {
        for (column, out) in self.layout.columns.iter().zip(self.values.chunks_mut(self.stride)) {
            if let Some(sources) = labels::grouped(session, column) {
                labels::number(session, sources, &self.rows, out)?;
            }
        }
        Ok(self)
    }

    /// Refuses a frame with no observations.
    pub fn nonempty(self) -> Result<Self> {
        if self.rows.is_empty() {
            Err(failure!(NoObservations, "no observations"))
        } else {
            Ok(self)
        }
    }

    /// The values from the start of a run, and its strides down and across.
    fn run(&self, run: &[Column]) -> (&[f64], [usize; 2]) {
        let Layout { columns, table } = &self.layout;
        if let Some(first) = find(table, run).filter(|_| run.len() > 1) {
            return (&self.values[columns.len() * self.stride + first..], [table.len(), 1]);
        }
        let first = find(columns, run).expect("a task loads the columns that it reads");
        (&self.values[first * self.stride..], [1, self.stride])
    }

    pub fn column(&self, column: &Column) -> &[f64] {
        &self.run(std::slice::from_ref(column)).0[..self.rows.len()]
    }

    pub fn matrix<'a>(&'a self, run: &[Column], names: Vec<&'a str>) -> Result<Matrix<'a>> {
        let (values, strides) = self.run(run);
        let strides = strides.map(|own| own as isize);
        Ok(Matrix::strided(values, [self.rows.len(), run.len()], strides)?.named(names)?)
    }

    /// Says whether a row has every value of some runs.
    pub fn completeness(&self, runs: &[Vec<Column>]) -> impl Fn(usize) -> bool + use<'_> {
        let runs: Vec<_> = runs.iter().map(|run| (self.run(run), run.len())).collect();
        move |row| {
            runs.iter().all(|&((values, [down, across]), len)| {
                (0..len).all(|k| !values[row * down + k * across].is_nan())
            })
        }
    }

    /// The library's failure, with any row that it names given as Stata's observation.
    pub fn locate(&self, error: mills::Error) -> Failure {
        let failure = Failure::from(error);
        let located = || {
            let (before, after) = failure.message.split_once(" (counting from 1)")?;
            let (before, row) = before.rsplit_once("row ")?;
            let observation = self.rows.get(row.parse::<usize>().ok()?.checked_sub(1)?)?;
            Some(format!("{before}observation {observation}{after}"))
        };
        match located() {
            Some(message) => Failure { message, ..failure },
            None => failure,
        }
    }
}
