/* The examples' plumbing: random draws, and a line for each estimate. */
#ifndef EXAMPLES_SIMULATE_H
#define EXAMPLES_SIMULATE_H

#include <stdio.h>
#include <stdlib.h>

#include "mills.h"

/* Where each call leaves its result. */
static mills_fit *fit;
static mills_error *error;

/* A standard normal draw: the quantile of a linear congruential generator's high bits. */
static inline double draw(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return mills_normal_quantile(((double)(state >> 12) + 0.5) / 0x1p52);
}

/* Stops with the message of a call that failed. */
static inline void require(mills_status status) {
  if (status != MILLS_OK) {
    fprintf(stderr, "%s\n", mills_error_message(error));
    exit(EXIT_FAILURE);
  }
}

/* Prints one parameter of the fit that a call has just made beside its true value, and frees it. */
static inline void show(const char *data, const char *estimator, size_t parameter, double truth,
                        mills_status status) {
  require(status);
  double estimate = mills_fit_coef(fit)[parameter], se = mills_fit_se(fit)[parameter];
  const char *verdict = fabs(estimate - truth) > 4 * se ? "biased" : "recovers the truth";
  printf("%-18s %-22s %6.3f  (%.3f)  %s\n", data, estimator, estimate, se, verdict);
  mills_fit_free(fit);
}

#endif
