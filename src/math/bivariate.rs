//! The bivariate normal distribution on vectors: ln P, where P = P(X < a, Y < b) for standard
//! normals with correlation ρ. P keeps its relative accuracy in the tails, even past underflow.
//!
//! In the body, for moderate ρ, P is Φ(a)Φ(b) plus an integral over the correlation (Plackett
//! 1954). Elsewhere it is the mass of a wedge under two independent normals, in polar coordinates
//! about the apex (after DiDonato, Jarnagin and Hageman 1980).

use std::f64::consts::FRAC_1_PI;

use super::coefficients::{
    EIGHT_NODES, EIGHT_WEIGHTS, EXCESS_BOTTOM, EXCESS_TOP, SHORT_NODES, SHORT_WEIGHTS,
    SIXTEEN_NODES, SIXTEEN_WEIGHTS,
};
use super::elementary::{exp_negative, ln};
use super::interval::interval;
use super::normal::{self, PEAK};
use super::simd::{Lanes, Level, Mask, Simd, dispatch, scalar};

/// The nodes and weights of a Gauss-Legendre rule on (0, 1).
type Rule = (&'static [f64], &'static [f64]);

const EIGHT: Rule = (&EIGHT_NODES, &EIGHT_WEIGHTS);
const TWELVE: Rule = (&SHORT_NODES, &SHORT_WEIGHTS);
const SIXTEEN: Rule = (&SIXTEEN_NODES, &SIXTEEN_WEIGHTS);

/// Limits are cut to this size, so that their squares stay finite.
const HUGE: f64 = 1e150;

/// The polynomials of the mean excess could overflow beyond this. Stopping here moves ln P by a
/// logarithm, which is below the last places of the square that comes with it.
const FAR: f64 = 1e9;

/// A correlation, with what [`log_cdf`] can work out before it sees the limits.
#[derive(Clone, Copy, Debug)]
pub struct Correlation {
    /// ρ.
    pub rho: f64,
    /// √(1 − ρ²), without cancellation.
    pub root: f64,
    /// 1 − |ρ|, without cancellation.
    gap: f64,
    /// At each node r of Plackett's integral: 1/(1 − r²), r/(1 − r²) and the weight.
    terms: [[f64; 3]; 16],
    /// The number of terms in use. With none, every lane takes the wedge.
    count: usize,
    /// The rule for the angle of the wedge.
    angles: Rule,
}

impl Correlation {
    /// The correlation ρ, for |ρ| ≤ 1.
    pub fn new(rho: f64) -> Self {
        Self::with_gap(rho, 1.0 - rho.abs())
    }

    /// The correlation tanh α, whose distance from ±1 is finer than a double near 1 can hold.
    pub fn of_atanh(alpha: f64) -> Self {
        let odds = (-2.0 * alpha.abs()).exp();
        Self::with_gap(alpha.tanh(), 2.0 * odds / (1.0 + odds))
    }

    fn with_gap(rho: f64, gap: f64) -> Self {
        // Plackett's range grows with |ρ| and the wedge narrows. Within its band, each rule errs
        // by less than 5e-14·max(1, |ln P|) on the lanes that it serves.
        let ((nodes, weights), angles): (Rule, Rule) = match rho.abs() {
            ..=0.3 => (EIGHT, SIXTEEN),
            ..=0.68 => (TWELVE, TWELVE),
            ..=0.87 => (SIXTEEN, TWELVE),
            _ => ((&[], &[]), EIGHT),
        };
        let root = (gap * (2.0 - gap)).sqrt();
        // With r = 2t/(1 + t²), dr/√(1 − r²) = 2dt/(1 + t²), and no node needs a sine.
        let end = rho / (1.0 + root);
        let mut terms = [[0.0; 3]; 16];
        for ((term, node), weight) in terms.iter_mut().zip(nodes).zip(weights) {
            let t = node * end;
            let (plus, minus) = (1.0 + t * t, 1.0 - t * t);
            let ratio = plus / (minus * minus);
            *term = [plus * ratio, 2.0 * t * ratio, FRAC_1_PI * weight * end / plus];
        }
        Self { rho, root, gap, terms, count: nodes.len(), angles }
    }
}

