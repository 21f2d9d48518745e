/* Three ways in which a regressor comes to be correlated with the error, and the instrument that
 * mends each. */
#include "simulate.h"

enum { ROWS = 20000 };
static double outcome[ROWS], regressor[ROWS], instrument[ROWS];

static void compare(const char *fault, double slope) {
  mills_vector y = {outcome, ROWS, 1};
  mills_matrix none = {NULL, ROWS, 0, 0, 0, NULL};
  mills_matrix d = {regressor, ROWS, 1, 1, ROWS, NULL}, z = {instrument, ROWS, 1, 1, ROWS, NULL};
  printf("The true slope is %g.\n", slope);
  show(fault, "least squares", 1, slope, mills_ols(&y, &d, NULL, &fit, &error));
  show("", "two stages", 1, slope, mills_iv(&y, &none, &d, &z, NULL, &fit, &error));
}

int main(void) {
  /* Income is reported with an error. A second report is the instrument. */
  for (size_t i = 0; i < ROWS; i++) {
    double income = draw();
    outcome[i] = 0.8 * income + draw();
    regressor[i] = income + 0.7 * draw();
    instrument[i] = income + 0.7 * draw();
  }
  compare("measurement error", 0.8);

  /* Unseen ability raises both schooling and wages. A college nearby raises schooling alone. */
  for (size_t i = 0; i < ROWS; i++) {
    double ability = draw();
    instrument[i] = draw() > 0;
    regressor[i] = 12 + 2 * instrument[i] + ability + draw();
    outcome[i] = 0.1 * regressor[i] + 0.3 * ability + 0.3 * draw();
  }
  compare("omitted variable", 0.1);

  /* The price clears demand, -price + taste, and supply, price - cost. Cost moves supply alone. */
  for (size_t i = 0; i < ROWS; i++) {
    double taste = draw(), cost = instrument[i] = draw();
    regressor[i] = (taste + cost + draw()) / 2;
    outcome[i] = -regressor[i] + taste;
  }
  compare("simultaneity", -1);
  return EXIT_SUCCESS;
}
