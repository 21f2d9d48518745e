//! What the models with limits share: which side of its limits an outcome lies on.

use super::read;
use crate::data::block::{Fate, Roles};
use crate::data::sample::{Outcome, Response, Sample};
use crate::data::{Data, Limit};
use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::fit::Fit;
use crate::math::column::{Span, for_rows};
use crate::text::exact;

/// What happens to an outcome at or beyond a limit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Beyond {
    /// It is recorded as the limit, on side −1 or +1.
    Censored,
    /// Its row is dropped.
    Truncated,
}

impl Outcome for Beyond {
    fn reads_limits(&self) -> bool {
        true
    }

    fn classify(&self, span: &Span, rows: &mut Roles) {
        for_rows!(span, i => {
            let (y, lower, upper) = (rows.y.at(i), rows.lower.at(i), rows.upper.at(i));
            // Data that were once float32 hold the limit rounded to float32.
            let below = y.le(lower) | y.eq(lower.to_single());
            let above = y.ge(upper) | y.eq(upper.to_single());
            rows.reject(i, lower.ge(upper), Fate::Invalid);
            if *self == Self::Censored {
                rows.side.set(i, below.pick(-1.0, above.pick(1.0, 0.0)));
                rows.y.set(i, below.pick(lower, above.pick(upper, y)));
            } else {
                rows.side.set(i, 0.0);
                rows.reject(i, below | above, Fate::Truncated);
            }
        });
    }

    fn fault(&self, data: &Data, row: usize, place: &str) -> String {
        let [lower, upper] = data.limits(row).map(exact);
        format!("the lower limit {lower} is not below the upper limit {upper} in {place}")
    }
}

impl Beyond {
    /// Checks the fixed limits, and scans the data.
    pub fn read<'a>(&'a self, data: &'a Data, runner: &Runner<'a>) -> Result<Sample<'a>> {
        for (name, limit, open) in
            [("lower", &data.lower, "-INFINITY"), ("upper", &data.upper, "INFINITY")]
        {
            if matches!(limit, Limit::Fixed(value) if value.is_nan()) {
                return Err(error!(Argument, "the {name} limit is NaN; use {open} for no limit"));
            }
        }
        if let (Limit::Fixed(lower), Limit::Fixed(upper)) = (&data.lower, &data.upper)
            && lower >= upper
        {
            let (lower, upper) = (exact(*lower), exact(*upper));
            return Err(error!(
                Argument,
                "the lower limit {lower} is not below the upper limit {upper}"
            ));
        }
        read(data, runner, self, Response::Continuous)
    }
}

/// Adds the limits to a fit's statistics: infinite where there is none, NaN where it varies by row.
pub fn record(data: &Data, fit: &mut Fit) {
    fit.statistics.extend([
        ("lower", data.lower.fixed(f64::NEG_INFINITY)),
        ("upper", data.upper.fixed(f64::INFINITY)),
    ]);
}
