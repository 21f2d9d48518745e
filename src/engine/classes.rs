//! Finds the classes of a categorical outcome, and counts them.

use std::sync::Mutex;

use super::pass::Pass;
use super::runner::Runner;
use super::threads::lock;
use crate::data::equation::Response;
use crate::data::outcome::MAX_CLASSES;
use crate::data::rows::Rows;
use crate::data::sample::Sample;
use crate::error::{Error, Result, error};
use crate::math::column::{for_rows, sum_rows};

/// One value of the outcome.
pub struct Class {
    /// The value.
    pub label: f64,
    /// The weight of the rows that have it.
    pub weight: f64,
    /// The number of observations that they are.
    pub count: f64,
}

fn continuous(values: &str) -> Error {
    error!(
        Data,
        "`y` takes {values}, so it looks continuous; this model needs the labels of classes"
    )
}

fn check_count(labels: &[f64]) -> Result<()> {
    if labels.len() > MAX_CLASSES {
        return Err(continuous(&format!("more than {MAX_CLASSES} values")));
    }
    Ok(())
}

/// The classes on the rows in use, in ascending order.
pub fn census(sample: &Sample, runner: &Runner) -> Result<Vec<Class>> {
    let pass =
        |sums| Pass { sample, rows: Rows::all(sample.rows), equations: &[], sums, scratch: 2 };
    let known = Mutex::new(Vec::<f64>::new());
    runner.sum(&pass(0), &|block, scratch, _| {
        let (span, y, unknown) = (&block.span, &block.roles.y, &mut scratch[0]);
        let mut labels = [0.0; MAX_CLASSES];
        let count = labels.iter_mut().zip(&*lock(&known)).map(|(own, label)| *own = *label).count();
        unknown.clone_from(&block.roles.weight);
        for &label in &labels[..count] {
            for_rows!(span, i => unknown.set(i, y.at(i).eq(label).pick(0.0, unknown.at(i))));
        }
        if sum_rows!(span, i => unknown.at(i)) > 0.0 {
            let mut known = lock(&known);
            for row in (0..span.rows()).filter(|&row| unknown[row] > 0.0) {
                // Adding zero makes −0 and +0 one label.
                let label = y[row] + 0.0;
                if let Err(place) = known.binary_search_by(|own| own.total_cmp(&label)) {
                    known.insert(place, label);
                }
            }
            check_count(&known)?;
        }
        Ok(())
    })?;

    let labels = runner.team.union(std::mem::take(&mut *lock(&known)))?;
    check_count(&labels)?;
    let sums = runner.sum(&pass(2 * labels.len()), &|block, scratch, sums| {
        let (span, roles, own) = (&block.span, &block.roles, &mut scratch[0]);
        for (&label, sums) in labels.iter().zip(sums.chunks_mut(2)) {
            for_rows!(span, i => own.set(i, roles.y.at(i).eq(label).pick(roles.weight.at(i), 0.0)));
            sums[0] += sum_rows!(span, i => own.at(i));
            sums[1] += sum_rows!(span, i => own.at(i).gt(0.0).pick(1.0, 0.0));
        }
        Ok(())
    })?;
    let class = |(&label, sums): (&f64, &[f64])| Class {
        label,
        weight: sums[0],
        count: sums[usize::from(!sample.has_frequencies())],
    };
    let classes: Vec<_> = labels.iter().zip(sums.chunks(2)).map(class).collect();
    let (len, single) = (classes.len(), classes.iter().filter(|class| class.count == 1.0).count());
    if len > 5 && 2 * single > len {
        return Err(continuous(&format!("{len} values, {single} of them only once")));
    }
    let is_unordered = sample.equations[0].shape.response == Response::Unordered;
    if is_unordered && len > 20 && labels.iter().any(|label| label.fract() != 0.0) {
        return Err(continuous(&format!("{len} values, some of them fractions")));
    }
    Ok(classes)
}
