# make test [T='lexer build'] runs every test program, or those whose path holds one of the words.

TEST_SOURCES := $(wildcard tests/unit/*_test.c tests/e2e/*_test.c)
ALL_TESTS = $(TEST_SOURCES:%.c=$(BUILD)/%)
chosen = $(if $(T),$(strip $(foreach word,$(T),$(findstring $(word),$(1)))),all)
TESTS = $(foreach test,$(TEST_SOURCES:.c=),$(if $(call chosen,$(test)),$(BUILD)/$(test)))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/programs/*.c))
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c))
TEST_DEFINES = -DSOURCE_DIRECTORY='"$(CURDIR)"' -DBUILD_DIRECTORY='"$(abspath $(BUILD))"'
TEST_LIBRARIES = -lcmocka -pthread
# What tests/support/fixture.c gives each test, for the builds that happen outside one.
TEST_CACHE = $(abspath $(BUILD))/tests/cache-$(shell id -u)
WITH_TEST_CACHE = XDG_CACHE_HOME='$(TEST_CACHE)' CC='$(abspath $(BUILD))/tests/programs/cached cc'

.PHONY: test test-programs launched-programs

test: test-programs
	@sh tests/run.sh $(TESTS)

test-programs: $(TESTS) $(POSTERN) launched-programs

launched-programs: $(TEST_PROGRAMS)

$(BUILD)/tests/%.o: tests/%.c $(GENERATED)/flags.list | $(LISTS)
	$(call step,cc) $(COMPILE) $(TEST_DEFINES) -MMD -MP -c -o $@ $<

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(SUPPORT_OBJECTS) $(LIBRARY_OBJECTS)
	$(call step,link) $(LINK) $(filter-out -static,$(LINK_$(PLATFORM))) -o $@ $^ $(TEST_LIBRARIES)

$(BUILD)/tests/e2e/%_test: $(BUILD)/tests/e2e/%_test.o $(SUPPORT_OBJECTS)
	$(call step,link) $(LINK) -o $@ $^ $(TEST_LIBRARIES)

ifneq ($(and $(SANITIZE),$(filter linux,$(PLATFORM))),)
$(POSTERN): $(BUILD)/tests/support/sanitized/huge_pages.o
$(POSTERN): private OBJECTS += $(BUILD)/tests/support/sanitized/huge_pages.o
endif

# Launched under policies, so static and never sanitized.
$(BUILD)/tests/programs/%: tests/programs/%.c $(GENERATED)/flags.list
	$(call step,cc) $(CC) $(PREPROCESS) $(WARNINGS) -O1 $(STATIC) -pthread -MMD -MP -o $@ $<
