#pragma once

#include <future>
#include <memory>

#include "base/hash.h"
#include "code/kernel/kallsyms.h"
#include "event/origin.h"
#include "stacks/symbolize/settings.h"
#include "stacks/symbolize/site.h"

namespace perfpipe::symbolize {

// Where the kernel lay in a recording: the run-time address of one symbol. A kernel frame's
// `dso_off` counts from it, which takes KASLR out.
struct KernelAnchor {
  std::string symbol = "_text";
  Address address = 0;  // 0 if the recording does not say
};

// Reads each kallsyms file once, on a thread of its own: the kernel takes 60 ms to print one.
class KallsymsLoader {
 public:
  using Loading = std::shared_future<std::shared_ptr<const kernel::Kallsyms>>;

  Loading start(const std::string& path);

 private:
  StringMap<Loading> by_path_;
};

// Names the kernel and module frames of one recording.
class KernelSymbols final : public SymbolSource {
 public:
  KernelSymbols(const Settings& settings, Origin origin, KernelAnchor anchor,
                objects::Finder& finder, KallsymsLoader& loader, const Log& log);

  Naming name(const Frame& frame) override;
  bool is_loading() const {
    return loading_.valid() &&
           loading_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  }

 private:
  void choose_kallsyms();
  void open_vmlinux();
  const kernel::Kallsyms* kallsyms();
  Naming name_in_module(const Frame& frame);
  std::optional<u64> base_for(std::optional<u64> anchor_in_table) const;
  std::string_view why_no_table() const;

  const Settings& settings_;
  Origin origin_;
  KernelAnchor anchor_;
  objects::Finder& finder_;
  const Log& log_;

  std::string kallsyms_path_;
  KallsymsLoader::Loading loading_;
  const kernel::Kallsyms* kallsyms_ = nullptr;
  std::optional<u64> kallsyms_base_;
  bool is_hidden_ = false;

  objects::Binary* vmlinux_ = nullptr;
  std::optional<u64> vmlinux_base_;
  bool verified_ = false;
};

}  // namespace perfpipe::symbolize
