#pragma once

#include <string>

#include "base/range_index.h"
#include "code/elf/loaded_image.h"
#include "code/objects/binary.h"

namespace perfpipe::annotate {

// This names the functions and variables that a binary's instructions refer to.
class AddressNames {
 public:
  explicit AddressNames(objects::Binary& binary);

  // A name looks like "main", "table+0x10" or "puts@got", and is empty if there is none.
  std::string of_code(ElfAddress address) const;
  std::string of_data(ElfAddress address) const;
  bool is_address(i64 constant) const { return image_.is_address(constant); }

 private:
  objects::Binary& binary_;
  elf::LoadedImage image_;
  RangeIndex<const char*> variables_;
};

}  // namespace perfpipe::annotate
