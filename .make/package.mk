# Installing, the release tarball and the Debian package.

PREFIX ?= /usr/local
VERSION = $(shell sed -n 's/.*POSTERN_VERSION "\(.*\)"/\1/p' compiler/base/version.h)
MAINTAINER ?= The Postern project
MANUAL = $(BUILD)/manual
MANUAL_WRITER = $(BUILD)/write-manual
STAGE = $(BUILD)/stage

# Debian's zsh looks elsewhere beneath /usr.
ZSH_FOLDER ?= site-functions
LIB_FOLDER ?= lib
LIBRARY_HEADER = compiler/library/postern.h
LIBRARY_PAGES = $(if $(LIBRARY_FILES),libpostern postern_policy_new postern_run postern_start)
# Each is the path beneath PREFIX/share of the file of the same name in $(MANUAL).
SHARED = man/man1/postern.1 man/man5/postern-policy.5 $(LIBRARY_PAGES:%=man/man3/%.3) \
	bash-completion/completions/postern \
	zsh/$(ZSH_FOLDER)/_postern fish/vendor_completions.d/postern.fish \
	vim/vimfiles/syntax/postern.vim vim/vimfiles/ftdetect/postern-policy.vim
MANUAL_FILES = $(addprefix $(MANUAL)/,$(notdir $(SHARED)))
DOCUMENTS = README.md LICENSE $(call beneath,docs,*.*) $(EXAMPLES)
# These go beneath share/postern too, since container images have dpkg leave share/doc out.
EXAMPLES = $(call beneath,examples,*.*)
ROOT = $(DESTDIR)$(PREFIX)

# The other functions that a page's NAME section lists.
aliases = $(filter-out $(1),$(shell sed -n '/^.SH NAME/,/^.SH S/p' templates/manual/$(1).3.in | \
	grep -o 'postern_[a-z_]*'))
# Only root can, and only for a real installation.
REFRESH_LOADER = [ -n '$(DESTDIR)' ] || [ "$$(id -u)" != 0 ] || PATH=$$PATH:/sbin ldconfig

.PHONY: manual install install-library uninstall uninstall-library dist deb

manual: $(MANUAL_FILES)
test-programs: manual
# So that `sudo make install` has nothing left to build. A cross build could not run the writer.
all: $(if $(findstring command,$(origin CC) $(origin PLATFORM)),,manual)

$(MANUAL_WRITER): $(call objects,$(MANUAL_SOURCES)) $(LIBRARY_OBJECTS)
	$(call step,link) $(LINK) $(LINK_$(PLATFORM)) -o $@ $^

$(MANUAL_FILES): $(MANUAL_WRITER)
	$(call step,write) $< $(@F) >$@