/// ln P(X < a, Y < b), to 1e-13·max(1, |ln P|). The lanes in `flipped` use −ρ.
///
/// The result is finite unless a limit or ρ is NaN: it levels off near −1e300.
#[inline(always)]
pub fn log_cdf<S: Simd>(
    a: Lanes<S>,
    b: Lanes<S>,
    flipped: Mask<S>,
    correlation: &Correlation,
) -> Lanes<S> {
    let (a, b) = (bounded(a), bounded(b));
    let sign = flipped.pick(-1.0, 1.0);
    let all = flipped | !flipped;
    let (mut value, mut pending) = (a, all);
    if correlation.count > 0 {
        let independent = normal::cdf(a) * normal::cdf(b);
        let p = sign.mul_add(dependence(a, sign * b, correlation), independent);
        // Further out the integrand is too steep for the rule, or the sum loses over two digits.
        pending = !(independent.gt(1e-6) & p.gt(0.01 * independent));
        value = ln(p);
    }
    if pending.any() {
        value = pending.pick(log_wedge(a, b, sign, correlation), value);
    }
    value.at_most(0.0)
}

/// ln P(X < a, Y < b) at one point, for any limits and −1 ≤ ρ ≤ 1. Anything else gives NaN.
pub fn log_cdf_at(a: f64, b: f64, rho: f64) -> f64 {
    if a.is_nan() || b.is_nan() || !(-1.0..=1.0).contains(&rho) {
        return f64::NAN;
    }
    let (low, high) = (a.min(b), a.max(b));
    if low == f64::NEG_INFINITY || (rho == -1.0 && low <= -high) {
        return f64::NEG_INFINITY;
    }
    if high == f64::INFINITY || rho == 1.0 {
        return scalar!(low => normal::log_cdf(low).value);
    }
    dispatch!(Level::new(), simd => {
        let (a, b) = (Lanes::splat(simd, low), Lanes::splat(simd, high));
        if rho == -1.0 {
            interval(-b, a).log_mass.first()
        } else {
            let never = a.nan();
            log_cdf(a, b, never, &Correlation::new(rho)).first()
        }
    })
}

/// P − Φ(a)Φ(b) = ∫ exp(−(a² − 2abr + b²)/(2(1 − r²)))/(2π√(1 − r²)) dr, from 0 to ρ.
#[inline(always)]
fn dependence<S: Simd>(a: Lanes<S>, b: Lanes<S>, correlation: &Correlation) -> Lanes<S> {
    let (squares, product) = (-0.5 * a.mul_add(a, b * b), a * b);
    let mut sum = Lanes::splat(a.simd(), 0.0);
    for &[of_squares, of_product, weight] in &correlation.terms[..correlation.count] {
        sum = decay(squares.mul_add(of_squares, product * of_product)).mul_add(weight, sum);
    }
    sum
}

