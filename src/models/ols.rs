//! Ordinary least squares: y = xβ + e. The scan has already solved it.

use std::f64::consts::TAU;

use super::{estimate, read};
use crate::data::Data;
use crate::data::block::Roles;
use crate::data::sample::{Outcome, Response};
use crate::engine::parameters::Chart;
use crate::error::Result;
use crate::fit::{Estimate, Family, Fit, NoteKind, Test};
use crate::math::column::{Span, for_rows};
use crate::math::ldl::inverse;
use crate::options::{Group, Options};

static OLS: Family = Family {
    name: "ols",
    title: "Least-squares regression",
    errors: "classical",
    sides: [None; 3],
};

struct Continuous;

impl Outcome for Continuous {
    fn classify(&self, span: &Span, rows: &mut Roles) {
        for_rows!(span, i => rows.side.set(i, 0.0));
    }
}

/// Fits a linear regression. The variance of the residuals divides by n − k.
pub fn ols(data: &Data, options: &Options) -> Result<Fit> {
    estimate(&OLS, options, &[Group::Estimation], |runner| {
        let sample = read(data, runner, &Continuous, Response::Continuous)?;
        let equation = &sample.equations[0];
        let regression = &equation.regression;
        let (n, rank) = (sample.observations()[1], regression.coefficients.len());
        let df = if n > rank as f64 { n - rank as f64 } else { f64::NAN };
        let rmse = regression.residual * (n / df).sqrt();
        let estimate = Estimate {
            chart: Chart::new(&sample, &[0], Vec::new()),
            theta: regression.coefficients.clone(),
            covariance: inverse(regression.gram.clone()) * rmse.powi(2),
        };

        let mut fit = Fit::new(&OLS, &sample, &estimate);
        let unexplained = (regression.residual / regression.spread).powi(2);
        let (constant, slopes) =
            (equation.basis.first() as f64, (rank - equation.basis.first()) as f64);
        fit.df = df;
        fit.gradient.fill(0.0);
        fit.statistics.extend([
            ("loglik", -n * (0.5 * (TAU.ln() + 1.0) + regression.residual.ln())),
            ("df_residual", n - rank as f64),
            ("rmse", rmse),
            ("r2", 1.0 - unexplained),
            ("r2_adjusted", 1.0 - unexplained * (n - constant) / df),
        ]);
        if slopes > 0.0 {
            let statistic = (1.0 / unexplained - 1.0) * df / slopes;
            fit.tests.push(Test {
                name: "slopes",
                title: "F test of all slopes",
                statistic,
                df: slopes,
                df2: df,
            });
        }
        if regression.is_exact() {
            fit.note(NoteKind::ExactFit, "The regressors fit the outcome exactly, so the standard errors and tests mean nothing.");
        }
        Ok(fit)
    })
}
