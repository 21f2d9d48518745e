/* Simulates y = 1 + 2x + e, hides part of it in three ways, and estimates the slope. */
#include <stdio.h>
#include <stdlib.h>

#include "mills.h"

enum { ROWS = 50000 };
static const double SLOPE = 2;

static mills_fit *fit;
static mills_error *error;

/* A standard normal draw: the quantile of a linear congruential generator's high bits. */
static double draw(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return mills_normal_quantile(((double)(state >> 12) + 0.5) / 0x1p52);
}

/* Prints the slope of the fit that a call has just made, and how far it is from the truth. */
static void show(const char *data, const char *estimator, mills_status status) {
  if (status != MILLS_OK) {
    fprintf(stderr, "%s\n", mills_error_message(error));
    exit(EXIT_FAILURE);
  }
  double slope = mills_fit_coef(fit)[1], se = mills_fit_se(fit)[1];
  const char *verdict = fabs(slope - SLOPE) > 4 * se ? "biased" : "recovers the truth";
  printf("%-10s %-20s %6.3f  (%.3f)  %s\n", data, estimator, slope, se, verdict);
  mills_fit_free(fit);
}

int main(void) {
  /* Each row of `regressors` holds x, then a variable that moves selection alone. */
  static double regressors[ROWS][2], censored[ROWS], truncated[ROWS], chosen[ROWS], seen[ROWS];
  for (size_t i = 0; i < ROWS; i++) {
    double x = regressors[i][0] = draw(), excluded = regressors[i][1] = draw(), v = draw();
    double y = 1 + SLOPE * x + 2 * (0.8 * v + 0.6 * draw()); /* sigma 2, rho 0.8 */
    censored[i] = fmax(y, 0);
    truncated[i] = y > 0 ? y : NAN;
    chosen[i] = x + excluded + v > 0;
    seen[i] = chosen[i] == 1 ? y : NAN;
  }
  mills_matrix x = {&regressors[0][0], ROWS, 1, 2, 1, NULL};
  mills_matrix z = {&regressors[0][0], ROWS, 2, 2, 1, NULL};
  mills_vector selected = {chosen, ROWS, 1};

  printf("The true slope is %g.\n\n%-10s %-20s %6s  %s\n", SLOPE, "Data", "Estimator", "Slope",
         "(error)");
  mills_vector y = {censored, ROWS, 1};
  show("censored", "least squares", mills_ols(&y, &x, NULL, &fit, &error));
  show("", "Tobit", mills_tobit(&y, &x, 0, INFINITY, NULL, &fit, &error));
  y.data = truncated;
  show("truncated", "least squares", mills_ols(&y, &x, NULL, &fit, &error));
  show("", "truncated regression", mills_truncreg(&y, &x, 0, INFINITY, NULL, &fit, &error));
  y.data = seen;
  show("selected", "least squares", mills_ols(&y, &x, NULL, &fit, &error));
  show("", "Heckman, two steps",
       mills_heckman(&y, &x, &selected, &z, MILLS_METHOD_TWOSTEP, NULL, &fit, &error));
  show("", "Heckman, likelihood",
       mills_heckman(&y, &x, &selected, &z, MILLS_METHOD_ML, NULL, &fit, &error));
  return EXIT_SUCCESS;
}
