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

enum { ESTIMATORS = 20 };

static inline mills_status run(int estimator, const sample *s, mills_fit **fit) {
  const mills_vector *y = &s->y, *positive = &s->positive, *selected = &s->selected;
  const mills_matrix *x = &s->x, *z = &s->z;
  mills_matrix chosen = {selected->data, z->rows, 1, z->row_stride, 1, NULL};
  mills_matrix excluded = {z->data + x->cols, z->rows, 1, z->row_stride, 1, NULL};
  switch (estimator) {
  case 0:
    return mills_ols(y, x, NULL, fit, NULL);
  case 1:
    return mills_logit(positive, x, NULL, fit, NULL);
  case 2:
    return mills_probit(positive, x, NULL, fit, NULL);
  case 3:
    return mills_tobit(y, x, 0, INFINITY, NULL, fit, NULL);
  case 4:
    return mills_truncreg(y, x, 0, INFINITY, NULL, fit, NULL);
  case 5:
    return mills_firth(positive, x, NULL, fit, NULL);
  case 6:
    return mills_mlogit(positive, x, NULL, fit, NULL);
  case 7:
    return mills_ologit(positive, x, NULL, fit, NULL);
  case 8:
    return mills_oprobit(positive, x, NULL, fit, NULL);
  case 9:
    return mills_poisson(positive, x, NULL, fit, NULL);
  case 10:
    return mills_intreg(y, y, x, NULL, fit, NULL);
  case 11:
    return mills_iv(y, x, &chosen, &excluded, NULL, fit, NULL);
  case 12:
    return mills_heckprobit(positive, x, selected, z, NULL, fit, NULL);
  case 13:
  case 14:
    return mills_heckman(y, x, selected, z, estimator - 13, NULL, fit, NULL);
  case 15:
  case 16:
    return mills_switching(y, x, selected, z, estimator - 15, NULL, fit, NULL);
  default:
    return mills_treatment(y, x, selected, z, estimator - 17, NULL, fit, NULL);
  }
}

/* Runs one of the estimators, and gives the slope of the first regressor. */
static inline mills_status estimate(int estimator, const sample *s, double *slope) {
  mills_fit *fit = NULL;
  mills_status status = run(estimator, s, &fit);
  size_t first = estimator == 7 || estimator == 8 ? 0 : 1; /* an ordered model has no constant */
  *slope = fit ? mills_fit_coef(fit)[first] : NAN;
  mills_fit_free(fit);
  return status;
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
