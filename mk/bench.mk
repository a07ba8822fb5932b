# tests/bench/README.md has the method. The benchmarks run in turn, so as not to disturb each other.
.PHONY: bench
bench: all $(BUILD)/bench/bin/replay-rings
	@export PATH="$(abspath $(BUILD))/bin:$(abspath $(BUILD))/bench/bin:$$PATH"; status=0; \
	for name in peers scale recorder rings runtimes waits history annotate; do \
	  tests/bench/$$name --work $(BUILD)/bench || status=1; \
	done; exit $$status

$(BUILD)/bench/bin/replay-rings: $(BUILD)/obj/tests/bench/replay.o $(BUILD)/libstream.a
	@mkdir -p $(@D)
	@$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@
