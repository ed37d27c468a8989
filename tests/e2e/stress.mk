.PHONY: stress

LAUNCHES ?= 100000

# A fifth of them are in the private network.
stress: $(BUILD)/tests/e2e/stress_test $(POSTERN) $(TEST_PROGRAMS)
	POSTERN_TEST_LAUNCHES=$$(($(LAUNCHES) * 4 / 5)) $< nothing_hangs_strays_leaks_or_is_lost
	POSTERN_TEST_LAUNCHES=$$(($(LAUNCHES) / 5)) $< nor_with_the_relay
