//! Heckman's selection model by maximum likelihood.
//!
//! y = xβ + σε is seen only where zγ + v > 0, and ε and v are standard normal with correlation ρ.
//! With r = (y − xβ)/σ and α = atanh ρ, a row's log-likelihood is
//!
//! ```text
//! ln Φ(zγ·cosh α + r·sinh α) + ln φ(r) − ln σ    if it is selected
//! ln Φ(−zγ)                                      if it is not
//! ```

use super::binary::Binary;
use super::ols::normal_loglik;
use super::selection::{self, SELECTION, SecondStep, first_step};
use super::{CLIMBED, check_residual, estimate};
use crate::data::block::Block;
use crate::data::sample::{Response, Sample};
use crate::data::{Data, Vector};
use crate::engine::likelihood::{Likelihood, RHO_BOUND};
use crate::engine::maximise::Maximum;
use crate::engine::model::{Constant, Model, Terms};
use crate::engine::rho::{self, Maxima};
use crate::engine::{profile, runner::Runner};
use crate::error::{ErrorKind, Result, error};
use crate::fit::{Family, Fit, NoteKind, OBSERVED, Test};
use crate::math::column::{Column, for_rows};
use crate::math::normal::{LN_ROOT_2PI, log_cdf};
use crate::options::{Group, Options};
use crate::report::Table;
use crate::text::{exact, list, significant};

pub(super) static HECKMAN: Family = Family {
    key: "heckman:ml",
    title: "Heckman selection model, maximum likelihood",
    errors: OBSERVED,
    sides: selection::SIDES,
    outcome: &Binary::Selected,
    response: Response::Selected,
    model: &Heckman,
    expected: None,
    is_likelihood: true,
    targets: selection::targets!([mean, q, sigma, rho] => mean, q, rho * sigma),
};

/// Fits Heckman's selection model by maximum likelihood. `y` and `x` are read only where `selected`
/// is 1.
///
/// Without start values it searches over ρ and returns the highest interior maximum.
pub fn heckman(data: &Data, options: &Options) -> Result<Fit> {
    estimate(&HECKMAN, (data, options), CLIMBED, |mut sample, runner| {
        let (probit, origin) = independent(&mut sample, runner)?;
        let likelihood = Likelihood::new(&sample, &Heckman, runner);
        let only = |maximum| Maxima { interior: vec![maximum], boundary: None };
        let second = SecondStep::new(&sample, &probit.theta);
        let unexcluded = second.gram_without_exclusion(runner)?;
        let maxima = match (&options.start, probit.converged) {
            (None, true) => rho::search(&likelihood, origin).or_else(|failure| {
                // The advice to try two steps is no use if they would fail too.
                let hopeless =
                    unexcluded.as_ref().filter(|_| failure.kind() == ErrorKind::NoMaximum);
                hopeless.map_or(Ok(()), |gram| second.check_identified(gram)).and(Err(failure))
            })?,
            (Some(start), true) => only(rho::climb_from(&likelihood, origin, start)?),
            (start, false) => only(Maximum::evaluated(&likelihood, start.as_ref(), origin)?),
        };

        let best = &maxima.interior[0];
        let mut fit = Fit::of_maximum(&HECKMAN, &likelihood, best, false)?;
        fit.record([("lambda", fit.coef.iter().rev().take(2).product())]);
        if fit.converged {
            if fit.robust {
                fit.test_selection("Wald test of rho = 0");
            } else {
                let regression = &sample.equations[0].regression;
                let separate =
                    probit.sums.loglik + normal_loglik(regression.weight, regression.residual);
                let statistic = 2.0 * (best.sums.loglik - separate);
                fit.tests.push(Test::new("selection", "LR test of rho = 0", statistic, 1, fit.df));
            }
            note_maxima(&maxima, sample.reported_scale(), &mut fit);
            unexcluded.iter().for_each(|gram| second.note_exclusion(gram, &mut fit));
        }
        Ok(fit)
    })
}

/// The log-likelihood maximised over everything but ρ, at each of `rho` or on a default grid.
pub fn heckman_profile(data: &Data, rho: Option<&Vector>, options: &Options) -> Result<Table> {
    estimate(&HECKMAN, (data, options), &[Group::Estimation], |mut sample, runner| {
        let grid = || (-70..=70).map(|k| (f64::from(k) * RHO_BOUND / 70.0).tanh()).collect();
        if let Some(len @ 10_001..) = rho.map(Vector::len) {
            return Err(error!(TooLarge, "{len} values of rho are more than the limit of 10000"));
        }
        let rho: Vec<f64> = rho.map_or_else(grid, |rho| rho.iter().collect());
        if let Some(value) = rho.iter().find(|rho| rho.is_nan() || rho.abs() >= 1.0) {
            return Err(error!(Argument, "rho is {}; it must lie between -1 and 1", exact(*value)));
        }
        let (_, origin) = independent(&mut sample, runner)?;
        let alphas: Vec<_> = rho.iter().map(|rho| rho.atanh()).collect();
        let logliks = profile::trace(&Likelihood::new(&sample, &Heckman, runner), origin, &alphas)?;
        let scale = sample.reported_scale();
        Ok(Table::profile(rho.iter().zip(logliks).map(|(&rho, loglik)| [rho, scale * loglik])))
    })
}

