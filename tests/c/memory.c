/* A fit on ten million rows needs under 32 MB beyond the data. */
#include "check.h"

int main(void) {
  sample data = simulate(10000000, 4);
  double before = peak_megabytes(), slope = 0;
  for (int estimator = 0; estimator < ESTIMATORS; estimator++) {
    CHECK(estimate(estimator, &data, &slope) == MILLS_OK && slope > 0.3);
  }
  double growth = peak_megabytes() - before;
  printf("peak memory grew by %.1f MB\n", growth);
  CHECK(growth < 32);
  free((void *)data.y.data);
  return EXIT_SUCCESS;
}
