//! The exponential and the logarithm on vectors, each good to about one unit in the last place.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::coefficients::{EXP, LOG};
use super::simd::{Lanes, Operand, Simd};

/// ln 2 in two parts. The first ends in 21 zero bits, so its product with an exponent is exact.
const LN_2_HIGH: f64 = f64::from_bits(0x3FE6_2E42_FEE0_0000);
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;

/// Adding this rounds to an integer and leaves it in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// 2⁻⁵¹². A result is computed 2⁵¹² times too large, so that a subnormal one rounds only once.
const LOWERED: f64 = f64::from_bits((1023 - 512) << 52);

/// exp(x) for x ≤ 0, down to the subnormals. It also holds up to x = 350.
#[inline(always)]
pub fn exp_negative<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    lifted_exp(x.at_least(-760.0), None, 512) * LOWERED
}

/// exp(x), taken as 0 below x = −700 and as infinite above 700.
#[inline(always)]
pub fn exp<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    x.abs().gt(700.0).pick(x.gt(0.0).pick(f64::INFINITY, 0.0), lifted_exp(x, None, 0))
}

/// factor·exp(high + low) without rounding the sum, for −1000 ≤ high ≤ 0 and |low| < 1e-4.
#[inline(always)]
pub fn exp_of_sum<S: Simd>(high: Lanes<S>, low: Lanes<S>, factor: f64) -> Lanes<S> {
    lifted_exp(high, Some(low), 512) * (factor * LOWERED)
}

/// exp(high + low)·2^lift = 2^(k + lift)·exp(r), where that is a normal double.
#[inline(always)]
fn lifted_exp<S: Simd>(high: Lanes<S>, low: Option<Lanes<S>>, lift: u16) -> Lanes<S> {
    // The low bits of `shifted` are the biased exponent of the power.
    let rounder = ROUNDER + f64::from(1023 + lift);
    let shifted = high.mul_add(LOG2_E, rounder);
    let k = shifted - rounder;
    let r = match low {
        Some(low) => k.mul_add(-LN_2_HIGH, high) + k.mul_add(-LN_2_LOW, low),
        None => k.mul_add(-LN_2_LOW, k.mul_add(-LN_2_HIGH, high)),
    };
    let power = Lanes::from_bits(shifted.bits() << 52);
    (r * r).mul_add(r.polynomial(&EXP), r).mul_add(power, power)
}

/// ln(x) for a positive, finite x that is not subnormal.
#[inline(always)]
pub fn ln<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    ln_of_sum(x, 0.0)
}

/// ln(1 + x) for x > −1, accurate near 0.
#[inline(always)]
pub fn ln_1p<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let rounded = 1.0 + x;
    ln_of_sum(rounded, x - (rounded - 1.0))
}

/// ln(high + low) without rounding the sum, where `low` is a rounding error of a `high` near 1.
#[inline(always)]
pub fn ln_of_sum<S: Simd>(high: Lanes<S>, low: impl Operand<S>) -> Lanes<S> {
    // high = 2^k·m with m in [√½, √2), and ln m = 2·atanh(s) with s = (m − 1)/(m + 1).
    const TWO_52: f64 = (1u64 << 52) as f64;
    let root_half = FRAC_1_SQRT_2.to_bits();
    let bits = high.bits() + (1f64.to_bits() - root_half);
    let k = Lanes::<S>::from_bits((bits >> 52) | TWO_52.to_bits()) - (TWO_52 + 1023.0);
    let m = Lanes::<S>::from_bits((bits & ((1 << 52) - 1)) + root_half);
    // Where k ≠ 0 the logarithm exceeds 0.34, and `low` is below its last place.
    let f = (m - 1.0) + k.eq(0.0).pick(low, 0.0);
    let s = f / (f + 2.0);
    let square = s * s;
    let ln_m = s.mul_add(square.mul_add(square.polynomial(&LOG), -f), f);
    k.mul_add(LN_2_HIGH, k.mul_add(LN_2_LOW, ln_m))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::simd::{dispatch, levels};

    #[test]
    fn exp_and_ln_match_libm_on_every_instruction_set() {
        for level in levels() {
            for i in 0..20_000 {
                let x = -0.0373 * f64::from(i);
                let (up, small) = (-0.8 * x, libm::exp(x / 10.0));
                let large = libm::exp(0.9 * x + 300.0);
                let ours = dispatch!(level, simd => [
                    exp_negative(Lanes::splat(simd, x)).first(),
                    exp(Lanes::splat(simd, up)).first(),
                    ln(Lanes::splat(simd, large)).first(),
                    ln_1p(Lanes::splat(simd, small)).first(),
                ]);
                let theirs = [libm::exp(x), libm::exp(up), libm::log(large), libm::log1p(small)];
                for (ours, theirs) in ours.into_iter().zip(theirs) {
                    assert!((ours - theirs).abs() <= 6e-16 * theirs.abs() + 5e-324, "at {x}");
                }
            }
        }
    }
}
