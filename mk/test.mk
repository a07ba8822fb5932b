# One test program per folder of tests/unit: tests/unit/elf becomes build/tests/elf.
UNIT_SUITES := $(notdir $(patsubst %/,%,$(wildcard tests/unit/*/)))

# Test code compiles several times faster unoptimised.
$(BUILD)/obj/tests/unit/%.o: override CXXFLAGS += -O0 -g1 -iquote tests

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libstream.a
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ -lgtest_main -lgmock -lgtest -lrapidcheck $(LIBRARIES) -o $@

.PHONY: test
test: all $(UNIT_SUITES:%=$(BUILD)/tests/%)
	@tests/run $(BUILD)

# The same suite, built with AddressSanitizer and UBSan in a folder of its own.
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

.PHONY: test-sanitized
test-sanitized:
	@PERFPIPE_SANITIZED=1 $(MAKE) BUILD=$(BUILD)/sanitized CXXFLAGS='$(SANITIZE)' test
