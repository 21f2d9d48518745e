//! Statuses, error messages, and the guard on every entry point.

use std::ffi::{CString, c_char};
use std::ptr;

use super::c_string;
use crate::error::{Error, ErrorKind, Result, caught, error};

/// What became of a call: `MILLS_OK`, or one of `MILLS_ERROR_*`.
pub type mills_status = i32;

/// Success.
pub const MILLS_OK: mills_status = 0;
/// The call is malformed: a null pointer, lengths that differ, a value out of range.
pub const MILLS_ERROR_ARGUMENT: mills_status = 1;
/// The numbers do not fit the model. The message names the value and its row.
pub const MILLS_ERROR_DATA: mills_status = 2;
/// An option is set that this call cannot honour.
pub const MILLS_ERROR_OPTION: mills_status = 3;
/// The likelihood has no finite maximum, so no estimate exists.
pub const MILLS_ERROR_NO_MAXIMUM: mills_status = 4;
/// The search for the maximum ended before it arrived.
pub const MILLS_ERROR_NOT_CONVERGED: mills_status = 5;
/// The data cannot tell two parameters apart.
pub const MILLS_ERROR_NOT_IDENTIFIED: mills_status = 6;
/// The progress callback asked to stop.
pub const MILLS_ERROR_CANCELLED: mills_status = 7;
/// An allocation failed.
pub const MILLS_ERROR_MEMORY: mills_status = 8;
/// The problem is beyond a stated limit of size.
pub const MILLS_ERROR_TOO_LARGE: mills_status = 9;
/// A fault in mills: a panic was caught. Please report it.
pub const MILLS_ERROR_INTERNAL: mills_status = 10;
/// The caller's likelihood or all-reduce reported a failure, or the likelihood gave scores that are
/// not its derivatives.
pub const MILLS_ERROR_CALLBACK: mills_status = 11;

/// Why a call failed. Free it with `mills_error_free`.
pub struct mills_error {
    status: mills_status,
    message: CString,
}

/// The message, in UTF-8. It lives as long as `error`. A null `error` gives "".
#[unsafe(no_mangle)]
pub extern "C" fn mills_error_message(error: Option<&mills_error>) -> *const c_char {
    error.map_or(c"".as_ptr(), |error| error.message.as_ptr())
}

/// The status that the failed call returned. A null `error` gives `MILLS_OK`.
#[unsafe(no_mangle)]
pub extern "C" fn mills_error_status(error: Option<&mills_error>) -> mills_status {
    error.map_or(MILLS_OK, |error| error.status)
}

/// Frees an error. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn mills_error_free(error: Option<Box<mills_error>>) {
    drop(error);
}

fn status_of(kind: ErrorKind) -> mills_status {
    match kind {
        ErrorKind::Argument => MILLS_ERROR_ARGUMENT,
        ErrorKind::Data => MILLS_ERROR_DATA,
        ErrorKind::Option => MILLS_ERROR_OPTION,
        ErrorKind::NoMaximum => MILLS_ERROR_NO_MAXIMUM,
        ErrorKind::NotConverged => MILLS_ERROR_NOT_CONVERGED,
        ErrorKind::NotIdentified => MILLS_ERROR_NOT_IDENTIFIED,
        ErrorKind::Cancelled => MILLS_ERROR_CANCELLED,
        ErrorKind::Callback => MILLS_ERROR_CALLBACK,
        ErrorKind::Memory => MILLS_ERROR_MEMORY,
        ErrorKind::TooLarge => MILLS_ERROR_TOO_LARGE,
        ErrorKind::Internal => MILLS_ERROR_INTERNAL,
    }
}

/// Runs the body of an entry point, and reports its outcome through a status and `error`.
pub(super) fn guard(
    error: Option<&mut *mut mills_error>,
    body: impl FnOnce() -> Result<()>,
) -> mills_status {
    let failure = caught(body).err();
    let status = failure.as_ref().map_or(MILLS_OK, |failure| status_of(failure.kind()));
    if let Some(error) = error {
        let boxed = |failure: Error| {
            Box::into_raw(Box::new(mills_error { status, message: c_string(&failure.to_string()) }))
        };
        *error = failure.map_or(ptr::null_mut(), boxed);
    }
    status
}

/// What a message calls the `out` of [`create`].
pub(super) const RESULT: &str = "the pointer for the result";

/// As [`guard`], for a body that makes a handle. `*out` is NULL unless it succeeds.
pub(super) fn create<T>(
    out: Option<&mut *mut T>,
    error: Option<&mut *mut mills_error>,
    body: impl FnOnce() -> Result<T>,
) -> mills_status {
    guard(error, || {
        let out = required(out, RESULT)?;
        *out = ptr::null_mut();
        *out = Box::into_raw(Box::new(body()?));
        Ok(())
    })
}

/// Changes a handle, unless it is NULL.
pub(super) fn set<T>(handle: Option<&mut T>, change: impl FnOnce(&mut T)) -> mills_status {
    handle.map(change).map_or(MILLS_ERROR_ARGUMENT, |()| MILLS_OK)
}

/// What the value of an enumeration stands for, given the meanings of 0, 1, and so on.
pub(super) fn meaning<T: Copy>(value: i32, meanings: &[T], prefix: &str) -> Result<T> {
    let found = usize::try_from(value).ok().and_then(|value| meanings.get(value));
    found.copied().ok_or_else(|| error!(Argument, "{value} is not one of {prefix}_*"))
}

/// An argument that must not be NULL.
pub(super) fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| error!(Argument, "{name} is NULL"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_keeps_its_text() {
        let error = caught::<()>(|| panic!("lost at {}", 3)).unwrap_err();
        assert_eq!(status_of(error.kind()), MILLS_ERROR_INTERNAL);
        assert!(error.to_string().ends_with("lost at 3"));
    }
}
