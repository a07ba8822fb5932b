# The library and the tools. Sources are found by their place, so a new file needs no line here.
WARNINGS := -Wall -Wextra -Werror
# A unit includes its .cpp files, so GCC takes their unnamed namespaces for those of headers.
UNIT_WARNINGS := $(if $(findstring clang,$(shell $(CXX) --version)),,-Wno-subobject-linkage)
LANGUAGE := -std=c++20 -pthread -iquote . -iquote libstream -DPERFPIPE_VERSION='"$(VERSION)"' \
            -DSIMDJSON_THREADS_ENABLED=1
# Each tool loads only the libraries that it calls, which keeps start-up short.
LIBRARIES := -pthread -Wl,--as-needed -lfmt -lsimdjson -ldw -lelf -liberty -llzma -lzstd \
             -lz -ltraceevent -lZydis

TOOLS := $(notdir $(wildcard tools/*))
folders_with_code = $(sort $(patsubst %/,%,$(dir $(shell find $(1) -name '*.cpp'))))
LIBRARY_FOLDERS := $(call folders_with_code,libstream)

.PHONY: all clean always
.SECONDARY:
.DELETE_ON_ERROR:

all: $(TOOLS:%=$(BUILD)/bin/%)

# Each folder is compiled as one unit. Its files share most of their headers and templates, which
# are then parsed and instantiated once. So names in unnamed namespaces must differ within a folder.
define write_unit
@mkdir -p $(@D)
@printf '#include "%s"  // NOLINT\n' $(sort $(1)) >$@.new
@cmp -s $@.new $@ && rm $@.new || mv $@.new $@
endef

$(BUILD)/units/%.cpp: always
	$(call write_unit,$(wildcard $*/*.cpp))

# A wrapper such as ccache gets no precompiled header, since it could not cache the units then.
PRECOMPILED ?= $(filter c++ g++% clang++%,$(notdir $(firstword $(CXX))))
precompiled = $(if $(PRECOMPILED),$(BUILD)/precompiled/$(1).h.gch)
COMPILE = $(CXX) $(LANGUAGE) $(WARNINGS) $(UNIT_WARNINGS) $(CPPFLAGS) $(CXXFLAGS)

$(BUILD)/precompiled/%.h.gch: mk/precompiled/%.h mk/precompiled/library.h
	@mkdir -p $(@D)
	@echo "CXX $<"
	@cp $< $(@:.gch=)
	@$(COMPILE) -x c++-header $(@:.gch=) -o $@

define compile_unit
@mkdir -p $(@D)
@echo "CXX $(<:$(BUILD)/units/%.cpp=%)"
@$(COMPILE) $(patsubst %.gch,-include %,$(filter %.gch,$^)) -MMD -MP -c $< -o $@
endef

$(BUILD)/obj/%.o: $(BUILD)/units/%.cpp $(call precompiled,library)
	$(compile_unit)

$(BUILD)/libstream.a: $(LIBRARY_FOLDERS:%=$(BUILD)/obj/%.o)
	@rm -f $@
	@$(AR) rcsT $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(BUILD)/libstream.a
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name "*.d" 2>/dev/null)
