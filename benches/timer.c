/* Times mills through its C interface. Usage: timer WORK FILE columns|rows EXCLUDED SECONDS */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "mills.h"

typedef struct problem {
  const char *work;
  mills_vector y, second, last;
  mills_matrix x, z, endogenous, instruments;
  double *out;
  mills_options *options;
  /* For work that follows a fit. */
  mills_fit *fit;
  mills_data *data, *profiles;
  mills_margins *margins;
} problem;

typedef struct result {
  mills_fit *fit;
  mills_table *table;
} result;

static void require(int condition, const char *message) {
  if (!condition) {
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
  }
}

static double *numbers(size_t count) {
  double *values = calloc(count + 1, sizeof *values);
  require(values != NULL, "out of memory");
  return values;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* A matrix with an array of its own, copied from consecutive columns. */
static mills_matrix stored(const double *columns, size_t rows, size_t cols, int by_rows) {
  double *values = numbers(rows * cols);
  size_t row_stride = by_rows ? cols : 1, col_stride = by_rows ? 1 : rows;
  for (size_t j = 0; j < cols; j++) {
    for (size_t i = 0; i < rows; i++) {
      values[i * row_stride + j * col_stride] = columns[j * rows + i];
    }
  }
  return (mills_matrix){values, rows, cols, (ptrdiff_t)row_stride, (ptrdiff_t)col_stride, NULL};
}

/* Does what is not timed. Margins treat every third column as the dummy that it is. */
static void prepare(problem *p) {
  p->options = mills_options_new();
  if (strcmp(p->work, "robust") == 0) {
    mills_options_set_vcov(p->options, MILLS_VCOV_ROBUST);
  } else if (strcmp(p->work, "cluster") == 0) {
    mills_options_set_clusters(p->options, &p->second);
  } else if (strcmp(p->work, "cox-strata") == 0) {
    mills_options_set_strata(p->options, &p->last);
  } else if (strcmp(p->work, "cox-entry") == 0) {
    mills_options_set_entry(p->options, &p->last);
  } else if (strstr("cox-residuals cox-test cox-curves", p->work)) {
    require(mills_cox(&p->y, &p->second, &p->z, NULL, &p->fit, NULL) == MILLS_OK, "no Cox fit");
    p->data = mills_data_new();
    p->profiles = mills_data_new();
    mills_data_set_time(p->data, &p->y);
    mills_data_set_event(p->data, &p->second);
    mills_data_set_x(p->data, &p->z);
    mills_matrix some = p->z;
    some.rows = 5;
    mills_data_set_x(p->profiles, &some);
    free(p->out);
    p->out = numbers(p->z.rows * p->z.cols);
  } else if (strcmp(p->work, "margins") == 0) {
    require(mills_probit(&p->y, &p->z, NULL, &p->fit, NULL) == MILLS_OK, "no probit");
    p->data = mills_data_new();
    p->margins = mills_margins_new();
    mills_data_set_y(p->data, &p->y);
    mills_data_set_x(p->data, &p->z);
    for (size_t j = 3; j <= p->z.cols; j += 3) {
      mills_margins_add_change(p->margins, mills_fit_name(p->fit, j), 0, 1);
    }
  }
}

static mills_status run(const problem *p, result *made, mills_error **error) {
#define WORK(name, call)                                                                           \
  if (strcmp(p->work, name) == 0) {                                                                \
    return call;                                                                                   \
  }
  const mills_vector *y = &p->y, *second = &p->second;
  const mills_matrix *x = &p->x, *z = &p->z;
  mills_fit **fit = &made->fit;
  WORK("cdf", mills_normal_cdf_array(y->data, y->len, p->out, NULL, error))
  WORK("logcdf", mills_normal_logcdf_array(y->data, y->len, p->out, NULL, error))
  WORK("quantile", mills_normal_quantile_array(y->data, y->len, p->out, NULL, error))
  WORK("ols", mills_ols(y, z, NULL, fit, error))
  WORK("logit", mills_logit(y, z, NULL, fit, error))
  WORK("probit", mills_probit(y, z, NULL, fit, error))
  WORK("robust", mills_probit(y, z, p->options, fit, error))
  WORK("cluster", mills_probit(y, z, p->options, fit, error))
  WORK("margins", mills_fit_margins(p->fit, p->data, NULL, p->margins, NULL, &made->table, error))
  WORK("tobit", mills_tobit(y, z, 0, INFINITY, NULL, fit, error))
  WORK("truncreg", mills_truncreg(y, z, 0, INFINITY, NULL, fit, error))
  WORK("firth", mills_firth(y, z, NULL, fit, error))
  WORK("mlogit", mills_mlogit(y, z, NULL, fit, error))
  WORK("ologit", mills_ologit(y, z, NULL, fit, error))
  WORK("oprobit", mills_oprobit(y, z, NULL, fit, error))
  WORK("poisson", mills_poisson(y, z, NULL, fit, error))
  WORK("intreg", mills_intreg(y, second, z, NULL, fit, error))
  WORK("iv", mills_iv(y, x, &p->endogenous, &p->instruments, NULL, fit, error))
  WORK("heckprobit", mills_heckprobit(y, x, second, z, NULL, fit, error))
  WORK("treatment", mills_treatment(y, x, second, z, MILLS_METHOD_ML, NULL, fit, error))
  WORK("treatment-twostep",
       mills_treatment(y, x, second, z, MILLS_METHOD_TWOSTEP, NULL, fit, error))
  WORK("treatment-iv", mills_treatment(y, x, second, z, MILLS_METHOD_IV, NULL, fit, error))
  WORK("switching", mills_switching(y, x, second, z, MILLS_METHOD_ML, NULL, fit, error))
  WORK("switching-twostep",
       mills_switching(y, x, second, z, MILLS_METHOD_TWOSTEP, NULL, fit, error))
  WORK("cox", mills_cox(y, second, z, NULL, fit, error))
  WORK("cox-untied", mills_cox(y, second, z, NULL, fit, error))
  WORK("cox-strata", mills_cox(y, second, z, p->options, fit, error))
  WORK("cox-entry", mills_cox(y, second, z, p->options, fit, error))
  WORK("cox-residuals", mills_fit_residuals(p->fit, p->data, MILLS_RESIDUAL_DFBETA, p->out,
                                            z->rows * z->cols, NULL, error))
  WORK("cox-test",
       mills_fit_ph_test(p->fit, p->data, MILLS_TRANSFORM_KM, NULL, &made->table, error))
  WORK("cox-curves", mills_fit_curves(p->fit, p->data, p->profiles, NULL, &made->table, error))
  WORK("weibull", mills_aft(y, second, z, MILLS_DISTRIBUTION_WEIBULL, NULL, fit, error))
  WORK("twostep", mills_heckman(y, x, second, z, MILLS_METHOD_TWOSTEP, NULL, fit, error))
  WORK("heckman", mills_heckman(y, x, second, z, MILLS_METHOD_ML, NULL, fit, error))
  return MILLS_ERROR_ARGUMENT;
}

static void print_line(const double *values, size_t count) {
  printf(">");
  for (size_t k = 0; k < count; k++) {
    printf(" %.17g", values[k]);
  }
  printf("\n");
}

int main(int argc, char **argv) {
  require(argc == 6, "usage: timer WORK FILE columns|rows EXCLUDED SECONDS");
  FILE *file = fopen(argv[2], "rb");
  int32_t shape[2];
  require(file && fseek(file, 19, SEEK_SET) == 0 && fread(shape, 4, 2, file) == 2, "no matrix");
  size_t rows = (size_t)shape[0], cols = (size_t)shape[1];
  double *data = numbers(rows * cols);
  require(fread(data, sizeof *data, rows * cols, file) == rows * cols, "a short matrix");
  fclose(file);

  problem p = {.work = argv[1], .y = {data, rows, 1}, .out = numbers(rows)};
  if (strncmp(p.work, "cox", 3) == 0 || strcmp(p.work, "weibull") == 0) {
    p.last = (mills_vector){data + --cols * rows, rows, 1};
  }
  if (cols > 2) {
    int by_rows = strcmp(argv[3], "rows") == 0;
    p.second = (mills_vector){data + rows, rows, 1};
    p.x = stored(data + 2 * rows, rows, cols - 2 - strtoul(argv[4], NULL, 10), by_rows);
    p.z = stored(data + 2 * rows, rows, cols - 2, by_rows);
    p.endogenous = stored(data + rows, rows, 1, by_rows);
    p.instruments = stored(data + (2 + p.x.cols) * rows, rows, p.z.cols - p.x.cols, by_rows);
  }

  prepare(&p);

  result made = {NULL, NULL};
  double best = INFINITY, deadline = now() + strtod(argv[5], NULL);
  for (int runs = 0; runs < 3 || now() < deadline; runs++) {
    mills_error *error = NULL;
    double start = now();
    mills_fit_free(made.fit);
    mills_table_free(made.table);
    mills_status status = run(&p, &made, &error);
    best = fmin(best, now() - start);
    require(status == MILLS_OK, mills_error_message(error));
  }
  const mills_fit *fit = made.fit;
  print_line(&best, 1);
  print_line(fit ? mills_fit_coef(fit) : p.out, fit ? mills_fit_len(fit) : 1000);
  print_line(fit ? mills_fit_se(fit) : p.out, fit ? mills_fit_len(fit) : 1000);
  return EXIT_SUCCESS;
}
