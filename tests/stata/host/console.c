/* Drives the host from standard input. Each line is a command, and gets one line in answer.

   obs N                          sets the number of observations
   variable NAME TYPE VALUE...    makes a variable; "" is the empty string
   output NAME TYPE VALUE...      the same for one that the plugin may write to
   matrix NAME ROWS COLS VALUE... makes a matrix; values that are not given are missing
   local NAME TEXT, clear         sets a local macro; drops them all
   if [NAME], in FIRST LAST       restricts the calls that follow
   break N, flag N, refuse N, refuse-data N, memory MEGABYTES    makes them fail: see stata.h
   call VARLIST, WORDS            answers with the return code, the polls and the statuses
   values NAME, elements NAME, macro NAME, printed, errors       answer with what is there
   render SMCL, reload */
#include "stata.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* Takes the next word off a line. */
static char *word(char **line) {
  char *start = *line + strspn(*line, " "), *end = start + strcspn(start, " ");
  *line = end + (*end != '\0');
  *end = '\0';
  return start;
}

static long whole(char **line) { return strtol(word(line), NULL, 10); }

static double number(char **line) {
  const char *text = word(line);
  if (*text == '.' && text[1] >= 'a') {
    return missing_value(text[1] - 'a' + 1);
  }
  return !*text || strcmp(text, ".") == 0 ? missing_value(0) : strtod(text, NULL);
}

static void print_numbers(const double *values, size_t count) {
  for (size_t k = 0; k < count; k++) {
    printf(values[k] < missing_value(0) ? "%.17g " : ". ", values[k]);
  }
}

/* Line breaks are written as tabs. */
static void print_text(const char *text) {
  for (; text && *text; text++) {
    putchar(*text == '\n' ? '\t' : *text);
  }
}

static void make_variable(char *line, int is_writable) {
  static const char *const types[] = {"byte", "int", "long", "float", "double", "str", "strL"};
  variable *own = find_variable(word(&line), 1);
  const char *type = word(&line);
  for (own->type = BYTE; own->type < LONG_STRING && strcmp(types[own->type], type) != 0;) {
    own->type++;
  }
  size_t count = (size_t)stata.observations;
  free(own->numbers);
  own->numbers = allocate(count, sizeof(double));
  own->strings = own->type >= STRING ? (char **)allocate(count, sizeof(char *)) : NULL;
  own->stride = 1;
  own->is_writable = is_writable;
  for (size_t row = 0; row < count; row++) {
    if (own->strings) {
      const char *text = word(&line);
      own->strings[row] = copy_of(strcmp(text, "\"\"") == 0 ? "" : text);
    } else {
      own->numbers[row] = narrowed(number(&line), own->type);
    }
  }
}

static void make_matrix(char *line) {
  matrix *own = find_matrix(word(&line), 1);
  own->rows = (int)whole(&line);
  own->cols = (int)whole(&line);
  size_t count = (size_t)own->rows * (size_t)own->cols;
  free(own->values);
  own->values = allocate(count, sizeof(double));
  for (size_t k = 0; k < count; k++) {
    own->values[k] = number(&line);
  }
}

/* Limits the address space, or with 0 lifts the limit. */
static void limit_memory(long megabytes) {
  struct rlimit limit;
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = megabytes ? (rlim_t)megabytes << 20 : limit.rlim_max;
  setrlimit(RLIMIT_AS, &limit);
}

static void call(char *line) {
  char *words = line + strcspn(line, ",");
  if (*words) {
    *words++ = '\0';
  }
  int code = call_plugin(line, words);
  printf("%d %ld %ld", code, stata.polls, stata.statuses);
}

static void obey(char *line, const char *plugin) {
  const char *command = word(&line);
  char name[64];
#define IS(text) (strcmp(command, text) == 0)
  if (IS("obs")) {
    stata.last = stata.observations = (int)whole(&line);
    stata.first = 1;
  } else if (IS("variable") || IS("output")) {
    make_variable(line, IS("output"));
  } else if (IS("matrix")) {
    make_matrix(line);
  } else if (IS("local")) {
    snprintf(name, sizeof name, "_%s", word(&line));
    set_macro(name, line);
  } else if (IS("macro")) {
    snprintf(name, sizeof name, "_%s", line);
    print_text(get_macro(name));
  } else if (IS("clear")) {
    drop_macros();
  } else if (IS("if")) {
    stata.condition = *line ? find_variable(line, 0) : NULL;
  } else if (IS("in")) {
    stata.first = (int)whole(&line);
    stata.last = (int)whole(&line);
  } else if (IS("break")) {
    stata.break_at = whole(&line);
  } else if (IS("flag")) {
    stata.flag_at = whole(&line);
  } else if (IS("refuse")) {
    stata.refuse_at = whole(&line);
  } else if (IS("refuse-data")) {
    stata.refuses_data = (int)whole(&line);
  } else if (IS("memory")) {
    limit_memory(whole(&line));
  } else if (IS("call")) {
    call(line);
  } else if (IS("values")) {
    print_numbers(find_variable(line, 0)->numbers, (size_t)stata.observations);
  } else if (IS("elements")) {
    const matrix *own = find_matrix(line, 1);
    print_numbers(own->values, (size_t)own->rows * (size_t)own->cols);
  } else if (IS("printed") || IS("errors")) {
    print_text(IS("errors") ? stata.errors : stata.output);
  } else if (IS("render")) {
    char *text = copy_of("");
    render(line, &text);
    print_text(text);
    free(text);
  } else if (IS("reload")) {
    load_plugin(plugin);
  } else {
    violation("no such command", command);
  }
}

int main(int count, char **arguments) {
  if (count != 2) {
    violation("usage", "console PLUGIN");
  }
  load_plugin(arguments[1]);
  char *line = NULL;
  size_t room = 0;
  while (getline(&line, &room, stdin) > 0) {
    line[strcspn(line, "\n")] = '\0';
    obey(line, arguments[1]);
    putchar('\n');
    fflush(stdout);
  }
  free(line);
  return 0;
}
