//! Measures of fit and the tests that come with every fit.

use super::{Fit, NoteKind, Role, Test, wald_statistic};
use crate::data::equation::Shape;

impl Fit {
    /// Records the log-likelihood and the criteria that follow from it, and that of the null model.
    pub(crate) fn record_loglik(&mut self, loglik: f64, null: Option<f64>) {
        let rank = self.rank() as f64;
        let (aic, bic) = (2.0 * (rank - loglik), rank * self.nobs().ln() - 2.0 * loglik);
        self.record([("loglik", loglik), ("aic", aic), ("bic", bic)]);
        self.record(null.map(|null| ("loglik_null", null)));
    }

    /// Adds a test, and a note the first time that a sandwich leaves one without a value.
    pub(crate) fn add_test(&mut self, test: Test) {
        let is_lost = |test: &Test| test.statistic.is_nan();
        if self.robust && is_lost(&test) && !self.tests.iter().any(is_lost) {
            let text = "A test has no value because the covariance of what it tests is singular; there \
                 may be too few clusters, or a dummy for a single row.";
            self.note(NoteKind::SingularCovariance, text);
        }
        self.tests.push(test);
    }

    /// The working parameters that are the slopes of the outcome. They are all 0 exactly when the
    /// caller's are.
    fn slopes(&self) -> Vec<usize> {
        let (chart, shapes) = (&self.working.chart, self.family.equations);
        let terms = chart
            .linear
            .iter()
            .flat_map(|(basis, _)| basis.kept().iter().map(|&term| term >= basis.first()));
        let is_tested = |k: usize| match self.parameters[k].role {
            Role::Coefficient(index) => {
                shapes.get(index).is_none_or(Shape::is_outcome)
                    && !self.vcov[k * (self.coef.len() + 1)].is_nan()
            }
            Role::Ancillary(_) => false,
        };
        let tested = terms.zip(chart.positions()).map(|(is_slope, k)| is_slope && is_tested(k));
        tested.enumerate().filter_map(|(column, tested)| tested.then_some(column)).collect()
    }

    /// Wald's statistic for some working parameters being 0.
    pub(crate) fn wald_of(&self, tested: &[usize]) -> f64 {
        let values: Vec<_> = tested.iter().map(|&column| self.working.theta[column]).collect();
        wald_statistic(&values, &self.working.covariance.select_rows(tested).select_columns(tested))
    }

    /// Adds the test of all slopes: by the likelihood ratio if that is given and valid, and
    /// otherwise by Wald's statistic.
    pub(crate) fn test_slopes(&mut self, likelihood_ratio: Option<f64>) {
        let slopes = self.slopes();
        let (title, statistic) = match likelihood_ratio.filter(|_| !self.robust) {
            _ if slopes.is_empty() || self.df.is_nan() || !self.converged => return,
            Some(statistic) => ("LR test of all slopes", statistic.max(0.0)),
            None if self.df.is_finite() => ("F test of all slopes", self.wald_of(&slopes)),
            None => ("Wald test of all slopes", self.wald_of(&slopes)),
        };
        self.add_test(Test::new("slopes", title, statistic, slopes.len(), self.df));
    }

    /// Adds the test that the last `count` parameters, each a rho or a lambda, are 0, chosen as in
    /// [`Self::test_slopes`].
    pub(crate) fn test_independence(&mut self, count: usize, likelihood_ratio: Option<f64>) {
        let len = self.working.theta.len();
        let (kind, statistic) = match likelihood_ratio.filter(|_| !self.robust) {
            Some(statistic) => ("LR", statistic.max(0.0)),
            None => ("Wald", self.wald_of(&(len - count..len).collect::<Vec<_>>())),
        };
        let tested = self.parameters[self.coef.len() - count..].iter().map(|own| own.name.as_str());
        let title = format!("{kind} test of {} = 0", tested.collect::<Vec<_>>().join(" = "));
        let selects = self.family.equations[0].only == Some(1.0);
        let name = if selects { "selection" } else { "endogeneity" };
        self.add_test(Test::new(name, title, statistic, count, self.df));
    }
}
