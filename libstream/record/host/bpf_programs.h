#pragma once

#include <vector>

#include "event/record.h"

namespace perfpipe::recorder {

// This lists the compiled functions of all loaded BPF programs. It takes CAP_SYS_ADMIN.
std::vector<Ksymbol> bpf_functions();

}  // namespace perfpipe::recorder
