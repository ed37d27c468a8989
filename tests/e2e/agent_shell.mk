.PHONY: test-agent-shell

HOSTS ?= this debian ubuntu docker rhel9 rhel8 wsl
SLOW_TESTS = $(BUILD)/tests/e2e/agent_shell_test $(BUILD)/tests/e2e/everyday_presets_test

test-agent-shell: $(SLOW_TESTS) $(POSTERN) $(TEST_PROGRAMS)
	@for host in $(HOSTS); do for tests in $(SLOW_TESTS); do \
		echo "$$tests on $$host:"; POSTERN_TEST_HOST=$$host $$tests '*slow?' || exit; \
	done; done
	POSTERN_TEST_OWN_BUILD=1 $< 'this_project_builds*'
