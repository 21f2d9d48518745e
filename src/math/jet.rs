//! A value with its first and second derivatives, carried through a formula.
//!
//! A prediction is written once, as its formula. Its marginal effects and their errors then get
//! exact derivatives from the chain rule, with no differencing.

use std::ops::{Add, Mul, Neg, Sub};

use super::elementary::{exp, exp_negative};
use super::interval::{Interval, interval};
use super::normal;
use super::simd::{Lanes, Mask, Operand, Simd};

/// A function of K variables, to second order.
#[derive(Clone, Copy)]
pub struct Jet<S: Simd, const K: usize> {
    /// The value.
    pub value: Lanes<S>,
    /// The first derivatives.
    pub slope: [Lanes<S>; K],
    /// The second derivatives, `bend[k][l]` for l ≤ k.
    pub bend: [[Lanes<S>; K]; K],
}

/// A jet whose derivatives are given by formulas in `k`, and in `k` and `l`.
macro_rules! jet {
    ($value:expr, |$k:ident| $slope:expr, |_, $l:ident| $bend:expr) => {{
        let mut jet = Jet::<S, K>::constant($value);
        for $k in 0..K {
            jet.slope[$k] = $slope;
            for $l in 0..=$k {
                jet.bend[$k][$l] = $bend;
            }
        }
        jet
    }};
}

impl<S: Simd, const K: usize> Jet<S, K> {
    /// A value that does not vary.
    #[inline(always)]
    pub fn constant(value: Lanes<S>) -> Self {
        let zero = Lanes::splat(value.simd(), 0.0);
        Self { value, slope: [zero; K], bend: [[zero; K]; K] }
    }

    /// A value that moves with variable `k` alone, at a given rate.
    #[inline(always)]
    pub fn variable(value: Lanes<S>, k: usize, rate: f64) -> Self {
        let mut jet = Self::constant(value);
        jet.slope[k] = rate.lanes(value.simd());
        jet
    }

    /// `yes` where the mask is true and `no` elsewhere.
    #[inline(always)]
    pub fn pick(mask: Mask<S>, yes: Self, no: Self) -> Self {
        jet!(mask.pick(yes.value, no.value), |k| mask.pick(yes.slope[k], no.slope[k]), |_, l| mask
            .pick(yes.bend[k][l], no.bend[k][l]))
    }

    /// f(self), given f and its first two derivatives at the value.
    #[inline(always)]
    pub fn through(self, [value, first, second]: [Lanes<S>; 3]) -> Self {
        jet!(value, |k| first * self.slope[k], |_, l| first
            .mul_add(self.bend[k][l], second * self.slope[k] * self.slope[l]))
    }

    /// The derivative by variable 0, to first order only.
    #[inline(always)]
    pub fn rate(self) -> Self {
        let mut rate = Self::constant(self.slope[0]);
        for k in 0..K {
            rate.slope[k] = self.bend[k][0];
        }
        rate
    }

    /// A jet of which only the derivative by variable 0 has a meaning: it is `self`.
    #[inline(always)]
    pub fn as_rate(self) -> Self {
        let mut jet = Self::constant(f64::NAN.lanes(self.value.simd()));
        jet.slope[0] = self.value;
        for k in 0..K {
            jet.bend[k][0] = self.slope[k];
        }
        jet
    }

    /// 1/x.
    #[inline(always)]
    pub fn recip(self) -> Self {
        let inverse = 1.0 / self.value;
        // Relative slopes stay near 1 whatever the units, where the cube of `inverse` could overflow.
        let relative = self * inverse;
        let one = 1.0.lanes(inverse.simd());
        relative.through([one, -one, 2.0 * one]) * inverse
    }

    /// eˣ.
    #[inline(always)]
    pub fn exp(self) -> Self {
        self.through([exp(self.value); 3])
    }

    /// Φ(x).
    #[inline(always)]
    pub fn cdf(self) -> Self {
        let density = normal::pdf(self.value);
        self.through([normal::cdf(self.value), density, -self.value * density])
    }

    /// φ(x)/Φ(x).
    #[inline(always)]
    pub fn mills(self) -> Self {
        let normal::LogCdf { mills, excess, curvature, .. } = normal::log_cdf(self.value);
        self.through([mills, -curvature, curvature * (excess + mills) - mills])
    }

    /// 1/(1 + e⁻ˣ).
    #[inline(always)]
    pub fn logistic(self) -> Self {
        let odds = exp_negative(-self.value.abs());
        let likelier = 1.0 / (1.0 + odds);
        let (rarer, positive) = (odds * likelier, self.value.gt(0.0));
        let (p, q) = (positive.pick(likelier, rarer), positive.pick(rarer, likelier));
        self.through([p, p * q, p * q * (q - p)])
    }

    /// E[Z | a < Z < b] for a standard normal Z, with the [`Interval`] behind it.
    #[inline(always)]
    pub fn truncated_mean(a: Self, b: Self) -> (Self, Interval<S>) {
        let z = interval(a.value, b.value);
        let ([at_a, at_b], [above_a, below_b]) = (z.densities, z.gaps);
        let (by_a, by_b) = (at_a * above_a, at_b * below_b);
        let by_aa = by_a * (above_a + at_b + at_a) - at_a;
        let by_bb = at_b - by_b * (below_b + at_a + at_b);
        let by_ab = at_a * at_b * (below_b - above_a);
        let mean = jet!(z.mean, |k| by_a * a.slope[k] + by_b * b.slope[k], |_, l| by_a
            * a.bend[k][l]
            + by_b * b.bend[k][l]
            + a.slope[k] * (by_aa * a.slope[l] + by_ab * b.slope[l])
            + b.slope[k] * (by_ab * a.slope[l] + by_bb * b.slope[l]));
        (mean, z)
    }
}

impl<S: Simd, const K: usize> Add for Jet<S, K> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        jet!(self.value + other.value, |k| self.slope[k] + other.slope[k], |_, l| self.bend[k][l]
            + other.bend[k][l])
    }
}

impl<S: Simd, const K: usize> Neg for Jet<S, K> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        jet!(-self.value, |k| -self.slope[k], |_, l| -self.bend[k][l])
    }
}

impl<S: Simd, const K: usize> Sub for Jet<S, K> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl<S: Simd, const K: usize> Mul<Lanes<S>> for Jet<S, K> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Lanes<S>) -> Self {
        jet!(self.value * factor, |k| self.slope[k] * factor, |_, l| self.bend[k][l] * factor)
    }
}

impl<S: Simd, const K: usize> Mul for Jet<S, K> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        jet!(
            self.value * other.value,
            |k| self.slope[k].mul_add(other.value, self.value * other.slope[k]),
            |_, l| self.bend[k][l].mul_add(other.value, self.value * other.bend[k][l])
                + self.slope[k].mul_add(other.slope[l], self.slope[l] * other.slope[k])
        )
    }
}
