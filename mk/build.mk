# The library and the tools. Sources are found by their place, so a new file needs no line here.
WARNINGS := -Wall -Wextra -Werror -Wno-subobject-linkage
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
$(BUILD)/units/%.cpp: always
	@mkdir -p $(@D)
	@printf '#include "%s"  // NOLINT\n' $(sort $(wildcard $*/*.cpp)) >$@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

$(BUILD)/obj/%.o: $(BUILD)/units/%.cpp
	@mkdir -p $(@D)
	@echo "CXX $*"
	@$(CXX) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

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
