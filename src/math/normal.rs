//! The standard normal distribution on vectors, with full relative accuracy in both tails.
//!
//! Everything comes from the density φ and the mean excess h(a) = E[Z − a | Z > a] for a ≥ 0, a
//! smooth function that falls like 1/a. The hazard is φ(a)/Φ(−a) = a + h(a), so nothing cancels.

use super::coefficients::{
    EXCESS_BOTTOM, EXCESS_TOP, QUANTILE_CENTRE_BOTTOM, QUANTILE_CENTRE_TOP, QUANTILE_TAIL_BOTTOM,
    QUANTILE_TAIL_TOP,
};
use super::column::{At, Column, ROWS, Span};
use super::elementary::{exp_of_sum, ln, ln_of_sum};
use super::simd::{Lanes, Simd, dispatch, width};

/// ln √(2π).
pub const LN_ROOT_2PI: f64 = 0.918_938_533_204_672_8;

/// 1/√(2π).
pub const PEAK: f64 = 0.398_942_280_401_432_7;

/// φ(x).
#[inline(always)]
pub fn pdf<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    // Rounding x² would cost x²/2 units in the last place. The square of 26 bits is exact.
    let a = x.abs().at_most(40.0);
    let high = a.leading_bits(26);
    exp_of_sum(-0.5 * high * high, 0.5 * (high - a) * (high + a), PEAK)
}

/// Beyond this the mean excess is 1/a to the last place, and its polynomials could overflow.
const FAR: f64 = 1e9;

/// h(a) for 0 ≤ a ≤ [`FAR`], as a numerator and a denominator.
#[inline(always)]
fn excess_fraction<S: Simd>(a: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    (a.polynomial(&EXCESS_TOP), a.polynomial(&EXCESS_BOTTOM))
}

/// Φ(x).
#[inline(always)]
pub fn cdf<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let a = x.abs().at_most(40.0);
    let (top, bottom) = excess_fraction(a);
    let tail = pdf(a) * (bottom / a.mul_add(bottom, top));
    x.lt(0.0).pick(tail, 1.0 - tail)
}

/// ln Φ(x) and its derivatives. The compiler drops the fields that a caller leaves unread.
#[derive(Clone, Copy)]
pub struct LogCdf<S: Simd> {
    /// ln Φ(x).
    pub value: Lanes<S>,
    /// The first derivative: the inverse Mills ratio m = φ(x)/Φ(x).
    pub mills: Lanes<S>,
    /// m + x, without cancellation. It is the mean excess of Z over −x.
    pub excess: Lanes<S>,
    /// Minus the second derivative, m(m + x), for finite x. It lies between 0 and 1.
    pub curvature: Lanes<S>,
}

/// See [`LogCdf`].
#[inline(always)]
pub fn log_cdf<S: Simd>(x: Lanes<S>) -> LogCdf<S> {
    let a = x.abs();
    let (top, bottom) = excess_fraction(a);
    let far = a.gt(FAR);
    let left_excess = far.pick(1.0, top) / far.pick(a, bottom);
    let hazard = a + left_excess;
    let density = pdf(a);
    let tail = density / hazard;
    let body = 1.0 - tail;

    // On the left ln Φ = ln φ − ln(hazard); on the right it is ln(1 − tail).
    let left = x.lt(0.0);
    let log = ln_of_sum(left.pick(hazard, body), left.pick(0.0, (1.0 - body) - tail));
    let mills = left.pick(hazard, density / body);
    let excess = left.pick(left_excess, mills + x);
    LogCdf {
        value: left.pick((-0.5 * a).mul_add(a, -LN_ROOT_2PI) - log, x.nan().pick(x, log)),
        mills,
        excess,
        curvature: mills * excess,
    }
}

/// The value, the Mills ratio and the curvature of [`log_cdf`] at `x`, on the rows where `wanted` is
/// not 0. Those are packed together first, so the others cost nothing.
pub fn log_cdf_where(span: &Span, x: &Column, wanted: &Column, out: &mut [Column; 3]) {
    let (mut rows, mut count) = ([0u8; ROWS], 0);
    let [value, mills, curvature] = out;
    for row in 0..span.rows() {
        (rows[count % ROWS], value[count % ROWS]) = (row as u8, x[row]);
        count += usize::from(wanted[row].to_bits() << 1 != 0);
    }
    dispatch!(span.level, simd => {
        for place in (0..count).step_by(width(simd)) {
            let i = At::new(simd, place);
            let tail = log_cdf(value.at(i));
            value.set(i, tail.value);
            mills.set(i, tail.mills);
            curvature.set(i, tail.curvature);
        }
    });
    for (place, &row) in rows[..count].iter().enumerate().rev() {
        let row = usize::from(row) % ROWS;
        (value[row], mills[row], curvature[row]) = (value[place], mills[place], curvature[place]);
    }
}

/// The x at which Φ(x) = p: infinite at 0 and 1, NaN outside them.
#[inline(always)]
pub fn quantile<S: Simd>(p: Lanes<S>) -> Lanes<S> {
    let spread = 4.0 * p * (1.0 - p);
    let w = -ln(spread);
    let centre = p.mul_add(2.0, -1.0) * w.polynomial(&QUANTILE_CENTRE_TOP)
        / w.polynomial(&QUANTILE_CENTRE_BOTTOM);
    let in_tail = !spread.ge(0.018_315_638_888_734_18); // w > 4
    if !in_tail.any() {
        return centre;
    }
    let left = p.lt(0.5);
    let tail = left.pick(p, 1.0 - p);
    // The factor 2^64 lifts a subnormal p into the range of `ln`.
    let u = (64.0 * std::f64::consts::LN_2 - ln(tail * 2f64.powi(64))).sqrt() - 2.25;
    let size = u.polynomial(&QUANTILE_TAIL_TOP) / u.polynomial(&QUANTILE_TAIL_BOTTOM);
    let size = tail.gt(0.0).pick(size, tail.eq(0.0).pick(f64::INFINITY, f64::NAN));
    in_tail.pick(left.pick(-size, size), centre)
}
