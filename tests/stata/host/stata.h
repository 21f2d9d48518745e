/* A strict stand-in for Stata. It loads a plugin as Stata does, serves its callbacks, and ends the
   process if the plugin breaks a rule of the interface. It shares no declaration with the plugin.
 */
#ifndef STATA_H
#define STATA_H

#include <stddef.h>

typedef enum { BYTE, INT, LONG, FLOAT, DOUBLE, STRING, LONG_STRING } storage;

typedef struct {
  char *name;
  storage type;
  int is_writable;
  double *numbers; /* with Stata's missing values */
  size_t stride;
  char **strings;
} variable;

typedef struct {
  char *name;
  int rows, cols;
  double *values;
} matrix;

/* What the next call sees, and what the last one did. */
typedef struct {
  int observations;
  const variable *condition; /* `if`, or NULL */
  int first, last;           /* `in` */
  long break_at;             /* the poll that reports Break, or 0 */
  long flag_at;              /* the poll that only raises the stop flag, or 0 */
  long refuse_at;            /* the callback with a status, other than a read of data, that fails */
  int refuses_data;
  long polls, statuses;
  char *output, *errors; /* as they would appear */
} session;

extern session stata;

/* The data callbacks, and the extent of a call. */
typedef struct {
  int (*passes)(int), (*read)(int, int, double *), (*write)(int, int, double);
  int first, last, variables;
} callbacks;

typedef void bare_loop(callbacks);

/* Ends the process with a message. */
void violation(const char *rule, const char *detail);
void *allocate(size_t count, size_t size);
char *copy_of(const char *text);

/* The missing value . for 0, and .a to .z for 1 to 26. */
double missing_value(int letter);
/* A number as a variable of this type would hold it. */
double narrowed(double value, storage type);

/* Each finds the thing of a name, and makes it if asked. A local's name starts with an underscore.
 */
variable *find_variable(const char *name, int make);
matrix *find_matrix(const char *name, int make);
const char *get_macro(const char *name);
void set_macro(const char *name, const char *text);
void drop_macros(void);

/* Unloads any plugin, and loads this one. */
void load_plugin(const char *path);
/* Calls it on the variables that a list names, with some words. Both are changed. */
int call_plugin(char *varlist, char *words);
/* Calls a loop in the same way, in place of the plugin. */
void call_loop(char *varlist, bare_loop *loop);

/* Appends SMCL to a text as it would appear. Any brace that is not a known directive is a fault. */
void render(const char *smcl, char **text);

#endif
