# make bench [ONLY='launch footprint'] [MARKDOWN=1] [CHART=FILE] times postern beside its peers.
# On a busy machine, `chrt -r 1 make bench ONLY=launch` as root gives steadier figures.

BENCH = $(BUILD)/tests/bench/bench
CHART ?= $(BUILD)/launch-time.svg

.PHONY: bench

bench: $(BENCH) $(POSTERN)
	@$(BENCH) $(if $(MARKDOWN),--markdown) --chart $(CHART) $(ONLY)

$(BENCH): $(call objects,$(wildcard tests/bench/*.c tests/bench/groups/*.c) runtime/base/sha256.c)
	$(call step,link) $(LINK) -o $@ $^ -lm
