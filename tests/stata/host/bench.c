/* What the plugin costs beyond the library. Usage: bench PLUGIN BARE [ROWS] [warm] [WORD ...]

   For each line whose label has any of the words, it times the plugin's three steps, the same work
   through the C interface, and the loops of bare.c: from the shared object BARE, and from here. The
   host holds the data by observation, as Stata does; C gets them by column. */
#include "bench.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../../../benches/works.h"

/* A line has FEWEST runs, and then up to REPEATS until it has taken PATIENCE milliseconds. */
enum { FEWEST = 11, REPEATS = 41, PATIENCE = 10000, TEXT = 1024, SIDE = 128 };

static size_t all_rows = 1000000;
static int is_warmed;
/* The loops that read and write, in the shared object. */
static bare_loop *shared[2];
static const double *columns;
/* Where C writes a number for each row. */
static double *out;
/* The variables that the task reads, and any that it fills. */
static char inputs[TEXT], outputs[TEXT];

static void make_matrices(void) {
  const char *const names[] = {"_b", "_V", "_values", "_table", "_estimates"};
  for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
    matrix *own = find_matrix(names[k], 1);
    *own = (matrix){own->name, SIDE, SIDE, allocate((size_t)SIDE * SIDE, sizeof(double))};
    set_macro(names[k], names[k]);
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
  for (size_t i = 0; i < all_rows; i++) {
    touse->numbers[i * WIDTH] = 1;
  }
}

static void through_plugin(const line *own) {
  (void)own;
  step("", "plan");
  step(get_macro("_sources"), "size");
  step(get_macro("_sources"), "run");
}

static void run_loops(bare_loop *read, bare_loop *write) {
  char variables[TEXT];
  call_loop(memcpy(variables, inputs, TEXT), read);
  call_loop(memcpy(variables, outputs, TEXT), write);
}

static void bare_plugin(const line *own) {
  (void)own;
  run_loops(shared[0], shared[1]);
}

static void bare_host(const line *own) {
  (void)own;
  run_loops(read_everything, write_everything);
}

static void load_loops(const char *path) {
  void *object = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!object) {
    violation("cannot load", path);
  }
  void *symbols[] = {dlsym(object, "read_everything"), dlsym(object, "write_everything")};
  memcpy(shared, symbols, sizeof shared);
}

static mills_matrix block(int first, size_t count) {
  const size_t rows = (size_t)stata.last;
  return (mills_matrix){columns + first * all_rows, rows, count, 1, (ptrdiff_t)all_rows, NULL};
}

static void through_c(const line *own) {
  const size_t has_z = among(own->model, " heck twostep treatment switching");
  const problem p = {.model = own->model,
                     .step = own->step,
                     .y = {block(own->y, 1).data, (size_t)stata.last, 1},
                     .second = {block(own->second, 1).data, (size_t)stata.last, 1},
                     .x = block(0, COLS),
                     .z = block(0, COLS + has_z),
                     .endogenous = block(own->second, 1),
                     .instruments = block(W, 1),
                     .data = mills_data_new(),
                     .profiles = mills_data_new(),
                     .options = mills_options_new(),
                     .margins = mills_margins_new(),
                     .out = out};
  if (strstr(own->model, "cox")) {
    mills_options_set_ties(p.options, MILLS_TIES_BRESLOW);
  }
  result made = {0};
  mills_error *error = NULL;
  const int follows = !configure(&p);
  mills_status status = estimate(&p, &made, &error);
  if (status == MILLS_OK && follows) {
    problem later = p;
    later.options = NULL;
    assign(&later);
    status = follow(&later, &made, &made, &error);
  }
  if (status != MILLS_OK) {
    violation("the library failed", mills_error_message(error));
  }
  mills_fit_free(made.fit);
  mills_path_free(made.path);
  mills_roc_free(made.roc);
  mills_table_free(made.table);
  mills_data_free(p.data);
  mills_data_free(p.profiles);
  mills_options_free(p.options);
  mills_margins_free(p.margins);
}

static int count_words(const char *text) {
  int count = 0;
  for (; *text; text++) {
    count += *text != ' ' && (text[1] == ' ' || text[1] == '\0');
  }
  return count;
}

/* Sets a line's rows and its request, after any fit that it follows, and lists its variables. */
static void prepare(const line *own) {
  char text[TEXT];
  stata.observations = stata.last = (int)all_rows / own->divisor;
  set_macro("_request", own->request);
  if (own->later) {
    through_plugin(own);
    matrix *estimates = find_matrix("_estimates", 0);
    estimates->rows = 1;
    estimates->cols = count_words(get_macro("_stripe"));
    memcpy(estimates->values, find_matrix("_b", 0)->values, SIDE * sizeof(double));
    snprintf(text, TEXT, "%s %s", own->later, get_macro("_macro_request"));
    set_macro("_request", text);
  }
  step("", "plan");
  snprintf(text, TEXT, "%s", get_macro("_sources"));
  *inputs = *outputs = '\0';
  for (char *name = strtok(text, " "); name; name = strtok(NULL, " ")) {
    char *list = strcmp(name, "into") == 0 ? outputs : inputs;
    /* The variable that marks the sample is seen through `if`. */
    if (strcmp(name, "touse") != 0) {
      snprintf(list + strlen(list), TEXT - strlen(list), "%s ", name);
    }
  }
}

