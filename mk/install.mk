# The manual, shell completions, `make install` and the Debian package.

PREFIX ?= /usr/local
ZSH_COMPLETIONS ?= share/zsh/site-functions
MAINTAINER ?= perfpipe maintainers <perfpipe@localhost>

# Not every shell expands the tilde in PREFIX=~/.local.
INSTALL_ROOT := $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
PAGES := $(patsubst man/%.scd,%,$(wildcard man/*.scd))
SCHEMAS := $(notdir $(wildcard schemas/*))
section_of = man$(subst .,,$(suffix $(1)))

# All that is installed, as SOURCE:DESTINATION.
PACKED_BUILD ?= $(BUILD)
PROGRAM_FILES := $(foreach tool,$(TOOLS),$(PACKED_BUILD)/bin/$(tool):bin/$(tool))
DATA_FILES = \
  packaging/perfpipe.service:lib/systemd/system/perfpipe.service \
  $(if $(AGENT),$(PACKED_BUILD)/$(AGENT):$(AGENT)) \
  $(foreach page,$(PAGES),$(BUILD)/man/$(page):share/man/$(call section_of,$(page))/$(page)) \
  $(foreach schema,$(SCHEMAS),schemas/$(schema):share/perfpipe/schemas/$(schema)) \
  $(foreach tool,$(TOOLS),$(BUILD)/completions/$(tool).bash:share/bash-completion/completions/$(tool)) \
  $(foreach tool,$(TOOLS),$(BUILD)/completions/$(tool).zsh:$(ZSH_COMPLETIONS)/_$(tool))

.PHONY: man completions install uninstall deb

man: $(PAGES:%=$(BUILD)/man/%)

$(BUILD)/man/%: man/%.scd
	@mkdir -p $(@D)
	@scdoc <$< >$@

# Completions come from each tool's own --help, so they cannot fall behind it.
completions: $(TOOLS:%=$(BUILD)/completions/%.bash) $(TOOLS:%=$(BUILD)/completions/%.zsh)

$(BUILD)/completions/%.bash $(BUILD)/completions/%.zsh: $(BUILD)/bin/% packaging/completions.awk
	@mkdir -p $(@D)
	@$< --help >$(@D)/$*.help
	@for shell in bash zsh; do \
	  awk -v shell=$$shell -v tool=$* -f packaging/completions.awk $(@D)/$*.help \
	    >$(@D)/$*.$$shell || exit; \
	done

install_each = for pair in $(2); do \
	  install -D -m $(1) "$${pair%:*}" "$(INSTALL_ROOT)/$${pair\#\#*:}" || exit; \
	done
install_all = $(call install_each,755,$(PROGRAM_FILES)); $(call install_each,644,$(DATA_FILES))

install: all man completions
	@$(install_all)
	@echo "INSTALL $(INSTALL_ROOT)"

uninstall:
	@for pair in $(PROGRAM_FILES) $(DATA_FILES); do rm -f "$(INSTALL_ROOT)/$${pair##*:}" || exit; done
	@for folder in "$(INSTALL_ROOT)/share/perfpipe/schemas" "$(INSTALL_ROOT)/share/perfpipe" \
	  "$(INSTALL_ROOT)/lib/perfpipe"; do \
	  [ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; \
	done
	@echo "UNINSTALL $(INSTALL_ROOT)"

deb: INSTALL_ROOT := $(BUILD)/deb/debian/perfpipe/usr
deb: override ZSH_COMPLETIONS := share/zsh/vendor-completions
deb: all man completions
	@rm -rf $(BUILD)/deb
	@$(install_all)
	@packaging/make-deb $(BUILD) $(VERSION) '$(MAINTAINER)'
