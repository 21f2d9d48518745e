//! The limit of a likelihood when a direction rules out some outcomes, but not whole rows.
//!
//! A dummy may rule out one class of five, and leave its rows a choice among four. Newton's method
//! then walks along a direction in which the information dies away. Far along it, the information is
//! exactly singular, and the likelihood is its limit to the last bit. So one parameter for each null
//! direction is held out there, and the rest are estimated. Because the likelihood is concave, a
//! direction is a true one if the likelihood is no lower a million times further on.

use nalgebra::DMatrix;

use super::likelihood::Likelihood;
use super::maximise::{FLAT, MOST_LOOKS, Maximum, PLATEAU, Settled, across_plateau, failure, stop};
use super::newton::{Ending, Newton, Stop};
use super::objective::{Objective, Order};
use crate::error::Result;
use crate::math::column::{for_rows, sum_rows};
use crate::math::gram::combine;
use crate::math::ldl::{Ldl, add_scaled};

/// How many times further a parameter is pushed. An outcome that was e⁻⁹ likely is then below e⁻⁹⁰⁰.
const PUSH: f64 = 100.0;

/// How far the direction is checked.
const HORIZON: f64 = 1e6;

/// Information below this share of the usual is rounding.
const SINGULAR: f64 = 1e-12;

/// What became of the parameters and the rows.
#[derive(Clone, Debug)]
pub struct Limit {
    /// One column for each parameter that is held: a direction that no longer changes the likelihood.
    pub directions: DMatrix<f64>,
    /// The number of rows on which an outcome is ruled out.
    pub touched: f64,
    /// The number on which every other outcome is, and their weight.
    pub certain: [f64; 2],
}

/// Some parameters, and for each a direction in which it alone of them moves.
struct NullSpace {
    held: Vec<usize>,
    directions: Vec<Vec<f64>>,
}

impl NullSpace {
    /// That of the parameters whose share of information is below `least`.
    fn of(likelihood: &Likelihood, information: &[f64], least: f64) -> Self {
        let (len, mut null) = (likelihood.len(), Self { held: Vec::new(), directions: Vec::new() });
        let mut factor = Ldl::with_capacity(len);
        for (j, full) in likelihood.full_pivots().enumerate() {
            if factor.push(&information[j * len..]) <= least * full {
                let mut direction: Vec<_> = factor.regression(j).iter().map(|b| -b).collect();
                direction.resize(len, 0.0);
                direction[j] = 1.0;
                factor.skip();
                null.held.push(j);
                null.directions.push(direction);
            }
        }
        null
    }

    /// `theta` plus a multiple of its own part in this space.
    fn pushed(&self, theta: &[f64], factor: f64) -> Vec<f64> {
        let mut pushed = theta.to_vec();
        for (&j, direction) in self.held.iter().zip(&self.directions) {
            add_scaled(&mut pushed, factor * theta[j], direction);
        }
        pushed
    }
}

/// Climbs to the maximum, or to the limit.
pub(super) fn climb(likelihood: &Likelihood, mut newton: Newton) -> Result<Settled> {
    let mut found: Option<(NullSpace, Vec<f64>)> = None;
    let mut step = stretch(likelihood, &mut newton, &vec![0.0; likelihood.len()])?;
    let mut iterations = newton.iterations;
    for _ in 0..MOST_LOOKS {
        let Stretch::Pushed(null, near) = step else { break };
        let (holding, far) = (likelihood.holding(null.held.clone()), null.pushed(&near, PUSH));
        let push: Vec<_> = far.iter().zip(&near).map(|(far, near)| far - near).collect();
        let mut newton = Newton::at(&holding, far)?;
        newton.iterations = iterations;
        step = stretch(&holding, &mut newton, &push)?;
        (iterations, found) = (newton.iterations, Some((null, push)));
    }
    match (step, found) {
        (Stretch::Ended(Settled::At(mut maximum)), Some((null, push)))
            if maximum.flat == null.held =>
        {
            maximum.limit = Some(describe(likelihood, &maximum.theta, &null, &push)?);
            Ok(Settled::At(maximum))
        }
        (Stretch::Ended(settled), _) => Ok(settled),
        (Stretch::Pushed(..), _) => Err(failure(likelihood, &newton, Ending::Stalled)),
    }
}

