//! The copy from Stata.
//!
//! Stata gives one number a callback, fastest along an observation, and only to the calling thread.
//! That thread reads each number straight into its place, while [`super::touch`] prepares the memory.

use std::cell::Cell;
use std::collections::HashMap;

use super::touch::{PAGE, with_touched};
use super::{Column, Session};
use crate::failure::{Result, zeros};
use crate::host::{Observation, Panel, Place, Run};

/// The numbers in a batch of observations, which stays in the second-level cache.
const BATCH: usize = 1 << 15;

/// Where each variable is read to, and what is then made from it.
#[derive(Default)]
struct Plan<'a> {
    runs: Vec<Run>,
    /// Each column that is not read as it is, with its place and those of its variables.
    derived: Vec<(&'a Column, Place, Vec<Place>)>,
    /// The width of one more panel, for the variables that only others are made from.
    spare: usize,
}

impl<'a> Plan<'a> {
    fn new(session: &Session, panels: &[&'a [Column]]) -> Result<Self> {
        let (mut plan, mut places) = (Self::default(), HashMap::new());
        for (panel, columns) in panels.iter().enumerate() {
            for (column, own) in columns.iter().enumerate() {
                let place = Place { panel, column };
                match own.plain().map(|source| session.numeric(source)).transpose()? {
                    Some(variable) if !places.contains_key(&variable) => {
                        places.insert(variable, place);
                    }
                    _ => plan.derived.push((own, place, Vec::new())),
                }
            }
        }
        for (column, _, sources) in &mut plan.derived {
            for source in column.sources() {
                sources.push(*places.entry(session.numeric(&source)?).or_insert_with(|| {
                    plan.spare += 1;
                    Place { panel: panels.len(), column: plan.spare - 1 }
                }));
            }
        }
        let mut places = Vec::from_iter(places);
        places.sort_by_key(|(variable, _)| *variable);
        let runs = places.chunk_by(|(one, a), (next, b)| {
            (one + 1, a.panel, a.column + 1) == (*next, b.panel, b.column)
        });
        plan.runs.extend(
            runs.map(|run| Run { variables: run[0].0..run[run.len() - 1].0 + 1, place: run[0].1 }),
        );
        Ok(plan)
    }

    /// Makes the derived columns on the first `count` observations of a batch.
    fn derive(&self, batch: Vec<Panel>, count: usize) {
        let cells = batch.into_iter().map(|panel| (Cell::from_mut(panel.values), panel.width));
        let panels: Vec<_> = cells.collect();
        let cells = |Place { panel, column }| {
            let (cells, width) = panels[panel];
            cells.as_slice_of_cells().chunks_exact(width).take(count).map(move |row| &row[column])
        };
        for (column, out, sources) in &self.derived {
            for (source, &place) in sources.iter().enumerate() {
                column.take(source, cells(*out).zip(cells(place).map(Cell::get)));
            }
        }
    }
}

/// Fills some panels, each with its columns. All have room for as many observations, and for these,
/// of which about `expected` will come.
pub fn fill(
    session: &Session,
    (mut rows, expected): (impl Iterator<Item = Observation>, usize),
    panels: Vec<(&[Column], &mut [f64])>,
    threads: usize,
) -> Result<()> {
    let Some(room) = panels.first().map(|(columns, values)| values.len() / columns.len()) else {
        rows.for_each(drop);
        return Ok(());
    };
    let columns: Vec<_> = panels.iter().map(|(columns, _)| *columns).collect();
    let plan = Plan::new(session, &columns)?;
    let width: usize = columns.iter().map(|own| own.len()).sum();
    let height = (BATCH / width).max(PAGE).min(room);
    let mut spare = zeros(plan.spare * height)?;
    let panels = panels.into_iter().map(|(own, values)| Panel { values, width: own.len() });
    with_touched(panels.collect(), [height, expected], threads, |batches| {
        for mut batch in batches {
            session.stata.poll()?;
            // Writes to many columns would each wait for memory. This brings them into cache first.
            let narrow = batch.iter_mut().filter(|panel| panel.width == 1);
            narrow.for_each(|panel| panel.values.fill(0.0));
            let wanted = batch[0].height();
            let extra = (plan.spare > 0).then(|| Panel { values: &mut spare, width: plan.spare });
            let mut batch: Vec<_> = batch.into_iter().chain(extra).collect();
            let count = session.stata.read(&plan.runs, &mut rows, &mut batch)?;
            plan.derive(batch, count);
            if count < wanted {
                break;
            }
        }
        Ok(())
    })
}
