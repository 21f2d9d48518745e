/* Sixteen threads make every call at once, on shared rows and fits, and get one thread's bits. */
#include <pthread.h>
#include <string.h>

#include "calls.h"

enum { THREADS = 16 };

static scene shared;
static double expected[CALLS];

typedef struct worker {
  pthread_t thread;
  int first;
  const char *summary, *name;
} worker;

static void *work(void *argument) {
  worker *self = argument;
  /* These texts are written when they are first asked for. */
  self->summary = mills_fit_summary(shared.hazards);
  self->name = mills_fit_name(shared.choice, 1);
  scene own = shared;
  own.out = buffer_for(&own.data);
  for (int k = 0; k < CALLS; k++) {
    int call = (self->first + k) % CALLS;
    outcome result = perform(call, &own, mills_options_new());
    CHECK_CALL(result, result.status == MILLS_OK && result.digest == expected[call]);
  }
  free(own.out);
  return NULL;
}

/* Usage: threads [ROWS]. The default is enough for the larger calls to start threads of their own.
 */
int main(int argc, char **argv) {
  shared = stage(argc > 1 ? strtoul(argv[1], NULL, 10) : 20000, 6);
  for (int call = 0; call < CALLS; call++) {
    expected[call] = perform(call, &shared, on_one_thread()).digest;
  }
  worker workers[THREADS];
  for (int k = 0; k < THREADS; k++) {
    workers[k].first = 3 * k;
    CHECK(pthread_create(&workers[k].thread, NULL, work, &workers[k]) == 0);
  }
  for (int k = 0; k < THREADS; k++) {
    CHECK(pthread_join(workers[k].thread, NULL) == 0);
    CHECK(workers[k].summary == workers[0].summary && strcmp(workers[k].name, "x1") == 0);
  }
  strike(&shared);
  return EXIT_SUCCESS;
}
