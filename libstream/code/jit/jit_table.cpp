#include "code/jit/jit_table.h"

#include "base/cursor.h"
#include "base/error.h"
#include "base/text.h"

namespace perfpipe::jit {
namespace {

constexpr int kPageBits = 10;
constexpr u64 kLargeSize = 256 << kPageBits;

constexpr u32 kDumpMagic = 0x4a695444;
constexpr size_t kDumpHeaderSize = 40;
constexpr size_t kDumpPrefixSize = 16;
constexpr u32 kLoad = 0;
constexpr u32 kMove = 1;
constexpr u64 kUsesCpuCounter = 1;

std::optional<u64> take_hex_word(std::string_view& line) {
  line = trimmed(line);
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line.remove_prefix(word.size());
  return parse_hex(word);
}

}  // namespace

size_t JitTable::add_perf_map(Bytes text) {
  text = text.substr(0, text.rfind('\n') + 1);
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    const auto start = take_hex_word(line);
    const auto size = take_hex_word(line);
    if (start && size) add({*start, *size, std::nullopt, std::string(trimmed(line))});
  }
  return text.size();
}

size_t JitTable::add_jitdump(Bytes bytes, bool clock_is_monotonic) {
  size_t used = 0;
  try {
    if (!dump_format_) {
      if (bytes.size() < kDumpHeaderSize) return 0;
      const bool is_big = Cursor(bytes, std::endian::big).read<u32>("magic") == kDumpMagic;
      Cursor header(bytes, is_big ? std::endian::big : std::endian::little);
      if (header.read<u32>("magic") != kDumpMagic) return 0;
      header.take(4, "version");
      const size_t size = std::max<size_t>(header.read<u32>("header size"), kDumpHeaderSize);
      header.take(20, "machine, pid and time");
      const bool uses_cpu_counter = (header.read<u64>("flags") & kUsesCpuCounter) != 0;
      if (size > bytes.size()) return 0;
      dump_format_ = {header.order(), !uses_cpu_counter};
      used = size;
    }
    for (Cursor rest(bytes.substr(used), dump_format_->order, used);; used = rest.offset()) {
      const auto kind = rest.read<u32>("kind");
      const u64 size = rest.read<u32>("size");
      std::optional<u64> time = rest.read<u64>("time");
      if (!clock_is_monotonic || !dump_format_->has_monotonic_times) time.reset();
      Cursor body = rest.split(size - kDumpPrefixSize, "record");
      if (kind != kLoad && kind != kMove) continue;

      body.take(kind == kLoad ? 16 : 24, "pid, tid and other addresses");
      const auto start = body.read<u64>("address");
      const auto code_size = body.read<u64>("code size");
      const auto index = body.read<u64>("index");
      if (kind == kLoad) {
        add({start, code_size, time, std::string(body.c_string("name"))});
        by_dump_index_[index] = &functions_.back();
      } else if (const auto moved = by_dump_index_.find(index); moved != by_dump_index_.end()) {
        add({start, code_size, time, moved->second->name});
      }
    }
  } catch (const Malformed&) {
    return used;  // the end of what has been written
  }
}

void JitTable::add(JitFunction function) {
  const JitFunction& added = functions_.emplace_back(std::move(function));
  if (added.size == 0 || added.name.empty()) return;
  if (added.size > kLargeSize) return large_.push_back(&added);
  const u64 last_page = (added.start + added.size - 1) >> kPageBits;
  for (u64 page = added.start >> kPageBits; page <= last_page; ++page) {
    by_page_[page].push_back(&added);
  }
}

JitTable::Match JitTable::find(Address address, std::optional<u64> time) const {
  Match match;
  const auto consider = [&](const JitFunction* function) {
    if (address - function->start >= function->size) return;
    const JitFunction* best = match.function;
    if (time && function->loaded_at) {
      if (function->loaded_at > time) return;
      if (best != nullptr && best->loaded_at > function->loaded_at) return;
    } else if (best != nullptr && best->name != function->name) {
      match.is_ambiguous = true;
    }
    match.function = function;
  };
  for (const JitFunction* function : large_) consider(function);
  if (const auto page = by_page_.find(address >> kPageBits); page != by_page_.end()) {
    for (const JitFunction* function : page->second) consider(function);
  }
  if (match.is_ambiguous) match.function = nullptr;
  return match;
}

}  // namespace perfpipe::jit
