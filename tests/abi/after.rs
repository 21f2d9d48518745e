//! Calls the C entry points that follow a fit.

use std::ffi::CString;
use std::ptr::{null, null_mut};

pub use mills::ffi::bytes::*;
pub use mills::ffi::data::*;
pub use mills::ffi::hypotheses::*;
pub use mills::ffi::margins::*;
pub use mills::ffi::predictions::*;

use crate::harness::*;

fn c(text: &str) -> CString {
    CString::new(text).unwrap()
}

impl Problem {
    /// Lends its rows as a handle. An empty y or z is left unset, unless it is a rank's share.
    pub fn with_data<R>(&self, body: impl FnOnce(&mut mills_data) -> R) -> R {
        let (mut data, [y, x, selected, z], extras) =
            (mills_data_new(), self.views(), self.extras());
        let limits = [0, 1].map(|end| self.ends().map(|limits| self.layout.vector(&limits[end])));
        let endogenous = self.layout.store(0, &self.endogenous, &self.endogenous_names);
        let event = self.layout.vector(&self.event);
        let set_y = if self.estimator.is_timed() { mills_data_set_time } else { mills_data_set_y };
        let ([weights, offset, first, second, entry, strata], d) =
            (extras.each_ref().map(view), &mut *data);
        let set_indicator =
            if self.estimator.selects() { mills_data_set_selected } else { mills_data_set_treated };
        let is_given = |len: usize, is_read: bool| len > 0 || (is_read && self.rank.is_some());
        let statuses = [
            mills_data_set_event(
                Some(d),
                Some(&event.vector).filter(|event| is_given(event.len, self.estimator.is_timed())),
            ),
            mills_data_set_entry(Some(d), entry),
            mills_data_set_strata(Some(d), strata),
            set_y(Some(d), Some(&y.vector).filter(|y| is_given(y.len, true))),
            mills_data_set_x(Some(d), Some(&x.matrix).filter(|x| is_given(x.rows, true))),
            set_indicator(
                Some(d),
                Some(&selected.vector)
                    .filter(|selected| is_given(selected.len, self.estimator.has_indicator())),
            ),
            mills_data_set_z(
                Some(d),
                Some(&z.matrix).filter(|z| z.cols > 0 && self.estimator != Estimator::Iv),
            ),
            mills_data_set_endogenous(Some(d), Some(&endogenous.matrix).filter(|own| own.cols > 0)),
            mills_data_set_instruments(
                Some(d),
                (self.estimator == Estimator::Iv).then_some(&z.matrix),
            ),
            mills_data_set_limits(Some(d), view(&limits[0]), view(&limits[1])),
            mills_data_set_weights(Some(d), weights),
            mills_data_set_offset(Some(d), offset),
            mills_data_set_clusters(Some(d), first, second),
        ];
        assert_eq!(statuses, [MILLS_OK; 13]);
        body(&mut data)
    }

    /// The regressors alone, as new rows have them.
    pub fn without_outcome(&self) -> Self {
        self.with(|p| (p.y, p.selected) = (Vec::new(), Vec::new()))
    }

    fn len(&self) -> usize {
        self.x.iter().chain(&self.z).next().unwrap_or(&self.y).len()
    }
}

/// A target, and the margins that are wanted of it.
pub struct Request {
    target: CString,
    margins: Box<mills_margins>,
    pub options: Box<mills_options>,
}

impl Request {
    pub fn new(target: &str) -> Self {
        Self { target: c(target), margins: mills_margins_new(), options: mills_options_new() }
    }

    fn apply(&mut self, change: impl FnOnce(Option<&mut mills_margins>) -> mills_status) {
        assert_eq!(change(Some(&mut self.margins)), MILLS_OK);
    }

    pub fn effect(&mut self, effect: mills_effect) {
        self.apply(|margins| mills_margins_set_effect(margins, effect));
    }

    pub fn at_means(&mut self, at_means: bool) {
        self.apply(|margins| mills_margins_set_at_means(margins, at_means.into()));
    }

