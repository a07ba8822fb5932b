#include "stacks/sites/binary_rules.h"

#include <algorithm>
#include <array>

#include "stacks/sites/symbol_source.h"

namespace perfpipe::sites {
namespace {

// Functions that begin a process or thread, where a stack may end without anything being missed.
constexpr auto kStartUpFunctions = std::to_array<std::string_view>(
    {"_start", "_dl_start_user", "__libc_start_main", "__libc_start_call_main", "start_thread",
     "__start_context", "clone", "__clone", "clone3", "__clone3", "runtime.goexit",
     "runtime.mstart", "runtime.rt0_go", "libc_start_main_stage2", "__libc_start_main_impl"});

}  // namespace

BinaryRules::BinaryRules(objects::Binary& binary)
    : binary_(binary),
      architecture_(unwind::Architecture::of_machine(binary.file().machine())),
      cfi_(binary.file(), [&binary] { return binary.debug_file(); }) {}

unwind::Rule BinaryRules::rule_of(const Frame& frame) {
  unwind::Rule rule{.row = row_of(frame)};
  rule.lacks_frame_pointer =
      rule.row && !rule.row->is_signal_frame && !architecture_->keeps_frame_pointer(*rule.row);
  return rule;
}

std::optional<CfiRow> BinaryRules::row_of(const Frame& frame) {
  const auto address = address_of(frame);
  if (architecture_ == nullptr || !address) return std::nullopt;
  if (auto row = cfi_.eh_frame_row_at(*address)) return row;

  // .eh_frame marks the outermost frame itself; Go and the dynamic loader's entry code do not.
  const Role role = role_of(frame);
  if (role == Role::kStartUp || (role == Role::kUnnamed && cfi_.is_near_entry_point(*address))) {
    CfiRow outermost;
    outermost.is_outermost = true;
    return outermost;
  }
  if (const auto size = binary_.go_frame_size(*address)) return architecture_->go_row(*size);
  if (auto row = cfi_.debug_frame_row_at(*address)) return row;
  if (!frame.interrupted) return std::nullopt;

  constexpr u64 kLookBack = 6;
  const elf::File& file = binary_.file();
  const Bytes before = file.bytes_at(ElfAddress{static_cast<u64>(*address) - kLookBack});
  return architecture_->guess_row(before.substr(0, kLookBack), file.bytes_at(*address));
}

Role BinaryRules::role_of(const Frame& frame) {
  const auto address = address_of(frame);
  if (!address) return Role::kUnnamed;
  std::string_view name =
      binary_.describe(*address, {.demangle = false, .inlines = false}).physical.name;
  name = name.substr(0, std::min(name.find('@'), name.find(".abi")));
  if (name.empty()) return Role::kUnnamed;
  if (name == "main") return Role::kMain;
  const bool starts_up = std::ranges::find(kStartUpFunctions, name) != kStartUpFunctions.end();
  return starts_up ? Role::kStartUp : Role::kOrdinary;
}

std::optional<ElfAddress> BinaryRules::address_of(const Frame& frame) const {
  return binary_.file().address_of(FileOffset{lookup_offset(frame)});
}

}  // namespace perfpipe::sites
