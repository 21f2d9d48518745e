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

int main(void) {
  scene s = stage(300, 3);
  for (int call = 0; call < CALLS; call++) {
    long left = 1;
    outcome result = cancelled(call, &s, &left);
    for (long at = 2; left <= 0; at += 1 + at / 4) {
      CHECK_CALL(result, result.status == MILLS_ERROR_CANCELLED);
      left = at;
      result = cancelled(call, &s, &left);
    }
    /* The call ended before its turn to cancel, but not without a callback. */
    CHECK_CALL(result, result.status == MILLS_OK);
    left = 1;
    CHECK_CALL(result, cancelled(call, &s, &left).status == MILLS_ERROR_CANCELLED);
  }
  strike(&s);
  return EXIT_SUCCESS;
}
