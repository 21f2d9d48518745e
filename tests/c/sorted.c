/* A Cox model with robust errors holds one copy of its columns, and a few vectors. */
#include "check.h"

int main(void) {
  enum { ROWS = 1000000, COLS = 40, VECTORS = 16 };
  sample data = simulate(ROWS, COLS);
  mills_options *options = mills_options_new();
  mills_options_set_vcov(options, MILLS_VCOV_ROBUST);
  mills_fit *fit;
  double before = peak_megabytes();
  CHECK(mills_cox(&data.y, &data.selected, &data.z, options, &fit, NULL) == MILLS_OK);
  double vectors =
      (peak_megabytes() - before) * 1e6 / (sizeof(double) * ROWS) - (double)data.z.cols;
  printf("beyond the copy, peak memory grew by %.1f vectors\n", vectors);
  CHECK(vectors < VECTORS);
  mills_fit_free(fit);
  mills_options_free(options);
  free((void *)data.y.data);
  return EXIT_SUCCESS;
}
