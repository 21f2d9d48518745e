//! Tests of the library through its C entry points.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "these tests play a C caller")]

mod after;
mod arguments;
mod categories;
mod collinearity;
mod counts;
mod covariances;
mod derivatives;
mod diagnostics;
mod estimators;
mod files;
mod firth;
mod harness;
mod heckman;
mod hypotheses;
mod instruments;
mod intervals;
mod large;
mod layout;
mod likelihoods;
mod limits;
mod margins;
mod normal;
mod predictions;
mod processes;
mod properties;
mod reference;
mod reports;
mod results;
mod saving;
mod separation;
mod simulate;
mod textbook;
mod treatment;
mod weights;
