# `make lint` checks all code, tests included. Each C++ unit is checked again only when it changes.
CODE_FOLDERS := agent libstream tools tests demo mk .ci
code_files = $(shell find $(CODE_FOLDERS) -type f \( $(1) \))
scripts_for = $(shell grep -rlE '^\#!.*\b($(1))\b' $(CODE_FOLDERS))
# tests/programs holds inputs, whose odd code is the point, so they are only formatted.
# Most of clang-tidy's time goes on the headers of libraries, so it takes whole trees as units.
TIDY_TREES := $(patsubst %/,%,$(wildcard libstream/*/)) tests/unit
TIDY_UNITS := $(TIDY_TREES:%=trees/%) tests/fuzz/replay $(FUZZERS:%=tests/fuzz/%.fuzzer) \
              $(call folders_with_code,tools tests/bench demo $(if $(AGENT),agent))

.PHONY: lint lint-format lint-tidy lint-shell lint-python lint-javascript lint-levels
lint: lint-format lint-shell lint-python lint-javascript lint-levels lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(call code_files,-name '*.cpp' -o -name '*.[ch]' -o -name '*.js')

lint-tidy: $(TIDY_UNITS:%=$(BUILD)/tidy/%.ok)

$(BUILD)/units/trees/%.cpp: always
	$(call write_unit,$(shell find $* -name '*.cpp'))

$(BUILD)/tidy/%.ok: $(BUILD)/units/%.cpp .clang-tidy
	@mkdir -p $(@D)
	@echo "TIDY $*"
	@clang-tidy --quiet --config-file=.clang-tidy $< -- $(LANGUAGE) $(WARNINGS) -iquote tests \
	  $(AGENT_INCLUDES) \
	  >$@.log 2>&1 || { cat $@.log; false; }
	@$(CXX) $(LANGUAGE) -iquote tests $(AGENT_INCLUDES) -MM -MP -MT $@ -MF $@.d $<
	@touch $@

lint-shell:
	@shellcheck --external-sources $(call scripts_for,sh|bash|bats) $(call code_files,-name '*.bash')

# All the Python is in tests, which need no annotations. Scripts are checked one at a time, as mypy
# takes them all for the same module.
PYTHON_FILES = $(sort $(call scripts_for,python3) $(call code_files,-name '*.py'))
lint-python:
	@flake8 --max-line-length 100 $(PYTHON_FILES)
	@for file in $(PYTHON_FILES); do \
	  mypy --strict --allow-untyped-defs --allow-untyped-calls --ignore-missing-imports \
	    --cache-dir $(BUILD)/mypy --no-error-summary $$file || exit; \
	done

lint-javascript:
	@for file in $(call code_files,-name '*.js'); do node --check $$file || exit; done

lint-levels:
	@tests/check-levels

-include $(wildcard $(TIDY_UNITS:%=$(BUILD)/tidy/%.ok.d))
