//! The handle for the rows that a call after a fit reads.

use super::error::{mills_status, required, set};
use super::views::{matrix, mills_matrix, mills_sparse, mills_vector, optional};
use crate::data::{Data, Limit, WeightKind, Weights};
use crate::error::Result;

/// Views of rows, old or new, by their role. Each setter copies a view, not its numbers or names,
/// and NULL unsets it. A call reads only the roles that it needs. Free it with `mills_data_free`.
#[derive(Default)]
pub struct mills_data {
    y: Option<mills_vector>,
    pub(super) x: Option<mills_matrix>,
    pub(super) sparse_x: Option<mills_sparse>,
    endogenous: Option<mills_matrix>,
    instruments: Option<mills_matrix>,
    selected: Option<mills_vector>,
    z: Option<mills_matrix>,
    limits: [Option<mills_vector>; 2],
    event: Option<mills_vector>,
    entry: Option<mills_vector>,
    strata: Option<mills_vector>,
    pub(super) offset: Option<mills_vector>,
    weights: Option<mills_vector>,
    clusters: [Option<mills_vector>; 2],
}

/// New data with no views.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_new() -> Box<mills_data> {
    Box::default()
}

/// Frees the handle, and nothing that it views. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_free(data: Option<Box<mills_data>>) {
    drop(data);
}

/// The outcome. Residuals and scores need it. With it, margins use only the rows that the estimator
/// would; without it, every row that has its regressors.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_y(
    data: Option<&mut mills_data>,
    y: Option<&mills_vector>,
) -> mills_status {
    set(data, |data| data.y = y.copied())
}

/// The outcome's regressors, in the fit's order. If both have names, they must agree.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_x(
    data: Option<&mut mills_data>,
    x: Option<&mills_matrix>,
) -> mills_status {
    set(data, |data| data.x = x.copied())
}

/// The same as a sparse matrix, for the predictions of a path.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_sparse_x(
    data: Option<&mut mills_data>,
    x: Option<&mills_sparse>,
) -> mills_status {
    set(data, |data| data.sparse_x = x.copied())
}

/// The endogenous regressors of `mills_iv`.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_endogenous(
    data: Option<&mut mills_data>,
    endogenous: Option<&mills_matrix>,
) -> mills_status {
    set(data, |data| data.endogenous = endogenous.copied())
}

/// Its instruments. They go with `y`, and serve only to drop the rows that lack one.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_instruments(
    data: Option<&mut mills_data>,
    instruments: Option<&mills_matrix>,
) -> mills_status {
    set(data, |data| data.instruments = instruments.copied())
}

/// The indicator of treatment. It goes with `y`, and some targets need it.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_treated(
    data: Option<&mut mills_data>,
    treated: Option<&mills_vector>,
) -> mills_status {
    mills_data_set_selected(data, treated)
}

/// The selection indicator, which goes with `y`. It and `treated` are one role.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_selected(
    data: Option<&mut mills_data>,
    selected: Option<&mills_vector>,
) -> mills_status {
    set(data, |data| data.selected = selected.copied())
}

/// The regressors of selection or treatment.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_z(
    data: Option<&mut mills_data>,
    z: Option<&mills_matrix>,
) -> mills_status {
    set(data, |data| data.z = z.copied())
}

/// Limits for each row, in place of the fit's. They are needed where the fit's varied by row. After
/// `mills_intreg` they are the outcome, and stand in for `y`.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_limits(
    data: Option<&mut mills_data>,
    lower: Option<&mills_vector>,
    upper: Option<&mills_vector>,
) -> mills_status {
    set(data, |data| data.limits = [lower.copied(), upper.copied()])
}

/// The outcome of a model of a time. It and `y` are one role.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_time(
    data: Option<&mut mills_data>,
    time: Option<&mills_vector>,
) -> mills_status {
    mills_data_set_y(data, time)
}

/// The indicator of an event, which goes with `time`.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_event(
    data: Option<&mut mills_data>,
    event: Option<&mills_vector>,
) -> mills_status {
    set(data, |data| data.event = event.copied())
}

/// The times of entry, which go with `time` if the fit had them.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_entry(
    data: Option<&mut mills_data>,
    entry: Option<&mills_vector>,
) -> mills_status {
    set(data, |data| data.entry = entry.copied())
}

/// The labels of the strata, which go with `time` if the fit had them. On rows whose curves are
/// wanted, they choose each row's baseline.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_strata(
    data: Option<&mut mills_data>,
    strata: Option<&mills_vector>,
) -> mills_status {
    set(data, |data| data.strata = strata.copied())
}

/// The offset, which is needed if the fit had one.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_offset(
    data: Option<&mut mills_data>,
    offset: Option<&mills_vector>,
) -> mills_status {
    set(data, |data| data.offset = offset.copied())
}

/// Weights for margins, which need them if the fit had them, and for scores.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_weights(
    data: Option<&mut mills_data>,
    weights: Option<&mills_vector>,
) -> mills_status {
    set(data, |data| data.weights = weights.copied())
}

/// Cluster labels. They serve only to drop the rows whose label is NaN, as the estimator did.
#[unsafe(no_mangle)]
pub extern "C" fn mills_data_set_clusters(
    data: Option<&mut mills_data>,
    clusters: Option<&mills_vector>,
    clusters2: Option<&mills_vector>,
) -> mills_status {
    set(data, |data| data.clusters = [clusters.copied(), clusters2.copied()])
}

/// The Rust form of a handle that must not be NULL.
pub(super) unsafe fn rows<'a>(data: Option<&mills_data>) -> Result<Data<'a>> {
    let data = required(data, "`data`")?;
    // SAFETY: by the contract the arrays that the handle borrows are valid during the call.
    let vector = |view: &Option<mills_vector>, name| unsafe { optional(view.as_ref(), name) };
    let matrix = |view: &Option<mills_matrix>, name| {
        // SAFETY: the same.
        view.as_ref().map(|view| unsafe { matrix(Some(view), name) }).transpose()
    };
    Ok(Data {
        y: vector(&data.y, "`y`")?,
        x: matrix(&data.x, "`x`")?,
        endogenous: matrix(&data.endogenous, "`endogenous`")?,
        instruments: matrix(&data.instruments, "`instruments`")?,
        indicator: vector(&data.selected, "`selected`")?,
        z: matrix(&data.z, "`z`")?,
        lower: vector(&data.limits[0], "`lower`")?.map_or(Limit::None, Limit::PerRow),
        upper: vector(&data.limits[1], "`upper`")?.map_or(Limit::None, Limit::PerRow),
        event: vector(&data.event, "`event`")?,
        entry: vector(&data.entry, "`entry`")?,
        strata: vector(&data.strata, "`strata`")?,
        offset: vector(&data.offset, "`offset`")?,
        weights: vector(&data.weights, "`weights`")?
            .map(|values| Weights { values, kind: WeightKind::Analytic }),
        clusters: [
            vector(&data.clusters[0], "`clusters`")?,
            vector(&data.clusters[1], "`clusters2`")?,
        ],
    })
}