/// The probit, and the maximum at ρ = 0, where the two equations are fitted apart.
fn independent(sample: &mut Sample, runner: &Runner) -> Result<(Maximum, Vec<f64>)> {
    let probit = first_step(sample, runner)?;
    check_residual(sample)?;
    if let Some(&column) = probit.flat.first() {
        let name = list(&[sample.equations[1].name(sample.equations[1].basis.kept()[column])]);
        return Err(error!(
            NotIdentified,
            "the likelihood is flat along {name} in `z`, which matters only on rows whose selection is almost certain; drop it"
        ));
    }
    let mut origin = Heckman.start(sample);
    origin[sample.equations[0].basis.kept().len()..][..probit.theta.len()]
        .copy_from_slice(&probit.theta);
    Ok((probit, origin))
}

fn note_maxima(maxima: &Maxima, scale: f64, fit: &mut Fit) {
    for Maximum { theta, sums, .. } in &maxima.interior[1..] {
        let parameters = fit.working.chart.natural(theta);
        let (rho, loglik) = (significant(parameters[parameters.len() - 1], 6), scale * sums.loglik);
        let text = format!(
            "The likelihood has a lower maximum at rho = {rho} (log-likelihood {loglik:.3}), where other \
             programs may stop. To get it, give start values that are NaN but for rho = {rho}."
        );
        fit.note(NoteKind::OtherMaximum, text);
        fit.other_maxima.push((loglik, parameters));
    }
    if let Some((sign, loglik)) = maxima.boundary {
        let loglik = scale * loglik;
        let text = format!(
            "The likelihood is higher at the boundary, rho = {sign:+} (log-likelihood {loglik:.3}), than at \
             this interior maximum; compare the two-step estimates."
        );
        fit.note(NoteKind::BoundaryHigher, text);
    }
}

struct Heckman;

impl Model for Heckman {
    fn equations(&self) -> &[usize] {
        &[0, 1]
    }

    fn constants(&self) -> &[Constant] {
        &[Constant::Sigma { power: 1.0, most: f64::INFINITY }, Constant::Rho]
    }

    fn start(&self, sample: &Sample) -> Vec<f64> {
        let regression = &sample.equations[0].regression;
        [&regression.coefficients[..], &SELECTION.start(sample), &[regression.residual.ln(), 0.0]]
            .concat()
    }

    fn terms(&self, block: &Block, indices: &[Column], constants: &[f64], out: &mut Terms) {
        let (log_sigma, alpha) = (constants[0], constants[1]);
        let (precision, cosh, sinh) = ((-log_sigma).exp(), alpha.cosh(), alpha.sinh());
        for_rows!(block.span, i => {
            let selected = block.roles.side.at(i).gt(0.0);
            let (q, seen) = (indices[1].at(i), selected.pick(1.0, 0.0));
            let r = selected.pick((block.roles.y.at(i) - indices[0].at(i)) * precision, 0.0);
            // u is the argument of Φ, and u_q, u_r and u_a its derivatives by zγ, r and α.
            let (u_q, u_r) = (selected.pick(cosh, -1.0), seen * sinh);
            let (u, u_a) = (u_q * q + u_r * r, u_r * q + cosh * r);
            let log_p = log_cdf(u);
            let (m, d) = (log_p.mills, log_p.curvature);
            // Minus the derivatives of the log-likelihood by r; by r twice; by r and zγ; by r and α.
            let pull = r - m * u_r;
            let bend = seen + d * u_r * u_r;
            let (with_q, with_a) = (d * u_r * u_q, d * u_r * u_a - seen * m * cosh);
            let mixed = bend.mul_add(r, pull);
            out.set(
                i,
                log_p.value + seen * (-0.5 * r).mul_add(r, -LN_ROOT_2PI - log_sigma),
                [pull * precision, m * u_q, pull * r - seen, m * u_a],
                [
                    bend * (precision * precision),
                    -with_q * precision,
                    d * u_q * u_q,
                    mixed * precision,
                    -with_q * r,
                    mixed * r,
                    -with_a * precision,
                    d * u_q * u_a - m * u_r,
                    -with_a * r,
                    d * u_a * u_a - seen * m * u,
                ],
            );
        });
    }
}
