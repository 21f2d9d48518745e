/* What the plugin costs beyond the library. Usage: bench PLUGIN

   For each command on 1,000,000 rows and 20 regressors, it times the plugin's three steps, the same
   fit through the C interface, and a bare loop that makes the data callbacks and keeps nothing. The
   host holds the data by observation, as Stata does; the C fit gets them by column. */
#include "stata.h"

#include <math.h>
#include <mills.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ROWS = 1000000, COLS = 20, REPEATS = 11, TEXT = 1024 };

/* The variables after the regressors. The first of them is the 21st regressor of selection. */
enum { EXCLUDED = COLS, LATENT, BINARY, CENSORED, SEEN, CLASS, TIME, ENTRY, TOUSE, WIDTH };
static const char *const NAMES[] = {"w",     "latent", "_d",  "censored", "seen",
                                    "class", "_t",     "_t0", "touse"};

#define X "x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20"
static const char *const MODELS[][2] = {
    {"regress", "y(latent)"},
    {"probit", "y(_d)"},
    {"logit", "y(_d)"},
    {"tobit", "y(censored) ll(0)"},
    {"heckman", "y(seen) equation(select) indicator(_d) z(" X " w)"},
    {"mlogit", "y(class)"},
    {"truncreg", "y(latent) ll(-1)"},
    {"stcox", ""},
};

static double *columns;

static double uniform(void) {
  static uint64_t state = 1;
  state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return ((double)(state >> 11) + 0.5) / 9007199254740992.0;
}

static double normal(void) { return mills_normal_quantile(uniform()); }

static void simulate(void) {
  double *records = allocate((size_t)ROWS * WIDTH, sizeof(double));
  columns = allocate((size_t)ROWS * WIDTH, sizeof(double));
  for (size_t i = 0; i < ROWS; i++) {
    double *row = records + i * WIDTH, index = 0, error = normal();
    for (size_t j = 0; j <= EXCLUDED; j++) {
      row[j] = normal();
      index += j < COLS ? (j % 2 ? 0.2 : -0.2) * row[j] : 0;
    }
    row[LATENT] = index + error;
    row[BINARY] = 0.5 * index + row[EXCLUDED] + 0.6 * error + 0.8 * normal() > 0;
    row[CENSORED] = fmax(row[LATENT], 0);
    row[SEEN] = row[BINARY] != 0 ? row[LATENT] : missing_value(0);
    row[CLASS] = (row[LATENT] > -0.5) + (row[LATENT] > 0.5);
    row[TIME] = -log(uniform()) * exp(-index);
    row[TOUSE] = 1;
    for (size_t j = 0; j < WIDTH; j++) {
      columns[j * ROWS + i] = row[j] < missing_value(0) ? row[j] : NAN;
    }
  }
  for (int j = 0; j < WIDTH; j++) {
    char name[16];
    snprintf(name, sizeof name, "x%d", j + 1);
    variable *own = find_variable(j < COLS ? name : NAMES[j - COLS], 1);
    *own = (variable){own->name, DOUBLE, j == TOUSE, records + j, WIDTH, NULL};
  }
  stata = (session){.observations = ROWS, .first = 1, .last = ROWS};
  stata.condition = find_variable("touse", 0);
  const char *const matrices[] = {"_b", "_V", "_values", "_table"};
  for (size_t k = 0; k < 4; k++) {
    matrix *own = find_matrix(matrices[k], 1);
    *own = (matrix){own->name, 64, 64, allocate((size_t)64 * 64, sizeof(double))};
    set_macro(matrices[k], matrices[k]);
  }
}

static void step(const char *varlist, const char *name) {
  char variables[TEXT], words[TEXT];
  snprintf(variables, TEXT, "%s", varlist);
  snprintf(words, TEXT, "%s %s", mills_version(), name);
  if (call_plugin(variables, words) != 0) {
    violation("the plugin failed", stata.errors);
  }
}

/* A truncated regression takes rows out of the sample. */
static void restore_sample(void) {
  variable *touse = find_variable("touse", 0);
  for (size_t i = 0; i < ROWS; i++) {
    touse->numbers[i * WIDTH] = 1;
  }
}

static void through_plugin(size_t model) {
  char request[TEXT];
  snprintf(request, TEXT, "task(estimate) sample(touse) model(command(%s) x(" X ") %s)",
           MODELS[model][0], MODELS[model][1]);
  set_macro("_request", request);
  step("", "plan");
  step(get_macro("_sources"), "size");
  step(get_macro("_sources"), "run");
}

