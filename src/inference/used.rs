//! Which rows an estimator used.

use super::reading::{AS_FITTED, check_buffer};
use crate::data::Data;
use crate::data::block::Fate;
use crate::data::rows::Rows;
use crate::data::sample::Purpose;
use crate::engine::chain::Chain;
use crate::error::{Result, error};
use crate::fit::Fit;
use crate::options::Options;

impl Fit {
    /// Writes 1 for each row of the fit's own `data` that it used, 0 for each that it set aside as
    /// separated, and NaN for each that was missing, truncated or without weight.
    pub fn used_rows(&self, data: &Data, out: &mut [f64], options: &Options) -> Result<()> {
        self.after("used rows", options, &[], |runner| {
            if self.family.ties.is_some() {
                return Err(error!(Argument, "a Cox model uses a row or not by its risk sets"));
            }
            let needs = (&AS_FITTED, Purpose::Fitting);
            let (data, model) = (self.complete(data, needs, options)?, self.model());
            let sample = self.sample(&data, needs)?;
            check_buffer("out", out.len(), Some(sample.rows))?;
            let pass = Chain::new(&sample, &*model).pass(Rows::all(sample.rows), 0, 0);
            runner.write(&pass, ([out], 1), &|block, _, [out]| {
                for (out, &fate) in out.iter_mut().zip(block.roles.fate.iter()) {
                    let is_read =
                        [Fate::Used, Fate::Separated].iter().any(|own| own.code() == fate);
                    *out = if is_read { f64::from(fate == Fate::Used.code()) } else { f64::NAN };
                }
                Ok(())
            })
        })
    }
}
