# The assembler embeds these files, and the compiler's lists of dependencies do not see that.
$(BUILD)/obj/libstream/views/flame.o: $(wildcard libstream/views/flame/page/*)
