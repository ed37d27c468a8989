# make lint: layout, the order of folders, clang-tidy, and warnings as errors under gcc and clang.

ALL_C := $(foreach folder,compiler runtime tests examples,$(call beneath,$(folder),*.[ch]))
NATIVE_C := $(filter %.c,$(call native,$(ALL_C)))
# A launcher's start-up code and its string functions exist only without a libc.
TIDY_FLAGS = $(PREPROCESS) $(TEST_DEFINES) -Icompiler/library $(if $(filter $(LAUNCHER_ONLY),$<),-ffreestanding)

.PHONY: lint lint-format lint-layers lint-tidy lint-warnings lint-musl format

lint: lint-format lint-layers lint-tidy lint-warnings

format:
	clang-format -i $(ALL_C)

lint-format:
	@clang-format --dry-run -Werror $(ALL_C)

lint-layers:
	@awk -f .make/layers.awk .make/layers $(filter-out tests/% examples/%,$(ALL_C)) $(call beneath,compiler,*.re)

lint-tidy: $(NATIVE_C:%=$(BUILD)/tidy/%.ok)

# The analyzer is slow, so a file is checked again only if it or one of its own headers has changed.
# Its graphs are large, and huge pages make them quicker to walk. It gives clang's warnings too.
$(BUILD)/tidy/%.ok: % .clang-tidy | $(LISTS)
	$(call step,tidy) GLIBC_TUNABLES=glibc.malloc.hugetlb=1 clang-tidy --quiet $(TIDY_CHECKS) $< -- \
		$(TIDY_FLAGS) $(WARNINGS) -Werror -Wp,-dependency-file,$(@:.ok=.d),-MP,-MT,$@ >$@.log 2>&1 || \
		{ cat $@.log; exit 1; }
	@mv $@.log $@

-include $(wildcard $(ALL_C:%=$(BUILD)/tidy/%.d))

# With STRICTLY_BUILT set, gcc is left out where `make test WERROR=-Werror` gives the same warnings.
BUILT_C = $(RUNTIME_SOURCES) $(COMPILER_SOURCES) $(MANUAL_SOURCES) $(TEST_SOURCES) \
	$(wildcard tests/support/*.c tests/programs/*.c)
WARNED_C = $(filter-out $(if $(STRICTLY_BUILT),$(BUILT_C)),$(NATIVE_C)) $(SCANNERS)

lint-warnings: $(WARNED_C:%=$(BUILD)/warnings/%.ok)

# clang-tidy does not read the scanners.
$(BUILD)/warnings/%.ok: % $(filter %.h,$(ALL_C)) | $(LISTS)
	$(call step,warnings) for cc in gcc $(if $(filter $<,$(SCANNERS)),clang); do \
		$$cc $(TIDY_FLAGS) $(WARNINGS) -Werror -fsyntax-only $< || exit; done
	@touch $@

# Alpine's C library lacks much that glibc has. Only the kernel's headers are missing from musl-gcc.
lint-musl: | $(LISTS)
	$(call step,musl) musl-gcc $(PREPROCESS) -Werror=implicit-function-declaration -fsyntax-only \
		-idirafter /usr/include -idirafter /usr/include/$(shell $(CC) -print-multiarch) \
		$(COMPILER_SOURCES) $(MANUAL_SOURCES) $(HELPER_SOURCES) $(HOST_SOURCES)
