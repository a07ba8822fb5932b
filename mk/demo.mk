.PHONY: demo
demo: all $(BUILD)/demo/concordance
	@demo/run $(BUILD)

$(BUILD)/demo/concordance: demo/concordance.cpp
	@mkdir -p $(@D)
	@echo "CXX $<"
	@$(CXX) -std=c++20 -O2 -g $(WARNINGS) $< -o $@
