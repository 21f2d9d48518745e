# The targets that need Open MPI, which they install. Its processes talk through shared memory, and
# reach their launcher by the loopback interface.

MPI_SOURCES := examples/mpi/ranks.c benches/mpi/ranks.c
MPI_PROGRAMS := $(MPI_SOURCES:%.c=$(BIN)/%)
MPIRUN := mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader \
	--mca oob_tcp_if_include lo --mca plm isolated

# The file that `bench-large` writes and then deletes. A row takes 88 bytes.
LARGE_FILE ?= target/register.bin
LARGE_ROWS ?= 100000000

.PHONY: mpi demo-mpi bench-large lint-mpi

mpi:
	scripts/install.sh mpi

$(MPI_PROGRAMS): $(BIN)/%: %.c include/mills.h $(C_HEADERS) benches/large.h | library mpi
	@mkdir -p $(@D)
	mpicc $(C_OPTIONS) $(CFLAGS) $< -o $@ $(LINK) -lm

$(BIN)/benches/mapped: benches/large.h

demo-mpi: $(BIN)/examples/mpi/ranks
	$(MPIRUN) -n 3 $<

bench-large: $(BIN)/examples/mapped $(BIN)/benches/mapped $(BIN)/benches/mpi/ranks
	test ! -e "$(LARGE_FILE)"
	set -e; trap 'rm -f "$(LARGE_FILE)"' EXIT; \
	$(BIN)/examples/mapped "$(LARGE_FILE)" $(LARGE_ROWS); \
	sync "$(LARGE_FILE)"; \
	$(BIN)/benches/mapped "$(LARGE_FILE)" 3; \
	for ranks in 1 2; do $(MPIRUN) -n $$ranks $(BIN)/benches/mpi/ranks "$(LARGE_FILE)" 3; done

lint-mpi: mpi
	clang-format --dry-run -Werror $(MPI_SOURCES) benches/large.h
	clang-tidy --quiet $(MPI_SOURCES) -- $(C_OPTIONS) \
		$$(mpicc --showme:incdirs | sed 's/[^ ][^ ]*/-isystem &/g')
