//! What a path predicts at a λ.

use super::design::{Design, Regressors};
use super::loss::PathFamily;
use super::path::{Path, Step, support};
use crate::buffer::Buffer;
use crate::data::Vector;
use crate::data::outcome::Classes;
use crate::engine::runner::Runner;
use crate::error::{Result, error};
use crate::fit::target::Inputs;
use crate::inference::call::check_buffer;
use crate::math::column::{Column, ROWS, Span, pieces};
use crate::models::class_probabilities;
use crate::options::Options;
use crate::text::list;

/// Adds each index of each step to its vector. `cols` are the ascending columns that the design
/// holds, which include the steps'.
pub(super) fn add_indices(
    design: &dyn Design,
    steps: &[Step],
    cols: &[usize],
    vectors: &mut [&mut [f64]],
    runner: &Runner,
) -> Result<()> {
    let used = support(steps);
    let spread = |step: &Step, k: usize| {
        let mut slopes = vec![0.0; used.len()];
        step.of_index(k)
            .for_each(|(col, slope)| slopes[used.partition_point(|own| *own < col)] = slope);
        slopes
    };
    let slopes: Vec<_> =
        steps.iter().flat_map(|step| (0..step.constants.len()).map(|k| spread(step, k))).collect();
    for (vector, constant) in vectors.iter_mut().zip(steps.iter().flat_map(|step| &step.constants))
    {
        runner
            .runs(0..vector.len(), |run| vector[run].iter_mut().for_each(|own| *own += constant))?;
    }
    let places: Vec<_> = used.iter().map(|col| cols.partition_point(|own| own < col)).collect();
    design.combine(&places, &slopes.iter().map(|own| &own[..]).collect::<Vec<_>>(), vectors, runner)
}

/// Turns indices into the default prediction of the model without a penalty.
pub(super) fn to_means(
    family: PathFamily,
    indices: &mut [&mut [f64]],
    runner: &Runner,
) -> Result<()> {
    let (zero, classes) = (Column::filled(0.0), Classes::default());
    let mut out = vec![zero.clone(); indices.len().max(3)];
    for rows in pieces(0..indices[0].len(), ROWS) {
        let own: Vec<_> = indices.iter().map(|index| Column::of(&index[rows.clone()])).collect();
        let span = &Span::new(runner.level, rows.len());
        runner.cover(rows.clone())?;
        if family == PathFamily::Multinomial {
            class_probabilities(span, &own, &mut out);
        } else {
            let inputs = Inputs {
                span,
                indices: &own,
                constants: &[],
                limits: [&zero; 2],
                indicator: &zero,
                classes: &classes,
                far: &[],
                class: 0,
            };
            (family.model().targets[0].formula)(&inputs, &mut out);
        }
        indices
            .iter_mut()
            .zip(&out)
            .for_each(|(index, out)| index[rows.clone()].copy_from_slice(&out[..rows.len()]));
    }
    Ok(())
}

impl Path {
    /// Writes each row's prediction at a λ, as in [`Self::coef_at`]; with classes, one for each. The
    /// `target` is `index`, or by default the mean, the probability or the hazard ratio. A row that
    /// lacks a value gets NaN.
    pub fn predict(
        &self,
        (x, offset): (Regressors, Option<&Vector>),
        lambda: f64,
        target: Option<&str>,
        out: &mut [f64],
        options: &Options,
    ) -> Result<()> {
        let mut run = || {
            options.check(&[])?;
            let (default, [rows, cols]) = (self.family.model().targets[0].name, x.shape());
            if let Some(name) = target.filter(|name| ![default, "index"].contains(name)) {
                return Err(error!(
                    Argument,
                    "the path has no target {}; it has `{default}` and `index`",
                    list(&[name])
                ));
            }
            self.check_rows(x, offset)?;
            check_buffer("out", out.len(), rows.checked_mul(self.indices()))?;
            let (step, runner) = (self.step_at(lambda)?, Runner::new(options));
            let mut values = Buffer::zeros(out.len())?;
            let mut vectors: Vec<_> = values.chunks_mut(rows.max(1)).collect();
            add_indices(
                &*x.design(None, false, &runner.team)?,
                &[step],
                &Vec::from_iter(0..cols),
                &mut vectors,
                &runner,
            )?;
            let Some(first) = vectors.first_mut() else { return Ok(()) };
            first
                .iter_mut()
                .zip(offset.into_iter().flat_map(Vector::iter))
                .for_each(|(index, own)| *index += own);
            if vectors.iter().any(|vector| vector.iter().any(|index| index.is_infinite())) {
                x.check_finite(|_| true)?;
                return Err(error!(Data, "the offset or an index is infinite"));
            }
            if target != Some("index") {
                to_means(self.family, &mut vectors, &runner)?;
            }
            for (k, vector) in vectors.iter().enumerate() {
                let cells = out[k..].iter_mut().step_by(self.indices());
                runner.each(cells.zip(&**vector), |(out, value)| *out = *value)?;
            }
            Ok(())
        };
        run().map_err(|error| error.within("predict"))
    }

    fn check_rows(&self, x: Regressors, offset: Option<&Vector>) -> Result<()> {
        let [rows, cols] = x.shape();
        if cols != self.cols {
            return Err(error!(Argument, "`x` has {cols} columns but the path has {}", self.cols));
        }
        for (col, own) in self.names.iter().enumerate() {
            if let Some(name) = x.name(col).filter(|name| name != own) {
                let (name, own, col) = (list(&[name]), list(&[own]), col + 1);
                return Err(error!(
                    Argument,
                    "column {col} of `x` is {name} but was {own} in the path"
                ));
            }
        }
        match (offset.map(Vector::len), self.has_offset) {
            (None, true) => {
                Err(error!(Argument, "the path has an offset, so the data need one too"))
            }
            (Some(_), false) => {
                Err(error!(Argument, "the data have an offset but the path has none"))
            }
            (Some(len), _) if len != rows => {
                Err(error!(Argument, "`offset` has {len} rows but `x` has {rows}"))
            }
            _ => Ok(()),
        }
    }
}
