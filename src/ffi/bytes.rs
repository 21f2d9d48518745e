//! The handle for bytes that the library made: saved fits, regression tables and pictures.

use std::ffi::{c_char, c_void};
use std::ptr;

use libc::size_t;

use super::error::{create, mills_error, mills_status, required};
use super::fit::{inner, mills_fit};
use super::table::mills_table;
use super::views::{items, optional_text, texts};
use crate::error::{Result, error};
use crate::fit::Fit;
use crate::report::{Format, check_fit_count, regression_table};

/// The markup of a regression table: one of `MILLS_FORMAT_*`.
pub type mills_format = i32;

/// Plain text for a fixed-width font.
pub const MILLS_FORMAT_TEXT: mills_format = 0;
/// A Markdown pipe table.
pub const MILLS_FORMAT_MARKDOWN: mills_format = 1;
/// A LaTeX `tabular` that needs no package.
pub const MILLS_FORMAT_LATEX: mills_format = 2;

/// UTF-8 text that the caller owns. Free it with `mills_bytes_free`.
pub struct mills_bytes(Vec<u8>);

impl mills_bytes {
    pub(super) fn new(mut bytes: Vec<u8>) -> Self {
        bytes.push(0);
        Self(bytes)
    }
}

/// The bytes, followed by a NUL; or NULL for a null handle.
#[unsafe(no_mangle)]
pub extern "C" fn mills_bytes_data(bytes: Option<&mills_bytes>) -> *const c_char {
    bytes.map_or(ptr::null(), |bytes| bytes.0.as_ptr().cast())
}

/// Their number, without the NUL.
#[unsafe(no_mangle)]
pub extern "C" fn mills_bytes_len(bytes: Option<&mills_bytes>) -> size_t {
    bytes.map_or(0, |bytes| bytes.0.len() - 1)
}

/// Frees the bytes. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn mills_bytes_free(bytes: Option<Box<mills_bytes>>) {
    drop(bytes);
}

/// The whole fit as bytes, which hold none of its rows.
#[unsafe(no_mangle)]
pub extern "C" fn mills_fit_save(
    fit: Option<&mills_fit>,
    bytes: Option<&mut *mut mills_bytes>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    create(bytes, error, || inner(fit)?.save().map(mills_bytes::new))
}

/// The fit that this or an earlier mills saved as `len` bytes. Damaged bytes, and those of a newer
/// format, give `MILLS_ERROR_DATA`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_load(
    bytes: *const c_void,
    len: size_t,
    fit: Option<&mut *mut mills_fit>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(fit, error, || unsafe {
        Fit::load(items(bytes.cast(), len, "`bytes`")?).map(mills_fit::new)
    })
}

/// `count` fits side by side: estimates with stars, errors in parentheses, then the sample and the
/// measures of fit. `titles` heads each column, or is NULL for (1), (2), and so on. Names and titles
/// are escaped, so they print as themselves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_regression_table(
    fits: *const Option<&mills_fit>,
    count: size_t,
    titles: *const *const c_char,
    format: mills_format,
    bytes: Option<&mut *mut mills_bytes>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(bytes, error, || unsafe {
        let format = match format {
            MILLS_FORMAT_TEXT => Format::Text,
            MILLS_FORMAT_MARKDOWN => Format::Markdown,
            MILLS_FORMAT_LATEX => Format::Latex,
            _ => return Err(error!(Argument, "the format {format} is not one of MILLS_FORMAT_*")),
        };
        check_fit_count(count)?;
        let fits: Vec<_> =
            items(fits, count, "`fits`")?.iter().map(|&fit| inner(fit)).collect::<Result<_>>()?;
        let titles = texts(titles, count, "`titles`")?;
        regression_table(&fits, titles.as_deref(), format).map(|text| mills_bytes::new(text.into()))
    })
}

/// A picture of a table as SVG text: survival curves with their bands, or a profile over rho.
/// `title` may be NULL. `labels` name the lines in the legend, and `count` is their number; or
/// `labels` is NULL. Text is escaped, so it shows as itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_table_svg(
    table: Option<&mills_table>,
    title: *const c_char,
    labels: *const *const c_char,
    count: size_t,
    bytes: Option<&mut *mut mills_bytes>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(bytes, error, || unsafe {
        let (title, labels) = (optional_text(title, "`title`")?, texts(labels, count, "`labels`")?);
        let text = required(table, "`table`")?.table.svg(title, labels.as_deref())?;
        Ok(mills_bytes::new(text.into()))
    })
}
