# `make install` and `make dist`. The installed files hold no path, so a prefix may be moved.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml | head -n 1)
abi = $(shell sed -n 's/^.define MILLS_ABI_$(1) //p' include/mills.h)
FUNCTIONS = ${shell grep -oE '\bmills_[a-z0-9_]+[(]' include/mills.h | tr -d '(' | sort -u}
ARCHIVE := target/release/libmills.a
STAGE := target/stage
DIST := mills-$(VERSION)-$(shell uname -m)-$(shell uname -s | tr A-Z a-z)

# Cargo's own shared library has no soname, so that a program can run against it where it lies. The
# installed one is linked from the archive.
ifeq ($(shell uname),Darwin)
SONAME := libmills.$(call abi,MAJOR).dylib
SHARED := libmills.$(call abi,MAJOR).$(call abi,MINOR).dylib
INSTALL_NAME := @rpath/$(SONAME)
SYSTEM_LIBRARIES := -liconv -lm
SHARED_OPTIONS = -dynamiclib -install_name $(INSTALL_NAME) -Wl,-S,-dead_strip \
  '-Wl,-exported_symbol,_mills_*' $(FUNCTIONS:%=-u _%)
else
SONAME := libmills.so.$(call abi,MAJOR)
SHARED := $(SONAME).$(call abi,MINOR)
INSTALL_NAME := $(SONAME)
SYSTEM_LIBRARIES := -lpthread -ldl -lm
SHARED_OPTIONS = -shared -Wl,-soname,$(SONAME),--version-script,bindings/c/exports.map \
  -Wl,-S,--gc-sections,-z,defs,-z,nodelete,-z,relro,-z,now $(FUNCTIONS:%=-u %)
endif

FILL = sed -e 's|@VERSION@|$(VERSION)|; s|@SHARED@|$(SHARED)|; s|@INSTALL_NAME@|$(INSTALL_NAME)|' \
  -e 's|@SYSTEM_LIBRARIES@|$(SYSTEM_LIBRARIES)|'

.PHONY: stage install dist test-install

# After `make`, nothing here runs cargo, which `sudo make install` might not find.
$(ARCHIVE): Cargo.toml Cargo.lock build.rs $(shell find src -name '*.rs')
	cargo build --release --locked
	@touch $@

$(STAGE)/$(SHARED): $(ARCHIVE) bindings/c/rules.mk
	@mkdir -p $(@D)
	@echo "Linking $@"
	@$(CC) $(LDFLAGS) $(SHARED_OPTIONS) -o $@ $(ARCHIVE) $(SYSTEM_LIBRARIES)

stage: $(STAGE)/$(SHARED)

install: ROOT = $(DESTDIR)$(PREFIX)
install: stage
	install -d "$(ROOT)/include/mills" "$(ROOT)/lib/pkgconfig" "$(ROOT)/lib/cmake/mills" \
	  "$(ROOT)/share/doc/mills"
	install -m 644 include/mills.h include/mills.hpp "$(ROOT)/include"
	install -m 644 include/mills/*.hpp "$(ROOT)/include/mills"
	install -m 644 $(ARCHIVE) "$(ROOT)/lib"
	install -m 755 $(STAGE)/$(SHARED) "$(ROOT)/lib"
	ln -sf $(SHARED) "$(ROOT)/lib/$(SONAME)"
	ln -sf $(SONAME) "$(ROOT)/lib/$(notdir $(LIBRARY))"
	umask 022; $(FILL) bindings/c/mills.pc.in >"$(ROOT)/lib/pkgconfig/mills.pc"
	umask 022; for name in millsConfig millsConfigVersion; do \
	  $(FILL) bindings/c/$$name.cmake.in >"$(ROOT)/lib/cmake/mills/$$name.cmake"; done
	install -m 644 LICENSE-* CHANGELOG.md docs/*.md "$(ROOT)/share/doc/mills"

dist:
	rm -rf target/dist/$(DIST)
	$(MAKE) install DESTDIR= PREFIX=target/dist/$(DIST)
	tar -C target/dist -czf target/dist/$(DIST).tar.gz $(DIST)

test-install: dist
	scripts/install.sh cpp
	tests/install/run.sh target/dist/$(DIST).tar.gz
