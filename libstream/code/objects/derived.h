#pragma once

#include <functional>
#include <string>

#include "base/fd.h"

namespace perfpipe::objects {

// What is slow to work out and can always be worked out again is kept in a store of its own, so
// that it never pushes out a file that ran. The name must stand for the contents.
//
// This opens the kept file. If there is none, `fill` writes about `size` bytes to a new one. The
// result is closed if `fill` returns false or the store cannot be written. Any thread may call it.
Fd open_derived(const std::string& name, u64 size, const std::function<bool(const Fd&)>& fill);

}  // namespace perfpipe::objects
