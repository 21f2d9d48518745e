//! From the caller's arrays to blocks of clean, well-scaled rows.

pub mod basis;
pub mod block;
pub mod copy;
pub mod equation;
mod faults;
mod load;
pub mod outcome;
pub mod regression;
mod roles;
pub mod rows;
pub mod ruled_out;
pub mod sample;
pub mod settle;
pub mod tile;
mod view;

pub use roles::{Data, Limit, WeightKind, Weights};
pub use view::{Extent, Matrix, Vector};
