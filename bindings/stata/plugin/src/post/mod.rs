//! What follows an estimation command.
//!
//! The plugin keeps no fit, because `estimates restore` can bring back any. What needs one fits the
//! model again on `e(sample)`, and checks the result against `e(b)`.

mod declarations;
mod margins;
mod predict;
mod proportional;
mod statistics;

pub use margins::Margins;
pub use predict::Predict;
pub use proportional::ProportionalHazards;

use mills::Fit;

use crate::data::{Column, Frame, Session};
use crate::failure::{Result, failure};
use crate::model::{Command, Model};
use crate::report::{Results, joined};
use crate::request::{Request, choose};
use crate::terms::kept;

/// The variables that `mills_run.ado` makes from `e(sample)` and from `e(wexp)`.
const SAMPLE: &str = "@sample";
const WEIGHT: &str = "@weight";

/// What `e(b)` leaves out because a coefficient is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separation {
    None,
    /// It holds on `e(sample)`, from which the rows that are predicted perfectly were taken.
    Rows,
    /// It does not hold even there.
    Partial,
}

/// What must be remembered of a fit besides its model.
pub struct Facts {
    pub classes: Vec<f64>,
    pub base: Option<f64>,
    /// The residuals' standard deviation, where it is not in `e(b)`.
    pub sigma: Option<f64>,
    pub separation: Separation,
    pub is_penalized: bool,
}

/// The last estimates, as `e(request)` describes them.
struct Fitted {
    model: Model,
    facts: Facts,
    /// The names of a multinomial logit's equations.
    names: Vec<String>,
}

impl Facts {
    /// Stores all that the later commands read from `e()`.
    pub fn post(&self, model: &Model, names: &[String], results: &mut Results) {
        let [classes, base, sigma] =
            [&self.classes[..], self.base.as_slice(), self.sigma.as_slice()]
                .map(|own| joined(own, " "));
        let (separation, penalized) = (self.separation, if self.is_penalized { "1" } else { "" });
        let request = format!(
            "model({}) classes({classes}) names({}) base({base}) sigma({sigma}) separation({}) \
             penalized({penalized})",
            model.text,
            names.join(" "),
            format!("{separation:?}").to_lowercase(),
        );
        results.hidden("request", request);
        let many = if model.command == Command::Stcox {
            kept(&model.x).count()
        } else {
            self.classes.len()
        };
        results.hidden("predictions", many.max(1).to_string());
        results.text("predict", "mills_p");
        statistics::allow_margins(model, self, results);
    }
}

impl Fitted {
    fn parse(request: &mut Request) -> Result<Self> {
        let mut model = Model::parse(request.required("model")?, Some(WEIGHT.into()))?;
        let kinds = [
            ("none", Separation::None),
            ("rows", Separation::Rows),
            ("partial", Separation::Partial),
        ];
        let facts = Facts {
            classes: request.numbers("classes")?,
            base: request.number("base")?,
            sigma: request.number("sigma")?,
            separation: choose("separation", &request.required("separation")?, &kinds)?,
            is_penalized: request.flag("penalized"),
        };
        if model.command.has_classes() && facts.classes.len() < 2 {
            return Err(failure!(WrongEstimates, "the last estimates list no outcomes"));
        }
        model.base = facts.base;
        Ok(Self { model, facts, names: request.list("names") })
    }

    /// Refuses what needs a covariance after an elastic net.
    fn unpenalized(self, what: &str) -> Result<Self> {
        if self.facts.is_penalized {
            return Err(failure!(WrongEstimates, "`{what}` is not available after an elastic net"));
        }
        Ok(self)
    }

    /// The variables of [`Self::refit`].
    fn sources(&self) -> Vec<String> {
        self.model.sources().into_iter().chain([SAMPLE.into()]).collect()
    }

    /// The fit again, with its rows and some `more` columns.
    fn refit(&self, session: &Session, more: Vec<Column>) -> Result<(Frame, Fit)> {
        let model = &self.model;
        let layout = model.layout(more);
        let frame = Frame::wanted(session, session.marked(SAMPLE)?, layout, model.threads)?;
        let changed = || {
            failure!(
                BadData,
                "the data in `e(sample)` no longer give the last estimates; fit the model again"
            )
        };
        if frame.rows.is_empty() {
            return Err(changed());
        }
        let fit = model.fit(session, &frame)?;
        let (coefficients, stored) =
            (model.coefficients(&fit, &self.names), session.stata.matrix("estimates", [1, 1])?);
        if fit.classes() != self.facts.classes || coefficients.len() != stored.cols {
            return Err(changed());
        }
        for (k, own) in coefficients.iter().enumerate() {
            let error: f64 = own.slopes.iter().map(|&(j, slope)| (slope * fit.se()[j]).abs()).sum();
            let gap = (own.value - stored.get(0, k)?).abs();
            if gap.is_nan() || gap > (1e-4 * error).max(1e-9 * own.value.abs()) {
                return Err(changed());
            }
        }
        Ok((frame, fit))
    }
}
