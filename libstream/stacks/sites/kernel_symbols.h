#pragma once

#include "event/origin.h"
#include "stacks/sites/library.h"
#include "stacks/sites/symbol_source.h"

namespace perfpipe::sites {

// Where the kernel lay in a recording: the run-time address of one symbol. A kernel frame's
// `dso_off` counts from it, which takes KASLR out.
struct KernelAnchor {
  std::string symbol = "_text";
  Address address = 0;  // 0 if the recording does not say
};

// Names the kernel and module frames of one recording.
class KernelSymbols final : public SymbolSource {
 public:
  KernelSymbols(Library& library, Origin origin, KernelAnchor anchor);

  Naming name(const Frame& frame) override;
  bool is_loading() const override {
    return loading_.valid() &&
           loading_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
  }

 private:
  void choose_kallsyms();
  void open_vmlinux();
  const kernel::Kallsyms* kallsyms();
  Naming name_in_file(objects::Binary* file, ElfAddress address, const Frame& frame, bool verified);
  Naming name_in_module(const Frame& frame);
  std::optional<u64> base_for(std::optional<u64> anchor_in_table) const;
  std::string_view why_no_table() const;

  const Settings& settings_;
  Origin origin_;
  KernelAnchor anchor_;
  objects::Finder& finder_;
  const Log& log_;

  std::string kallsyms_path_;
  std::shared_future<kernel::Kallsyms> loading_;
  const kernel::Kallsyms* kallsyms_ = nullptr;
  std::optional<u64> kallsyms_base_;
  bool is_hidden_ = false;

  objects::Binary* vmlinux_ = nullptr;
  std::optional<u64> vmlinux_base_;
  bool verified_ = false;
};

}  // namespace perfpipe::sites
