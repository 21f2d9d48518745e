/* A thread that has fitted a model outlives the library. Usage: unload LIBRARY */
#include <dlfcn.h>
#include <pthread.h>

#include "check.h"

static void *fit_and_unload(void *path) {
  sample data = simulate(200000, 4);
  for (int round = 0; round < 3; round++) {
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library != NULL);
    mills_status (*ols)(const mills_vector *, const mills_matrix *, const mills_options *,
                        mills_fit **, mills_error **) = NULL;
    void (*release)(mills_fit *) = NULL;
    *(void **)&ols = dlsym(library, "mills_ols");
    *(void **)&release = dlsym(library, "mills_fit_free");
    mills_fit *fit = NULL;
    CHECK(ols != NULL && release != NULL && ols(&data.y, &data.x, NULL, &fit, NULL) == MILLS_OK);
    release(fit);
    CHECK(dlclose(library) == 0);
  }
  free((void *)data.y.data);
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t thread;
  CHECK(argc == 2);
  CHECK(pthread_create(&thread, NULL, fit_and_unload, argv[1]) == 0);
  CHECK(pthread_join(thread, NULL) == 0);
  return EXIT_SUCCESS;
}
