# make [setup] [demo] [test] [lint] [install]; docs/development.md describes each target.

BUILD ?= build
THIS_PLATFORM := $(if $(filter Darwin,$(shell uname -s)),macos,linux)
# linux, macos or windows: the system that postern itself is built for.
PLATFORM ?= $(THIS_PLATFORM)
CFLAGS ?= -O2 -g
RE2C ?= re2c
ifeq ($(PLATFORM) $(origin CC),windows default)
CC = x86_64-w64-mingw32-gcc
endif

WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
GENERATED = $(BUILD)/generated
POSTERN = $(BUILD)/postern$(SUFFIX_$(PLATFORM))

# A folder with one of these names is built only for the platforms that list it.
FOLDERS_linux = posix linux hook tracer learn why library
FOLDERS_macos = posix macos hook
FOLDERS_windows = windows
FEATURES_linux = -D_GNU_SOURCE
FEATURES_macos = -D_DARWIN_C_SOURCE
FEATURES_windows = -D__USE_MINGW_ANSI_STDIO=1
LINK_linux = -Wl,--gc-sections -Wl,-z,relro,-z,now $(if $(SANITIZE),,$(STATIC))
LINK_macos = -Wl,-dead_strip
LINK_windows = -Wl,--gc-sections,--dynamicbase,--nxcompat -static -municode -fstack-protector-strong
LIBRARIES_windows = -lntdll
SUFFIX_windows = .exe

# -static, where the system has a static libc: it halves the start-up time of `postern run`.
STATIC = $(if $(filter /%,$(shell $(CC) -print-file-name=libc.a)),-static)
SANITIZERS = $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
PREPROCESS = -std=c11 -I. -Iruntime/$(PLATFORM)/sys -I$(GENERATED) $(FEATURES_$(PLATFORM)) $(CPPFLAGS)
COMPILE = $(CC) $(PREPROCESS) $(WARNINGS) -ffunction-sections -fdata-sections \
	-fstack-protector-strong -ffile-prefix-map=$(CURDIR)=. $(SANITIZERS) $(CFLAGS)
LINK = $(CC) $(SANITIZERS) $(CFLAGS) $(LDFLAGS)

beneath = $(sort $(foreach depth,/ /*/ /*/*/ /*/*/*/,$(wildcard $(1)$(depth)$(2))))
FOREIGN = $(filter-out $(FOLDERS_$(PLATFORM)),posix linux hook tracer learn why library macos windows)
native = $(foreach file,$(1),$(if $(filter $(FOREIGN),$(subst /, ,$(dir $(file)))),,$(file)))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

LAUNCHER_ONLY = runtime/base/freestanding.c runtime/%/start.c
RUNTIME_SOURCES := $(filter-out $(LAUNCHER_ONLY),$(call native,$(call beneath,runtime,*.c)))
MANUAL_SOURCES := $(wildcard compiler/cli/manual/*.c)
COMPILER_SOURCES := $(filter-out $(MANUAL_SOURCES) compiler/library/%, \
	$(call native,$(call beneath,compiler,*.c)))
SCANNERS := $(patsubst %.re,$(GENERATED)/%.c,$(call beneath,compiler,*.re))
EMBEDDED := $(call beneath,runtime,*.[ch]) $(call beneath,templates,*.in) \
	$(call beneath,templates,*.policy)
LISTS = $(GENERATED)/commands.inc $(GENERATED)/targets.inc $(GENERATED)/host.inc

OBJECTS = $(call objects,$(RUNTIME_SOURCES) $(COMPILER_SOURCES)) $(SCANNERS:.c=.o) \
	$(GENERATED)/embedded.o
LIBRARY_OBJECTS = $(filter-out $(BUILD)/compiler/cli/main.o,$(OBJECTS))

.PHONY: all setup demo clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:
# Some tests run make on a copy of this tree.
unexport BUILD SANITIZE T

# V=1 shows whole commands.
step = $(if $(V),,@echo '$(1) $@';) mkdir -p $(@D) &&
# Writes the words, one to a line, but leaves the file's time alone if they are the same.
remember = @mkdir -p $(@D); printf '%s\n' $(1) >$@.$$$$; \
	if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv $@.$$$$ $@; fi

all: $(POSTERN)

$(POSTERN): $(OBJECTS) $(GENERATED)/objects.list
	$(call step,link) $(LINK) $(LINK_$(PLATFORM)) -o $@ $(OBJECTS) $(LIBRARIES_$(PLATFORM))

$(BUILD)/%.o: %.c $(GENERATED)/flags.list | $(LISTS)
	$(call step,cc) $(COMPILE) -MMD -MP -c -o $@ $<

$(GENERATED)/%.o: $(GENERATED)/%.c $(GENERATED)/flags.list
	$(call step,cc) $(COMPILE) -MMD -MP -c -o $@ $<

# A release tarball carries its scanners ready made, so that it builds without re2c.
$(GENERATED)/%.c: .scanners/%.c
	$(call step,copy) cp $< $@

$(GENERATED)/%.c: %.re
	$(call step,re2c) $(RE2C) -W -Werror -i --no-generation-date --no-version \
		--encoding-policy fail -o $@ $<

$(GENERATED)/embedded.c: compiler/base/embed.sh $(EMBEDDED) $(GENERATED)/embedded.list
	$(call step,embed) sh $< $(EMBEDDED) >$@

rows = $(foreach name,$(sort $(basename $(notdir $(filter $(1)/%,$(COMPILER_SOURCES))))),'ROW($(name))')

$(GENERATED)/commands.inc: FORCE
	$(call remember,$(call rows,compiler/cli/commands))

$(GENERATED)/targets.inc: FORCE
	$(call remember,$(call rows,compiler/lower/targets))

ARCHITECTURE = $(subst arm64,aarch64,$(firstword $(subst -, ,$(shell $(CC) -dumpmachine))))

$(GENERATED)/host.inc: FORCE
	$(call remember,'"$(ARCHITECTURE)-$(PLATFORM)"')

$(GENERATED)/embedded.list: FORCE
	$(call remember,$(EMBEDDED))

$(GENERATED)/objects.list: FORCE
	$(call remember,$(OBJECTS))

$(GENERATED)/flags.list: FORCE
	$(call remember,$(COMPILE) $(LDFLAGS))

setup:
	@CC='$(CC)' RE2C='$(RE2C)' sh .make/setup.sh

# So that `make -j setup test` builds nothing before its tools are there.
$(LISTS) $(SCANNERS) $(GENERATED)/flags.list: | $(filter setup,$(MAKECMDGOALS))

demo: $(POSTERN)
	cat examples/echo.policy
	$(POSTERN) build examples/echo.policy --out-dir $(BUILD)/demo
	$(BUILD)/demo/echo
	$(BUILD)/demo/echo --not-allowed; test $$? = 4

clean:
	rm -rf $(BUILD)

include tests/tests.mk .make/library.mk .make/package.mk .make/lint.mk $(wildcard tests/*/*.mk)
-include $(call beneath,$(BUILD)/compiler,*.d) $(call beneath,$(BUILD)/runtime,*.d) \
	$(call beneath,$(BUILD)/tests,*.d) $(call beneath,$(GENERATED),*.d)
