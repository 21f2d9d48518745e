//! Ordinary least squares: y = xβ + e. The scan has already solved it.

use super::{SOLVED, estimate};
use crate::covariance::Solution;
use crate::data::block::Block;
use crate::data::sample::{Response, Unbounded};
use crate::data::{Data, WeightKind};
use crate::engine::likelihood::Likelihood;
use crate::engine::model::{Model, Terms};
use crate::error::Result;
use crate::fit::family::{Target, formula};
use crate::fit::{Family, Fit};
use crate::math::column::{Column, for_rows};
use crate::math::ldl::inverse;
use crate::math::normal::LN_ROOT_2PI;
use crate::options::Options;

pub(super) static OLS: Family = Family {
    key: "ols",
    title: "Least-squares regression",
    errors: "classical",
    sides: [None; 3],
    outcome: &Unbounded { limits: false },
    response: Response::Continuous,
    model: &LeastSquares,
    expected: None,
    is_likelihood: false,
    targets: &[Target::new("mean", formula!(|[mean]| mean))],
};

/// Fits a linear regression. The variance of the residuals divides by n − k.
pub fn ols(data: &Data, options: &Options) -> Result<Fit> {
    estimate(&OLS, (data, options), SOLVED, |sample, runner| {
        let (basis, regression) = (&sample.equations[0].basis, &sample.equations[0].regression);
        let (n, rank) = (sample.observations()[1], basis.kept().len() as f64);
        let df = if n > rank { n - rank } else { f64::NAN };
        let rmse = regression.residual * if options.large_sample { 1.0 } else { (n / df).sqrt() };
        let bread = inverse(regression.gram.clone());
        let solution = Solution {
            theta: regression.coefficients.clone(),
            covariance: &bread * rmse.powi(2),
            bread: Some(bread),
            flat: Vec::new(),
            least_squares: true,
        };

        let mut fit = Fit::new(&OLS, &Likelihood::new(&sample, &LeastSquares, runner), solution)?;
        let unexplained = (regression.residual / regression.spread).powi(2);
        fit.gradient.fill(0.0);
        fit.record([
            ("df_residual", n - rank),
            ("rmse", rmse),
            ("r2", 1.0 - unexplained),
            ("r2_adjusted", 1.0 - unexplained * (n - basis.first() as f64) / df),
        ]);
        if fit.origin.weights != Some(WeightKind::Probability) {
            let null = basis.has_intercept().then(|| normal_loglik(n, regression.spread));
            fit.record_loglik(normal_loglik(n, regression.residual), null);
        }
        fit.test_slopes(None);
        fit.note_exact(regression.is_exact());
        Ok(fit)
    })
}

/// The highest normal log-likelihood of residuals with this root mean square.
pub(super) fn normal_loglik(weight: f64, residual: f64) -> f64 {
    -weight * (LN_ROOT_2PI + 0.5 + residual.ln())
}

/// Minus half the squared residual.
struct LeastSquares;

impl Model for LeastSquares {
    fn terms(&self, block: &Block, indices: &[Column], _: &[f64], out: &mut Terms) {
        for_rows!(block.span, i => {
            let residual = block.roles.y.at(i) - indices[0].at(i);
            out.set(i, -0.5 * residual * residual, [residual], [i.splat(1.0)]);
        });
    }
}
