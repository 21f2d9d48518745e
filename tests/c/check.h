/* What the C tests share: a check that stays on in any build, and simulated data. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "mills.h"

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

static inline void check(int holds, const char *text, const char *file, int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    exit(EXIT_FAILURE);
  }
}

typedef struct sample {
  mills_vector y, positive, selected;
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

/* One array whose rows hold y, y > 0, selected and z; x is z less its last column. Free y.data. */
static inline sample simulate(size_t rows, size_t cols) {
  ptrdiff_t stride = (ptrdiff_t)cols + 3;
  double *values = malloc(rows * (cols + 3) * sizeof *values);
  CHECK(values != NULL);
  for (size_t i = 0; i < rows; i++) {
    double *row = values + i * (cols + 3), v = draw();
    for (size_t j = 0; j < cols; j++) {
      row[3 + j] = draw();
    }
    row[0] = 0.5 + row[3] + 0.5 * v + draw();
    row[1] = row[0] > 0;
    row[2] = row[2 + cols] + v > 0;
  }
  return (sample){{values, rows, stride},
                  {values + 1, rows, stride},
                  {values + 2, rows, stride},
                  {values + 3, rows, cols - 1, stride, 1, NULL},
                  {values + 3, rows, cols, stride, 1, NULL}};
}

enum { ESTIMATORS = 7 };

/* Runs one of the estimators, and gives the slope of the first regressor. */
static inline mills_status estimate(int estimator, const sample *s, double *slope) {
  mills_fit *fit = NULL;
  mills_status status = MILLS_OK;
  switch (estimator) {
  case 0:
    status = mills_ols(&s->y, &s->x, NULL, &fit, NULL);
    break;
  case 1:
    status = mills_logit(&s->positive, &s->x, NULL, &fit, NULL);
    break;
  case 2:
    status = mills_probit(&s->positive, &s->x, NULL, &fit, NULL);
    break;
  case 3:
    status = mills_tobit(&s->y, &s->x, 0, INFINITY, NULL, &fit, NULL);
    break;
  case 4:
    status = mills_truncreg(&s->y, &s->x, 0, INFINITY, NULL, &fit, NULL);
    break;
  default:
    status =
        mills_heckman(&s->y, &s->x, &s->selected, &s->z,
                      estimator == 5 ? MILLS_METHOD_TWOSTEP : MILLS_METHOD_ML, NULL, &fit, NULL);
  }
  *slope = fit ? mills_fit_coef(fit)[1] : NAN;
  mills_fit_free(fit);
  return status;
}

#endif
