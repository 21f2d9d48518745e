#!/usr/bin/env bash
# Adds the Julia package from a git URL to an empty depot, and runs its example. Usage: julia.sh LIBRARY
# With FROM_SOURCE=1 it also lets the build step compile the library, which takes minutes.
set -uo pipefail
# shellcheck source=tests/expect.sh
. tests/expect.sh
library=$PWD/$1 work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset MILLS_LIBRARY JULIA_PROJECT JULIA_LOAD_PATH

# The repository holds the files as they are now, committed or not.
mkdir "$work/source" "$work/lib" "$work/bin"
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C "$work/source"
git -C "$work/source" init -q
git -C "$work/source" add -A
git -C "$work/source" -c user.name=test -c user.email=test@localhost commit -qm test
cp "$library" "$work/lib"

# Runs Julia on the depot NAME alone. A registry with no package keeps Pkg off the network.
in_depot() {
  local depot=$work/$1
  mkdir -p "$depot/registries/None"
  printf 'name = "None"\nuuid = "00000000-0000-0000-0000-000000000001"\n[packages]\n' \
    >"$depot/registries/None/Registry.toml"
  JULIA_DEPOT_PATH=$depot: JULIA_PKG_OFFLINE=true "${JULIA:-julia}" --startup-file=no "${@:2}"
}

add() {
  in_depot "$1" -e 'using Pkg; Pkg.add(url = ARGS[1], subdir = "bindings/julia")' "file://$work/source" 2>&1
}

fits_mroz() {
  prints 1 '^educ  *0\.1090655 ' in_depot "$1" examples/mroz.jl tests/data/mroz.csv
}

# The loader knows of the library while the package is added, and not afterwards.
uses_an_installed_library() {
  LD_LIBRARY_PATH=$work/lib DYLD_LIBRARY_PATH=$work/lib quietly add installed && fits_mroz installed
}

says_what_to_install() {
  local output
  ln -s "$(command -v mkdir)" "$work/bin"
  ! output=$(PATH=$work/bin CARGO_HOME=$work/bin add bare) && grep -q 'install Rust' <<<"$output"
}

builds_the_library() {
  quietly add built && fits_mroz built && [ -n "$(find "$work/built/packages" -name 'libmills.*')" ]
}

JULIA=$(command -v "${JULIA:-julia}")
expect "Julia uses an installed library" uses_an_installed_library
expect "Julia says what to install" says_what_to_install
[ -z "${FROM_SOURCE-}" ] || expect "Julia builds the library" builds_the_library
finish
