# make bench [ONLY='launch footprint'] [MARKDOWN=FILE] [FULL=1] [CHART=FILE] times postern beside its peers.
# FILE gets the measurements without their targets; MARKDOWN=1 prints just those.
# FULL=1 takes the largest inputs, and leaves out the group `endurance` unless ONLY names it.
# On a busy machine, `chrt -r 1 make bench ONLY=launch` as root gives steadier figures.

BENCH = $(BUILD)/tests/bench/bench
CHART ?= $(BUILD)/launch-time.svg

.PHONY: bench landstrip sandbox-runtime

# Optional peers, which the bench looks for here. sandbox-runtime also needs socat and ripgrep.
landstrip:
	npm install --silent --ignore-scripts --prefix $(BUILD)/landstrip @landstrip/landstrip-linux-x64@0.19.2

sandbox-runtime:
	npm install --silent --ignore-scripts --prefix $(BUILD)/$@ @anthropic-ai/sandbox-runtime@0.0.84

bench: $(BENCH) $(POSTERN) $(BUILD)/tests/programs/imitate $(BUILD)/tests/programs/hog \
		$(BUILD)/tests/programs/forks network-programs
	@$(BENCH) $(if $(MARKDOWN),--markdown $(patsubst 1,-,$(MARKDOWN))) \
		$(if $(FULL),--full) --chart $(CHART) $(ONLY)

$(BENCH): $(call objects,$(wildcard tests/bench/*.c tests/bench/groups/*.c) runtime/base/sha256.c \
		tests/support/imitation.c tests/support/joining.c tests/support/version_tracer.c) \
		$(BUILD)/libpostern.a
	$(call step,link) $(LINK) -o $@ $^ -lm -pthread
