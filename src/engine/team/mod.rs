//! The processes that share a call's rows, and how they stay in step.
//!
//! All that they have is a sum of buffers of one length, so a process that fails cannot answer
//! whatever the others send next. Every exchange therefore opens with a [`meeting`] of fixed length.
//! A process that fails comes to the next meeting with its error, and there all of them stop.
//!
//! Sums are rank 0's on every process, so whatever is decided from them is decided alike. Code that
//! decides from its own rows must ask the others, and must pass on an error that
//! [ends the call](Error::ends_call).

mod labels;
mod meeting;
mod sums;
pub mod terms;

use std::cell::{Cell, RefCell};

use meeting::Purpose;

use crate::error::{Error, Result, caught, error};
use crate::options::Processes;

/// See the module. A team of one process has nothing to say, and each method does the obvious.
pub struct Team<'a> {
    processes: Option<Processes<'a>>,
    /// What the call's errors are named by.
    name: &'a str,
    is_apart: Cell<bool>,
    /// The error at which all stopped. Nothing is sent after it.
    stopped: RefCell<Option<Error>>,
}

/// Runs the whole of a call, so that an error before its first exchange reaches the other processes.
pub fn together<T>(processes: Option<Processes>, body: impl FnOnce() -> Result<T>) -> Result<T> {
    Team::new(processes, "").run(body)
}

/// The error of a call that was given `processes`, for `what` in it that is no sum over rows.
pub fn needs_order(what: &str) -> Error {
    error!(
        Option,
        "{what} needs all the rows in order, so it cannot honour the option `processes`; bring \
         them to one process"
    )
}

impl<'a> Team<'a> {
    /// A team that has not met.
    pub fn new(processes: Option<Processes<'a>>, name: &'a str) -> Self {
        Self { processes, name, is_apart: Cell::new(false), stopped: RefCell::default() }
    }

    /// Whether this team speaks for any processes, even if it is [apart](Self::apart) just now.
    pub fn has_processes(&self) -> bool {
        self.processes.is_some()
    }

    #[inline]
    fn others(&self) -> Option<Processes<'a>> {
        self.processes.filter(|_| !self.is_apart.get())
    }

    /// Whether sums are over this process's rows alone.
    #[inline]
    pub fn is_alone(&self) -> bool {
        self.others().is_none()
    }

    /// The number of this process.
    pub fn rank(&self) -> usize {
        self.others().map_or(0, |own| own.rank)
    }

    /// Runs `body` as if there were no other process.
    pub fn apart<T>(&self, body: impl FnOnce() -> T) -> T {
        let before = self.is_apart.replace(true);
        let outcome = body();
        self.is_apart.set(before);
        outcome
    }

    /// Runs `body`, which then has succeeded on every process, or has failed on all with one error.
    pub fn run<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.is_alone() {
            return body();
        }
        let outcome = caught(body);
        self.is_apart.set(false);
        self.meet(Purpose::End, outcome)
    }

    /// The same for a part of a call whose failure need not be the end. The outer error is the end.
    pub fn attempt<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<Result<T>> {
        // All must be inside before any can fail, or one that had left would miss the second try.
        self.meet(Purpose::Attempt, Ok(()))?;
        let outcome = self.run(body);
        self.stopped.take();
        Ok(outcome)
    }

    /// Gives back this process's `outcome`, unless any process has failed.
    fn meet<T>(&self, purpose: Purpose, outcome: Result<T>) -> Result<T> {
        let Some(processes) = self.others() else { return outcome };
        if let Some(failure) = &*self.stopped.borrow() {
            return Err(failure.clone());
        }
        match outcome {
            Ok(value) => meeting::attend(processes, purpose).map(|()| value),
            Err(failure) if failure.is_shared() => Err(failure),
            Err(failure) => Err(meeting::report(processes, failure.within(self.name))),
        }
        .map_err(|failure| self.stop(failure))
    }

    /// Records an error that every process has, or that none can be told of.
    fn stop(&self, failure: Error) -> Error {
        self.stopped.borrow_mut().insert(failure.shared()).clone()
    }
}

impl Processes<'_> {
    /// One round: a call of the callback.
    fn add(&self, values: &mut [f64]) -> Result<()> {
        let failure = || error!(Callback, "the all-reduce callback reported a failure");
        (self.all_reduce)(values).then_some(()).ok_or_else(failure)
    }

    /// The same for whole numbers, whose sums are then the same everywhere whatever the rounding.
    fn count(&self, counts: &mut [f64]) -> Result<()> {
        self.add(counts)?;
        counts.iter_mut().for_each(|count| *count = count.round());
        Ok(())
    }
}
