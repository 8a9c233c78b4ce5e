# make              builds build/weir
# make install      installs under PREFIX
# make package      writes a .deb and a tarball
# make jar          builds build/weir.jar, for Java
# make demo         installs what is missing, builds, and ranks hot items in generated clicks
# make demo-kafka   starts a broker too, and cleans, windows and writes back a topic
# make test         installs what is missing, then runs the linters and all but the long tests

JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
PYTHON_BIN = build/venv/bin
BIOME = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/weir/biome/bin/biome
PYTEST_ALONE = $(PYTHON_BIN)/pytest -q
PYTEST = $(PYTEST_ALONE) -n $(JOBS) --dist worksteal
C_FILES = $(shell find bench bindings examples include src tests -name '*.[ch]' -o -name '*.cpp')
JAVA_FILES = $(shell find bench/jar bindings src tests -name '*.java')

# With ccache, a clone that the tests install reuses the checkout's objects.
ifneq ($(shell command -v ccache),)
export CMAKE_C_COMPILER_LAUNCHER = ccache
export CMAKE_CXX_COMPILER_LAUNCHER = ccache
export CCACHE_BASEDIR = $(CURDIR)
export CCACHE_NOHASHDIR = 1
export CCACHE_DEPEND = 1
endif

# $(call build,FOLDER,BUILD TYPE,TARGETS). The lock is for `make -j all jar`, whose goals share one.
define build
	@mkdir -p $(1)
	@test -f $(1)/Makefile || flock $(1) cmake -S . -B $(1) -G "Unix Makefiles" -DCMAKE_BUILD_TYPE=$(2)
	@flock $(1) cmake --build $(1) --parallel $(JOBS) --target $(3) -- --no-print-directory
endef

LONG_TESTS = test-queries test-crashes test-kafka-crashes test-group-crashes test-jar-hosts \
    test-hdfs test-soak test-growth test-manual fuzz

.PHONY: all build-deps test-deps install package jar bench-tools demo demo-kafka clean \
    test lint lint-quick lint-tidy test-each-build test-asan test-tsan test-release $(LONG_TESTS)

all:
	$(call build,build,Release,all)

build-deps test-deps:
	tools/install-deps $(@:-deps=)

install: build-deps
	@$(MAKE) --no-print-directory all
	cmake --install build --prefix $(PREFIX)
	@if [ -z "$(DESTDIR)" ] && [ $$(id -u) = 0 ]; then ldconfig; fi

package: build-deps
	@$(MAKE) --no-print-directory all
	cd build && cpack

jar:
	$(call build,build,Release,jar)

bench-tools:
	$(call build,build,Release,bench-tools)

demo: build-deps
	@$(MAKE) --no-print-directory all bench-tools
	@mkdir -p build/demo
	build/bench/generate behavior 2000000 > build/demo/behavior.csv
	cd build/demo && bash -c 'time ../weir run ../../bench/workloads/hot-items.sql > hot-items.txt'
	@echo "The first ten items of the first two windows, as [window end, place, item, views]:"
	@head -20 build/demo/hot-items.txt

demo-kafka: test-deps
	@$(MAKE) --no-print-directory all bench-tools
	examples/kafka/demo

# clang-tidy takes minutes, so it runs beside the tests, in the time that they spend waiting.
test: test-deps
	@$(MAKE) --no-print-directory lint-quick
	@$(MAKE) --no-print-directory --jobs 2 lint-tidy test-each-build

# One after another. MAKE_COMMAND, unlike MAKE, is not run by make -n, whose flag it would lose.
test-each-build:
	@MAKEFLAGS= $(MAKE_COMMAND) --no-print-directory test-asan test-tsan test-release

lint: lint-quick lint-tidy

lint-quick:
	@clang-format --dry-run --Werror $(C_FILES)
	@clang-format --dry-run --Werror --style=file:bindings/java/.clang-format $(JAVA_FILES)
	@test ! -x $(BIOME) || $(BIOME) check
	$(PYTHON_BIN)/ruff check .
	$(PYTHON_BIN)/ruff format --check .
	$(PYTHON_BIN)/mypy tools/cookbook bench/run tools/kafka bench/harness

lint-tidy:
	@JOBS=$(JOBS) nice -n 19 tools/tidy $(filter %.c,$(C_FILES))

test-asan:
	$(call build,build/asan,Asan,all unit-tests)
	ctest --test-dir build/asan --parallel $(JOBS) --output-on-failure
	WEIR=build/asan/weir $(PYTEST) -m 'not release'

test-tsan:
	$(call build,build/tsan,Tsan,all state_test)
	build/tsan/state_test
	TSAN_OPTIONS=suppressions=$(CURDIR)/tests/tsan-suppressions.txt \
	    WEIR=build/tsan/weir $(PYTEST) -m threads

test-release:
	$(call build,build,Release,all jar bench-tools faults)
	WEIR=build/weir $(PYTEST) -m 'release or conformance'

# The long tests. A variable on make's command line overrides each size below.

$(LONG_TESTS): test-deps

# Compares random queries with SQLite. SEED=N plays others.
test-queries: COUNT = 100000
test-queries: SEED ?= 0
test-queries:
	$(call build,build,Release,weir)
	cd tests/support && python3 -m random_queries ../../build/weir --jobs $(JOBS) --seed $(SEED) --count $(COUNT)

# Takes about five minutes.
test-crashes: export WEIR_KILLS = 1000
test-crashes: export WEIR_EVERY_FAULT = 1
test-crashes:
	$(call build,build,Release,all faults)
	$(PYTEST) tests/cli/test_kills.py tests/cli/test_faults.py

# Takes about five minutes.
test-kafka-crashes: export WEIR_KAFKA_KILLS = 200
test-kafka-crashes:
	$(call build,build,Release,all)
	$(PYTEST) tests/cli/test_kafka_kills.py

# Takes about five minutes. SEED=N plays others.
test-group-crashes: export WEIR_GROUP_DISTURBANCES = 100
test-group-crashes: export WEIR_GROUP_ROUNDS = 30
test-group-crashes:
	$(call build,build,Release,all)
	$(PYTEST) tests/cli/test_group_kills.py tests/cli/test_group_queries.py

# Runs the jar inside Flink, Kafka Streams and Spark, and on three brokers. Takes about two minutes.
test-jar-hosts:
	$(call build,build,Release,all jar)
	$(PYTEST_ALONE) tests/cli/long/jar_hosts.py

# Checkpoints on Hadoop's mini cluster, and more kills on S3. Takes about five minutes.
test-hdfs:
	$(call build,build,Release,weir)
	WEIR_HDFS=1 $(PYTEST_ALONE) tests/cli/test_remote_state.py

test-soak: export WEIR_SOAK_SECONDS = 1200
test-soak:
	$(call build,build,Release,weir)
	$(PYTEST_ALONE) -s tests/cli/long/soak.py

test-growth:
	$(call build,build,Release,weir bench-measure)
	$(PYTEST_ALONE) -s tests/cli/long/growth.py

# Each build, benchmark and long test that the docs name, at a small size.
test-manual:
	$(PYTEST_ALONE) tests/cli/long/manual.py

# SECONDS for each target. TARGETS="sql csv" picks some.
fuzz: SECONDS = 600
fuzz:
	$(call build,build/fuzz,Fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++,fuzzer)
	cd tests/support && python3 -m fuzzing ../../build/fuzz/fuzzer $(SECONDS) $(TARGETS)

clean:
	rm -rf build
