# `make arm64` cross-builds the tools into build/arm64/bin, against Debian's libraries for arm64.
ARM64_CXX := aarch64-linux-gnu-g++-12
ARM64_GOALS := all

.PHONY: arm64 cross-compiler
cross-compiler:
	@command -v $(ARM64_CXX) >/dev/null || echo g++-12-aarch64-linux-gnu | mk/install-packages

# These tools get copied to other machines. Few of those have RE2, so it is linked in.
arm64: cross-compiler
	@root=$$(mk/debian-root arm64) && $(MAKE) BUILD=$(BUILD)/arm64 PRECOMPILED=yes \
	  CXX="$(ARM64_CXX) --sysroot=$$root" AR=aarch64-linux-gnu-ar RE2=-l:libre2.a $(ARM64_GOALS)

# `make arm64 deb` packs those tools. The completions and the list of libraries come from this
# machine's own, which can be run and examined.
ifneq ($(filter arm64,$(MAKECMDGOALS)),)
PACKED_BUILD := $(BUILD)/arm64
deb: export DEB_HOST_ARCH := arm64
deb: export STRIP := aarch64-linux-gnu-strip
deb: arm64
endif

# `make test-guests` runs some of the bats tests on emulated machines: arm64 with a cycle counter,
# and x86-64 with a 6.1 kernel and modules.
.PHONY: test-guests
test-guests: all arm64
	@tests/guests/run arm64 $(BUILD)/arm64/bin
	@tests/guests/run amd64 $(BUILD)/bin
