/* What the C tests share: a check that stays on in any build, and simulated data. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "mills.h"

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

static inline void check(int holds, const char *text, const char *file, int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    exit(EXIT_FAILURE);
  }
}

typedef struct sample {
  mills_vector y, positive, selected, time;
  mills_matrix x, z;
} sample;

/* Roughly standard normal, and independent of the library. */
static inline double draw(void) {
  static uint64_t state = 1;
  double sum = 0;
  for (int k = 0; k < 3; k++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    sum += (double)(state >> 11) / 0x1p52 - 1;
  }
  return sum;
}

/* One array whose rows hold y, y > 0, selected, exp(y) and z; x is z less its last column. Free
 * y.data. */
static inline sample simulate(size_t rows, size_t cols) {
  ptrdiff_t stride = (ptrdiff_t)cols + 4;
  double *values = malloc(rows * (cols + 4) * sizeof *values);
  CHECK(values != NULL && cols > 1);
  for (size_t i = 0; i < rows; i++) {
    double *row = values + i * (cols + 4), *z = row + 4, v = draw();
    for (size_t j = 0; j < cols; j++) {
      z[j] = draw();
    }
    row[0] = 0.5 + z[0] + 0.5 * v + draw();
    row[1] = row[0] > 0;
    row[2] = z[cols - 1] + v > 0;
    row[3] = exp(row[0]);
  }
  return (sample){{values, rows, stride},
                  {values + 1, rows, stride},
                  {values + 2, rows, stride},
                  {values + 3, rows, stride},
                  {values + 4, rows, cols - 1, stride, 1, NULL},
                  {values + 4, rows, cols, stride, 1, NULL}};
}

static inline double peak_megabytes(void) {
  struct rusage usage;
  CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
#ifdef __APPLE__
  return (double)usage.ru_maxrss / 1e6;
#else
  return (double)usage.ru_maxrss * 1024 / 1e6;
#endif
}

#endif
