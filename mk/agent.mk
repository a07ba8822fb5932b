# The JVMTI agent, for `pcap-rec --jit`. It is left out where there are no headers of a JDK.
JDKS := $(JAVA_HOME) $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
JDK_HEADERS ?= $(patsubst %/jvmti.h,%,$(firstword $(wildcard $(JDKS:%=%/include/jvmti.h))))
AGENT := $(if $(JDK_HEADERS),lib/perfpipe/libperfpipe-jvmti.so)

ifneq ($(AGENT),)
AGENT_INCLUDES := -isystem $(JDK_HEADERS) -isystem $(JDK_HEADERS)/linux
all: $(BUILD)/$(AGENT)

# It runs inside the user's JVM, so it takes no sanitizer, and brings its own C++ library.
$(BUILD)/$(AGENT): $(BUILD)/units/agent.cpp $(wildcard agent/*) libstream/code/jit/jitdump_format.h
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(CXX) $(LANGUAGE) $(WARNINGS) $(UNIT_WARNINGS) $(AGENT_INCLUDES) $(CPPFLAGS) -O2 -g1 -fPIC \
	  -shared -static-libstdc++ -static-libgcc -Wl,--gc-sections,--version-script=agent/exports.map \
	  $< -o $@
endif
