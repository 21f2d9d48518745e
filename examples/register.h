/* The examples' plumbing: a simulated register in a file, and that file mapped into memory.
 * A record is eleven doubles: earnings, which are censored at 0, and ten regressors. */
#ifndef EXAMPLES_REGISTER_H
#define EXAMPLES_REGISTER_H

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "simulate.h"

enum { REGRESSORS = 10, RECORD = 1 + REGRESSORS };

static inline void require_file(int succeeded, const char *path) {
  if (!succeeded) {
    perror(path);
    exit(EXIT_FAILURE);
  }
}

/* Writes a new file. The constant is 0.5, the slope of regressor j is j/20, and sigma is 1. */
static inline void write_register(const char *path, size_t rows) {
  FILE *file = fopen(path, "wbx");
  require_file(file != NULL, path);
  for (size_t i = 0; i < rows; i++) {
    double record[RECORD], latent = 0.5 + draw();
    for (int j = 1; j < RECORD; j++) {
      record[j] = draw();
      latent += record[j] * j / 20;
    }
    record[0] = fmax(latent, 0);
    require_file(fwrite(record, sizeof record, 1, file) == 1, path);
  }
  require_file(fclose(file) == 0, path);
}

/* Maps a file, of which nothing is read until it is needed. */
static inline const double *map_register(const char *path, size_t *rows) {
  struct stat status;
  int file = open(path, O_RDONLY);
  require_file(file >= 0 && fstat(file, &status) == 0, path);
  void *records = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file, 0);
  require_file(records != MAP_FAILED && close(file) == 0, path);
  *rows = (size_t)status.st_size / (RECORD * sizeof(double));
  return records;
}

#endif
