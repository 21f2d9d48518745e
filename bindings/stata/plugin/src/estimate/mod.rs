//! The task of an estimation command, and what it stores and prints.

mod header;
mod selection;
mod stored;
mod totals;

use mills::{Buffer, Fit, MAX_CLASSES, Options};

use self::stored::Stored;
use self::totals::Totals;
use crate::data::{Column, Frame, Session};
use crate::failure::{Result, zeros};
use crate::model::Command::*;
use crate::model::{Model, equation_names};
use crate::report::{Covariance, Results, Size};
use crate::request::Request;
use crate::task::Task;

/// See the module.
pub struct Estimate {
    pub model: Model,
    /// The variable that becomes `e(sample)`.
    sample: String,
}

impl Estimate {
    pub fn parse(request: &mut Request) -> Result<Self> {
        let model = Model::parse(request.required("model")?, request.text("weights"))?;
        Ok(Self { model, sample: request.required("sample")? })
    }

    /// Takes the rows that are not used out of `e(sample)`.
    pub fn mark(
        &self,
        session: &Session,
        frame: &Frame,
        is_used: impl Fn(usize) -> bool,
    ) -> Result<()> {
        // Listed first and without a branch, the writes can wait for Stata's memory together.
        let (mut unused, mut count) = (Buffer::zeros(frame.rows.len())?, 0);
        for (row, &observation) in frame.rows.iter().enumerate() {
            unused[count] = observation;
            count += usize::from(!is_used(row));
        }
        session.write(&self.sample, unused[..count].iter().map(|&observation| (observation, 0.0)))
    }

    /// Says whether a row has every value of some runs, and some weight.
    pub fn usability<'a>(
        &self,
        frame: &'a Frame,
        runs: &[Vec<Column>],
    ) -> impl Fn(usize) -> bool + use<'a> {
        let is_complete = frame.completeness(runs);
        let weights = self.model.weighting.as_ref().map(|own| frame.column(&own.column));
        move |row| is_complete(row) && weights.is_none_or(|own| own[row] > 0.0)
    }

    /// The marks of [`Fit::used_rows`], unless every row is used. A Cox model keeps the rows that
    /// it separates, because they define its risk sets.
    fn used(&self, session: &Session, frame: &Frame, fit: &Fit) -> Result<Option<Buffer<f64>>> {
        let is_cox = self.model.command == Stcox;
        let causes = &["separated", "truncated", "missing", "zero_weight"][usize::from(is_cox)..];
        if causes.iter().all(|cause| fit.statistic(cause) == Some(0.0)) {
            return Ok(None);
        }
        if is_cox {
            let is_usable = self.usability(frame, &self.model.runs());
            let marks = (0..frame.rows.len()).map(is_usable).map(f64::from);
            return Ok(Some(Buffer::collect(marks)?));
        }
        let (data, mut used) = (self.model.data(frame)?, zeros(frame.rows.len())?);
        let threads = self.model.threads;
        session.stoppable(|base| fit.used_rows(&data, &mut used, &Options { threads, ..base }))?;
        Ok(Some(used))
    }
}

impl Task for Estimate {
    fn sources(&self) -> Vec<String> {
        self.model.sources().into_iter().chain([self.sample.clone()]).collect()
    }

    fn size(&self, session: &Session) -> Result<Size> {
        // Room for any number of cut points spares a pass through Stata's memory.
        let model = &self.model;
        let has_room = model.command.is_ordered()
            && model.parameters(MAX_CLASSES) <= session.stata.matrix_limit();
        let outcomes = if has_room { Vec::new() } else { model.outcomes(session)? };
        let classes = if has_room { MAX_CLASSES } else { outcomes.len() };
        Ok(Size {
            parameters: model.parameters(classes),
            has_covariance: true,
            table: [1, classes],
            outcomes: (model.command == Mlogit).then(|| (model.y[0].clone(), outcomes)),
        })
    }

    fn run(&self, session: &Session) -> Result<Results> {
        let model = &self.model;
        let layout = model.layout(Vec::new());
        let frame = Frame::selected(session, layout, model.threads)?.nonempty()?;
        let fit = model.fit(session, &frame)?;
        let used = self.used(session, &frame, &fit)?;
        let marks = used.as_deref();
        let is_used = |row: usize| marks.is_none_or(|marks| marks[row] == 1.0);
        if marks.is_some() {
            self.mark(session, &frame, is_used)?;
        }
        let totals = Totals::new(model, &frame, is_used)?;

        let mean_weight = model.mean_weight(&frame, is_used);
        let names = if model.command == Mlogit {
            equation_names(session.stata, fit.classes())?
        } else {
            Vec::new()
        };
        let mut results = Results::default();
        results.coefficients = model.coefficients(&fit, &names);
        let covariance = Covariance { fit, scale: model.covariance_scale(mean_weight) };
        Stored { model, covariance: &covariance, totals, mean_weight, names }.post(&mut results)?;
        results.covariance = Some(covariance);
        Ok(results)
    }
}
