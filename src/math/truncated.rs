//! Moments of a normal variable that is truncated or censored.
//!
//! The textbook formulas subtract nearly equal numbers in far and in narrow intervals. Here the
//! moments are integrals of positive functions, taken outwards from the point of highest density
//! by one Gauss-Legendre rule, so they keep their relative accuracy everywhere.

use super::coefficients::{GAUSS_NODES, GAUSS_WEIGHTS};
use super::elementary::exp_negative;
use super::normal;
use super::simd::{Lanes, Level, dispatch, scalar};

/// A normal distribution and two limits, either of which may be infinite.
#[derive(Clone, Copy, Debug)]
pub struct Limited {
    /// The mean before the limits apply.
    pub mu: f64,
    /// The standard deviation before the limits apply.
    pub sigma: f64,
    /// The lower limit.
    pub lower: f64,
    /// The upper limit.
    pub upper: f64,
}

/// The distribution between the limits.
struct Inside {
    probability: f64,
    mean: f64,
    variance: f64,
}

/// ∫ tᵏ·exp(−at − t²/2) dt over (0, length) for k = 0, 1, 2 and a ≥ 0, with t in units of `unit`.
fn integrals(a: f64, length: f64, unit: f64) -> [f64; 3] {
    if length == 0.0 {
        return [0.0; 3];
    }
    dispatch!(Level::new(), simd => {
        let mut sums = [Lanes::splat(simd, 0.0); 3];
        for at in (0..GAUSS_NODES.len()).step_by(super::simd::width(simd)) {
            let node = Lanes::load(simd, &GAUSS_NODES[at..]);
            let (t, scaled) = (node * length, node * (length / unit));
            let mass = Lanes::load(simd, &GAUSS_WEIGHTS[at..]) * exp_negative(-t * (a + 0.5 * t));
            sums = [sums[0] + mass, sums[1] + mass * scaled, sums[2] + mass * scaled * scaled];
        }
        [sums[0].sum(), sums[1].sum(), sums[2].sum()]
    })
    .map(|sum| sum * (length / unit))
}

impl Limited {
    fn is_valid(&self) -> bool {
        let limits_meet_at_infinity = self.lower == self.upper && self.lower.is_infinite();
        self.mu.is_finite()
            && self.sigma.is_finite()
            && self.sigma > 0.0
            && self.lower <= self.upper
            && !limits_meet_at_infinity
    }

    fn inside(&self) -> Inside {
        if !self.is_valid() {
            return Inside { probability: f64::NAN, mean: f64::NAN, variance: f64::NAN };
        }
        let Self { mu, sigma, lower, upper } = *self;
        let mode = mu.clamp(lower, upper);
        let a = ((mode - mu) / sigma).abs();
        // At this distance from the mode the density has fallen by a factor of exp(−46).
        let reach = 46.0 / (0.5 * a + 0.5 * a.hypot(92f64.sqrt()));
        let (left, right) = ((mode - lower) / sigma, (upper - mode) / sigma);
        let unit = left.max(right).min(reach);
        if unit == 0.0 {
            return Inside { probability: 0.0, mean: mode, variance: 0.0 };
        }
        let below = integrals(a, left.min(reach), unit);
        let above = integrals(a, right.min(reach), unit);
        let mass = below[0] + above[0];
        let shift = if left > 0.0 && right > 0.0 {
            // The two sides cancel, but φ(left) − φ(right) has a form that does not.
            let near = left.min(right);
            let gap = if near.is_finite() { ((upper - mu) + (lower - mu)) / sigma } else { 0.0 };
            let fall = -(-gap.abs() * (near.min(40.0) + 0.5 * gap.abs())).exp_m1();
            (scalar!(near => normal::pdf(near)) / normal::PEAK * fall / unit / unit).copysign(gap)
        } else {
            above[1] - below[1]
        } / mass;
        let spread = sigma * unit;
        Inside {
            probability: scalar!(a => normal::pdf(a)) * mass * unit,
            mean: mode + spread * shift,
            variance: spread * spread * ((below[2] + above[2]) / mass - shift * shift),
        }
    }

    /// E[Y | lower < Y < upper].
    pub fn truncated_mean(&self) -> f64 {
        self.inside().mean
    }

    /// Var[Y | lower < Y < upper].
    pub fn truncated_variance(&self) -> f64 {
        self.inside().variance
    }

    /// The mean of Y when values beyond a limit are recorded as that limit.
    pub fn censored_mean(&self) -> f64 {
        let (left, right) =
            ((self.mu - self.lower) / self.sigma, (self.upper - self.mu) / self.sigma);
        if self.is_valid() && left.min(right) > 1.0 {
            // The limits trim little, and what each trims is its tail times the mean excess.
            let trimmed = |z: f64| scalar!(z => normal::cdf(-z) * normal::log_cdf(-z).excess);
            return self.mu + self.sigma * (trimmed(left) - trimmed(right));
        }
        let heaped = |limit: f64, outwards: f64| {
            let z = outwards * (self.mu - limit) / self.sigma;
            if limit.is_finite() { limit * scalar!(z => normal::cdf(z)) } else { 0.0 }
        };
        let inside = self.inside();
        heaped(self.lower, -1.0) + heaped(self.upper, 1.0) + inside.probability * inside.mean
    }
}

/// E[y | x > a] for normal y and x with correlation `rho`: μ_y + ρ·σ_y·φ(c)/Φ(−c), where
/// c = (a − μ_x)/σ_x.
pub fn incidental_mean(mu_y: f64, sigma_y: f64, mu_x: f64, sigma_x: f64, rho: f64, a: f64) -> f64 {
    if !(sigma_y > 0.0 && sigma_x > 0.0 && rho.abs() <= 1.0) {
        return f64::NAN;
    }
    let z = (mu_x - a) / sigma_x;
    mu_y + rho * sigma_y * scalar!(z => normal::log_cdf(z).mills)
}
