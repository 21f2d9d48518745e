//! The C interface. It converts and guards, and holds no statistics.
//!
//! Pointers are handled here and nowhere else. What a caller promises of them is stated once, at
//! the top of `mills.h`; "the contract" in a safety comment means that text.
#![allow(unsafe_code, non_camel_case_types)]
#![allow(clippy::missing_safety_doc, reason = "the contract is stated once, in the header")]

pub mod bytes;
pub mod curves;
pub mod data;
pub mod error;
pub mod estimators;
pub mod fit;
pub mod hypotheses;
pub mod likelihood;
pub mod margins;
pub mod normal;
pub mod options;
pub mod path;
pub mod penalty;
pub mod predictions;
pub mod processes;
pub mod roc;
pub mod selection;
pub mod survival;
pub mod table;
pub mod version;
pub mod views;

use std::ffi::{CString, c_char};
use std::ptr;

/// Text for C. Names come from C strings and so hold no NUL.
fn c_string(text: &str) -> CString {
    CString::new(text).unwrap_or_default()
}

/// One of a list of strings, or NULL.
fn string_at(strings: Option<&Vec<CString>>, position: usize) -> *const c_char {
    strings.and_then(|strings| strings.get(position)).map_or(ptr::null(), |text| text.as_ptr())
}
