//! The ROC handle.

use std::ffi::c_char;

use libc::size_t;

use super::bytes::mills_bytes;
use super::error::{create, mills_error, mills_status, required};
use super::options::{mills_options, with_rows};
use super::penalty::outcome;
use super::table::mills_table;
use super::views::{items, mills_vector, texts, vector};
use crate::error::Result;
use crate::roc::{Roc, roc_curve, roc_svg, roc_test};

/// A ROC curve. It never changes, and borrows nothing. Free it with `mills_roc_free`.
pub struct mills_roc(Roc);

fn inner(roc: Option<&mills_roc>) -> Result<&Roc> {
    required(roc, "`roc`").map(|roc| &roc.0)
}

/// The ROC curve of a `score` for a `y` of zeros and ones. A higher score points to 1, and ties count
/// half. It honours the options `weights` and `level`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_roc_curve(
    y: Option<&mills_vector>,
    score: Option<&mills_vector>,
    options: Option<&mills_options>,
    roc: Option<&mut *mut mills_roc>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(roc, error, || unsafe {
        let score = vector(score, "`score`")?;
        with_rows(options, outcome(y)?, |data, options| roc_curve(data, &score, options))
            .map(mills_roc)
    })
}

/// The area under the curve, or NaN for a null handle. It is never flipped to exceed a half.
#[unsafe(no_mangle)]
pub extern "C" fn mills_roc_auc(roc: Option<&mills_roc>) -> f64 {
    roc.map_or(f64::NAN, |roc| roc.0.auc())
}

/// DeLong's standard error of that.
#[unsafe(no_mangle)]
pub extern "C" fn mills_roc_auc_se(roc: Option<&mills_roc>) -> f64 {
    roc.map_or(f64::NAN, |roc| roc.0.auc_se())
}

/// A table with one column, `value`, and the rows `auc`, `se`, `lower`, `upper`, `ones`, `zeros` and
/// `missing`.
#[unsafe(no_mangle)]
pub extern "C" fn mills_roc_statistics(
    roc: Option<&mills_roc>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    create(table, error, || Ok(mills_table::new(inner(roc)?.statistics())))
}

/// The curve, with columns `threshold`, `sensitivity`, `specificity` and `precision`. A row is
/// predicted to be 1 if its score is at the threshold or above. The thresholds are infinity, and then
/// each score from the highest.
#[unsafe(no_mangle)]
pub extern "C" fn mills_roc_table(
    roc: Option<&mills_roc>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    create(table, error, || Ok(mills_table::new(inner(roc)?.table()?)))
}

/// A table with one column, `value`, and the rows `threshold`, `true_positives`, `false_positives`,
/// `false_negatives`, `true_negatives`, `sensitivity`, `specificity`, `precision` and `accuracy`.
#[unsafe(no_mangle)]
pub extern "C" fn mills_roc_confusion(
    roc: Option<&mills_roc>,
    threshold: f64,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    create(table, error, || Ok(mills_table::new(inner(roc)?.confusion(threshold)?)))
}

/// `mills_roc_confusion` at the highest threshold with the greatest sensitivity plus specificity.
#[unsafe(no_mangle)]
pub extern "C" fn mills_roc_youden(
    roc: Option<&mills_roc>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    create(table, error, || Ok(mills_table::new(inner(roc)?.youden()?)))
}

/// The same at the highest threshold with the least total cost, given that of each kind of error.
#[unsafe(no_mangle)]
pub extern "C" fn mills_roc_cheapest(
    roc: Option<&mills_roc>,
    false_positive: f64,
    false_negative: f64,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    create(table, error, || {
        Ok(mills_table::new(inner(roc)?.cheapest(false_positive, false_negative)?))
    })
}

/// DeLong's test that two scores have equal areas, on the rows that have both. The columns are those
/// of `mills_fit_coefficients`, and the rows `first`, `second` and `difference`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_roc_test(
    y: Option<&mills_vector>,
    first: Option<&mills_vector>,
    second: Option<&mills_vector>,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(table, error, || unsafe {
        let scores = [&vector(first, "`first`")?, &vector(second, "`second`")?];
        with_rows(options, outcome(y)?, |data, options| roc_test(data, scores, options))
            .map(mills_table::new)
    })
}

/// `count` curves as SVG text. `labels` names each in the legend, or is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_roc_svg(
    rocs: *const Option<&mills_roc>,
    count: size_t,
    labels: *const *const c_char,
    bytes: Option<&mut *mut mills_bytes>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(bytes, error, || unsafe {
        let labels = texts(labels, count, "`labels`")?;
        let rocs: Vec<_> = items(rocs, count.min(64), "`rocs`")?
            .iter()
            .map(|&roc| inner(roc))
            .collect::<Result<_>>()?;
        Ok(mills_bytes::new(roc_svg(&rocs, labels.as_deref())?.into()))
    })
}

/// Frees a curve. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn mills_roc_free(roc: Option<Box<mills_roc>>) {
    drop(roc);
}
