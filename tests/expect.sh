#!/usr/bin/env bash
# The shell tests' harness. A runner sources it, calls `expect`, and ends in `finish`.
passed=0 failed=0

# expect NAME COMMAND...
expect() {
  if "${@:2}"; then
    passed=$((passed + 1)) && echo "ok      $1"
  else
    failed=$((failed + 1)) && echo "FAILED  $1"
  fi
}

# Whether COMMAND succeeds and prints COUNT lines that match PATTERN.
prints() {
  local count=$1 pattern=$2 output
  output=$("${@:3}") && [ "$(grep -c -- "$pattern" <<<"$output")" = "$count" ]
}

# Runs COMMAND, and shows what it printed only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || { echo "$output" >&2 && return 1; }
}

# The functions that mills.h declares.
declared() {
  grep -oE '\bmills_[a-z0-9_]+\(' include/mills.h | tr -d '(' | sort -u
}

# Whether a shared LIBRARY exports those and nothing else.
exports_the_header() {
  local dynamic=--dynamic
  [ "$(uname)" = Darwin ] && dynamic=-g
  diff <(nm "$dynamic" --defined-only "$1" | awk '{ sub(/^_/, "", $3); print $3 }' | sort) <(declared)
}

finish() {
  echo "$passed passed, $failed failed"
  [ "$failed" = 0 ]
}
