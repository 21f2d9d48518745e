/* Two processes that add their sums through a pair of sockets get the fit of one. If one of them
 * dies, the other gets a status. */
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

typedef struct peer {
  int socket;
  /* The rounds after which this process dies. */
  size_t rounds;
} peer;

static int32_t all_reduce(void *user, double *values, size_t len) {
  peer *own = user;
  if (own->rounds-- == 0) {
    _exit(EXIT_SUCCESS);
  }
  for (size_t k = 0; k < len; k++) {
    double other = 0;
    if (write(own->socket, &values[k], sizeof other) != sizeof other ||
        recv(own->socket, &other, sizeof other, MSG_WAITALL) != sizeof other) {
      return 1;
    }
    values[k] += other;
  }
  return 0;
}

/* Fits the rows from `first` to `end`, and compares any fit with the `whole` one. */
static mills_status fit_share(sample data, size_t first, size_t end, peer own,
                              const mills_fit *whole) {
  data.y = (mills_vector){data.y.data + first * data.y.stride, end - first, data.y.stride};
  data.x.data += first * data.x.row_stride;
  data.x.rows = end - first;
  mills_fit *fit = NULL;
  mills_options *options = mills_options_new();
  CHECK(mills_options_set_processes(options, first > 0, 2, all_reduce, &own) == MILLS_OK);
  mills_status status = mills_tobit(&data.y, &data.x, 0, INFINITY, options, &fit, NULL);
  for (size_t k = 0; k < mills_fit_len(fit); k++) {
    double se = mills_fit_se(whole)[k];
    CHECK(fabs(mills_fit_coef(fit)[k] - mills_fit_coef(whole)[k]) < 1e-8 * se);
    CHECK(fabs(mills_fit_se(fit)[k] - se) < 1e-8 * se);
  }
  mills_fit_free(fit);
  mills_options_free(options);
  return status;
}

/* The status of the first process, when the second lives for so many rounds. */
static mills_status fit_shared(sample data, size_t rounds, const mills_fit *whole) {
  int sockets[2], ending = 0;
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
  pid_t child = fork();
  CHECK(child >= 0 && close(sockets[child == 0 ? 0 : 1]) == 0);
  alarm(60);
  if (child == 0) {
    _exit(fit_share(data, 30001, data.y.len, (peer){sockets[1], rounds}, whole));
  }
  mills_status status = fit_share(data, 0, 30001, (peer){sockets[0], SIZE_MAX}, whole);
  CHECK(waitpid(child, &ending, 0) == child && ending == 0 && close(sockets[0]) == 0);
  return status;
}

int main(void) {
  CHECK(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
  sample data = simulate(100000, 4);
  mills_fit *whole = NULL;
  CHECK(mills_tobit(&data.y, &data.x, 0, INFINITY, NULL, &whole, NULL) == MILLS_OK);
  CHECK(fit_shared(data, SIZE_MAX, whole) == MILLS_OK);
  CHECK(fit_shared(data, 30, whole) == MILLS_ERROR_CALLBACK);
  mills_fit_free(whole);
  free((void *)data.y.data);
  return EXIT_SUCCESS;
}
