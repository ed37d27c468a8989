# make bench [ONLY='launch footprint'] [MARKDOWN=1] [FULL=1] [CHART=FILE] times postern beside its peers.
# On a busy machine, `chrt -r 1 make bench ONLY=launch` as root gives steadier figures.

BENCH = $(BUILD)/tests/bench/bench
CHART ?= $(BUILD)/launch-time.svg

.PHONY: bench landstrip

# An optional peer, which the bench looks for here.
landstrip:
	npm install --silent --ignore-scripts --prefix $(BUILD)/landstrip @landstrip/landstrip-linux-x64@0.19.2

bench: $(BENCH) $(POSTERN)
	@$(BENCH) $(if $(MARKDOWN),--markdown) $(if $(FULL),--full) --chart $(CHART) $(ONLY)

$(BENCH): $(call objects,$(wildcard tests/bench/*.c tests/bench/groups/*.c) runtime/base/sha256.c \
		tests/support/imitation.c tests/support/version_tracer.c)
	$(call step,link) $(LINK) -o $@ $^ -lm
