//! Some columns on some observations.

use mills::{Buffer, Matrix};

use super::{Column, STRETCH, Session, labels, load};
use crate::failure::{Failure, Result, failure, zeros};
use crate::host::Observation;

/// See the module.
pub struct Frame {
    /// The observations, in ascending order.
    pub rows: Vec<Observation>,
    columns: Vec<Column>,
    /// The distance from one column to the next in `values`.
    stride: usize,
    values: Buffer<f64>,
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

impl Frame {
    /// Reads runs of columns on the observations that `if` and `in` select. Each run can then be
    /// viewed as a matrix. `threads` of 0 leaves the number to the plugin.
    pub fn selected(session: &Session, runs: Vec<Vec<Column>>, threads: usize) -> Result<Self> {
        // Counting the observations first would be another pass through Stata's memory. So where
        // most seem to be selected there is room for all, and what is not needed is never touched.
        let (stata, mut rows) = (session.stata, Vec::new());
        let (most, probe) = (stata.range().size_hint().0, stata.range().take(1024));
        let is_dense = probe.filter(|row| stata.passes_if(*row)).count() >= 768;
        let room = is_dense.then(|| Self::empty(runs.clone(), most).ok()).flatten();
        let Some(mut frame) = room else {
            return Self::listed(session, session.selected()?, runs, threads);
        };
        rows.try_reserve_exact(most)?;
        let mut is_stopped = false;
        let selection = stata.range().take_while(|row| {
            is_stopped =
                is_stopped || ((*row as usize).is_multiple_of(STRETCH) && stata.is_stopped());
            !is_stopped
        });
        let selection =
            selection.filter(|row| stata.passes_if(*row)).inspect(|row| rows.push(*row));
        frame.read_numbers(session, selection, threads)?;
        if is_stopped {
            return Err(failure!(Break, ""));
        }
        Self { rows, ..frame }.with_labels(session)
    }

    /// The same on some observations.
    pub fn listed(
        session: &Session,
        rows: Vec<Observation>,
        runs: Vec<Vec<Column>>,
        threads: usize,
    ) -> Result<Self> {
        let mut frame = Self::empty(runs, rows.len())?;
        frame.read_numbers(session, rows.iter().copied(), threads)?;
        Self { rows, ..frame }.with_labels(session)
    }

    fn empty(runs: Vec<Vec<Column>>, rows: usize) -> Result<Self> {
        // An odd number of cache lines keeps the columns out of each other's cache sets.
        let (columns, stride) = (lay_out(runs), rows.next_multiple_of(8) | 8);
        let values = zeros(stride.saturating_mul(columns.len()))?;
        Ok(Self { rows: Vec::new(), columns, stride, values })
    }

    fn read_numbers(
        &mut self,
        session: &Session,
        rows: impl Iterator<Item = Observation>,
        threads: usize,
    ) -> Result<()> {
        let columns = self.columns.iter().zip(self.values.chunks_mut(self.stride));
        let numeric = columns.filter(|(column, _)| labels::grouped(session, column).is_none());
        load::fill(session, rows, numeric.collect(), threads)
    }

    fn with_labels(mut self, session: &Session) -> Result<Self> {
        for (column, out) in self.columns.iter().zip(self.values.chunks_mut(self.stride)) {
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

    /// The values from the start of a run.
    fn run(&self, run: &[Column]) -> &[f64] {
        let first = find(&self.columns, run).expect("a task loads the columns that it reads");
        &self.values[first * self.stride..]
    }

    pub fn column(&self, column: &Column) -> &[f64] {
        &self.run(std::slice::from_ref(column))[..self.rows.len()]
    }

    pub fn matrix<'a>(&'a self, run: &[Column], names: Vec<&'a str>) -> Result<Matrix<'a>> {
        Ok(Matrix::strided(self.run(run), [self.rows.len(), run.len()], [1, self.stride as isize])?
            .named(names)?)
    }

    /// Whether no column is missing on a row.
    pub fn is_complete(&self, row: usize) -> bool {
        !self.values[row..].iter().step_by(self.stride).any(|value| value.is_nan())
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
