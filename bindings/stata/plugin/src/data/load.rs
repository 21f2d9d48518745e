//! The copy from Stata.
//!
//! Stata gives one number a callback, fastest along an observation, and only to the calling thread.
//! That thread reads each number straight into its column. A second one runs ahead and touches the
//! memory, because the system's first touch of a page costs nearly half as much as filling it.

use std::collections::HashMap;
use std::sync::mpsc::sync_channel;
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::{Column, Session};
use crate::failure::{Result, leave_room, zeros};
use crate::host::{Observation, Variable};

/// The numbers in a batch of observations, which stays in the second-level cache.
const BATCH: usize = 1 << 16;

/// The numbers in the smallest page of memory.
const PAGE: usize = 512;

/// How many observations ahead the second thread may be: two huge pages of each column.
const LEAD: usize = 1 << 19;

/// Fewer numbers than this repay no second thread.
const SHARED: usize = 1 << 19;

/// The bytes of its stack.
const STACK: usize = 1 << 18;

/// Where each variable is read to, and what is then made from it.
#[derive(Default)]
struct Plan<'a> {
    /// First those that are columns themselves, and then those that only others are made from.
    variables: Vec<Variable>,
    direct: usize,
    /// Each other column, with the places of its variables.
    derived: Vec<(&'a Column, Vec<usize>)>,
}

impl<'a> Plan<'a> {
    /// The plan for some columns, and their values in its order: the direct, then the derived.
    fn new<'b>(
        session: &Session,
        columns: Vec<(&'a Column, &'b mut [f64])>,
    ) -> Result<(Self, Vec<&'b mut [f64]>)> {
        let (mut plan, mut places) = (Self::default(), HashMap::new());
        let (mut outs, mut others) = (Vec::new(), Vec::new());
        for (column, out) in columns {
            match column.plain().map(|source| session.numeric(source)).transpose()? {
                Some(variable) if !places.contains_key(&variable) => {
                    places.insert(variable, plan.variables.len());
                    plan.variables.push(variable);
                    outs.push(out);
                }
                _ => others.push((column, out)),
            }
        }
        plan.direct = outs.len();
        for (column, out) in others {
            let mut own = Vec::new();
            for source in column.sources() {
                let variable = session.numeric(&source)?;
                own.push(*places.entry(variable).or_insert_with(|| {
                    plan.variables.push(variable);
                    plan.variables.len() - 1
                }));
            }
            plan.derived.push((column, own));
            outs.push(out);
        }
        Ok((plan, outs))
    }
}

/// Fills each column's values on some observations. The columns have room for at least those.
pub fn fill(
    session: &Session,
    mut rows: impl Iterator<Item = Observation>,
    columns: Vec<(&Column, &mut [f64])>,
    threads: usize,
) -> Result<()> {
    let (plan, outs) = Plan::new(session, columns)?;
    let Some(room) = outs.first().map(|out| out.len()) else {
        rows.for_each(drop);
        return Ok(());
    };
    let height = (BATCH / outs.len()).max(PAGE).min(room);
    let mut spare = zeros((plan.variables.len() - plan.direct) * height)?;
    // The second thread needs its stack, and a list of slices for each batch that waits.
    let needed = STACK + (LEAD / height + 2) * (PAGE + 4 * outs.len()) * size_of::<f64>();
    let shares = room * outs.len() > SHARED
        && threads != 1
        && thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)
        && leave_room(needed).is_ok();

    let mut rest: Vec<_> = outs.into_iter().map(|out| out.chunks_mut(height)).collect();
    let batches = Mutex::new(std::iter::from_fn(|| {
        rest.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>()
    }));
    let next = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
    // The first batch lies in a fresh huge page of every column. The two threads take those from
    // opposite ends.
    let mut first = next();
    thread::scope(|scope| {
        let (sender, touched) = sync_channel(if shares { LEAD / height } else { 0 });
        let touch = move || {
            std::iter::from_fn(next).try_for_each(|mut batch| {
                batch
                    .iter_mut()
                    .flat_map(|out| out.iter_mut().step_by(PAGE))
                    .for_each(|cell| *cell = 0.0);
                // This fails, and ends the thread, once the reader has finished.
                sender.send(batch).ok()
            })
        };
        let has_helper =
            shares && thread::Builder::new().stack_size(STACK).spawn_scoped(scope, touch).is_ok();
        let later = || if has_helper { touched.recv().ok() } else { next() };
        while let Some(mut batch) = first.take().or_else(later) {
            session.stata.poll()?;
            // Scattered writes would each wait for memory. This brings the batch into cache first.
            batch.iter_mut().rev().for_each(|out| out.fill(0.0));
            let (wanted, made) = (batch[0].len(), batch.split_off(plan.direct));
            let mut read: Vec<_> = batch.into_iter().chain(spare.chunks_mut(height)).collect();
            let count =
                session.stata.read(&plan.variables, rows.by_ref().take(wanted), &mut read)?;
            for ((column, places), out) in plan.derived.iter().zip(made) {
                for (source, &place) in places.iter().enumerate() {
                    column.take(source, read[place][..count].iter().copied(), out);
                }
            }
            if count < wanted {
                break;
            }
        }
        Ok(())
    })
}
