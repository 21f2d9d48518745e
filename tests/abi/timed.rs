//! Calls the C entry points for curves, and for the checks of a model of a time.

pub use mills::ffi::curves::*;
use serde_json::Value;

use crate::after::text_of;
use crate::files::{numbers, read};
use crate::harness::*;

/// The options of a curve.
#[derive(Clone, Default)]
pub struct Reading {
    pub horizons: Option<Vec<f64>>,
    pub band: Option<mills_band>,
    pub baseline: Option<mills_baseline>,
}

impl Reading {
    pub fn at(horizons: &[f64]) -> Self {
        Self { horizons: Some(horizons.into()), ..Self::default() }
    }

    fn table(
        &self,
        options: &mut mills_options,
        body: impl FnOnce(
            Option<&mills_options>,
            Option<&mut *mut mills_table>,
            Option<&mut *mut mills_error>,
        ) -> mills_status,
    ) -> Result<Table, Failure> {
        let horizons = self.horizons.as_ref().map(|own| Layout::Reversed.vector(own));
        let statuses = [
            Some(mills_options_set_horizons(Some(options), view(&horizons))),
            self.band.map(|band| mills_options_set_band(Some(options), band)),
            self.baseline.map(|baseline| mills_options_set_baseline(Some(options), baseline)),
        ];
        assert!(statuses.into_iter().flatten().all(|status| status == MILLS_OK));
        make(|table, error| body(Some(options), table, error)).map(Table)
    }
}

/// What is wanted of some groups.
pub enum Wanted {
    Curves,
    Quantile(f64),
    Logrank,
}

impl Problem {
    /// Its first column, if it has one, holds the groups.
    pub fn by_groups(&self, wanted: Wanted, reading: &Reading) -> Result<Table, Failure> {
        let [time, event, groups] = [Some(&self.y), Some(&self.event), self.x.first()]
            .map(|own| own.map(|own| self.layout.vector(own)));
        let (t, d, g) = (view(&time), view(&event), view(&groups));
        self.with_options(|options| {
            reading.table(options, |o, table, e| unsafe {
                match wanted {
                    Wanted::Curves => mills_kaplan_meier(t, d, g, o, table, e),
                    Wanted::Quantile(p) => mills_kaplan_meier_quantiles(t, d, g, p, o, table, e),
                    Wanted::Logrank => mills_logrank(t, d, g, o, table, e),
                }
            })
        })
    }

    /// New rows for the same model, given one after another.
    pub fn profiles(&self, rows: &[&[f64]]) -> Self {
        let column = |j: usize| rows.iter().map(|row| row[j]).collect();
        Self { x: (0..self.x.len()).map(column).collect(), ..Self::new(self.estimator, &[], &[]) }
    }
}

impl Fitted {
    /// The curves, or one of their quantiles.
    pub fn curves(
        &self,
        [own, profiles]: [&Problem; 2],
        quantile: Option<f64>,
        reading: &Reading,
    ) -> Result<Table, Failure> {
        let fit = Some(&*self.handle);
        own.with_data(|data| {
            profiles.with_data(|rows| {
                reading.table(&mut mills_options_new(), |o, table, e| unsafe {
                    match quantile {
                        Some(p) => mills_fit_quantiles(fit, Some(data), Some(rows), p, o, table, e),
                        None => mills_fit_curves(fit, Some(data), Some(rows), o, table, e),
                    }
                })
            })
        })
    }

    pub fn baseline(
        &self,
        own: &Problem,
        reference: Option<&[f64]>,
        reading: &Reading,
    ) -> Result<Table, Failure> {
        let (fit, point) = (Some(&*self.handle), reference.map(|own| Layout::Padded.vector(own)));
        own.with_data(|data| {
            reading.table(&mut mills_options_new(), |o, table, e| unsafe {
                mills_fit_baseline(fit, Some(data), view(&point), o, table, e)
            })
        })
    }

    /// The parameters of a formula for the baseline at x = 0.
    pub fn formula(&self, own: &Problem, baseline: mills_baseline) -> Result<Table, Failure> {
        let reading = Reading { baseline: Some(baseline), ..Reading::default() };
        own.with_data(|data| {
            reading.table(&mut mills_options_new(), |o, table, e| unsafe {
                mills_fit_baseline_parameters(Some(&self.handle), Some(data), None, o, table, e)
            })
        })
    }

    pub fn ph_test(&self, own: &Problem, transform: mills_transform) -> Result<Table, Failure> {
        own.with_data(|data| {
            make(|table, e| unsafe {
                mills_fit_ph_test(Some(&self.handle), Some(data), transform, None, table, e)
            })
        })
        .map(Table)
    }

    /// The value, its error, and the pairs that are concordant, discordant and tied.
    pub fn concordance(&self, rows: &Problem) -> Vec<f64> {
        let table = rows.with_data(|data| {
            make(|table, e| unsafe {
                mills_fit_concordance(Some(&self.handle), Some(data), None, table, e)
            })
        });
        Table(table.unwrap()).column("value")
    }

    pub fn schoenfeld_svg(&self, own: &Problem, parameter: usize) -> Result<String, Failure> {
        let fit = Some(&*self.handle);
        own.with_data(|data| {
            make(|bytes, e| unsafe {
                mills_fit_schoenfeld_svg(
                    fit,
                    Some(data),
                    parameter,
                    MILLS_TRANSFORM_KM,
                    None,
                    bytes,
                    e,
                )
            })
        })
        .map(|bytes| text_of(&bytes))
    }
}

/// A part of `survival.json`.
pub fn from_r(name: &str) -> Value {
    serde_json::from_str::<Value>(&read("survival.json")).unwrap()[name].take()
}

/// Equal to a millionth, relative or of 1e-3.
#[track_caller]
pub fn agrees(ours: &[f64], expected: &Value) {
    all_close(ours, &numbers(expected), 1e-6);
}
