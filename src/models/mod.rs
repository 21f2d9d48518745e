//! The estimators, one file each, and the few pieces that several share.

mod binary;
mod heckman;
mod heckman_twostep;
mod limits;
mod logit;
mod ols;
mod probit;
mod selection;
mod tobit;
mod truncreg;

pub use heckman::{heckman, heckman_profile};
pub use heckman_twostep::heckman_twostep;
pub use logit::logit;
pub use ols::ols;
pub use probit::probit;
pub use tobit::tobit;
pub use truncreg::truncreg;

use crate::data::Data;
use crate::data::block::Fate;
use crate::data::sample::{Equation, Outcome, Response, Sample};
use crate::engine::likelihood::Likelihood;
use crate::engine::maximise::maximise;
use crate::engine::model::Model;
use crate::engine::runner::Runner;
use crate::engine::scan::scan;
use crate::error::{Result, ensure_room, error};
use crate::fit::{Family, Fit};
use crate::options::{Group, Options};
use crate::text::rows;

/// Runs an estimator that honours some groups of options, and puts its name on any error.
fn estimate<T>(
    family: &Family,
    options: &Options,
    honoured: &[Group],
    body: impl FnOnce(&Runner) -> Result<T>,
) -> Result<T> {
    options
        .check(honoured)
        .and_then(|()| ensure_room(1 << 17))
        .and_then(|()| body(&Runner::new(options)))
        .map_err(|error| error.within(family.name))
}

/// Scans the data. A `Selected` response brings the indicator's equation with it.
fn read<'a>(
    data: &'a Data,
    runner: &Runner<'a>,
    outcome: &'a dyn Outcome,
    response: Response,
) -> Result<Sample<'a>> {
    let options = runner.options;
    let mut equations = vec![Equation::new(data.x.as_ref(), "x", response, !options.no_intercept)?];
    match (response == Response::Selected, data.indicator.is_some()) {
        (true, true) => {
            equations.push(Equation::new(data.z.as_ref(), "z", Response::Binary, true)?)
        }
        (true, false) => return Err(error!(Argument, "`selected` was not given")),
        (false, true) => return Err(error!(Argument, "this model has no selection equation")),
        (false, false) => {}
    }
    if data.has_limits() && !outcome.reads_limits() {
        return Err(error!(Argument, "this model has no limits"));
    }
    if equations[0].basis.terms() == 0 {
        return Err(error!(Argument, "`x` has no columns and the intercept is switched off"));
    }
    let mut sample =
        Sample::new(data, options.weights.as_ref(), options.offset.as_ref(), outcome, equations)?;
    scan(&mut sample, runner)?;
    if sample.tally.rows(Fate::Used) > 0.0 {
        return Ok(sample);
    }
    let reasons = [
        (Fate::Missing, "with a missing value"),
        (Fate::Truncated, "at or beyond a limit"),
        (Fate::Weightless, "with zero weight"),
    ];
    let lost = reasons.iter().filter(|(fate, _)| sample.tally.rows(*fate) > 0.0);
    let lost: Vec<_> =
        lost.map(|(fate, why)| format!("{} {why}", rows(sample.tally.rows(*fate)))).collect();
    Err(if lost.is_empty() {
        error!(Data, "the data have no rows")
    } else {
        error!(Data, "no row can be used: the data are {}", lost.join(" and "))
    })
}

/// Fits a likelihood that has one maximum.
fn fit_concave(
    family: &'static Family,
    sample: &mut Sample,
    model: &dyn Model,
    runner: &Runner,
) -> Result<Fit> {
    let maximum = maximise(sample, model, runner, runner.options.start.as_ref())?;
    Ok(Fit::of_maximum(family, &Likelihood::new(sample, model, runner), &maximum))
}
