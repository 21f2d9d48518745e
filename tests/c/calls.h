/* Every call that reads rows, by number, so that a test of the host covers them all. */
#ifndef TESTS_CALLS_H
#define TESTS_CALLS_H

#include "check.h"

/* A sample, and what the calls after a fit need. Only `out` is written during a call. */
typedef struct scene {
  sample data;
  const mills_vector *entry;
  double *out;
  mills_fit *line, *choice, *hazards;
  mills_path *path;
  mills_data *regression, *binary, *spells, *profiles;
} scene;

/* What a call made. */
typedef struct made {
  const char *name;
  mills_fit *fit;
  mills_path *path;
  mills_roc *roc;
  mills_table *table;
  mills_bytes *bytes;
} made;

/* Calls below ENGINE_FITS keep nothing for each row. */
enum { ENGINE_FITS = 22, VALIDATED_PATH = 30, CALLS = 52 };

static inline int32_t squares(void *user, const double *theta, size_t len, double *loglik,
                              double *scores, size_t rows) {
  const mills_vector *y = user;
  for (size_t i = 0; i < rows; i++) {
    double gap = y->data[(ptrdiff_t)i * y->stride] - theta[0];
    loglik[i] = -gap * gap / 2;
    if (scores != NULL) {
      scores[i * len] = gap;
    }
  }
  return 0;
}

static inline mills_options *on_one_thread(void) {
  mills_options *options = mills_options_new();
  mills_options_set_threads(options, 1);
  return options;
}

static inline mills_options *clustered(mills_options *options, const mills_vector *labels) {
  mills_options_set_clusters(options, labels);
  return options;
}

static inline mills_options *timed(mills_options *options, const scene *s) {
  mills_options_set_entry(options, s->entry);
  return options;
}

static inline mills_options *serial(mills_options *options) {
  mills_options_set_lags(options, 20);
  return options;
}

static inline mills_options *short_path(mills_options *options, size_t folds) {
  mills_options_set_lambda_count(options, 5);
  mills_options_set_lambda_ratio(options, 0.1);
  mills_options_set_random_folds(options, folds, 1);
  return options;
}

static inline mills_options *smooth(mills_options *options) {
  mills_options_set_baseline(options, MILLS_BASELINE_WEIBULL);
  return options;
}

