/* The benchmark's data, and the lines of its table. */
#ifndef BENCH_H
#define BENCH_H

#include "stata.h"

enum { COLS = 20 };

/* The variables after the regressors. W is the instrument, and the 21st regressor of selection. */
enum { W = COLS, LATENT, BINARY, CENSORED, SEEN, PASSED, LOW, HIGH, CLASS, TIME, ENTRY };
enum { INDEX = ENTRY + 1, INTO, TOUSE, WIDTH };

typedef struct {
  const char *label;
  /* The plugin's task, and any that follows it and is timed in its place. */
  const char *request, *later;
  /* The same in C, as benches/works.h names it, and the variables of its two outcomes. */
  const char *model, *step;
  int y, second;
  /* It takes one in so many of the rows. */
  int divisor;
} line;

/* The last has no label. */
extern const line LINES[];

/* Gives the host the variables by observation, and returns them by column. */
const double *simulate(size_t rows);

/* See bare.c. */
bare_loop read_everything, write_everything;

#endif
