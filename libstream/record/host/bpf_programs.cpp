#include "record/host/bpf_programs.h"

#include <fmt/core.h>
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "base/fd.h"
#include "base/text.h"

namespace perfpipe::recorder {
namespace {

constexpr u32 kMostFunctions = 256;  // the kernel's limit for one program

int call_bpf(bpf_cmd command, bpf_attr& attr) {
  return static_cast<int>(syscall(SYS_bpf, command, &attr, sizeof attr));
}

// The kernel wants all that a command does not use to be zero, which `{}` leaves open for a union.
bpf_attr blank_attr() {
  bpf_attr attr;
  std::memset(&attr, 0, sizeof attr);
  return attr;
}

// Each function has a tag of its own, and bears the name of its program.
void add_functions(const Fd& program, std::vector<Ksymbol>& functions) {
  std::array<u64, kMostFunctions> starts{};
  std::array<u32, kMostFunctions> sizes{};
  std::array<std::array<char, BPF_TAG_SIZE>, kMostFunctions> tags{};
  bpf_prog_info info{};
  info.nr_jited_ksyms = info.nr_jited_func_lens = info.nr_prog_tags = kMostFunctions;
  info.jited_ksyms = reinterpret_cast<uintptr_t>(starts.data());
  info.jited_func_lens = reinterpret_cast<uintptr_t>(sizes.data());
  info.prog_tags = reinterpret_cast<uintptr_t>(tags.data());
  bpf_attr attr = blank_attr();
  attr.info.bpf_fd = program.get();
  attr.info.info_len = sizeof info;
  attr.info.info = reinterpret_cast<uintptr_t>(&info);
  if (call_bpf(BPF_OBJ_GET_INFO_BY_FD, attr) != 0) return;
  for (u32 index = 0; index < std::min(info.nr_jited_ksyms, kMostFunctions); ++index) {
    if (starts[index] == 0 || sizes[index] == 0) continue;  // It is hidden, or interpreted.
    functions.push_back({starts[index], sizes[index],
                         fmt::format("bpf_prog_{}{}{}", to_hex({tags[index].data(), BPF_TAG_SIZE}),
                                     info.name[0] != 0 ? "_" : "", info.name)});
  }
}

}  // namespace

std::vector<Ksymbol> bpf_functions() {
  std::vector<Ksymbol> functions;
  for (bpf_attr next = blank_attr(); call_bpf(BPF_PROG_GET_NEXT_ID, next) == 0;) {
    next.start_id = std::exchange(next.next_id, 0);
    bpf_attr wanted = blank_attr();
    wanted.prog_id = next.start_id;
    const Fd program(call_bpf(BPF_PROG_GET_FD_BY_ID, wanted));
    if (program) add_functions(program, functions);
  }
  return functions;
}

}  // namespace perfpipe::recorder
