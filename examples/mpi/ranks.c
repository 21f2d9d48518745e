/* Fits Tobit and Heckman models to rows that are shared out among MPI's processes, and fails unless
 * each process gets the fit that it gets alone from all the rows. */
#include <mpi.h>

#include "../simulate.h"

enum { ROWS = 200000, FIRMS = 500 };
static const double AGREEMENT = 1e-8; /* standard errors */

/* Each row of `regressors` holds x, then a variable that moves selection alone. */
static double regressors[ROWS][2], censored[ROWS], chosen[ROWS], seen[ROWS], firm[ROWS];

/* This is all that mills knows of MPI. */
static int32_t all_reduce(void *communicator, double *values, size_t len) {
  MPI_Comm among = *(MPI_Comm *)communicator;
  return MPI_Allreduce(MPI_IN_PLACE, values, (int)len, MPI_DOUBLE, MPI_SUM, among) != MPI_SUCCESS;
}

static void simulate(void) {
  for (size_t i = 0; i < ROWS; i++) {
    double x = regressors[i][0] = draw(), excluded = regressors[i][1] = draw(), v = draw();
    double y = 1 + 2 * x + 2 * (0.8 * v + 0.6 * draw()); /* sigma 2, rho 0.8 */
    censored[i] = fmax(y, 0);
    chosen[i] = x + excluded + v > 0;
    seen[i] = chosen[i] == 1 ? y : NAN;
    firm[i] = (double)(i % FIRMS); /* every firm has rows on every rank */
  }
}

/* Fits a model to some of the rows, with errors clustered by firm. */
static mills_fit *estimate(int selects, size_t first, size_t rows, mills_options *options) {
  mills_vector y = {(selects ? seen : censored) + first, rows, 1};
  mills_vector selected = {chosen + first, rows, 1}, clusters = {firm + first, rows, 1};
  mills_matrix x = {regressors[first], rows, 1, 2, 1, NULL};
  mills_matrix z = {regressors[first], rows, 2, 2, 1, NULL};
  mills_options_set_clusters(options, &clusters);
  require(selects ? mills_heckman(&y, &x, &selected, &z, MILLS_METHOD_ML, options, &fit, &error)
                  : mills_tobit(&y, &x, 0, INFINITY, options, &fit, &error));
  return fit;
}

/* The largest difference in an estimate or an error, in standard errors. */
static double gap_between(const mills_fit *ours, const mills_fit *whole) {
  double gap = 0;
  for (size_t k = 0; k < mills_fit_len(whole); k++) {
    double se = mills_fit_se(whole)[k];
    double in_estimate = fabs(mills_fit_coef(ours)[k] - mills_fit_coef(whole)[k]) / se;
    double in_error = fabs(mills_fit_se(ours)[k] - se) / se;
    gap = isnan(in_estimate + in_error) ? INFINITY : fmax(gap, fmax(in_estimate, in_error));
  }
  return gap;
}

int main(int argc, char **argv) {
  MPI_Comm world = MPI_COMM_WORLD;
  int rank = 0, ranks = 0, differs = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &ranks);

  /* A real program would read its own rows alone. These shares are uneven, as 1 : 3 : 5. */
  simulate();
  size_t first = (size_t)(ROWS * pow((double)rank / ranks, 2));
  size_t end = (size_t)(ROWS * pow((double)(rank + 1) / ranks, 2));

  mills_options *shared = mills_options_new(), *alone = mills_options_new();
  mills_options_set_processes(shared, (size_t)rank, (size_t)ranks, all_reduce, &world);
  mills_options_set_threads(shared, 1);
  for (int selects = 0; selects < 2; selects++) {
    mills_fit *ours = estimate(selects, first, end - first, shared);
    mills_fit *whole = estimate(selects, 0, ROWS, alone);
    double gap = gap_between(ours, whole);
    MPI_Allreduce(MPI_IN_PLACE, &gap, 1, MPI_DOUBLE, MPI_MAX, world);
    differs |= gap > AGREEMENT;
    if (rank == 0) {
      printf("%s\n%d ranks %s one process: the largest gap is %.0e standard errors.\n\n",
             mills_fit_summary(ours), ranks, gap > AGREEMENT ? "DIFFER from" : "agree with", gap);
    }
    mills_fit_free(ours);
    mills_fit_free(whole);
  }
  mills_options_free(shared);
  mills_options_free(alone);
  MPI_Finalize();
  return differs ? EXIT_FAILURE : EXIT_SUCCESS;
}
