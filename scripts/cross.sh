#!/usr/bin/env bash
# Checks that the code compiles for Windows and macOS, and runs the Rust tests for ARM under emulation.
# conda-forge has these targets only for a Rust older than the project's, so that one compiles them.
set -euo pipefail
export PATH=$PWD/target/cross/rust/bin:$PATH CARGO_TARGET_DIR=target/cross
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu"

for target in x86_64-pc-windows-msvc aarch64-apple-darwin x86_64-apple-darwin; do
  cargo check --locked --ignore-rust-version --workspace --all-targets --target "$target"
done
cargo test --release --locked --ignore-rust-version --no-fail-fast \
  --target aarch64-unknown-linux-gnu --lib --test abi -- "$@"
