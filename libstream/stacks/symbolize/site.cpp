#include "stacks/symbolize/site.h"

#include "stacks/symbolize/why.h"

namespace perfpipe::symbolize {
namespace {

void set_function(Frame& frame, const objects::Function& function) {
  frame.sym = function.name;
  frame.file = function.file;
  frame.line = function.line;
}

bool is_interrupt_entry(std::string_view kernel_function) {
  return kernel_function.starts_with("asm_sysvec_") || kernel_function.starts_with("asm_exc_") ||
         kernel_function == "asm_common_interrupt" || kernel_function == "el1h_64_irq" ||
         kernel_function == "el1h_64_sync";
}

}  // namespace

Naming Naming::of_symbol(std::string_view name, u64 off, bool verified) {
  Naming naming{{}, off, {}, verified};
  naming.description.physical.name = name;
  return naming;
}

Naming name_in(objects::Binary& binary, ElfAddress address, bool interrupted,
               const objects::NameStyle& style, bool verified) {
  objects::Description description = binary.describe(address, style);
  if (description.physical.name.empty()) {
    return Naming::failed(binary.has_local_symbols() ? why::kBetweenSymbols : why::kNoSymbols);
  }
  const u64 ip = static_cast<u64>(address) + (interrupted ? 0 : 1);
  const u64 off = ip - static_cast<u64>(description.start);
  return {std::move(description), off, {}, verified};
}

Site& SiteTable::add(const Frame& frame, SymbolSource* source) {
  const u32 id = next_id();
  Site& site = sites_.emplace_back();
  static_cast<Frame&>(site) = frame;
  site.id = id;
  site.pending = source;
  return site;
}

Site& SiteTable::add_unnamed(std::string_view why, bool interrupted) {
  Frame frame;
  frame.why = why;
  frame.interrupted = interrupted;
  return add(frame);
}

const ObjectId& SiteTable::keep(const ObjectId& object) {
  std::unique_ptr<const ObjectId>& kept = objects_[object.key()];
  if (!kept) kept = std::make_unique<const ObjectId>(object);
  return *kept;
}

void SiteTable::apply(Site& site, const Naming& naming) {
  Frame& frame = site;
  site.pending = nullptr;
  if (naming.description.physical.name.empty()) {
    frame.why = naming.why;
    return;
  }
  site.enters_interrupt = frame.kernel && is_interrupt_entry(naming.description.physical.name);
  site.unverified = !naming.verified;
  frame.why = {};
  frame.off = naming.off;
  if (!frame.interrupted && !ids_on_all_frames_) {
    const ObjectId*& plain = without_identity_[frame.object];
    if (plain == nullptr) plain = &keep(ObjectId{frame.object->path, {}, {}});
    frame.object = plain;
    frame.dso_off.reset();
  }
  for (const objects::Function& function : naming.description.inlined) {
    if (function.name.empty()) continue;
    const u32 id = next_id();
    Frame& inlined = inlined_.emplace_back(frame);
    inlined.id = id;
    inlined.inlined = true;
    set_function(inlined, function);
    site.inlined_frames.push_back(&inlined);
  }
  set_function(frame, naming.description.physical);
}

Frame frame_at(const ObjectId& object, u64 offset, bool interrupted) {
  Frame frame;
  frame.object = &object;
  frame.dso_off = FileOffset{offset};
  frame.interrupted = interrupted;
  return frame;
}

u64 lookup_offset(const Frame& frame) {
  const auto offset = static_cast<u64>(frame.dso_off.value_or(FileOffset{}));
  return unwind::CodeAddress{offset, frame.interrupted}.lookup_address();
}

}  // namespace perfpipe::symbolize
