//! `predict`.
//!
//! The official `margins` changes `e(b)` and the data, and predicts again. So the linear indices
//! come from Stata's own `_predict`, and every other parameter from the current `e(b)`.

use mills::{Buffer, Indices, Limit, Options, Residual, Vector};

use super::statistics::{Choice, How};
use super::{Fitted, SAMPLE, Separation};
use crate::data::{Column, Frame, Session};
use crate::failure::{Result, failure, zeros};
use crate::model::Command::*;
use crate::report::{Results, smcl};
use crate::request::Request;
use crate::task::Task;
use crate::terms::kept;

/// See the module.
pub struct Predict {
    fitted: Fitted,
    choice: Choice,
    /// The variables to fill.
    into: Vec<String>,
}

impl Predict {
    pub fn parse(request: &mut Request) -> Result<Self> {
        let fitted = Fitted::parse(request)?;
        let choice = fitted.choose(&request.text("statistic").unwrap_or_default())?;
        let (into, model) = (request.list("into"), &fitted.model);
        let allowed = match choice.statistic.how {
            How::Cox(Residual::Schoenfeld | Residual::ScaledSchoenfeld) => {
                [kept(&model.x).count(); 2]
            }
            How::Cox(_)
                if model.spells.iter().any(|own| own.id.is_some()) && !choice.is_partial =>
            {
                return Err(failure!(
                    Syntax,
                    "mills gives each record its own residual; add the option `partial`"
                ));
            }
            _ if choice.is_per_class(&fitted) && choice.class.is_none() => {
                [1, fitted.facts.classes.len()]
            }
            _ => [1; 2],
        };
        match allowed[1] {
            _ if allowed.contains(&into.len()) => Ok(Self { fitted, choice, into }),
            most if into.len() < most => {
                Err(failure!(TooFewVariables, "this statistic needs {most} new variables"))
            }
            most => Err(failure!(
                TooManyVariables,
                "too many new variables; this statistic fills {most}"
            )),
        }
    }

    /// The outcome of each new variable.
    fn classes(&self) -> impl Iterator<Item = usize> {
        (0..self.into.len()).map(|k| self.choice.class.unwrap_or(k))
    }

    /// Whether `e(b)` will not do, so that the model is fitted again.
    fn needs_fit(&self) -> bool {
        matches!(self.choice.statistic.how, How::Cox(_))
            || (self.fitted.facts.separation == Separation::Partial && !self.choice.is_as_if)
    }

    fn is_sample_only(&self) -> bool {
        self.fitted.facts.separation == Separation::Rows && !self.choice.is_as_if
    }

    /// What `_predict` gives for an equation.
    fn index(&self, statistic: &str, equation: usize) -> Column {
        let has_offset = self.choice.has_offset && self.choice.statistic.how != How::Rate;
        Column::of(&format!(
            "@index:{statistic}:{equation}{}",
            if has_offset { "" } else { ":nooffset" }
        ))
    }

    /// The first index, with the treatment held at a value.
    fn held(&self, is_treated: bool) -> Column {
        let treatment = self.fitted.model.indicator.as_deref().unwrap_or_default();
        Column::of(&format!("@held:{treatment}:{}", u8::from(is_treated)))
    }

    /// The columns that the statistic is computed from.
    fn inputs(&self, class: usize) -> Vec<Column> {
        let model = &self.fitted.model;
        let equation = |own: usize| if model.command == Mlogit { class + 1 } else { own };
        match self.choice.statistic.how {
            // An ordered model with no regressors has no first equation.
            _ if model.command.is_ordered() && model.x.is_empty() => {
                model.offset.iter().filter(|_| self.choice.has_offset).cloned().collect()
            }
            How::Index(own) => vec![self.index("xb", equation(own))],
            How::Error(own) => vec![self.index("stdp", equation(own))],
            How::Forecast => vec![self.index("stdp", 1)],
            How::Residual => vec![self.index("xb", 1), Column::of(&model.y[0])],
            How::Range => vec![self.index("xb", 1)],
            How::Held(is_treated) => vec![self.held(is_treated), self.index("xb", 2)],
            How::Contrast => vec![self.held(true), self.held(false)],
            _ => (1..=model.equations(self.fitted.facts.classes.len()))
                .map(|own| self.index("xb", own))
                .collect(),
        }
    }

