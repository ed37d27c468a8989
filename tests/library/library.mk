# The tests of libpostern. Its host is beside them, since a later pass copies only those folders.

LIBRARY_HOST = $(BUILD)/tests/e2e/library_host

$(LIBRARY_HOST): $(call objects,$(wildcard tests/library/*.c)) $(BUILD)/libpostern.a
	$(call step,link) $(LINK) -o $@ $^ -pthread

$(BUILD)/tests/e2e/library_test: $(BUILD)/libpostern.a | $(LIBRARY_FILES)
$(BUILD)/tests/e2e/library_hosts_test $(BUILD)/tests/e2e/two_step_test: | $(LIBRARY_HOST)
$(BUILD)/tests/e2e/stress_test: | $(LIBRARY_HOST)
