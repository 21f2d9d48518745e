//! Tests of the library through its C entry points.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "these tests play a C caller")]

mod arguments;
mod collinearity;
mod derivatives;
mod files;
mod harness;
mod heckman;
mod limits;
mod normal;
mod processes;
mod properties;
mod reference;
mod reports;
mod separation;
mod simulate;
