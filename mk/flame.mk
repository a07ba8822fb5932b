# The assembler embeds these files, which neither the compiler's lists of dependencies nor a
# compiler cache can see. So the unit depends on them, and its command holds their checksum.
FLAME_PAGE := $(sort $(wildcard libstream/views/flame/page/*))
$(BUILD)/obj/libstream/views/flame.o: $(FLAME_PAGE)
$(BUILD)/obj/libstream/views/flame.o: private override CPPFLAGS += \
  -DFLAME_PAGE_SUM=$(firstword $(shell cat $(FLAME_PAGE) | cksum))
