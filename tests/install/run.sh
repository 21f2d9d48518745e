#!/usr/bin/env bash
# Builds the Mroz examples outside the checkout, against an installed prefix and against the
# unpacked ARCHIVE of `make dist`. Usage: run.sh ARCHIVE
set -uo pipefail
# shellcheck source=tests/expect.sh
. tests/expect.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp examples/{mroz.c,mroz.cpp,csv.h} tests/data/mroz.csv tests/install/CMakeLists.txt "$work"

fits_mroz() {
  prints 1 '^educ  *0\.1090655 ' "$1" "$work/mroz.csv"
}

# by_pkg_config PREFIX [--static]
by_pkg_config() {
  local flags
  read -ra flags < <(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs "${@:2}" mills)
  if [ $# = 1 ]; then
    flags+=("-Wl,-rpath,$1/lib")
  else
    flags=("${flags[@]/#-lmills/$1/lib/libmills.a}")
  fi
  cc -std=c99 -Wall -Wextra -Wpedantic -Werror "$work/mroz.c" "${flags[@]}" -o "$work/c" &&
    fits_mroz "$work/c"
}

by_cmake() {
  rm -rf "$work/build"
  quietly cmake -S "$work" -B "$work/build" "-DCMAKE_PREFIX_PATH=$1" &&
    quietly cmake --build "$work/build" && fits_mroz "$work/build/cpp" && fits_mroz "$work/build/static"
}

# A program needs only the name that carries the interface's major version.
runs_by_soname() {
  by_pkg_config "$1" && rm -f "$1"/lib/libmills.{so,dylib} && fits_mroz "$work/c"
}

# The prefix is moved after it is installed.
expect install quietly make install "DESTDIR=$work/staged" PREFIX=/opt/mills
mv "$work/staged/opt/mills" "$work/installed"
mkdir "$work/unpacked" && tar -xzf "$1" -C "$work/unpacked" --strip-components=1
expect "the archive holds the same" diff -r "$work/installed" "$work/unpacked"
for prefix in installed unpacked; do
  expect "$prefix: C, static" by_pkg_config "$work/$prefix" --static
  expect "$prefix: CMake" by_cmake "$work/$prefix"
  expect "$prefix: C, shared" runs_by_soname "$work/$prefix"
done
expect "installed: exports" exports_the_header "$(find "$work/installed/lib" -type f -name 'libmills.*.*')"
finish