    pub fn value(&mut self, name: &str, value: f64) {
        self.apply(|margins| unsafe { mills_margins_set_value(margins, c(name).as_ptr(), value) });
    }

    pub fn change(&mut self, name: &str, from: f64, to: f64) {
        self.apply(|margins| unsafe {
            mills_margins_add_change(margins, c(name).as_ptr(), from, to)
        });
    }

    pub fn factor(&mut self, names: &[&str]) {
        let names: Vec<_> = names.iter().map(|name| c(name)).collect();
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        self.apply(|margins| unsafe {
            mills_margins_add_factor(margins, pointers.as_ptr(), names.len())
        });
    }

    pub fn power(&mut self, column: &str, base: &str, exponent: f64, scale: f64) {
        let [column, base] = [column, base].map(c);
        self.apply(|margins| unsafe {
            mills_margins_add_power(margins, column.as_ptr(), base.as_ptr(), exponent, scale)
        });
    }

    pub fn product(&mut self, column: &str, first: &str, second: &str) {
        let [column, first, second] = [column, first, second].map(c);
        self.apply(|margins| unsafe {
            let bases = [first.as_ptr(), second.as_ptr()];
            mills_margins_add_product(
                margins,
                column.as_ptr(),
                bases.as_ptr(),
                std::ptr::null(),
                2,
                1.0,
            )
        });
    }
}

pub fn text_of(bytes: &mills_bytes) -> String {
    let text = string(mills_bytes_data(Some(bytes)));
    assert_eq!(text.len(), mills_bytes_len(Some(bytes)));
    text
}

pub fn load(bytes: &[u8]) -> Result<Fitted, Failure> {
    make(|fit, error| unsafe { mills_fit_load(bytes.as_ptr().cast(), bytes.len(), fit, error) })
        .map(Fitted::new)
}

pub fn side_by_side(
    fits: &[&Fitted],
    titles: &[&str],
    format: mills_format,
) -> Result<String, Failure> {
    let (fits, owned): (Vec<_>, Vec<_>) = (
        fits.iter().map(|fit| Some(&*fit.handle)).collect(),
        titles.iter().map(|title| c(title)).collect(),
    );
    let titles: Vec<_> = owned.iter().map(|title| title.as_ptr()).collect();
    let titles = if titles.is_empty() { null() } else { titles.as_ptr() };
    make(|bytes, error| unsafe {
        mills_regression_table(fits.as_ptr(), fits.len(), titles, format, bytes, error)
    })
    .map(|bytes| text_of(&bytes))
}

/// A matrix from its rows.
fn weights(rows: &[&[f64]], names: &[&str]) -> Stored {
    let columns: Vec<_> =
        (0..rows[0].len()).map(|j| rows.iter().map(|row| row[j]).collect()).collect();
    Layout::RowMajor.store(
        0,
        &columns,
        &names.iter().map(|name| name.to_string()).collect::<Vec<_>>(),
    )
}

impl Fitted {
    pub fn targets(&self) -> Vec<String> {
        let fit = Some(&*self.handle);
        (0..mills_fit_target_count(fit)).map(|k| string(mills_fit_target_name(fit, k))).collect()
    }

    /// The targets that have a value and need neither a range nor the indicator.
    pub fn plain_targets(&self) -> Vec<String> {
        let special =
            ["tensive", "_in_range", "observed_mean", "effect_treated", "effect_untreated"];
        let treats = self.names().contains(&"treated".into());
        let is_special = |name: &str| {
            special.iter().any(|end| name.ends_with(end)) || (treats && name == "latent_mean")
        };
        self.targets().into_iter().filter(|name| !is_special(name)).collect()
    }

