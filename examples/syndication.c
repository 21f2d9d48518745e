/* Does a syndicate of venture investors add value, or only choose the better ventures? In these
 * simulated deals it adds 0.1 to the return, and is likelier where unseen quality is high. */
#include "simulate.h"

enum { DEALS = 20000, EFFECT = 2 /* after the constant and size */ };
static const double ADDED = 0.1;

int main(void) {
  /* Each row holds size, then the lead investor's network, which moves syndication alone. */
  static double traits[DEALS][2], both[DEALS][2], syndicated[DEALS], returns[DEALS];
  for (size_t i = 0; i < DEALS; i++) {
    double size = traits[i][0] = draw(), network = traits[i][1] = draw(), quality = draw();
    syndicated[i] = 0.4 * size + 0.8 * network + quality > 0;
    returns[i] = 0.2 + 0.1 * size + ADDED * syndicated[i] + 0.3 * quality + 0.4 * draw();
    both[i][0] = size, both[i][1] = syndicated[i];
  }
  const char *names[] = {"size", "network"};
  mills_vector y = {returns, DEALS, 1}, treated = {syndicated, DEALS, 1};
  mills_matrix x = {&traits[0][0], DEALS, 1, 2, 1, names},
               z = {&traits[0][0], DEALS, 2, 2, 1, names};
  mills_matrix with_dummy = {&both[0][0], DEALS, 2, 2, 1, NULL};

  printf("Syndication truly adds %g.\n\n", ADDED);
  show("syndicated", "least squares", EFFECT, ADDED,
       mills_ols(&y, &with_dummy, NULL, &fit, &error));
  const char *methods[] = {"likelihood", "two steps", "instrumented"};
  for (mills_method method = MILLS_METHOD_ML; method <= MILLS_METHOD_IV; method++) {
    show("", methods[method], EFFECT, ADDED,
         mills_treatment(&y, &x, &treated, &z, method, NULL, &fit, &error));
  }

  /* The gap between syndicated and other deals is the value added plus the value selected. */
  require(mills_treatment(&y, &x, &treated, &z, MILLS_METHOD_ML, NULL, &fit, &error));
  printf("\n%s", mills_fit_summary(fit));
  mills_fit_free(fit);
  return EXIT_SUCCESS;
}
