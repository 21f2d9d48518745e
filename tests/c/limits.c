/* A problem beyond a stated limit is refused before it takes memory or reads its rows. A stride of
 * zero makes a view of any size out of one number. */
#include <string.h>

#include "calls.h"
#include "child.h"

static mills_error *error;
static made m;

static void refused(mills_status status, mills_status wanted, const char *limit) {
  const char *message = mills_error_message(error);
  check(status == wanted && strstr(message, limit) != NULL, message, limit, status);
  mills_error_free(error);
}

#define TOO_LARGE(call, limit) refused(call, MILLS_ERROR_TOO_LARGE, limit)

static const double one = 1;

static mills_vector of_len(size_t len) { return (mills_vector){&one, len, 0}; }

static mills_matrix of_shape(size_t rows, size_t cols) {
  return (mills_matrix){&one, rows, cols, 0, 0, NULL};
}

static void sizes(void) {
  const size_t most = (size_t)1 << 40, sorted = (size_t)1 << 31;
  mills_vector y = of_len(most), endless = of_len(most + 1), long_y = of_len(sorted);
  mills_matrix wide = of_shape(most, 4097), both = of_shape(most, 2049);
  mills_matrix tall = of_shape(most + 1, 1), widest = of_shape(most, (1 << 24) + 1);
  mills_matrix long_x = of_shape(sorted, 1);
  TOO_LARGE(mills_tobit(&y, &wide, 0, 1, NULL, &m.fit, &error), "4096");
  TOO_LARGE(mills_heckman(&y, &both, &y, &both, MILLS_METHOD_ML, NULL, &m.fit, &error), "4096");
  TOO_LARGE(mills_ols(&endless, &tall, NULL, &m.fit, &error), "rows");
  TOO_LARGE(mills_elastic_net(&y, &widest, 0, 1, NULL, &m.path, &error), "16777216");
  TOO_LARGE(mills_cox(&long_y, &long_y, &long_x, NULL, &m.fit, &error), "rows");
  TOO_LARGE(mills_kaplan_meier(&long_y, &long_y, NULL, NULL, &m.table, &error), "rows");
  TOO_LARGE(mills_fit_load("{}", ((size_t)1 << 30) + 1, &m.fit, &error), "1073741824");
  TOO_LARGE(mills_path_load("{}", ((size_t)1 << 30) + 1, &m.path, &error), "1073741824");
}

static void counts(const scene *s) {
  const sample *d = &s->data;
  const mills_vector many = of_len((size_t)1 << 40), start = of_len(501);
  const mills_likelihood own = {squares, (void *)&d->y, d->y.len, 0, NULL};
  const mills_matrix weights = of_shape((size_t)1 << 40, mills_fit_len(s->line));
  TOO_LARGE(mills_mle(&own, &start, NULL, &m.fit, &error), "500");
  TOO_LARGE(mills_fit_combine(s->line, &weights, NULL, &m.table, &error), "10000");
  TOO_LARGE(mills_heckman_profile(&d->y, &d->x, &d->selected, &d->z, &many, NULL, &m.table, &error),
            "10000");
  TOO_LARGE(mills_logrank(&d->time, &d->selected, &d->y, NULL, &m.table, &error), "256");
  refused(mills_mlogit(&d->y, &d->x, NULL, &m.fit, &error), MILLS_ERROR_DATA, "256");
  for (int which = 0; which < 4; which++) {
    mills_options *options = mills_options_new();
    CHECK(MILLS_OK == (which == 0   ? mills_options_set_lambdas(options, &many)
                       : which == 1 ? mills_options_set_lambda_count(options, SIZE_MAX)
                       : which == 2 ? mills_options_set_random_folds(options, SIZE_MAX, 1)
                                    : mills_options_set_folds(options, &d->y)));
    TOO_LARGE(mills_elastic_net(&d->y, &d->x, 0, 1, options, &m.path, &error), "10000");
    mills_options_free(options);
  }
  mills_options *options = mills_options_new();
  mills_options_set_horizons(options, &many);
  TOO_LARGE(mills_kaplan_meier(&d->time, &d->selected, NULL, options, &m.table, &error), "limit");
  mills_options_free(options);
}

int main(void) {
  scene s = stage(20000, 3);
  limit_growth(32 << 20);
  alarm(60);
  sizes();
  counts(&s);
  strike(&s);
  return EXIT_SUCCESS;
}
