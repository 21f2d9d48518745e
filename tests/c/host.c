/* The library leaves its host whole: after a fork, and when memory or threads run out. */
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { UNLIMITED = -1 };

/* Lets the address space grow by this many bytes at most. Linux alone says how large it is. */
static void limit_growth(long bytes) {
  char line[128];
  FILE *file = fopen("/proc/self/statm", "r");
  CHECK(file != NULL && fgets(line, sizeof line, file) != NULL);
  fclose(file);
  rlim_t limit = (rlim_t)(strtol(line, NULL, 10) * sysconf(_SC_PAGESIZE) + bytes);
  CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0);
}

/* Fits in a child process, which must end by itself, and gives the status. A NaN `expected` slope
 * is not compared. */
static mills_status in_child(int estimator, const sample *data, long room, double expected) {
  pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    double slope = 0;
    alarm(60);
    if (room != UNLIMITED) {
      limit_growth(room);
    }
    mills_status status = estimate(estimator, data, &slope);
    _exit(status == MILLS_OK && slope != expected && !isnan(expected) ? 99 : status);
  }
  int ending = 0;
  CHECK(waitpid(child, &ending, 0) == child && WIFEXITED(ending));
  return WEXITSTATUS(ending);
}

int main(void) {
  sample wide = simulate(4000, 150), tall = simulate(200000, 4);
#ifdef __linux__
  /* These come first, while the heap has nothing to spare. */
  for (int estimator = 0; estimator < ESTIMATORS; estimator++) {
    CHECK(in_child(estimator, &wide, 0, NAN) == MILLS_ERROR_MEMORY);
    for (long room = 30000; room < 12000000; room += room / 3) {
      mills_status status = in_child(estimator, &wide, room, NAN);
      CHECK(status == MILLS_OK || status == MILLS_ERROR_MEMORY);
    }
    /* There is room for the fit, but not for a thread's stack. */
    CHECK(in_child(estimator, &tall, 900000, NAN) == MILLS_OK);
  }
#endif
  for (int estimator = 0; estimator < ESTIMATORS; estimator++) {
    double slope = 0;
    CHECK(estimate(estimator, &tall, &slope) == MILLS_OK);
    CHECK(in_child(estimator, &tall, UNLIMITED, slope) == MILLS_OK);
  }
  free((void *)wide.y.data);
  free((void *)tall.y.data);
  return EXIT_SUCCESS;
}
