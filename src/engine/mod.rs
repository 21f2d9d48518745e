//! The one engine: passes over the rows, and the search for a maximum. It knows no model by name.

pub mod chain;
pub mod classes;
pub mod differences;
mod factor;
pub mod likelihood;
pub mod maximise;
pub mod model;
pub mod newton;
pub mod objective;
pub mod parameters;
pub mod pass;
mod peaks;
pub mod profile;
pub mod recession;
pub mod restarts;
pub mod rho;
pub mod runner;
pub mod scan;
pub mod separation;
pub mod skim;
pub mod sort;
pub mod team;
pub mod threads;
pub mod two_rhos;
