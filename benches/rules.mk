# The evidence of docs/evidence.md. For example: make hard-problems ARGS="--first 2000 --rows 20".

EVIDENCE := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 target/bench/python/bin/python

.PHONY: simulate hard-problems

simulate: library
	scripts/install.sh bench
	$(EVIDENCE) benches/intervals.py $(LIBRARY) $(ARGS)

hard-problems: library
	scripts/install.sh bench
	$(EVIDENCE) benches/hard.py $(LIBRARY) $(ARGS)