    fn runs(&self) -> Vec<Vec<Column>> {
        let singles: Vec<_> = match self.needs_fit() {
            true => Vec::new(),
            false => self.classes().flat_map(|class| self.inputs(class)).collect(),
        };
        let sample = self.is_sample_only().then(|| Column::of(SAMPLE));
        let singles =
            singles.into_iter().chain(sample).chain(self.choice.columns()).map(|own| vec![own]);
        singles
            .chain(self.fitted.model.regressor_runs().into_iter().filter(|_| self.needs_fit()))
            .collect()
    }

    /// The ancillary parameters of the current `e(b)`, as the library has them. `margins` may add
    /// a constant to an equation, so they are counted from the end.
    fn ancillaries(&self, session: &Session) -> Result<Vec<f64>> {
        let own = self.fitted.model.ancillaries(self.fitted.facts.classes.len());
        let (stored, mut values) =
            (session.stata.matrix("estimates", [1, own.len()])?, vec![0.0; own.len()]);
        for (ancillary, col) in own.iter().zip(stored.cols - own.len()..) {
            values[ancillary.place] = ancillary.scale.natural(stored.get(0, col)?);
        }
        Ok(values)
    }

    /// The statistic for one outcome, from the indices.
    fn evaluate(&self, session: &Session, frame: &Frame, class: usize) -> Result<Buffer<f64>> {
        let (Fitted { model, facts, .. }, statistic) = (&self.fitted, self.choice.statistic);
        let (rows, mut ancillaries) = (frame.rows.len(), self.ancillaries(session)?);
        let inputs: Vec<_> = self.inputs(class).iter().map(|column| frame.column(column)).collect();
        let first = |row: usize| inputs.first().map_or(0.0, |index| index[row]);
        let each = |value: &dyn Fn(usize) -> f64| Buffer::collect((0..rows).map(value));
        let sigma = facts.sigma.or(ancillaries.first().copied()).unwrap_or(1.0);

        // The indices that the library has, where they are not Stata's.
        let changed: Vec<_> = match statistic.how {
            How::Index(_) | How::Error(_) => return Ok(each(&first)?),
            How::Forecast => return Ok(each(&|row| first(row).hypot(sigma))?),
            How::Residual => return Ok(each(&|row| inputs[1][row] - first(row))?),
            How::Contrast => return Ok(each(&|row| first(row) - inputs[1][row])?),
            How::Joint(signs) => {
                ancillaries[0] *= signs[0] * signs[1];
                [0, 1].map(|k| each(&|row| signs[k] * inputs[k][row])).into()
            }
            _ if model.command == Mlogit => {
                inputs[1..].iter().map(|own| each(&|row| own[row] - first(row))).collect()
            }
            _ if model.command == Streg && model.is_hazard() => {
                vec![each(&|row| -sigma * first(row))]
            }
            _ if inputs.is_empty() => vec![each(&first)],
            _ => Vec::new(),
        };
        let changed = changed.into_iter().collect::<mills::Result<Vec<_>>>()?;
        let linear: Vec<Vector> = match changed.is_empty() {
            true => inputs.iter().map(|&own| own.into()).collect(),
            false => changed.iter().map(|own| own[..].into()).collect(),
        };
        let key = model.key();
        let mut indices =
            Indices { model: &key, linear, ancillaries, limits: [Limit::None, Limit::None], class };
        if statistic.how == How::Range {
            indices = Indices {
                model: "tobit",
                ancillaries: vec![sigma],
                limits: self.choice.limits(frame),
                ..indices
            };
        }
        let target = |name: &str| -> Result<_> {
            let (mut out, threads) = (zeros(rows)?, model.threads);
            session
                .stoppable(|base| indices.predict(name, &mut out, &Options { threads, ..base }))?;
            Ok(out)
        };
        match statistic.how {
            How::Expected => {
                let (mean, selected) =
                    (target("conditional_mean")?, target("probability_selected")?);
                Ok(each(&|row| mean[row] * selected[row])?)
            }
            How::Joint(_) => target("joint_probability"),
            How::Rate => target("mean"),
            _ => target(statistic.target),
        }
    }

