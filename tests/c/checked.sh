#!/usr/bin/env bash
# Runs the C tests under two checkers of memory. Usage: checked.sh BIN SANITIZED LIBRARY
# AddressSanitizer sees the programs, and the library's allocations and copies; Valgrind sees inside the
# library too. The tests that limit or measure memory cannot run under either.
set -uo pipefail
# shellcheck source=tests/expect.sh
. tests/expect.sh
bin=$1 sanitized=$2 library=$3

checked() {
  valgrind --quiet --error-exitcode=99 --leak-check=full --errors-for-leak-kinds=definite,indirect \
    --show-leak-kinds=definite,indirect --fair-sched=yes "$@"
}

for test in interface cancel processes threads; do
  expect "AddressSanitizer: $test" "$sanitized/$test"
done
expect "AddressSanitizer: unload" "$sanitized/unload" "$library"
for test in interface cancel; do
  expect "Valgrind: $test" checked "$bin/tests/c/$test"
done
expect "Valgrind: threads" checked "$bin/tests/c/threads" 200
expect "Valgrind: unload" checked "$bin/tests/c/unload" "$library"
expect "Valgrind: the lasso example" quietly checked "$bin/examples/lasso" tests/data/{mroz,veteran}.csv "$bin"
expect "Valgrind: the paper's example" quietly checked "$bin/examples/paper" tests/data/mroz.csv
finish
