//! What follows a fit: predictions, residuals, marginal effects and tests. Each is written once,
//! over a model's indices, scores and targets.

mod cells;
mod diagnostics;
mod effects;
mod heteroskedasticity;
mod hypotheses;
mod margins;
mod partial;
mod predict;
pub(crate) mod reading;
mod residuals;
mod serial;
mod used;
mod variables;

pub use hypotheses::likelihood_ratio_test;
pub use margins::{Effect, Margins};
pub use residuals::Residual;
pub use variables::Declaration;
