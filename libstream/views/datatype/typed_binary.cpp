#include "views/datatype/typed_binary.h"

namespace perfpipe::datatype {

TypedBinary::TypedBinary(objects::Binary& binary, const Log& log) : binary_(binary), log_(log) {
  if (!disasm::can_decode(binary.file())) {
    why_ = Why::kOtherArchitecture;
  } else if (elf::File* debug = binary.debug_file();
             debug != nullptr && debug->dwarf() != nullptr) {
    program_ = std::make_unique<Program>(binary.file(), *debug);
  } else {
    why_ = Why::kNoDebugInfo;
  }
}

const Site* TypedBinary::site_at(ElfAddress ip, Timing timing) {
  const types::FunctionScopes* function =
      program_ ? program_->variables().function_at(ip) : nullptr;
  if (function == nullptr) return nullptr;
  const auto [site, is_new] = sites_.try_emplace({ip, timing});
  if (is_new) {
    const auto [analysis, is_first] = functions_.try_emplace(function, *program_, *function);
    if (is_first && log_.enabled(Topic::kTypeProfile)) analysis->second.trace(log_);
    site->second = analyse_site(analysis->second, ip, timing, log_);
  }
  return &site->second;
}

}  // namespace perfpipe::datatype
