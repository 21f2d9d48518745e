//! The elastic net: a path of penalised fits, and its cross-validation.
//!
//! At each λ it maximises the mean log-likelihood less λ·Σ f·(α·|s·β| + (1 − α)·(s·β)²/2), where s is
//! a column's standard deviation and f its penalty factor.
//!
//! There are three layers. [`driver`] reads the caller's data. [`solver`] walks down the λs, and
//! chooses which columns to work on. [`batch`] solves for a few λs at once, by steps that each solve
//! a [`quadratic`] model. They see the columns as a [`design`], and the outcome as a [`loss`].

mod anderson;
mod batch;
mod cox;
mod dense;
mod descent;
mod design;
mod driver;
mod folds;
mod joint;
mod loss;
pub(crate) mod path;
mod penalty;
mod pictures;
mod predict;
mod quadratic;
mod solver;
mod sparse;
mod task;
mod validation;

pub use design::Regressors;
pub use driver::{MAX_LAMBDAS, MAX_PATH_COLUMNS, elastic_net};
pub use loss::PathFamily;
pub use path::Path;
pub use sparse::Sparse;
