/* Times a Tobit fit to the first tenth of a file from examples/mapped.c, and to all of it, in a
 * process that may not have 32 MB of heap. Usage: mapped FILE RUNS */
#include <sys/resource.h>

#include "large.h"

int main(int argc, char **argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: mapped FILE RUNS\n");
    return EXIT_FAILURE;
  }
  /* On Linux this bounds all private memory, the threads' stacks included, but no shared file. */
  const struct rlimit heap = {32000000, 32000000};
  require_file(setrlimit(RLIMIT_DATA, &heap) == 0, "setrlimit");

  size_t total = 0, runs = strtoul(argv[2], NULL, 10);
  const double *records = map_register(argv[1], &total);
  const size_t sizes[] = {total / 10, total};
  for (size_t k = 0; k < 2; k++) {
    double seconds = time_tobit(records, sizes[k], NULL, runs);
    printf("%zu rows: %.3f s, %.1f ns a row\n", sizes[k], seconds,
           1e9 * seconds / (double)sizes[k]);
  }
  return EXIT_SUCCESS;
}
