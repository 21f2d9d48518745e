//! The handle that describes marginal effects, and the call that computes them.

use std::ffi::c_char;

use libc::size_t;

use super::data::{mills_data, rows};
use super::error::{MILLS_ERROR_ARGUMENT, guard, mills_error, mills_status, required, set};
use super::fit::{inner, mills_fit};
use super::options::{mills_options, with_options};
use super::processes::create_together;
use super::table::mills_table;
use super::views::{items, optional_text, text};
use crate::data::equation::check_width;
use crate::error::Result;
use crate::inference::{Declaration, Effect, Margins};

/// What is reported for each variable v and the target T: one of `MILLS_EFFECT_*`. A discrete
/// variable gets the change in T, or in log T where that is differentiated.
pub type mills_effect = i32;

/// dT / dv, the default.
pub const MILLS_EFFECT_DERIVATIVE: mills_effect = 0;
/// d log T / d log v.
pub const MILLS_EFFECT_ELASTICITY: mills_effect = 1;
/// d log T / dv.
pub const MILLS_EFFECT_OF_LOG: mills_effect = 2;
/// dT / d log v.
pub const MILLS_EFFECT_BY_LOG: mills_effect = 3;
/// T itself: the row "overall", then for each factor a row "(base)" and one for each dummy.
pub const MILLS_EFFECT_LEVEL: mills_effect = 4;

/// Which marginal effects to compute. It names columns as the fit does, and copies those names.
/// `mills_fit_margins` checks each declaration against the data. Free it with `mills_margins_free`.
#[derive(Default)]
pub struct mills_margins(Margins);

/// Copies of `count` names.
unsafe fn all_owned(names: *const *const c_char, count: usize, role: &str) -> Result<Vec<String>> {
    check_width(count)?;
    // SAFETY: the contract is passed on.
    unsafe { items(names, count, role)?.iter().map(|&name| owned(name)).collect() }
}

/// A request for the average derivative by each column.
#[unsafe(no_mangle)]
pub extern "C" fn mills_margins_new() -> Box<mills_margins> {
    Box::default()
}

/// Frees a request. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn mills_margins_free(margins: Option<Box<mills_margins>>) {
    drop(margins);
}

/// What is reported.
#[unsafe(no_mangle)]
pub extern "C" fn mills_margins_set_effect(
    margins: Option<&mut mills_margins>,
    effect: mills_effect,
) -> mills_status {
    let effect = match effect {
        MILLS_EFFECT_DERIVATIVE => Effect::Derivative,
        MILLS_EFFECT_ELASTICITY => Effect::Elasticity,
        MILLS_EFFECT_OF_LOG => Effect::OfLog,
        MILLS_EFFECT_BY_LOG => Effect::ByLog,
        MILLS_EFFECT_LEVEL => Effect::Level,
        _ => return MILLS_ERROR_ARGUMENT,
    };
    set(margins, |margins| margins.0.effect = effect)
}

/// Whether effects are evaluated once, at the means of the variables: 0, the default, averages them
/// over the rows.
#[unsafe(no_mangle)]
pub extern "C" fn mills_margins_set_at_means(
    margins: Option<&mut mills_margins>,
    at_means: i32,
) -> mills_status {
    set(margins, |margins| margins.0.at_means = at_means != 0)
}

fn declare(
    margins: Option<&mut mills_margins>,
    declaration: impl FnOnce() -> Result<Declaration>,
) -> mills_status {
    guard(None, || {
        required(margins, "`margins`")?.0.declarations.push(declaration()?);
        Ok(())
    })
}

unsafe fn owned(name: *const c_char) -> Result<String> {
    // SAFETY: the contract is passed on.
    unsafe { text(name, &"a name") }.map(Into::into)
}

/// Holds a variable at a value on every row, in place of any value given before. Holding one dummy
/// of a factor at 1 holds the others at 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_margins_set_value(
    margins: Option<&mut mills_margins>,
    variable: *const c_char,
    value: f64,
) -> mills_status {
    // SAFETY: the contract is passed on.
    declare(margins, || Ok(Declaration::Value(unsafe { owned(variable) }?, value)))
}

/// Makes a variable's effect the change in the target as it goes `from` one value `to` another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_margins_add_change(
    margins: Option<&mut mills_margins>,
    variable: *const c_char,
    from: f64,
    to: f64,
) -> mills_status {
    // SAFETY: the contract is passed on.
    declare(margins, || Ok(Declaration::Change(unsafe { owned(variable) }?, [from, to])))
}

/// Declares `count` columns to be the dummies of one factor. They switch together, and the effect
/// of each is the change from the level that has no dummy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_margins_add_factor(
    margins: Option<&mut mills_margins>,
    dummies: *const *const c_char,
    count: size_t,
) -> mills_status {
    // SAFETY: the contract is passed on.
    declare(margins, || unsafe { all_owned(dummies, count, "`dummies`") }.map(Declaration::Factor))
}

/// Declares that column = scale * base^exponent. It then moves with its base, and has no row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_margins_add_power(
    margins: Option<&mut mills_margins>,
    column: *const c_char,
    base: *const c_char,
    exponent: f64,
    scale: f64,
) -> mills_status {
    // SAFETY: the contract is passed on.
    declare(margins, || unsafe {
        Ok(Declaration::Product {
            column: owned(column)?,
            powers: vec![(owned(base)?, exponent)],
            scale,
        })
    })
}

/// Declares that column = scale * the product of `count` `bases`, each raised to its element of
/// `exponents`, or to 1 if that is NULL. Bases may be powers, products or dummies themselves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_margins_add_product(
    margins: Option<&mut mills_margins>,
    column: *const c_char,
    bases: *const *const c_char,
    exponents: *const f64,
    count: size_t,
    scale: f64,
) -> mills_status {
    // SAFETY: the contract is passed on.
    declare(margins, || unsafe {
        let bases = all_owned(bases, count, "`bases`")?;
        let given = if exponents.is_null() { &[] } else { items(exponents, count, "`exponents`")? };
        let exponents = given.iter().copied().chain(std::iter::repeat(1.0));
        let powers = bases.into_iter().zip(exponents).collect();
        Ok(Declaration::Product { column: owned(column)?, powers, scale })
    })
}

/// Marginal effects on a target with delta-method errors: one row for each variable, in the columns
/// of `mills_fit_coefficients`. A name in both equations is one variable. A null `target` is the
/// fit's default, and a null `margins` asks for average derivatives. After a selection model the
/// average is over every row, selected or not, so a target that needs `x` reads it on all of them.
///
/// Derivatives of "censored_mean" have two more columns, `intensive` and `extensive`: the split of
/// McDonald and Moffitt. Each is a target too, which gives its errors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_margins(
    fit: Option<&mills_fit>,
    data: Option<&mills_data>,
    target: *const c_char,
    margins: Option<&mills_margins>,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create_together(options, table, error, || unsafe {
        let (fit, data, target) = (inner(fit)?, rows(data)?, optional_text(target, "`target`")?);
        let default = Margins::default();
        let margins = margins.map_or(&default, |margins| &margins.0);
        with_options(options, |options| fit.margins(&data, target, margins, options))
            .map(mills_table::new)
    })
}
