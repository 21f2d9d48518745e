//! The penalty on one coefficient, and how far a coefficient is from its best.

/// What is known of a column before λ is.
#[derive(Clone, Copy)]
pub struct Term {
    /// Times λ, the penalty is `lasso`·|β| + `ridge`·β²/2.
    pub lasso: f64,
    /// See `lasso`.
    pub ridge: f64,
    /// The least and the greatest β. They are both 0 for a column that is left out.
    pub bounds: [f64; 2],
    /// The column's mean, or 0 if the model has no constant to take it up.
    pub mean: f64,
    /// One over the column's spread about that. It gives every column's gradient the same units.
    pub unit: f64,
}

impl Term {
    /// The β that minimises the penalty plus `curvature`·β²/2 − `pull`·β.
    #[inline(always)]
    pub fn best(&self, lambda: f64, pull: f64, curvature: f64) -> f64 {
        let (left, total) = (pull.abs() - lambda * self.lasso, curvature + lambda * self.ridge);
        if left > 0.0 && total > 0.0 {
            (left.copysign(pull) / total).clamp(self.bounds[0], self.bounds[1])
        } else {
            0.0
        }
    }

    /// How much higher the penalty is at `to` than at `from`.
    #[inline(always)]
    pub fn rise(&self, lambda: f64, from: f64, to: f64) -> f64 {
        lambda
            * (self.lasso * (to.abs() - from.abs()) + 0.5 * self.ridge * (to - from) * (to + from))
    }

    /// How hard the log-likelihood pulls a coefficient of 0 in a direction that it may take.
    pub fn pull(&self, gradient: f64) -> f64 {
        if self.bounds[usize::from(gradient > 0.0)] == 0.0 { 0.0 } else { gradient.abs() }
    }

    /// The residual of the Karush-Kuhn-Tucker condition, given the gradient of the log-likelihood.
    pub fn violation(&self, lambda: f64, beta: f64, gradient: f64) -> f64 {
        let excess = if beta == 0.0 {
            (self.pull(gradient) - lambda * self.lasso).max(0.0)
        } else {
            let slope = gradient - lambda * (self.lasso.copysign(beta) + self.ridge * beta);
            if beta == self.bounds[usize::from(slope > 0.0)] { 0.0 } else { slope.abs() }
        };
        excess * self.unit
    }

    /// Moves a column's coefficients for all the classes by the one amount that lowers their penalty
    /// most. No probability changes, and descent along single coefficients would only creep there.
    pub fn recentre(&self, betas: &mut [f64]) {
        let mut sorted = betas.to_vec();
        sorted.sort_by(f64::total_cmp);
        let (count, sum) = (sorted.len() as f64, sorted.iter().sum::<f64>());
        // The slope of the penalty in the amount c, with `below` of the coefficients under it.
        let slope = |c: f64, below: usize| {
            self.lasso * (2.0 * below as f64 - count) + self.ridge * (count * c - sum)
        };
        let k = (0..sorted.len()).find(|&k| slope(sorted[k], k + 1) >= 0.0).unwrap_or(0);
        let amount = match () {
            _ if self.lasso + self.ridge == 0.0 => sum / count,
            _ if slope(sorted[k], k) > 0.0 => {
                sorted[k] - slope(sorted[k], k) / (self.ridge * count)
            }
            // Between two middle values a lasso is level, and nothing need move.
            _ if self.ridge == 0.0 && slope(0.0, k + 1) == 0.0 => {
                0f64.clamp(sorted[k], sorted[k + 1])
            }
            _ => sorted[k],
        };
        let amount =
            amount.max(sorted[sorted.len() - 1] - self.bounds[1]).min(sorted[0] - self.bounds[0]);
        betas
            .iter_mut()
            .for_each(|beta| *beta = (*beta - amount).clamp(self.bounds[0], self.bounds[1]));
    }
}
