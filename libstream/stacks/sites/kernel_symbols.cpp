#include "stacks/sites/kernel_symbols.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "stacks/sites/running_kallsyms.h"
#include "stacks/sites/why.h"

namespace perfpipe::sites {
namespace {

bool is_other_than_loaded(const ObjectId& module) {
  if (module.build_id.empty()) return false;
  const auto notes =
      read_file(fmt::format("/sys/module/{}/notes/.note.gnu.build-id", module.module_name()));
  return notes && !module.build_id.matches(BuildId::from_notes(*notes));
}

}  // namespace

KernelSymbols::KernelSymbols(Library& library, Origin origin, KernelAnchor anchor)
    : settings_(library.settings()),
      origin_(std::move(origin)),
      anchor_(std::move(anchor)),
      finder_(library.finder()),
      log_(library.log()) {
  choose_kallsyms();
  if (!kallsyms_path_.empty()) loading_ = library.load_kallsyms(kallsyms_path_);
  if (kallsyms_path_.empty() || !settings_.vmlinux.empty()) open_vmlinux();
}

void KernelSymbols::choose_kallsyms() {
  const BuildId& id = origin_.kernel_build_id;
  verified_ = true;
  if (!settings_.kallsyms.empty()) {
    kallsyms_path_ = settings_.kallsyms;
  } else if (const auto saved = finder_.find_kallsyms(id)) {
    // It may be readable where /proc/kallsyms is hidden, and it has the modules of its time.
    kallsyms_path_ = *saved;
  } else if (origin_.is_running_kernel()) {
    kallsyms_path_ = kRunningKallsyms;
  } else if (id.empty() && !origin_.os_release.empty() && origin_.is_this_host()) {
    kallsyms_path_ = kRunningKallsyms;
    verified_ = false;
  }
  log_.debug(Topic::kSymbols, "kernel {}: kallsyms: {}",
             id.empty() ? "without a build id" : id.hex(),
             kallsyms_path_.empty() ? "none; it is not the running kernel" : kallsyms_path_);
}

void KernelSymbols::open_vmlinux() {
  const BuildId& id = origin_.kernel_build_id;
  if (!settings_.vmlinux.empty()) {
    vmlinux_ = finder_.open(settings_.vmlinux);
    if (!id.empty() && !id.matches(vmlinux_->file().build_id())) {
      log_.say("{} is not the kernel that ran, whose build id is {}; it is not used",
               settings_.vmlinux, id.hex());
      vmlinux_ = nullptr;
    }
  } else if (!id.empty()) {
    vmlinux_ = finder_.find({"[kernel.kallsyms]", id, {}}, origin_, std::nullopt).binary;
  }
  if (vmlinux_ == nullptr) return;
  verified_ = !id.empty();
  const auto anchor = vmlinux_->address_of_symbol(anchor_.symbol);
  vmlinux_base_ = base_for(anchor ? std::optional(static_cast<u64>(*anchor)) : std::nullopt);
}

const kernel::Kallsyms* KernelSymbols::kallsyms() {
  if (!loading_.valid()) return kallsyms_;
  const kernel::Kallsyms& table = std::exchange(loading_, {}).get();  // The library keeps it alive.
  is_hidden_ = table.is_hidden();
  if (is_hidden_) {
    log_.say("all addresses in {} are zero, so kernel frames stay unnamed (kernel.kptr_restrict)",
             kallsyms_path_);
  }
  kallsyms_base_ = base_for(table.address_of(anchor_.symbol));
  // With no build id to go by, the kernel must at least still lie where it did.
  const bool has_moved = !verified_ && vmlinux_ == nullptr && kallsyms_base_ != anchor_.address;
  if (!table.empty() && !has_moved) kallsyms_ = &table;
  return kallsyms_;
}

// The base is what turns a frame's `dso_off` into an address in a table.
std::optional<u64> KernelSymbols::base_for(std::optional<u64> anchor_in_table) const {
  if (anchor_.address != 0) return anchor_in_table;
  // The offsets are plain addresses then, and only the user can say that a table is of that boot.
  return settings_.kallsyms.empty() && settings_.vmlinux.empty() ? std::nullopt : std::optional(0);
}

Naming KernelSymbols::name(const Frame& frame) {
  if (frame.object->kind() != ObjectKind::kKernel) return name_in_module(frame);
  const u64 offset = lookup_offset(frame);
  if (vmlinux_base_) {
    const ElfAddress address{*vmlinux_base_ + offset};
    return name_in_file(vmlinux_, address, frame, verified_);
  }
  if (kallsyms() == nullptr || !kallsyms_base_) return Naming::failed(why_no_table());
  const auto symbol = kallsyms_->find(*kallsyms_base_ + offset);
  if (!symbol) return Naming::failed(why::kBetweenSymbols);
  const Address ip = *kallsyms_base_ + static_cast<u64>(*frame.dso_off);
  return Naming::of_symbol(symbol->name, ip - symbol->address, verified_);
}

Naming KernelSymbols::name_in_file(objects::Binary* file, ElfAddress address, const Frame& frame,
                                   bool verified) {
  const auto name_it = [&](objects::Binary& binary) {
    return name_in(binary, address, frame.interrupted, settings_.style, verified);
  };
  Naming naming = finder_.ask_unchanged(file, name_it).value_or(Naming::of_changed_file());
  naming.fn_off.reset();  // The kernel's frames count from its anchor, not from its file.
  return naming;
}

Naming KernelSymbols::name_in_module(const Frame& frame) {
  // The module's own file has sizes, and is sure to be the one that ran.
  if (!frame.object->build_id.empty()) {
    if (objects::Binary* file = finder_.find(*frame.object, origin_, std::nullopt).binary) {
      const ElfAddress address{lookup_offset(frame)};
      Naming naming = name_in_file(file, address, frame, true);
      if (naming.why.empty()) return naming;
    }
  }
  if (kallsyms() == nullptr) return Naming::failed(why_no_table());
  if (kallsyms_path_ == kRunningKallsyms && is_other_than_loaded(*frame.object)) {
    return Naming::of_changed_file();
  }
  const auto symbol = kallsyms_->find_in_module(frame.object->module_name(), lookup_offset(frame));
  if (!symbol) return Naming::failed(why::kNoKernelSymbols);
  const bool verified = verified_ && !frame.object->build_id.empty();
  return Naming::of_symbol(symbol->name, static_cast<u64>(*frame.dso_off) - symbol->address,
                           verified);
}

std::string_view KernelSymbols::why_no_table() const {
  const bool slide_is_unknown = anchor_.address == 0 && !kallsyms_path_.empty();
  return is_hidden_ || slide_is_unknown ? why::kKernelHidden : why::kNoKernelSymbols;
}

}  // namespace perfpipe::sites
