/* Fits a Tobit model to a file that need not fit in memory. Usage: mapped FILE [ROWS]
 * With ROWS, it first simulates a new file of that many. */
#include "register.h"

int main(int argc, char **argv) {
  if (argc < 2 || argc > 3) {
    fprintf(stderr, "usage: mapped FILE [ROWS]\n");
    return EXIT_FAILURE;
  }
  if (argc == 3) {
    write_register(argv[1], strtoul(argv[2], NULL, 10));
  }
  size_t rows = 0;
  const double *records = map_register(argv[1], &rows);

  /* The views step over the records, so nothing is copied. */
  mills_vector y = {records, rows, RECORD};
  mills_matrix x = {records + 1, rows, REGRESSORS, RECORD, 1, NULL};
  require(mills_tobit(&y, &x, 0, INFINITY, NULL, &fit, &error));
  printf("%s", mills_fit_summary(fit));
  mills_fit_free(fit);
  return EXIT_SUCCESS;
}
