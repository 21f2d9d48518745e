//! Results as tables and as text.

mod comparison;
mod fit_tables;
mod summary;
mod table;

pub(crate) use comparison::check_fit_count;
pub use comparison::{Format, regression_table};
pub(crate) use fit_tables::Estimates;
pub(crate) use table::Style;
pub use table::Table;
