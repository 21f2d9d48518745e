/* The examples' plumbing: prints tables and saves pictures, or stops with a call's message. */
#ifndef EXAMPLES_SHOW_H
#define EXAMPLES_SHOW_H

#include "csv.h"

static mills_table *table;
static mills_bytes *picture;
static mills_error *error;

static inline void check(mills_status status) {
  require(status == MILLS_OK, mills_error_message(error));
}

/* Prints the table that a call has just made. */
static inline void show(const char *heading, mills_status status) {
  check(status);
  printf("== %s ==\n\n%s\n", heading, mills_table_text(table));
  mills_table_free(table);
}

/* Saves the picture that a call has just made. */
static inline void save(const char *folder, const char *name, mills_status status) {
  check(status);
  char path[MAX_LINE];
  snprintf(path, sizeof path, "%s/%s.svg", folder, name);
  FILE *file = fopen(path, "w");
  require(file && fputs(mills_bytes_data(picture), file) >= 0 && fclose(file) == 0, "cannot write");
  printf("Wrote %s\n", path);
  mills_bytes_free(picture);
}

#endif
