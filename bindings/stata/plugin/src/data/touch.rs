//! A second thread that touches the copy's memory before Stata's numbers are written to it.
//!
//! The system's first touch of a page costs a tenth as much as filling it, and in a virtual machine up
//! to three times as much. The reader takes batches from the front and the second thread from the
//! back, so they share that cost whatever it is, and neither waits for the other.

use std::iter::from_fn;
use std::panic::resume_unwind;
use std::slice::ChunksMut;
use std::sync::{Mutex, PoisonError};
use std::thread;

use crate::failure::leave_room;
use crate::host::Panel;

/// The numbers in the smallest page of memory.
pub const PAGE: usize = 512;

/// Fewer numbers than this repay no second thread.
const SHARED: usize = 1 << 19;

/// The bytes of its stack.
const STACK: usize = 1 << 18;

/// The same observations of each panel.
type Batch<'a> = Vec<Panel<'a>>;

/// Gives `body` the batches of some panels in order, each of `height` observations. Memory beyond the
/// `expected` observations is left untouched.
pub fn with_touched<'a, T>(
    panels: Vec<Panel<'a>>,
    [height, expected]: [usize; 2],
    threads: usize,
    body: impl FnOnce(&mut dyn Iterator<Item = Batch<'a>>) -> T,
) -> T {
    let (count, width) = (panels[0].height().div_ceil(height), panels.iter().map(|own| own.width));
    // The second thread needs its stack and the list of batches. With no heap of its own, it may take
    // a page for each.
    let needed = STACK + count * (PAGE + 4 * panels.len()) * size_of::<f64>();
    let shares = expected * width.sum::<usize>() > SHARED
        && threads != 1
        && thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)
        && leave_room(needed).is_ok();

    let cut = |Panel { values, width }| (<[f64]>::chunks_mut(values, height * width), width);
    let rest = Mutex::new(panels.into_iter().map(cut).collect::<Vec<_>>());
    let lock = || rest.lock().unwrap_or_else(PoisonError::into_inner);
    let take = |end: fn(&mut ChunksMut<'a, f64>) -> Option<&'a mut [f64]>| {
        let part =
            |(parts, width): &mut (_, usize)| Some(Panel { values: end(parts)?, width: *width });
        lock().iter_mut().map(part).collect::<Option<Batch>>().filter(|batch| !batch.is_empty())
    };
    let touch = || {
        let touch = |(number, mut batch): (usize, Batch<'a>)| {
            let pages = batch.iter_mut().flat_map(|own| own.values.iter_mut().step_by(PAGE));
            pages.take_while(|_| number * height < expected).for_each(|cell| *cell = 0.0);
            batch
        };
        (0..count).rev().zip(from_fn(|| take(ChunksMut::next_back))).map(touch).collect::<Vec<_>>()
    };
    thread::scope(|scope| {
        let spawn = || thread::Builder::new().stack_size(STACK).spawn_scoped(scope, touch).ok();
        let touched = shares.then(spawn).flatten().into_iter().flat_map(|helper| {
            helper.join().unwrap_or_else(|panic| resume_unwind(panic)).into_iter().rev()
        });
        let outcome = body(&mut from_fn(|| take(ChunksMut::next)).chain(touched));
        // After Break, this stops the second thread.
        lock().clear();
        outcome
    })
}
