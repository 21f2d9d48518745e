//! Regression for outcomes that are censored, truncated, selected, discrete or timed.
//!
//! ```
//! use mills::{Data, Limit, Matrix, Options};
//!
//! let x = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
//! let y = [0.0, 0.0, 1.0, 0.0, 3.0, 2.0, 5.0, 4.0];
//! let data = Data::new(&y[..], Matrix::column_major(&x, 8, 1)?);
//! let fit = mills::tobit(&data.between(Limit::Fixed(0.0), Limit::None), &Options::default())?;
//! assert!((fit.coef()[1] - 0.968996).abs() < 1e-6);
//! println!("{}", fit.summary());
//! # Ok::<(), mills::Error>(())
//! ```
//!
//! The C interface in `include/mills.h` is a thin layer over this one.

mod buffer;
mod covariance;
mod data;
mod engine;
mod error;
pub mod ffi;
mod fit;
mod indices;
mod inference;
mod math;
mod memory;
mod models;
pub mod normal;
mod options;
mod penalized;
mod report;
mod risk;
mod roc;
mod saved;
mod survival;
mod text;

pub use buffer::Buffer;
pub use data::equation::MAX_COLUMNS;
pub use data::outcome::MAX_CLASSES;
pub use data::sample::MAX_ROWS;
pub use data::{Data, Limit, Matrix, Vector, WeightKind, Weights};
pub use error::{Error, ErrorKind, Result};
pub use fit::{Fit, Note, NoteKind, Parameter, State, Test};
pub use indices::Indices;
pub use inference::{Declaration, Effect, Margins, Residual, likelihood_ratio_test};
pub use math::simd::{Level as SimdLevel, levels as simd_levels};
pub use models::{
    Custom, Distribution, RowCallback, aft, cox, firth, heckman, heckman_profile, heckman_twostep,
    heckprobit, heckprobit_profile, intreg, iv, logit, mle, mlogit, normal_fit, ologit, ols,
    oprobit, poisson, probit, switching, switching_profile, switching_twostep, tobit, treatment,
    treatment_iv, treatment_profile, treatment_twostep, truncreg,
};
pub use options::{
    AllReduce, Band, Base, Baseline, Covariance, Options, Progress, ProgressCallback, Stage, Ties,
};
pub use options::{Measure, Penalty, Processes};
pub use penalized::{
    MAX_LAMBDAS, MAX_PATH_COLUMNS, Path, PathFamily, Regressors, Sparse, elastic_net,
};
pub use report::{Format, Table, regression_table};
pub use roc::{Roc, roc_curve, roc_svg, roc_test};
pub use survival::{Transform, kaplan_meier, kaplan_meier_quantiles, logrank};
