# make test-macos, on Linux: links postern and launchers for macOS with zig, and runs the macOS
# runtime on a simulation of Darwin. make test-on-macos, on a Mac: runs real launchers.

ZIG ?= zig
MACOS_BUILD = $(BUILD)/macos
SIMULATION = $(MACOS_BUILD)/simulation
DARWIN_HEADERS = $(addprefix $(SIMULATION)/,bsm/audit.h crt_externs.h libproc.h mach-o/dyld.h \
	mach/mach_time.h sys/attr.h sys/event.h)
NATIVE_TEST = $(BUILD)/tests/macos/native_test
MACOS_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/macos/*_test.c))

.PHONY: test-macos test-on-macos lint-macos at-once

test-macos: $(MACOS_TESTS) $(POSTERN) $(TEST_PROGRAMS) $(SIMULATION)/darwin.o $(DARWIN_HEADERS) \
		$(MACOS_BUILD)/aarch64/postern $(MACOS_BUILD)/x86_64/postern
	@ZIG='$(ZIG)' $(WITH_TEST_CACHE) sh tests/run.sh $(MACOS_TESTS)

test-on-macos: $(NATIVE_TEST) $(POSTERN)
	$(NATIVE_TEST)

$(MACOS_BUILD)/aarch64/postern $(MACOS_BUILD)/x86_64/postern: $(MACOS_BUILD)/%/postern: FORCE
	@command -v $(ZIG) >/dev/null || { echo 'test-macos needs zig on PATH, or ZIG=FILE' >&2; exit 1; }
	@XDG_CACHE_HOME='$(TEST_CACHE)' $(MAKE) --no-print-directory PLATFORM=macos BUILD=$(@D) \
		SANITIZE= WERROR=-Werror CC='$(ZIG) cc -target $*-macos.13.0' \
		CFLAGS='-O0 -g0 -fno-sanitize=undefined' at-once

# zig takes as long to start as to compile a file, and keeps a cache of objects itself.
at-once: $(LISTS) $(SCANNERS) $(GENERATED)/embedded.c
	@$(COMPILE) $(LINK_$(PLATFORM)) -o $(POSTERN) $(RUNTIME_SOURCES) $(COMPILER_SOURCES) $(filter %.c,$^)

$(NATIVE_TEST): $(NATIVE_TEST).o
	$(call step,link) $(LINK) -o $@ $^ $(TEST_LIBRARIES)

$(filter-out $(NATIVE_TEST),$(MACOS_TESTS)): %: %.o $(BUILD)/tests/macos/simulated.o $(SUPPORT_OBJECTS)
	$(call step,link) $(LINK) -o $@ $^ $(TEST_LIBRARIES)

$(SIMULATION)/darwin.o: tests/macos/simulation/darwin.c tests/macos/simulation/darwin.h
	$(call step,cc) $(CC) $(PREPROCESS) $(WARNINGS) -O1 -fPIE -c -o $@ $<

$(DARWIN_HEADERS):
	@mkdir -p $(@D) && : >$@

# The macOS runtime is checked as the simulation compiles it.
lint: lint-macos
lint-macos: $(DARWIN_HEADERS) $(patsubst %,$(BUILD)/tidy/%.ok,$(foreach folder,runtime tests, \
	$(call beneath,$(folder)/macos,*.c)))
$(patsubst %,$(BUILD)/tidy/%.ok,$(wildcard runtime/macos/*.c)): | $(DARWIN_HEADERS)
$(BUILD)/tidy/runtime/macos/%: TIDY_FLAGS = $(PREPROCESS) -I$(SIMULATION) \
	-include tests/macos/simulation/darwin.h
$(BUILD)/tidy/runtime/macos/%: TIDY_CHECKS = '--checks=clang-analyzer-*osx.*'
