//! Names the cell behind a failed scan. This path is slow, and runs once.

use super::block::{Block, Fate};
use super::outcome::Ends;
use super::sample::Sample;
use crate::error::{Error, Result, error};
use crate::math::column::{Column, sum_rows};
use crate::text::{exact, list};

impl Sample<'_> {
    /// Checks a block that no scan has seen, given sums that involve every regressor.
    pub fn check(&self, block: &Block, indices: &[Column]) -> Result<()> {
        let faults = sum_rows!(block.span, i => {
            let mut bad = block.roles.fate.at(i).eq(Fate::Invalid.code());
            for index in indices {
                bad = bad | index.at(i).infinite() | index.at(i).nan();
            }
            bad.pick(1.0, 0.0)
        });
        if faults > 0.0 {
            return Err(self.fault(block));
        }
        let (roles, labels) = (&block.roles, &self.classes.labels);
        let is_new = |&i: &usize| roles.weight[i] > 0.0 && !labels.contains(&roles.y[i]);
        match (0..block.span.rows())
            .filter(|_| !labels.is_empty() && self.data.y.is_some())
            .find(is_new)
        {
            Some(i) => Err(error!(
                Data,
                "`y` is {} in row {} (counting from 1), which is not a class of the fit",
                exact(roles.y[i]),
                block.first_row + i + 1
            )),
            None => Ok(()),
        }
    }

    /// The first bad value in a block of consecutive rows.
    pub fn fault(&self, block: &Block) -> Error {
        (0..block.span.rows()).find_map(|i| self.row_fault(block, i)).unwrap_or_else(|| {
            error!(
                Data,
                "the values are so far apart in size that their squares overflow; rescale them"
            )
        })
    }

    fn row_fault(&self, block: &Block, i: usize) -> Option<Error> {
        let (fate, row) = (block.roles.fate[i], block.first_row + i);
        if fate != Fate::Used.code() && fate != Fate::Invalid.code() {
            return None;
        }
        let place = format!("row {} (counting from 1)", row + 1);
        if let Some(weight) = self.data.weights.as_ref().map(|weights| weights.values.get(row)) {
            let rule = if weight < 0.0 || weight.is_infinite() {
                Some("weights must be finite and not negative")
            } else {
                (self.has_frequencies() && weight.fract() != 0.0).then_some(
                    "frequency weights must be whole numbers; analytic weights need not be",
                )
            };
            if let Some(rule) = rule {
                return Some(error!(Data, "the weight is {} in {place}; {rule}", exact(weight)));
            }
        }
        let [lower, upper] = self.data.limits(row);
        if lower >= upper && self.outcome.ends() == Ends::Limits {
            let (lower, upper) = (exact(lower), exact(upper));
            return Some(error!(
                Data,
                "the lower limit {lower} is not below the upper limit {upper} in {place}"
            ));
        }
        let infinite = |name: String, value: f64| {
            error!(Data, "{name} is {value} in {place}; use NaN for a missing value")
        };
        for equation in &self.equations {
            if equation.read_on.is_some_and(|value| block.roles.indicator[i] != value) {
                continue;
            }
            let y = list(&[self.outcome.ends().outcome()]);
            let own = [(&*y, self.data.y.as_ref()), ("the offset", self.data.offset.as_ref())];
            for (name, vector) in own.into_iter().filter(|_| equation.shape.is_outcome()) {
                if let Some(value) =
                    vector.map(|vector| vector.get(row)).filter(|value| value.is_infinite())
                {
                    return Some(infinite(name.into(), value));
                }
            }
            for (column, (role, matrix, col)) in equation.design.columns().enumerate() {
                // A treatment is an endogenous column too, and is judged as an indicator.
                let is_indicator = role == "endogenous" && self.data.indicator.is_some();
                if matrix.get(row, col).is_infinite() && !is_indicator {
                    let name = list(&[equation.design.name(column)]);
                    let name = format!("{name} (column {} of `{role}`)", col + 1);
                    return Some(infinite(name, matrix.get(row, col)));
                }
            }
        }
        (fate == Fate::Invalid.code())
            .then(|| error!(Data, "{}", self.outcome.fault(self.data, row, &place)))
    }
}
