//! The exponential and the logarithm on vectors, each good to about one unit in the last place.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::coefficients::{EXP, LOG};
use super::simd::{Lanes, Operand, Simd};

/// ln 2 in two parts. The first ends in 21 zero bits, so its product with an exponent is exact.
const LN_2_HIGH: f64 = f64::from_bits(0x3FE6_2E42_FEE0_0000);
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;

/// Adding this rounds to an integer and leaves it in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// exp(x) for x ≤ 0.
#[inline(always)]
pub fn exp_negative<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    exp_of_sum(x.at_least(-760.0), 0.0)
}

/// exp(x), taken as infinite beyond x = 600.
#[inline(always)]
pub fn exp<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    x.gt(600.0).pick(f64::INFINITY, exp_of_sum(x.at_least(-760.0), 0.0))
}

/// exp(high + low) without rounding the sum, for −1000 ≤ high ≤ 600 and |low| < 1e-4.
#[inline(always)]
pub fn exp_of_sum<S: Simd>(high: Lanes<S>, low: impl Operand<S>) -> Lanes<S> {
    // exp(x) = 2^k·exp(r). The power is applied in two factors so that subnormal results round once.
    const LIFT: u32 = 512;
    let lift = if_negative(high, f64::from(LIFT));
    let shifted = high.mul_add(LOG2_E, ROUNDER);
    let k = shifted - ROUNDER;
    let r = k.mul_add(-LN_2_HIGH, high) + k.mul_add(-LN_2_LOW, low);
    let exp_r = (r * r).mul_add(r.polynomial(&EXP), r) + 1.0;
    exp_r * power_of_two(shifted + lift) * power_of_two(ROUNDER - lift)
}

#[inline(always)]
fn if_negative<S: Simd>(x: Lanes<S>, value: f64) -> Lanes<S> {
    x.lt(0.0).pick(value, 0.0)
}

/// 2^k, given k + [`ROUNDER`].
#[inline(always)]
fn power_of_two<S: Simd>(shifted: Lanes<S>) -> Lanes<S> {
    Lanes::from_bits((shifted.bits() + 1023) << 52)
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
                    exp_of_sum(Lanes::splat(simd, up), 0.0).first(),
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
