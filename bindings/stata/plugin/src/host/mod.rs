//! Stata, as the plugin sees it. All the plugin's `unsafe` is here.

#![allow(unsafe_code)]

mod entry;
mod table;

use std::array::from_fn;
use std::ffi::{CStr, CString, c_int};
use std::ops::{Range, RangeInclusive};

use crate::failure::{Result, failure, filled};

/// The longest value of a string variable that is not a strL.
const LONGEST_STRING: usize = 2045;

/// A variable's place in the call's varlist, counting from 1.
pub type Variable = c_int;

/// An observation's number in the dataset, counting from 1.
pub type Observation = c_int;

/// Safe calls into Stata. The table holds a raw pointer, so this is neither `Send` nor `Sync`, and
/// the compiler keeps every callback on the calling thread.
pub struct Stata<'a> {
    table: &'a table::Table,
}

/// One of Stata's matrices.
pub struct Matrix<'a> {
    stata: &'a Stata<'a>,
    name: CString,
    pub cols: usize,
}

/// Some columns, stored by observation.
pub struct Panel<'a> {
    pub values: &'a mut [f64],
    /// The number of columns, which is at least 1.
    pub width: usize,
}

/// A column of one of several panels.
#[derive(Clone, Copy)]
pub struct Place {
    pub panel: usize,
    pub column: usize,
}

/// Variables that follow each other in the varlist, and in a panel from a place on.
pub struct Run {
    pub variables: Range<Variable>,
    pub place: Place,
}

impl Panel<'_> {
    /// The observations that it has room for.
    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// The greatest of some values and 0, found in lanes that do not wait for each other.
fn greatest(values: &[f64]) -> f64 {
    let greater = |most: f64, value: &f64| if *value > most { *value } else { most };
    let (groups, rest) = values.as_chunks::<16>();
    let lanes = groups.iter().fold([0.0; 16], |most, own| from_fn(|k| greater(most[k], &own[k])));
    lanes.iter().chain(rest).fold(0.0, greater)
}

fn check(status: c_int, what: &str) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(failure!(Other, "Stata refused to {what}")) }
}

