//! The versions of the library and of its binary interface.

use std::ffi::c_char;

use super::error::{guard, mills_error, mills_status};
use crate::error::error;

/// It rises when programs must be rebuilt, and is the number in the installed library's soname.
pub const MILLS_ABI_MAJOR: i32 = 1;
/// It rises when functions or constants are added.
pub const MILLS_ABI_MINOR: i32 = 0;

/// The library's version, as "major.minor.patch". The text lives for ever.
#[unsafe(no_mangle)]
pub extern "C" fn mills_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Checks that the library which was loaded can serve the program. Pass `MILLS_ABI_MAJOR` and
/// `MILLS_ABI_MINOR`. If it cannot, the status is `MILLS_ERROR_ARGUMENT`.
#[unsafe(no_mangle)]
pub extern "C" fn mills_check_abi(
    major: i32,
    minor: i32,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    guard(error, || {
        if major == MILLS_ABI_MAJOR && minor <= MILLS_ABI_MINOR {
            return Ok(());
        }
        Err(error!(
            Argument,
            "the program was built for version {major}.{minor} of the interface, but the library, \
             mills {}, has {MILLS_ABI_MAJOR}.{MILLS_ABI_MINOR}; install the matching library",
            env!("CARGO_PKG_VERSION")
        ))
    })
}
