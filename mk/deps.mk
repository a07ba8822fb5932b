# `make deps` installs what packages.txt lists. Beside goals that need no tests, it stops at the
# "# Tests" line, which spares a first build the browser and the other compilers.
OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
ONLY_BUILDING := $(and $(OTHER_GOALS),$(if $(filter-out all arm64 demo man install deb,$(OTHER_GOALS)),,yes))

.PHONY: deps $(OTHER_GOALS)
deps:
	@sed '$(if $(ONLY_BUILDING),/^# Tests/q)' packages.txt | mk/install-packages
	@$(if $(ONLY_BUILDING),,mk/install-peers $(BUILD)/peers)

# Goals are made side by side, so the others get a make of their own once the packages are there.
$(OTHER_GOALS): after-deps
	@:

.PHONY: after-deps
after-deps: deps
	@$(MAKE) $(OTHER_GOALS)