/* Some virtual machines give free memory back to their host, and then take ten times as long over a
   first touch. Taking and freeing more than any work needs puts each in the state of a real
   machine. */
static void warm_memory(void) {
  const size_t huge = (size_t)1 << 21, bytes = 4 * all_rows * COLS * sizeof(double);
  void *memory = NULL;
  if (is_warmed && posix_memalign(&memory, huge, bytes) == 0) {
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    for (size_t k = 0; k < bytes; k += 4096) {
      ((volatile char *)memory)[k] = 1;
    }
    free(memory);
  }
}

static double milliseconds(void (*work)(const line *), const line *own) {
  struct timespec start, end;
  warm_memory();
  clock_gettime(CLOCK_MONOTONIC, &start);
  work(own);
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
static double extra_bytes(void (*work)(const line *), const line *own) {
  int ends[2];
  double bytes = NAN;
  if (pipe(ends) != 0) {
    return bytes;
  }
  if (fork() == 0) {
    double before = peak_bytes();
    work(own);
    bytes = peak_bytes() - before;
    _exit(write(ends[1], &bytes, sizeof bytes) < 0);
  }
  close(ends[1]);
  ssize_t count = read(ends[0], &bytes, sizeof bytes);
  close(ends[0]);
  wait(NULL);
  return count > 0 ? bytes : NAN;
}

static void measure(const line *own) {
  enum { PLUGIN, C, BARE, HOST, BARE_LOOPS, HOST_LOOPS, FIGURES };
  void (*const works[])(const line *) = {through_plugin, through_c, bare_plugin, bare_host};
  double figures[FIGURES][REPEATS], spent = 0;
  size_t runs = 0;
  prepare(own);
  for (; runs < REPEATS && (runs < FEWEST || runs % 2 == 0 || spent < PATIENCE); runs++) {
    for (size_t k = PLUGIN; k <= HOST; k++) {
      figures[k][runs] = milliseconds(works[k], own);
      spent += figures[k][runs];
      restore_sample();
    }
    /* A machine's speed drifts, so each time is compared with those beside it. */
    const double added = figures[PLUGIN][runs] - figures[C][runs];
    figures[BARE_LOOPS][runs] = added / figures[BARE][runs];
    figures[HOST_LOOPS][runs] = added / figures[HOST][runs];
  }
  printf("%-20s", own->label);
  for (size_t k = 0; k < FIGURES; k++) {
    qsort(figures[k], runs, sizeof(double), ascending);
    printf(" %8.*f", k <= HOST ? 1 : 2, figures[k][runs / 2]);
  }
  /* The order statistics that hold the true median 95% of the time. */
  const size_t low = (size_t)(0.5 * (double)runs - 0.98 * sqrt((double)runs) - 0.5);
  const double bytes = extra_bytes(through_plugin, own) - extra_bytes(through_c, own);
  const double copy = 8.0 * stata.last * (count_words(inputs) + count_words(outputs));
  printf(" %6.2f %5.2f %7.2f %9d %5zu\n", figures[BARE_LOOPS][low],
         figures[BARE_LOOPS][runs - 1 - low], bytes / copy, stata.last, runs);
  fflush(stdout);
}

int main(int count, char **arguments) {
  const int has_rows = count > 3 && !arguments[3][strspn(arguments[3], "0123456789")];
  all_rows = has_rows ? strtoul(arguments[3], NULL, 10) : all_rows;
  if (count < 3 || all_rows < 10000 || all_rows > 100000000) {
    violation("usage", "bench PLUGIN BARE [ROWS] [warm] [WORD ...], with 10000 to 100000000 rows");
  }
  is_warmed = count > 3 + has_rows && strcmp(arguments[3 + has_rows], "warm") == 0;
  const int first_word = 3 + has_rows + is_warmed;
  load_plugin(arguments[1]);
  load_loops(arguments[2]);
  columns = simulate(all_rows);
  out = memset(allocate(all_rows, sizeof *out), 1, all_rows * sizeof *out);
  make_matrices();
  stata = (session){.first = 1, .condition = find_variable("touse", 0)};
  printf("Medians in ms, with %d regressors. Slow lines have fewer rows or runs.\n"
         "Bare and Host are one loop, run from a shared object and from the host itself.\n"
         "The next two are the plugin's time less C's, over each; the range is of the first.\n"
         "Copies are the plugin's memory less C's. For predict, the loop also writes.\n",
         COLS);
  printf("%-20s %8s %8s %8s %8s %8s %8s %12s %7s %9s %5s\n", "Command", "Plugin", "C fit", "Bare",
         "Host", "/ Bare", "/ Host", "95% range", "Copies", "Rows", "Runs");
  for (const line *own = LINES; own->label; own++) {
    int is_wanted = count == first_word;
    for (int k = first_word; k < count; k++) {
      is_wanted |= strstr(own->label, arguments[k]) != NULL;
    }
    if (is_wanted) {
      measure(own);
    }
  }
  return 0;
}