    /// The values and their errors.
    pub fn predict(&self, rows: &Problem, request: &Request) -> Result<[Vec<f64>; 2], Failure> {
        let (len, fit, target) = (rows.len(), Some(&*self.handle), request.target.as_ptr());
        let ([mut out, mut se, mut alone], options) =
            ([(); 3].map(|()| vec![7.0; len]), Some(&*request.options));
        rows.with_data(|data| unsafe {
            call(|error| {
                mills_fit_predict(
                    fit,
                    Some(data),
                    target,
                    out.as_mut_ptr(),
                    se.as_mut_ptr(),
                    len,
                    options,
                    error,
                )
            })?;
            call(|error| {
                mills_fit_predict(
                    fit,
                    Some(data),
                    target,
                    alone.as_mut_ptr(),
                    null_mut(),
                    len,
                    options,
                    error,
                )
            })
        })?;
        assert!(out.iter().zip(alone).all(|(a, b)| a.to_bits() == b.to_bits()));
        Ok([out, se])
    }

    pub fn values(&self, rows: &Problem, target: &str) -> Vec<f64> {
        let [values, _] = self.predict(rows, &Request::new(target)).unwrap();
        values
    }

    pub fn residuals(&self, rows: &Problem, kind: mills_residual) -> Result<Vec<f64>, Failure> {
        let width = if kind >= MILLS_RESIDUAL_SCORE { self.coef.len() } else { 1 };
        let (mut out, fit) = (vec![7.0; rows.len() * width], Some(&*self.handle));
        rows.with_data(|data| {
            call(|error| unsafe {
                mills_fit_residuals(fit, Some(data), kind, out.as_mut_ptr(), out.len(), None, error)
            })
        })?;
        Ok(out)
    }

    pub fn scores(&self, rows: &Problem) -> Vec<f64> {
        let (mut out, fit) = (vec![7.0; rows.len() * self.coef.len()], Some(&*self.handle));
        rows.with_data(|data| {
            call(|error| unsafe {
                mills_fit_scores(fit, Some(data), out.as_mut_ptr(), out.len(), None, error)
            })
        })
        .unwrap();
        out
    }

    pub fn margins(&self, rows: &Problem, request: &Request) -> Result<Table, Failure> {
        let (fit, margins, options) =
            (Some(&*self.handle), Some(&*request.margins), Some(&*request.options));
        let target = request.target.as_ptr();
        rows.with_data(|data| {
            make(|table, error| unsafe {
                mills_fit_margins(fit, Some(data), target, margins, options, table, error)
            })
        })
        .map(Table)
    }

    pub fn combine(&self, rows: &[&[f64]], names: &[&str]) -> Result<Table, Failure> {
        let weights = weights(rows, names);
        make(|table, error| unsafe {
            mills_fit_combine(Some(&self.handle), Some(&weights.matrix), None, table, error)
        })
        .map(Table)
    }

    /// The statistic, its two degrees of freedom, and its p-value.
    pub fn wald(
        &self,
        rows: &[&[f64]],
        names: &[&str],
        values: Option<&[f64]>,
    ) -> Result<Vec<f64>, Failure> {
        let (weights, values) =
            (weights(rows, names), values.map(|values| Layout::RowMajor.vector(values)));
        make(|table, error| unsafe {
            mills_fit_wald_test(
                Some(&self.handle),
                Some(&weights.matrix),
                view(&values),
                table,
                error,
            )
        })
        .map(|table| Table(table).rows().concat())
    }

    /// As [`Self::wald`].
    pub fn lr_test(&self, other: &Self) -> Result<Vec<f64>, Failure> {
        make(|table, error| {
            mills_fit_lr_test(Some(&self.handle), Some(&other.handle), table, error)
        })
        .map(|table| Table(table).rows().concat())
    }

    pub fn diagnostics(
        &self,
        rows: &Problem,
        lags: Option<usize>,
        row: Option<usize>,
    ) -> Result<Table, Failure> {
        let mut options = mills_options_new();
        rows.join(&mut options);
        lags.map(|lags| mills_options_set_lags(Some(&mut options), lags));
        row.map(|row| mills_options_set_break(Some(&mut options), row));
        rows.with_data(|data| {
            make(|table, error| unsafe {
                mills_fit_diagnostics(Some(&self.handle), Some(data), Some(&options), table, error)
            })
        })
        .map(Table)
    }

    pub fn save(&self) -> String {
        text_of(&make(|bytes, error| mills_fit_save(Some(&self.handle), bytes, error)).unwrap())
    }
}
