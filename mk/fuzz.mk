# `make fuzz` runs each target of tests/fuzz for FUZZ_SECONDS under libFuzzer, ASan and UBSan;
# `make fuzz-raw` runs one. What a run learns stays in build/fuzz/corpus, and a failing input is
# left in build/fuzz.
FUZZ_SECONDS ?= 600
FUZZ_CXX ?= clang++
FUZZ := $(BUILD)/fuzz
FUZZ_FLAGS := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
FUZZ_TARGETS := $(notdir $(basename $(wildcard tests/fuzz/*.cpp)))

fuzz_objects = $(patsubst %.cpp,$(FUZZ)/obj/%.o,$(wildcard $(1:%=libstream/%/*.cpp)))

$(FUZZ)/obj/%.o: %.cpp
	@mkdir -p $(@D)
	@echo "FUZZ $<"
	@$(FUZZ_CXX) $(LANGUAGE) $(WARNINGS) -iquote tests $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link \
	  -MMD -MP -c $< -o $@

$(FUZZ)/bin/raw: $(call fuzz_objects,perfdata ndjson)
$(FUZZ)/bin/ndjson: $(call fuzz_objects,ndjson)
$(FUZZ)/bin/folded: $(call fuzz_objects,fold)
$(FUZZ)/bin/%: $(FUZZ)/obj/tests/fuzz/%.o $(call fuzz_objects,base io event)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(FUZZ_CXX) $(FUZZ_FLAGS) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

# Raw seeds come from the tests' builder, and their decoded forms join the NDJSON seeds.
$(FUZZ)/seeds: tests/programs/write_recordings.cpp $(wildcard tests/support/*record*.h) \
               $(wildcard tests/fuzz/seeds/*/*) | $(BUILD)/bin/pevt-decode
	@rm -rf $@ && mkdir -p $@/raw && cp -r tests/fuzz/seeds/. $@
	@$(CXX) $(LANGUAGE) -iquote tests $< -lzstd -o $(FUZZ)/write-recordings
	@cd $@/raw && ../../write-recordings
	@for file in $@/raw/*.data; do \
	  $(BUILD)/bin/pevt-decode $$file -o $@/ndjson/$${file##*/} || exit; \
	done

.PHONY: fuzz $(FUZZ_TARGETS:%=fuzz-%)
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: $(FUZZ)/bin/% $(FUZZ)/seeds
	@mkdir -p $(FUZZ)/corpus/$*
	@$< -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$(FUZZ)/$*- $(FUZZ)/corpus/$* \
	  $(FUZZ)/seeds/$* >$(FUZZ)/$*.log 2>&1 || { tail -n 60 $(FUZZ)/$*.log; false; }
	@echo "$*: $$(tail -n 1 $(FUZZ)/$*.log)"

-include $(wildcard $(FUZZ)/obj/*/*/*.d)
