/* Memory stays flat over 100,000 small fits, a few of which fail, and over the other calls. */
#include "calls.h"

static void round_of(const scene *s, int with_every_call) {
  /* The quick fits, by their numbers among the calls. */
  static const int quick[] = {0, 1, 2, 3, 9, 11, 14, 20, 22};
  for (int k = 0; k < 100; k++) {
    mills_options *options = mills_options_new();
    mills_options_set_level(options, k == 0 ? 2 : 0.9);
    outcome result = perform(quick[k % 9], s, options);
    CHECK_CALL(result, result.status == (k == 0 ? MILLS_ERROR_ARGUMENT : MILLS_OK));
  }
  for (int call = 0; with_every_call && call < CALLS; call++) {
    outcome result = perform(call, s, mills_options_new());
    CHECK_CALL(result, result.status == MILLS_OK);
  }
}

int main(void) {
  scene s = stage(200, 3);
  round_of(&s, 1);
  double before = peak_megabytes();
  for (int round = 0; round < 1000; round++) {
    round_of(&s, round % 20 == 0);
  }
  double growth = peak_megabytes() - before;
  printf("peak memory grew by %.1f MB\n", growth);
  CHECK(growth < 1);
  strike(&s);
  return EXIT_SUCCESS;
}
