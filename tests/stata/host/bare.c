/* The least that any plugin must do: every data callback, and no more.

   The benchmark runs these both from its own executable and from a shared object, as a plugin is.
   Some processors take longer over a call to a distant address. */
#include "bench.h"

void read_everything(callbacks host) {
  double value = 0;
  for (int row = host.first; row <= host.last; row++) {
    for (int place = 1, count = host.passes(row) & 1 ? host.variables : 0; place <= count;
         place++) {
      host.read(place, row, &value);
    }
  }
}

void write_everything(callbacks host) {
  for (int place = 1; place <= host.variables; place++) {
    for (int row = host.first; row <= host.last; row++) {
      host.write(place, row, row);
    }
  }
}
