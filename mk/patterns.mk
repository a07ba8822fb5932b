RE2 := -lre2
LIBRARIES += $(RE2)
