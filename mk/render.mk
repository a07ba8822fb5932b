# The assembler embeds these files, and the compiler's lists of dependencies do not see that.
$(BUILD)/obj/libstream/render/flame_assets.o: libstream/render/flame.css libstream/render/flame.js
