//! Stata's variables, copied once into columns that the library can read.

mod column;
mod distinct;
mod frame;
mod labels;
mod load;
mod touch;
mod weights;

use std::collections::HashMap;

pub use column::Column;
pub use frame::{Frame, Layout};
use mills::Buffer;
pub use weights::{Weight, Weighting};

use crate::failure::{Result, failure};
use crate::host::{Observation, Stata, Variable};

/// The observations between two looks for Break.
const STRETCH: usize = 1 << 16;

/// Says whether an observation is wanted.
pub trait Wanted: Fn(Observation) -> Result<bool> {}

impl<F: Fn(Observation) -> Result<bool>> Wanted for F {}

/// Stata, with the names of the variables in the call.
pub struct Session<'a> {
    pub stata: &'a Stata<'a>,
    variables: HashMap<String, Variable>,
}

impl<'a> Session<'a> {
    /// Checks that the varlist has one variable for each source.
    pub fn new(stata: &'a Stata<'a>, sources: Vec<String>) -> Result<Self> {
        match (stata.variables(), sources.len()) {
            (given, needed) if given < needed => {
                Err(failure!(TooFewVariables, "the plugin needs {needed} variables, not {given}"))
            }
            (given, needed) if given > needed => {
                Err(failure!(TooManyVariables, "the plugin needs {needed} variables, not {given}"))
            }
            _ => Ok(Self { stata, variables: sources.into_iter().zip(1..).collect() }),
        }
    }

    fn is_string(&self, source: &str) -> bool {
        self.stata.is_string(self.variables[source])
    }

    fn numeric(&self, source: &str) -> Result<Variable> {
        if self.is_string(source) {
            return Err(failure!(TypeMismatch, "`{source}` is a string variable"));
        }
        Ok(self.variables[source])
    }

    /// The observations in the range of `in` that are `wanted`, as far as the first failure, which is
    /// left in `outcome`.
    fn rows_where(
        &self,
        wanted: impl Wanted,
        outcome: &mut Result<()>,
    ) -> impl Iterator<Item = Observation> {
        let (mut next, last) = self.stata.range().into_inner();
        next -= 1;
        std::iter::from_fn(move || {
            while next < last {
                next += 1;
                let is_due = (next as usize).is_multiple_of(STRETCH);
                match if is_due { self.stata.poll() } else { Ok(()) }.and_then(|()| wanted(next)) {
                    Ok(true) => return Some(next),
                    Ok(false) => {}
                    Err(failure) => (*outcome, next) = (Err(failure), last),
                }
            }
            None
        })
    }

    /// A list of those observations.
    pub fn list(&self, wanted: impl Wanted) -> Result<Buffer<Observation>> {
        let (mut rows, mut outcome) = (Buffer::zeros(self.stata.range().size_hint().0)?, Ok(()));
        let found = rows.iter_mut().zip(self.rows_where(wanted, &mut outcome));
        let count = found.map(|(slot, row)| *slot = row).count();
        rows.truncate(count);
        outcome.map(|()| rows)
    }

    /// Wants the observations that `if` selects.
    pub fn selected(&self) -> impl Wanted {
        |row| Ok(self.stata.passes_if(row))
    }

    /// Wants those where a variable is 1, whatever `if` says.
    pub fn marked(&self, source: &str) -> Result<impl Wanted> {
        let variable = self.numeric(source)?;
        Ok(move |row| Ok(self.stata.read_one(variable, row)? == 1.0))
    }

    /// Writes values to a variable.
    pub fn write(
        &self,
        source: &str,
        values: impl Iterator<Item = (Observation, f64)>,
    ) -> Result<()> {
        let variable = self.numeric(source)?;
        for (count, (row, value)) in values.enumerate() {
            if count.is_multiple_of(STRETCH) {
                self.stata.poll()?;
            }
            self.stata.write(variable, row, value)?;
        }
        Ok(())
    }

    /// Calls the library with options through which Break can stop it.
    pub fn stoppable<T>(&self, call: impl FnOnce(mills::Options) -> T) -> T {
        let progress = |_: &mills::Progress| !self.stata.is_stopped();
        call(mills::Options { progress: Some(&progress), ..Default::default() })
    }
}
