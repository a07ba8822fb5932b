#include "stacks/sites/running_kallsyms.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "code/objects/derived.h"

namespace perfpipe::sites {
namespace {

// A line of /proc/modules starts with a name and has an address. Its count of users does not
// matter.
std::string describe_loaded_modules() {
  std::string modules;
  const std::string list = read_file("/proc/modules").value_or("");
  for (std::string_view rest = list; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    const std::string_view name = take_until(line, ' ');
    modules.append(name).append(line.substr(std::min(line.find(" 0x"), line.size())));
    modules += read_file(fmt::format("/sys/module/{}/notes/.note.gnu.build-id", name)).value_or("");
  }
  return modules;
}

}  // namespace

Fd open_running_kallsyms() {
  constexpr u64 kUsualSize = u64{16} << 20;
  const std::string path(kRunningKallsyms);
  const Fd list = open_regular_file(path);
  const auto boot = read_file("/proc/sys/kernel/random/boot_id");
  std::string buffer(size_t{256} << 10, '\0');
  // The first page has only zeros for addresses if the kernel hides them from this process.
  ssize_t size = read(list.get(), buffer.data(), getpagesize());
  if (!boot || size <= 0) return open_regular_file(path);

  const std::string state = *boot + describe_loaded_modules() + buffer.substr(0, size);
  const auto copy_to = [&](const Fd& copy) {
    // Each read gives only a page. Writing them one by one would take three times as long.
    for (size_t held = size; size > 0;) {
      size = read(list.get(), &buffer[held], buffer.size() - held);
      held += std::max<ssize_t>(size, 0);
      if (size > 0 && held < buffer.size()) continue;
      if (!write_all(copy.get(), Bytes(buffer.data(), std::exchange(held, 0)))) return false;
    }
    return size == 0;
  };
  Fd copy = objects::open_derived(fmt::format("{:016x}.kallsyms", hash_bytes(state)), kUsualSize,
                                  copy_to);
  return copy ? std::move(copy) : open_regular_file(path);
}

}  // namespace perfpipe::sites
