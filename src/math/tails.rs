//! P-values and critical values. Each is computed in its own tail, never as 1 − cdf.

use statrs::function::{beta::checked_beta_reg, gamma::checked_gamma_ur};

use super::normal;
use super::simd::scalar;

/// Beyond this many denominator degrees of freedom the incomplete beta function loses more digits
/// than the chi-squared expansion does.
const MANY: f64 = 3e5;

/// P(χ² > x).
pub fn chi_squared(x: f64, df: f64) -> f64 {
    match x {
        ..=0.0 => 1.0,
        f64::INFINITY => 0.0,
        _ => checked_gamma_ur(0.5 * df, 0.5 * x).unwrap_or(f64::NAN),
    }
}

/// P(F > x). An infinite `df2` gives the chi-squared limit.
pub fn f(x: f64, df1: f64, df2: f64) -> f64 {
    if df2.is_infinite() || x <= 0.0 {
        chi_squared(x * df1, df1)
    } else if df2 > MANY {
        // Box's expansion of Wilks's statistic; the first term left out is of order df2⁻⁴.
        let size = df2 + 0.5 * df1 - 1.0;
        let wilks = size * (x * df1 / df2).ln_1p();
        let second = df1 * (df1 * df1 - 4.0) / (48.0 * size * size);
        (1.0 - second) * chi_squared(wilks, df1) + second * chi_squared(wilks, df1 + 4.0)
    } else {
        checked_beta_reg(0.5 * df2, 0.5 * df1, df2 / (df2 + df1 * x)).unwrap_or(f64::NAN)
    }
}

/// P(|T| > |t|) for Student's t, or for the normal when `df` is infinite.
pub fn two_sided(t: f64, df: f64) -> f64 {
    let left = -t.abs();
    if df.is_infinite() { 2.0 * scalar!(left => normal::cdf(left)) } else { f(t * t, 1.0, df) }
}

/// The t at which P(|T| ≤ t) = `level`.
pub fn critical_value(level: f64, df: f64) -> f64 {
    let tail = 0.5 * (1.0 - level);
    let z = -scalar!(tail => normal::quantile(tail));
    if df.is_infinite() {
        return z;
    }
    if df.is_nan() || df <= 0.0 {
        return f64::NAN;
    }
    // Bisection on the log scale: t exceeds z, and 64 halvings exhaust a double.
    let (mut low, mut high) = (z, 1e150);
    for _ in 0..64 {
        let middle = (low * high).sqrt();
        if two_sided(middle, df) > 2.0 * tail { low = middle } else { high = middle }
    }
    high
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_f_tail_holds_on_both_sides_of_the_switch() {
        // The density integrated by mpmath at 50 digits.
        let cases = [
            (4.0, 1.0, 10.0, 0.07338803477074037),
            (4.0, 1.0, 200000.0, 0.0455016136737269),
            (4.0, 1.0, 400000.0, 0.04550093878424125),
            (4.0, 1.0, 1000000000.0, 0.045500264166313246),
            (400.0, 1.0, 1000000.0, 5.7330870473044144e-89),
            (1.2, 20.0, 100000.0, 0.2424236090736646),
            (1.2, 20.0, 10000000.0, 0.24239247618190263),
            (9.0, 20.0, 400000.0, 9.867900730350298e-28),
            (1.05, 3000.0, 200000.0, 0.02878816149448999),
            (1.05, 3000.0, 400000.0, 0.028308144793915642),
            (0.01, 1.0, 200000.0, 0.9203444256763972),
        ];
        for (x, df1, df2, expected) in cases {
            let gap = f(x, df1, df2) / expected - 1.0;
            assert!(gap.abs() < 1e-7, "F({df1}, {df2}) at {x} is off by {gap:e}");
        }
    }

    #[test]
    fn t_quantiles_run_from_cauchy_to_normal() {
        assert!((critical_value(0.5, 1.0) - 1.0).abs() < 1e-12);
        let z: f64 = 1.959_963_984_540_054;
        for df in [1e5, 1e7, 1e9, 1e15] {
            // The first term of Fisher's expansion; the next is 2.8/df².
            let expected = z + (z.powi(3) + z) / (4.0 * df);
            assert!((critical_value(0.95, df) - expected).abs() < 1e-9, "{df}");
        }
    }
}