    fn write_residuals(&self, session: &Session, kind: Residual) -> Result<()> {
        let (model, (frame, fit)) = (&self.fitted.model, self.fitted.refit(session, Vec::new())?);
        let (data, width) = (model.data(&frame)?, self.into.len());
        let mut out = zeros(frame.rows.len() * width)?;
        let threads = model.threads;
        session
            .stoppable(|base| fit.residuals(&data, kind, &mut out, &Options { threads, ..base }))?;
        self.into.iter().enumerate().try_for_each(|(k, source)| {
            let values = frame.rows.iter().copied().zip(out[k..].iter().copied().step_by(width));
            session.write(source, values.filter(|(row, _)| session.stata.passes_if(*row)))
        })
    }

    /// Writes the limits that the library predicts where a coefficient is infinite.
    fn write_limits(&self, session: &Session, frame: &Frame) -> Result<()> {
        let (model, (_, fit)) = (&self.fitted.model, self.fitted.refit(session, Vec::new())?);
        let (data, mut out) = (self.choice.data(model, frame)?, zeros(frame.rows.len())?);
        for (class, source) in self.classes().zip(&self.into) {
            let (target, range) = self.choice.target(&self.fitted, class).ok_or_else(|| {
                failure!(
                    WrongEstimates,
                    "a coefficient is infinite, so this statistic needs the option `asif`"
                )
            })?;
            let threads = model.threads;
            session.stoppable(|base| {
                fit.predict(
                    &data,
                    Some(&target),
                    &mut out,
                    None,
                    &Options { threads, range, ..base },
                )
            })?;
            session.write(source, frame.rows.iter().copied().zip(out.iter().copied()))?;
        }
        Ok(())
    }

    fn describe(&self) -> Results {
        let (mut results, Choice { statistic, is_default, .. }) =
            (Results::default(), &self.choice);
        let (model, classes) = (&self.fitted.model, &self.fitted.facts.classes);
        for (k, class) in self.classes().enumerate() {
            let detail = match kept(&model.x).nth(k) {
                _ if self.choice.is_per_class(&self.fitted) => {
                    format!(", {}=={}", model.y[0], classes[class])
                }
                Some(term) if self.into.len() > 1 => format!(", {}", term.name),
                _ => String::new(),
            };
            results.text(&format!("label{}", k + 1), format!("{}{detail}", statistic.label));
        }
        if *is_default {
            let (name, label) = (statistic.name.to_lowercase(), statistic.label.to_lowercase());
            results.lines.push(format!("(option {{bf:{name}}} assumed; {label})"));
        }
        if self.is_sample_only() {
            let text = "A coefficient is infinite, so only `e(sample)` is predicted. The option `asif` takes it for 0.";
            results.lines.push(smcl::note(text));
        }
        results
    }
}

impl Task for Predict {
    fn sources(&self) -> Vec<String> {
        let fitting = self.fitted.sources().into_iter().filter(|_| self.needs_fit());
        self.runs()
            .iter()
            .flatten()
            .flat_map(Column::sources)
            .chain(fitting)
            .chain(self.into.clone())
            .collect()
    }

    fn run(&self, session: &Session) -> Result<Results> {
        if let How::Cox(kind) = self.choice.statistic.how {
            return self.write_residuals(session, kind).map(|()| self.describe());
        }
        let frame = Frame::selected(session, self.runs(), self.fitted.model.threads)?;
        if self.needs_fit() {
            return self.write_limits(session, &frame).map(|()| self.describe());
        }
        let sample = self.is_sample_only().then(|| frame.column(&Column::of(SAMPLE)));
        for (class, source) in self.classes().zip(&self.into) {
            let values = self.evaluate(session, &frame, class)?;
            let wanted =
                (0..frame.rows.len()).filter(|&row| sample.is_none_or(|sample| sample[row] == 1.0));
            session.write(source, wanted.map(|row| (frame.rows[row], values[row])))?;
        }
        Ok(self.describe())
    }
}
