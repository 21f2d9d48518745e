//! The copy from Stata.
//!
//! Stata gives one number a callback, fastest along an observation, and only to the calling thread.
//! So that thread does nothing but read batches of observations. A second one turns each batch into
//! columns, and pays for the first touch of their memory.

use std::collections::HashMap;
use std::sync::mpsc::sync_channel;
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::{Column, Session};
use crate::failure::{Result, failure, filled};
use crate::host::{Observation, Variable};

/// The numbers in a batch, which stays in the second-level cache.
const BATCH: usize = 1 << 15;

/// The batches that may wait between the threads. Fewer than this in all repay no second thread.
const DEPTH: usize = 16;

/// The columns that are being filled.
struct Targets<'a> {
    /// Each column, the places of its sources in a batch's rows, and what is left to fill.
    columns: Vec<(&'a Column, Vec<usize>, &'a mut [f64])>,
    width: usize,
    missing: f64,
}

impl Targets<'_> {
    fn take(&mut self, batch: &[f64]) {
        let (width, missing) = (self.width, self.missing);
        for (column, places, rest) in &mut self.columns {
            let out = rest.split_off_mut(..batch.len() / width).unwrap_or_default();
            for (source, &place) in places.iter().enumerate() {
                let values = batch.chunks_exact(width).map(|row| row[place]);
                column.take(
                    source,
                    values.map(|own| if own < missing { own } else { f64::NAN }),
                    out,
                );
            }
        }
    }
}

/// Fills each column's values on some observations.
pub fn fill(
    session: &Session,
    mut rows: impl Iterator<Item = Observation>,
    columns: Vec<(&Column, &mut [f64])>,
    threads: usize,
) -> Result<()> {
    let room = columns.first().map_or(0, |(_, out)| out.len());
    let (mut variables, mut known) = (Vec::<Variable>::new(), HashMap::new());
    let mut targets = Targets { columns: Vec::new(), width: 0, missing: session.stata.missing() };
    for (column, out) in columns {
        let mut places = Vec::new();
        for source in column.sources() {
            let variable = session.numeric(&source)?;
            places.push(*known.entry(variable).or_insert_with(|| {
                variables.push(variable);
                variables.len() - 1
            }));
        }
        targets.columns.push((column, places, out));
    }
    targets.width = variables.len().max(1);
    let (width, height) = (targets.width, (BATCH / targets.width).max(64));
    // Whether the batch is full, so that more may follow.
    let mut read = |batch: &mut Vec<f64>| -> Result<bool> {
        session.stata.poll()?;
        let count = session.stata.read(&variables, &mut rows, batch)?;
        batch.truncate(count * width);
        Ok(count == height)
    };

    let targets = Mutex::new(targets);
    let take = |batch: &[f64]| targets.lock().unwrap_or_else(PoisonError::into_inner).take(batch);
    let has_cores = || thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
    let shares = room > DEPTH * height && threads != 1 && has_cores();
    thread::scope(|scope| {
        let ((to_helper, full), (to_reader, empty)) =
            (sync_channel::<Vec<f64>>(DEPTH), sync_channel(DEPTH));
        let work = move || {
            for batch in full {
                take(&batch);
                // The reader may have stopped.
                let _ = to_reader.send(batch);
            }
        };
        let has_helper = shares && thread::Builder::new().spawn_scoped(scope, work).is_ok();
        let lost = || failure!(Other, "the thread that copies the data has ended");
        let mut batch = filled(0.0, height * width)?;
        for number in 1.. {
            let is_full = read(&mut batch)?;
            if has_helper {
                to_helper.send(batch).map_err(|_| lost())?;
                batch = if number < DEPTH {
                    filled(0.0, height * width)?
                } else {
                    empty.recv().map_err(|_| lost())?
                };
            } else {
                take(&batch);
            }
            if !is_full {
                break;
            }
        }
        Ok(())
    })
}
