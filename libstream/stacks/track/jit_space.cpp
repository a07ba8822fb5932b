#include "stacks/track/jit_space.h"

namespace perfpipe::track {

void JitSpace::forget(i32 pid) {
  generated_.erase(pid);
  listings_.forget(pid);
}

SiteId JitSpace::site_at(const process::Process& process, const ObjectId& memory,
                         unwind::CodeAddress address, std::optional<u64> time) {
  const auto [function, path, verified, why] =
      listings_.find(process, address.lookup_address(), time);
  const void* meaning = function != nullptr ? static_cast<const void*>(function) : why.data();
  std::unique_ptr<Image>& image = generated_[process.pid][meaning];
  if (!image) {
    sites::Site model;
    model.frame.jit = true;
    model.frame.why = why;
    model.frame.object = &sites_.keep({function ? std::string(path) : memory.path, {}, {}});
    if (function != nullptr) {
      model.symbols =
          &sites_.make_source<sites::OneSymbol>(function->name, function->start, verified);
    }
    image = std::make_unique<Image>(sites_, model);
  }
  // Memory has no file offsets, so the address stands for one.
  return image->site_at(FileOffset{address.ip}, address.interrupted);
}

}  // namespace perfpipe::track
