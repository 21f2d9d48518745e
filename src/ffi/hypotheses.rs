//! Linear combinations and tests after a fit.

use super::data::{mills_data, rows};
use super::error::{create, mills_error, mills_status};
use super::fit::{inner, mills_fit};
use super::options::{mills_options, with_options};
use super::processes::create_together;
use super::table::mills_table;
use super::views::{matrix, mills_matrix, mills_vector, optional};
use crate::inference::likelihood_ratio_test;
use crate::report::Table;

/// Estimates of linear combinations of the parameters, in the columns of `mills_fit_coefficients`
/// and in rows named "1", "2", and so on. Each row of `weights` is one combination. Its columns are
/// all the parameters in order or, if it has names, the parameters that it names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_combine(
    fit: Option<&mills_fit>,
    weights: Option<&mills_matrix>,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(table, error, || unsafe {
        let (fit, weights) = (inner(fit)?, matrix(weights, "`weights`")?);
        with_options(options, |options| fit.combine(&weights, options)).map(mills_table::new)
    })
}

/// Wald's test that each row of `weights`, as in `mills_fit_combine`, equals its element of `values`,
/// or 0 if that is NULL. The table has one row, "wald", in the columns of `mills_fit_tests`. A
/// restriction that follows from earlier ones is dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_wald_test(
    fit: Option<&mills_fit>,
    weights: Option<&mills_matrix>,
    values: Option<&mills_vector>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create(table, error, || unsafe {
        let test = inner(fit)?
            .wald_test(&matrix(weights, "`weights`")?, optional(values, "`values`")?.as_ref())?;
        Ok(mills_table::new(Table::of_tests(&[test])))
    })
}

/// The likelihood-ratio test of two nested fits, in either order. The table has one row, "lr", in
/// the columns of `mills_fit_tests`. It is refused if the models or the samples differ, or if a
/// covariance is a sandwich.
#[unsafe(no_mangle)]
pub extern "C" fn mills_fit_lr_test(
    fit: Option<&mills_fit>,
    other: Option<&mills_fit>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    create(table, error, || {
        let test = likelihood_ratio_test(inner(fit)?, inner(other)?)?;
        Ok(mills_table::new(Table::of_tests(&[test])))
    })
}

/// The checks of a fit by `mills_ols`, given the rows that it came from, in the columns of
/// `mills_fit_tests`. The tests are `f`, `reset2` to `reset4`, `chow` if the option `break` is set,
/// `breusch_pagan`, `white` and `breusch_godfrey`. The rows `r2`, `r2_adjusted`, `durbin_watson`,
/// `vif:` and each name, and `condition_number` have only a statistic; so do `fitted_below_0` and
/// `fitted_above_1`, which count the fitted values out of range if y is 0 or 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mills_fit_diagnostics(
    fit: Option<&mills_fit>,
    data: Option<&mills_data>,
    options: Option<&mills_options>,
    table: Option<&mut *mut mills_table>,
    error: Option<&mut *mut mills_error>,
) -> mills_status {
    // SAFETY: the contract is passed on.
    create_together(options, table, error, || unsafe {
        let (fit, data) = (inner(fit)?, rows(data)?);
        with_options(options, |options| fit.diagnostics(&data, options)).map(mills_table::new)
    })
}
