# make test-windows [T=words]: builds for Windows with MinGW-w64, and tests that under Wine.

MINGW ?= x86_64-w64-mingw32-gcc
WINDOWS = $(BUILD)/windows
WINDOWS_FLAGS = -std=c11 -I. -I$(GENERATED) $(FEATURES_windows)
WINDOWS_TESTS = $(foreach test,$(basename $(wildcard tests/windows/*_test.c)), \
	$(if $(call chosen,$(test)),$(BUILD)/$(test)))

.PHONY: test-windows windows-programs windows-kit lint-windows

test-windows: $(WINDOWS_TESTS) $(TEST_PROGRAMS) windows-programs windows-kit \
		$(WINDOWS)/limit_spy.o
	@sh tests/windows/with-wine.sh $(abspath $(WINDOWS))/wine sh tests/run.sh $(WINDOWS_TESTS)

windows-programs: $(POSTERN) $(WINDOWS)/actor.exe
	@$(MAKE) --no-print-directory PLATFORM=windows CC=$(MINGW) BUILD=$(WINDOWS) SANITIZE= all

# A folder to copy to a real Windows host, where `sh native.sh` tests what Wine cannot.
windows-kit: windows-programs
	@mkdir -p $(WINDOWS)/kit
	@cp $(WINDOWS)/postern.exe $(WINDOWS)/actor.exe tests/windows/kit/* $(WINDOWS)/kit
	@$(WITH_TEST_CACHE) $(POSTERN) build --target x86_64-windows --cc $(MINGW) \
		--out-dir $(WINDOWS)/kit tests/windows/kit/*.policy

$(WINDOWS)/actor.exe: tests/windows/programs/actor.c
	$(call step,cc) $(MINGW) $(WINDOWS_FLAGS) $(WARNINGS) -O1 -s -municode -o $@ $<

$(WINDOWS)/limit_spy.o: tests/windows/programs/limit_spy.c $(wildcard runtime/*/*.h)
	$(call step,cc) $(MINGW) $(WINDOWS_FLAGS) $(WARNINGS) -ffreestanding -c -o $@ $<

$(BUILD)/tests/windows/%_test: $(BUILD)/tests/windows/%_test.o $(BUILD)/tests/windows/wine.o \
		$(SUPPORT_OBJECTS)
	$(call step,link) $(LINK) -o $@ $^ $(TEST_LIBRARIES)

# `make lint` passes over every folder named windows.
WINDOWS_C = $(wildcard runtime/windows/*.c compiler/*/windows/*.c compiler/*/*/windows/*.c \
	tests/windows/programs/*.c)
WINE_C = $(wildcard tests/windows/*.c)

lint-windows: $(WINDOWS_C:%=$(WINDOWS)/tidy/%.ok) $(WINE_C:%=$(BUILD)/tidy/%.ok) \
	$(WINE_C:%=$(BUILD)/warnings/%.ok)

$(WINDOWS)/tidy/%.ok: % .clang-tidy $(wildcard runtime/windows/*.h) | $(LISTS)
	$(call step,tidy) clang-tidy --quiet --checks=clang-diagnostic-* $< -- \
		--target=x86_64-w64-mingw32 $(WINDOWS_FLAGS) $(WARNINGS) >$@.log 2>&1 || \
		{ cat $@.log; exit 1; }
	@mv $@.log $@
