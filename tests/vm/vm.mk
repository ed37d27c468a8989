# make test-vm [KERNELS=amd64-6.1] runs the tests in tests/vm/plan on Debian's kernels, under qemu.

KERNELS ?= amd64-6.1 amd64-6.12 arm64-6.1
PLAN = tests/vm/plan
VM_TESTS := $(sort $(shell awk '/^[a-z]/ { print $$2 }' $(PLAN)))

.PHONY: test-vm test-vm-everyday vm-programs

vm-programs: $(VM_TESTS:%=$(BUILD)/tests/e2e/%_test) $(POSTERN) $(TEST_PROGRAMS) \
	$(if $(EVERYDAY),network-programs)

test-vm: vm-programs
	+@MAKE='$(MAKE)' PLAN='$(PLAN)' bash tests/vm/run.sh '$(abspath $(BUILD))' $(KERNELS)

test-vm-everyday:
	+@EVERYDAY=1 $(MAKE) -s test-vm BUILD='$(BUILD)' PLAN=tests/vm/everyday-plan \
		KERNELS='$(filter amd64-%,$(KERNELS))'
