/* The examples' plumbing: a numeric CSV file in memory. */
#ifndef EXAMPLES_CSV_H
#define EXAMPLES_CSV_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mills.h"

enum { MAX_ROWS = 1000, MAX_COLS = 32, MAX_LINE = 1024 };

typedef struct csv {
  char header[MAX_LINE];
  const char *names[MAX_COLS];
  double columns[MAX_COLS][MAX_ROWS];
  size_t rows, cols;
} csv;

static inline void require(int condition, const char *message) {
  if (!condition) {
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
  }
}

/* Reads a header row, then numbers. An empty cell is missing. */
static inline void csv_read(csv *data, const char *path) {
  FILE *file = fopen(path, "r");
  require(file && fgets(data->header, MAX_LINE, file), "cannot read the data file");
  for (char *name = strtok(data->header, ",\r\n"); name; name = strtok(NULL, ",\r\n")) {
    require(data->cols < MAX_COLS, "too many columns");
    data->names[data->cols++] = name;
  }
  for (char line[MAX_LINE]; fgets(line, MAX_LINE, file); data->rows++) {
    require(data->rows < MAX_ROWS, "too many rows");
    char *cell = line, *end = NULL;
    for (size_t j = 0; j < data->cols; j++, cell = end + 1) {
      double value = strtod(cell, &end);
      require(j + 1 < data->cols ? *end == ',' : strchr("\r\n", *end) != NULL, "a malformed row");
      data->columns[j][data->rows] = end == cell ? NAN : value;
    }
  }
  fclose(file);
}

/* A view of one column. */
static inline mills_vector csv_vector(const csv *data, const char *name) {
  size_t j = 0;
  while (j < data->cols && strcmp(data->names[j], name) != 0) {
    j++;
  }
  require(j < data->cols, "the data lack a column");
  mills_vector column = {data->columns[j], data->rows, 1};
  return column;
}

/* Copies some columns side by side into `storage`, and returns the view of them. */
static inline mills_matrix csv_matrix(const csv *data, const char *const *names, size_t cols,
                                      double storage[][MAX_ROWS]) {
  for (size_t j = 0; j < cols; j++) {
    memcpy(storage[j], csv_vector(data, names[j]).data, sizeof storage[j]);
  }
  mills_matrix matrix = {&storage[0][0], data->rows, cols, 1, MAX_ROWS, names};
  return matrix;
}

#endif