enum Stretch {
    Ended(Settled),
    /// A larger null space, and the point from which to push along it.
    Pushed(NullSpace, Vec<f64>),
}

/// Climbs until it ends or finds another direction. `push` is how far the point has been pushed.
fn stretch(likelihood: &Likelihood, newton: &mut Newton, push: &[f64]) -> Result<Stretch> {
    let mut stop = Stop { flatness: FLAT, ..stop(likelihood) };
    for _ in 0..MOST_LOOKS {
        let flatness = match newton.climb(stop)? {
            Ending::Converged => {
                return Ok(Stretch::Ended(Settled::At(Maximum::reached(newton.clone()))));
            }
            Ending::Flat(flatness) => flatness,
            Ending::Stalled | Ending::Exhausted if stop.flatness < PLATEAU => break,
            ending => return Err(failure(likelihood, newton, ending)),
        };
        stop.flatness = (0.1 * flatness).max(f64::MIN_POSITIVE);
        if let Some(parts) = complete(likelihood, newton)? {
            return Ok(Stretch::Ended(Settled::Complete(parts)));
        }
        let mut near = newton.theta.clone();
        add_scaled(&mut near, -1.0, push);
        let rough =
            NullSpace::of(likelihood, &newton.sums.information, (30.0 * flatness).max(SINGULAR));
        let far = likelihood.evaluate(&rough.pushed(&near, PUSH), Order::Hessian)?;
        let null = NullSpace::of(likelihood, &far.information, SINGULAR);
        // A parameter that has not moved would pass the check whatever its direction.
        if null.held.len() > newton.held.len() && null.held.iter().all(|&j| near[j].abs() > 1e-6) {
            let horizon = likelihood.evaluate(&null.pushed(&near, HORIZON), Order::Gradient)?;
            if horizon.loglik >= newton.sums.loglik - 1e-6 * (1.0 - 1e-3 * newton.sums.loglik) {
                return Ok(Stretch::Pushed(null, near));
            }
        }
    }
    across_plateau(likelihood, newton.clone()).map(|maximum| Stretch::Ended(Settled::At(maximum)))
}

/// If the point already puts every row in its class, each term's part in that.
fn complete(likelihood: &Likelihood, newton: &Newton) -> Result<Option<Vec<f64>>> {
    let far: Vec<_> = newton.theta.iter().map(|value| HORIZON * value).collect();
    let hopeful = newton.sums.loglik > -0.1 * likelihood.observations();
    if !(hopeful && likelihood.evaluate(&far, Order::Gradient)?.loglik > -1e-12) {
        return Ok(None);
    }
    let basis = &likelihood.equation(0).basis;
    let mut parts = vec![0.0f64; basis.terms()];
    for own in &likelihood.blocks {
        for (part, value) in parts.iter_mut().zip(basis.to_standardised(&far[own.clone()])) {
            *part = part.max(value.abs());
        }
    }
    Ok(Some(parts))
}

fn describe(
    likelihood: &Likelihood,
    theta: &[f64],
    null: &NullSpace,
    push: &[f64],
) -> Result<Limit> {
    let chain = &likelihood.chain;
    let sums = likelihood.runner.sum(&likelihood.pass(3, 2), &|block, scratch, sums| {
        let [moved, touched, scratch @ ..] = scratch else { return Ok(()) };
        let (span, weight) = (&block.span, &block.roles.weight);
        touched.fill(0.0);
        for (index, own) in chain.blocks.iter().enumerate() {
            combine(span, chain.design(block, index), &push[own.clone()], moved);
            for_rows!(span, i => touched.set(i, moved.at(i).abs().gt(1.0).pick(1.0, touched.at(i))));
        }
        let loglik = &chain.terms(block, theta, scratch)[0];
        for_rows!(span, i => {
            moved.set(i, (loglik.at(i).eq(0.0) & touched.at(i).gt(0.0)).pick(weight.at(i), 0.0));
        });
        sums[0] += sum_rows!(span, i => touched.at(i));
        sums[1] += sum_rows!(span, i => moved.at(i).gt(0.0).pick(1.0, 0.0));
        sums[2] += sum_rows!(span, i => moved.at(i));
        Ok(())
    })?;
    let directions = DMatrix::from_vec(theta.len(), null.held.len(), null.directions.concat());
    Ok(Limit { directions, touched: sums[0], certain: [sums[1], sums[2]] })
}
