/* The header and the shared library agree: structures, handles, strings and callbacks. */
#include <string.h>

#include "check.h"

static int32_t cancel_third(void *user, const mills_progress *progress) {
  CHECK(progress->fraction == 0 && progress->passes == *(size_t *)user);
  return ++*(size_t *)user == 3;
}

/* Waiting times with the rate theta[0]. */
static int32_t exponential(void *user, const double *theta, size_t len, double *loglik,
                           double *scores, size_t rows) {
  CHECK(len == 1);
  for (size_t i = 0; i < rows; i++) {
    double time = ((const double *)user)[i];
    loglik[i] = log(theta[0]) - theta[0] * time;
    if (scores != NULL) {
      scores[i] = 1 / theta[0] - time;
    }
  }
  return 0;
}

static void own_likelihood(int32_t has_scores) {
  double times[] = {1, 2, 3, 10}, first = 5;
  const char *names[] = {"rate"};
  mills_likelihood likelihood = {exponential, times, 4, has_scores, names};
  mills_fit *fit = NULL;
  CHECK(mills_mle(&likelihood, &(mills_vector){&first, 1, 1}, NULL, &fit, NULL) == MILLS_OK);
  CHECK(fabs(mills_fit_coef(fit)[0] - 0.25) < 1e-9 && fabs(mills_fit_se(fit)[0] - 0.125) < 1e-8);
  CHECK(strcmp(mills_fit_name(fit, 0), "rate") == 0);
  mills_fit_free(fit);
}

int main(void) {
  own_likelihood(0);
  own_likelihood(1);
  CHECK(mills_check_abi(MILLS_ABI_MAJOR, MILLS_ABI_MINOR, NULL) == MILLS_OK);
  CHECK(mills_check_abi(MILLS_ABI_MAJOR, MILLS_ABI_MINOR + 1, NULL) == MILLS_ERROR_ARGUMENT);
  CHECK(mills_check_abi(MILLS_ABI_MAJOR - 1, 0, NULL) == MILLS_ERROR_ARGUMENT);
  const double rows[8][2] = {{0, 1}, {0, 2}, {1, 3}, {0, 4}, {3, 5}, {2, 6}, {5, 7}, {4, 8}};
  const char *names[] = {"dose"};
  mills_vector y = {&rows[0][0], 8, 2};
  mills_matrix x = {&rows[0][1], 8, 1, 2, 1, names};
  mills_fit *fit = NULL;
  mills_error *error = NULL;
  mills_table *table = NULL;

  CHECK(mills_tobit(&y, &x, 0, INFINITY, NULL, &fit, &error) == MILLS_OK && error == NULL);
  CHECK(mills_fit_len(fit) == 3 && mills_fit_nobs(fit) == 8 && mills_fit_converged(fit));
  CHECK(fabs(mills_fit_coef(fit)[1] - 0.968996) < 1e-6);
  CHECK(fabs(sqrt(mills_fit_vcov(fit)[4]) - 0.233721) < 1e-6);
  CHECK(mills_fit_statistic(fit, "left_censored") == 3 && mills_fit_note_count(fit) == 0);
  CHECK(strstr(mills_fit_summary(fit), "3 left-censored") != NULL);
  mills_fit *narrow = NULL;
  CHECK(mills_fit_at_level(fit, 90, &narrow, NULL) == MILLS_ERROR_ARGUMENT);
  CHECK(mills_fit_at_level(fit, 0.9, &narrow, NULL) == MILLS_OK);
  CHECK(strcmp(mills_fit_model(narrow), "tobit") == 0 && mills_fit_df(narrow) == INFINITY);
  CHECK(mills_fit_coefficients(narrow, &table, &error) == MILLS_OK);
  CHECK(mills_fit_level(narrow) == 0.9 && mills_fit_level(fit) == 0.95);
  mills_fit_free(narrow);
  mills_fit_free(fit);
  CHECK(fabs(mills_table_get(table, "dose", "upper") - (0.968996 + 1.644854 * 0.233721)) < 1e-5);
  CHECK(!mills_table_is_numbered(table) && !mills_table_has_picture(table));

  /* A table outlives its fit. */
  CHECK(mills_table_rows(table) == 3 && mills_table_cols(table) == 6);
  CHECK(strcmp(mills_table_row_name(table, 1), "dose") == 0);
  CHECK(strcmp(mills_table_col_name(table, 1), "se") == 0);
  CHECK(fabs(mills_table_get(table, "sigma", "estimate") - 1.098993) < 1e-6);
  mills_table_free(table);

  CHECK(mills_probit(&y, &x, NULL, &fit, &error) == MILLS_ERROR_DATA && fit == NULL);
  CHECK(strstr(mills_error_message(error), "probit: `y` is 3 in row 5") != NULL);
  mills_error_free(error);

  size_t calls = 0;
  mills_options *options = mills_options_new();
  CHECK(mills_options_set_progress(options, cancel_third, &calls) == MILLS_OK);
  CHECK(mills_tobit(&y, &x, 0, INFINITY, options, &fit, NULL) == MILLS_ERROR_CANCELLED);
  CHECK(calls == 3 && fit == NULL);
  mills_options_free(options);

  CHECK(fabs(mills_normal_logcdf(-40) + 804.6084420137538) < 1e-12);
  CHECK(fabs(mills_inverse_mills(-40) - 40.02496884720726) < 1e-13);
  CHECK(fabs(mills_bivariate_cdf(0, 0, 0.5) - 1.0 / 3) < 1e-14);
  CHECK(fabs(mills_bivariate_logcdf(-40, -40, 0) + 2 * 804.6084420137538) < 1e-10);
  CHECK(mills_version()[0] != '\0');
  mills_fit_free(NULL);
  mills_table_free(NULL);
  mills_error_free(NULL);
  mills_options_free(NULL);
  return EXIT_SUCCESS;
}
