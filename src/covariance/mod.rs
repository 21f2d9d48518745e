//! Every covariance, written once over a model's scores.
//!
//! A sandwich is B·M·B', where the *bread* B is the inverse Jacobian of the estimating equations
//! and the *meat* M estimates their variance.

mod clusters;
mod records;
mod serial;

use nalgebra::DMatrix;

use crate::data::block::Fate;
use crate::data::{Data, WeightKind};
use crate::engine::likelihood::Likelihood;
use crate::engine::model::Model;
use crate::engine::objective::{Objective, Order};
use crate::error::{Result, error};
use crate::math::column::for_rows;
use crate::math::gram::gram;
use crate::math::ldl::inverse_without;
use crate::options::{Covariance, Options};
use crate::text::count;

/// Where an estimator's equations are solved.
pub struct Solution {
    /// The working parameters.
    pub theta: Vec<f64>,
    /// Their covariance if the model is right.
    pub covariance: DMatrix<f64>,
    /// The bread, where it is not `covariance`, as it is for a likelihood.
    pub bread: Option<DMatrix<f64>>,
    /// The parameters along which the likelihood is flat.
    pub flat: Vec<usize>,
    /// Whether the small-sample factors and the t tests of least squares apply.
    pub least_squares: bool,
}

/// A covariance of working parameters, and what to say of it.
pub struct Variance {
    /// The covariance.
    pub matrix: DMatrix<f64>,
    /// How a summary describes it, unless it is the estimator's own.
    pub label: Option<String>,
    /// Whether it is a sandwich, and so does not rest on the likelihood.
    pub robust: bool,
    /// The degrees of freedom of t, or infinity for z.
    pub df: f64,
    /// The numbers of clusters or lags.
    pub statistics: Vec<(&'static str, f64)>,
}

impl Covariance {
    /// The kind that the options and the data ask for together.
    pub(crate) fn choose(options: &Options, data: &Data) -> Result<Self> {
        let [clustered, twice] = data.clusters.each_ref().map(Option::is_some);
        let lagged = options.lags.is_some_and(|lags| lags > 0);
        let sampled =
            data.weights.as_ref().is_some_and(|weights| weights.kind == WeightKind::Probability);
        let implied =
            [(clustered, Self::Cluster), (lagged, Self::NeweyWest), (sampled, Self::Robust)];
        let implied = implied.into_iter().find(|(given, _)| *given).map(|(_, kind)| kind);
        let kind = options.covariance.or(implied).unwrap_or(Self::Observed);
        let conflicts = [
            (twice && !clustered, "`clusters2` is set but `clusters` is not"),
            (
                clustered && kind != Self::Cluster,
                "`clusters` is set but `vcov` is not the cluster covariance",
            ),
            (
                !clustered && kind == Self::Cluster,
                "the cluster covariance needs the option `clusters`",
            ),
            (
                lagged && kind != Self::NeweyWest,
                "`lags` is set but `vcov` is not the Newey-West covariance",
            ),
            (
                sampled && !kind.is_sandwich(),
                "probability weights need a robust, cluster or Newey-West `vcov`",
            ),
            (
                options.all_reduce.is_some() && matches!(kind, Self::Cluster | Self::NeweyWest),
                "a cluster or Newey-West `vcov` needs all the rows in one process",
            ),
        ];
        conflicts
            .into_iter()
            .find(|(conflict, _)| *conflict)
            .map_or(Ok(kind), |(_, why)| Err(error!(Option, "{why}")))
    }