static inline mills_status attempt(int call, const scene *s, mills_options *o, made *m) {
#define CALL(expression)                                                                           \
  if (call-- == 0) {                                                                               \
    m->name = #expression;                                                                         \
    return expression;                                                                             \
  }
  const mills_vector *y = &s->data.y, *up = &s->data.positive, *in = &s->data.selected;
  const mills_vector *time = &s->data.time;
  const mills_matrix *x = &s->data.x, *z = &s->data.z;
  const size_t rows = z->rows, cells = rows * mills_fit_len(s->hazards);
  const mills_matrix chosen = {in->data, rows, 1, z->row_stride, 1, NULL};
  const mills_matrix excluded = {z->data + x->cols, rows, 1, z->row_stride, 1, NULL};
  const mills_vector score = {z->data, rows, z->row_stride}, few = {(const double[]){0.3}, 1, 1};
  const mills_vector far = {(const double[]){9}, 1, 1};
  const mills_likelihood own = {squares, (void *)y, rows, 1, NULL};
  mills_fit **fit = &m->fit;
  mills_table **table = &m->table;

  CALL(mills_ols(y, x, o, fit, NULL))
  CALL(mills_logit(up, x, o, fit, NULL))
  CALL(mills_probit(up, x, o, fit, NULL))
  CALL(mills_tobit(y, x, 0, INFINITY, o, fit, NULL))
  CALL(mills_truncreg(y, x, 0, INFINITY, o, fit, NULL))
  CALL(mills_firth(up, x, o, fit, NULL))
  CALL(mills_mlogit(up, x, o, fit, NULL))
  CALL(mills_ologit(up, x, o, fit, NULL))
  CALL(mills_oprobit(up, x, o, fit, NULL))
  CALL(mills_poisson(up, x, o, fit, NULL))
  CALL(mills_intreg(y, y, x, o, fit, NULL))
  CALL(mills_iv(y, x, &chosen, &excluded, o, fit, NULL))
  CALL(mills_heckprobit(up, x, in, z, o, fit, NULL))
  CALL(mills_heckman(y, x, in, z, MILLS_METHOD_ML, o, fit, NULL))
  CALL(mills_heckman(y, x, in, z, MILLS_METHOD_TWOSTEP, o, fit, NULL))
  CALL(mills_switching(y, x, in, z, MILLS_METHOD_ML, o, fit, NULL))
  CALL(mills_switching(y, x, in, z, MILLS_METHOD_TWOSTEP, o, fit, NULL))
  CALL(mills_treatment(y, x, in, z, MILLS_METHOD_ML, o, fit, NULL))
  CALL(mills_treatment(y, x, in, z, MILLS_METHOD_TWOSTEP, o, fit, NULL))
  CALL(mills_treatment(y, x, in, z, MILLS_METHOD_IV, o, fit, NULL))
  CALL(mills_aft(time, in, x, MILLS_DISTRIBUTION_WEIBULL, timed(o, s), fit, NULL))
  CALL(mills_normal_fit(y, o, fit, NULL))

  CALL(mills_cox(time, in, x, timed(o, s), fit, NULL))
  CALL(mills_probit(up, x, clustered(o, time), fit, NULL))
  CALL(mills_cox(time, in, x, clustered(timed(o, s), time), fit, NULL))
  CALL(mills_ols(y, x, serial(o), fit, NULL))
  CALL(mills_mle(&own, &few, o, fit, NULL))
  CALL(mills_heckman_profile(y, x, in, z, &few, o, table, NULL))
  CALL(mills_elastic_net(y, x, MILLS_FAMILY_GAUSSIAN, 1, o, &m->path, NULL))
  CALL(mills_elastic_net(up, x, MILLS_FAMILY_MULTINOMIAL, 1, short_path(o, 0), &m->path, NULL))
  CALL(mills_elastic_net(up, x, MILLS_FAMILY_BINOMIAL, 1, short_path(o, 3), &m->path, NULL))
  CALL(mills_elastic_net_cox(time, in, x, 1, short_path(timed(o, s), 3), &m->path, NULL))
  CALL(mills_roc_curve(up, &score, o, &m->roc, NULL))
  CALL(mills_roc_test(up, &score, time, o, table, NULL))
  CALL(mills_kaplan_meier(time, in, up, timed(o, s), table, NULL))
  CALL(mills_kaplan_meier_quantiles(time, in, up, 0.5, timed(o, s), table, NULL))
  CALL(mills_logrank(time, in, up, timed(o, s), table, NULL))
  CALL(mills_truncated_mean_array(y, time, in, &far, rows, s->out, o, NULL))

  CALL(mills_fit_predict(s->choice, s->binary, NULL, s->out, s->out + rows, rows, o, NULL))
  CALL(mills_fit_residuals(s->choice, s->binary, MILLS_RESIDUAL_RESPONSE, s->out, rows, o, NULL))
  CALL(mills_fit_scores(s->choice, s->binary, s->out, cells + rows, o, NULL))
  CALL(mills_fit_margins(s->choice, s->binary, NULL, NULL, o, table, NULL))
  CALL(mills_fit_diagnostics(s->line, s->regression, o, table, NULL))
  CALL(mills_fit_residuals(s->hazards, s->spells, MILLS_RESIDUAL_DFBETA, s->out, cells, o, NULL))
  CALL(mills_fit_ph_test(s->hazards, s->spells, MILLS_TRANSFORM_KM, o, table, NULL))
  CALL(mills_fit_schoenfeld_svg(s->hazards, s->spells, 0, MILLS_TRANSFORM_KM, o, &m->bytes, NULL))
  CALL(mills_fit_concordance(s->hazards, s->spells, o, table, NULL))
  CALL(mills_fit_curves(s->hazards, s->spells, s->profiles, o, table, NULL))
  CALL(mills_fit_quantiles(s->hazards, s->spells, s->profiles, 0.5, o, table, NULL))
  CALL(mills_fit_baseline(s->hazards, s->spells, NULL, o, table, NULL))
  CALL(mills_fit_baseline_parameters(s->hazards, s->spells, NULL, smooth(o), table, NULL))
  CALL(mills_path_predict(s->path, s->binary, 0.5, NULL, s->out, rows, o, NULL))
#undef CALL
  CHECK(!"the number of a call is below CALLS");
  return MILLS_ERROR_ARGUMENT;
}

