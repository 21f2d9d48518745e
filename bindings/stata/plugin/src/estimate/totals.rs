//! The sums over a fit's observations that the official commands store.

use std::collections::HashSet;

use crate::data::{Column, Frame, Weight};
use crate::failure::Result;
use crate::model::Command::Streg;
use crate::model::Model;

/// See the module.
#[derive(Default)]
pub struct Totals {
    /// The observations before any were left out.
    pub offered: f64,
    pub rows: f64,
    pub weight: f64,
    pub subjects: f64,
    pub failures: f64,
    pub time_at_risk: f64,
    /// The logarithms of the times of the failures.
    pub log_times: f64,
}

impl Totals {
    pub fn new(model: &Model, frame: &Frame, is_used: impl Fn(usize) -> bool) -> Result<Self> {
        let weights = model.weighting.as_ref().map(|weighting| frame.column(&weighting.column));
        let rows = || (0..frame.rows.len()).filter(|row| is_used(*row));
        let weight = |row: usize| weights.map_or(1.0, |own| own[row]);
        let repeats = weights.filter(|_| model.weighs_by(Weight::Frequency));
        let offered = repeats
            .map_or(frame.rows.len() as f64, |own| own.iter().map(|count| count.max(0.0)).sum());
        let count = rows().count() as f64;
        let total = weights.map_or(count, |_| rows().map(weight).sum());
        let mut totals = Self { offered, rows: count, weight: total, ..Self::default() };
        let Some([event, entry]) = model.spell_columns() else { return Ok(totals) };

        let [time, event, entry] =
            [Column::of(&model.y[0]), event, entry].map(|own| frame.column(&own));
        [totals.failures, totals.time_at_risk] = rows().fold([0.0; 2], |[failures, risk], row| {
            [failures + weight(row) * event[row], risk + weight(row) * (time[row] - entry[row])]
        });
        let failed = |row: usize| [1.0, time[row]][usize::from(event[row] == 1.0)];
        totals.log_times = match weights {
            _ if model.command != Streg => 0.0,
            Some(weights) => rows().map(|row| weights[row] * failed(row).ln()).sum(),
            None => sum_of_logs(rows().map(failed)),
        };
        let [.., Some(id)] = model.label_columns() else {
            return Ok(Self { subjects: total, ..totals });
        };
        let (id, mut seen) = (frame.column(&id), HashSet::new());
        // A subject's records usually lie together, which spares a look in the set.
        for row in rows().filter(|&row| !(row > 0 && id[row] == id[row - 1] && is_used(row - 1))) {
            seen.try_reserve(1)?;
            totals.subjects += weight(row) * f64::from(seen.insert(id[row].to_bits()));
        }
        Ok(totals)
    }
}

/// It takes one logarithm for as many values as a double can hold the product of.
fn sum_of_logs(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, product) = values.fold((0.0, 1.0), |(sum, product): (f64, f64), value| {
        if (product * value).is_normal() {
            (sum, product * value)
        } else {
            (sum + product.ln(), value)
        }
    });
    sum + product.ln()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_sum_of_logs_survives_products_that_overflow_and_underflow() {
        let values = [1e200, 1e200, 7.0, 1e-300, 1e-300, 1e-300, 1e300];
        let expected = 7f64.ln() - 200.0 * std::f64::consts::LN_10;
        assert!((super::sum_of_logs(values.into_iter()) - expected).abs() < 1e-11);
    }
}
