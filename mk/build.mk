# The library and the tools. Sources are found by their place, so a new file needs no line here.
WARNINGS := -Wall -Wextra -Werror
LANGUAGE := -std=c++20 -pthread -iquote libstream -DPERFPIPE_VERSION='"$(VERSION)"' \
            -DSIMDJSON_THREADS_ENABLED=1
# Each tool loads only the libraries that it calls, which keeps start-up short.
LIBRARIES := -pthread -Wl,--as-needed -lfmt -lsimdjson -ldw -lelf -liberty -llzma -lzstd \
             -lz -ltraceevent -lZydis

TOOLS := $(patsubst tools/%.cpp,%,$(wildcard tools/*.cpp))
LIBRARY_OBJECTS := $(patsubst %.cpp,$(BUILD)/obj/%.o,$(wildcard libstream/*/*.cpp))

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(TOOLS:%=$(BUILD)/bin/%)

$(BUILD)/obj/%.o: %.cpp
	@mkdir -p $(@D)
	@echo "CXX $<"
	@$(CXX) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libstream.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) rcsT $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(BUILD)/libstream.a
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
