/* What the benchmarks of a mapped register share. */
#ifndef BENCHES_LARGE_H
#define BENCHES_LARGE_H

#include <time.h>

#include "../examples/register.h"

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The best time of some Tobit fits to some records. */
static inline double time_tobit(const double *records, size_t rows, const mills_options *options,
                                size_t runs) {
  mills_vector y = {records, rows, RECORD};
  mills_matrix x = {records + 1, rows, REGRESSORS, RECORD, 1, NULL};
  double best = INFINITY;
  for (size_t run = 0; run < runs; run++) {
    double start = now();
    require(mills_tobit(&y, &x, 0, INFINITY, options, &fit, &error));
    best = fmin(best, now() - start);
    mills_fit_free(fit);
  }
  return best;
}

#endif
