//! The estimators, one file each, and the few pieces that several share.

mod binary;
mod heckman;
mod heckman_twostep;
mod limited_targets;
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
use crate::data::sample::{Equation, Purpose, Response, Sample};
use crate::engine::likelihood::Likelihood;
use crate::engine::maximise::{exact_fit, maximise};
use crate::engine::runner::Runner;
use crate::engine::scan::scan;
use crate::error::{Result, ensure_room, error};
use crate::fit::{Family, Fit, LEFT_OUT};
use crate::options::{Covariance, Group, Options};
use crate::text::rows;

/// Every estimator, so that a saved fit can find its own.
pub(crate) static FAMILIES: [&Family; 7] = [
    &ols::OLS,
    &logit::LOGIT,
    &probit::PROBIT,
    &tobit::TOBIT,
    &truncreg::TRUNCREG,
    &heckman::HECKMAN,
    &heckman_twostep::TWOSTEP,
];

/// The options of an estimator with a closed form, and of one that climbs.
const SOLVED: &[Group] = &[Group::Estimation, Group::Covariance, Group::Level];
const CLIMBED: &[Group] = &[Group::Estimation, Group::Covariance, Group::Level, Group::Start];

/// Checks the options, scans the data and runs an estimator. Any error gets its name.
fn estimate<T>(
    family: &Family,
    (data, options): (&Data, &Options),
    honoured: &[Group],
    body: impl FnOnce(Sample, &Runner) -> Result<T>,
) -> Result<T> {
    let run = || {
        options.check(honoured)?;
        match Covariance::choose(options, data)? {
            kind if family.offers(kind) => {}
            Covariance::Expected => {
                return Err(error!(
                    Option,
                    "the expected information is a `vcov` for binary models only"
                ));
            }
            _ => {
                return Err(error!(
                    Option,
                    "the outer product is a `vcov` for maximum likelihood only"
                ));
            }
        }
        ensure_room(1 << 17)?;
        let runner = Runner::new(options);
        body(read(family, data, &runner)?, &runner)
    };
    run().map_err(|error| error.within(family.name()))
}

/// Scans the data. A `Selected` response brings the indicator's equation with it.
fn read<'a>(family: &Family, data: &'a Data, runner: &Runner) -> Result<Sample<'a>> {
    let (selects, intercept) =
        (family.response == Response::Selected, !runner.options.no_intercept);
    let mut equations = vec![Equation::new(data.x.as_ref(), "x", family.response, intercept)?];
    if selects {
        equations.push(Equation::new(data.z.as_ref(), "z", Response::Binary, true)?);
    }
    let malformed = [
        (data.y.is_none(), "`y` was not given"),
        (selects && data.indicator.is_none(), "`selected` was not given"),
        (!selects && data.indicator.is_some(), "this model has no selection equation"),
        (data.has_limits() && !family.outcome.reads_limits(), "this model has no limits"),
        (equations[0].basis.terms() == 0, "`x` has no columns and the intercept is switched off"),
    ];
    if let Some((_, why)) = malformed.iter().find(|(wrong, _)| *wrong) {
        return Err(error!(Argument, "{why}"));
    }
    let mut sample = Sample::new(data, Purpose::Fitting, family.outcome, equations)?;
    scan(&mut sample, runner)?;
    match (sample.tally.rows(Fate::Used), left_out(&sample)) {
        (0.0, None) => Err(error!(Data, "the data have no rows")),
        (0.0, Some(lost)) => Err(error!(Data, "no row can be used: the data are {lost}")),
        _ if sample.equations[0].rows > 0.0 && sample.equations[0].basis.kept().is_empty() => {
            Err(error!(Data, "every column of `x` is 0 and the intercept is switched off"))
        }
        _ => Ok(sample),
    }
}

/// "3 rows with missing values and 1 row with zero weight", if any were left out.
fn left_out(sample: &Sample) -> Option<String> {
    let counts = LEFT_OUT.iter().map(|(fate, _, why)| (sample.tally.rows(*fate), why));
    let lost: Vec<_> = counts
        .filter(|(count, _)| *count > 0.0)
        .map(|(count, why)| format!("{} {why}", rows(count)))
        .collect();
    (!lost.is_empty()).then(|| lost.join(" and "))
}

/// Refuses a sample that leaves σ nothing to measure.
fn check_residual(sample: &Sample) -> Result<()> {
    if sample.equations[0].regression.is_exact() { Err(exact_fit()) } else { Ok(()) }
}

/// Fits a likelihood that has one maximum.
fn fit_concave(family: &'static Family, mut sample: Sample, runner: &Runner) -> Result<Fit> {
    let maximum = maximise(&mut sample, family.model, runner, runner.options.start.as_ref())?;
    Fit::of_maximum(family, &Likelihood::new(&sample, family.model, runner), &maximum, true)
}
