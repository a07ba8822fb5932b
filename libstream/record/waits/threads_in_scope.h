#pragma once

#include <vector>

#include "record/capture/target.h"
#include "record/waits/blocked_thread.h"

namespace perfpipe::recorder {

// These threads belong to the target now, whether or not they ever run. Of those that -C could
// mean, they are the ones that may run nowhere else.
// `tracked` are the living processes that the recording has heard of.
std::vector<ThreadId> threads_in_scope(const Scope& scope, const Target& target,
                                       std::set<i32> tracked);

}  // namespace perfpipe::recorder
