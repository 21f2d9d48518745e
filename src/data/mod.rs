//! From the caller's arrays to blocks of clean, well-scaled rows.

pub mod basis;
pub mod block;
mod copy;
mod faults;
mod load;
mod roles;
pub mod rows;
pub mod sample;
mod view;

pub use roles::{Data, Limit, WeightKind, Weights};
pub use view::{Extent, Matrix, Vector};
