//! Results as tables, text and pictures.

mod comparison;
pub(crate) mod figure;
mod fit_tables;
mod pictures;
mod summary;
mod table;

pub(crate) use comparison::check_fit_count;
pub use comparison::{Format, regression_table};
pub(crate) use fit_tables::Estimates;
pub(crate) use pictures::Picture;
pub(crate) use summary::{aligned, wrapped};
pub(crate) use table::Style;
pub use table::Table;