/// ln P as the mass of a wedge, whose apex lies at a distance R from the origin.
///
/// A ray that leaves the apex at an angle θ to the outward direction carries φ(R)·g(q)/√(2π), where
/// q = R·cos θ and g(q) = ∫ t·exp(−qt − t²/2) dt over t > 0. For an inward ray
/// g(q) = g(|q|) + |q|/φ(q), and over the angle the second term sums to the mass of an interval. So
///
/// P = P(−c < Z < a) + φ(R)·∫ g(|q|) dθ/√(2π),
///
/// where a ≤ b. If both edges point inwards, c = b; if one does, c = R; if neither, the interval is
/// empty. Both parts are positive.
#[inline(always)]
fn log_wedge<S: Simd>(
    a: Lanes<S>,
    b: Lanes<S>,
    sign: Lanes<S>,
    correlation: &Correlation,
) -> Lanes<S> {
    let (a, b) = (a.gt(b).pick(b, a), a.gt(b).pick(a, b));
    // An apex at the origin would have no outward direction.
    let a = a.abs().lt(1e-120).pick(-1e-120, a);

    // The edge X = a has q = (ρa − b)/√(1 − ρ²), and ρa = ±(a − gap·a) does not round ρ.
    let side = sign * 1f64.copysign(correlation.rho);
    let (gap, scale) = (side * -correlation.gap, 1.0 / correlation.root.max(1e-100));
    let q_a = bounded(gap.mul_add(a, side * a - b) * scale);
    let q_b = bounded(gap.mul_add(b, side * b - a) * scale);
    let square = a.mul_add(a, q_a * q_a);
    let radius = square.sqrt();

    // For ρ > 0 the wedge is obtuse: a half turn, which gives Φ(−R), less an acute wedge. That
    // cancels by a factor of R at most, while ln P grows like R².
    let unit = 1.0 / radius;
    let edges = [[q_a * unit, a * unit], [-side * q_b * unit, side * b * unit]];
    let acute = PEAK * acute_wedge(edges, radius.at_most(FAR), correlation);
    let beyond = tail_ratio(radius);
    let rays = side.gt(0.0).pick(beyond - acute, acute);

    // So that nothing underflows, `rays` is in units of φ(R) and `mass` in units of φ(min(a, 0)).
    let (inward, both, left) = (q_a.lt(0.0), q_b.lt(0.0), a.lt(0.0));
    let (nearest, over) = (a.at_most(0.0), a.at_least(0.0));
    let at_apex = decay(-0.5 * q_a.mul_add(q_a, over * over));
    let (at_a, ratio) = (decay(-0.5 * over * over), tail_ratio(a.abs()));
    let below_a = left.pick(ratio, 1.0 / PEAK - at_a * ratio);
    let above_b = decay(0.5 * (nearest - b) * (nearest + b)) * tail_ratio(b.abs());
    let mut mass = at_apex.mul_add(rays, below_a - both.pick(above_b, at_apex * beyond));

    // Near ρ = −1 both parts can be far smaller than the two tails whose difference is the first.
    let narrow = inward & mass.lt(0.02 * below_a);
    if narrow.any() {
        let width = both.pick(a + b, left.pick(q_a * q_a / (radius - a), radius + a));
        let mut sum = Lanes::splat(a.simd(), 0.0);
        for (node, weight) in EIGHT_NODES.into_iter().zip(EIGHT_WEIGHTS) {
            let t = width * node;
            sum = decay(t * t.mul_add(-0.5, a)).mul_add(weight, sum);
        }
        mass = narrow.pick(at_apex.mul_add(rays, at_a * width * sum), mass);
    }
    let log = ln((PEAK * inward.pick(mass, rays)).at_least(1e-300));
    inward.pick(nearest * nearest, square).mul_add(-0.5, log)
}

/// ∫ g(R·|cos θ|) dθ between two directions [cos θ, sin θ] that are acos |ρ| apart.
#[inline(always)]
fn acute_wedge<S: Simd>(
    [[cos_a, sin_a], [cos_b, sin_b]]: [[Lanes<S>; 2]; 2],
    radius: Lanes<S>,
    correlation: &Correlation,
) -> Lanes<S> {
    // The integrand has a corner at cos θ = 0, so a wedge across it is taken in two parts.
    let across = (cos_a * cos_b).lt(0.0);
    let (cos_a, cos_b) = (cos_a.abs(), cos_b.abs());
    let from = [cos_a, across.pick(sin_a.abs(), sin_a)];
    let to = [across.pick(0.0, cos_b), across.pick(1.0, sin_b)];
    let sum = across.pick(cos_a, correlation.root) * arc(from, to, radius, correlation.angles);
    if !across.any() {
        return sum;
    }
    let rest = cos_b * arc([cos_b, sin_b.abs()], to, radius, correlation.angles);
    across.pick(sum + rest, sum)
}

/// ∫ g(R·cos θ) dθ between two outward directions, over the sine of the angle between them.
///
/// The rule runs along a chord v, on which dθ is proportional to 1/|v|². Its ends have lengths
/// 1/(q + 4), so the nodes thin out as g(q) ≈ 1/q² falls, and one rule serves every R.
#[inline(always)]
fn arc<S: Simd>(from: [Lanes<S>; 2], to: [Lanes<S>; 2], radius: Lanes<S>, rule: Rule) -> Lanes<S> {
    // Both lengths are multiplied by the product of the denominators, which spares two divisions.
    let (first, last) = (radius.mul_add(to[0], 4.0), radius.mul_add(from[0], 4.0));
    let start = [first * from[0], first * from[1]];
    let step = [last * to[0] - start[0], last * to[1] - start[1]];
    let mut sum = Lanes::splat(radius.simd(), 0.0);
    for (&node, &weight) in rule.0.iter().zip(rule.1) {
        let (x, y) = (step[0].mul_add(node, start[0]), step[1].mul_add(node, start[1]));
        let square = x.mul_add(x, y * y);
        let q = radius * x / square.sqrt();
        // g = h/(q + h), where h is the mean excess.
        let (top, bottom) = (q.polynomial(&EXCESS_TOP), q.polynomial(&EXCESS_BOTTOM));
        sum = (top / (q.mul_add(bottom, top) * square)).mul_add(weight, sum);
    }
    sum * first * last
}

