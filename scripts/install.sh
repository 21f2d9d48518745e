#!/usr/bin/env bash
# Installs what a make target needs and the machine lacks. Usage: install.sh lint|bench
# System programs come from apt-get; Python and R go under target/, and touch nothing else.
set -euo pipefail

# debian PROGRAM PACKAGE
debian() {
  command -v "$1" >/dev/null && return
  if ! command -v apt-get >/dev/null; then
    echo "Install $2, then try again." >&2 && exit 1
  fi
  local root=(env)
  [ "$(id -u)" = 0 ] || root=(sudo env)
  "${root[@]}" apt-get update -qq
  "${root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$2"
}

# python FOLDER PACKAGE...
python() {
  [ -e "$1/installed" ] && return
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet "${@:2}"
  touch "$1/installed"
}

# r FOLDER PACKAGE...
r() {
  [ -x "$1/bin/Rscript" ] && return
  if ! command -v micromamba >/dev/null; then
    echo "Install micromamba, which brings R from conda-forge, then try again." >&2 && exit 1
  fi
  micromamba create --quiet --yes --prefix "$PWD/$1" --channel conda-forge r-base=4.5 "${@:2}"
}

case $1 in
lint)
  debian clang-format clang-format
  debian clang-tidy clang-tidy
  debian shellcheck shellcheck
  python target/lint/python mypy numpy ruff
  r target/lint/r r-lintr r-survival
  ;;
bench)
  debian gretlcli gretl
  python target/bench/python glum numpy scikit-learn scipy statsmodels
  python target/bench/adelie adelie
  r target/bench/r r-glmnet r-logistf r-survival
  ;;
*) echo "usage: install.sh lint|bench" >&2 && exit 2 ;;
esac
