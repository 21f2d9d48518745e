/* What a paper reports of who works in Mroz's data: two fits side by side, marginal effects, a
 * test, and a prediction from a saved fit. Usage: paper tests/data/mroz.csv */
#include "csv.h"

static mills_error *error;

static void check(mills_status status) { require(status == MILLS_OK, mills_error_message(error)); }

static void print(mills_table *table) {
  printf("%s\n", mills_table_text(table));
  mills_table_free(table);
}

int main(int argc, char **argv) {
  require(argc == 2, "usage: paper FILE");
  static csv file;
  csv_read(&file, argv[1]);
  const char *names[] = {"educ", "exper", "expersq", "age", "kidslt6", "city"};
  static double storage[6][MAX_ROWS];
  mills_vector works = csv_vector(&file, "lfp");
  mills_matrix x = csv_matrix(&file, names, 6, storage);

  mills_options *options = mills_options_new();
  mills_options_set_vcov(options, MILLS_VCOV_ROBUST);
  mills_fit *logit = NULL, *probit = NULL;
  check(mills_logit(&works, &x, options, &logit, &error));
  check(mills_probit(&works, &x, options, &probit, &error));
  mills_options_free(options);

  mills_bytes *bytes = NULL;
  const mills_fit *fits[] = {logit, probit};
  check(mills_regression_table(fits, 2, NULL, MILLS_FORMAT_TEXT, &bytes, &error));
  printf("%s\n", mills_bytes_data(bytes));
  mills_bytes_free(bytes);

  /* Experience and its square are one variable, and living in a city is a change from 0 to 1. */
  mills_data *data = mills_data_new();
  mills_data_set_x(data, &x);
  mills_margins *margins = mills_margins_new();
  mills_margins_add_power(margins, "expersq", "exper", 2, 1);
  mills_margins_add_change(margins, "city", 0, 1);
  mills_table *table = NULL;
  check(mills_fit_margins(probit, data, "probability", margins, NULL, &table, &error));
  print(table);
  mills_margins_free(margins);

  /* Does experience matter at all? The matrix names the two parameters that it restricts. */
  mills_matrix restrictions = {(double[]){1, 0, 0, 1}, 2, 2, 2, 1, names + 1};
  check(mills_fit_wald_test(probit, &restrictions, NULL, &table, &error));
  print(table);

  mills_fit *loaded = NULL;
  check(mills_fit_save(probit, &bytes, &error));
  check(mills_fit_load(mills_bytes_data(bytes), mills_bytes_len(bytes), &loaded, &error));
  mills_matrix woman = {(double[]){12, 10, 100, 40, 1, 0}, 1, 6, 6, 1, names};
  double probability = 0, se = 0;
  mills_data_set_x(data, &woman);
  check(mills_fit_predict(loaded, data, "probability", &probability, &se, 1, NULL, &error));
  printf("A woman of 40 with a young child works with probability %.3f (%.3f).\n", probability, se);

  mills_bytes_free(bytes);
  mills_data_free(data);
  mills_fit_free(loaded);
  mills_fit_free(probit);
  mills_fit_free(logit);
  return EXIT_SUCCESS;
}
