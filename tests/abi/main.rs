//! Tests of the library through its C entry points.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "these tests play a C caller")]

mod after;
mod arguments;
mod collinearity;
mod covariances;
mod derivatives;
mod files;
mod harness;
mod heckman;
mod hypotheses;
mod limits;
mod margins;
mod normal;
mod predictions;
mod processes;
mod properties;
mod reference;
mod reports;
mod saving;
mod separation;
mod simulate;
mod textbook;
mod weights;
