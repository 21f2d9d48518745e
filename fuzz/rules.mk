# `make fuzz` runs each target for FUZZ_SECONDS. A finding is left in fuzz/artifacts.

FUZZ_SECONDS ?= 120
FUZZ_TARGETS ?= estimators saved plugin
FUZZ := target/fuzz/tools/bin/cargo-fuzz

.PHONY: fuzz lint-fuzz

$(FUZZ):
	cargo install --debug --locked cargo-fuzz --root target/fuzz/tools

# The code under test is safe Rust, so it needs no sanitizer and no nightly compiler.
fuzz: $(FUZZ)
	set -e; for name in $(FUZZ_TARGETS); do \
	  $(FUZZ) run --sanitizer none --codegen-units 16 --target-dir target/fuzz $$name -- \
	    -max_total_time=$(FUZZ_SECONDS) -timeout=10 -max_len=512 -len_control=0; done

lint-fuzz:
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