/* Reads the variables of the last plan, but for the one that marks the sample. */
static void bare_loop(size_t model) {
  char variables[TEXT];
  snprintf(variables, TEXT, "%s", get_macro("_sources"));
  char *last = strstr(variables, " touse");
  if (!last) {
    violation("no plan", MODELS[model][0]);
    return;
  }
  *last = '\0';
  read_everything(variables);
}

static void through_c(size_t model) {
  mills_vector v[WIDTH];
  for (size_t j = 0; j < WIDTH; j++) {
    v[j] = (mills_vector){columns + j * ROWS, ROWS, 1};
  }
  const mills_matrix x = {columns, ROWS, COLS, 1, ROWS, NULL};
  const mills_matrix z = {columns, ROWS, COLS + 1, 1, ROWS, NULL};
  mills_options *breslow = mills_options_new();
  mills_options_set_ties(breslow, MILLS_TIES_BRESLOW);
  mills_fit *fit = NULL;
  mills_status status =
      model == 0   ? mills_ols(&v[LATENT], &x, NULL, &fit, NULL)
      : model == 1 ? mills_probit(&v[BINARY], &x, NULL, &fit, NULL)
      : model == 2 ? mills_logit(&v[BINARY], &x, NULL, &fit, NULL)
      : model == 3 ? mills_tobit(&v[CENSORED], &x, 0, INFINITY, NULL, &fit, NULL)
      : model == 4 ? mills_heckman(&v[SEEN], &x, &v[BINARY], &z, MILLS_METHOD_ML, NULL, &fit, NULL)
      : model == 5 ? mills_mlogit(&v[CLASS], &x, NULL, &fit, NULL)
      : model == 6 ? mills_truncreg(&v[LATENT], &x, -1, INFINITY, NULL, &fit, NULL)
                   : mills_cox(&v[TIME], &v[BINARY], &x, breslow, &fit, NULL);
  if (status != MILLS_OK) {
    violation("the library failed", MODELS[model][0]);
  }
  mills_fit_free(fit);
  mills_options_free(breslow);
}

static double milliseconds(void (*work)(size_t), size_t model) {
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  work(model);
  clock_gettime(CLOCK_MONOTONIC, &end);
  return 1e3 * (double)(end.tv_sec - start.tv_sec) + 1e-6 * (double)(end.tv_nsec - start.tv_nsec);
}

static int ascending(const void *one, const void *other) {
  return (*(const double *)one > *(const double *)other) -
         (*(const double *)one < *(const double *)other);
}

static double peak_bytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  return (double)usage.ru_maxrss;
#else
  return 1024 * (double)usage.ru_maxrss;
#endif
}

/* How far some work raises the peak of resident memory, in a process of its own. */
static double extra_bytes(void (*work)(size_t), size_t model) {
  int ends[2];
  double bytes = NAN;
  if (pipe(ends) != 0) {
    return bytes;
  }
  if (fork() == 0) {
    double before = peak_bytes();
    work(model);
    bytes = peak_bytes() - before;
    _exit(write(ends[1], &bytes, sizeof bytes) < 0);
  }
  close(ends[1]);
  ssize_t count = read(ends[0], &bytes, sizeof bytes);
  close(ends[0]);
  wait(NULL);
  return count > 0 ? bytes : NAN;
}

int main(int count, char **arguments) {
  if (count != 2) {
    violation("usage", "bench PLUGIN");
  }
  load_plugin(arguments[1]);
  simulate();
  printf("Medians of %d runs, in ms. Loops and copies are the plugin's cost less the C fit's.\n",
         REPEATS);
  printf("%-8s %8s %8s %10s %6s %7s\n", "Command", "Plugin", "C fit", "Bare loop", "Loops",
         "Copies");
  for (size_t model = 0; model < sizeof MODELS / sizeof *MODELS; model++) {
    void (*const works[])(size_t) = {through_plugin, through_c, bare_loop};
    double times[3][REPEATS], median[3], variables = 0;
    for (size_t k = 0; k < (size_t)3 * REPEATS; k++) {
      times[k % 3][k / 3] = milliseconds(works[k % 3], model);
      restore_sample();
    }
    for (size_t k = 0; k < 3; k++) {
      qsort(times[k], REPEATS, sizeof(double), ascending);
      median[k] = times[k][REPEATS / 2];
    }
    for (const char *letter = get_macro("_sources"); *letter; letter++) {
      variables += *letter == ' ';
    }
    double bytes = extra_bytes(through_plugin, model) - extra_bytes(through_c, model);
    printf("%-8s %8.1f %8.1f %10.1f %6.2f %7.2f\n", MODELS[model][0], median[0], median[1],
           median[2], (median[0] - median[1]) / median[2],
           bytes / (variables * ROWS * sizeof(double)));
    fflush(stdout);
  }
  return 0;
}
