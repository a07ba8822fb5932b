# Each tests/fuzz/NAME.cpp is a fuzzer, and its seeds are in tests/fuzz/seeds/NAME.
# `make fuzz` runs each for FUZZ_SECONDS under libFuzzer, ASan and UBSan, and `make fuzz-raw` runs
# one. What a run learns stays in build/fuzz/corpus, and a failing input is left in build/fuzz.
FUZZ_SECONDS ?= 600
FUZZ_CXX ?= clang++
FUZZ := $(BUILD)/fuzz
FUZZERS := $(notdir $(basename $(wildcard tests/fuzz/*.cpp)))
# This supplies main(). The default runs the files that it is given, and works with any compiler.
FUZZ_DRIVER ?= $(BUILD)/obj/tests/fuzz/replay.o

$(BUILD)/obj/tests/fuzz/%.o: private override CXXFLAGS += -iquote tests

# All fuzzers define the same function, so each is a unit of its own.
$(BUILD)/units/tests/fuzz/%.fuzzer.cpp:
	@mkdir -p $(@D)
	@echo '#include "tests/fuzz/$*.cpp"  // NOLINT' >$@

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.fuzzer.o $(FUZZ_DRIVER) $(BUILD)/libstream.a
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

# Raw seeds come from the tests' builder, and their decoded forms join the NDJSON seeds. pprof's
# are made from the texts of perf script, and that of cfi is the builder's own .eh_frame.
$(BUILD)/seeds: tests/programs/write_recordings.cpp $(wildcard tests/support/*record*.h) \
                $(wildcard tests/fuzz/seeds/*/*) $(BUILD)/bin/pevt-decode $(BUILD)/bin/pfold
	@rm -rf $@ $@.new && mkdir -p $@.new/raw $@.new/pprof $@.new/cfi && cp -r tests/fuzz/seeds/. $@.new
	@$(CXX) $(LANGUAGE) -iquote tests $< -lzstd -o $(BUILD)/write-recordings
	@objcopy -O binary -j .eh_frame $(BUILD)/write-recordings $@.new/cfi/eh_frame
	@cd $@.new/raw && ../../write-recordings
	@for file in $@.new/raw/*.data; do \
	  $(BUILD)/bin/pevt-decode $$file -o $@.new/ndjson/$${file##*/} 2>/dev/null || exit; \
	done
	@for file in $@.new/script/*; do \
	  $(BUILD)/bin/pfold --pprof $$file 2>/dev/null | gunzip >$@.new/pprof/$${file##*/} || exit; \
	done
	@mv $@.new $@

.PHONY: fuzz libfuzzer-build $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)

libfuzzer-build:
	@$(MAKE) BUILD=$(FUZZ) CXX=$(FUZZ_CXX) CXXFLAGS='-O1 $(SANITIZE) -fsanitize=fuzzer-no-link' \
	  LDFLAGS=-fsanitize=fuzzer FUZZ_DRIVER= $(FUZZERS:%=$(FUZZ)/fuzzers/%)

$(FUZZERS:%=fuzz-%): fuzz-%: libfuzzer-build $(BUILD)/seeds
	@mkdir -p $(FUZZ)/corpus/$*
	@$(FUZZ)/fuzzers/$* -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$(FUZZ)/$*- \
	  $(FUZZ)/corpus/$* $(BUILD)/seeds/$* >$(FUZZ)/$*.log 2>&1 || { tail -n 60 $(FUZZ)/$*.log; false; }
	@echo "$*: $$(tail -n 1 $(FUZZ)/$*.log)"

# `make test-fuzzers` runs each fuzzer once over its seeds, on the objects of `make test-sanitized`.
.PHONY: test-fuzzers replay-seeds $(FUZZERS:%=replay-%)
test-fuzzers:
	@$(MAKE) $(SANITIZED_BUILD) replay-seeds

replay-seeds: $(FUZZERS:%=replay-%)

$(FUZZERS:%=replay-%): replay-%: $(BUILD)/fuzzers/% $(BUILD)/seeds
	@echo "REPLAY $*"
	@timeout 300 $< $(BUILD)/seeds/$*/*
