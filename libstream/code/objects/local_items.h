#pragma once

#include <string>
#include <vector>

#include "code/objects/inventory.h"
#include "io/input.h"

// Objects that are named directly, rather than by a recording.
namespace perfpipe::objects {

// Its build id is empty if it has none. Throws Error if the input is not usable ELF.
Item elf_file_item(io::Input& input);

// Throws Error if the kernel does not tell its build id.
Item running_kernel_item();

// By name. `root` is what the paths of /sys and /lib are under.
std::vector<Item> loaded_module_items(const std::string& root = "");

}  // namespace perfpipe::objects
