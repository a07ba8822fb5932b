#include "record/host/kernel_maps.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "base/fd.h"
#include "base/text.h"

namespace perfpipe::recorder {
namespace {

BuildId build_id_in_notes(const std::string& path) {
  return BuildId::from_notes(read_file(path).value_or(""));
}

struct Anchor {
  std::string symbol = "_text";
  Address address = 0;
};

// The anchor is among the first symbols. The kernel takes far longer to list them all than we may.
Anchor text_start(const std::string& root) {
  std::ifstream symbols(root + "/proc/kallsyms");
  std::optional<Anchor> other;  // arm64 lists no _text
  for (std::string line; std::getline(symbols, line);) {
    const Address address = parse_hex(line.substr(0, line.find(' '))).value_or(0);
    if (line.ends_with(" _text")) return {.address = address};
    if (other && address > other->address) break;
    if (line.ends_with(" _stext")) other = {"_stext", address};
    if (other && other->address == 0) return {};
  }
  return other.value_or(Anchor());
}

// Only root sees the addresses in a line such as "  01000000-023fbb1f : Kernel code".
u64 text_size(const std::string& root) {
  constexpr u64 kGenerousGuess = 64 << 20;
  const std::string ranges = read_file(root + "/proc/iomem").value_or("");
  for (std::string_view line : split(ranges, '\n')) {
    if (!line.ends_with(": Kernel code")) continue;
    const u64 first = parse_hex(trimmed(take_until(line, '-'))).value_or(0);
    const u64 last = parse_hex(take_until(line, ' ')).value_or(0);
    if (last > first) return last - first + 1;
  }
  return kGenerousGuess;
}

Mapping kernel_mapping(Address start, u64 size, std::string name, BuildId id) {
  return {.mode = CpuMode::kKernel,
          .start = start,
          .size = size,
          .object = {std::move(name), std::move(id), std::nullopt}};
}

}  // namespace

// /proc/modules has lines of "NAME SIZE USES USERS STATE ADDRESS".
std::vector<Mapping> module_maps(const std::string& root) {
  std::vector<Mapping> maps;
  const std::string modules = read_file(root + "/proc/modules").value_or("");
  for (const std::string_view line : split(modules, '\n')) {
    const std::vector<std::string_view> fields = split(line, ' ');
    const Address start = fields.size() < 6 ? 0 : parse_hex(fields[5]).value_or(0);
    if (start == 0) continue;
    maps.push_back(kernel_mapping(
        start, parse_number<u64>(fields[1]).value_or(0), fmt::format("[{}]", fields[0]),
        build_id_in_notes(
            fmt::format("{}/sys/module/{}/notes/.note.gnu.build-id", root, fields[0]))));
  }
  // The size includes data, which newer kernels put elsewhere.
  std::ranges::sort(maps, {}, &Mapping::start);
  for (size_t next = 1; next < maps.size(); ++next) {
    maps[next - 1].size = std::min(maps[next - 1].size, maps[next].start - maps[next - 1].start);
  }
  return maps;
}

std::vector<Mapping> kernel_maps(const std::string& root) {
  const auto [symbol, start] = text_start(root);
  Mapping kernel =
      kernel_mapping(start, start == 0 ? 0 : text_size(root), "[kernel.kallsyms]" + symbol,
                     build_id_in_notes(root + "/sys/kernel/notes"));
  kernel.pgoff = start;
  std::vector<Mapping> maps = module_maps(root);
  maps.insert(maps.begin(), std::move(kernel));
  return maps;
}

}  // namespace perfpipe::recorder
