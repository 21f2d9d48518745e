//! The values that a variable takes, from as few callbacks as can find them.

use super::Session;
use crate::failure::{Result, filled};
use crate::host::{Panel, Place, Run};

/// The observations that are read at once.
const BATCH: usize = 1 << 12;

impl Session<'_> {
    /// The values in ascending order, on the selected observations with some weight. It stops once
    /// there are more than `most`.
    pub fn distinct(&self, source: &str, weights: Option<&str>, most: usize) -> Result<Vec<f64>> {
        let (stata, variable) = (self.stata, self.numeric(source)?);
        let weights = weights.map(|own| self.numeric(own)).transpose()?;
        let run = [Run { variables: variable..variable + 1, place: Place { panel: 0, column: 0 } }];
        let (mut known, mut batch) = (Vec::new(), filled(0.0, BATCH)?);
        for first in stata.range().step_by(BATCH) {
            stata.poll()?;
            let rows = first..=*stata.range().end();
            let count =
                stata.read(&run, rows.clone(), &mut [Panel { values: &mut batch, width: 1 }])?;
            let times = |value: &f64| batch[..count].iter().filter(|own| *own == value).count();
            if known.iter().map(times).sum::<usize>() == count {
                continue;
            }
            for (row, value) in rows.zip(&batch[..count]) {
                if !(value.is_nan() || known.contains(value))
                    && stata.passes_if(row)
                    && weights.map_or(Ok(1.0), |own| stata.read_one(own, row))? > 0.0
                {
                    known.insert(known.partition_point(|own| own < value), value + 0.0);
                }
                if known.len() > most {
                    return Ok(known);
                }
            }
        }
        Ok(known)
    }
}
