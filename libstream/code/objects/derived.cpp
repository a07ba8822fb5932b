#include "code/objects/derived.h"

#include "base/error.h"
#include "code/objects/store.h"

namespace perfpipe::objects {

Fd open_derived(const std::string& name, u64 size, const std::function<bool(const Fd&)>& fill) try {
  return Store::of_user(Store::kDefaultCapacity, "perfpipe-derived").open_or_make(name, size, fill);
} catch (const Error&) {
  return {};
}

}  // namespace perfpipe::objects
