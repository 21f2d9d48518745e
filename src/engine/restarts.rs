//! More start values, for a likelihood that a few rows can give several maxima.
//!
//! The starts are seeded, and drawn in the metric of an information matrix, so they depend neither on
//! the order of the rows nor on their units.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::likelihood::Likelihood;
use super::maximise::{Maximum, PLATEAU, stop};
use super::newton::{Ending, Newton, Stop};
use super::objective::Objective;
use crate::data::block::Fate;
use crate::error::Result;
use crate::math::ldl::Ldl;

/// The most starts times the products in one Hessian.
const MOST_WORK: f64 = 4e6;

/// The most starts in [`explore`]. A limit may be reached from only one in fifty.
const MOST_STARTS: usize = 240;

/// Log-likelihoods that differ by less than this are those of one maximum.
const SAME: f64 = 5e-5;

/// A climb is left once an index is this many σ, where its rounding would pass for a rise.
const FURTHEST: f64 = 1e8;

/// How many of the `wanted` starts a likelihood can afford. A large one gets none.
pub fn affordable(likelihood: &Likelihood, wanted: usize) -> usize {
    let work = likelihood.sample.tally.rows(Fate::Used) * likelihood.len().pow(2) as f64;
    wanted.min((MOST_WORK / work) as usize)
}

/// Draws start values.
pub struct Scatter(Xoshiro256PlusPlus);

impl Default for Scatter {
    fn default() -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(0))
    }
}

impl Scatter {
    fn uniform(&mut self) -> f64 {
        self.0.next_u64() as f64 / u64::MAX as f64
    }

    /// `centre` times `stretch`, moved by about `errors` standard errors in each direction.
    pub fn about(
        &mut self,
        (centre, stretch): (&[f64], f64),
        (information, errors): (&[f64], f64),
    ) -> Vec<f64> {
        let mut factor = Ldl::with_capacity(centre.len());
        let draw = |row: &[f64]| (self.uniform() - 0.5) * (12.0 / factor.push(row)).sqrt();
        let mut moves: Vec<_> = information.chunks(centre.len()).map(draw).collect();
        factor.backward(&mut moves, |_, own| own);
        centre.iter().zip(moves).map(|(centre, own)| stretch * centre + errors * own).collect()
    }
}

/// What the climbs from many starts found.
pub struct Explored {
    /// The distinct maxima, highest first.
    pub maxima: Vec<Maximum>,
    /// The height of a climb that passed them all, and reached no maximum.
    pub beyond: Option<f64>,
}

/// Climbs a likelihood of one index and σ from around and far beyond its usual start, and any
/// maximum that is `known` or found.
pub fn explore(likelihood: &Likelihood, known: Option<Maximum>) -> Result<Explored> {
    let usual = likelihood.model.start(likelihood.sample);
    let (width, regression) = (likelihood.first_constant(), &likelihood.equation(0).regression);
    let (mut maxima, mut scatter) = (Vec::from_iter(known), Scatter::default());
    let unit = regression.residual * (regression.weight / width as f64).sqrt();
    let mut highest =
        if maxima.is_empty() { climb(likelihood, usual.clone())?.0 } else { f64::MIN };
    for number in 0..affordable(likelihood, MOST_STARTS) {
        let (stretch, errors) = ([1.0, 3.0, 10.0, 30.0][number % 4], [2.0, 10.0, 30.0][number % 3]);
        let centre = maxima.get(number / 4 % (maxima.len() + 1)).map_or(&usual, |own| &own.theta);
        let metric = (regression.gram.as_slice(), errors * unit);
        let mut start = scatter.about((&centre[..width], stretch), metric);
        start.push(centre[width] + 2.5 * scatter.uniform() - 0.3);
        let (height, found) = climb(likelihood, start)?;
        highest = highest.max(height);
        let is_new = |own: &Maximum| (own.sums.loglik - height).abs() > SAME;
        maxima.extend(found.filter(|_| maxima.iter().all(is_new)));
    }
    maxima.sort_by(|a, b| b.sums.loglik.total_cmp(&a.sums.loglik));
    let is_beyond = maxima.first().is_none_or(|best| highest > best.sums.loglik + SAME);
    Ok(Explored { maxima, beyond: is_beyond.then_some(highest) })
}

/// How high a climb gets, and its maximum if it has one.
fn climb(likelihood: &Likelihood, start: Vec<f64>) -> Result<(f64, Option<Maximum>)> {
    let (mut newton, mut height) = (Newton::at(likelihood, start)?, f64::MIN);
    for iterations in (10..200).step_by(10) {
        let ending = newton.climb(Stop { iterations, ..stop(likelihood) })?;
        let (theta, gain) = (&newton.theta, newton.sums.loglik - height);
        let furthest = FURTHEST * likelihood.unit(theta, 0);
        if gain.is_nan() || theta[likelihood.blocks[0].clone()].iter().any(|b| b.abs() > furthest) {
            break;
        }
        height = height.max(newton.sums.loglik);
        if ending == Ending::Converged && likelihood.flatness(theta, newton.pivots()) > PLATEAU {
            return Ok((height, Some(Maximum::reached(newton))));
        }
        if ending != Ending::Exhausted || gain < SAME {
            break;
        }
    }
    Ok((height, None))
}
