#include "agent/dump_writer.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/clock.h"

namespace perfpipe::agent {
namespace {

namespace dump = jit::dump;

#if defined(__aarch64__)
constexpr u32 kMachine = EM_AARCH64;
#elif defined(__x86_64__)
constexpr u32 kMachine = EM_X86_64;
#else
constexpr u32 kMachine = EM_NONE;
#endif

void add_record(Fields& records, dump::Kind kind, u64 time, Bytes body) {
  if (body.empty()) return;
  records.add(dump::Prefix{kind, static_cast<u32>(sizeof(dump::Prefix) + body.size()), time});
  records.add_bytes(body);
}

}  // namespace

std::unique_ptr<DumpWriter> DumpWriter::create(const std::string& folder) {
  const std::string path = folder + "/jit-" + std::to_string(getpid()) + ".dump";
  // An earlier process may have had this pid, and in /tmp another user may have planted a link.
  unlink(path.c_str());
  const int fd = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0) return nullptr;
  auto writer = std::make_unique<DumpWriter>(fd);
  const dump::Header header{.machine = kMachine,
                            .writer = dump::kWrittenByAgent,
                            .pid = static_cast<u32>(getpid()),
                            .time = now(CLOCK_MONOTONIC)};
  writer->write(bytes_of(&header));
  // Recorders learn of the file from the record of this map.
  if (mmap(nullptr, sizeof header, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) != MAP_FAILED) {
    return writer;
  }
  const int cause = errno;
  close(fd);
  unlink(path.c_str());
  errno = cause;
  return nullptr;
}

void DumpWriter::load(std::string_view name, Bytes code, Bytes lines, Bytes inlines) {
  const auto address = reinterpret_cast<u64>(code.data());
  const std::lock_guard lock(mutex_);
  Fields body;
  body.add<u32>(getpid()).add<u32>(syscall(SYS_gettid)).add(address).add(address);
  body.add<u64>(code.size()).add(load_count_++).add_string(name).add_bytes(code);

  const u64 time = now(CLOCK_MONOTONIC);
  Fields records;
  add_record(records, dump::Kind::kLines, time, lines);
  add_record(records, dump::Kind::kInlines, time, inlines);
  add_record(records, dump::Kind::kLoad, time, body.bytes());
  write(records.bytes());
}

void DumpWriter::unload(const void* code) {
  const auto address = reinterpret_cast<u64>(code);
  const std::lock_guard lock(mutex_);
  Fields records;
  add_record(records, dump::Kind::kUnload, now(CLOCK_MONOTONIC), bytes_of(&address));
  write(records.bytes());
}

// After a failure nothing more is written, so that no record follows a broken one.
void DumpWriter::write(Bytes records) {
  while (fd_ >= 0 && !records.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(fd_, records.data(), records.size()));
    if (written > 0) {
      records.remove_prefix(written);
    } else {
      close(std::exchange(fd_, -1));
    }
  }
}

}  // namespace perfpipe::agent
