# `make demo` and `make test` need only Rust and a C compiler. The other targets install their tools.

CFLAGS ?= -O2
C_OPTIONS := -std=c99 -D_XOPEN_SOURCE=700 -Wall -Wextra -Wpedantic -Werror -Iinclude
LIBRARY := target/release/libmills.$(if $(filter Darwin,$(shell uname)),dylib,so)
LINK = -Ltarget/release -lmills -Wl,-rpath,"$(CURDIR)/target/release"

BIN := target/c
C_SOURCES := $(wildcard benches/*.c examples/*.c tests/c/*.c)
C_HEADERS := $(wildcard examples/*.h tests/c/*.h)
PROGRAMS := $(C_SOURCES:%.c=$(BIN)/%)

.PHONY: library demo test header lint bench clean

library:
	cargo build --release --locked

$(BIN)/%: %.c include/mills.h $(C_HEADERS) | library
	@mkdir -p $(@D)
	$(CC) $(C_OPTIONS) $(CFLAGS) $< -o $@ $(LINK) -lm

$(BIN)/readme: README.md include/mills.h | library
	@mkdir -p $(@D)
	sed -n '/^```c$$/,/^```$$/{/^```/!p;}' $< | $(CC) $(C_OPTIONS) -x c - -o $@ $(LINK)

# This test opens the library itself.
$(BIN)/tests/c/unload: LINK = -pthread -ldl

demo: $(BIN)/examples/mroz $(BIN)/examples/bias
	$(BIN)/examples/mroz tests/data/mroz.csv
	$(BIN)/examples/bias

test: $(PROGRAMS) $(BIN)/readme
	cargo test --locked
	tests/c/run.sh $(BIN) $(LIBRARY)

header:
	MILLS_WRITE_HEADER=1 cargo test --test header

lint:
	scripts/install.sh lint
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps --document-private-items
	clang-format --dry-run -Werror $(C_SOURCES) $(C_HEADERS)
	clang-tidy --quiet $(C_SOURCES) -- $(C_OPTIONS)
	$(CXX) -Wall -Wextra -Wpedantic -Werror -fsyntax-only -x c++ include/mills.h
	shellcheck .ci/run scripts/*.sh tests/c/*.sh
	target/lint/python/bin/ruff check
	target/lint/python/bin/ruff format --check benches scripts
	target/lint/python/bin/mypy
	target/lint/r/bin/Rscript -e 'found <- c(lintr::lint_dir("benches"), lintr::lint_dir("scripts")); print(found); quit(status = length(found))'

# For example: make bench ARGS="--seed 2 tobit". OPENBLAS_* settings would slow the peers.
bench: $(BIN)/benches/timer
	scripts/install.sh bench
	unset $$(env | grep -o '^OPENBLAS_[A-Z0-9_]*'); target/bench/python/bin/python benches/run.py $(ARGS)

clean:
	cargo clean
