//! What each column is like in the caller's units: its centre, its size and its precision.

use super::pass::Pass;
use super::runner::Runner;
use crate::data::equation::EQUATIONS;
use crate::data::rows::Rows;
use crate::data::sample::Sample;
use crate::error::{Result, error};
use crate::math::column::{Column, ROWS, Span, sum_rows};
use crate::text::{self, list};

/// A column's typical size must lie within this factor of 1, or its variance is not a double.
const LARGEST: f64 = 1e150;

/// Centres and scales each column by what is typical of a few rows.
pub fn standardise(sample: &mut Sample, runner: &Runner) -> Result<()> {
    let means = typical(sample, runner)?;
    for (equation, means) in sample.equations.iter_mut().zip(means) {
        for (term, [rows, sum, magnitude]) in
            means.into_iter().enumerate().skip(equation.basis.first())
        {
            let magnitude = magnitude / rows;
            if magnitude.is_finite()
                && magnitude > 0.0
                && !(1.0 / LARGEST..LARGEST).contains(&magnitude)
            {
                let name = if term < equation.basis.terms() {
                    equation.name(term)
                } else {
                    sample.outcome.ends().outcome().into()
                };
                let (name, size) = (list(&[name]), text::significant(magnitude, 2));
                return Err(error!(
                    Data,
                    "{name} has values near {size}, outside 1e-150 to 1e150; rescale it"
                ));
            }
            equation.basis.standardise(term, sum / rows, magnitude);
        }
    }
    Ok(())
}

/// For each column of a few rows: the count and the sum of its values less its outliers, and the sum
/// of all their sizes.
///
/// Centred on an outlier's mean, the other rows would look constant to a model that discounts it.
fn typical(sample: &Sample, runner: &Runner) -> Result<Vec<Vec<[f64; 3]>>> {
    let pilot = sample.pilot(ROWS);
    if runner.team.is_alone() {
        return column_sums(sample, runner, pilot, |_, own| {
            let [rows, sum] = own.total();
            own.trimmed([rows, sum], own.spread(sum / rows))
        });
    }
    // The rows are in no one block, so each of those steps is a pass.
    let totals = column_sums(sample, runner, pilot, |_, own| own.total())?.concat();
    let mean = |k: usize| totals[k][1] / totals[k][0];
    let spreads = column_sums(sample, runner, pilot, |k, own| [own.spread(mean(k))])?.concat();
    column_sums(sample, runner, pilot, |k, own| own.trimmed(totals[k], spreads[k][0]))
}

/// One column of a block, which is 0 where it has no weight.
struct Cells<'a> {
    span: &'a Span,
    column: &'a Column,
    weight: &'a Column,
}

impl Cells<'_> {
    /// The count and the sum.
    fn total(&self) -> [f64; 2] {
        let &Self { span, column, weight } = self;
        [
            sum_rows!(span, i => weight.at(i).gt(0.0).pick(1.0, 0.0)),
            sum_rows!(span, i => column.at(i)),
        ]
    }

    /// The sum of the distances from a mean.
    fn spread(&self, mean: f64) -> f64 {
        let &Self { span, column, weight } = self;
        sum_rows!(span, i => weight.at(i).gt(0.0).pick((column.at(i) - mean).abs(), 0.0))
    }

    /// See [`typical`].
    fn trimmed(&self, [rows, sum]: [f64; 2], spread: f64) -> [f64; 3] {
        let &Self { span, column, weight } = self;
        let (mean, reach) = (sum / rows, 4.0 * spread / rows);
        [
            sum_rows!(span, i => {
                (weight.at(i).gt(0.0) & (column.at(i) - mean).abs().le(reach)).pick(1.0, 0.0)
            }),
            sum_rows!(span, i => (column.at(i) - mean).abs().le(reach).pick(column.at(i), 0.0)),
            sum_rows!(span, i => column.at(i).abs()),
        ]
    }
}

/// For each equation, N sums over each term and the response, in the caller's units. `sums_of` is
/// told the number of the column, counting over all the equations.
fn column_sums<const N: usize>(
    raw: &Sample,
    runner: &Runner,
    rows: Rows,
    sums_of: impl Fn(usize, Cells) -> [f64; N] + Sync,
) -> Result<Vec<Vec<[f64; N]>>> {
    let sizes = || raw.equations.iter().map(|equation| equation.basis.terms() + 1);
    let equations = &EQUATIONS[..raw.equations.len()];
    let pass = Pass { sample: raw, rows, equations, sums: N * sizes().sum::<usize>(), scratch: 0 };
    let sums = runner.sum(&pass, &|block, _, sums| {
        let frames = block.frames.iter().take(equations.len());
        let columns = frames.flat_map(|frame| {
            let (span, weight) = (&block.span, &frame.weight);
            frame.with_response().iter().map(move |column| Cells { span, column, weight })
        });
        for (number, (cells, sums)) in columns.zip(sums.as_chunks_mut::<N>().0).enumerate() {
            sums.iter_mut().zip(sums_of(number, cells)).for_each(|(sum, part)| *sum += part);
        }
        Ok(())
    })?;
    let mut columns = sums.as_chunks::<N>().0.iter().copied();
    Ok(sizes().map(|size| columns.by_ref().take(size).collect()).collect())
}

/// Which terms of each equation were rounded to float32.
///
/// Every value of such a column fits 24 bits, and some value needs nearly all of them without
/// being a whole number that a float32 holds exactly.
pub fn single_precision(sample: &Sample, runner: &Runner) -> Result<Vec<Vec<bool>>> {
    let counts = column_sums(&sample.raw(), runner, Rows::all(sample.rows), |_, cells| {
        let Cells { span, column, .. } = cells;
        let double = sum_rows!(span, i => column.at(i).to_single().eq(column.at(i)).pick(0.0, 1.0));
        let rounded = sum_rows!(span, i => {
            let value = column.at(i);
            let short = value.eq(value.leading_bits(18));
            (short | (value.whole() & value.abs().le(f64::from(1 << 24)))).pick(0.0, 1.0)
        });
        [double, rounded]
    })?;
    let is_single = |[double, rounded]: [f64; 2]| double == 0.0 && rounded > 0.0;
    Ok(counts.into_iter().map(|terms| terms.into_iter().map(is_single).collect()).collect())
}
