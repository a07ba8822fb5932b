# One test program per folder of tests/unit: tests/unit/elf becomes build/tests/elf.
UNIT_SUITES := $(notdir $(patsubst %/,%,$(wildcard tests/unit/*/)))
# This chooses bats tests, in the syntax of `bats --filter-tags`.
BATS_TAGS :=

# Test code compiles several times faster unoptimised.
$(BUILD)/obj/tests/unit/%.o $(BUILD)/precompiled/tests.h.gch: \
  private override CXXFLAGS += -O0 -g1 -iquote tests

$(BUILD)/obj/tests/unit/%.o: $(BUILD)/units/tests/unit/%.cpp $(call precompiled,tests)
	$(compile_unit)

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libstream.a
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ -lgtest_main -lgmock -lgtest -lrapidcheck $(LIBRARIES) -o $@

.PHONY: test test-programs test-sanitized test-threads
test-programs: all $(UNIT_SUITES:%=$(BUILD)/tests/%)

test: test-programs
	@tests/run $(BUILD) '$(BATS_TAGS)' $(UNIT_SUITES)

# The sanitizers' builds are unoptimised, since compiling them takes far longer than running them.
# Clang instruments code for ASan and UBSan in two thirds of GCC's time.
SANITIZED_CXX ?= clang++
SANITIZE := -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZED_BUILD := BUILD=$(BUILD)/sanitized CXX=$(SANITIZED_CXX) CXXFLAGS='-O0 $(SANITIZE)' \
                   LDFLAGS=-fuse-ld=mold

# This runs the same tests under AddressSanitizer and UBSan. It leaves out those tagged `plain`,
# which test packaging or the browser, race a short program, or only repeat others at a larger size.
test-sanitized:
	@PERFPIPE_SANITIZED=1 $(MAKE) $(SANITIZED_BUILD) BATS_TAGS='!plain' test

# This runs the bats tests with the tag `threads` under ThreadSanitizer. It cannot follow the fence
# in base/file_watch.h, which orders reads against the kernel and not against other threads.
test-threads:
	@PERFPIPE_SANITIZED=1 $(MAKE) BUILD=$(BUILD)/threads CXXFLAGS='-O0 -g1 -fsanitize=thread' \
	  CPPFLAGS=-Wno-tsan LDFLAGS=-fuse-ld=mold BATS_TAGS=threads UNIT_SUITES= test