static inline void discard(made *m) {
  mills_fit_free(m->fit);
  mills_path_free(m->path);
  mills_roc_free(m->roc);
  mills_table_free(m->table);
  mills_bytes_free(m->bytes);
}

typedef struct outcome {
  const char *name;
  mills_status status;
  /* One of the call's numbers, which all the rows bear on. */
  double digest;
} outcome;

/* Makes a call with `options`, and frees those and its result. */
static inline outcome perform(int call, const scene *s, mills_options *options) {
  made m = {NULL, NULL, NULL, NULL, NULL, NULL};
  mills_status status = attempt(call, s, options, &m);
  CHECK(status == MILLS_OK || !(m.fit || m.path || m.roc || m.table || m.bytes));
  size_t cells = mills_table_rows(m.table) * mills_table_cols(m.table);
  double digest = m.fit     ? mills_fit_se(m.fit)[mills_fit_len(m.fit) > 1]
                  : m.path  ? mills_path_lambdas(m.path)[mills_path_len(m.path) - 1]
                  : m.roc   ? mills_roc_auc_se(m.roc)
                  : m.bytes ? (double)mills_bytes_len(m.bytes)
                  : m.table ? 0
                  : s->out  ? s->out[s->data.y.len - 1]
                            : NAN;
  for (size_t k = 0; k < cells; k++) {
    double value = mills_table_values(m.table)[k];
    digest += isfinite(value) ? value : 0;
  }
  discard(&m);
  mills_options_free(options);
  return (outcome){m.name, status, digest};
}

/* Ends the test unless `holds`, and says which call it was. */
#define CHECK_CALL(result, holds) check(holds, (result).name, __FILE__, __LINE__)

static inline mills_data *rows_of(const mills_vector *y, const mills_matrix *x) {
  mills_data *rows = mills_data_new();
  mills_data_set_y(rows, y);
  mills_data_set_x(rows, x);
  return rows;
}

static inline double *buffer_for(const sample *data) {
  double *out = calloc(data->z.rows * (data->z.cols + 1), sizeof *out);
  CHECK(out != NULL);
  return out;
}

/* The scene takes the sample over. `entry` may be NULL. */
static inline scene stage_on(sample given, const mills_vector *entry) {
  scene s = {.data = given, .entry = entry};
  const sample *data = &s.data;
  mills_matrix two = data->x;
  two.rows = 2;
  s.out = buffer_for(data);
  s.regression = rows_of(&data->y, &data->x);
  s.binary = rows_of(&data->positive, &data->x);
  s.spells = rows_of(&data->time, &data->x);
  s.profiles = rows_of(NULL, &two);
  mills_data_set_event(s.spells, &data->selected);
  mills_data_set_entry(s.spells, entry);
  mills_options *options = on_one_thread();
  CHECK(!mills_ols(&data->y, &data->x, options, &s.line, NULL));
  CHECK(!mills_probit(&data->positive, &data->x, options, &s.choice, NULL));
  mills_options_set_lambdas(options, &(mills_vector){(const double[]){0.5}, 1, 1});
  CHECK(!mills_elastic_net(&data->y, &data->x, MILLS_FAMILY_GAUSSIAN, 1, options, &s.path, NULL));
  mills_options_free(options);
  options = timed(on_one_thread(), &s);
  CHECK(!mills_cox(&data->time, &data->selected, &data->x, options, &s.hazards, NULL));
  mills_options_free(options);
  return s;
}

static inline scene stage(size_t rows, size_t cols) { return stage_on(simulate(rows, cols), NULL); }

static inline void strike(scene *s) {
  mills_fit_free(s->line);
  mills_fit_free(s->choice);
  mills_fit_free(s->hazards);
  mills_path_free(s->path);
  mills_data_free(s->regression);
  mills_data_free(s->binary);
  mills_data_free(s->spells);
  mills_data_free(s->profiles);
  free(s->out);
  free((void *)s->data.y.data);
}

#endif
