#pragma once

#include <string>
#include <vector>

#include "io/input.h"
#include "views/buildids/inventory.h"

// These objects are named directly, rather than by a recording.
namespace perfpipe::buildids {

// Its build id is empty if it has none. It throws Error if the input is not usable ELF.
Item elf_file_item(io::Input& input);

// This throws Error if the kernel does not tell its build id.
Item running_kernel_item();

// The items are sorted by name. `root` is what the paths of /sys and /lib are under.
std::vector<Item> loaded_module_items(const std::string& root = "");

}  // namespace perfpipe::buildids
