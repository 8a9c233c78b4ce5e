# make        builds build/weir
# make demo   installs what is missing, builds, and ranks hot items in generated clicks
# make test   installs what is missing, then runs the linters and every test

JOBS ?= $(shell nproc)

.PHONY: all bench-tools demo test lint clean

all: build/Makefile
	@cmake --build build --parallel $(JOBS) --target weir -- --no-print-directory

bench-tools: build/Makefile
	@cmake --build build --parallel $(JOBS) --target bench-tools -- --no-print-directory

build/Makefile:
	cmake -S . -B build -G "Unix Makefiles" -DCMAKE_BUILD_TYPE=Release

clean:
	rm -rf build
