#include "stacks/symbolize/image.h"

#include <algorithm>
#include <array>

#include "stacks/symbolize/why.h"

namespace perfpipe::symbolize {
namespace {

// Functions that begin a process or thread, where a stack may end without anything being missed.
constexpr std::array<std::string_view, 15> kStartUpFunctions = {"_start",
                                                                "_dl_start_user",
                                                                "__libc_start_main",
                                                                "__libc_start_call_main",
                                                                "start_thread",
                                                                "__start_context",
                                                                "clone",
                                                                "__clone",
                                                                "clone3",
                                                                "__clone3",
                                                                "runtime.goexit",
                                                                "runtime.mstart",
                                                                "runtime.rt0_go",
                                                                "libc_start_main_stage2",
                                                                "__libc_start_main_impl"};

}  // namespace

Image::Image(const ObjectId& id, objects::Found found, const objects::NameStyle& style,
             SiteTable& sites)
    : id_(sites.keep(id)), found_(found), style_(style), sites_(sites) {
  objects::Binary* binary = found_.binary;
  if (binary == nullptr) return;
  architecture_ = unwind::Architecture::of_machine(binary->file().machine());
  cfi_ = std::make_unique<dwarf::Cfi>(binary->file(), [binary] { return binary->debug_file(); });
}

Site& Image::site_at(FileOffset offset, bool interrupted) {
  Site*& site = by_offset_[interrupted][offset];
  if (site == nullptr) site = &make_site(offset, interrupted);
  return *site;
}

Site& Image::make_site(FileOffset offset, bool interrupted) {
  Site& site = sites_.add(frame_at(id_, static_cast<u64>(offset), interrupted), this);
  site.image = this;
  site.lookup_offset = FileOffset{lookup_offset(site)};
  site.is_mapped = true;
  site.row = row_at(site.lookup_offset, interrupted);
  if (const auto& row = site.row) {
    // A handler returns to the first byte of the signal trampoline, which never called it.
    site.interrupted |= row->is_signal_frame;
    site.lacks_frame_pointer = !row->is_signal_frame && !architecture_->keeps_frame_pointer(*row);
  }
  return site;
}

std::optional<CfiRow> Image::row_at(FileOffset offset, bool interrupted) {
  const auto address = address_of(offset);
  if (architecture_ == nullptr || !address) return std::nullopt;
  if (auto row = cfi_->eh_frame_row_at(*address)) return row;

  // .eh_frame marks the outermost frame itself; Go and the dynamic loader's entry code do not.
  const Role role = role_at(offset);
  if (role == Role::kStartUp || (role == Role::kUnnamed && cfi_->is_near_entry_point(*address))) {
    CfiRow outermost;
    outermost.is_outermost = true;
    return outermost;
  }
  if (const auto size = found_.binary->go_frame_size(*address)) return architecture_->go_row(*size);
  if (auto row = cfi_->debug_frame_row_at(*address)) return row;
  if (!interrupted) return std::nullopt;

  constexpr u64 kLookBack = 6;
  const elf::File& file = found_.binary->file();
  const Bytes before = file.bytes_at(ElfAddress{static_cast<u64>(*address) - kLookBack});
  return architecture_->guess_row(before.substr(0, kLookBack), file.bytes_at(*address));
}

Naming Image::name(const Frame& frame) {
  if (found_.binary == nullptr) return Naming::failed(name_of(found_.refusal));
  const auto address = address_of(FileOffset{lookup_offset(frame)});
  if (!address) return Naming::failed(why::kBetweenSymbols);
  return name_in(*found_.binary, *address, frame.interrupted, style_, found_.verified);
}

Role Image::role_at(FileOffset offset) {
  const auto address = address_of(offset);
  if (!address) return Role::kUnnamed;
  std::string_view name =
      found_.binary->describe(*address, {.demangle = false, .inlines = false}).physical.name;
  name = name.substr(0, std::min(name.find('@'), name.find(".abi")));
  if (name.empty()) return Role::kUnnamed;
  if (name == "main") return Role::kMain;
  const bool starts_up = std::ranges::find(kStartUpFunctions, name) != kStartUpFunctions.end();
  return starts_up ? Role::kStartUp : Role::kOrdinary;
}

std::optional<ElfAddress> Image::address_of(FileOffset offset) const {
  return found_.binary != nullptr ? found_.binary->file().address_of(offset) : std::nullopt;
}

}  // namespace perfpipe::symbolize
