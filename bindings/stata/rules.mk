# The Stata plugin, its package, its tests and its benchmark. The Makefile includes this file.

STATA := target/stata
STATA_ARCHIVE := target/release/libmills_stata.a
STATA_FILES := $(wildcard bindings/stata/ado/*.ado bindings/stata/help/*.sthlp) bindings/stata/mills_certify.do
STATA_C := $(wildcard tests/stata/host/*.c)
STATA_HOST := tests/stata/host/stata.c tests/stata/host/smcl.c
# A bare loop that straddles two cache lines can take a tenth longer.
STATA_BENCH_OPTIONS = $(C_OPTIONS) -D_DEFAULT_SOURCE $(CFLAGS) -falign-functions=64 -falign-loops=64
STATA_PACKAGES := -p mills-stata -p mills-stata-tests

# Each system has its own way to export the two entry points alone, and Stata's names for itself.
STATA_ARM := $(filter arm64 aarch64,$(shell uname -m))
ifeq ($(OS),Windows_NT)
STATA_PLATFORMS := WIN64
STATA_LINK := -shared -static -s -Wl,--gc-sections bindings/stata/link/exports.def
STATA_LIBRARIES := -lkernel32 -lntdll -luserenv -lws2_32 -ldbghelp
else ifeq ($(shell uname),Darwin)
STATA_PLATFORMS := $(if $(STATA_ARM),MACARM64 OSX.ARM64,MACINTEL64 OSX.X8664)
STATA_LINK := -bundle -Wl,-dead_strip,-x,-u,_pginit,-u,_stata_call \
	-Wl,-exported_symbol,_pginit,-exported_symbol,_stata_call
STATA_LIBRARIES := -liconv
else
STATA_PLATFORMS := LINUX64
# As for the library, `nodelete` keeps the standard library's thread-exit destructors valid.
STATA_LINK := -shared -static-libgcc -s -Wl,--gc-sections,-z,nodelete,-z,defs,-u,pginit,-u,stata_call \
	-Wl,--version-script=bindings/stata/link/exports.map
STATA_LIBRARIES := -pthread -ldl -lm
endif

.PHONY: stata test-stata lint-stata bench-stata

stata:
	cargo build --release --locked -p mills-stata
	rm -rf $(STATA)/package && mkdir -p $(STATA)/package
	$(CC) $(STATA_LINK) $(STATA_ARCHIVE) $(STATA_LIBRARIES) -o $(STATA)/mills.plugin
	cp $(STATA)/mills.plugin $(STATA_FILES) bindings/stata/stata.toc $(STATA)/package
	{ cat bindings/stata/mills.pkg; date -u '+d Distribution-Date: %Y%m%d'; \
	  printf 'f %s\n' $(notdir $(STATA_FILES)); \
	  printf 'g %s mills.plugin mills.plugin\n' $(STATA_PLATFORMS); echo 'h mills.plugin'; \
	} > $(STATA)/package/mills.pkg

$(STATA)/console: tests/stata/host/console.c $(STATA_HOST) tests/stata/host/stata.h
	@mkdir -p $(@D)
	$(CC) $(C_OPTIONS) $(CFLAGS) $(filter %.c,$^) -o $@ -pthread -ldl -lm

$(STATA)/bench: $(wildcard tests/stata/host/b*) $(STATA_HOST) tests/stata/host/stata.h \
	benches/works.h include/mills.h | library
	@mkdir -p $(@D)
	$(CC) $(STATA_BENCH_OPTIONS) $(filter %.c,$^) -o $@ $(LINK) -pthread -ldl -lm

$(STATA)/bare.so: tests/stata/host/bare.c $(wildcard tests/stata/host/*.h)
	@mkdir -p $(@D)
	$(CC) $(STATA_BENCH_OPTIONS) -shared -fPIC $< -o $@

test-stata: stata $(STATA)/console
	tests/stata/run.sh

lint-stata:
	cargo fmt --check $(STATA_PACKAGES)
	cargo clippy --locked -p mills-stata --all-targets -- -D warnings
	cargo clippy --locked -p mills-stata-tests --all-targets -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps --document-private-items -p mills-stata
	clang-format --dry-run -Werror $(STATA_C) $(wildcard tests/stata/host/*.h)
	clang-tidy --quiet $(STATA_C) -- $(C_OPTIONS)
	shellcheck tests/stata/run.sh

# For example: make bench-stata ARGS="100000 probit predict".
bench-stata: stata $(STATA)/bench $(STATA)/bare.so
	$(STATA)/bench $(STATA)/mills.plugin $(STATA)/bare.so $(ARGS)
