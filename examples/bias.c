/* Simulates y = 1 + 2x + e, hides part of it in three ways, and estimates the slope. */
#include "simulate.h"

enum { ROWS = 50000 };
static const double SLOPE = 2;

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

  printf("The true slope is %g.\n\n", SLOPE);
  mills_vector y = {censored, ROWS, 1};
  show("censored", "least squares", 1, SLOPE, mills_ols(&y, &x, NULL, &fit, &error));
  show("", "Tobit", 1, SLOPE, mills_tobit(&y, &x, 0, INFINITY, NULL, &fit, &error));
  y.data = truncated;
  show("truncated", "least squares", 1, SLOPE, mills_ols(&y, &x, NULL, &fit, &error));
  show("", "truncated regression", 1, SLOPE,
       mills_truncreg(&y, &x, 0, INFINITY, NULL, &fit, &error));
  y.data = seen;
  show("selected", "least squares", 1, SLOPE, mills_ols(&y, &x, NULL, &fit, &error));
  show("", "Heckman, two steps", 1, SLOPE,
       mills_heckman(&y, &x, &selected, &z, MILLS_METHOD_TWOSTEP, NULL, &fit, &error));
  show("", "Heckman, likelihood", 1, SLOPE,
       mills_heckman(&y, &x, &selected, &z, MILLS_METHOD_ML, NULL, &fit, &error));
  return EXIT_SUCCESS;
}
