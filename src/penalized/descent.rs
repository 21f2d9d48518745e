//! Coordinate descent on a penalised quadratic, with two shortcuts for when it is slow.

use super::anderson::Anderson;
use super::penalty::Term;
use crate::math::ldl::Ldl;

/// The most sweeps in one call, so that a cancel is heard. The caller goes on from where it ends.
const MOST_SWEEPS: usize = 600;

/// A convex quadratic, and a point on it.
pub trait Surface {
    /// The second derivative along a coordinate.
    fn curvature(&self, j: usize) -> f64;

    /// Its row of second derivatives, if they are at hand.
    fn row(&self, j: usize) -> Option<&[f64]>;

    /// Minus the derivative along a coordinate.
    fn gradient(&self, j: usize) -> f64;

    /// Moves the point along one.
    fn shift(&mut self, j: usize, change: f64);

    /// All that it knows of the point, as numbers that are linear in it.
    fn state(&mut self) -> &mut [f64];

    /// How much it rises from the point to another, which has this `state`.
    fn rise(&self, points: [&[f64]; 2], state: &[f64]) -> f64;
}

/// The terms, λ, and the violation that is small enough.
type Goal<'a> = (&'a [Term], f64, f64);

/// Moves `beta`, which is the surface's point, to the minimum.
#[inline(always)]
pub fn descend(surface: &mut impl Surface, beta: &mut [f64], goal @ (terms, _, tolerance): Goal) {
    let (all, mut sweeps, mut last_solve) = (Vec::from_iter(0..beta.len()), 0, 0);
    while sweep(surface, beta, &all, goal) > tolerance && sweeps < MOST_SWEEPS {
        let active: Vec<_> = all.iter().copied().filter(|&j| beta[j] != 0.0).collect();
        let mut anderson = Anderson::default();
        sweeps += 1;
        while sweeps < MOST_SWEEPS {
            sweeps += 1;
            let before: Vec<_> = active.iter().map(|&j| beta[j]).collect();
            if sweep(surface, beta, &active, goal) <= tolerance {
                break;
            }
            let step =
                active.iter().zip(before).map(|(&j, before)| (beta[j] - before) / terms[j].unit);
            anderson.push(step.collect(), [&*beta, surface.state()].concat());
            // A factorisation costs about as much as a sweep for every three coefficients.
            if sweeps - last_solve > 12 + active.len() / 3 && solve(surface, beta, &active, goal) {
                (anderson, last_solve) = (Anderson::default(), sweeps);
            } else if anderson.len() == Anderson::MEMORY {
                leap(surface, beta, &std::mem::take(&mut anderson), goal);
            }
        }
    }
}

/// Gives each of some coordinates its best value, and returns the worst violation that it met.
#[inline(always)]
fn sweep(
    surface: &mut impl Surface,
    beta: &mut [f64],
    coordinates: &[usize],
    (terms, lambda, tolerance): Goal,
) -> f64 {
    let mut worst = 0f64;
    for &j in coordinates {
        let (term, curvature) = (&terms[j], surface.curvature(j));
        let best = term.best(lambda, surface.gradient(j) + curvature * beta[j], curvature);
        let violation = (best - beta[j]).abs() * (curvature + lambda * term.ridge) * term.unit;
        let is_edge = best == 0.0 || term.bounds.contains(&best);
        if violation > 0.2 * tolerance || (is_edge && best != beta[j]) {
            surface.shift(j, best - std::mem::replace(&mut beta[j], best));
            worst = worst.max(violation);
        }
    }
    worst
}

/// Moves to where the last sweeps were heading, if that is lower.
fn leap(
    surface: &mut impl Surface,
    beta: &mut [f64],
    anderson: &Anderson,
    (terms, lambda, _): Goal,
) {
    let Some(mixture) = anderson.mixture() else { return };
    let (ahead, state) = mixture.split_at(beta.len());
    let rise = |(term, (from, to)): (&Term, (&f64, &f64))| {
        if (term.bounds[0]..=term.bounds[1]).contains(to) {
            term.rise(lambda, *from, *to)
        } else {
            f64::INFINITY
        }
    };
    let penalty: f64 = terms.iter().zip(beta.iter().zip(ahead)).map(rise).sum();
    if penalty + surface.rise([beta, ahead], state) < 0.0 {
        beta.copy_from_slice(ahead);
        surface.state().copy_from_slice(state);
    }
}

/// Takes Newton's step on the coordinates that are free, as far as they keep their signs and bounds.
/// Says whether the surface allows that.
fn solve(
    surface: &mut impl Surface,
    beta: &mut [f64],
    active: &[usize],
    (terms, lambda, _): Goal,
) -> bool {
    let is_free = |j: &usize| beta[*j] != 0.0 && !terms[*j].bounds.contains(&beta[*j]);
    let free: Vec<_> = active.iter().copied().filter(is_free).collect();
    let mut factor = Ldl::with_capacity(free.len());
    for (k, &j) in free.iter().enumerate() {
        let Some(row) = surface.row(j) else { return false };
        let mut row: Vec<_> = free[..=k].iter().map(|&other| row[other]).collect();
        row[k] += lambda * terms[j].ridge;
        // Along a direction with no curvature, the step runs on until a coefficient reaches 0.
        if factor.push(&row) < 1e-13 * row[k] {
            factor.set_pivot(1e-13 * row[k]);
        }
    }
    let slope = |&j: &usize| {
        surface.gradient(j) - lambda * (terms[j].lasso.copysign(beta[j]) + terms[j].ridge * beta[j])
    };
    let mut step: Vec<_> = free.iter().map(slope).collect();
    factor.forward(&mut step);
    step.iter_mut().zip(factor.pivots()).for_each(|(step, pivot)| *step /= pivot);
    factor.backward(&mut step, |_, step| step);
    let edge = |j: usize, step: f64| {
        if step * beta[j] < 0.0 && lambda * terms[j].lasso > 0.0 {
            0.0
        } else {
            terms[j].bounds[usize::from(step > 0.0)]
        }
    };
    let edges: Vec<_> = free
        .iter()
        .zip(&step)
        .map(|(&j, &step)| (edge(j, step), ((edge(j, step) - beta[j]) / step).abs()))
        .collect();
    let length = edges.iter().fold(1.0, |length, (_, room)| room.min(length));
    for ((&j, step), (edge, room)) in
        free.iter().zip(&step).zip(edges).filter(|_| step.iter().all(|own| own.is_finite()))
    {
        let moved = if room <= length { edge } else { beta[j] + length * step };
        surface.shift(j, moved - std::mem::replace(&mut beta[j], moved));
    }
    true
}
