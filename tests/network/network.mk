# The private network of the tests of net.host. Without OpenSSL's headers those tests are skipped.
NETWORK_SOURCES := $(wildcard tests/network/*.c)

.PHONY: network-programs

test-programs: network-programs

network-programs: $(if $(wildcard /usr/include/openssl/ssl.h),$(BUILD)/tests/programs/in_network)

$(BUILD)/tests/programs/in_network: $(NETWORK_SOURCES) $(wildcard tests/network/*.h) \
		$(GENERATED)/flags.list
	$(call step,cc) $(CC) $(PREPROCESS) $(WARNINGS) -pthread -o $@ $(NETWORK_SOURCES) -lssl -lcrypto

# The linker warns of glibc's resolver in a static program.
$(BUILD)/tests/programs/reach: private STATIC =
