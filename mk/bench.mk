# tests/bench/README.md has the method. The benchmarks run in turn, so as not to disturb each other.
.PHONY: bench
bench: all
	@export PATH="$(abspath $(BUILD))/bin:$$PATH"; status=0; \
	for name in peers scale recorder runtimes waits history annotate; do \
	  tests/bench/$$name --work $(BUILD)/bench || status=1; \
	done; exit $$status