    fn is_sandwich(self) -> bool {
        matches!(self, Self::Robust | Self::Cluster | Self::NeweyWest)
    }
}

/// The covariance that was asked for. `expected` has the model's expected information as its own.
pub fn estimate(
    likelihood: &Likelihood,
    solution: &Solution,
    expected: Option<&dyn Model>,
) -> Result<Variance> {
    let (sample, options) = (likelihood.sample, likelihood.runner.options);
    let Solution { theta, flat, least_squares, .. } = solution;
    let kind = Covariance::choose(options, sample.data)?;
    let (n, len) = (sample.observations().iter().sum::<f64>(), theta.len());
    let residual_df = if n > len as f64 { n - len as f64 } else { f64::NAN };
    let small = |factor: f64| if options.large_sample { 1.0 } else { factor };
    let sandwich = |meat: DMatrix<f64>, factor: f64| {
        let bread = solution.bread.as_ref().unwrap_or(&solution.covariance);
        bread * meat * bread.transpose() * small(factor)
    };

    let (mut df, mut statistics) = (residual_df, Vec::new());
    let (matrix, label) = match (kind, expected) {
        (Covariance::Expected, Some(model)) => {
            let sums = Likelihood::new(sample, model, likelihood.runner)
                .evaluate(theta, Order::Hessian)?;
            (inverse_without(&sums.information, len, flat), Some("expected information".into()))
        }
        (Covariance::Observed | Covariance::Expected, _) => (solution.covariance.clone(), None),
        (Covariance::OuterProduct, _) => {
            let product = outer_product(likelihood, theta, sample.data.weights.is_some())?;
            (
                inverse_without(product.as_slice(), len, flat),
                Some("outer product of the scores".into()),
            )
        }
        (Covariance::Robust, _) => {
            let meat = outer_product(likelihood, theta, sample.has_frequencies())?;
            (
                sandwich(meat, n / if *least_squares { residual_df } else { n - 1.0 }),
                Some("robust".into()),
            )
        }
        (Covariance::Cluster, _) => {
            let (meat, sizes) =
                clusters::meat(likelihood, theta, &|size| small(size / (size - 1.0)))?;
            df = sizes.iter().fold(f64::INFINITY, |least, &size| least.min(size - 1.0));
            statistics.extend(["clusters", "clusters2"].into_iter().zip(sizes.iter().copied()));
            let sizes: Vec<_> = sizes.into_iter().map(count).collect();
            let factor = if *least_squares { (n - 1.0) / residual_df } else { 1.0 };
            (sandwich(meat, factor), Some(format!("robust, over {} clusters", sizes.join(" and "))))
        }
        (Covariance::NeweyWest, _) => {
            let lags =
                options.lags.unwrap_or((4.0 * (n / 100.0).powf(2.0 / 9.0)).min(n - 1.0) as usize);
            if lags as f64 >= n.min(sample.tally.rows(Fate::Used).max(1e6)) {
                return Err(error!(
                    Argument,
                    "{lags} lags are too many for {} observations",
                    count(n)
                ));
            }
            statistics.push(("lags", lags as f64));
            let label = format!("Newey-West, {lags} lag{}", if lags == 1 { "" } else { "s" });
            (sandwich(serial::meat(likelihood, theta, lags)?, n / residual_df), Some(label))
        }
    };
    let df = if *least_squares && !options.large_sample { df } else { f64::INFINITY };
    Ok(Variance { matrix: symmetric(matrix), label, robust: kind.is_sandwich(), df, statistics })
}

/// The symmetric matrix with this lower triangle.
fn symmetric(mut matrix: DMatrix<f64>) -> DMatrix<f64> {
    matrix.fill_upper_triangle_with_lower_triangle();
    matrix
}

/// Σ w²·s·s' over the rows' scores s, or Σ w·s·s' if a row stands for `repeated` observations.
fn outer_product(likelihood: &Likelihood, theta: &[f64], repeated: bool) -> Result<DMatrix<f64>> {
    let (chain, len) = (&likelihood.chain, theta.len());
    let sums =
        likelihood.runner.sum(&likelihood.pass(len * len, len + 1), &|block, scratch, sums| {
            let (scores, scratch) = scratch.split_at_mut(len + 1);
            chain.spread(block, &chain.terms(block, theta, scratch)[1..], scores);
            let weight = &block.roles.weight;
            for_rows!(block.span, i => {
                scores[len].set(i, weight.at(i).gt(0.0).pick(1.0 / weight.at(i), 0.0));
            });
            gram(&block.span, &scores[..len], repeated.then_some(&scores[len]), sums, len);
            Ok(())
        })?;
    Ok(symmetric(DMatrix::from_row_slice(len, len, &sums)))
}

/// The nearest covariance without negative variances, which a two-way one need not be (Cameron,
/// Gelbach and Miller 2011). Distance is measured in units of `reference`, so units do not matter.
pub fn without_negative_part(
    matrix: &DMatrix<f64>,
    reference: &DMatrix<f64>,
) -> Option<DMatrix<f64>> {
    let root = reference.clone().cholesky()?.unpack();
    let whitened =
        root.solve_lower_triangular(&root.solve_lower_triangular(matrix)?.transpose())?;
    let mut eigen = whitened.try_symmetric_eigen(f64::EPSILON, 100 * matrix.nrows())?;
    eigen.eigenvalues.apply(|value| *value = value.max(0.0));
    Some(symmetric(&root * eigen.recompose() * root.transpose()))
}
