# libpostern, which is only for Linux. It carries two programs: the compiler and the runner.

SONAME = libpostern.so.0
LIBRARY_FILES = $(if $(filter linux,$(PLATFORM)),$(addprefix $(BUILD)/,libpostern.a $(SONAME) libpostern.so))
HELPERS = $(BUILD)/library
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

RUNNER_SOURCES := $(wildcard compiler/library/runner/*.c)
HELPER_SOURCES := $(wildcard compiler/library/compiler/*.c)
HOST_SOURCES := $(wildcard compiler/library/host/*.c)

.PHONY: library

library: $(LIBRARY_FILES)
all: library

# Of the embedded files, this compiler needs only the presets.
$(GENERATED)/presets.c: compiler/base/embed.sh $(filter %.policy,$(EMBEDDED)) $(GENERATED)/embedded.list
	$(call step,embed) sh $< $(filter %.policy,$^) >$@

$(HELPERS)/compiler: $(call objects,$(HELPER_SOURCES)) $(GENERATED)/presets.o \
		$(filter-out $(GENERATED)/embedded.o,$(LIBRARY_OBJECTS)) $(GENERATED)/objects.list
	$(call step,link) $(LINK) $(LINK_linux) $(if $(SANITIZE),,-s) -o $@ $(filter %.o,$^)

# The runner is built as a launcher is: from one file, with its target's flags, and never sanitized.
TARGET_HEADER = compiler/lower/linux_target.h
target_flags = $(shell echo 'flags: $(1)' | \
	$(CC) $(PREPROCESS) -include $(TARGET_HEADER) -E -P -x c - | sed -n 's/" *"//g; s/^flags: "\(.*\)"/\1/p')
RUNNER_COMPILE = $(CC) $(PREPROCESS) $(call target_flags,FLAGS_FOR_$(ARCHITECTURE)) $(filter -O0,$(CFLAGS))
RUNNER_LINK = $(CC) $(call target_flags,LINK_FLAGS_FOR_$(ARCHITECTURE) \
	$(if $(filter zig,$(notdir $(CC)))," " LINK_FLAGS_FOR_ZIG))

$(GENERATED)/runner.c: FORCE
	$(call remember,$(foreach file,$(RUNTIME_SOURCES) runtime/base/freestanding.c \
		$(RUNNER_SOURCES),'#include "$(file)"'))

$(GENERATED)/runner.o: $(GENERATED)/runner.c $(TARGET_HEADER) $(GENERATED)/flags.list
	$(call step,cc) $(RUNNER_COMPILE) -MMD -MP -c -o $@ $<

$(GENERATED)/runner_start.o: runtime/linux/start.c $(TARGET_HEADER) $(GENERATED)/flags.list
	$(call step,cc) $(RUNNER_COMPILE) -Dlauncher_main=runner_main -MMD -MP -c -o $@ $<

$(HELPERS)/runner: templates/linux.ld.in $(GENERATED)/runner.o $(GENERATED)/runner_start.o
	$(call step,link) $(subst launcher.ld,$<,$(RUNNER_LINK)) -o $@ $(filter %.o,$^)

$(BUILD)/compiler/library/host/%.o: compiler/library/host/%.c $(GENERATED)/flags.list
	$(call step,cc) $(COMPILE) -fPIC -fvisibility=hidden -fno-lto -DHELPER_DIRECTORY='"$(HELPERS)"' \
		-MMD -MP -c -o $@ $<

$(BUILD)/compiler/library/host/files.o: $(HELPERS)/compiler $(HELPERS)/runner

# In one object, the names that its files share can be made local.
$(HELPERS)/postern.o: $(call objects,$(HOST_SOURCES))
	$(call step,link) $(CC) -r -nostdlib -o $@ $^ && $(OBJCOPY) --localize-hidden $@

$(BUILD)/libpostern.a: $(HELPERS)/postern.o
	$(call step,archive) rm -f $@ && $(AR) rcsD $@ $<

$(GENERATED)/exports.map: FORCE
	$(call remember,'{ global: postern_*; local: *; };')

# Unloading it would lose the descriptors that it keeps.
$(BUILD)/$(SONAME): $(HELPERS)/postern.o $(GENERATED)/exports.map
	$(call step,link) $(LINK) -shared -pthread -o $@ $< \
		-Wl,-soname,$(SONAME),--version-script,$(GENERATED)/exports.map,-z,relro,-z,now,-z,nodelete

$(BUILD)/libpostern.so: $(BUILD)/$(SONAME)
	$(call step,link) ln -sf $(SONAME) $@
