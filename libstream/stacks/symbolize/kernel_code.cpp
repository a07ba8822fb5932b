#include "stacks/symbolize/kernel_code.h"

namespace perfpipe::symbolize {
namespace {

constexpr std::string_view kKernelName = "[kernel.kallsyms]";

std::optional<Mapping> kernel_mapping_in(const Record& record) {
  const auto* mapping = record.as<Mapping>();
  if (!mapping || record.stamp().pid > 0 || mapping->mode != CpuMode::kKernel) return std::nullopt;
  return *mapping;
}

}  // namespace

bool KernelCode::heeds(const Record& record) {
  return record.is<Header>() || record.is<Ksymbol>() || kernel_mapping_in(record);
}

void KernelCode::note(const Record& record) {
  if (record.is<Header>()) {
    anchor_ = {};
    modules_ = ksymbols_ = {};
    by_address_ = {};
    symbols_ = nullptr;
  } else if (record.is<Ksymbol>()) {
    note_ksymbol(record);
  } else if (const auto mapping = kernel_mapping_in(record)) {
    note_mapping(*mapping);
  }
}

KernelSymbols& KernelCode::symbols() {
  if (symbols_ == nullptr) {
    symbols_ =
        &symbols_of_recordings_.emplace_back(settings_, origin_, anchor_, finder_, loader_, log_);
  }
  return *symbols_;
}

void KernelCode::note_mapping(const Mapping& mapping) {
  const std::string& path = mapping.object.path;
  if (path.starts_with(kKernelName)) {
    // The name ends in a symbol, and pgoff is its address. Old recordings have junk for the range.
    anchor_ = {};
    anchor_.address = mapping.pgoff;
    if (path.size() > kKernelName.size()) anchor_.symbol = path.substr(kKernelName.size());
    by_address_ = {};
    symbols_ = nullptr;
  } else if (mapping.start != 0 && (path.starts_with('[') || path.find(".ko") != path.npos)) {
    const ObjectId& module = objects_.emplace_back(mapping.object);
    modules_.map({mapping.start, mapping.start + mapping.size, 0, &module, std::nullopt});
    forget_sites(mapping.start, mapping.size);
  }
}

void KernelCode::note_ksymbol(const Record& record) {
  const Address start = record.as<Ksymbol>()->start;
  const u64 size = record.as<Ksymbol>()->size;
  if (record.as<Ksymbol>()->is_unloaded) {
    ksymbols_.unmap(start, start + size);
  } else {
    objects_.push_back({record.as<Ksymbol>()->name, {}, {}});
    ksymbols_.map({start, start + size, 0, &objects_.back(), std::nullopt});
  }
  forget_sites(start, size);
}

void KernelCode::forget_sites(Address start, u64 size) {
  for (auto& table : by_address_.tables) {
    erase_if(table, [&](const auto& entry) { return entry.first - start <= size; });
  }
}

Site& KernelCode::make_site(unwind::CodeAddress address) {
  const auto frame_in = [&](const ObjectId& object, Address start) {
    Frame frame = frame_at(sites_.keep(object), address.ip - start, address.interrupted);
    frame.kernel = true;
    return frame;
  };
  if (const process::Region* ksymbol = ksymbols_.find(address.lookup_address())) {
    Site& site = sites_.add(frame_in(*ksymbol->object, ksymbol->start));
    sites_.apply(site, Naming::of_symbol(ksymbol->object->path, address.ip - ksymbol->start, true));
    return site;
  }
  if (const process::Region* module = modules_.find(address.lookup_address())) {
    return sites_.add(frame_in(build_ids_.completed(*module->object, {}), module->start),
                      &symbols());
  }
  const ObjectId kernel{std::string(kKernelName), origin_.kernel_build_id, {}};
  return sites_.add(frame_in(kernel, anchor_.address), &symbols());
}

}  // namespace perfpipe::symbolize
