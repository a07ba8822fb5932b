#include "code/jit/body.h"

#include <elf.h>

#include <array>

#include "base/cursor.h"
#include "base/error.h"
#include "code/dwarf/frame_program.h"

namespace perfpipe::jit {
namespace {

using namespace std::string_view_literals;

std::vector<Position> inlines_at(const Body& body, u64 offset) {
  Cursor in(body.inline_record, body.order);
  std::vector<Position> methods;
  for (u32 count = in.read<u32>("methods"); count > 0; --count) {
    methods.push_back({in.c_string("name"), in.c_string("file")});
  }
  while (!in.empty()) {
    const auto end = in.read<u32>("end");
    Cursor frames(in.take_array(in.read<u32>("depth"), 8, "frames"), body.order);
    if (offset >= end) continue;
    std::vector<Position> positions;
    while (!frames.empty()) {
      const auto method = frames.read<u32>("method");
      if (method >= methods.size()) return {};
      positions.emplace_back(methods[method]).line = frames.read<u32>("line");
    }
    return positions;
  }
  return {};
}

std::vector<Position> line_at(const Body& body, u64 offset) {
  constexpr std::string_view kSameFile = "\xff";
  Cursor in(body.line_record, body.order);
  in.take(8, "address");
  std::vector<Position> found;
  std::string_view file;
  u64 nearest = 0;
  for (u64 count = in.read<u64>("lines"); count > 0; --count) {
    const u64 start = in.read<u64>("address") - body.line_origin;
    const auto line = in.read<u32>("line");
    in.take(4, "discriminator");
    if (const std::string_view name = in.c_string("file"); name != kSameFile) file = name;
    if (start > offset || start < nearest) continue;
    nearest = start;
    found = {{{}, file, line}};
  }
  return found;
}

}  // namespace

std::vector<Position> positions_at(const Body& body, u64 offset) try {
  if (!body.inline_record.empty()) return inlines_at(body, offset);
  return body.line_record.empty() ? std::vector<Position>() : line_at(body, offset);
} catch (const Malformed&) {
  return {};
}

std::optional<CfiRow> unwind_row_at(const Body& body, u64 offset) try {
  if (body.unwind_record.empty() || body.order != std::endian::native) return std::nullopt;
  Cursor in(body.unwind_record);
  const auto size = in.read<u64>("size");
  const auto header_size = in.read<u64>("size of .eh_frame_hdr");
  in.take(8, "mapped size");
  const Bytes eh_frame = in.take(size - header_size, ".eh_frame");
  if (eh_frame.empty()) return std::nullopt;

  // Its addresses are relative, and take it to follow the code at the next multiple of 8.
  const u64 address = (body.code.size() + 7) / 8 * 8;
  const elf::FrameTable table({.bytes = eh_frame, .address = address});
  return dwarf::row_in(table, ElfAddress{offset});
} catch (const Malformed&) {
  return std::nullopt;
}

std::shared_ptr<const Body> body_of_python_trampoline(const Function& function) {
  // The first is "sub $8, %rsp; call *%rcx; add $8, %rsp; ret", and later versions push %rbp.
  constexpr std::array kTrampolines = {"\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3"sv,
                                       "\x55\x48\x89\xe5\xff\xd1\x5d\xc3"sv};
  constexpr Bytes kEndBranch = "\xf3\x0f\x1e\xfa";
  if (!function.name.starts_with("py::")) return nullptr;
  for (const Bytes start : {Bytes(), kEndBranch}) {
    for (const Bytes rest : kTrampolines) {
      if (start.size() + rest.size() != function.size) continue;
      auto body = std::make_shared<Body>();
      body->machine = EM_X86_64;
      body->code.append(start).append(rest);
      return body;
    }
  }
  return nullptr;
}

}  // namespace perfpipe::jit
