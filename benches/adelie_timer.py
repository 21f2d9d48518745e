"""Times adelie on standardised columns. Usage: adelie_timer.py FAMILY path FILE OUTPUT"""

import sys
import time
from pathlib import Path

import adelie
import numpy as np
from numpy.typing import NDArray


def read(extension: str) -> NDArray[np.float64]:
    """A matrix in gretl's binary format."""
    path = Path(sys.argv[3]).with_suffix(extension)
    shape = np.fromfile(path, dtype="<i4", count=2, offset=19)
    return np.fromfile(path, offset=27).reshape(shape, order="F")


def main() -> None:
    """Print the best time, on one thread or two, and write the coefficients."""
    family, x, (y, event), lambdas = sys.argv[1], read(".bin"), read(".y").T, read(".grid")[:, 0]
    mean, spread = x.mean(axis=0), x.std(axis=0)
    standard, times = np.asfortranarray((x - mean) / spread), []
    for threads in (1, 2, 1, 2):
        start = time.perf_counter()
        if family == "cox":
            glm = adelie.glm.cox(np.zeros(len(y)), y, event, tie_method="breslow")
        else:
            glm = getattr(adelie.glm, family)(y)
        state = adelie.grpnet(
            standard,
            glm,
            lmda_path=lambdas,
            intercept=family != "cox",
            early_exit=False,
            n_threads=threads,
            progress_bar=False,
        )
        times.append(time.perf_counter() - start)
    slopes = state.betas.toarray() / spread
    np.column_stack([state.intercepts - slopes @ mean, slopes]).tofile(sys.argv[4])
    print(f"> {min(times)}\n> 0\n> 0")


if __name__ == "__main__":
    main()
