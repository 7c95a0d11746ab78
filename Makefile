# A thin front for CMake and Ninja. `make run ARGS='--listen 127.0.0.1:9000'` passes flags to the server.
BUILD ?= build
CMAKE_FLAGS ?=
# Each compiler process can take a gigabyte, so go by cores and not by Ninja's larger default.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

FUZZ_SECONDS ?= 600
KILLS ?= 200
RUNNERS ?= $(BUILD)/runners
UNOPTIMISED = -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0
PYTEST = DEFLAKE_BINARY=$(abspath $(BUILD))/deflake DEFLAKE_RUNNERS=$(abspath $(RUNNERS)) \
  /usr/bin/python3 -B -m pytest -q -p no:cacheprovider $(PYTEST_FLAGS)
RUNNER_TESTS = -n $(JOBS) --dist loadgroup $(addprefix tests/e2e/client/,contract.py wrappers.py projects/*.py)

.PHONY: build run demo test test-unit test-memory test-threads check-files test-runners test-slow-runners test-gated test-release clients release test-system test-torch faults bench bench-bad-days packages fuzz configure clean

build: configure
	cmake --build $(BUILD) -j $(JOBS) --target deflake

run: build
	$(BUILD)/deflake serve $(ARGS)

demo: build
	scripts/demo $(BUILD)/deflake $(ARGS)

test:
	@scripts/install-packages build test
	cmake -S . -B $(BUILD) -G Ninja -DBUILD_TESTING=ON $(CMAKE_FLAGS)
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error

# Quick, since it optimises nothing: `make test-unit ARGS='"a release*"'`.
test-unit:
	@scripts/install-packages build test
	@test -f build-debug/build.ninja || cmake -S . -B build-debug -G Ninja $(UNOPTIMISED)
	cmake --build build-debug -j $(JOBS) --target unit_tests
	build-debug/tests/unit_tests $(ARGS)

test-memory:
	$(MAKE) test BUILD=build-memory CMAKE_FLAGS="$(UNOPTIMISED) -DDEFLAKE_SANITIZE=address,undefined"

test-threads:
	$(MAKE) faults BUILD=build-threads KILLS=3 PYTEST_FLAGS="-k 'test_mixed_load or system_failover'" \
	  CMAKE_FLAGS="$(UNOPTIMISED) -DDEFLAKE_SANITIZE=thread"

# A unit hides an include that one of its files lacks.
check-files:
	@scripts/install-packages build test
	cmake -S . -B build-files -G Ninja $(UNOPTIMISED) -DDEFLAKE_UNITS=OFF -DDEFLAKE_WERROR=ON
	cmake --build build-files -j $(JOBS)

test-runners: build
	@scripts/install-packages test
	scripts/install-runners $(abspath $(RUNNERS))
	$(PYTEST) -m "not slow" $(RUNNER_TESTS)

test-slow-runners: build
	@scripts/install-packages test
	scripts/install-runners $(abspath $(RUNNERS)) usual slow
	$(PYTEST) -m slow $(RUNNER_TESTS)

# Our unit tests, judged by our own server.
test-gated:
	cmake -S . -B $(BUILD) -G Ninja -DBUILD_TESTING=ON $(CMAKE_FLAGS)
	cmake --build $(BUILD) -j $(JOBS) --target deflake unit_tests
	scripts/gate-unit-tests $(BUILD)

test-system: packages
	@scripts/install-packages test system
	scripts/install-runners $(abspath $(RUNNERS))
	$(PYTEST) -n $(JOBS) tests/e2e/*/system_*.py

test-torch: build
	@scripts/install-packages test torch
	$(PYTEST) tests/e2e/pytorch/torch_client.py

faults: build
	@scripts/install-packages test system
	DEFLAKE_KILLS=$(KILLS) $(PYTEST) -s $(addprefix tests/e2e/,server/test_faults.py server/heavy_uploads.py storage/system_failover.py)

bench:
	@scripts/install-packages build test
	cmake -S . -B $(BUILD) -G Ninja -DBUILD_TESTING=ON $(CMAKE_FLAGS)
	cmake --build $(BUILD) -j $(JOBS) --target deflake bench
	/usr/bin/python3 -B tests/e2e/support/postgres.py $(BUILD)/tests/bench/bench $(BUILD)/deflake $(BUILD)/bench-data $(ARGS)

bench-bad-days: build
	@scripts/install-packages test
	/usr/bin/python3 -B tests/e2e/support/postgres.py /usr/bin/python3 -B tests/bench/bad_days $(BUILD)/deflake $(ARGS)

packages: build
	@scripts/install-packages package
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/packages

# `make clients SYSTEMS=linux-x86_64` builds only that one.
clients:
	scripts/build-clients $(BUILD) $(JOBS) $(SYSTEMS)

release: clients
	$(MAKE) packages
	scripts/pack-clients $(BUILD)/clients $(BUILD)/packages

test-release: release
	@scripts/install-packages test system emulators
	scripts/install-runners $(abspath $(RUNNERS)) usual windows
	$(PYTEST) -n $(JOBS) tests/e2e/release/released_*.py

fuzz:
	@scripts/install-packages build test lint
	CC=clang CXX=clang++ cmake -S . -B build-fuzz -G Ninja -DDEFLAKE_FUZZ=ON -DDEFLAKE_SANITIZE=address,undefined \
	  -DCMAKE_CXX_FLAGS_RELEASE=-O1
	cmake --build build-fuzz -j $(JOBS) --target fuzzers
	scripts/fuzz build-fuzz $(FUZZ_SECONDS) $(JOBS)

configure:
	@scripts/install-packages build
	@test -f $(BUILD)/build.ninja -a -z "$(CMAKE_FLAGS)" || cmake -S . -B $(BUILD) -G Ninja -DBUILD_TESTING=OFF $(CMAKE_FLAGS)

clean:
	rm -rf $(BUILD)