/// Φ(−x)/φ(x) for x ≥ 0.
#[inline(always)]
fn tail_ratio<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let x = x.at_most(FAR);
    let bottom = x.polynomial(&EXCESS_BOTTOM);
    bottom / x.mul_add(bottom, x.polynomial(&EXCESS_TOP))
}

/// exp(x) for x ≤ 350, with a floor that is lost in any sum here and keeps clear of subnormal
/// numbers, which are slow.
#[inline(always)]
fn decay<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    exp_negative(x.at_least(-300.0))
}

#[inline(always)]
fn bounded<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    x.at_least(-HUGE).at_most(HUGE)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;
    use crate::math::simd::{levels, width};

    const LIMITS: [f64; 12] = [-1e3, -40.0, -6.0, -3.0, -1.2, -1e-3, 0.0, 0.4, 1.2, 3.1, 6.0, 40.0];
    const RHOS: [f64; 9] = [-0.999_998, -0.95, -0.8, -0.5, -0.1, 0.25, 0.6, 0.85, 0.99];

    fn pairs(limits: &[f64]) -> impl Iterator<Item = (f64, f64)> {
        limits.iter().flat_map(move |&a| limits.iter().map(move |&b| (a, b)))
    }

    /// Eight lanes, which are flipped where `signs` is negative.
    fn evaluate(level: Level, [a, b, signs]: [[f64; 8]; 3], correlation: &Correlation) -> [f64; 8] {
        let mut values = [0.0; 8];
        dispatch!(level, simd => {
            for at in (0..8).step_by(width(simd)) {
                let (a, b) = (Lanes::load(simd, &a[at..]), Lanes::load(simd, &b[at..]));
                let flipped = Lanes::load(simd, &signs[at..]).lt(0.0);
                log_cdf(a, b, flipped, correlation).store(&mut values[at..]);
            }
        });
        values
    }

    fn log_phi(x: f64) -> f64 {
        scalar!(x => normal::log_cdf(x).value)
    }

    #[track_caller]
    fn assert_close(ours: f64, expected: f64, case: [f64; 3]) {
        let error = (ours - expected).abs() / expected.abs().max(1.0);
        assert!(error <= 1e-13, "{ours} is not {expected} at {case:?}");
    }

    #[test]
    fn matches_the_table_on_every_instruction_set() {
        for line in include_str!("../../tests/data/normal_bivariate.csv").lines().skip(1) {
            let cells: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
            let [a, b, rho, expected] = cells[..] else { panic!("{line}") };
            for level in levels() {
                for sign in [1.0, -1.0] {
                    let lanes = [[a; 8], [b; 8], [sign; 8]];
                    let ours = evaluate(level, lanes, &Correlation::new(sign * rho))[0];
                    assert_close(ours, expected, [a, b, rho]);
                }
            }
        }
    }

    #[test]
    fn without_correlation_the_logarithms_add() {
        for (a, b) in pairs(&LIMITS) {
            assert_close(log_cdf_at(a, b, 0.0), log_phi(a) + log_phi(b), [a, b, 0.0]);
        }
    }

    #[test]
    fn a_quadrant_has_its_share_of_the_turn_even_where_rho_rounds_to_one() {
        for alpha in (-160..=160).map(|i| 0.25 * f64::from(i)) {
            // acos(−tanh α) = 2·atan(exp α).
            let expected = (alpha.exp().atan() / PI).ln();
            let correlation = Correlation::of_atanh(alpha);
            let ours = evaluate(Level::new(), [[0.0; 8]; 3], &correlation)[0];
            assert_close(ours, expected, [0.0, 0.0, alpha]);
            assert!((correlation.root * alpha.cosh() - 1.0).abs() < 1e-15, "at {alpha}");
        }
    }

    #[test]
    fn the_limits_commute_and_the_two_sides_of_one_add_to_the_margin() {
        for rho in RHOS {
            for (a, b) in pairs(&LIMITS) {
                let (below, above) = (log_cdf_at(a, b, rho), log_cdf_at(a, -b, -rho));
                let lanes = [[b; 8], [a; 8], [1.0; 8]];
                let swapped = evaluate(Level::new(), lanes, &Correlation::new(rho))[0];
                assert_close(swapped, below, [a, b, rho]);
                let both = below.max(above) + (-(below - above).abs()).exp().ln_1p();
                assert_close(both, log_phi(a), [a, b, rho]);
            }
        }
    }

    #[test]
    fn a_limit_far_above_leaves_the_other_margin() {
        for rho in RHOS {
            for a in LIMITS.into_iter().chain([1e9]) {
                for b in [1e9, f64::MAX, f64::INFINITY] {
                    assert_close(log_cdf_at(a, b, rho), log_phi(a), [a, b, rho]);
                }
            }
        }
    }

    #[test]
    fn a_lane_does_not_depend_on_its_neighbours() {
        let signs = [1.0, -1.0, -1.0, 1.0, -1.0, 1.0, 1.0, -1.0];
        for (level, rho) in levels().into_iter().flat_map(|level| RHOS.map(|rho| (level, rho))) {
            let correlation = Correlation::new(rho);
            for (a, b) in pairs(&LIMITS) {
                let lanes = [
                    [a, 0.3, b, -9.0, f64::NAN, a, 1e-3, b],
                    [b, a, -b, a, b, 1e9, 0.0, 0.5],
                    signs,
                ];
                let together = evaluate(level, lanes, &correlation);
                assert!(together[4].is_nan());
                for k in (0..8).filter(|&k| k != 4) {
                    let alone = evaluate(level, lanes.map(|lane| [lane[k]; 8]), &correlation);
                    assert_eq!(together[k], alone[0], "lane {k} at {a}, {b}, {rho}");
                }
            }
        }
    }

    #[test]
    fn extreme_limits_give_finite_values() {
        let sizes = [0.0, 5e-324, 1e-160, 1e-9, 1.0, 1e5, 1e9, 1e17, 1e80, 1e155, f64::MAX];
        let limits: Vec<f64> = sizes.into_iter().flat_map(|size| [size, -size]).collect();
        for alpha in [0.0, 0.5, 1.2, 2.0, 7.0, 18.0, 40.0, 1e3] {
            let correlation = Correlation::of_atanh(alpha);
            for (a, b) in pairs(&limits) {
                let signs = [1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0];
                let margin = log_phi(a.min(b).max(-HUGE));
                for ours in evaluate(Level::new(), [[a; 8], [b; 8], signs], &correlation) {
                    let within = ours <= margin + 1e-13 * margin.abs().max(1.0);
                    assert!(ours.is_finite() && within, "{ours} at {a}, {b}, {alpha}");
                }
            }
        }
    }

    #[test]
    fn perfect_correlation_leaves_one_variable() {
        assert_eq!(log_cdf_at(0.7, -2.0, 1.0), log_phi(-2.0));
        let within_one = libm::erf(0.5f64.sqrt()).ln();
        assert_close(log_cdf_at(1.0, 1.0, -1.0), within_one, [1.0, 1.0, -1.0]);
        for b in [50.0, 1e20, f64::MAX] {
            assert_close(log_cdf_at(-40.0, b, -1.0), log_phi(-40.0), [-40.0, b, -1.0]);
        }
        assert_eq!(log_cdf_at(1.0, -1.0, -1.0), f64::NEG_INFINITY);
    }

    #[test]
    fn infinite_limits_are_exact_and_invalid_arguments_give_nan() {
        assert_eq!(log_cdf_at(f64::INFINITY, f64::INFINITY, -1.0), 0.0);
        assert_eq!(log_cdf_at(f64::INFINITY, f64::NEG_INFINITY, 0.5), f64::NEG_INFINITY);
        for [a, b, rho] in [[f64::NAN, 0.0, 0.0], [0.0, f64::NAN, 1.0], [0.0, 0.0, f64::NAN]] {
            assert!(log_cdf_at(a, b, rho).is_nan());
        }
        assert!(log_cdf_at(0.0, 0.0, 1.0 + f64::EPSILON).is_nan());
    }
}