install: $(POSTERN) $(MANUAL_FILES) $(if $(LIBRARY_FILES),install-library)
	install -d '$(ROOT)/bin'
	install -m 755 $(POSTERN) '$(ROOT)/bin/postern'
	@umask 022; put() { mkdir -p "$${2%/*}" && install -m 644 "$$1" "$$2" || exit; }; \
	for file in $(SHARED); do put $(MANUAL)/$${file##*/} '$(ROOT)'/share/$$file; done; \
	for file in $(DOCUMENTS); do put $$file '$(ROOT)'/share/doc/postern/$$file; done; \
	for file in $(EXAMPLES); do put $$file '$(ROOT)'/share/postern/$$file; done

install-library: $(LIBRARY_FILES)
	install -d '$(ROOT)/include' '$(ROOT)/$(LIB_FOLDER)' '$(ROOT)/$(LIB_FOLDER)/pkgconfig' \
		'$(ROOT)/share' '$(ROOT)/share/man' '$(ROOT)/share/man/man3'
	install -m 644 $(LIBRARY_HEADER) '$(ROOT)/include'
	install -m 644 $(BUILD)/libpostern.a $(BUILD)/$(SONAME) '$(ROOT)/$(LIB_FOLDER)'
	ln -sf $(SONAME) '$(ROOT)/$(LIB_FOLDER)/libpostern.so'
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIB_FOLDER@|$(LIB_FOLDER)|; s|@VERSION@|$(VERSION)|' \
		.make/postern.pc.in | install -m 644 /dev/stdin '$(ROOT)/$(LIB_FOLDER)/pkgconfig/postern.pc'
	@$(foreach page,$(LIBRARY_PAGES),for name in $(call aliases,$(page)); do \
		echo '.so man3/$(page).3' | install -m 644 /dev/stdin '$(ROOT)'/share/man/man3/$$name.3 || \
		exit; done;)
	@$(REFRESH_LOADER)

uninstall-library:
	rm -f '$(ROOT)/include/postern.h' $(foreach file,$(notdir $(LIBRARY_FILES)) pkgconfig/postern.pc, \
		'$(ROOT)/$(LIB_FOLDER)/$(file)') $(foreach page,$(LIBRARY_PAGES), \
		$(foreach name,$(call aliases,$(page)),'$(ROOT)/share/man/man3/$(name).3'))
	@$(REFRESH_LOADER)

uninstall: $(if $(LIBRARY_FILES),uninstall-library)
	rm -f '$(ROOT)/bin/postern' $(foreach file,$(SHARED),'$(ROOT)/share/$(file)')
	rm -rf '$(ROOT)/share/doc/postern' '$(ROOT)/share/postern'

RELEASE = postern-$(VERSION)

dist: $(SCANNERS)
	rm -rf $(STAGE)/$(RELEASE)
	mkdir -p $(STAGE)/$(RELEASE)/.scanners
	cp -R Makefile README.md LICENSE compiler runtime templates tests examples docs .make .ci \
		.clang-format .clang-tidy .github .gitignore .pre-commit-hooks.yaml $(STAGE)/$(RELEASE)
	(cd $(GENERATED) && tar cf - $(SCANNERS:$(GENERATED)/%=%)) | \
		tar xf - -C $(STAGE)/$(RELEASE)/.scanners
	tar czf $(BUILD)/$(RELEASE).tar.gz --owner=0 --group=0 -C $(STAGE) $(RELEASE)

DEB_ARCHITECTURE = $(shell dpkg --print-architecture)

deb: $(POSTERN) $(MANUAL_FILES) $(LIBRARY_FILES)
	rm -rf $(STAGE)/deb
	$(MAKE) install DESTDIR=$(abspath $(STAGE))/deb PREFIX=/usr ZSH_FOLDER=vendor-completions \
		LIB_FOLDER=lib/$(shell $(CC) -print-multiarch)
	strip $(STAGE)/deb/usr/bin/postern $(STAGE)/deb/usr/lib/*/$(SONAME)
	gzip -9n $(STAGE)/deb/usr/share/man/*/*
	mv $(STAGE)/deb/usr/share/doc/postern/LICENSE $(STAGE)/deb/usr/share/doc/postern/copyright
	ln -s copyright $(STAGE)/deb/usr/share/doc/postern/LICENSE
	install -d $(STAGE)/deb $(STAGE)/deb/usr $(STAGE)/deb/DEBIAN
	sed 's/@VERSION@/$(VERSION)/; s/@ARCHITECTURE@/$(DEB_ARCHITECTURE)/; s/@MAINTAINER@/$(MAINTAINER)/' \
		.make/control.in >$(STAGE)/deb/DEBIAN/control
	echo 'activate-noawait ldconfig' >$(STAGE)/deb/DEBIAN/triggers
	echo '$(subst .so., ,$(SONAME)) postern (>= $(VERSION))' >$(STAGE)/deb/DEBIAN/shlibs
	dpkg-deb --root-owner-group -Zgzip --build $(STAGE)/deb \
		$(BUILD)/postern_$(VERSION)_$(DEB_ARCHITECTURE).deb
