#pragma once

#include "base/hash.h"
#include "code/objects/binary.h"
#include "event/frame.h"
#include "stacks/unwind/architecture.h"

namespace perfpipe::sites {

// The instructions and functions of a file, by ELF address.
class BinaryCode {
 public:
  struct Function {
    std::string_view name;  // without its version or ABI, and empty if it has none
    std::optional<unwind::Extent> extent;
  };

  BinaryCode(objects::Binary& binary, const unwind::Architecture& architecture)
      : binary_(binary), architecture_(architecture) {}

  const unwind::Architecture& architecture() const { return architecture_; }
  const elf::File& file() const { return binary_.file(); }

  std::optional<unwind::CodeAddress> address_of(const Frame& frame) const;
  Function function_at(u64 address);

  // All three are empty where the file holds no code, as in a debug file.
  Bytes from(u64 address) const { return file().bytes_at(ElfAddress{address}); }
  Bytes before(u64 address, size_t most = kLongestInstruction) const;
  Bytes bytes_of(unwind::Extent extent) const {
    return from(extent.start).substr(0, extent.end - extent.start);
  }

  // Null if there are no instructions at the address that can be read.
  unwind::CodeReader* reader_at(u64 address);

 private:
  static constexpr size_t kLongestInstruction = 15;

  objects::Binary& binary_;
  const unwind::Architecture& architecture_;
  // These are by the address at which their segment ends.
  HashMap<u64, std::unique_ptr<unwind::CodeReader>> readers_;
};

}  // namespace perfpipe::sites
