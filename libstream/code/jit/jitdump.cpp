#include "code/jit/jitdump.h"

#include "base/error.h"
#include "base/text.h"

namespace perfpipe::jit {
namespace {

// V8 adds this to the addresses of its lines, since perf once put the code after an ELF header.
constexpr u64 kV8LineBias = 0x40;
// A record that claims to be larger is junk, and so is its time.
constexpr u64 kLargestRecord = u64{64} << 20;

// The lines that V8 gives for these tiers are at offsets into the bytecode, not the machine code.
bool is_unoptimized_by_v8(std::string_view name) {
  take_until(name, ':');
  return name.starts_with('~') || name.starts_with('^');
}

}  // namespace

size_t JitdumpReader::read(Bytes bytes, JitTable& table) {
  size_t used = header_ ? 0 : read_header(bytes);
  while (header_ && bytes.size() - used >= sizeof(dump::Prefix)) {
    Cursor rest(bytes.substr(used), order_);
    const auto kind = dump::Kind{rest.read<u32>("kind")};
    const u64 body_size = rest.read<u32>("size") - sizeof(dump::Prefix);
    const auto time = rest.read<u64>("time");
    if (body_size <= kLargestRecord) latest_time_ = std::max(latest_time_, time);
    if (body_size > rest.remaining()) break;
    used += sizeof(dump::Prefix) + body_size;
    try {
      read_record(kind, time, rest.split(body_size, "record"), table);
    } catch (const Malformed&) {
      next_body_ = {};  // A record that is too short for its kind spoils no other.
    }
  }
  return used;
}

size_t JitdumpReader::read_header(Bytes bytes) {
  if (bytes.size() < sizeof(dump::Header)) return 0;
  const bool is_big = Cursor(bytes, std::endian::big).read<u32>("magic") == dump::kMagic;
  Cursor in(bytes, is_big ? std::endian::big : std::endian::little);
  const dump::Header header{in.read<u32>("magic"),   in.read<u32>("version"), in.read<u32>("size"),
                            in.read<u32>("machine"), in.read<u32>("writer"),  in.read<u32>("pid"),
                            in.read<u64>("time"),    in.read<u64>("flags")};
  if (header.magic != dump::kMagic || header.size > bytes.size()) return 0;
  header_ = header;
  order_ = in.order();
  has_times_ &= (header.flags & dump::kUsesCpuCounter) == 0;
  return std::max<size_t>(header.size, sizeof header);
}

void JitdumpReader::read_record(dump::Kind kind, u64 time, Cursor body, JitTable& table) {
  switch (kind) {
    case dump::Kind::kLoad: return read_load(time, body, table);
    case dump::Kind::kMove: return read_move(time, body, table);
    case dump::Kind::kLines: next_body_.line_record = body.rest(); break;
    case dump::Kind::kUnwind: next_body_.unwind_record = body.rest(); break;
    case dump::Kind::kInlines: next_body_.inline_record = body.rest(); break;
    case dump::Kind::kUnload:
      if (const auto known = by_start_.find(body.read<u64>("address")); known != by_start_.end()) {
        known->second->gone_at = std::min(known->second->gone_at, time);
      }
  }
}

void JitdumpReader::read_load(u64 time, Cursor in, JitTable& table) {
  Body body = std::exchange(next_body_, {});
  // A forked child may go on writing to its parent's file.
  const auto pid = in.read<u32>("pid");
  if (!pid_) pid_ = pid;
  if (pid != pid_) return;
  in.take(12, "tid and virtual address");
  const auto start = in.read<u64>("address");
  const auto size = in.read<u64>("code size");
  const auto index = in.read<u64>("index");
  Function function{start, size, std::string(in.c_string("name"))};

  if (in.remaining() >= size) body.code = in.take(size, "code");
  body.machine = header_->machine;
  body.order = order_;
  const bool is_v8 = header_->writer == dump::kWrittenByV8;
  body.line_origin = start + (is_v8 ? kV8LineBias : 0);
  if (is_v8 && is_unoptimized_by_v8(function.name)) body.line_record.clear();
  function.body = std::make_shared<Body>(std::move(body));
  by_index_[index] = &add(std::move(function), time, table);
}

void JitdumpReader::read_move(u64 time, Cursor in, JitTable& table) {
  in.take(24, "pid, tid and other addresses");
  const auto start = in.read<u64>("address");
  const auto size = in.read<u64>("code size");
  const auto known = by_index_.find(in.read<u64>("index"));
  if (known == by_index_.end()) return;
  Function& old = *known->second;
  old.gone_at = time;
  known->second =
      &add({.start = start, .size = size, .name = old.name, .body = old.body}, time, table);
}

Function& JitdumpReader::add(Function function, u64 time, JitTable& table) {
  if (has_times_) function.listed_after = function.listed_by = time;
  Function& added = table.add(std::move(function));
  by_start_[added.start] = &added;
  return added;
}

}  // namespace perfpipe::jit
