/* A fit on ten million rows needs under 32 MB beyond the data. */
#include "calls.h"

int main(void) {
  scene s = {.data = simulate(10000000, 4)};
  double before = peak_megabytes();
  for (int call = 0; call < ENGINE_FITS; call++) {
    outcome result = perform(call, &s, mills_options_new());
    CHECK_CALL(result, result.status == MILLS_OK && result.digest < 0.01);
  }
  double growth = peak_megabytes() - before;
  printf("peak memory grew by %.1f MB\n", growth);
  CHECK(growth < 32);
  strike(&s);
  return EXIT_SUCCESS;
}
