/* Times a Tobit fit to a file from examples/mapped.c on ranks of one thread each, and counts what
 * they send. One rank fits without the option `processes`. Usage: ranks FILE RUNS */
#include <mpi.h>

#include "../large.h"

typedef struct traffic {
  size_t rounds, bytes;
} traffic;

static int32_t all_reduce(void *user, double *values, size_t len) {
  traffic *sent = user;
  sent->rounds += 1;
  sent->bytes += len * sizeof *values;
  return MPI_Allreduce(MPI_IN_PLACE, values, (int)len, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
  size_t total = 0, runs = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
  if (runs == 0) {
    fprintf(stderr, "usage: ranks FILE RUNS\n");
    return EXIT_FAILURE;
  }
  int rank = 0, ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const double *records = map_register(argv[1], &total);
  size_t first = total * rank / ranks, end = total * (rank + 1) / ranks;

  traffic sent = {0, 0};
  mills_options *options = mills_options_new();
  mills_options_set_threads(options, 1);
  mills_options_set_processes(options, rank, ranks, ranks > 1 ? all_reduce : NULL, &sent);
  double seconds = time_tobit(records + first * RECORD, end - first, options, runs);
  if (rank == 0) {
    printf("%zu rows on %d rank%s: %.3f s; a fit sends %zu bytes in %zu rounds\n", total, ranks,
           ranks == 1 ? "" : "s", seconds, sent.bytes / runs, sent.rounds / runs);
  }
  mills_options_free(options);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
