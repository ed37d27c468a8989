$(BUILD)/tests/programs/cached: tests/programs/cached.c runtime/base/sha256.c \
		runtime/base/sha256.h $(GENERATED)/flags.list
	$(call step,cc) $(CC) $(PREPROCESS) $(WARNINGS) -O1 $(STATIC) -o $@ $(filter %.c,$^)

# What it has kept is of no more use once the runtime has changed.
test-programs: $(BUILD)/tests/cache.cleared

$(BUILD)/tests/cache.cleared: $(GENERATED)/embedded.c
	@mkdir -p $(@D) && rm -rf '$(TEST_CACHE)'/compiled-* && touch $@
