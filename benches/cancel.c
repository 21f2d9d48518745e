/* The longest that a cancel could wait in each call: the greatest gap between two callbacks, or
 * between one and either end. Usage: cancel ROWS COLUMNS [tied] [delayed]
 *
 * `tied` rounds the times to three values, and `delayed` gives each row an entry. */
#include <string.h>
#include <time.h>

#include "../tests/c/calls.h"

typedef struct watch {
  double last, longest;
  size_t pass, worst_pass;
} watch;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int32_t lap(void *user, const mills_progress *progress) {
  watch *own = user;
  double time = now();
  if (time - own->last > own->longest) {
    own->longest = time - own->last;
    own->worst_pass = own->pass;
  }
  own->last = time;
  own->pass = progress ? progress->passes : 0;
  return 0;
}

int main(int argc, char **argv) {
  CHECK(argc >= 3);
  const sample data = simulate(strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10));
  double *entries = malloc(data.time.len * sizeof *entries);
  CHECK(entries != NULL);
  const mills_vector entry = {entries, data.time.len, 1};
  const int is_tied = argc > 3 && strcmp(argv[3], "tied") == 0;
  for (size_t i = 0; i < entry.len; i++) {
    double *time = (double *)data.time.data + (ptrdiff_t)i * data.time.stride;
    *time = is_tied ? ceil(fmin(*time, 3)) : *time;
    entries[i] = *time * (3 + draw()) / 6;
  }
  scene s = stage_on(data, strcmp(argv[argc - 1], "delayed") == 0 ? &entry : NULL);
  double worst = 0;
  for (int call = 0; call < CALLS; call++) {
    double start = now();
    watch own = {start, 0, 0, 0};
    mills_options *options = mills_options_new();
    mills_options_set_progress(options, lap, &own);
    made m = {NULL, NULL, NULL, NULL, NULL, NULL};
    mills_status status = attempt(call, &s, options, &m);
    lap(&own, NULL);
    printf("%5.0f ms after pass %3zu, of %6.0f ms, status %d: %.60s\n", 1e3 * own.longest,
           own.worst_pass, 1e3 * (own.last - start), status, m.name);
    worst = fmax(worst, own.longest);
    discard(&m);
    mills_options_free(options);
  }
  printf("The longest wait is %.0f ms.\n", 1e3 * worst);
  strike(&s);
  free(entries);
  return EXIT_SUCCESS;
}
