#include "stata.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The limits on macros and matrices are those of Stata's smallest edition. */
enum { MOST = 8192, LONGEST_MACRO = 264392, LONGEST_NAME = 32, TABLE_BYTES = 464, REFUSED = 498 };

session stata;

static variable variables[MOST], *called[MOST];
static matrix matrices[MOST];
static struct { char *name, *text; } macros[MOST];
static int variable_count, called_count, is_in_call, stop_flag;
static pthread_t caller;
static void *plugin;
static int (*entry)(int, char **);
static union {
  unsigned char bytes[TABLE_BYTES];
  double aligned;
} table;

void violation(const char *rule, const char *detail) {
  fprintf(stderr, "host: %s: %s\n", rule, detail);
  _Exit(70);
}

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  if (!memory) {
    violation("the host", "out of memory");
  }
  return memory;
}

char *copy_of(const char *text) {
  return memcpy(allocate(strlen(text), 1), text, strlen(text) + 1);
}

double missing_value(int letter) {
  uint64_t bits = UINT64_C(0x7FE0000000000000) + ((uint64_t)letter << 40);
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

double narrowed(double value, storage type) {
  static const double least[] = {-127, -32767, -2147483647, -1.7e38};
  static const double most[] = {100, 32740, 2147483620, 1.7e38};
  if (type == DOUBLE || value >= missing_value(0)) {
    return value;
  }
  if (value < least[type] || value > most[type]) {
    return missing_value(0);
  }
  return type == FLOAT ? (float)value : trunc(value);
}

variable *find_variable(const char *name, int make) {
  for (int k = 0; k < variable_count; k++) {
    if (strcmp(variables[k].name, name) == 0) {
      return &variables[k];
    }
  }
  if (!make || variable_count == MOST) {
    violation("no such variable", name);
  }
  variables[variable_count].name = copy_of(name);
  return &variables[variable_count++];
}

matrix *find_matrix(const char *name, int make) {
  for (int k = 0; k < MOST && (matrices[k].name || make); k++) {
    if (!matrices[k].name) {
      matrices[k].name = copy_of(name);
    }
    if (strcmp(matrices[k].name, name) == 0) {
      return &matrices[k];
    }
  }
  return NULL;
}

static int macro_place(const char *name) {
  const char *letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  if (!*name || strlen(name) > LONGEST_NAME || name[strspn(name, letters)]) {
    violation("not the name of a macro", name);
  }
  int k = 0;
  while (k < MOST - 1 && macros[k].name && strcmp(macros[k].name, name) != 0) {
    k++;
  }
  return k;
}

const char *get_macro(const char *name) {
  const char *text = macros[macro_place(name)].text;
  return text ? text : "";
}

void set_macro(const char *name, const char *text) {
  int k = macro_place(name);
  free(macros[k].name);
  free(macros[k].text);
  macros[k].name = copy_of(name);
  macros[k].text = copy_of(text);
}

void drop_macros(void) {
  for (int k = 0; k < MOST; k++) {
    free(macros[k].name);
    free(macros[k].text);
    macros[k].name = macros[k].text = NULL;
  }
}

/* The callbacks. */

static void enter(void) {
  if (!is_in_call || !pthread_equal(caller, pthread_self())) {
    violation("a callback", "made on another thread, or after the call");
  }
}

static int is_refused(void) {
  enter();
  return ++stata.statuses == stata.refuse_at;
}

static void check_row(int row) {
  if (row < stata.first || row > stata.last) {
    violation("an observation", "outside the range of `in`");
  }
}

static variable *at(int place) {
  enter();
  if (place < 1 || place > called_count) {
    violation("a variable", "outside the varlist");
  }
  return called[place - 1];
}

static variable *cell_of(int place, int row, int is_text) {
  variable *own = at(place);
  check_row(row);
  if ((own->type >= STRING) != is_text) {
    violation("a string taken for a number, or the reverse", own->name);
  }
  return own;
}

static void check_storable(double value) {
  if (!(value > -missing_value(0) && value <= missing_value(26))) {
    violation("a number", "NaN, infinite or beyond Stata's range");
  }
}

static void forbidden(void) { violation("a callback", "not one that Stata documents"); }

static int display(char *text) {
  enter();
  render(text, &stata.output);
  return 0;
}

static int display_error(char *text) {
  enter();
  render(text, &stata.errors);
  return 0;
}

static int poll_events(void) {
  enter();
  stop_flag |= ++stata.polls == stata.flag_at;
  return stata.polls == stata.break_at;
}

static int save_macro(char *name, char *text) {
  if (*name != '_' || strlen(text) > LONGEST_MACRO) {
    violation("a macro is global, or too long", name);
  }
  if (strpbrk(text, "$`\n")) {
    violation("Stata would expand this macro's text", text);
  }
  if (is_refused()) {
    return REFUSED;
  }
  set_macro(name, text);
  return 0;
}

/* Longer text is cut silently, and takes one byte more than the stated size. */
static int use_macro(char *name, char *buffer, int size) {
  if (is_refused()) {
    return REFUSED;
  }
  snprintf(buffer, (size_t)size + 1, "%s", get_macro(name));
  return 0;
}

static int read_number(int place, int row, double *value) {
  const variable *own = cell_of(place, row, 0);
  *value = own->numbers[(size_t)(row - 1) * own->stride];
  return stata.refuses_data ? REFUSED : 0;
}

static int write_number(int place, int row, double value) {
  variable *own = cell_of(place, row, 0);
  check_storable(value);
  if (!own->is_writable) {
    violation("a write to the user's data", own->name);
  }
  if (is_refused()) {
    return REFUSED;
  }
  own->numbers[(size_t)(row - 1) * own->stride] = narrowed(value, own->type);
  return 0;
}

static int string_length(int place, int row) {
  return (int)strlen(cell_of(place, row, 1)->strings[row - 1]);
}

static int read_string(int place, int row, char *buffer) {
  const variable *own = cell_of(place, row, 1);
  if (own->type == LONG_STRING) {
    violation("a strL read as a str#", own->name);
  }
  memcpy(buffer, own->strings[row - 1], strlen(own->strings[row - 1]) + 1);
  return is_refused() ? REFUSED : 0;
}

static int read_long_string(int place, int row, char *buffer, int size) {
  const variable *own = cell_of(place, row, 1);
  if (own->type != LONG_STRING) {
    violation("a str# read as a strL", own->name);
  }
  snprintf(buffer, (size_t)size, "%s", own->strings[row - 1]);
  return is_refused() ? -1 : (int)strlen(buffer);
}

static double *element(const char *name, int row, int col) {
  matrix *own = find_matrix(name, 0);
  if (!own || row < 1 || row > own->rows || col < 1 || col > own->cols) {
    violation("an element that a matrix lacks", name);
  }
  return &own->values[(size_t)(row - 1) * (size_t)own->cols + (size_t)(col - 1)];
}

static int read_element(char *name, int row, int col, double *value) {
  *value = *element(name, row, col);
  return is_refused() ? REFUSED : 0;
}

static int write_element(char *name, int row, int col, double value) {
  check_storable(value);
  *element(name, row, col) = value;
  return is_refused() ? REFUSED : 0;
}

static int count_rows(char *name) {
  enter();
  const matrix *own = find_matrix(name, 0);
  return own ? own->rows : 0;
}

static int count_cols(char *name) {
  enter();
  const matrix *own = find_matrix(name, 0);
  return own ? own->cols : 0;
}

/* A boolean is one byte. These leave rubbish in the rest of the register, as C allows. */
static int boolean(int holds) { return 0x5A5A5A00 | (holds != 0); }
static int is_string(int place) { return boolean(at(place)->type >= STRING); }
static int is_long_string(int place) { return boolean(at(place)->type == LONG_STRING); }
static int is_missing(double value) { return boolean(value >= missing_value(0)); }

static int passes_if(int row) {
  enter();
  check_row(row);
  const variable *own = stata.condition;
  return boolean(!own || own->numbers[(size_t)(row - 1) * own->stride] != 0);
}

static int count_observations(void) { return enter(), stata.observations; }
static int count_variables(void) { return enter(), variable_count; }
static int count_called(void) { return enter(), called_count; }
static int first_row(void) { return enter(), stata.first; }
static int last_row(void) { return enter(), stata.last; }

typedef void (*callback)(void);

static void fill_table(void) {
  static const struct {
    size_t offset;
    callback function;
  } slots[] = {
      {0, (callback)display},
      {40, (callback)poll_events},
      {80, (callback)save_macro},
      {88, (callback)use_macro},
      {168, (callback)count_observations},
      {176, (callback)count_variables},
      {192, (callback)is_missing},
      {208, (callback)is_string},
      {288, (callback)write_number},
      {304, (callback)passes_if},
      {312, (callback)first_row},
      {320, (callback)last_row},
      {328, (callback)count_called},
      {336, (callback)display_error},
      {344, (callback)read_element},
      {352, (callback)write_element},
      {376, (callback)read_number},
      {392, (callback)count_cols},
      {400, (callback)count_rows},
      {416, (callback)read_string},
      {432, (callback)is_long_string},
      {448, (callback)string_length},
      {456, (callback)read_long_string},
  };
  callback other = forbidden;
  for (size_t offset = 0; offset < TABLE_BYTES; offset += sizeof other) {
    memcpy(table.bytes + offset, &other, sizeof other);
  }
  for (size_t k = 0; k < sizeof slots / sizeof *slots; k++) {
    memcpy(table.bytes + slots[k].offset, &slots[k].function, sizeof other);
  }
  const int32_t matrix_limit = 800;
  const int16_t version[] = {3, 0};
  const double missing = missing_value(0);
  int *flag = &stop_flag;
  memcpy(table.bytes + 144, &matrix_limit, sizeof matrix_limit);
  memcpy(table.bytes + 184, &missing, sizeof missing);
  memcpy(table.bytes + 224, &flag, sizeof flag);
  memcpy(table.bytes + 424, version, sizeof version);
}

void load_plugin(const char *path) {
  if (plugin) {
    dlclose(plugin);
  }
  plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void *symbols[] = {plugin ? dlsym(plugin, "pginit") : NULL,
                     plugin ? dlsym(plugin, "stata_call") : NULL};
  if (!symbols[0] || !symbols[1]) {
    violation("cannot load", path);
  }
  int (*start)(void *);
  memcpy(&start, &symbols[0], sizeof start);
  memcpy(&entry, &symbols[1], sizeof entry);
  fill_table();
  if (start(&table) != 3) {
    violation("pginit", "the plugin is not for version 3.0 of the interface");
  }
}

static void begin_call(char *varlist) {
  called_count = 0;
  for (char *name = strtok(varlist, " "); name && called_count < MOST; name = strtok(NULL, " ")) {
    called[called_count++] = find_variable(name, 0);
  }
  free(stata.output);
  free(stata.errors);
  stata.output = copy_of("");
  stata.errors = copy_of("");
  stata.polls = stata.statuses = stop_flag = 0;
  caller = pthread_self();
  is_in_call = 1;
}

int call_plugin(char *varlist, char *words) {
  begin_call(varlist);
  char *arguments[16];
  int count = 0;
  for (char *word = strtok(words, " "); word && count < 16; word = strtok(NULL, " ")) {
    arguments[count++] = word;
  }
  int code = entry(count, count ? arguments : NULL);
  is_in_call = 0;
  return code;
}

void call_loop(char *varlist, bare_loop *loop) {
  begin_call(varlist);
  loop((callbacks){passes_if, read_number, write_number, stata.first, stata.last, called_count});
  is_in_call = 0;
}
