//! Measures of fit and the tests that come with every fit.

use std::ops::Range;

use super::{Fit, Test, wald_statistic};

impl Fit {
    /// Records the log-likelihood and the criteria that follow from it, and that of the null model.
    pub(crate) fn record_loglik(&mut self, loglik: f64, null: Option<f64>) {
        let rank = self.working.theta.len() as f64;
        let (aic, bic) = (2.0 * (rank - loglik), rank * self.nobs().ln() - 2.0 * loglik);
        self.record([("loglik", loglik), ("aic", aic), ("bic", bic)]);
        self.record(null.map(|null| ("loglik_null", null)));
    }

    /// The working parameters that are the first equation's slopes. They are all 0 exactly when
    /// the caller's are.
    fn slopes(&self) -> Range<usize> {
        let (basis, _) = &self.working.chart.linear[0];
        basis.first()..basis.kept().len()
    }

    /// Wald's statistic for some working parameters being 0.
    pub(crate) fn wald_of(&self, tested: Range<usize>) -> f64 {
        let (first, len) = (tested.start, tested.len());
        let covariance = self.working.covariance.view((first, first), (len, len)).into_owned();
        wald_statistic(&self.working.theta[tested], &covariance)
    }

    /// Adds the test of all slopes: by the likelihood ratio if that is given and valid, and
    /// otherwise by Wald's statistic.
    pub(crate) fn test_slopes(&mut self, likelihood_ratio: Option<f64>) {
        let (title, statistic) = match likelihood_ratio.filter(|_| !self.robust) {
            _ if self.slopes().is_empty() || self.df.is_nan() || !self.converged => return,
            Some(statistic) => ("LR test of all slopes", statistic.max(0.0)),
            None if self.df.is_finite() => ("F test of all slopes", self.wald_of(self.slopes())),
            None => ("Wald test of all slopes", self.wald_of(self.slopes())),
        };
        self.tests.push(Test::new("slopes", title, statistic, self.slopes().len(), self.df));
    }

    /// Adds Wald's test that the last parameter, rho or lambda, is 0.
    pub(crate) fn test_selection(&mut self, title: &'static str) {
        let len = self.working.theta.len();
        self.tests.push(Test::new("selection", title, self.wald_of(len - 1..len), 1, self.df));
    }
}
