//! Tests of the built plugin, through the strict host in `tests/stata/host`. Run `make test-stata`.

mod ado;
mod console;
mod conventions;
mod data;
mod failures;
mod lint;
mod margins;
mod others;
mod predict;
mod reference;
mod session;
