/* Every call can be cancelled at its first callback, at its last, and between. */
#include "calls.h"

static int32_t count_down(void *user, const mills_progress *progress) {
  CHECK(progress->fraction >= 0 && progress->fraction <= 1);
  return --*(long *)user == 0;
}

/* Cancels at the callback whose number is *left, and leaves there how many were still to go. */
static outcome cancelled(int call, const scene *s, long *left) {
  mills_options *options = mills_options_new();
  mills_options_set_progress(options, count_down, left);
  return perform(call, s, options);
}

/* Cancels at more and more callbacks, until the call ends before its turn. */
static void cancel_throughout(int call, const scene *s) {
  long left = 1;
  outcome result = cancelled(call, s, &left);
  CHECK_CALL(result, left <= 0);
  for (long at = 2; left <= 0; at += 1 + at / 4) {
    CHECK_CALL(result, result.status == MILLS_ERROR_CANCELLED);
    left = at;
    result = cancelled(call, s, &left);
  }
  CHECK_CALL(result, result.status == MILLS_OK);
}

int main(void) {
  /* The second is large enough for the folds of a path to run side by side. */
  scene small = stage(300, 3), large = stage(3000, 8);
  for (int call = 0; call < CALLS; call++) {
    cancel_throughout(call, &small);
  }
  cancel_throughout(VALIDATED_PATH, &large);
  strike(&small);
  strike(&large);
  return EXIT_SUCCESS;
}
