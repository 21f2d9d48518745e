//! The one engine: passes over the rows, and the search for a maximum. It knows no model by name.

pub mod chain;
pub mod classes;
mod factor;
pub mod failure;
pub mod likelihood;
pub mod maximise;
pub mod model;
pub mod newton;
pub mod objective;
pub mod paced;
pub mod parameters;
pub mod pass;
pub mod recession;
pub mod restarts;
pub mod rho;
pub mod runner;
pub mod scan;
pub mod separation;
pub mod skim;
pub mod sort;
mod survey;
pub mod team;
pub mod threads;
