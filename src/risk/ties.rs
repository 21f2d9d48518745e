//! Efron's sums over the events at one time, in a time that does not grow with their number.
//!
//! If d events hold a share q of the risk, event j = 0, …, d − 1 sees the share 1 − a·q of it, where
//! a = j/d. Everything follows from the *lag* λ = a/(1 − a·q), since 1/(1 − a·q) = 1 + q·λ.

/// A run of events is summed by three nodes if it is this short beside its distance from the pole.
/// The error is then below 1e-12.
const PANEL: f64 = 0.01;

/// Means over the events of a time.
pub struct Efron {
    /// That of λ.
    pub lag: f64,
    /// The variance of λ.
    pub scatter: f64,
    /// The mean of ln(1 + q·λ).
    pub log: f64,
}

impl Efron {
    /// The means for `count` events that hold a `share` of the risk.
    pub fn new(count: f64, share: f64) -> Self {
        let lag = |j: f64| j / (count - j * share);
        let (mut first, mut second, mut log, mut product) = (0.0, 0.0, 0.0, 1.0);
        let mut next = 1.0;
        while next < count {
            let len = (PANEL * (count / share - next)).min(count - next);
            if len < 7.0 {
                let lag = lag(next);
                (first, second, next) = (first + lag, second + lag * lag, next + 1.0);
                product *= 1.0 + share * lag;
                if product > 1e200 {
                    (log, product) = (log + f64::ln(product), 1.0);
                }
                continue;
            }
            // Gauss's rule for the uniform distribution on `len` whole numbers.
            let len = len.floor();
            let square = (3.0 * len * len - 7.0) / 20.0;
            let (middle, outer) = (next + 0.5 * (len - 1.0), (len * len - 1.0) / (24.0 * square));
            for (gap, weight) in [(-1.0, outer), (0.0, 1.0 - 2.0 * outer), (1.0, outer)] {
                let (lag, weight) = (lag(middle + gap * square.sqrt()), weight * len);
                (first, second) = (first + weight * lag, second + weight * lag * lag);
                log += weight * (share * lag).ln_1p();
            }
            // Beyond 2⁵³ events a short run would not move `next`.
            next = (next + len).max(next.next_up());
        }
        let lag = first / count;
        Self { lag, scatter: second / count - lag * lag, log: (log + product.ln()) / count }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_panels_agree_with_the_sum_over_every_event() {
        for count in [2.0, 3.0, 9.0, 40.0, 1000.0, 250_000.0] {
            for share in [0.0, 1e-9, 0.003, 0.2, 0.97, 1.0] {
                let lags = (0..count as usize).map(|j| j as f64 / (count - j as f64 * share));
                let mean = |f: &dyn Fn(f64) -> f64| lags.clone().map(f).sum::<f64>() / count;
                let (ours, lag) = (Efron::new(count, share), mean(&|lag| lag));
                assert!((ours.lag / lag - 1.0).abs() < 1e-12);
                assert!((ours.scatter / mean(&|own| (own - lag).powi(2)) - 1.0).abs() < 1e-11);
                assert!((ours.log - mean(&|lag| (share * lag).ln_1p())).abs() < 1e-12);
            }
        }
    }
}
