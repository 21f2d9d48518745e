/* Child processes that run short of memory. */
#ifndef TESTS_CHILD_H
#define TESTS_CHILD_H

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { UNLIMITED = -1, KILLED = -1 };

/* Lets the address space grow by this many bytes at most. Linux alone says how large it is. */
static inline void limit_growth(long bytes) {
#ifdef __linux__
  char line[128];
  FILE *file = fopen("/proc/self/statm", "r");
  CHECK(file != NULL && fgets(line, sizeof line, file) != NULL);
  fclose(file);
  struct rlimit limit;
  CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
  limit.rlim_cur = (rlim_t)(strtol(line, NULL, 10) * sysconf(_SC_PAGESIZE) + bytes);
  CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
#else
  (void)bytes;
#endif
}

/* Waits for a child, and gives its exit status or KILLED. */
static inline int ending_of(pid_t child) {
  int ending = 0;
  CHECK(child > 0 && waitpid(child, &ending, 0) == child);
  return WIFEXITED(ending) ? WEXITSTATUS(ending) : KILLED;
}

#endif
