LIBRARIES += -lmd
