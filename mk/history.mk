LIBRARIES += -lcurl
