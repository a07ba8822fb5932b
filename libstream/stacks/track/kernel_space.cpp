#include "stacks/track/kernel_space.h"

namespace perfpipe::track {
namespace {

constexpr std::string_view kKernelName = "[kernel.kallsyms]";

}  // namespace

void KernelSpace::note(const Mapping& mapping) {
  const ObjectId& object = mapping.object;
  if (object.kind() == ObjectKind::kKernel) {
    // The name ends in a symbol, and pgoff is its address. Old recordings have junk for the range.
    anchor_ = {.address = mapping.pgoff};
    if (object.path.size() > kKernelName.size()) {
      anchor_.symbol = object.path.substr(kKernelName.size());
    }
    symbols_ = nullptr;
    images_.clear();
  } else if (mapping.start != 0 && !object.module_name().empty()) {
    modules_.map({mapping.start, mapping.end(), 0, &sites_.keep(object), std::nullopt});
  }
  ++latest_.layout;
}

void KernelSpace::note(const Ksymbol& ksymbol) {
  const Address end = ksymbol.start + ksymbol.size;
  if (latest_.space.use_count() > 1) {
    latest_.space = std::make_shared<process::AddressSpace>(*latest_.space);
  }
  if (ksymbol.is_unloaded) {
    latest_.space->unmap(ksymbol.start, end);
  } else {
    latest_.space->map({ksymbol.start, end, 0, &sites_.keep({ksymbol.name, {}, {}}), std::nullopt});
  }
  ++latest_.layout;
}

sites::KernelSymbols& KernelSpace::symbols() {
  if (symbols_ == nullptr) {
    symbols_ = &sites_.make_source<sites::KernelSymbols>(library_, origin_, anchor_);
  }
  return *symbols_;
}

SiteId KernelSpace::site_at(unwind::CodeAddress address) {
  const process::Region* ksymbol = programs().space->find(address.lookup_address());
  const process::Region* region = ksymbol ? ksymbol : modules_.find(address.lookup_address());
  std::unique_ptr<Image>& image = images_[region != nullptr ? region->object : nullptr];
  if (!image) {
    const ObjectId object = region != nullptr
                                ? build_ids_.completed(*region->object, {})
                                : ObjectId{std::string(kKernelName), origin_.kernel_build_id, {}};
    sites::Site model;
    model.frame.kernel = true;
    model.frame.object = &sites_.keep(object);
    if (ksymbol != nullptr) {
      model.symbols = &sites_.make_source<sites::OneSymbol>(object.path, 0, true);
    } else {
      model.symbols = &symbols();
    }
    image = std::make_unique<Image>(sites_, model);
  }
  const FileOffset offset =
      region != nullptr ? region->offset_of(address.ip) : FileOffset{address.ip - anchor_.address};
  return image->site_at(offset, address.interrupted);
}

}  // namespace perfpipe::track
