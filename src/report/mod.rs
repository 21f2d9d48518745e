//! Results as tables and as text.

mod fit_tables;
mod summary;
mod table;

pub use table::Table;