impl Stata<'_> {
    /// Prints SMCL.
    pub fn display(&self, text: &str) {
        // SAFETY: the string outlives the call.
        unsafe { (self.table.display)(c_string(text).as_ptr()) };
    }

    fn error(&self, text: &str) {
        // SAFETY: the string outlives the call.
        unsafe { (self.table.error)(c_string(text).as_ptr()) };
    }

    /// Lets Stata handle its events, and says whether the user has pressed Break.
    pub fn is_stopped(&self) -> bool {
        // SAFETY: the flag is null or Stata's own. A signal handler may set it, so it is volatile.
        unsafe {
            (self.table.poll)() != 0
                || (!self.table.stop.is_null() && self.table.stop.read_volatile() != 0)
        }
    }

    /// The same as a failure.
    pub fn poll(&self) -> Result<()> {
        if self.is_stopped() { Err(failure!(Break, "")) } else { Ok(()) }
    }

    /// The least of the 27 missing values. Every number is below it.
    fn missing(&self) -> f64 {
        self.table.missing
    }

    fn storable(&self, value: f64) -> f64 {
        if value.abs() < self.missing() { value } else { self.missing() }
    }

    /// A local macro of the calling program.
    pub fn local(&self, name: &str) -> Result<String> {
        let name = c_string(&format!("_{name}"));
        // Stata cuts a macro to fit without saying so, so a full buffer is tried again larger.
        for size in (12..31).map(|power| 1 << power) {
            let mut buffer = filled(0u8, size + 1)?;
            // SAFETY: the buffer has the stated size, and a byte to spare.
            let status = unsafe {
                (self.table.read_macro)(name.as_ptr(), buffer.as_mut_ptr().cast(), size as c_int)
            };
            check(status, "read a macro")?;
            let text = CStr::from_bytes_until_nul(&buffer).ok();
            if let Some(text) = text.filter(|text| text.count_bytes() + 1 < size) {
                return Ok(text.to_string_lossy().into());
            }
        }
        Err(failure!(Other, "a macro is too long"))
    }

    /// Sets a local macro of the calling program.
    pub fn set_local(&self, name: &str, text: &str) -> Result<()> {
        let (name, text) = (c_string(&format!("_{name}")), c_string(text));
        // SAFETY: both strings outlive the call.
        check(unsafe { (self.table.write_macro)(name.as_ptr(), text.as_ptr()) }, "set a macro")
    }

    /// The length of the call's varlist.
    pub fn variables(&self) -> usize {
        // SAFETY: the callback takes nothing.
        unsafe { (self.table.variables)() as usize }
    }

    /// The side of the largest matrix that Stata will make.
    pub fn matrix_limit(&self) -> usize {
        self.table.matrix_limit.max(0) as usize
    }

    /// The range of `in`.
    pub fn range(&self) -> RangeInclusive<Observation> {
        // SAFETY: the callbacks take nothing.
        unsafe { (self.table.first_row)()..=(self.table.last_row)() }
    }

    /// Whether an observation of [`Self::range`] passes `if`.
    #[inline]
    pub fn passes_if(&self, observation: Observation) -> bool {
        // SAFETY: callers take the observation from Stata's own range.
        unsafe { (self.table.passes_if)(observation) != 0 }
    }

    /// Whether a variable of the varlist holds text.
    pub fn is_string(&self, variable: Variable) -> bool {
        // SAFETY: a session has checked that its variables are in the varlist.
        unsafe { (self.table.is_string)(variable) != 0 }
    }

    /// Reads each run into its places at some observations, as many as the panels hold, and counts
    /// them. Any of the missing values becomes NaN.
    pub fn read(
        &self,
        runs: &[Run],
        rows: impl Iterator<Item = Observation>,
        panels: &mut [Panel],
    ) -> Result<usize> {
        let (read, missing) = (self.table.read_number, self.missing());
        let height = panels.iter().map(Panel::height).min().unwrap_or(0);
        let starts: Vec<_> =
            panels.iter_mut().map(|panel| (panel.values.as_mut_ptr(), panel.width)).collect();
        let cursor = |Run { variables, place }: &Run| {
            let (start, width) = starts[place.panel];
            assert!(place.column + variables.len() <= width);
            (variables.start, variables.len(), start.wrapping_add(place.column), width)
        };
        let cursors: Vec<_> = runs.iter().map(cursor).collect();
        let (mut status, mut count) = (0, 0);
        for row in rows.take(height) {
            for &(mut variable, len, start, width) in &cursors {
                let mut cell = start.wrapping_add(count * width);
                let mut read_next = |_| {
                    // SAFETY: the callback checks its indices and writes one number, to a cell that
                    // is within the height and the width of its panel.
                    status |= unsafe { read(variable, row, cell) };
                    (variable, cell) = (variable + 1, cell.wrapping_add(1));
                };
                // Four calls to a turn of the loop take a twentieth less time.
                (0..len / 4).for_each(|_| (0..4).for_each(&mut read_next));
                (0..len % 4).for_each(read_next);
            }
            count += 1;
        }
        // Here this runs on vectors, and between the callbacks it would wait on each of them.
        let parts =
            panels.iter_mut().flat_map(|own| own.values[..count * own.width].chunks_mut(512));
        for part in parts.filter(|part| greatest(part) >= missing) {
            part.iter_mut().for_each(|own| *own = if *own < missing { *own } else { f64::NAN });
        }
        check(status, "read a variable").map(|()| count)
    }

    /// The same for one value.
    pub fn read_one(&self, variable: Variable, row: Observation) -> Result<f64> {
        let mut value = 0.0;
        // SAFETY: the callback checks its indices, and writes one number.
        check(unsafe { (self.table.read_number)(variable, row, &mut value) }, "read a variable")?;
        Ok(if value < self.missing() { value } else { f64::NAN })
    }

    /// Writes one value. NaN and anything beyond Stata's range become missing.
    pub fn write(&self, variable: Variable, row: Observation, value: f64) -> Result<()> {
        // SAFETY: the callback checks its indices.
        let status = unsafe { (self.table.write_number)(variable, row, self.storable(value)) };
        check(status, "write to a variable")
    }

    /// Appends the bytes of a string variable's value.
    pub fn read_string(
        &self,
        variable: Variable,
        row: Observation,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        // SAFETY: the variable is a string of the varlist, and the row is in Stata's range.
        let (len, is_long) = unsafe {
            ((self.table.string_length)(variable, row), (self.table.is_long_string)(variable) != 0)
        };
        check(len.min(0), "read a string")?;
        let (start, room) = (out.len(), LONGEST_STRING.max(len as usize) + 1);
        out.try_reserve(room)?;
        out.resize(start + room, 0);
        let buffer = out[start..].as_mut_ptr().cast();
        // SAFETY: the buffer has room for the longest value and its terminator.
        let status = unsafe {
            if is_long {
                (self.table.read_long_string)(variable, row, buffer, len.saturating_add(1)).min(0)
            } else {
                (self.table.read_string)(variable, row, buffer)
            }
        };
        out.truncate(start + len as usize);
        check(status, "read a string")
    }

    /// The matrix whose name is in a local macro. It must have at least this shape.
    pub fn matrix(&self, local: &str, [least_rows, least_cols]: [usize; 2]) -> Result<Matrix<'_>> {
        let name = c_string(&self.local(local)?);
        // SAFETY: the string outlives the calls.
        let [rows, cols] = [self.table.matrix_rows, self.table.matrix_cols]
            .map(|count| unsafe { count(name.as_ptr()) }.max(0) as usize);
        if rows < least_rows || cols < least_cols {
            return Err(failure!(
                Conformability,
                "the matrix `{local}` is {rows} by {cols}, but must be {least_rows} by {least_cols}"
            ));
        }
        Ok(Matrix { stata: self, name, cols })
    }
}

impl Matrix<'_> {
    /// One element, counting from 0. A missing one is NaN.
    pub fn get(&self, row: usize, col: usize) -> Result<f64> {
        let (read, mut value) = (self.stata.table.read_element, 0.0);
        // SAFETY: the callback checks its indices, and writes one number.
        let status =
            unsafe { read(self.name.as_ptr(), row as c_int + 1, col as c_int + 1, &mut value) };
        check(status, "read a matrix")?;
        Ok(if value < self.stata.missing() { value } else { f64::NAN })
    }

    /// Sets one element, counting from 0.
    pub fn set(&self, row: usize, col: usize, value: f64) -> Result<()> {
        let (write, value) = (self.stata.table.write_element, self.stata.storable(value));
        // SAFETY: the callback checks its indices.
        let status =
            unsafe { write(self.name.as_ptr(), row as c_int + 1, col as c_int + 1, value) };
        check(status, "write to a matrix")
    }
}
