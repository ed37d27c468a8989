# Tries the hook and examples/whole-agent.policy in the real coding agents. CI does not run it.
HARNESSES ?= $(BUILD)/harnesses
HARNESS_PACKAGES = @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0

.PHONY: test-harnesses

$(HARNESSES)/node_modules:
	npm install --silent --ignore-scripts --prefix $(HARNESSES) $(HARNESS_PACKAGES)
	npm rebuild --silent --prefix $(HARNESSES) @anthropic-ai/claude-code

test-harnesses: $(POSTERN) $(BUILD)/tests/programs/imitate | $(HARNESSES)/node_modules
	@unshare --net --pid --fork --mount-proc \
		$$(test $$(id -u) = 0 || echo --map-current-user --keep-caps) \
		python3 -B tests/harnesses/sessions.py $(BUILD) $(HARNESSES)/node_modules $(T)
