/* Married women's hours and wages in 1975 (Mroz 1987). Usage: mroz tests/data/mroz.csv */
#include "csv.h"

static mills_fit *fit;
static mills_error *error;

/* Prints the fit that a call has just made, or stops with the call's message. */
static void show(const char *heading, mills_status status) {
  require(status == MILLS_OK, mills_error_message(error));
  printf("== %s ==\n\n%s\n", heading, mills_fit_summary(fit));
  mills_fit_free(fit);
}

int main(int argc, char **argv) {
  require(argc == 2, "usage: mroz FILE");
  static csv data;
  csv_read(&data, argv[1]);
  mills_vector hours = csv_vector(&data, "hours");
  mills_vector works = csv_vector(&data, "lfp");
  mills_vector log_wage = csv_vector(&data, "lwage"); /* NaN for those who do not work */

  const char *names[] = {"nwifeinc", "educ", "exper", "expersq", "age", "kidslt6", "kidsge6"};
  static double storage[7][MAX_ROWS];
  mills_matrix z = csv_matrix(&data, names, 7, storage);
  /* Wages depend on education and experience alone: a view of three of the same columns. */
  mills_matrix x = {storage[1], z.rows, 3, z.row_stride, z.col_stride, names + 1};

  show("Hours, ignoring the zeros", mills_ols(&hours, &z, NULL, &fit, &error));
  show("Hours, censored at zero", mills_tobit(&hours, &z, 0, INFINITY, NULL, &fit, &error));
  show("Log wages of those who work", mills_ols(&log_wage, &x, NULL, &fit, &error));
  show("Log wages, corrected for selection by two steps",
       mills_heckman(&log_wage, &x, &works, &z, MILLS_METHOD_TWOSTEP, NULL, &fit, &error));
  show("Log wages, corrected for selection by maximum likelihood",
       mills_heckman(&log_wage, &x, &works, &z, MILLS_METHOD_ML, NULL, &fit, &error));
  return EXIT_SUCCESS;
}
