/* The library leaves its host whole: after a fork, and when memory or threads run out. */
#include "calls.h"
#include "child.h"

enum { DIFFERS = 99 };

/* Takes whatever the heap has to spare, so that a limit bears on the next allocation. */
static void fill_heap(void) {
  static void *volatile held;
  for (size_t bytes = 1 << 24; bytes >= 4096; bytes /= 2) {
    do {
      held = malloc(bytes);
    } while (held != NULL);
  }
}

/* Makes a call in a child process, and gives its status, DIFFERS or KILLED. */
static int in_child(int call, const scene *s, long room, size_t threads, double expected) {
  pid_t child = fork();
  if (child == 0) {
    mills_options *options = mills_options_new();
    mills_options_set_threads(options, threads);
    alarm(60);
#ifdef __linux__
    if (room != UNLIMITED) {
      /* No allocation of a fixed size can fail gracefully, so a little is left for those. */
      void *volatile little = malloc(16384);
      limit_growth(0);
      fill_heap();
      free(little);
      limit_growth(room);
    }
#endif
    outcome result = perform(call, s, options);
    _exit(result.status == MILLS_OK && result.digest != expected ? DIFFERS : result.status);
  }
  return ending_of(child);
}

/* With more and more room, each call runs out of memory until it gives its usual answer. It has
 * one thread, so that the order of its allocations is the same on every run. */
static int starve(size_t rows, size_t cols) {
  scene s = stage(rows, cols);
  int faults = 0;
  for (int call = 0; call < CALLS; call++) {
    /* One thread leaves no arena behind, whose reserve a child could draw on. */
    outcome usual = perform(call, &s, on_one_thread());
    CHECK_CALL(usual, usual.status == MILLS_OK);
    int status = MILLS_ERROR_MEMORY;
    for (long room = 0; status != MILLS_OK && room < 1 << 28; room += room / 4 + 8192) {
      status = in_child(call, &s, room, 1, usual.digest);
      if (status != MILLS_OK && status != MILLS_ERROR_MEMORY) {
        printf("%s on %zu x %zu with %ld bytes gave %d\n", usual.name, rows, cols, room, status);
        faults++;
      }
    }
    CHECK_CALL(usual, status == MILLS_OK);
    /* There is room for a narrow fit, but not for a thread's stack. */
    if (call < ENGINE_FITS && cols < 10) {
      CHECK_CALL(usual, in_child(call, &s, 1500000, 2, usual.digest) == MILLS_OK);
    }
  }
  strike(&s);
  return faults;
}

static void fork_after_threads(void) {
  scene s = stage(100000, 4);
  for (int call = 0; call < CALLS; call++) {
    outcome usual = perform(call, &s, mills_options_new());
    CHECK_CALL(usual, in_child(call, &s, UNLIMITED, 0, usual.digest) == MILLS_OK);
  }
  strike(&s);
}

int main(void) {
  setvbuf(stdout, NULL, _IONBF, 0);
  CHECK(starve(1500, 60) + starve(60000, 4) == 0);
  fork_after_threads();
  return EXIT_SUCCESS;
}
