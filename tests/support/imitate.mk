# Unlike the other test programs, this one shares code with the tests.
IMITATE_SOURCES = tests/programs/imitate.c tests/support/imitation.c tests/support/version_tracer.c

$(BUILD)/tests/programs/imitate: $(IMITATE_SOURCES) $(wildcard $(IMITATE_SOURCES:.c=.h)) \
		$(GENERATED)/flags.list
	$(call step,cc) $(CC) $(PREPROCESS) $(WARNINGS) -O1 $(STATIC) -o $@ $(IMITATE_SOURCES)
