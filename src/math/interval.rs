//! The moments of a standard normal between two limits, on vectors.

use super::coefficients::{SHORT_NODES, SHORT_WEIGHTS};
use super::elementary::{exp_negative, ln};
use super::normal::{LN_ROOT_2PI, log_cdf};
use super::simd::{Lanes, Simd};

/// A standard normal Z restricted to (a, b), for finite a < b.
#[derive(Clone, Copy)]
pub struct Interval<S: Simd> {
    /// ln P(a < Z < b).
    pub log_mass: Lanes<S>,
    /// E Z.
    pub mean: Lanes<S>,
    /// Var Z.
    pub variance: Lanes<S>,
    /// Cov(Z, Z²).
    pub covariance: Lanes<S>,
    /// Var Z².
    pub square_variance: Lanes<S>,
    /// The density at a and at b.
    pub densities: [Lanes<S>; 2],
    /// E[Z − a] and E[b − Z].
    pub gaps: [Lanes<S>; 2],
}

/// Stands for an infinite end of an [`Interval`].
pub const OPEN_END: f64 = 1e30;

/// See [`Interval`]. Its moments are good to about 1e-16·max(1, a²) absolute, which suits a
/// likelihood; [`super::truncated`] keeps relative accuracy at a higher cost.
#[inline(always)]
pub fn interval<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Interval<S> {
    // Mirror the interval so that a is the end nearer to the mass.
    let mirrored = (a + b).lt(0.0);
    let (a, b) = (mirrored.pick(-b, a), mirrored.pick(-a, b));
    let mut z = from_tails(a, b);
    let narrow = (b - a).lt(0.5) & ((b - a) * b).lt(6.0);
    if narrow.any() {
        let integrated = by_quadrature(a, b);
        for (own, integrated) in z.iter_mut().zip(integrated) {
            *own = narrow.pick(integrated, *own);
        }
    }
    let [log_mass, mean, variance, covariance, square_variance, at_a, at_b, above_a, below_b] = z;
    let sign = mirrored.pick(-1.0, 1.0);
    Interval {
        log_mass,
        mean: sign * mean,
        variance,
        covariance: sign * covariance,
        square_variance,
        densities: [mirrored.pick(at_b, at_a), mirrored.pick(at_a, at_b)],
        gaps: [mirrored.pick(below_b, above_a), mirrored.pick(above_a, below_b)],
    }
}

/// The fields of an [`Interval`] with |a| ≤ b, in order, from the two upper tails.
#[inline(always)]
fn from_tails<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> [Lanes<S>; 9] {
    let near = log_cdf(-a);
    let (mut log_mass, mut excess) = (near.value, near.excess);
    let (mut at_a, mut at_b) = (near.mills, Lanes::splat(a.simd(), 0.0));
    if b.lt(OPEN_END).any() {
        let far = log_cdf(-b);
        let fall = exp_negative(0.5 * (a - b) * (a + b));
        let beyond = fall * near.mills / far.mills; // P(Z > b | Z > a)
        let within = 1.0 / (1.0 - beyond);
        log_mass = log_mass - ln(within);
        at_a = near.mills * within;
        at_b = at_a * fall;
        excess = (excess - beyond * (far.excess + (b - a))) * within;
    }
    let mean = at_a - at_b;
    let (from_a, from_b) = (at_a * excess, at_b * (b - mean));
    let variance = 1.0 - from_a - from_b;
    let covariance = mean - a * from_a - b * from_b;
    let square_variance = 2.0 * mean.mul_add(mean, variance)
        - a * (at_a * variance + from_a * (mean + a))
        + b * (at_b * variance - from_b * (mean + b));
    [log_mass, mean, variance, covariance, square_variance, at_a, at_b, excess, b - mean]
}

/// The same for an interval so narrow that its tails cancel, by integrating about its middle.
#[inline(always)]
fn by_quadrature<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> [Lanes<S>; 9] {
    let (middle, width) = (0.5 * (a + b), b - a);
    let mut sums = [Lanes::splat(a.simd(), 0.0); 5];
    for (node, weight) in SHORT_NODES.into_iter().zip(SHORT_WEIGHTS) {
        let t = width * (node - 0.5);
        let mut term = weight * relative_density(middle, t);
        for sum in &mut sums {
            (*sum, term) = (*sum + term, term * t);
        }
    }
    let (shift, second, third, fourth) =
        (sums[1] / sums[0], sums[2] / sums[0], sums[3] / sums[0], sums[4] / sums[0]);
    let (mass, half, mean) = (sums[0] * width, 0.5 * width, middle + shift);
    let (variance, with_square) = (second - shift * shift, third - shift * second);
    [
        (-0.5 * middle).mul_add(middle, ln(mass) - LN_ROOT_2PI),
        mean,
        variance,
        2.0 * middle * variance + with_square,
        4.0 * middle * (middle * variance + with_square) + (fourth - second * second),
        relative_density(middle, -half) / mass,
        relative_density(middle, half) / mass,
        half + shift,
        half - shift,
    ]
}

/// φ(x + t)/φ(x), where that is within a factor of e¹⁰ of 1.
#[inline(always)]
fn relative_density<S: Simd>(x: Lanes<S>, t: Lanes<S>) -> Lanes<S> {
    exp_negative((-t * t.mul_add(0.5, x)).at_most(10.0))
}
