#include "record/waits/blocked_thread.h"

#include <elf.h>
#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"

namespace perfpipe::recorder {
namespace {

std::string path_of(ThreadId thread, std::string_view name) {
  return fmt::format("/proc/{}/task/{}/{}", thread.pid, thread.tid, name);
}

}  // namespace

std::optional<std::string> read_thread_file(ThreadId thread, std::string_view name) {
  return read_file(path_of(thread, name));
}

// In a system call this is "NUMBER ARGUMENT... SP IP", and in a page fault "-1 SP IP".
std::optional<BlockedRegisters> BlockedRegisters::parse(std::string_view text) {
  const std::vector<std::string_view> fields = split(trimmed(text), ' ');
  if (fields.size() < 3) return std::nullopt;
  const auto value = [&](size_t index) { return parse_hex(fields[index]).value_or(0); };
  return BlockedRegisters{fields.size() > 3 ? value(1) : 0, value(fields.size() - 2),
                          value(fields.size() - 1)};
}

bool is_32_bit(ThreadId thread, const BlockedRegisters& registers) {
  if ((registers.stack_pointer | registers.ip) > UINT32_MAX) return false;
  const Fd program = open_regular_file(path_of(thread, "exe"));
  char elf_class = ELFCLASSNONE;
  return program && pread(program.get(), &elf_class, 1, EI_CLASS) == 1 && elf_class == ELFCLASS32;
}

std::string copy_stack(ThreadId thread, Address stack_pointer, size_t size) {
  std::string copy(size, '\0');
  const iovec local{copy.data(), size};
  // A read may fail as a whole if one of its parts cannot be finished, so each page is a part.
  const size_t page = getpagesize();
  std::vector<iovec> pages;
  for (size_t done = 0; done < size; done += pages.back().iov_len) {
    const Address start = stack_pointer + done;
    pages.push_back({reinterpret_cast<void*>(start), std::min(page - start % page, size - done)});
  }
  const ssize_t copied = process_vm_readv(thread.tid, &local, 1, pages.data(), pages.size(), 0);
  copy.resize(std::max<ssize_t>(copied, 0));
  return copy;
}

// Each line is "NUMBER:CONTROLLERS:PATH", and that of cgroup2, which lists none, is the last.
u64 cgroup_of(ThreadId thread, const std::string& root) {
  const std::string text = read_thread_file(thread, "cgroup").value_or("");
  for (std::string_view line : split(trimmed(text), '\n')) {
    take_until(line, ':');
    const std::string_view controllers = take_until(line, ':');
    if (!controllers.empty() && controllers.find("perf_event") == controllers.npos) continue;
    struct stat folder {};
    return !line.empty() && stat((root + std::string(line)).c_str(), &folder) == 0 ? folder.st_ino
                                                                                   : 0;
  }
  return 0;
}

// The file has the time on a CPU, the time on a run queue and the number of turns.
std::optional<u64> run_delay_of(ThreadId thread) {
  const std::string text = read_thread_file(thread, "schedstat").value_or("");
  const std::vector<std::string_view> fields = split(text, ' ');
  return fields.size() < 2 ? std::nullopt : parse_number<u64>(fields[1]);
}

}  // namespace perfpipe::recorder
